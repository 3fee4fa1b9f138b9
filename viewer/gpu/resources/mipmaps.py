"""Textures with mipmaps, which for a software driver are generated here, in linear light."""

import ctypes
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

import moderngl
import numpy as np

from viewer.gpu.device.context import gl_function, is_software
from viewer.maths import Pixels

if TYPE_CHECKING:  # a model without textures never loads Pillow
    from PIL.Image import Image

SRGB8_ALPHA8 = 0x8C43
_TEXTURE_2D, _UNSIGNED_BYTE = 0x0DE1, 0x1401
_FORMATS = {1: (0x8229, 0x1903), 2: (0x822B, 0x8227), 4: (0x8058, 0x1908)}  # R8 and RED, RG8 and RG, RGBA8 and RGBA
_STRIP_PIXELS = 1 << 16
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
    to_srgb = _srgb_tables()[1]
    for channel in range(4):
        curved = channel < 3
        first = _in_linear_light(source, channel, sizes[0]) if curved else source.getchannel(channel)
        for level, band in zip(levels, _shrunk(first, sizes), strict=True):
            for top, strip in _strips(band):
                values = np.asarray(strip)
                level[top : top + strip.height, :, channel] = to_srgb.take(values, mode="clip") if curved else values
    return levels


def _strips(image: "Image") -> Iterator[tuple[int, "Image"]]:
    """Each with its top row, which is even. Working on these keeps temporaries small."""
    rows = 2 * max(1, _STRIP_PIXELS // (2 * image.width))
    for top in range(0, image.height, rows):
        yield top, image.crop((0, top, image.width, min(top + rows, image.height)))


def _in_linear_light(source: "Image", channel: int, wanted: tuple[int, int]) -> "Image":
    """A channel at 32 bits a pixel. If half its size is `wanted`, it is halved on the way, and so never held whole."""
    from PIL import Image

    to_linear = _srgb_tables()[0]
    if source.size != (2 * wanted[0], 2 * wanted[1]):
        return source.getchannel(channel).point(to_linear, "I")
    half = Image.new("I", wanted)
    for top, strip in _strips(source):
        half.paste(strip.getchannel(channel).point(to_linear, "I").reduce(2), (0, top // 2))
    return half


def _shrunk(band: "Image", sizes: Sequence[tuple[int, int]]) -> Iterator["Image"]:
    from PIL.Image import Resampling

    for width, height in sizes:
        if band.size == (2 * width, 2 * height):
            band = band.reduce(2)
        elif band.size != (width, height):
            band = band.resize((width, height), Resampling.BOX)
        yield band


def make_texture(
    ctx: moderngl.Context, pixels: Pixels, channels: str, *, srgb: bool, mipmaps: bool
) -> moderngl.Texture:
    """A texture that stores only `channels`, such as "gb"; shaders find each in its usual place. See `free_texture`."""
    height, width = pixels.shape[:2]
    stored, given = _FORMATS[len(channels)]
    stored = SRGB8_ALPHA8 if srgb else stored
    # moderngl cannot allocate a level without having the driver fill it, so this goes to GL itself.
    upload = gl_function(ctx, "glTexImage2D", *[ctypes.c_int] * 8, ctypes.c_void_p)
    if mipmaps and upload and is_software(ctx):  # which would compile for 0.2 s before its first mipmap
        sizes = [(max(width >> step, 1), max(height >> step, 1)) for step in range(max(width, height).bit_length())]
        levels = dict(enumerate([pixels, *shrink(pixels, sizes[1:], srgb)]))
        # Given level 0 first, Mesa would store it alone, and then again with the rest. So it starts as one texel.
        owner = ctx.texture((1, 1), len(channels), alignment=1)  # the uploads below rely on this row alignment
        texture = ctx.external_texture(owner.glo, (width, height), len(channels), 0, "f1")
        texture.extra = owner
        texture.use(0)
        for step in (*range(1, len(sizes)), 0):
            data = _packed(levels.pop(step), channels)
            upload(_TEXTURE_2D, step, stored, *sizes[step], 0, given, _UNSIGNED_BYTE, data.ctypes.data)
    else:
        texture = ctx.texture((width, height), len(channels), _packed(pixels, channels).data, internal_format=stored)
        if mipmaps:
            texture.build_mipmaps()
    if channels != "rgba":
        texture.swizzle = "".join("RG"[channels.index(one)] if one in channels else "1" for one in "rgba")
    return texture


def free_texture(texture: moderngl.Texture) -> None:
    """Release what `make_texture` gave."""
    (texture.extra or texture).release()


def _packed(pixels: Pixels, channels: str) -> Pixels:
    if channels == "rgba":
        return np.ascontiguousarray(pixels)
    return np.stack([pixels[..., "rgba".index(channel)] for channel in channels], axis=-1)
