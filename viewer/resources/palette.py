"""Choosing a GIF's 255 colours as its frames come."""

import numpy as np

from viewer.maths import Floats, Ints, Pixels

CLEAR = 255  # the index that is kept for transparency
_SAMPLED_COLORS = 20_000
_REFINEMENTS = 4
_WORSE = 1.5  # times the squared error that a palette had on its own frame, from which another is chosen
_SLACK = 0.25  # squared levels for each pixel, so that an exact palette is not dropped for a trifle


class Palette:
    """Nothing is dithered: a colour gets the same index wherever it is, which also keeps files small.

    The colours are kept for as long as they serve the frames well.
    """

    def __init__(self) -> None:
        self.table = b""  # 256 times red, green and blue
        self._colors: Floats = np.zeros((1, 3))
        self._indices = np.empty(1 << 24, np.uint8)  # by colour, filled in as each is met
        self._errors = np.empty(1 << 24, np.uint16)  # likewise; squared levels
        self._bearable = 0.0

    def indices(self, frame: Pixels) -> Pixels:
        """Into `table`, which this may change."""
        codes, solid = codes_of(frame), frame[..., 3] >= 128
        seen = codes[solid]
        if not self.table or self._error(seen) > self._bearable:
            distinct, counts = np.unique(seen, return_counts=True)
            self._colors = _chosen(_colors(distinct), counts)
            self.table = self._colors.astype(np.uint8).tobytes().ljust(768, b"\0")
            self._indices.fill(CLEAR)
            self._bearable = _WORSE * self._error(seen) + _SLACK
        return np.where(solid, self._indices[codes], np.uint8(CLEAR))

    def _error(self, codes: Ints) -> float:
        """The mean for a pixel."""
        new = np.unique(codes[self._indices[codes] == CLEAR])
        self._indices[new] = nearest = _nearest(_colors(new), self._colors)
        self._errors[new] = np.square(_colors(new) - self._colors[nearest]).sum(axis=1).clip(max=0xFFFF)
        return float(self._errors[codes].mean()) if len(codes) else 0.0


def codes_of(pixels: Pixels) -> Ints:
    """Each pixel's colour as one number."""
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
