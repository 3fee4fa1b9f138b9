"""Choosing 255 colours for a whole film."""

import numpy as np
from PIL import Image

from viewer.maths import Floats, Ints, Pixels

CLEAR = 255  # the index that is kept for transparency
_SAMPLED_FRAMES = 12
_SAMPLED_COLORS = 20_000
_REFINEMENTS = 4


class Palette:
    """Nothing is dithered: a colour gets the same index wherever it is, which also keeps files small."""

    def __init__(self, frames: Pixels) -> None:
        sampled = frames[:: -(-len(frames) // _SAMPLED_FRAMES)]
        codes, counts = np.unique(_codes(sampled)[sampled[..., 3] >= 128], return_counts=True)
        self._colors = _chosen(_colors(codes), counts)
        self._indices = np.full(1 << 24, CLEAR, np.uint8)  # by colour, filled in as each is met

    def picture(self, frame: Pixels) -> Image.Image:
        codes = _codes(frame)
        new = np.unique(codes[self._indices[codes] == CLEAR])
        self._indices[new] = _nearest(_colors(new), self._colors)
        picture = Image.fromarray(np.where(frame[..., 3] < 128, np.uint8(CLEAR), self._indices[codes]))
        picture.putpalette(self._colors.astype(np.uint8).tobytes().ljust(768, b"\0"))
        return picture


def _codes(pixels: Pixels) -> Ints:
    codes: Ints = np.ascontiguousarray(pixels).view("<i4")[..., 0] & 0xFFFFFF
    return codes


def _colors(codes: Ints) -> Floats:
    colors: Floats = (codes[:, None] >> np.array([0, 8, 16]) & 255).astype(np.float64)
    return colors


def _chosen(colors: Floats, counts: Ints) -> Floats:
    """K-means. Weights are square roots, so that a wide backdrop leaves colours for a small model."""
    if len(colors) <= CLEAR:
        return colors if len(colors) else np.zeros((1, 3))
    random, weights = np.random.default_rng(0), np.sqrt(counts)
    colors = random.choice(colors, _SAMPLED_COLORS, p=weights / weights.sum())
    chosen, errors = np.empty((CLEAR, 3)), np.full(len(colors), 1e9)
    for index in range(CLEAR):  # each seed goes where those before it serve worst
        chosen[index] = random.choice(colors, p=errors / errors.sum())
        errors = np.minimum(errors, np.square(colors - chosen[index]).sum(axis=1) + 1e-9)
    for _ in range(_REFINEMENTS):
        owners, sums = _nearest(colors, chosen), np.zeros_like(chosen)
        np.add.at(sums, owners, colors)
        members = np.bincount(owners, minlength=CLEAR)[:, None]
        chosen = np.where(members > 0, sums / members.clip(1), chosen)
    rounded: Floats = chosen.round()
    return rounded


def _nearest(colors: Floats, palette: Floats) -> Ints:
    halves = np.square(palette).sum(axis=1) / 2
    batches = np.array_split(colors, len(colors) // 4096 + 1)
    return np.concatenate([(halves - batch @ palette.T).argmin(axis=1) for batch in batches])
