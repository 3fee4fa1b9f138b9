"""The read-only model, and the builder that is the only way to make one."""

from viewer.model.authoring import Authoring
from viewer.model.builder import ModelBuilder
from viewer.model.clips import Caption, Clip, Event, Target, Track
from viewer.model.collection import Collection
from viewer.model.emitters import Emitter
from viewer.model.errors import ModelError, UnknownNameError
from viewer.model.geometry import Geometry, MorphTarget, Primitive, Sway
from viewer.model.materials import Image, Material, Texture
from viewer.model.meshes import Mesh, MorphChannel, Part, VertexBlock, Vertices
from viewer.model.optics import Lens, Light
from viewer.model.render_model import RenderModel
from viewer.model.report import Finding, Report
from viewer.model.scene_graph import IDENTITY_JOINT, DetailLevel, Node, Placement, RestPose, Skin, Space, Variant

__all__ = [
    "IDENTITY_JOINT",
    "Authoring",
    "Caption",
    "Clip",
    "Collection",
    "DetailLevel",
    "Emitter",
    "Event",
    "Finding",
    "Geometry",
    "Image",
    "Lens",
    "Light",
    "Material",
    "Mesh",
    "ModelBuilder",
    "ModelError",
    "MorphChannel",
    "MorphTarget",
    "Node",
    "Part",
    "Placement",
    "Primitive",
    "RenderModel",
    "Report",
    "RestPose",
    "Skin",
    "Space",
    "Sway",
    "Target",
    "Texture",
    "Track",
    "UnknownNameError",
    "Variant",
    "VertexBlock",
    "Vertices",
]
