"""Where the timeline's ticks and key marks fall."""

import math
from typing import NamedTuple, overload

import numpy as np

from viewer.maths import Bools, Floats

LABEL_GAP = 60.0
TICK_GAP = 8.0


class Scale(NamedTuple):
    """`duration` of a clip's seconds, from `start`, laid along `width` pixels from `left`."""

    left: float
    width: float
    duration: float
    start: float = 0.0

    def x(self, time: float) -> float:
        return self.left + ((time - self.start) / self.duration * self.width if self.duration > 0 else 0.0)

    def xs(self, times: Floats) -> Floats:
        per_second = self.width / self.duration if self.duration > 0 else 0.0
        return self.left + (times.astype(np.float64) - self.start) * per_second

    def time(self, x: float) -> float:
        return self.start + min(max((x - self.left) / self.width, 0.0), 1.0) * self.duration

    @overload
    def shows(self, times: float) -> bool: ...
    @overload
    def shows(self, times: Floats) -> Bools: ...
    def shows(self, times: "Floats | float") -> "Bools | bool":
        return (times >= self.start - 1e-6) & (times <= (self.start + self.duration) * (1 + 1e-6))


class Tick(NamedTuple):
    time: float
    label: str  # empty for a minor tick


def round_step(at_least: float) -> float:
    """The smallest of 1, 2 or 5 times a power of ten that is `at_least`."""
    power = 10.0 ** math.floor(math.log10(at_least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= at_least * (1 - 1e-9))


def frame_ticks(scale: Scale, fps: float, first_frame: int) -> list[Tick]:
    """Labels on round numbers among the author's frames, and minor ticks that divide them evenly."""
    frames = scale.duration * fps
    if frames <= 0:
        return [Tick(0.0, str(first_frame))]
    per_pixel = frames / scale.width
    first = math.ceil(first_frame + scale.start * fps - 0.01)
    last = math.floor(first_frame + scale.start * fps + frames + 0.01)
    gap = max(LABEL_GAP, 9.0 * len(str(last)) + 12)
    major = round(round_step(max(1.0, gap * per_pixel)))
    dividers = (major // parts for parts in (10, 5, 2) if major % parts == 0)
    minor = next((step for step in dividers if step >= TICK_GAP * per_pixel), major)
    return [
        Tick((frame - first_frame) / fps, "" if frame % major else str(frame))
        for frame in range(-(-first // minor) * minor, last + 1, minor)
    ]


def second_ticks(scale: Scale) -> list[Tick]:
    if scale.duration <= 0:
        return []
    step = round_step(max(0.001, 1.5 * LABEL_GAP * scale.duration / scale.width))
    decimals = max(0, -math.floor(math.log10(step) + 1e-9))
    first, last = math.ceil(scale.start / step - 1e-4), math.floor((scale.start + scale.duration) / step + 1e-4)
    return [Tick(index * step, f"{index * step:.{decimals}f} s") for index in range(first, last + 1)]


def key_spans(scale: Scale, times: Floats, gap: float) -> list[tuple[int, int]]:
    """The first and last pixel of each run of keys less than `gap` apart; a lone key is a run of one pixel.

    `times` is in order. There are at most width / gap runs, however many keys there are.
    """
    times = times[scale.shows(times)]
    if not len(times):
        return []
    exact = scale.xs(times)
    # Judged before rounding, so that evenly spaced keys are all joined or all apart.
    breaks = np.flatnonzero(np.diff(exact) >= gap)
    pixels = exact.round().astype(int)
    return list(zip(pixels[np.r_[0, breaks + 1]].tolist(), pixels[np.r_[breaks, -1]].tolist(), strict=True))


def typed_frame(text: str) -> int | None:
    try:
        return round(float(text))
    except (ValueError, OverflowError):
        return None
