"""Checking and repairing one `Geometry`."""

from collections.abc import Sequence
from dataclasses import field, replace
from typing import Any

import numpy as np

from viewer.maths import Bools, Floats, Ints, surfaces
from viewer.maths.arrays import frozen
from viewer.model.geometry import Geometry, MorphTarget, Sway
from viewer.model.lean_dataclass import dataclass
from viewer.model.meshes import GivenWeights
from viewer.model.report import Report
from viewer.model.validation.arrays import MalformedError, floats, integers, sound, unsound_rows
from viewer.model.validation.materials import UV_SETS, check_numbers
from viewer.model.validation.weights import check_weights
from viewer.words import counted

MORPH_WIDTHS = {"positions": 3, "normals": 3, "uvs": 2, "tangents": 3}


@dataclass
class CheckedVertices:
    streams: dict[str, Any]  # by the field names of `Vertices`
    lost: "Bools | None"  # vertices whose position was not finite
    morphs: list[MorphTarget] = field(default_factory=list)
    sway: Sway | None = None
    given_weights: GivenWeights | None = None
    tangents_follow: bool = False
    copied: Ints = field(default_factory=lambda: np.empty(0, np.intp))  # as in `VertexBlock`

    def __len__(self) -> int:
        return len(self.streams["positions"])

    def copy(self, vertices: Ints) -> None:
        """Append a copy of each of these vertices, which may be copies themselves."""
        if not len(vertices):
            return
        sources = np.concatenate([np.arange(len(self) - len(self.copied)), self.copied])
        self.copied = np.concatenate([self.copied, sources[vertices]])
        self.morphs = [_with_copies(target, len(self), vertices) for target in self.morphs]
        self.streams |= {name: np.concatenate([values, values[vertices]]) for name, values in self.streams.items()}
        if self.sway is not None:
            constraints = self.sway.constraints
            self.sway = replace(self.sway, constraints=frozen(np.concatenate([constraints, constraints[vertices]])))


def check_vertices(geometry: Geometry, joint_count: int, where: str, report: Report) -> CheckedVertices:
    """`joint_count` is that of the largest skin it is placed under; with none, weights are not kept."""
    positions = floats(geometry.positions, (None, 3), "positions")
    count = len(positions)
    checked = CheckedVertices({"positions": positions}, None if sound(positions) else unsound_rows(positions))
    checked.tangents_follow = geometry.tangents_follow
    if checked.lost is not None:
        positions[checked.lost] = 0

    wanted = {
        "normals": (geometry.normals, 3),
        "tangents": (geometry.tangents, 4),
        "colors": (geometry.colors, None),
    }
    wanted |= {f"uv{index}": (uvs, 2) for index, uvs in enumerate(geometry.uvs[:UV_SETS])}
    for name, (values, width) in wanted.items():
        if values is not None:
            try:
                checked.streams[name] = _stream(name, floats(values, (count, width), name), where, report)
            except MalformedError as error:
                report.add("attribute-dropped", where, str(error))

    if joint_count and geometry.weights is not None and count:
        joints, weights, checked.given_weights = check_weights(geometry, count, joint_count, where, report)
        checked.streams |= {"joints": joints, "weights": weights}
        if geometry.dq_weights is not None:
            try:
                shares = floats(geometry.dq_weights, (count,), "dual-quaternion weights")[:, None]
                if (shares := _stream("dual-quaternion weights", shares, where, report).clip(0, 1)).any():
                    checked.streams["dq_weights"] = shares
            except MalformedError as error:
                report.add("attribute-dropped", where, str(error))
    for index, target in enumerate(geometry.morphs):
        try:
            checked.morphs.append(_morph(target, count))
        except MalformedError as error:
            report.add("morph-dropped", f"{where}, target {index}", str(error))
            checked.morphs.append(_morph(MorphTarget(), count))
    if geometry.sway is not None:
        try:
            checked.sway = _sway(geometry.sway, checked, where, report)
        except MalformedError as error:
            report.add("deformer-dropped", where, f"{error}; the mesh stays at rest")
    return checked


def _sway(sway: Sway, checked: CheckedVertices, where: str, report: Report) -> Sway:
    constraints = floats(sway.constraints, (len(checked),), "constraints")
    if not sound(constraints):
        raise MalformedError("its constraints are not finite")
    if "weights" in checked.streams:
        raise MalformedError("a skinned mesh cannot sway")
    numbers = check_numbers(sway, "deformer-repaired", where, report)
    return Sway(frozen(constraints.clip(0, Sway.RIGID)), **{name: abs(value) for name, value in numbers.items()})


def _stream(name: str, values: Floats, where: str, report: Report) -> Floats:
    if name == "colors" and values.shape[1] != 4:
        values = np.pad(floats(values, (None, 3), name), ((0, 0), (0, 1)), constant_values=1)
    if not sound(values):
        broken = unsound_rows(values)
        values[broken] = 1 if name == "colors" else 0
        if name not in ("normals", "tangents"):  # these are rebuilt, and reported then
            report.add("attribute-repaired", where, f"{name}: {broken.sum()} values were not finite")
    return values


def _morph(target: MorphTarget, count: int) -> MorphTarget:
    """The target with only the vertices that it moves."""
    vertices = np.arange(count) if target.vertices is None else integers(target.vertices, (None,), "vertices")
    if len(vertices) and not 0 <= vertices.min() <= vertices.max() < count:
        raise MalformedError(f"it moves a vertex that is not among the {count}")
    offsets = {}
    moved = np.zeros(len(vertices), bool)
    for name, width in MORPH_WIDTHS.items():
        if (values := getattr(target, name)) is not None:
            offsets[name] = floats(values, (len(vertices), width), name)
            if not sound(offsets[name]):
                raise MalformedError(f"its {name} are not finite")
            moved |= np.einsum("ij->i", np.abs(offsets[name])) > 0
    kept = {name: values[moved] for name, values in offsets.items()}
    return MorphTarget(**kept, vertices=vertices[moved].astype(np.int32))


def _with_copies(target: MorphTarget, count: int, copied: Ints) -> MorphTarget:
    assert target.vertices is not None
    row_of_vertex = np.full(count, -1)
    row_of_vertex[target.vertices] = np.arange(len(target.vertices))
    moved = np.flatnonzero(row_of_vertex[copied] >= 0)
    offsets = {
        name: np.concatenate([values, values[row_of_vertex[copied[moved]]]])
        for name in MORPH_WIDTHS
        if (values := getattr(target, name)) is not None
    }
    return MorphTarget(**offsets, vertices=np.concatenate([target.vertices, count + moved]).astype(np.int32))


def repair_normals(checked: CheckedVertices, triangles: Sequence[Ints], where: str, report: Report) -> None:
    """Make normals unit length, and rebuild from the faces those that have no direction."""
    normals = checked.streams.get("normals")
    if normals is None:
        return
    length = np.sqrt(np.einsum("ij,ij->i", normals, normals))
    broken = length == 0
    normals /= np.where(broken, 1, length)[:, None]
    if broken.any():
        faces = joined(triangles)
        normals[broken] = surfaces.smooth_normals(checked.streams["positions"], faces)[broken]
        if broken[faces].any():
            some = counted(int(broken.sum()), "normal was", "normals were")
            report.add("normals-rebuilt", where, f"{some} zero or not finite")
            report.count("normal_repair_count")


def joined(triangles: Sequence[Ints]) -> Ints:
    return np.concatenate([np.empty((0, 3), np.int64), *triangles])
