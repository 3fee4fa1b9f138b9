"""What Inspect and Findings say about a model, as plain values."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from viewer.animation import ModelInstance
from viewer.app.tools.posing.state import Channel
from viewer.app.ui.wording import length, unit_name
from viewer.maths import Floats, quaternions, transforms
from viewer.model import Authoring, Finding, Node, RenderModel
from viewer.model.geometry import ArrayLike

# Past these, visiting every vertex would hold up the first picture.
_MEASURED_TRIANGLES = 30_000
_MEASURED_PLACEMENTS = 200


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


def summary(model: RenderModel) -> list[tuple[str, str]]:
    space = model.space
    return [
        ("Format", model.avatar.version if model.avatar else model.format),
        *(model.avatar.credits if model.avatar else ()),
        ("Triangles", f"{model.triangle_count:,}"),
        ("Bones", f"{len(model.bones):,}"),
        ("Humanoid", f"Yes, {len(bones)} bones" if (bones := model.humanoid) else "No"),
        ("Clips", f"{len(model.clips):,}"),
        ("Height", _height(model)),
        ("Units", unit_name(space.metres_per_unit)),
        ("Up axis", f"{space.up.upper()}, {'left' if space.left_handed else 'right'}-handed"),
    ]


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
