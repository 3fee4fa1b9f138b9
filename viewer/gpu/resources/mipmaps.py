"""Mipmap generation on the CPU, in linear light."""

import ctypes
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

import moderngl
import numpy as np

from viewer.gpu.device.context import gl_function
from viewer.maths import Pixels

if TYPE_CHECKING:  # a model without textures never loads Pillow
    from PIL.Image import Image

SRGB8_ALPHA8, RGBA8 = 0x8C43, 0x8058
_TEXTURE_2D, _RGBA, _UNSIGNED_BYTE = 0x0DE1, 0x1908, 0x1401
_LINEAR_STEPS = 16383  # enough to tell the darkest sRGB levels apart


@cache
def _srgb_tables() -> tuple[list[int], Pixels]:
    encoded = np.arange(256) / 255
    linear = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4) * _LINEAR_STEPS
    nearest = np.searchsorted((linear[1:] + linear[:-1]) / 2, np.arange(_LINEAR_STEPS + 1))
    return linear.round().astype(int).tolist(), nearest.astype(np.uint8)


def shrink(pixels: Pixels, sizes: Sequence[tuple[int, int]], srgb: bool) -> list[Pixels]:
    """The image at each of `sizes`, largest first."""
    from PIL import Image

    # As CMYK, four plain channels: in RGBA, Pillow would wipe the colour wherever alpha is 0.
    source = Image.frombuffer("CMYK", pixels.shape[1::-1], np.ascontiguousarray(pixels), "raw", "CMYK", 0, 1)
    if not srgb:
        return [np.asarray(level) for level in _shrunk(source, sizes)]
    levels = [np.empty((height, width, 4), np.uint8) for width, height in sizes]
    to_linear, to_srgb = _srgb_tables()
    for channel in range(4):
        band, curved = source.getchannel(channel), channel < 3
        bands = _shrunk(band.point(to_linear, "I") if curved else band, sizes)
        for level, values in zip(levels, map(np.asarray, bands), strict=True):
            level[..., channel] = to_srgb.take(values, mode="clip") if curved else values
    return levels


def _shrunk(band: "Image", sizes: Sequence[tuple[int, int]]) -> Iterator["Image"]:
    from PIL.Image import Resampling

    for width, height in sizes:
        halved = band.size == (2 * width, 2 * height)
        band = band.reduce(2) if halved else band.resize((width, height), Resampling.BOX)
        yield band


def add_mipmaps(texture: moderngl.Texture, pixels: Pixels, srgb: bool, *, on_cpu: bool) -> None:
    """Software drivers should leave this to the CPU: they spend 0.2 s compiling before their first mipmap."""
    # moderngl cannot allocate a level without having the driver fill it, so this goes to GL itself.
    upload = gl_function(texture.ctx, "glTexImage2D", *[ctypes.c_int] * 8, ctypes.c_void_p) if on_cpu else None
    if upload is None:
        texture.build_mipmaps()
        return
    width, height = texture.size
    steps = range(1, max(width, height).bit_length())
    sizes = [(max(width >> step, 1), max(height >> step, 1)) for step in steps]
    texture.use(0)
    stored = SRGB8_ALPHA8 if srgb else RGBA8
    levels = zip(steps, sizes, shrink(pixels, sizes, srgb), strict=True)
    # Level 0 goes again, last: Mesa would otherwise hold it twice until the first draw.
    for step, size, level in (*levels, (0, texture.size, np.ascontiguousarray(pixels))):
        upload(_TEXTURE_2D, step, stored, *size, 0, _RGBA, _UNSIGNED_BYTE, level.ctypes.data)
