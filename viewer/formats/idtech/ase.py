"""Parsing ASE, the text export of 3ds Max: `*KEY values`, nested in braces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from viewer.formats.contract import REMEDY
from viewer.formats.idtech.prop_records import Faces, Paint, Piece, Prop
from viewer.maths import Floats, Ints
from viewer.maths.colors import srgb_to_linear
from viewer.maths.corners import normals_by_groups
from viewer.maths.surfaces import unit
from viewer.model import Material, ModelError, Report, limits
from viewer.resources.number_text import parse_numbers
from viewer.resources.text import decode_text

# The long lists are taken whole, to be split by numpy.
_TOKEN = re.compile(
    r'\*(?P<list>MESH_\w*LIST|MESH_NORMALS)\s*\{(?P<rows>[^{}]*)\}|\*(?P<key>\w+)|"(?P<string>[^"\r\n]*)"?'
    r'|(?P<brace>[{}])|(?P<word>[^\s{}"*]+)',
    re.IGNORECASE,
)
_KEY = re.compile(r"\*\w+")

_FACE = re.compile(
    r"\*MESH_FACE\s+(\d{1,9})\s*:?\s*A:\s*(-?\d{1,9})\s+B:\s*(-?\d{1,9})\s+C:\s*(-?\d{1,9})[^*]*"
    r"(?:\*MESH_SMOOTHING([^*]*))?(?:\*MESH_MTLID\s*(\d{1,9}))?"
)
_OBJECTS = ("GEOMOBJECT", "HELPEROBJECT")


@dataclass
class Block:
    key: str
    values: list[str] = field(default_factory=list)
    children: list["Block"] = field(default_factory=list)
    rows: str = ""  # the text of a long list, in upper case

    def all(self, key: str) -> Iterator["Block"]:
        return (child for child in self.children if child.key == key)

    def __getitem__(self, key: str) -> "Block":
        """The first child of that key, or an empty one."""
        return next(self.all(key), None) or Block(key)

    def text(self) -> str:
        return " ".join(self.values)

    def numbers(self, *defaults: float) -> list[float]:
        """As many as there are `defaults`, which stand in for absent ones."""
        given = self._parsed(" ".join(self.values[: len(defaults)])).tolist()
        return [*given, *defaults[len(given) :]][: len(defaults)]

    def table(self) -> Floats:
        """(rows, 4), of a list whose rows are a key, an index and three numbers."""
        numbers = self._parsed(_KEY.sub(" ", self.rows))
        if len(numbers) != 4 * self.rows.count("*"):
            raise ModelError("each row should hold an index and three numbers", where=f"*{self.key}")
        return numbers.reshape(-1, 4)

    def _parsed(self, text: str) -> Floats:
        return parse_numbers(text.replace("\xa0", " ").encode(), f"*{self.key}")


def read_blocks(data: bytes) -> Block:
    text = decode_text(data)
    last = Block("")
    opened = [(last, 0)]
    for token in _TOKEN.finditer(text):
        if key := token["key"] or token["list"]:
            last = Block(key.upper(), rows=(token["rows"] or "").upper())
            opened[-1][0].children.append(last)
        elif token["brace"] == "{":
            opened.append((last, token.start()))
            limits.check("nesting", len(opened), f"*{last.key}")
            last = Block("")
        elif token["brace"]:
            if len(opened) > 1:
                opened.pop()
            last = Block("")
        else:
            last.values.append(token["word"] or token["string"])
    if len(opened) > 1:
        block, start = opened[-1]
        line = len(text[: start + 1].splitlines())
        raise ModelError(f"the file ends before *{block.key} is closed; {REMEDY}", where=f"line {line}")
    return opened[0][0]


class _FaceList(NamedTuple):
    numbers: Ints  # by which the other lists name a face
    triangles: Ints
    smoothing: Ints
    material_ids: Ints


class _Materials:
    """Every material and submaterial, in one list whose first is for objects that have none."""

    def __init__(self, material_list: Block) -> None:
        self.blocks = [Block("MATERIAL")]
        self._choices: dict[float, Ints] = {}
        for position, material in enumerate(material_list.all("MATERIAL")):
            parts = list(material.all("SUBMATERIAL")) or [material]
            self._choices[material.numbers(position)[0]] = len(self.blocks) + np.arange(len(parts))
            self.blocks += parts
        self.uv_matrices = np.array([_uv_matrix(block["MAP_DIFFUSE"]) for block in self.blocks])

    def of_faces(self, reference: Block, material_ids: Ints, where: str, report: Report) -> Ints:
        choices = self._choices.get(reference.numbers(0)[0])
        if choices is None:
            if reference.values:
                report.add("material-missing", where, f"there is no material {reference.text()}")
            return np.zeros_like(material_ids)
        return choices[material_ids % len(choices)]


def parse(data: bytes, report: Report) -> Prop:
    root = read_blocks(data)
    materials = _Materials(root["MATERIAL_LIST"])
    objects = list(_objects(root))
    names = [block["NODE_NAME"].text() or f"object {index}" for index, block in enumerate(objects)]
    index_of = {name: index for index, name in enumerate(names)}
    pieces = []
    for name, block in zip(names, objects, strict=True):
        try:
            faces = _faces(block, materials, name, report)
        except ModelError as error:
            report.add("part-dropped", name, str(error))
            faces = None
        if block["TM_ANIMATION"].children or block["MESH_ANIMATION"].children:
            report.add("channel-ignored", name, "an ASE file's animation is not played")
        pieces.append(Piece(name, index_of.get(block["NODE_PARENT"].text()), faces))
    return Prop(pieces, [_paint(block) for block in materials.blocks])


def _objects(block: Block) -> Iterator[Block]:
    for child in block.children:
        if child.key in _OBJECTS:
            yield child
        elif child.key == "GROUP":
            yield from _objects(child)


def _faces(block: Block, materials: _Materials, where: str, report: Report) -> Faces | None:
    mesh = block["MESH"]
    vertices = mesh["MESH_VERTEX_LIST"].table()
    listed = _face_list(mesh["MESH_FACE_LIST"].rows)
    rows = _rows_of(listed.triangles, vertices[:, 0])
    valid = (rows >= 0).all(axis=1)
    if dropped := mesh["MESH_FACE_LIST"].rows.count("*MESH_FACE") - valid.sum():
        report.add("faces-dropped", where, f"{dropped} faces are incomplete or name a vertex that is not listed")
    if not valid.any():
        return None
    faces = _FaceList(*(column[valid] for column in listed))
    positions, triangles = vertices[:, 1:], rows[valid]
    paints = materials.of_faces(block["MATERIAL_REF"], faces.material_ids, where, report)

    normals = normals_by_groups(positions, triangles, faces.smoothing)
    if mesh["MESH_NORMALS"].rows.strip():
        axes = np.array([block["NODE_TM"][f"TM_ROW{row}"].numbers(*np.eye(3)[row]) for row in range(3)])
        normals = unit(np.nan_to_num(_normals(mesh["MESH_NORMALS"], faces) @ axes, posinf=0, neginf=0), normals)
    uvs = _per_corner(mesh["MESH_TVERTLIST"], mesh["MESH_TFACELIST"], faces, 0, where, report)
    if uvs is not None:
        uvs[:, 2] = 1
        uvs = np.einsum("ni,nij->nj", uvs, materials.uv_matrices[paints.repeat(3)])
    colors = _per_corner(mesh["MESH_CVERTLIST"], mesh["MESH_CFACELIST"], faces, 1, where, report)
    return Faces(positions, triangles.ravel(), normals, uvs, None if colors is None else srgb_to_linear(colors), paints)


def _face_list(text: str) -> _FaceList:
    @cache
    def mask(groups: str) -> int:
        return sum({1 << int(group) % 63 for group in re.findall(r"\d{1,9}", groups)})

    columns = list(zip(*_FACE.findall(text), strict=True)) or [()] * 6
    numbers = np.array(columns[:4], np.int64)
    smoothing = np.array(list(map(mask, columns[4])), np.int64)
    return _FaceList(numbers[0], numbers[1:].T, smoothing, np.array([text or 0 for text in columns[5]], np.int64))


def _rows_of(wanted: "Ints | Floats", indices: "Ints | Floats") -> Ints:
    """Where each of `wanted` is among a list's `indices`, or -1."""
    if not len(indices):
        return np.full(wanted.shape, -1)
    order = np.argsort(indices, kind="stable")
    rows = order[np.searchsorted(indices, wanted, sorter=order).clip(max=len(order) - 1)]
    return np.where(indices[rows] == wanted, rows, -1)


def _per_corner(
    value_list: Block, face_list: Block, faces: _FaceList, default: float, where: str, report: Report
) -> "Floats | None":
    """(corners, 3), of an attribute with an index list of its own."""
    try:
        values, lists = value_list.table(), face_list.table()
    except ModelError as error:
        report.add("attribute-dropped", where, str(error))
        return None
    if not len(values) or not len(lists):
        return None
    wanted = np.vstack([lists[:, 1:], np.full(3, np.nan)])[_rows_of(faces.numbers, lists[:, 0])]
    rows = _rows_of(wanted.ravel(), values[:, 0])
    if wild := (rows < 0).sum():
        report.add("attribute-repaired", where, f"{wild} corners name nothing in *{value_list.key}")
    return np.vstack([values[:, 1:], np.full(3, default)])[rows]


def _normals(normal_list: Block, faces: _FaceList) -> Floats:
    """(corners, 3), in the object's space; zero where none is given."""
    table = normal_list.table()
    is_face = np.array(re.findall(r"\*(\w*)", normal_list.rows)) == "MESH_FACENORMAL"
    face_rows = np.append(-1, _rows_of(table[is_face, 0], faces.numbers))[is_face.cumsum()]
    of_corner = ~is_face & (face_rows >= 0)
    given, face_rows = table[of_corner], face_rows[of_corner]
    row, corner = np.nonzero(faces.triangles[face_rows] == given[:, :1])
    normals = np.zeros((*faces.triangles.shape, 3))
    normals[face_rows[row], corner] = given[row, 1:]
    return normals.reshape(-1, 3)


def _uv_matrix(picture: Block) -> Floats:
    """(3, 2), from the file's (u, v, 1) to UVs as The Dark Mod has them."""
    u_offset, v_offset, angle = (picture[f"UVW_{key}"].numbers(0)[0] for key in ("U_OFFSET", "V_OFFSET", "ANGLE"))
    u_tiling, v_tiling = (picture[f"UVW_{axis}_TILING"].numbers(1)[0] for axis in "UV")
    tiled = np.array([[u_tiling, 0], [0, -v_tiling], [-u_offset, v_tiling + v_offset]])
    matrix: Floats = tiled @ np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    return matrix


def _paint(block: Block) -> Paint:
    bitmap = block["MAP_DIFFUSE"]["BITMAP"].text()
    red, green, blue = srgb_to_linear(block["MATERIAL_DIFFUSE"].numbers(0.7, 0.7, 0.7)).tolist()
    alpha = 1 - block["MATERIAL_TRANSPARENCY"].numbers(0)[0]
    plain = Material(
        name=block["MATERIAL_NAME"].text() or "default",
        base_color=(red, green, blue, alpha),
        alpha_mode="blend" if alpha < 1 else "opaque",
        double_sided=any(block.all("MATERIAL_TWOSIDED")),
    )
    return Paint(_declaration(bitmap), plain, bitmap)


def _declaration(bitmap: str) -> str:
    """The bitmap's path from the game's folder on, without its extension."""
    path = re.sub(r"\.\w{1,4}$", "", re.sub(r"[\\/]+", "/", bitmap))
    # A game folder of another name is known by the folders directly in it.
    inside = re.search(r"(?i)/base/(.+)", path) or re.search(r"(?i)(?:^|/)((?:textures|models)/.+)", path)
    return inside[1] if inside else path.lstrip("/")
