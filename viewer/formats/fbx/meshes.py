"""Lowering the geometry that a model carries to a mesh, a skin and morph channels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from viewer.formats.fbx import layers
from viewer.formats.fbx.document import Object
from viewer.formats.fbx.layers import Outline
from viewer.formats.fbx.records import Record
from viewer.formats.fbx.shapes import Channel, Shape, read_channels, read_target
from viewer.formats.fbx.skins import Binding, read_binding
from viewer.maths import Floats, Ints, colors, corners, polygons, transforms
from viewer.maths.arrays import partition
from viewer.maths.surfaces import v_from_top
from viewer.model import Geometry, ModelBuilder, ModelError, MorphTarget, Primitive, Report
from viewer.model.geometry import Mode

_DRAWN_SETS = (
    ("UV", 2, "uv-set-ignored", "two UV sets are"),
    ("Color", 1, "color-set-ignored", "one colour set is"),
)


class Placed(NamedTuple):
    mesh: int
    skin: int | None
    channels: list[Channel]  # in the order of the mesh's


class _Faces(NamedTuple):
    mode: Mode
    indices: Ints  # (n, corners)
    slots: Ints  # each one's position among its model's materials


@dataclass(frozen=True)
class _Surface:
    geometry: Geometry
    faces: list[_Faces]
    binding: Binding | None


class Meshes:
    """Instances share their vertices unless their geometric transforms differ, and their mesh unless materials do."""

    def __init__(self, builder: ModelBuilder, nodes: Mapping[Object, int]) -> None:
        """`nodes` gives the node of every model, added or still to come."""
        self._builder, self._nodes = builder, nodes
        self._surfaces: dict[tuple[Object, bytes], _Surface | None] = {}
        self._meshes: dict[tuple[Geometry, tuple[int, ...]], int] = {}
        self.first_error: ModelError | None = None  # of a mesh that was left out

    def place(self, model: Object, geometric: Floats, materials: Sequence[int]) -> Placed | None:
        """`geometric` is (4, 4), and is baked into the vertices. None if the model has no usable polygons."""
        geometry = next(iter(model.sources("Geometry", "Mesh")), None)
        if geometry is None:
            return None
        channels = read_channels(geometry, model)
        if (shape := (geometry, geometric.tobytes())) not in self._surfaces:
            self._surfaces[shape] = self._surface(geometry, geometric, channels, model.name)
        if (surface := self._surfaces[shape]) is None:
            return None
        if (look := (surface.geometry, tuple(materials))) not in self._meshes:
            lowered = [channel.lowered() for channel in channels]
            self._meshes[look] = self._builder.add_mesh(model.name, _primitives(surface, materials), lowered)
        skin = surface.binding.add_to(self._builder, self._nodes, model) if surface.binding else None
        return Placed(self._meshes[look], skin, channels)

    def _surface(self, geometry: Object, geometric: Floats, channels: list[Channel], where: str) -> _Surface | None:
        report = self._builder.report
        try:
            outline = Outline.read(geometry.record)
            if not len(outline.corners):
                return None
            # Damaged numbers are passed on for the builder to report.
            with np.errstate(all="ignore"):
                return _SurfaceReader(geometry, outline, geometric, where, report).read(channels)
        except ModelError as error:
            report.add("part-dropped", where, str(error))
            self.first_error = self.first_error or ModelError(str(error), where=f"mesh {where!r}")
            return None


def _primitives(surface: _Surface, materials: Sequence[int]) -> list[Primitive]:
    primitives = []
    for mode, indices, slots in surface.faces:
        # A slot that the model has no material for takes its first.
        slots = np.where((slots >= 0) & (slots < len(materials)), slots, 0)
        for slot, rows in partition(slots):
            material = materials[slot] if materials else None
            primitives.append(Primitive(surface.geometry, indices[rows].ravel(), material, mode))
    return primitives


class _SurfaceReader:
    def __init__(self, geometry: Object, outline: Outline, geometric: Floats, where: str, report: Report) -> None:
        self._geometry, self._outline, self._where, self._report = geometry, outline, where, report
        self._geometric, self._linear = geometric, geometric[:3, :3]
        self._mirrored = bool(np.linalg.det(self._linear) < 0)
        cofactors = np.cross(self._linear[[1, 2, 0]], self._linear[[2, 0, 1]])
        self._normal_matrix = -cofactors if self._mirrored else cofactors

    def read(self, channels: Sequence[Channel]) -> _Surface:
        outline, streams = self._outline, self._streams()
        self._report_extra_sets()
        first, vertex = _weld(outline, list(streams.values()))
        streams = {name: values[first] for name, values in streams.items()}
        points = outline.corners[first]
        starts = np.searchsorted(points, np.arange(len(outline.points) + 1))
        binding = read_binding(self._geometry, np.flatnonzero(np.diff(starts)), len(outline.points), self._report)
        tints = [
            np.column_stack([colors.srgb_to_linear(tint[:, :3]), tint[:, 3]])
            for name, tint in streams.items()
            if name.startswith("Color")
        ]
        geometry = Geometry(
            transforms.transform_points(outline.points[points], self._geometric),
            normals=streams["normals"] @ self._normal_matrix if "normals" in streams else None,
            tangents=self._placed_tangents(streams["tangents"]) if "tangents" in streams else None,
            uvs=[v_from_top(uvs) for name, uvs in streams.items() if name.startswith("UV")],
            colors=tints[0] if tints else None,
            tangents_follow=True,
            further_colors=tints[1:],
            joints=binding.joints[points] if binding else None,
            weights=binding.weights[points] if binding else None,
            dq_weights=binding.dq_weights[points] if binding and binding.dq_weights is not None else None,
            morphs=[self._target(shape, starts, channel.name) for channel in channels for shape in channel.shapes],
        )
        return _Surface(geometry, self._faces(vertex), binding)

    def _streams(self) -> dict[str, Floats]:
        """What each corner has besides its position."""
        normals = self._layer("Normal")
        if normals is None:
            edges = self._geometry.record.ints("Edges")
            normals = self._layer("Smoothing", 0, lambda layer, outline: layers.smoothed_normals(layer, outline, edges))
        found = {
            "normals": normals,
            "tangents": None if normals is None else self._tangents(normals),
        }
        for kind in ("UV", "Color"):
            count = len(layers.layers_of(self._geometry.record, kind))
            found |= {f"{kind} {number}": self._layer(kind, number) for number in range(count)}
        return {name: values.astype(np.float32) for name, values in found.items() if values is not None}

    def _report_extra_sets(self) -> None:
        for kind, drawn, code, rule in _DRAWN_SETS:
            for layer in layers.layers_of(self._geometry.record, kind)[drawn:]:
                self._report.add(code, self._where, f"{layer.text('Name') or kind!r} is not drawn; {rule}")

    def _tangents(self, normals: Floats) -> "Floats | None":
        """The ones that a normal map was baked with. Exporters often write them for no map, and they are bulky."""
        worn = (material for model in self._geometry.destinations("Model") for material in model.sources("Material"))
        if not any("normal" in link.property.lower() for material in worn for link in material.incoming):
            return None
        tangents, binormals = self._layer("Tangent"), self._layer("Binormal")
        if tangents is None or binormals is None:
            return None
        return np.column_stack([tangents, np.where(np.vecdot(np.cross(normals, tangents), binormals) < 0, -1, 1)])

    def _placed_tangents(self, tangents: Floats) -> Floats:
        return np.column_stack([tangents[:, :3] @ self._linear, tangents[:, 3] * (-1 if self._mirrored else 1)])

    def _layer(
        self, kind: str, number: int = 0, read: Callable[[Record, Outline], "Floats | None"] = layers.at_corners
    ) -> "Floats | None":
        found = layers.layers_of(self._geometry.record, kind)
        try:
            return read(found[number], self._outline) if number < len(found) else None
        except ModelError as error:
            self._report.add("attribute-dropped", self._where, str(error))
            return None

    def _target(self, shape: Shape, starts: Ints, name: str) -> MorphTarget:
        try:
            return read_target(shape, starts, self._linear, self._normal_matrix)
        except ModelError as error:
            self._report.add("morph-dropped", f"{self._where}, {name}", str(error))
            return MorphTarget()

    def _faces(self, vertex: Ints) -> list[_Faces]:
        outline, given = self._outline, self._layer("Material")
        slots = np.zeros(len(outline.sizes), np.intp) if given is None else given[outline.starts, 0].astype(np.intp)
        triangles, polygon = polygons.triangulate(outline.points[outline.corners], outline.sizes)
        lines, dots = outline.sizes == 2, outline.sizes == 1
        return [
            _Faces("triangles", vertex[triangles[:, ::-1] if self._mirrored else triangles], slots[polygon]),
            _Faces("lines", vertex[outline.starts[lines, None] + (0, 1)], slots[lines]),
            _Faces("points", vertex[outline.starts[dots, None]], slots[dots]),
        ]


def _weld(outline: Outline, streams: Sequence[Floats]) -> tuple[Ints, Ints]:
    """As `corners.weld`, by point first. Sorting is slow, so streams that split no point are left out of it."""
    a_corner = np.zeros(len(outline.points), np.intp)
    a_corner[outline.corners] = np.arange(len(outline.corners))
    peers = a_corner[outline.corners]
    return corners.weld(outline.corners, *(stream for stream in streams if (stream[peers] != stream).any()))
