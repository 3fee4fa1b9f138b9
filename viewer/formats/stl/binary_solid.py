"""Binary STL: an 80-byte header, a count, and 50 bytes for each facet."""

import numpy as np
from numpy.typing import NDArray

from viewer.formats.contract import REMEDY
from viewer.formats.cursor import Cursor
from viewer.maths import Floats, Ints
from viewer.maths.colors import srgb_to_linear
from viewer.model import Geometry, Report, limits
from viewer.model.materials import DEFAULT_MATERIAL

_HEADER = 80
_FACET = np.dtype([("normal", "V12"), ("corners", "V36"), ("color", "<u2")])
_FLAG = 0x8000
_LINE_END = 2  # bytes, which some exporters add


def fits_exactly(data: bytes) -> bool:
    """The only sure sign, since many binary headers start with "solid" too."""
    return len(data) == _HEADER + 4 + _FACET.itemsize * int.from_bytes(data[_HEADER : _HEADER + 4], "little")


def read(data: bytes, report: Report) -> Geometry:
    cursor = Cursor(data, "the file")
    header = bytes(cursor.take(_HEADER))
    declared, whole = cursor.value("I"), cursor.left // _FACET.itemsize
    limits.check("vertices", 3 * min(declared or whole, whole))
    facets = cursor.array(_FACET, whole)
    # Exporters that stream their facets may never come back to fill in the count, or put in another number.
    count = declared + _uncounted(facets[declared:]) if 0 < declared < whole else whole
    limits.check("vertices", 3 * count)
    facets = facets[:count]
    if declared > whole and cursor.left > _LINE_END:
        if not whole:
            raise cursor.error(f"it is cut short within its first facet; {REMEDY}")
        report.add("faces-dropped", "the file", f"it ends within facet {whole + 1:,}, so it may be cut short")
    elif declared and declared != count:
        report.add("facet-count-wrong", "the file", f"its header counts {declared:,} facets, but it holds {count:,}")
    if count < whole:
        spare = (whole - count) * _FACET.itemsize + cursor.left
        report.add("data-ignored", "the file", f"{spare:,} bytes follow the last of {count:,} facets")
    positions = facets["corners"].copy().view("<f4").reshape(-1, 3)
    return Geometry(positions, colors=_colors(header, facets["color"].copy()))


def _uncounted(records: NDArray[np.void]) -> int:
    """How many of those past the count are facets, not padding or text: with corners, and a unit normal or none."""
    normals, corners = (records[field].copy().view("<f4").reshape(len(records), -1) for field in ("normal", "corners"))
    with np.errstate(all="ignore"):
        squares, reach = (normals * normals).sum(axis=1), np.abs(corners).max(axis=1)
    plausible = (reach > 1e-9) & (reach < 1e9) & ((squares == 0) | (np.abs(squares - 1) < 0.01))
    return int(np.flatnonzero(plausible)[-1]) + 1 if plausible[0] else 0


def _colors(header: bytes, codes: Ints) -> "Floats | None":
    """For each corner. Magics, known by its header, and VisCAM use the flag and the bit order in opposite ways."""
    whole = header.partition(b"COLOR=")[2][:3]
    if len(whole) == 3:
        own, shifts, fallback = codes < _FLAG, (0, 5, 10), srgb_to_linear(np.frombuffer(whole, np.uint8) / 255)
        own &= codes.any()  # all zero means unset, not black
    else:
        own, shifts, fallback = codes >= _FLAG, (10, 5, 0), np.array(DEFAULT_MATERIAL.base_color[:3])
        if not own.any():
            return None
    levels = srgb_to_linear(np.arange(32) / 31).astype(np.float32)
    colors: Floats = levels[(codes[:, None] >> np.array(shifts, np.uint16)) & 31]
    colors[~own] = fallback
    return colors.repeat(3, axis=0)
