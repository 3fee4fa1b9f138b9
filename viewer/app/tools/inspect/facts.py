"""What Inspect and Findings say about a model, as plain values."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from viewer.animation import ModelInstance
from viewer.app.tools.posing.state import Channel
from viewer.app.ui.wording import length, unit_name
from viewer.gpu.overlays.skeleton import is_static
from viewer.maths import Floats, quaternions, transforms
from viewer.model import Authoring, Finding, Node, RenderModel
from viewer.model.carried import COPYRIGHT, ROOT
from viewer.model.geometry import ArrayLike

# Past these, visiting every vertex would hold up the first picture.
_MEASURED_TRIANGLES = 30_000
_MEASURED_PLACEMENTS = 200
_BYTES_PER_TEXEL = 4 * 4 / 3  # RGBA, and a third more for mipmaps


class Transform(NamedTuple):
    translation: Floats
    quaternion: Floats
    scale: Floats
    matrix: Floats
    authoring: Authoring | None = None  # with it, the rotation is given as the artist typed it
    near: "Floats | None" = None  # degrees: of the angles that give the rotation, those nearest are meant

    @classmethod
    def of(cls, matrix: Floats) -> "Transform":
        translation, quaternion, scale = transforms.decompose(matrix[None])
        return cls(translation[0], quaternion[0], scale[0], matrix)

    @property
    def degrees(self) -> list[float]:
        """About X, Y and Z."""
        if self.authoring is None:
            return plain_degrees(self.quaternion)
        return list(self.authoring.artist_degrees(self.quaternion, self.near).tolist())

    @property
    def numbers(self) -> dict[Channel, list[float]]:
        return {"translation": self.translation.tolist(), "rotation": self.degrees, "scale": self.scale.tolist()}


def plain_degrees(quaternion: ArrayLike) -> list[float]:
    """About X, then Y, then Z. What rounds to a half turn is always +180, so that its sign does not flicker."""
    angles = np.degrees(quaternions.to_euler(np.asarray(quaternion))).tolist()
    return [180.0 if angle < -179.9995 else angle for angle in angles]


def parent_of(node: Node) -> Node | None:
    """The parent in the file, past any node made to carry shear."""
    parent = node.parent
    while parent is not None and parent.synthetic:
        parent = parent.parent
    return parent


def carrier_of(model: RenderModel, node: Node) -> Node | None:
    """The synthetic parent that holds part of the node's own transform, as for shear.

    The root that an export adds holds none. It changes only axes and unit, so scales evenly, as no shear's parent does.
    """
    parent = node.parent
    if parent is None or not parent.synthetic:
        return None
    scale = np.abs(model.rest.scales[parent.index])
    return None if parent.parent is None and np.ptp(scale) <= 1e-6 * scale.max() else parent


def children_of(model: RenderModel, node: Node) -> list[Node]:
    children: list[Node] = []
    for index in node.child_indices:
        child = model.nodes[index]
        children.extend(children_of(model, child) if child.synthetic else [child])
    return children


class Fact(NamedTuple):
    label: str
    value: str
    meaning: str = ""


def about(model: RenderModel) -> list[Fact]:
    space = model.space
    return [
        Fact("Format", model.avatar.version if model.avatar else model.format),
        *(Fact(label, value) for label, value in _credits(model).items()),
        Fact("Humanoid", f"Yes, {len(bones)} bones" if (bones := model.humanoid) else "No"),
        Fact("Height", _height(model)),
        Fact("Units", unit_name(space.metres_per_unit)),
        Fact("Up axis", f"{space.up.upper()}, {'left' if space.left_handed else 'right'}-handed"),
    ]


def _credits(model: RenderModel) -> dict[str, str]:
    """An avatar's; else a glTF file's, which Sketchfab's downloads have among the asset's extras."""
    asset = {each.path: each.value for each in model.carried.attachments if each.owner == ROOT}
    extras = asset.get(("asset", "extras"))
    extras = extras if isinstance(extras, dict) else {}
    stated = {"Author": extras.get("author"), "Licence": extras.get("license"), "Copyright": asset.get(COPYRIGHT)}
    stated = dict(model.avatar.credits) if model.avatar else stated
    return {label: value for label, value in stated.items() if isinstance(value, str) and value.strip()}


def budget(model: RenderModel) -> list[Fact]:
    """What the model would cost in an engine."""
    shown = model.shown_at_rest()
    vertices = sum(placed.mesh.vertex_count * placed.copy_count for placed in shown)
    draws = sum(len({part.primitive for part in placed.mesh.parts}) for placed in shown)
    weights = (block.given_weights for block in model.blocks if block.given_weights)
    influences = max((int(given.influences.max(initial=0)) for given in weights), default=0)
    bones = 0 if is_static(model) else len(model.bones)
    sizes = [size for image in model.images if (size := image.size)]
    memory = sum(width * height for width, height in sizes) * _BYTES_PER_TEXEL
    largest = "The largest is {} × {}".format(*max(sizes, key=math.prod)) if sizes else "None could be read"
    return [
        Fact("Triangles", f"{model.triangle_count:,}", "Drawn at rest. A mesh that is placed twice counts twice."),
        Fact("Vertices", f"{vertices:,}", "Of the meshes that are drawn at rest"),
        Fact("Bones", f"{bones:,}", "Skin joints, animated nodes, and the nodes between them"),
        Fact("Influences", str(influences or "none"), "The most bones that move one vertex"),
        Fact("Draws", f"{draws:,}", "One for each part of each mesh that is drawn at rest, before any batching"),
        Fact("Materials", f"{len(model.materials):,}", "All that the model has"),
        Fact("Textures", f"{len(model.images):,}", largest if model.images else "The model has none"),
        Fact("Memory", _megabytes(memory), "Of the textures on a graphics card: uncompressed, with mipmaps"),
    ]


def _megabytes(count: float) -> str:
    return "none" if not count else f"{max(count / 2**20, 0.1):,.{int(count < 10 * 2**20)}f} MB"


def _height(model: RenderModel) -> str:
    """Of the rest pose: measured where that is quick, and else taken from its bounds, which may be loose."""
    at_rest = ModelInstance(model)
    measured = 0 < model.triangle_count <= _MEASURED_TRIANGLES and len(model.placements) <= _MEASURED_PLACEMENTS
    points = at_rest.triangles() if measured else at_rest.bounds()
    height = length(float(np.ptp(points[..., "xyz".index(model.space.up[1])])), model.space.metres_per_unit)
    return height if measured or not model.placements else f"about {height}"


def findings_text(findings: Sequence[Finding]) -> str:
    """For pasting into a bug report: a line for each place."""
    lines = []
    for finding in findings:
        for where, message, *_ in finding.places:
            lines.append(": ".join(part for part in (finding.severity, finding.code, where, message) if part))
        if unlisted := finding.count - len(finding.places):
            lines.append(f"{finding.severity}: {finding.code}: and {unlisted:,} more")
    return "\n".join(lines)
