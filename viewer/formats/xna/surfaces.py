"""The pixel layouts of an XNB texture, which XNA calls surface formats."""

from typing import NamedTuple

import numpy as np

from viewer.formats.xna.container import Container
from viewer.maths import Pixels
from viewer.maths.normal_maps import from_xy
from viewer.model import ModelError, limits
from viewer.resources.blocks import BlockFormat, decode_blocks


class _Packed(NamedTuple):
    """A pixel is one integer. Each letter of `channels` takes its `bits`, lowest first; X is unused."""

    channels: str
    bits: tuple[int, ...] = (8, 8, 8, 8)


class _Numbers(NamedTuple):
    """A pixel is one number to a channel, red first."""

    dtype: str
    channels: int


_Layout = _Packed | _Numbers | BlockFormat

_RGBA, _BGRA, _BGRX, _ALPHA = _Packed("RGBA"), _Packed("BGRA"), _Packed("BGRX"), _Packed("A", (8,))
_565, _5551, _4444 = _Packed("BGR", (5, 6, 5)), _Packed("BGRA", (5, 5, 5, 1)), _Packed("BGRA", (4, 4, 4, 4))

_XNA_3: dict[int, _Layout] = {
    1: _BGRA,
    2: _BGRX,
    4: _RGBA,
    9: _565,
    10: _5551,
    12: _4444,
    15: _ALPHA,
    28: "DXT1",
    30: "DXT3",
    32: "DXT5",
}
_XNA_4: dict[int, _Layout] = {
    0: _RGBA,
    1: _565,
    2: _5551,
    3: _4444,
    4: "DXT1",
    5: "DXT3",
    6: "DXT5",
    7: _Numbers("i1", 2),
    8: _Numbers("i1", 4),
    9: _Packed("RGBA", (10, 10, 10, 2)),
    10: _Numbers("u2", 2),
    11: _Numbers("u2", 4),
    12: _ALPHA,
    13: _Numbers("f4", 1),
    14: _Numbers("f4", 2),
    15: _Numbers("f4", 4),
    16: _Numbers("f2", 1),
    17: _Numbers("f2", 2),
    18: _Numbers("f2", 4),
    # FNA and MonoGame disagree on 20 and 21, and a file does not say who built it. Each is read as the one
    # that gives it alpha and BGRA order.
    20: _BGRA,
    21: _BGRA,
    22: "DXT5",
    # MonoGame's sRGB forms.
    30: _RGBA,
    31: _BGRX,
    32: _BGRA,
    33: "DXT1",
    34: "DXT3",
    35: "DXT5",
}

# Block compression lets a premultiplied colour overshoot its alpha a little, and a few by a lot.
_OVERSHOOT = 24
_STRAY_SHARE = 0.05


def decode_surface(data: memoryview, surface: int, width: int, height: int, container: Container) -> Pixels:
    """(height, width, 4) uint8 with straight alpha. Raises `ModelError`."""
    layout = (_XNA_3 if container.version == 4 else _XNA_4).get(surface)
    if layout is None:
        raise ModelError(f"surface format {surface} is not read; build the texture as Color or DXT")
    if min(width, height) < 1:
        raise ModelError(f"a texture of {width}x{height} has no pixels; build it again")
    limits.check("image_pixels", width * height)
    order = ">" if container.xbox else "<"
    if isinstance(layout, _Packed):
        pixels = _unpack(_values(data, f"{order}u{sum(layout.bits) // 8}", (height, width)), layout)
    elif isinstance(layout, _Numbers):
        pixels = _scale(_values(data, order + layout.dtype, (height, width, layout.channels)))
    else:
        words = np.frombuffer(data, f"{order}u2", len(data) // 2)
        pixels = decode_blocks(words.astype("<u2", copy=False).tobytes(), width, height, layout)
    if container.version > 4:
        _straighten(pixels)
    return pixels


def _values(data: memoryview, dtype: str, shape: tuple[int, ...]) -> np.ndarray:
    count = int(np.prod(shape))
    size = count * np.dtype(dtype).itemsize
    if len(data) < size:
        raise ModelError(f"{shape[1]}x{shape[0]} pixels take {size:,} bytes, not {len(data):,}; build it again")
    return np.frombuffer(data, dtype, count).reshape(shape)


def _unpack(values: np.ndarray, layout: _Packed) -> Pixels:
    pixels = np.full((*values.shape, 4), 255, np.uint8)
    shift = 0
    for channel, bits in zip(layout.channels, layout.bits, strict=True):
        if channel != "X":
            levels = np.linspace(0, 255, 1 << bits).round().astype(np.uint8)
            pixels[..., "RGBA".index(channel)] = levels[(values >> shift) & (len(levels) - 1)]
        shift += bits
    return pixels


def _scale(values: np.ndarray) -> Pixels:
    """Absent channels are full, as XNA samples them; signed bytes become an ordinary normal map."""
    with np.errstate(invalid="ignore"):
        unit = np.nan_to_num(values.astype(np.float32))
    if values.dtype.kind == "i":
        unit /= 254
        unit += 0.5
    elif values.dtype.kind == "u":
        unit /= 65535
    pixels = np.full((*values.shape[:2], 4), 255, np.uint8)
    pixels[..., : values.shape[2]] = (unit.clip(0, 1) * 255).round()
    return from_xy(pixels[..., 0], pixels[..., 1]) if values.dtype.kind == "i" and values.shape[2] == 2 else pixels


def _straighten(pixels: Pixels) -> None:
    """Undo premultiplied alpha. It is a build option that is not stored, but it leaves no colour above its alpha."""
    clear = pixels[..., 3] < 255
    if not clear.any():
        return
    chosen = pixels[clear].astype(np.uint16)
    colour, alpha = chosen[:, :3], chosen[:, 3:]
    telling = np.count_nonzero(alpha < 255 - _OVERSHOOT)
    if np.count_nonzero((colour > alpha + _OVERSHOOT).any(axis=1)) <= telling * _STRAY_SHARE:
        chosen[:, :3] = np.minimum((colour * 255 + alpha // 2) // np.maximum(alpha, 1), 255)
        pixels[clear] = chosen
