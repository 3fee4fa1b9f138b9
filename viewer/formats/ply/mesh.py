"""Lowering a PLY file's elements to one mesh: vertex attributes, polygons, strips and edges."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from viewer.formats.contract import REMEDY, Request
from viewer.formats.packing import found
from viewer.formats.ply.elements import Table
from viewer.maths import Floats, Ints
from viewer.maths.arrays import partition
from viewer.maths.colors import srgb_to_linear
from viewer.maths.polygons import triangulate
from viewer.maths.surfaces import v_from_top
from viewer.maths.topology import strip_corners
from viewer.model import Geometry, Material, ModelError, Primitive, Report, Texture, limits
from viewer.model.materials import DEFAULT_MATERIAL

_COLOR_NAMES = ("red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")
_HARMONIC = 0.28209479  # the constant term, in which a Gaussian splat keeps its colour


def take(table: Table, *spellings: str, dtype: DTypeLike = np.float32) -> "Floats | None":
    """(rows, k), from the first spelling whose k properties are all there."""
    for names in map(str.split, spellings):
        if all(name in table and table[name].sizes is None for name in names):
            return np.stack([table.pop(name).values for name in names], axis=1, dtype=dtype)
    return None


def take_uvs(table: Table) -> "Floats | None":
    uvs = take(table, "s t", "u v", "texture_u texture_v", "texture_s texture_t")
    return None if uvs is None else v_from_top(uvs)


def take_colors(table: Table) -> "Floats | None":
    """Linear, with alpha only if some of it is see-through."""
    colors = _take_levels(table, *_COLOR_NAMES)
    if colors is None and (harmonics := take(table, "f_dc_0 f_dc_1 f_dc_2")) is not None:
        colors = 0.5 + _HARMONIC * harmonics
    if colors is None:
        return None
    linear = srgb_to_linear(colors).astype(np.float32)
    alpha = _take_levels(table, "alpha", "diffuse_alpha", "a")
    # Scanners that have no alpha to give often write zeros.
    return linear if alpha is None or alpha.min() >= 1 or not alpha.any() else np.hstack([linear, alpha])


def _take_levels(table: Table, *spellings: str) -> "Floats | None":
    """From 0 to 1. Wider types than a byte often hold a byte's range all the same."""
    codes = {name: column.code for name, column in table.items()}
    for spelling in spellings:
        if (levels := take(table, spelling)) is not None:
            code, most = codes[spelling.split()[0]], levels.max()
            if code in "efd":
                return levels / 255 if most > 2 else levels
            return levels % 256 / 255 if code == "b" else levels / (65535 if most > 255 else 255)
    return None


class Faces(NamedTuple):
    """`corners` and `polygons` are None where every polygon is already a triangle."""

    vertices: Ints  # three for each triangle
    corners: "Ints | None" = None  # for each of `vertices`, its place in the polygons' lists
    polygons: "Ints | None" = None  # for each triangle

    def of_corners(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.corners is None else values[self.corners]

    def of_polygons(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.polygons is None else values[self.polygons]


def take_lists(table: Table) -> "tuple[Ints, Ints] | None":
    """The vertex numbers end to end, and how many each row has."""
    for name in ("vertex_indices", "vertex_index"):
        if name in table and (sizes := table[name].sizes) is not None:
            limits.check("indices", len(table[name].values))
            return whole(table.pop(name).values), sizes
    return None


def whole(values: NDArray[Any]) -> Ints:
    return values if values.dtype.kind != "f" else np.nan_to_num(values, nan=-1).astype(np.int64)


def polygon_faces(indices: Ints, sizes: Ints, positions: Floats, report: Report) -> Faces:
    if (sizes == 3).all():
        return Faces(indices)
    if short := int((sizes < 3).sum()):
        report.add("faces-dropped", "element 'face'", f"{short:,} faces have fewer than three corners")
    # A wild index stays as it is in the result, for the builder to report.
    corners, polygons = triangulate(positions.take(indices.astype(np.int64), axis=0, mode="clip"), sizes)
    return Faces(indices[corners.ravel()], corners.ravel(), polygons)


def strip_faces(indices: Ints, sizes: Ints) -> Faces:
    """A strip ends with its row, or at an index of -1."""
    indices = np.insert(indices.astype(np.int64), sizes.cumsum(), -1)
    places = np.arange(len(indices))
    along = places - np.maximum.accumulate(np.where(indices < 0, places, -1)) - 1
    last = np.flatnonzero(along >= 2)
    return Faces(indices[strip_corners(last, along[last]).ravel()])


def add_mesh(request: Request, tables: dict[str, Table], textures: Sequence[str]) -> None:
    """Faces, strips and edges; with none of them, the vertices are a point cloud."""
    builder = request.builder
    with np.errstate(all="ignore"):  # the builder reports numbers that are not finite
        geometry = _vertices(tables.get("vertex", {}))
        primitives = _polygons(request, geometry, tables.get("face", {}), textures)
        if strips := take_lists(tables.get("tristrips", {})):
            material = _add_material(request, geometry, textures[:1])
            primitives.append(Primitive(geometry, strip_faces(*strips).vertices, material))
        if (edges := _edges(tables.get("edge", {}))) is not None:
            primitives.append(Primitive(geometry, edges, _add_material(request, geometry, unlit=True), "lines"))
    if not primitives:
        # A scan's colours hold its light already.
        material = _add_material(request, geometry, unlit=geometry.colors is not None or geometry.normals is None)
        primitives.append(Primitive(geometry, None, material, "points"))
    builder.add_node(builder.name, mesh=builder.add_mesh(builder.name, primitives))
    _report_unread(tables, builder.report)


def _vertices(table: Table) -> Geometry:
    if "x" in table:
        limits.check("vertices", len(table["x"].values))
    # Text has all its digits whatever type is declared, and map coordinates need them.
    wide = any(table[axis].values.dtype.char not in "ef" for axis in "xyz" if axis in table)
    positions = take(table, "x y z", dtype=np.float64 if wide else np.float32)
    if positions is None:
        raise ModelError(f"the file has no vertices with x, y and z; {REMEDY}")
    normals, uvs = take(table, "nx ny nz", "normal_x normal_y normal_z"), take_uvs(table)
    if normals is not None and not normals.any():  # a placeholder
        normals = None
    return Geometry(positions, normals, uvs=() if uvs is None else (uvs,), colors=take_colors(table))


def _edges(table: Table) -> "Ints | None":
    ends = ("vertex1", "vertex2")
    if not all(end in table and table[end].sizes is None for end in ends):
        return None
    return whole(np.stack([table.pop(end).values for end in ends], axis=1).ravel())


def _polygons(request: Request, geometry: Geometry, table: Table, textures: Sequence[str]) -> list[Primitive]:
    """One primitive, or one for each picture."""
    lists = take_lists(table)
    if lists is None:
        return []
    faces = polygon_faces(*lists, geometry.positions, request.builder.report)
    geometry, indices = _with_face_attributes(geometry, faces, table, len(lists[0]))
    numbers = take(table, "texnumber")
    if numbers is None or len(textures) < 2:
        return [Primitive(geometry, indices, _add_material(request, geometry, textures[:1]))]
    chosen = whole(faces.of_polygons(numbers[:, 0])).clip(-1, len(textures))
    triangles = indices.reshape(-1, 3)
    return [
        Primitive(geometry, triangles[rows].ravel(), _add_material(request, geometry, textures[k : k + 1]))
        for k, rows in partition(chosen)
    ]


def _with_face_attributes(geometry: Geometry, faces: Faces, table: Table, corner_count: int) -> tuple[Geometry, Ints]:
    """Colours or UVs that belong to faces need a vertex for each corner."""
    colors = take_colors(table) if geometry.colors is None else None
    has_uvs = "texcoord" in table and len(table["texcoord"].values) == 2 * corner_count
    if colors is None and not has_uvs:
        return geometry, faces.vertices
    limits.check("vertices", len(faces.vertices))
    sound = (faces.vertices >= 0) & (faces.vertices < len(geometry.positions))
    source = np.where(sound, faces.vertices, 0)
    split = Geometry(
        geometry.positions[source],
        None if geometry.normals is None else geometry.normals[source],
        uvs=[uvs[source] for uvs in geometry.uvs],
        colors=None if geometry.colors is None else geometry.colors[source],
    )
    if colors is not None:
        split = replace(split, colors=faces.of_polygons(colors).repeat(3, axis=0))
    if has_uvs:
        split = replace(split, uvs=[v_from_top(faces.of_corners(table.pop("texcoord").values.reshape(-1, 2)))])
    return split, np.where(sound, np.arange(len(source)), -1)


def _add_material(request: Request, geometry: Geometry, pictures: Sequence[str] = (), *, unlit: bool = False) -> int:
    """With the one picture given, if there are UVs for it."""
    material = Material("default", unlit=unlit, double_sided=True)
    if pictures and geometry.uvs:
        texture = Texture(request.resolver.image(pictures[0], request.builder.name))
        # Scans carry the same colours in both, so multiplying them would darken the picture.
        material = replace(
            material, name=pictures[0], textures={"base_color": texture}, vertex_colors=not found(texture)
        )
    elif geometry.colors is None:
        material = replace(material, base_color=DEFAULT_MATERIAL.base_color)
    elif geometry.colors.shape[1] == 4:
        material = replace(material, alpha_mode="blend")
    return request.builder.add_material(material)


def _report_unread(tables: dict[str, Table], report: Report) -> None:
    for element, table in tables.items():
        if table:
            names = ", ".join(list(table)[:8]) + (f" and {len(table) - 8} more" if len(table) > 8 else "")
            report.add("attribute-ignored", f"element {element!r}", f"not kept: {names}")
