"""Binary STL: an 80-byte header, a count, and 50 bytes for each facet."""

import numpy as np

from viewer.formats.cursor import Cursor
from viewer.maths import Floats, Ints
from viewer.maths.colors import srgb_to_linear
from viewer.model import Geometry, Report, limits
from viewer.model.materials import DEFAULT_MATERIAL

_HEADER = 80
_FACET = np.dtype([("normal", "V12"), ("corners", "V36"), ("color", "<u2")])
_FLAG = 0x8000


def fits_exactly(data: bytes) -> bool:
    """The only sure sign, since many binary headers start with "solid" too."""
    return len(data) == _HEADER + 4 + _FACET.itemsize * int.from_bytes(data[_HEADER : _HEADER + 4], "little")


def read(data: bytes, report: Report) -> Geometry:
    cursor = Cursor(data, "the file")
    header = bytes(cursor.take(_HEADER))
    # Exporters that stream their facets may never come back to fill in the count.
    count = cursor.count(_FACET.itemsize) or cursor.left // _FACET.itemsize
    limits.check("vertices", 3 * count)
    facets = cursor.array(_FACET, count)
    if cursor.left >= _FACET.itemsize:
        report.info("data-ignored", "the file", f"{cursor.left:,} bytes follow the last of {count:,} facets")
    positions = facets["corners"].copy().view("<f4").reshape(-1, 3)
    return Geometry(positions, colors=_colors(header, facets["color"].copy()))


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
