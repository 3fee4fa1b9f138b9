"""An OBJ file as The Dark Mod reads it: `usemtl` names a declaration, and the numbers are in the game's axes."""

import re
from dataclasses import replace

import numpy as np

from viewer.formats.contract import Request
from viewer.formats.idtech.declarations import Declarations, canonical
from viewer.formats.idtech.prop_records import Faces, Paint, Piece, Prop
from viewer.maths import Floats
from viewer.maths.surfaces import face_normals, unit
from viewer.model import Material, ModelBuilder, RenderModel, Report
from viewer.resources.locations import Resource
from viewer.resources.text import decode_text

# The game's own materials, known by name for when its declarations are not at hand.
_STOCK = re.compile(r"(models|textures)/darkmod/|textures/common/(shadow|nodraw|collision|tdm_)")
_OF_THE_MTL = ("material-", "texture-", "image-", "file-")  # findings about a library that the game never reads


def uses_game_materials(request: Request) -> bool:
    """Leaves the request's report and search as they are."""
    names = set(map(decode_text, set(re.findall(rb"usemtl[ \t]+([^\r\n]+)", request.data))))
    if any(_STOCK.match(canonical(name)) for name in names):
        return True
    builder = ModelBuilder()
    resolver = request.resolver.guessing([], builder.report)
    declarations = Declarations(replace(request, resolver=resolver, builder=builder))
    return any(declarations.find("material", name) for name in names)


def parse(request: Request, resource: Resource) -> Prop:
    assert request.read_alone  # `loading` gives every request one
    model = request.read_alone(request, resource)
    _repeat_findings(model.report, request.builder.report)
    pieces: list[Piece] = []
    origins: list[Floats] = []  # an OBJ file's nodes neither turn nor scale
    for node in model.nodes:
        parent = node.parent.index if node.parent else None
        origins.append(model.rest.translations[node.index] + (0 if parent is None else origins[parent]))
        pieces.append(Piece(node.name, parent, _faces(model, node.index, origins[-1])))
    if pieces[0].faces is None:  # the file's own node, for which the prop has one already
        pieces = [replace(piece, parent=piece.parent - 1 if piece.parent else None) for piece in pieces[1:]]
    return Prop(pieces, [_paint(material) for material in model.materials])


def _faces(model: RenderModel, node: int, origin: Floats) -> Faces | None:
    mesh, vertices = model.nodes[node].mesh, model.vertices
    parts = [part for part in mesh.parts if part.triangle_count] if mesh else []
    if not parts:
        return None
    rows = np.concatenate([model.indices[part.rows] for part in parts])
    used, corners = np.unique(rows, return_inverse=True)
    normals = unit(face_normals(vertices.positions, rows.reshape(-1, 3)), (0.0, 0.0, 0.0)).repeat(3, axis=0)
    counts = [part.triangle_count for part in parts]
    if vertices.normals is not None:
        given = np.repeat(["normals" in part.block.streams for part in parts], counts).repeat(3)
        normals[given] = vertices.normals[rows[given]]
    uvs, colors = (None if stream is None else stream[rows] for stream in (vertices.uv0, vertices.colors))
    paints = np.repeat([part.material for part in parts], counts)
    return Faces(vertices.positions[used] + origin, corners, normals, uvs, colors, paints)


def _paint(material: Material) -> Paint:
    """The MTL's material stands in where nothing is declared. A picture that it lacks is sought, and missed, again."""
    found = {slot: texture for slot, texture in material.textures.items() if texture.image.origin}
    lost = material.textures.get("base_color") if "base_color" not in found else None
    return Paint(material.name, replace(material, textures=found), lost.image.name if lost else "")


def _repeat_findings(source: Report, report: Report) -> None:
    for finding in source.findings:
        if not finding.code.startswith(_OF_THE_MTL):
            report.include(finding)
