"""Prefilters an environment map into what `shaders/environment.glsl` reads. No GL.

Maps are octahedral, with +Z in the middle. Their outermost texels lie on the edge, where each shares a
direction with its mirror image, so plain bilinear filtering leaves no seam.
"""

import math

import numpy as np

from viewer.maths import Floats

TILE = 129
_SIDES = (TILE, 65, 65, 33, 33, 33)  # the detail each level needs, from roughness 0 to 1 in even steps
LEVELS = len(_SIDES)
PANORAMA = (448, 896)  # enough to put a sample in the narrowest texel
_MOST_GAIN = 64.0  # six stops. A panorama darker than that is meant to leave the lighting to the model's own lamps.
_BRIGHTEST = 60000.0  # that float16 holds
_CHUNK = 12  # directions blurred at once: few enough for the cache, and for BLAS to start no threads


def panorama_directions(height: int, width: int) -> Floats:
    """(height, width, 3) for an equirectangular picture: +Y at its top, -Z in its middle, +X right of that."""
    down = ((np.arange(height) + 0.5) / height * math.pi)[:, None]
    across = ((np.arange(width) + 0.5) / width - 0.5) * 2 * math.pi
    axes = np.sin(down) * np.sin(across), np.cos(down), -np.sin(down) * np.cos(across)
    return np.stack(np.broadcast_arrays(*axes), axis=-1)


def prefilter(panorama: Floats, mean: float) -> tuple[Floats, Floats]:
    """An `Environment`'s irradiance and texels, scaled so that the mean luminance is `mean`, unless it is black."""
    radiance = _resized(_resized(panorama, PANORAMA[0], 0), PANORAMA[1], 1).reshape(-1, 3)
    directions = panorama_directions(*PANORAMA).reshape(-1, 3)
    areas = np.hypot(directions[:, :1], directions[:, 2:])
    areas /= areas.sum()
    power = radiance * areas
    power *= mean / max(power.sum(axis=0) @ (0.2126, 0.7152, 0.0722), mean / _MOST_GAIN)
    samples = np.concatenate([power, areas], axis=1)

    sources = _binned(samples, directions, _SIDES[1])
    tiles = [_joined_edges(_binned(samples, directions, TILE))]
    tiles += [_blurred(sources, level / (LEVELS - 1), side) for level, side in enumerate(_SIDES) if level]
    texels = np.concatenate([_enlarged(tile / tile[..., 3:]) for tile in tiles])
    return _irradiance(power, directions), texels.clip(0, _BRIGHTEST).astype(np.float16)


def _resized(picture: Floats, count: int, axis: int) -> Floats:
    """Averaged, not sampled, so that a sun one pixel wide keeps its power."""
    size = picture.shape[axis]
    starts = np.arange(count) * size // count
    widths = np.diff(starts, append=size).clip(min=1).reshape(-1, *[1] * (2 - axis))
    spans = zip(starts, widths.ravel(), strict=True)
    rows = picture.swapaxes(0, axis)
    sums = np.stack([rows[start : start + width].sum(axis=0, dtype=np.float64) for start, width in spans], axis)
    means: Floats = sums / widths
    return means


def _irradiance(power: Floats, directions: Floats) -> Floats:
    x, y, z = directions.T
    basis = [np.ones_like(x), y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y]
    norms = np.sqrt(np.array([1, 3, 3, 3, 15, 15, 5 / 4, 15, 15 / 4]) / (4 * math.pi))
    cosine_lobe = np.array([1.0, *[2 / 3] * 3, *[1 / 4] * 5])
    coefficients: Floats = (4 * math.pi * norms * cosine_lobe)[:, None] * (np.stack(basis) @ power)
    return coefficients.astype(np.float32)


def _tile_directions(side: int) -> Floats:
    x, y = np.meshgrid(*[np.linspace(-1, 1, side, dtype=np.float32)] * 2)
    z = 1 - abs(x) - abs(y)
    fold = np.minimum(z, 0)
    directions = np.stack([x + np.sign(x) * fold, y + np.sign(y) * fold, z], axis=-1).reshape(-1, 3)
    unit: Floats = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    return unit


def _binned(samples: Floats, directions: Floats, side: int) -> Floats:
    """(side, side, 4): the sum of the samples nearest each texel."""
    place = directions[:, :2] / (abs(directions) @ np.ones(3))[:, None]
    place = np.where(directions[:, 2:] < 0, np.copysign(1 - abs(place[:, ::-1]), place), place)
    texel = np.rint((place + 1) / 2 * (side - 1)).astype(np.intp) @ (1, side)
    sums = [np.bincount(texel, column, side * side) for column in samples.T]
    return np.array(sums, np.float64).T.reshape(side, side, 4)


def _joined_edges(tile: Floats) -> Floats:
    tile[[0, -1]] += tile[[0, -1], ::-1]
    tile[:, [0, -1]] += tile[::-1, [0, -1]]
    return tile


def _blurred(sources: Floats, roughness: float, side: int) -> Floats:
    """Weighted by the GGX lobe of a surface seen head on."""
    towards, samples = _tile_directions(len(sources)).T.copy(), sources.reshape(-1, 4).astype(np.float32)
    directions, alpha2 = _tile_directions(side), roughness**4
    sums = []
    for start in range(0, len(directions), _CHUNK):
        cosines = directions[start : start + _CHUNK] @ towards
        spread = cosines * ((alpha2 - 1) / 2) + (alpha2 + 1) / 2
        sums.append((cosines.clip(min=0) / (spread * spread)) @ samples)
    return np.concatenate(sums).reshape(side, side, 4)


def _enlarged(tile: Floats) -> Floats:
    side = len(tile)
    weights = (1 - abs(np.linspace(0, side - 1, TILE)[:, None] - np.arange(side))).clip(min=0)
    enlarged: Floats = (weights @ tile.transpose(2, 0, 1) @ weights.T).transpose(1, 2, 0)
    return enlarged
