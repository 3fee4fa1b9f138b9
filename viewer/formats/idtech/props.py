"""Lowering a static model, ASE, LWO2 or OBJ, with the game's materials."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from viewer.formats.contract import Request
from viewer.formats.idtech import ase, lwo, obj_props
from viewer.formats.idtech.declarations import Declarations
from viewer.formats.idtech.materials import MaterialLibrary, Surface, is_black, is_path
from viewer.formats.idtech.prop_records import Faces, Paint, Piece, Prop
from viewer.formats.idtech.skins import skins_for
from viewer.maths.arrays import partition
from viewer.maths.corners import weld
from viewer.model import Geometry, Material, ModelError, Primitive, Report, Space, Texture, limits
from viewer.model.materials import DEFAULT_MATERIAL
from viewer.resources.locations import Resource

Skins = Mapping[int | None, str | None]  # the skin of each variant, and under None that of the default set

_SWAP_Y_AND_Z = np.eye(4)[[0, 2, 1, 3]]


def load(request: Request) -> None:
    builder = request.builder
    prop = _parse(request, request.resource, request.data)
    if not any(piece.faces for piece in prop.pieces):
        reasons = [f"{found.where}: {found.message}" for found in builder.report.findings if found.severity == "error"]
        raise ModelError("; ".join(["the file has no faces to draw", *reasons]))
    if _is_lwo(request.data):
        builder.space = Space(front="-z", left_handed=True)
    else:
        builder.space = Space(up="+z", front="-y")
    declarations = Declarations(request)
    skins: dict[int | None, str | None] = {None: None}
    skins.update((builder.add_variant(name), name) for name in skins_for(request.resource, declarations))
    root = builder.add_node(builder.name)
    _lower(request, MaterialLibrary(request, declarations), prop, root, skins, None)


def add_prop(
    request: Request,
    library: MaterialLibrary,
    resource: Resource,
    data: bytes,
    parent: int,
    skin: str | None = None,
    level: int | None = None,
) -> None:
    """Add an ASE, LWO2 or OBJ file under `parent`, whose axes are the game's: right-handed, with Z up."""
    prop = _parse(request, resource, data)
    if _is_lwo(data):
        parent = request.builder.add_node("LightWave axes", parent, matrix=_SWAP_Y_AND_Z)
    _lower(request, library, prop, parent, {None: skin}, level)


def _is_lwo(data: bytes) -> bool:
    return data.startswith(b"FORM")


def _parse(request: Request, resource: Resource, data: bytes) -> Prop:
    report = request.builder.report
    if resource.name.lower().endswith(".obj"):  # the game goes by the extension
        return obj_props.parse(request, resource)
    with np.errstate(all="ignore"):  # the builder reports damaged numbers
        return lwo.parse(data, report) if _is_lwo(data) else ase.parse(data, report)


def _lower(request: Request, library: MaterialLibrary, prop: Prop, root: int, skins: Skins, level: int | None) -> None:
    builder = request.builder
    limits.check("indices", sum(len(piece.faces.corners) for piece in prop.pieces if piece.faces))
    used = {paint for piece in prop.pieces if piece.faces for paint in np.unique(piece.faces.paints).tolist()}
    unpainted = all(is_black(prop.paints[index].plain) for index in used)
    looks = {}
    for index in sorted(used):
        paint = prop.paints[index]
        own = partial(_own_material, request, paint, unpainted=unpainted)
        looks[index] = {variant: library.surface(paint.declaration, skin, own) for variant, skin in skins.items()}
    nodes: dict[int | None, int] = {}
    for index in _parents_first(prop.pieces):
        piece = prop.pieces[index]
        groups = _primitives(piece.name, piece.faces, looks, builder.report) if piece.faces else {}
        always = groups.pop(("", None), None)
        mesh = builder.add_mesh(piece.name, always) if always else None
        nodes[index] = builder.add_node(piece.name, nodes.get(piece.parent, root), mesh=mesh, level=level)
        for (role, only_in), primitives in groups.items():
            name = f"{piece.name} {role or 'by skin'}"
            mesh = builder.add_mesh(name, primitives)
            builder.add_node(name, nodes[index], mesh=mesh, role=role, visible=not role, only_in=only_in, level=level)


def _parents_first(pieces: list[Piece]) -> Iterator[int]:
    """In a loop of parents, one piece has to come before its own."""
    seen: set[int] = set()
    for start in range(len(pieces)):
        chain = []
        index: int | None = start
        while index is not None and index not in seen:
            seen.add(index)
            chain.append(index)
            index = pieces[index].parent
        yield from reversed(chain)


def _own_material(request: Request, paint: Paint, *, unpainted: bool) -> Material:
    """`unpainted` says that every surface is black, which is what exporters for the game write for no colour."""
    plain = paint.plain
    alpha = plain.base_color[3]
    if is_black(plain) and (paint.picture or (paint.declaration and unpainted)):
        plain = replace(plain, base_color=(*DEFAULT_MATERIAL.base_color[:3], alpha))
        if not paint.picture and not is_path(paint.declaration):  # the library reports those
            request.resolver.warn_absent("declaration-missing", paint.declaration, "material")
    if not paint.picture:
        return plain
    image = request.resolver.image(paint.picture, plain.name, extension=".tga")
    color = (1.0, 1.0, 1.0, alpha) if image.origin else plain.base_color
    return replace(plain, base_color=color, textures={**plain.textures, "base_color": Texture(image)})


def _primitives(
    name: str, faces: Faces, looks: Mapping[int, Mapping[int | None, Surface]], report: Report
) -> dict[tuple[str, tuple[int | None, ...] | None], list[Primitive]]:
    """By role, and by the variants in which they have it, if not all: a skin can hide a surface."""
    groups = defaultdict(list)
    for paint, rows in partition(faces.paints.repeat(3)):
        look = looks[paint]
        colors = faces.colors if look[None].vertex_colors else None
        if colors is not None and not colors[rows, :3].any():
            message = "its vertex colours are all black, and are left out"
            report.add("material-repaired", name, message)
            colors = None
        streams = (faces.corners, faces.normals, faces.uvs, colors)
        first, indices = weld(*(stream[rows] for stream in streams if stream is not None))
        kept = rows[first]
        geometry = Geometry(
            faces.positions[faces.corners[kept]],
            faces.normals[kept],
            uvs=() if faces.uvs is None else [faces.uvs[kept]],
            colors=None if colors is None else colors[kept],
        )
        for role in dict.fromkeys(surface.role for surface in look.values()):
            worn = {variant: surface.material for variant, surface in look.items() if surface.role == role}
            usual = next(iter(worn.values()))
            swaps = {variant: index for variant, index in worn.items() if variant is not None and index != usual}
            only_in = None if len(worn) == len(look) else tuple(worn)
            groups[role, only_in].append(Primitive(geometry, indices, usual, variants=swaps))
    return groups
