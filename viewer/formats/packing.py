"""Channel packing: a file's separate maps, put into the channels that our material reads, on first use."""

import math
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from viewer.maths import Pixels
from viewer.model import Image, Report, Texture

ROUGHNESS, METALLIC, ALPHA = 1, 2, 3  # the channels in which our material's maps hold them
LUMINANCE = (0.212671, 0.715160, 0.072169)
Color = tuple[float, float, float]
_UNPAINTED = (0.8, 0.8, 0.8)


class Channel(NamedTuple):
    """One channel of a packed picture, taken from a grey map or, where `alpha` is set and it has one, its alpha."""

    texture: Texture
    inverted: bool = False
    alpha: bool = False
    strength: float = 1.0  # scales the map before it is inverted


def found(texture: Texture | None) -> bool:
    return texture is not None and bool(texture.image.origin)


def color_under(texture: Texture | None, color: Color) -> Color:
    """The base colour where a map replaces it. Black left under a missing map would hide the shape, so it is grey."""
    if found(texture):
        return (1.0, 1.0, 1.0)
    return _UNPAINTED if texture and not any(color) else color


def packed(base: Texture | None, channels: dict[int, Channel], report: Report, where: str) -> Texture | None:
    """`base`, or white, with some channels replaced. Maps that were not found are left out."""
    channels = {index: channel for index, channel in channels.items() if found(channel.texture)}
    if not channels:
        return base
    sources = [base] if base and found(base) else []
    picture = sources[0].image if sources else None
    sources += [channel.texture for channel in channels.values()]
    first = sources[0].image
    if len({replace(source, image=first) for source in sources}) > 1:
        message = "maps that share a picture here are placed differently; all are placed as the first is"
        report.add("material-approximated", where, message)
    name = " + ".join(dict.fromkeys(source.image.name for source in sources))
    image = Image(name, partial(_pack, picture, channels, report), origin=first.origin, original=first.original)
    return replace(sources[0], image=image)


def _pack(base: Image | None, channels: dict[int, Channel], report: Report) -> Pixels:
    under = borrowed_pixels(base, report) if base else None
    planes = {}
    for index, channel in channels.items():
        if (pixels := borrowed_pixels(channel.texture.image, report)) is None:
            continue
        if channel.alpha and pixels[..., ALPHA].min() < 255:
            plane = pixels[..., ALPHA]
        elif channel.alpha and channel.texture.image is base:
            continue  # a colour map with no alpha is opaque
        elif index == ALPHA:
            plane = np.rint(pixels[..., :3] @ np.array(LUMINANCE, np.float32)).astype(np.uint8)
        else:
            plane = pixels[..., 0]
        levels = np.rint(np.arange(256) * channel.strength).astype(np.uint8)
        planes[index] = (255 - levels if channel.inverted else levels)[plane]
    shapes = [plane.shape for plane in planes.values()] + ([] if under is None else [under.shape[:2]])
    height, width = max(shapes, key=math.prod, default=(1, 1))
    result = np.full((height, width, 4), 255, np.uint8) if under is None else _stretched(under, height, width)
    for index, plane in planes.items():
        result[..., index] = _stretched(plane, height, width)
    return result


def borrowed_pixels(image: Image, report: Report | None = None) -> "Pixels | None":
    """As `Image.pixels`, for making another picture: the image does not keep them."""
    pixels = image.pixels(report)
    image.forget()
    return pixels


def _stretched(pixels: Pixels, height: int, width: int) -> Pixels:
    rows, columns = np.arange(height) * pixels.shape[0] // height, np.arange(width) * pixels.shape[1] // width
    return np.asarray(pixels.take(rows, axis=0).take(columns, axis=1))
