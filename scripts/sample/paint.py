"""The palette (sRGB), brushes, and the texture atlas."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from .maths import Array, ramp
from .shapes import Painter, Part

ORANGE = (240, 122, 40)
RUST = (208, 84, 30)
CREAM = (255, 243, 222)
COCOA = (104, 62, 48)
INK = (38, 24, 26)
PINK = (246, 146, 136)
TEAL = (26, 158, 164)
GOLD = (255, 208, 96)

ATLAS = 1024
GUTTER = 6  # texels round each tile, so that filtering does not reach its neighbours


def over(under: ArrayLike, colour: ArrayLike, cover: Array) -> Array:
    return np.asarray(np.asarray(under) * (1 - cover[..., None]) + np.asarray(colour) * cover[..., None])


def plain(colour: ArrayLike) -> Painter:
    return lambda p, u, v: np.broadcast_to(np.asarray(colour, float), p.shape)


def spot(x: Array, y: Array, centre: tuple[float, float], radii: tuple[float, float], blur: float) -> Array:
    return ramp(np.hypot((x - centre[0]) / radii[0], (y - centre[1]) / radii[1]), 1 + blur, 1 - blur)


def tufts(position: Array) -> Array:
    """A zigzag from 0 to 1 with a point at every whole number, for the edges of fur."""
    return np.abs(2 * (position % 1) - 1) ** 1.4


def brushed(colour: Array, u: Array, v: Array, strands: int, lengths: int) -> Array:
    """Add faint, staggered strokes that run along v."""
    strand = np.floor(u * strands)
    along = v * lengths + strand**2 * 0.618
    tone = np.sin(strand * 12.9 + np.floor(along) * 78.2)
    stroke = np.sin(np.pi * (u * strands % 1)) * np.sin(np.pi * (along % 1))
    return np.asarray(colour * (1 + 0.04 * tone * stroke)[..., None])


def _stretch(grid: Array, at: Array) -> Array:
    """Interpolate the first axis linearly, as the triangles will, and swap it with the second."""
    position = at * (len(grid) - 1)
    i = np.minimum(position.astype(int), len(grid) - 2)
    t = (position - i)[:, None, None]
    return np.asarray(grid[i] * (1 - t) + grid[i + 1] * t).swapaxes(0, 1)


def _corner(area: int) -> tuple[int, int]:
    """Where the next tile goes once `area` texels are used: Z-order packs falling powers of two."""
    bits = f"{area:032b}"
    return int(bits[1::2], 2), int(bits[::2], 2)


def atlas(parts: Sequence[Part]) -> tuple[Image.Image, list[Array]]:
    """Paint every part into one picture, and give each its grid of texture coordinates."""
    picture = np.full((ATLAS, ATLAS, 3), ORANGE, np.uint8)
    coordinates = {}
    area = 0
    for index, part in sorted(enumerate(parts), key=lambda item: -item[1].tile):
        (x, y), inner = _corner(area), part.tile - 2 * GUTTER
        area += part.tile**2
        at = np.clip((np.arange(part.tile) + 0.5 - GUTTER) / inner, 0, 1)
        u, v = np.meshgrid(at, at)
        colours = part.paint(_stretch(_stretch(part.points, at), at), u, v)
        picture[y : y + part.tile, x : x + part.tile] = np.clip(colours, 0, 255).round()
        rows, columns = part.points.shape[:2]
        grid = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), -1)
        coordinates[index] = (grid * inner + (x + GUTTER, y + GUTTER)) / ATLAS
    return Image.fromarray(picture), [coordinates[index] for index in range(len(parts))]
