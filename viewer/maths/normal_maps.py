"""Tangent-space normal maps that store only x and y."""

import numpy as np

from viewer.maths import Floats, Pixels

_RED, _GREEN, _ALPHA = 0, 1, 3
_SAMPLES = 128  # along each side, to tell a layout by
_NOISE = 12  # levels by which lossy compression moves an empty channel, on average


def as_xyz(pixels: Pixels) -> Pixels:
    """A normal map with x, y and z in red, green and blue. If it has them already, the very same array."""
    channels = _xy_channels(pixels)
    return pixels if channels is None else from_xy(*(pixels[..., channel] for channel in channels))


def from_xy(x: Pixels, y: Pixels) -> Pixels:
    """An opaque normal map, with the z that makes each normal a unit long."""
    squares = np.linspace(-1, 1, 256) ** 2
    heights = np.sqrt((1 - squares[:, None] - squares).clip(0))
    z = np.rint(127.5 + 127.5 * heights).astype(np.uint8)[x, y]
    return np.dstack([x, y, z, np.full_like(z, 255)])


def _xy_channels(pixels: Pixels) -> tuple[int, int] | None:
    """Where a two-channel map keeps them. Converted files do not say, but no three-channel map looks like these."""
    red, green, blue, alpha = _sampled(pixels).reshape(-1, 4).T
    grey = max(np.abs(red - green).mean(), np.abs(blue - green).mean()) < _NOISE / 2
    within_unit = np.hypot(alpha - 127.5, green - 127.5) < 127.5 + _NOISE
    if (within_unit & (np.abs(alpha - 127.5) < 127.5 - _NOISE)).mean() > 0.5:
        if grey:  # KTX2's normal mode has x in the colour and y in alpha; Unity has had the reverse
            return min((_GREEN, _ALPHA), (_ALPHA, _GREEN), key=lambda channels: _curl(pixels, *channels))
        if not _NOISE < red.mean() < 255 - _NOISE:  # DXT5nm and RXGB leave red empty or full
            return _ALPHA, _GREEN
    # BC5 and other RG layouts leave blue at zero, which is mid-grey if they are signed.
    if (blue.mean() < _NOISE and not grey) or (np.abs(blue - 127.5) < 1).all():
        return _RED, _GREEN
    return None


def _sampled(pixels: Pixels) -> Floats:
    rows, columns = (side // _SAMPLES | 1 for side in pixels.shape[:2])
    return pixels[::rows, ::columns].astype(np.float32)


def _curl(pixels: Pixels, x: int, y: int) -> float:
    """Near 0 if these channels are the slopes of a surface, whichever way y points."""
    here, below, beside = pixels[:-1, :-1], pixels[1:, :-1], pixels[:-1, 1:]
    down, across = (_sampled(below) - _sampled(here))[..., x], (_sampled(beside) - _sampled(here))[..., y]
    return float(min(np.abs(down - across).sum(), np.abs(down + across).sum()))
