"""Radiance pictures (.hdr), whose pixels are three bytes that share an exponent."""

import re
from pathlib import Path

import numpy as np

from viewer.maths import Floats, Pixels
from viewer.model import ModelError, limits
from viewer.resources.locations import unreadable
from viewer.resources.naming import shown

_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?#\?(.{0,65536}?)\r?\n\r?\n", re.DOTALL)
_FORMAT = re.compile(rb"^FORMAT=[ \t]*(\S+)", re.MULTILINE)
_SIZE = re.compile(rb"([-+])([XY]) +(\d{1,9}) +([-+])(?!\2)[XY] +(\d{1,9}) *\r?\n")
_PACKABLE_WIDTHS = range(8, 32768)
_STEPS = np.append(0, 2.0 ** (np.arange(1, 256) - 136)).astype(np.float32)  # by exponent byte


def read_radiance(path: Path) -> Floats:
    """(height, width, 3) float32 linear RGB, top row first. Raises `ModelError`."""
    try:
        limits.check("file_bytes", path.stat().st_size)
        return decode_radiance(path.read_bytes())
    except OSError as error:
        raise unreadable(shown(path), error) from error
    except ModelError as error:
        error.file = shown(path)
        raise


def decode_radiance(data: bytes) -> Floats:
    if not (header := _HEADER.match(data)):
        raise ModelError("not a Radiance .hdr picture: expected a header that starts with '#?RADIANCE'")
    if (named := _FORMAT.search(header[1])) and named[1].lower() != b"32-bit_rle_rgbe":
        raise ModelError(f"expected the format 32-bit_rle_rgbe, not {named[1][:40].decode('latin-1')!r}")
    if not (size := _SIZE.match(data, header.end())) or not int(size[3]) or not int(size[5]):
        raise ModelError("expected a size such as '-Y 512 +X 1024'", where=f"byte {header.end()}")
    count, length = int(size[3]), int(size[5])
    limits.check("image_pixels", count * length)

    pixels = _scanlines(data, size.end(), count, length)
    y_sign, x_sign = size[1], size[4]
    if size[2] == b"X":
        pixels, y_sign, x_sign = pixels.swapaxes(0, 1), x_sign, y_sign
    pixels = pixels[:: 1 if y_sign == b"-" else -1, :: 1 if x_sign == b"+" else -1]
    radiance: Floats = pixels[..., :3] * _STEPS[pixels[..., 3:]]
    return radiance


def _scanlines(data: bytes, at: int, count: int, length: int) -> Pixels:
    """(count, length, 4). Memory grows with what the file holds, not with what it claims."""
    marker = b"\2\2" + length.to_bytes(2, "big") if length in _PACKABLE_WIDTHS else None
    lines = []
    for number in range(count):
        where = f"scanline {number}"
        if data[at : at + 4] == marker:
            planes, at = _unpack(data, at + 4, 4 * length, where)
            lines.append(np.frombuffer(planes, np.uint8).reshape(4, length).T)
        elif at + 4 * length <= len(data):
            lines.append(np.frombuffer(data, np.uint8, 4 * length, at).reshape(length, 4))
            at += 4 * length
        else:
            raise ModelError("the file ends early", where=where)
    return np.stack(lines)


def _unpack(data: bytes, at: int, wanted: int, where: str) -> tuple[bytearray, int]:
    planes, end = bytearray(), len(data)
    while len(planes) < wanted and at < end:
        if (code := data[at]) > 128:
            planes += data[at + 1 : at + 2] * (code - 128)
            at += 2
        elif code:
            planes += data[at + 1 : at + 1 + code]
            at += 1 + code
        else:
            raise ModelError("a run has no length", where=where)
    if len(planes) != wanted:
        raise ModelError("the file ends early" if len(planes) < wanted else "a run is too long", where=where)
    return planes, at
