"""The Scene tab's list as plain values: its rows, its filter, and the row being inspected."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from viewer.app.ui.wording import matches, name_or_number
from viewer.model import Placement, RenderModel
from viewer.model.name_matching import labels
from viewer.words import counted

Kind = Literal["heading", "piece", "mesh", "unplaced", "material", "skin", "light", "camera", "emitter"]


class Row(NamedTuple):
    kind: Kind
    item: int  # in the model's list of that kind; for "mesh", in its placements; for "piece", in its nodes
    label: str
    detail: str = ""
    node: int | None = None  # what choosing the row selects


class Outline:
    def __init__(self, model: RenderModel) -> None:
        self._model = model
        self._sections = _sections(model)
        self._by_node = {row.node: row for row in self._sections["Meshes"] if row.node is not None}
        self._selected: int | None = None
        self._variant: int | None = None
        self._query: str | None = None
        self.rows: list[Row] = []
        self.focus: Row | None = None
        self.used_materials = self._used_in(None)
        self.filter("")

    @property
    def query(self) -> str:
        return self._query or ""

    def filter(self, query: str) -> None:
        if query == self._query:
            return
        self._query, self.rows = query, []
        for title, members in self._sections.items():
            passed = matches([row.label for row in members], query)
            if rows := [row for row, passes in zip(members, passed, strict=True) if passes]:
                self.rows += [Row("heading", 0, title, f"{len(rows):,}"), *rows]

    def material_row(self, index: int) -> Row:
        return self._sections["Materials"][index]

    def follow(self, selected: int | None, variant: int | None) -> bool:
        """Keep the inspected row in step with the selection and the variant. Returns whether the selection moved it."""
        moved = selected != self._selected and (self.focus is None or self.focus.node != selected)
        self._selected = selected
        if moved:
            self.focus = None if selected is None else self._by_node.get(self._model.mesh_holder(selected).index)
        if variant != self._variant:
            before, self._variant, self.used_materials = self._variant, variant, self._used_in(variant)
            if self.focus and self.focus.kind == "material" and self.focus.item not in self.used_materials:
                parts = (part for placed in self._model.placements for part in placed.mesh.parts)
                worn = next((part for part in parts if part.material_in(before) == self.focus.item), None)
                if worn is not None:
                    self.focus = self.material_row(worn.material_in(variant))
        return moved

    def showing(self, node: int | None) -> dict[str, bool]:
        """For `ObjectDescription.meshes`: one node's mesh alone, or with None every mesh."""
        known = labels(self._model.nodes)
        return {known[other]: node in (None, other) for other in self._by_node}

    def without_pieces(self, branches: Mapping[str, bool]) -> dict[str, bool]:
        """`ObjectDescription.branches` with no piece hidden."""
        known = labels(self._model.nodes)
        pieces = {known[row.item] for row in self._sections["Pieces"]}
        return {label: shown for label, shown in branches.items() if shown or label not in pieces}

    def _used_in(self, variant: int | None) -> set[int]:
        meshes = {placed.mesh for placed in self._model.placements}
        return {part.material_in(variant) for mesh in meshes for part in mesh.parts}


def _sections(model: RenderModel) -> dict[str, list[Row]]:
    uses = {placed.mesh.index for placed in model.placements}
    meshes = [_mesh_row(model, n, placed) for n, placed in enumerate(model.placements)]
    meshes += [
        Row("unplaced", mesh.index, name_or_number(mesh.name, "mesh", mesh.index), "not placed")
        for mesh in model.meshes
        if mesh.index not in uses
    ]
    lights = {node.light: node.index for node in reversed(model.nodes)}
    cameras = {node.camera: node.index for node in reversed(model.nodes)}
    emitters = {node.emitter: node.index for node in reversed(model.nodes)}

    def row(kind: Kind, index: int, name: str, detail: str, node: int | None = None) -> Row:
        return Row(kind, index, name_or_number(name, kind, index), detail, node)

    return {
        "Pieces": [row("piece", node, model.nodes[node].name, "", node) for node in model.pieces],
        "Meshes": meshes,
        "Materials": [
            row("material", n, material.name, counted(len(material.textures), "texture") if material.textures else "")
            for n, material in enumerate(model.materials)
        ],
        "Skins": [row("skin", s.index, s.name, counted(len(s.joints), "joint"), s.root) for s in model.skins],
        "Lights": [row("light", n, light.name, light.kind, lights.get(n)) for n, light in enumerate(model.lights)],
        "Emitters": [row("emitter", n, item.name, "", emitters.get(n)) for n, item in enumerate(model.emitters)],
        "Cameras": [
            row("camera", n, lens.name, "orthographic" if lens.orthographic else "perspective", cameras.get(n))
            for n, lens in enumerate(model.cameras)
        ],
    }


def _mesh_row(model: RenderModel, number: int, placed: Placement) -> Row:
    mesh, node = placed.mesh, model.nodes[placed.node]
    name = (node.parent if node.synthetic and node.parent else node).name or mesh.name
    triangles = mesh.triangle_count * placed.copy_count
    detail = counted(triangles, "triangle") if triangles else counted(mesh.vertex_count, "vertex", "vertices")
    return Row("mesh", number, name_or_number(name, "mesh", mesh.index), detail, node.index)
