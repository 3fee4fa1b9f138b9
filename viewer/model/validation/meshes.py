"""Checking meshes, and packing them into the model's shared arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from itertools import pairwise
from types import MappingProxyType
from typing import Any

import numpy as np

from viewer.maths import Floats, Ints
from viewer.maths.arrays import frozen
from viewer.maths.topology import vertices_used
from viewer.model import limits
from viewer.model.drafts import MeshDraft
from viewer.model.errors import ModelError
from viewer.model.geometry import CORNERS, Geometry, Primitive
from viewer.model.lean_dataclass import dataclass
from viewer.model.material_parameters import tangent_uv_set
from viewer.model.materials import DEFAULT_MATERIAL, Material
from viewer.model.meshes import Mesh, MorphChannel, Part, VertexBlock, Vertices
from viewer.model.report import Report
from viewer.model.validation.arrays import LARGEST, MalformedError, integers, is_index
from viewer.model.validation.palettes import Draw, Fit, fit_palettes
from viewer.model.validation.tangents import repair_tangents
from viewer.model.validation.vertices import CheckedVertices, check_vertices, repair_normals


@dataclass
class _Use:
    """One primitive of one mesh, on its way to becoming parts."""

    mesh: int
    number: int
    primitive: Primitive
    where: str
    material: int = 0
    variants: dict[int, int] = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)


class MeshPacker:
    """Gathers the vertices and indices of every mesh. `materials` gains the default one if a part needs it."""

    def __init__(self, materials: list[Material], report: Report) -> None:
        self.blocks: list[VertexBlock] = []
        self._materials = materials
        self._given_materials = len(materials)
        self._report = report
        self._streams: list[dict[str, Any]] = []
        self._faces: list[Ints] = []
        self._vertex_count = self._index_count = 0
        self._drops: list[ModelError] = []

    def pack(self, drafts: Sequence[MeshDraft], joint_counts: Mapping[int, int]) -> tuple[list[Mesh], Vertices, Ints]:
        """`joint_counts` gives, by mesh, the size of the largest skin it is placed under."""
        uses = [
            [
                _Use(
                    mesh,
                    number,
                    primitive,
                    f"{draft.name}, part {number}" if len(draft.primitives) > 1 else draft.name,
                )
                for number, primitive in enumerate(draft.primitives)
            ]
            for mesh, draft in enumerate(drafts)
        ]
        sharing: dict[Geometry, list[_Use]] = {}
        for mesh_uses in uses:
            for use in mesh_uses:
                sharing.setdefault(use.primitive.geometry, []).append(use)
        for geometry, sharers in sharing.items():
            self._add(geometry, sharers, max(joint_counts.get(use.mesh, 0) for use in sharers))
        if self._drops and not self.blocks:
            raise self._drops[0]

        vertices = self._vertices()
        indices = frozen(np.concatenate([np.empty(0, np.uint32), *self._faces]))
        parts = [tuple(part for use in mesh_uses for part in use.parts) for mesh_uses in uses]
        meshes = [
            _mesh(draft, i, parts[i], vertices.positions, indices, self._report) for i, draft in enumerate(drafts)
        ]
        return meshes, vertices, indices

    def _add(self, geometry: Geometry, uses: list[_Use], joint_count: int) -> None:
        where = uses[0].where
        try:
            checked = check_vertices(geometry, joint_count, where, self._report)
        except MalformedError as error:
            self._drop("part-dropped", where, str(error))
            return
        usable = [(use, faces) for use in uses if len(faces := self._checked_faces(use, checked))]
        if not usable:
            return
        for use, _ in usable:
            use.material = self._material(use.primitive.material, use.where)
            use.variants = {variant: self._material(i, use.where) for variant, i in use.primitive.variants.items()}
        materials = [index for use, _ in usable for index in (use.material, *use.variants.values())]
        triangles = [faces for use, faces in usable if use.primitive.mode == "triangles"]
        uv_sets = (tangent_uv_set(self._materials[index]) for index in materials)
        repair_normals(checked, triangles, where, self._report)
        uv_set = next((each for each in uv_sets if each is not None), None)
        split = iter(repair_tangents(checked, triangles, uv_set, where, self._report))
        usable = [(use, next(split) if use.primitive.mode == "triangles" else faces) for use, faces in usable]

        if "joints" in checked.streams:
            fit = fit_palettes(checked.streams["joints"], [faces for _, faces in usable])
        else:
            none = np.empty(0, np.intp)
            fit = Fit([[Draw(faces, none)] for _, faces in usable], none, none)
        block = self._add_block(checked, fit, where)
        for (use, _), draws in zip(usable, fit.draws, strict=True):
            use.parts = [self._add_part(block, use, draw) for draw in draws]

    def _checked_faces(self, use: _Use, checked: CheckedVertices) -> Ints:
        """The primitive's (faces, corners) indices, without the faces that cannot be drawn."""
        mode, given = use.primitive.mode, use.primitive.indices
        try:
            if mode not in CORNERS:
                raise MalformedError(f"unknown mode {mode!r}")
            indices = np.arange(len(checked)) if given is None else integers(given, None, "indices")
        except MalformedError as error:
            self._drop("part-dropped", use.where, str(error))
            return np.empty(0, np.intp)
        if use.primitive.draw_range is not None:
            first, count = use.primitive.draw_range
            if count > 0 and not 0 <= first <= len(indices) - count:
                message = f"it draws {count} indices from number {first}, but there are {len(indices)}"
                raise ModelError(message, where=f"mesh {use.where}")
            indices = indices[first : first + max(count, 0)]
        if spare := len(indices) % CORNERS[mode]:
            self._drop("faces-dropped", use.where, f"{len(indices)} indices do not make whole {mode}")
        faces = indices[: len(indices) - spare].reshape(-1, CORNERS[mode])
        if faces.size and not 0 <= faces.min() <= faces.max() < len(checked):
            wild = ((faces < 0) | (faces >= len(checked))).any(axis=1)
            self._drop("faces-dropped", use.where, f"{wild.sum()} {mode} name a vertex outside the {len(checked)}")
            faces = faces[~wild]
        if checked.lost is not None and (lost := checked.lost[faces].any(axis=1)).any():
            self._drop("faces-dropped", use.where, f"{lost.sum()} {mode} have a position that is not finite")
            faces = faces[~lost]
        return faces

    def _drop(self, code: str, where: str, message: str) -> None:
        self._report.add(code, where, message)
        self._drops.append(ModelError(message, where=f"mesh {where}"))

    def _material(self, index: int | None, where: str) -> int:
        if index is not None:
            if is_index(index, self._given_materials):
                return int(index)
            self._report.add("material-missing", where, f"there is no material {index!r}; the default is used")
        if len(self._materials) == self._given_materials:
            self._materials.append(DEFAULT_MATERIAL)
        return self._given_materials

    def _add_block(self, checked: CheckedVertices, fit: Fit, where: str) -> VertexBlock:
        limits.check("vertices", self._vertex_count + len(checked) + len(fit.copied), where)
        checked.copy(fit.copied)
        streams, morphs, count = checked.streams, checked.morphs, len(checked)
        if "joints" in streams:
            streams["lanes"] = fit.lanes
        for target in morphs:
            for values in vars(target).values():
                if values is not None:
                    frozen(values)
        influences = streams["weights"].shape[1] if "weights" in streams else 0
        block = VertexBlock(
            len(self.blocks),
            self._vertex_count,
            count,
            frozen(checked.copied),
            frozenset(streams),
            influences,
            tuple(morphs),
            checked.sway,
            checked.given_weights,
        )
        self.blocks.append(block)
        self._streams.append(streams)
        self._vertex_count += count
        return block

    def _add_part(self, block: VertexBlock, use: _Use, draw: Draw) -> Part:
        first, count = self._index_count, draw.faces.size
        limits.check("indices", first + count, use.where)
        self._faces.append(draw.faces.ravel().astype(np.uint32) + np.uint32(block.start))
        self._index_count += count
        variants = MappingProxyType(use.variants)
        return Part(block, first, count, use.material, use.primitive.mode, frozen(draw.joints), use.number, variants)

    def _vertices(self) -> Vertices:
        arrays: dict[str, Any] = {"positions": frozen(np.empty((0, 3), np.float32))}
        for name in {name for streams in self._streams for name in streams}:
            pieces = [(b, s.pop(name)) for b, s in zip(self.blocks, self._streams, strict=True) if name in s]
            if len(self.blocks) == 1:
                whole = np.ascontiguousarray(pieces[0][1])
            else:
                whole = np.zeros((self._vertex_count, max(p.shape[1] for _, p in pieces)), pieces[0][1].dtype)
                for block, piece in pieces:
                    whole[block.rows, : piece.shape[1]] = piece
            arrays[name] = frozen(whole)
        return Vertices(**arrays)


def _channel(channel: MorphChannel, where: str, report: Report) -> MorphChannel:
    stops = tuple(map(float, channel.stops))
    rising = all(high - low > 1 / LARGEST for low, high in pairwise(stops))
    if not (stops and rising and all(1 / LARGEST < abs(stop) < LARGEST for stop in stops)):
        message = "the weights of its in-betweens are zero, out of order or not finite; they are spaced evenly"
        report.add("in-betweens-repaired", f"{where}, {channel.name}", message)
        stops = tuple(np.linspace(0, 1, max(len(stops), 1) + 1)[1:].tolist())
    return replace(channel, weight=channel.weight if abs(channel.weight) < LARGEST else 0.0, stops=stops)


def _mesh(
    draft: MeshDraft, index: int, parts: tuple[Part, ...], positions: Floats, indices: Ints, report: Report
) -> Mesh:
    blocks = tuple(dict.fromkeys(part.block for part in parts))
    channels = [_channel(channel, draft.name, report) for channel in draft.channels]
    driven = sum(len(channel.stops) for channel in channels)
    targets = max((len(block.morphs) for block in blocks), default=0)
    channels += [MorphChannel(f"target {number}") for number in range(driven, targets)]
    channels = [one if one.name else replace(one, name=f"morph {row}") for row, one in enumerate(channels)]

    box, radius = np.zeros((2, 3)), 0.0
    if parts:
        axes = positions.take(vertices_used([indices[part.rows] for part in parts]), axis=0).T.copy()
        box[:] = axes.min(axis=1), axes.max(axis=1)
        axes -= box.mean(axis=0, dtype=np.float32)[:, None]
        radius = float(np.sqrt(np.einsum("ij,ij->j", axes, axes).max()))
    return Mesh(draft.name, index, parts, blocks, tuple(channels), frozen(box), radius)
