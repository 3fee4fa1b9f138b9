"""DirectDraw Surface pictures, with the Direct3D 9 header or the DX10 one. Only the first surface is read."""

import struct
from typing import NamedTuple

import numpy as np

from viewer.maths import Pixels
from viewer.model import ModelError, limits

# Height, width, then the pixel format's flags, FourCC, bits per pixel and four masks.
_HEADER = struct.Struct("<12xII60xI4sI4I20x")
_DX10_HEADER = struct.Struct("<I16x")
_HAS_ALPHA, _ONLY_ALPHA, _FOURCC, _PALETTE, _LUMINANCE, _SIGNED = 0x1, 0x2, 0x4, 0x20, 0x20000, 0x80000


class _Blocks(NamedTuple):
    number: int  # in the BC series
    signed: bool = False


class _Packed(NamedTuple):
    """Each pixel is one integer."""

    bits: int
    masks: tuple[int, ...]  # red, green, blue and alpha; 0 for one that is absent
    signed: bool = False


class _Wide(NamedTuple):
    """Each channel is a number of 16 bits or more."""

    dtype: str
    channels: int


_Layout = _Blocks | _Packed | _Wide

# Typeless, linear and sRGB formats store the same bytes: a material's slot says what they mean.
_DXGI_ROWS: dict[tuple[int, ...], _Layout] = {
    (2,): _Wide("<f4", 4),
    (6,): _Wide("<f4", 3),
    (10,): _Wide("<f2", 4),
    (11,): _Wide("<u2", 4),
    (16,): _Wide("<f4", 2),
    (23, 24): _Packed(32, (0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000)),
    (27, 28, 29): _Packed(32, (0xFF, 0xFF00, 0xFF0000, 0xFF000000)),
    (31,): _Packed(32, (0xFF, 0xFF00, 0xFF0000, 0xFF000000), signed=True),
    (34,): _Wide("<f2", 2),
    (35,): _Wide("<u2", 2),
    (37,): _Packed(32, (0xFFFF, 0xFFFF0000, 0, 0), signed=True),
    (41,): _Wide("<f4", 1),
    (48, 49): _Packed(16, (0xFF, 0xFF00, 0, 0)),
    (51,): _Packed(16, (0xFF, 0xFF00, 0, 0), signed=True),
    (54,): _Wide("<f2", 1),
    (56,): _Wide("<u2", 1),
    (60, 61): _Packed(8, (0xFF, 0xFF, 0xFF, 0)),
    (65,): _Packed(8, (0, 0, 0, 0xFF)),
    (70, 71, 72): _Blocks(1),
    (73, 74, 75): _Blocks(2),
    (76, 77, 78): _Blocks(3),
    (79, 80): _Blocks(4),
    (81,): _Blocks(4, signed=True),
    (82, 83): _Blocks(5),
    (84,): _Blocks(5, signed=True),
    (85,): _Packed(16, (0xF800, 0x7E0, 0x1F, 0)),
    (86,): _Packed(16, (0x7C00, 0x3E0, 0x1F, 0x8000)),
    (87, 90, 91): _Packed(32, (0xFF0000, 0xFF00, 0xFF, 0xFF000000)),
    (88, 92, 93): _Packed(32, (0xFF0000, 0xFF00, 0xFF, 0)),
    (94, 95): _Blocks(6),
    (96,): _Blocks(6, signed=True),
    (97, 98, 99): _Blocks(7),
    (115,): _Packed(16, (0xF00, 0xF0, 0xF, 0xF000)),
}
_DXGI = {number: layout for numbers, layout in _DXGI_ROWS.items() for number in numbers}
# The DXGI format that each FourCC means. Some are a D3DFORMAT's number in place of letters.
_FOURCCS = {
    b"DXT1": 71,
    b"DXT2": 74,
    b"DXT3": 74,
    b"DXT4": 77,
    b"DXT5": 77,
    b"RXGB": 77,
    b"ATI1": 80,
    b"BC4U": 80,
    b"BC4S": 81,
    b"ATI2": 83,
    b"BC5U": 83,
    b"BC5S": 84,
    **{
        struct.pack("<I", number): dxgi
        for number, dxgi in {36: 11, 111: 54, 112: 34, 113: 10, 114: 41, 115: 16, 116: 2}.items()
    },
}


def decode_dds(data: bytes | memoryview) -> Pixels:
    """(height, width, 4) uint8, top row first. One channel is grey; with two, blue is 0.

    Raises `ModelError` for a format that is not read, and `ValueError` or `struct.error` for damage.
    """
    height, width, flags, fourcc, bits, *masks = _HEADER.unpack_from(data)
    if not width or not height:
        raise ValueError("it has no pixels")
    limits.check("image_pixels", width * height)
    body = memoryview(data)[_HEADER.size :]
    if flags & _PALETTE:
        palette = np.frombuffer(body, np.uint8, 1024).reshape(256, 4)
        return palette[np.frombuffer(body, np.uint8, width * height, 1024).reshape(height, width)]
    if not flags & _FOURCC:
        return _unpacked(body, width, height, _masked(flags, bits, masks))
    if fourcc == b"DX10":
        (number,), body = _DX10_HEADER.unpack_from(body), body[_DX10_HEADER.size :]
        layout, name = _DXGI.get(number), f"DXGI format {number}"
    else:
        layout, name = _DXGI.get(_FOURCCS.get(fourcc, 0)), f"format {fourcc.decode('latin-1')!r}"
    match layout:
        case _Blocks():
            pixels = _decompressed(body, width, height, layout)
            if fourcc == b"RXGB":  # Doom 3's normal maps keep red in alpha
                pixels[..., 0], pixels[..., 3] = pixels[..., 3], 255
            return pixels
        case _Packed():
            return _unpacked(body, width, height, layout)
        case _Wide():
            return _narrowed(body, width, height, layout)
    raise ModelError(f"a DDS image in {name}, which is not read; save it as BC1 to BC7, or as PNG")


def _masked(flags: int, bits: int, masks: list[int]) -> _Packed:
    if bits not in (8, 16, 24, 32):
        raise ValueError(f"it has {bits} bits to a pixel")
    red, green, blue, alpha = masks
    if flags & _LUMINANCE:
        if not red or max(red, alpha) >> bits:  # some writers leave the masks of a wider format
            red, alpha = 0xFF, 0xFF00
        green = blue = red
    return _Packed(bits, (red, green, blue, alpha if flags & (_HAS_ALPHA | _ONLY_ALPHA) else 0), bool(flags & _SIGNED))


def _decompressed(body: memoryview, width: int, height: int, layout: _Blocks) -> Pixels:
    import PIL.Image

    size = -(-width // 4) * -(-height // 4) * (8 if layout.number in (1, 4) else 16)
    blocks = np.frombuffer(body, np.uint8, size)
    if layout.signed and layout.number != 6:  # shifting the two end points shifts all that lies between them
        blocks = blocks.reshape(-1, 8) ^ np.array([128, 128, 0, 0, 0, 0, 0, 0], np.uint8)
    mode = {4: "L", 5: "RGB", 6: "RGB"}.get(layout.number, "RGBA")
    name = "BC6HS" if layout == _Blocks(6, signed=True) else ""
    picture = PIL.Image.frombytes(mode, (width, height), blocks.tobytes(), "bcn", (layout.number, name))
    return np.array(picture if mode == "RGBA" else picture.convert("RGBA"))


def _unpacked(body: memoryview, width: int, height: int, layout: _Packed) -> Pixels:
    step = layout.bits // 8
    stored = np.frombuffer(body, np.uint8, width * height * step).reshape(height, width, step)
    words = np.zeros((height, width, 4), np.uint8)
    words[..., :step] = stored
    values = words.view("<u4")[..., 0]
    pixels = np.zeros((height, width, 4), np.uint8)
    pixels[..., 3] = 255
    for channel, mask in enumerate(layout.masks):
        if mask:
            shift = (mask & -mask).bit_length() - 1
            most = mask >> shift
            levels = (values >> shift) & most
            if layout.signed:
                levels ^= (most + 1) // 2
            pixels[..., channel] = levels if most == 255 else np.rint(levels * np.float32(255 / most))
    return pixels


def _narrowed(body: memoryview, width: int, height: int, layout: _Wide) -> Pixels:
    values = np.frombuffer(body, layout.dtype, width * height * layout.channels).reshape(height, width, -1)
    levels = values >> 8 if values.dtype.kind == "u" else np.rint(np.nan_to_num(values).clip(0, 1) * 255)
    pixels = np.zeros((height, width, 4), np.uint8)
    pixels[..., 3] = 255
    pixels[..., : 3 if layout.channels == 1 else layout.channels] = levels
    return pixels
