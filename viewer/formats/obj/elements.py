"""An OBJ file's vertex data, and the faces, lines and points that index it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from viewer.formats.obj.statements import Statements
from viewer.maths import Floats, Ints
from viewer.maths.arrays import concatenated_ranges
from viewer.maths.colors import srgb_to_linear
from viewer.maths.surfaces import v_from_top
from viewer.model import Report, limits
from viewer.model.geometry import CORNERS, Mode
from viewer.words import counted

Label = TypeVar("Label")

_MODES: dict[str, Mode] = {"f": "triangles", "l": "lines", "p": "points"}
_POOLS = ("v", "vt", "vn")  # in the order of a corner's indices


@dataclass(frozen=True)
class Pools:
    positions: Floats
    uvs: Floats
    normals: Floats
    colors: "Floats | None"
    lines: tuple[Ints, ...]  # where each position, UV and normal is given


@dataclass(frozen=True)
class Elements:
    """Polygons, polylines or sets of points."""

    mode: Mode
    lines: Ints
    firsts: Ints  # each one's first column in `corners`
    sizes: Ints
    corners: Ints  # (3, n): rows of the positions, UVs and normals, or -1 for none

    def only(self, rows: Ints) -> "Elements":
        """`rows` must rise."""
        if len(rows) == len(self.sizes):
            return self
        sizes = self.sizes[rows]
        firsts = sizes.cumsum() - sizes
        columns = concatenated_ranges(self.firsts[rows], sizes)
        return Elements(self.mode, self.lines[rows], firsts, sizes, self.corners.take(columns, axis=1))

    def under(self, headings: Mapping[int, Label], default: Label) -> tuple[list[Label], Ints]:
        """The distinct labels of `headings`, after `default`, and which was last given before each element."""
        numbers = {default: 0}
        given = [numbers.setdefault(label, len(numbers)) for label in (default, *headings.values())]
        return list(numbers), np.array(given)[np.array(list(headings), np.int64).searchsorted(self.lines)]


def read_pools(statements: Statements, report: Report) -> Pools:
    lines = tuple(statements.lines(keyword) for keyword in _POOLS)
    limits.check("vertices", max(map(len, lines)))
    vertices, sizes = _rows(statements, "v", lines[0], 6, np.nan)
    uvs = v_from_top(_rows(statements, "vt", lines[1], 2, 0.0)[0])
    normals = _rows(statements, "vn", lines[2], 3, 0.0)[0]
    colors: Floats | None
    if (sizes >= 6).any():
        levels = vertices[:, 3:] / (255 if (vertices[sizes >= 6, 3:] > 2).any() else 1)
        colors = srgb_to_linear(np.where(sizes[:, None] >= 6, levels, 1))
    else:
        colors = _polypaint(statements, lines[0], report)
    return Pools(np.ascontiguousarray(vertices[:, :3]), uvs, normals, colors, lines)


def read_elements(statements: Statements, pools: Pools, report: Report) -> list[Elements]:
    """One for each kind that the file has, without those that cannot be drawn."""
    found = []
    for keyword, mode in _MODES.items():
        if len(lines := statements.lines(keyword)):
            values, sizes, widths = statements.numbers(keyword, lines, np.int64)
            limits.check("indices", len(widths))
            elements = Elements(mode, lines, sizes.cumsum() - sizes, sizes, _columns(values, widths, 3, 0))
            _resolve(elements, pools, report)
            found.append(_sound(elements, report))
    return found


def _polypaint(statements: Statements, vertex_lines: Ints, report: Report) -> "Floats | None":
    """ZBrush's `#MRGB` comments: mask, red, green and blue in hex, for the vertices just before each block of them."""
    blocks: dict[int, list[str]] = {}
    for line, digits in statements.texts("#MRGB").items():
        blocks.setdefault(int(vertex_lines.searchsorted(line)), []).append(digits)
    if not blocks:
        return None
    levels, start = np.full((len(vertex_lines), 3), 255, np.uint8), 0
    for end, texts in blocks.items():
        try:
            paint = np.frombuffer(bytes.fromhex("".join(texts)), np.uint8).reshape(-1, 4)[:, 1:]
        except ValueError:
            report.add("attribute-repaired", "#MRGB", "the polypaint is not 8 hex digits to a vertex; it is left out")
            return None
        # A block longer than its vertices comes before them, or has colours to spare.
        first = max(end - len(paint), start)
        rows = levels[first : first + len(paint)]
        rows[:] = paint[: len(rows)]
        start = first + len(rows)
    return srgb_to_linear(levels / 255)


def _rows(statements: Statements, keyword: str, lines: Ints, width: int, absent: float) -> tuple[Floats, Ints]:
    """The first numbers of each line, and how many it has."""
    if not len(lines):
        return np.zeros((0, width)), lines
    values, sizes, widths = statements.numbers(keyword, lines, np.float64)
    if len(widths) != len(values):
        values = values[widths.cumsum() - widths]
    return _columns(values, sizes, width, absent).T, sizes


def _columns(values: "Floats | Ints", sizes: Ints, count: int, absent: float) -> NDArray[Any]:
    """(count, n): the first values of each of n runs."""
    columns = np.full((count, len(sizes)), absent, values.dtype)
    if len(sizes) and (sizes == sizes[0]).all():
        columns[: sizes[0]] = values.reshape(len(sizes), sizes[0]).T[:count]
        return columns
    firsts = sizes.cumsum() - sizes
    for offset, column in enumerate(columns):
        column[sizes > offset] = values[firsts[sizes > offset] + offset]
    return columns


def _resolve(elements: Elements, pools: Pools, report: Report) -> None:
    """Make indices count from 0. In the file they count from 1, or back from their own line."""
    for keyword, indices, given in zip(_POOLS, elements.corners, pools.lines, strict=True):
        if (backward := indices < 0).any():
            indices[backward] += np.repeat(given.searchsorted(elements.lines), elements.sizes)[backward] + 1
        wild = (indices > len(given)) | (backward & (indices <= 0))
        if wild.any():
            indices[wild] = 0
            if keyword != "v":
                report.add("attribute-repaired", keyword, f"{wild.sum()} corners name one that does not exist")
        indices -= 1


def _sound(elements: Elements, report: Report) -> Elements:
    bad = elements.sizes < CORNERS[elements.mode]
    bad[elements.firsts.searchsorted(np.flatnonzero(elements.corners[0] < 0), side="right") - 1] = True
    if bad.any():
        message = f"{counted(int(bad.sum()), 'element')} with too few corners, or a vertex that does not exist"
        report.add("faces-dropped", f"line {elements.lines[bad.argmax()] + 1}", message)
    return elements.only(np.flatnonzero(~bad))
