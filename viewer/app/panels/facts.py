"""What Inspect, Scene and Findings say about a model, as plain values."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from viewer.animation import ModelInstance
from viewer.app.panels.wording import counted, length, name_or_number, unit_name
from viewer.maths import Floats, quaternions, transforms
from viewer.model import Finding, Material, Mesh, Node, RenderModel

# Past these, visiting every vertex would hold up the first picture.
_MEASURED_TRIANGLES = 30_000
_MEASURED_PLACEMENTS = 200


class Transform(NamedTuple):
    translation: Floats
    quaternion: Floats
    scale: Floats
    matrix: Floats

    @classmethod
    def of(cls, matrix: Floats) -> "Transform":
        translation, quaternion, scale = transforms.decompose(matrix[None])
        return cls(translation[0], quaternion[0], scale[0], matrix)

    @property
    def degrees(self) -> Floats:
        """About fixed X, then Y, then Z. A half turn is always +180, so that its sign does not flicker."""
        degrees = np.degrees(quaternions.to_euler(self.quaternion))
        return np.where(degrees < -179.9995, 180.0, degrees)


def parent_of(node: Node) -> Node | None:
    """The parent in the file, past any node made to carry shear."""
    parent = node.parent
    while parent is not None and parent.synthetic:
        parent = parent.parent
    return parent


def children_of(model: RenderModel, node: Node) -> list[Node]:
    children: list[Node] = []
    for index in node.child_indices:
        child = model.nodes[index]
        children.extend(children_of(model, child) if child.synthetic else [child])
    return children


def summary(model: RenderModel) -> list[tuple[str, str]]:
    space = model.space
    return [
        ("Format", model.format),
        ("Triangles", f"{model.triangle_count:,}"),
        ("Bones", f"{len(model.bones):,}"),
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


class SceneRow(NamedTuple):
    kind: Literal["gap", "heading", "mesh", "skin", "material"]
    label: str = ""
    detail: str = ""
    more: str = ""  # shown on hover


def scene_rows(model: RenderModel) -> list[SceneRow]:
    skins = [
        SceneRow("skin", name_or_number(skin.name, "skin", skin.index), counted(len(skin.joints), "joint"))
        for skin in model.skins
    ]
    sections = {
        "Meshes": [_mesh_row(mesh) for mesh in model.meshes],
        "Skins": skins,
        "Materials": [_material_row(material, index) for index, material in enumerate(model.materials)],
    }
    rows: list[SceneRow] = []
    for title, members in sections.items():
        if members:
            rows += [SceneRow("gap"), SceneRow("heading", title, f"{len(members):,}"), *members]
    return rows[1:]


def _mesh_row(mesh: Mesh) -> SceneRow:
    vertices = counted(mesh.vertex_count, "vertex", "vertices")
    more = [vertices, counted(len({part.primitive for part in mesh.parts}), "primitive")]
    if mesh.channels:
        more.append(counted(len(mesh.channels), "morph"))
    detail = counted(mesh.triangle_count, "triangle") if mesh.triangle_count else vertices
    return SceneRow("mesh", name_or_number(mesh.name, "mesh", mesh.index), detail, " · ".join(more))


def _material_row(material: Material, index: int) -> SceneRow:
    detail = counted(len(material.textures), "texture") if material.textures else ""
    more = ["unlit" if material.unlit else "metallic-roughness", material.alpha_mode]
    if material.double_sided:
        more.append("double-sided")
    return SceneRow("material", name_or_number(material.name, "material", index), detail, " · ".join(more))


def findings_text(findings: Sequence[Finding]) -> str:
    """For pasting into a bug report: a line for each place."""
    lines = []
    for finding in findings:
        for where, message in finding.places:
            lines.append(": ".join(part for part in (finding.severity, finding.code, where, message) if part))
        if unlisted := finding.count - len(finding.places):
            lines.append(f"{finding.severity}: {finding.code}: and {unlisted:,} more")
    return "\n".join(lines)
