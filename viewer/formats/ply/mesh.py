"""From the elements of a file to one mesh."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewer.formats.contract import REMEDY, Request
from viewer.formats.ply.attributes import take, take_colors, take_uvs
from viewer.formats.ply.elements import Table
from viewer.formats.ply.faces import Faces, polygon_faces, strip_faces, take_lists, whole
from viewer.maths import Ints
from viewer.maths.arrays import partition
from viewer.maths.surfaces import v_from_top
from viewer.model import Geometry, Material, ModelError, Primitive, Report, Texture, limits
from viewer.model.materials import DEFAULT_MATERIAL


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
        shown = texture.image.origin != ""
        material = replace(material, name=pictures[0], textures={"base_color": texture}, vertex_colors=not shown)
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
