"""Truevision TGA pictures. Pillow unpacks the runs; its own reader refuses several valid layouts."""

import struct

import numpy as np

from viewer.maths import Pixels
from viewer.model import limits

# The ID's length, whether there is a palette, the image type, the palette's first index, length and depth,
# then width, height, depth and descriptor.
_HEADER = struct.Struct("<BBBHHB4xHHBB")
_INDEXED, _COLOR, _GREY, _RUNS = 1, 2, 3, 8
_DEPTHS = {_INDEXED: (8, 16), _COLOR: (15, 16, 24, 32), _GREY: (1, 8, 16)}
_FROM_RIGHT, _FROM_TOP = 0x10, 0x20
_SIGNATURE = b"TRUEVISION-XFILE.\0"
_ATTRIBUTES_TYPE = 494  # its offset in the extension area


def decode_tga(data: bytes | memoryview) -> Pixels:
    """(height, width, 4) uint8, top row first. Raises `ValueError`, `IndexError` or `struct.error` for damage."""
    skip, mapped, kind, first, count, map_depth, width, height, depth, descriptor = _HEADER.unpack_from(data)
    runs, kind = kind & _RUNS, kind & ~_RUNS
    if mapped > 1 or depth not in _DEPTHS.get(kind, ()) or not width or not height:
        raise ValueError("not a TGA header")
    limits.check("image_pixels", width * height)
    body = memoryview(data)[_HEADER.size + skip :]
    entry, step = (map_depth + 7) // 8, (depth + 7) // 8
    palette, body = body[: mapped * count * entry], body[mapped * count * entry :]
    if depth == 1:
        bits = np.frombuffer(body, np.uint8, (width + 7) // 8 * height).reshape(height, -1, 1)
        stored = np.unpackbits(bits, axis=1, count=width) * np.uint8(255)
    elif runs:
        stored = _expanded(bytes(body), width, height, step)
    else:
        stored = np.frombuffer(body, np.uint8, width * height * step).reshape(height, width, step)
    stored = stored[:: 1 if descriptor & _FROM_TOP else -1, :: -1 if descriptor & _FROM_RIGHT else 1]
    has_alpha_bit = descriptor & 0xF == 1
    if kind == _COLOR:
        pixels = _colors(stored, has_alpha_bit)
    elif kind == _INDEXED and mapped:
        if map_depth not in _DEPTHS[_COLOR]:
            raise ValueError("not a TGA palette")
        table = np.full((first + count + (1 << depth), 4), (0, 0, 0, 255), np.uint8)
        table[first : first + count] = _colors(np.frombuffer(palette, np.uint8).reshape(count, entry), has_alpha_bit)
        pixels = table.take(stored.view(f"<u{step}")[..., 0], axis=0)
    else:
        pixels = stored.take([0, 0, 0, -1], axis=2)
        if step == 1:
            pixels[..., 3] = 255
    if _disowns_alpha(data):
        pixels[..., 3] = 255
    return pixels


def _expanded(body: bytes, width: int, height: int, step: int) -> Pixels:
    """(height, width, step): the bytes of each pixel, from run-length packets."""
    import PIL.Image

    mode = ("L", "LA", "RGB", "RGBA")[step - 1]  # for its size alone
    try:
        picture = PIL.Image.frombytes(mode, (width, height), body, "tga_rle", (mode, 1, 8 * step))
    except ValueError:  # version 1 lets a run cross rows, so read one long row, which takes twice the memory
        picture = PIL.Image.frombytes(mode, (width * height, 1), body, "tga_rle", (mode, 1, 8 * step))
    return np.asarray(picture).reshape(height, width, step)


def _colors(stored: Pixels, has_alpha_bit: bool) -> Pixels:
    """RGBA from BGR, BGRA or two bytes of ARRRRRGGGGGBBBBB."""
    pixels = np.full((*stored.shape[:-1], 4), 255, np.uint8)
    if stored.shape[-1] > 2:
        for source, channel in enumerate((2, 1, 0, 3)[: stored.shape[-1]]):
            pixels[..., channel] = stored[..., source]
        return pixels
    words = stored.view("<u2")[..., 0]
    for channel, shift in enumerate((10, 5, 0)):
        pixels[..., channel] = (words >> shift & 31) * 255 // 31
    if has_alpha_bit and words.max(initial=0) >> 15:  # some writers declare the bit and never set it
        pixels[..., 3] = (words >> 15) * 255
    return pixels


def _disowns_alpha(data: bytes | memoryview) -> bool:
    """Whether the extension area of version 2 says that there is no alpha."""
    if data[-len(_SIGNATURE) :] != _SIGNATURE:
        return False
    area = int.from_bytes(data[-26:-22], "little")
    return area > 0 and data[area + _ATTRIBUTES_TYPE : area + _ATTRIBUTES_TYPE + 1] == b"\0"
