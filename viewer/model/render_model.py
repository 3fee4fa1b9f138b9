"""The loaded model."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from viewer.maths import Bools, Ints
from viewer.maths.arrays import frozen
from viewer.maths.hierarchy import Hierarchy
from viewer.maths.inheritance import Inheritance
from viewer.model.avatar import Avatar, Expression
from viewer.model.carried import Carried
from viewer.model.clips import Clip
from viewer.model.collection import Collection
from viewer.model.dyes import Dye, DyedImage
from viewer.model.dynamics import Dynamics
from viewer.model.emitters import Emitter
from viewer.model.humanoid import find_humanoid
from viewer.model.lean_dataclass import dataclass
from viewer.model.materials import Image, Material
from viewer.model.meshes import Mesh, Part, VertexBlock, Vertices
from viewer.model.optics import Lens, Light
from viewer.model.report import Report
from viewer.model.scene_graph import PIECE_ROLE, WORN_ROLE, DetailLevel, Node, Placement, RestPose, Skin, Space, Variant


@dataclass(frozen=True, eq=False, repr=False)
class RenderModel:
    """Checked and read-only, arrays included, so that any number of instances can share it."""

    name: str
    format: str  # its name in the registry; nothing outside `loading` behaves differently by it
    entries: tuple[str, ...]  # all that its file or archive offers
    entry: str | None  # the one that was picked; None for a file's default
    entry_kind: str  # what one entry is, such as "scene" or "actor"
    space: Space
    nodes: Collection[Node]  # parents first
    hierarchy: Hierarchy
    inheritance: Inheritance | None  # None if every node takes its parent's scale by matrix product
    rest: RestPose
    meshes: Collection[Mesh]
    skins: Collection[Skin]
    materials: Collection[Material]
    variants: Collection[Variant]
    levels: Collection[DetailLevel]  # empty for a model of one level
    cameras: Collection[Lens]
    lights: Collection[Light]
    emitters: Collection[Emitter]
    clips: Collection[Clip]
    placements: tuple[Placement, ...]
    vertices: Vertices
    blocks: tuple[VertexBlock, ...]
    indices: Ints  # uint32
    report: Report
    root: Node  # the one the file names, else the first; `roots` has every node without a parent
    preferred_clip: int | None  # the loader's choice
    dynamics: Dynamics  # constraints and spring bones
    carried: Carried  # what only an export needs
    humanoid_table: Mapping[str, int]  # the file's own; empty if it has none that is whole
    avatar: Avatar | None  # for a VRM file

    @property
    def humanoid(self) -> dict[str, int] | None:
        """Node indices by VRM's bone names, or None if it is no humanoid. Found on first use."""
        found = find_humanoid(self)
        return dict(found.bones) if found else None

    @cached_property
    def expressions(self) -> Collection[Expression]:
        return Collection("expression", self.avatar.expressions if self.avatar else ())

    @cached_property
    def default_clip(self) -> Clip | None:
        """What plays on opening: the loader's choice, else the first clip that moves anything."""
        if self.preferred_clip is not None:
            return self.clips[self.preferred_clip]
        return next((clip for clip in self.clips if clip.moves or (self.emitters and clip.duration)), None)

    @cached_property
    def roots(self) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if node.parent is None)

    @cached_property
    def images(self) -> tuple[Image, ...]:
        textures = (texture for material in self.materials for texture in material.textures.values())
        sprites = (emitter.texture for emitter in self.emitters if emitter.texture)
        return tuple(dict.fromkeys(texture.image for texture in (*textures, *sprites)))

    @cached_property
    def dyes(self) -> Collection[Dye]:
        """The layers of its textures that an instance can colour."""
        named = {dye.name: dye for image in self.images if isinstance(image, DyedImage) for dye in image.dyes}
        return Collection("dye", named.values())

    @cached_property
    def pieces(self) -> dict[int, list[int]]:
        """What people show and hide as one, such as a helmet: for the node that holds each, the nodes of its meshes."""
        pieces = {}
        for holder in (node for node in self.nodes if node.role == PIECE_ROLE):
            branch, worn = self.hierarchy.branches([holder.index]), WORN_ROLE.format(holder.name)
            nodes = (self.nodes[placed.node] for placed in self.placements)
            pieces[holder.index] = [node.index for node in nodes if node.index in branch or node.role == worn]
        return pieces

    def shown_at_rest(self, level: int = 0) -> list[Placement]:
        """In the default variant, at a detail level."""
        absent = set(self.absent_nodes(None, level))
        return [placed for placed in self.placements if self.rest.visible[placed.node] and placed.node not in absent]

    def level_triangles(self, level: int) -> int:
        """Triangles drawn at rest; a mesh placed twice counts twice."""
        return sum(placed.mesh.triangle_count * placed.copy_count for placed in self.shown_at_rest(level))

    @cached_property
    def triangle_count(self) -> int:
        """`level_triangles` at the fullest detail."""
        return self.level_triangles(0)

    @cached_property
    def is_joint(self) -> Bools:
        """For each node, whether a skin has it as a joint."""
        joints = (joint for skin in self.skins for joint in skin.joints.tolist())
        return frozen(self.hierarchy.mask(joints))

    @cached_property
    def bones(self) -> Ints:
        """Indices of the skin joints, the animated nodes and the nodes between two such; else of every node."""
        marked = self.is_joint.copy()
        for clip in self.clips:
            marked[list(clip.moved_nodes)] = True
        if marked.any():
            marked = self.hierarchy.with_descendants(marked) & self.hierarchy.with_ancestors(marked)
        else:
            marked[:] = True
        return frozen(np.flatnonzero(marked & ~np.array([node.synthetic for node in self.nodes], bool)))

    def source_indices(self, parts: Sequence[Part]) -> Ints:
        """The indices of one primitive's parts, counted in their block's vertices as the file has them."""
        block = parts[0].block
        return block.source_rows()[np.concatenate([self.indices[part.rows] for part in parts]) - block.start]

    def mesh_holder(self, node: int) -> Node:
        """The node that places this one's mesh: itself, or the synthetic child that stands at a local origin."""
        own = self.nodes[node]
        return self._mesh_holders.get(own.index, own)

    @cached_property
    def _mesh_holders(self) -> dict[int, Node]:
        """By parent, which may have thousands of other children."""
        return {
            node.parent.index: node for node in reversed(self.nodes) if node.synthetic and node.mesh and node.parent
        }

    def absent_nodes(self, variant: int | None, level: int = 0) -> list[int]:
        """The nodes whose meshes belong to other variants or detail levels only."""
        return [
            node.index
            for node in self._conditional_nodes
            if node.level not in (None, level) or (node.only_in is not None and variant not in node.only_in)
        ]

    @cached_property
    def _conditional_nodes(self) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if node.only_in is not None or node.level is not None)

    def decode_images(self) -> None:
        """Decode every image now, several at a time; the decoders release the interpreter's lock."""
        if len(self.images) < 2:
            for image in self.images:
                image.pixels(self.report)
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(max_workers=4) as pool:
            list(pool.map(lambda image: image.pixels(self.report), self.images))

    def prepare(self) -> None:
        """Do all that loading put off, so that the report is complete and first use is quick."""
        self.decode_images()
        _ = self.bones, self.default_clip, [(clip.tracks, clip.fps) for clip in self.clips]

    def __repr__(self) -> str:
        return f"<RenderModel {self.name!r}: {len(self.nodes)} nodes, {len(self.clips)} clips>"
