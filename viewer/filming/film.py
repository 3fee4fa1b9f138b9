"""A film's frame times, and drawing its frames."""

import math
from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from viewer.animation.instance import unsprung
from viewer.filming.offscreen import OffscreenScene
from viewer.filming.stamp import Stamp
from viewer.gpu import Renderer
from viewer.maths import Pixels
from viewer.model import Clip, RenderModel
from viewer.resources.films import FilmError, FilmTooLong

DEFAULT_FPS = 30.0
SMOOTH_RATES = (20, 50)  # a clip keyed at such a rate is filmed key for key
TURN_SECONDS = 4.0
MAX_FRAMES = 100_000
_RUN_UP = 3.0  # seconds for which springs swing before a loop starts, so that they end as they began


@dataclass(frozen=True)
class Film:
    times: list[float]  # into the clip, for each frame
    fps: float
    turntable: bool
    loops: bool = False

    def turn(self, number: int) -> float:
        """Degrees round the model, at that frame."""
        return 360 * number / len(self.times) if self.turntable else 0


def natural_fps(clip: Clip | None) -> float:
    return clip.fps if clip is not None and SMOOTH_RATES[0] <= clip.fps <= SMOOTH_RATES[1] else DEFAULT_FPS


def held(time: float, fps: float, *, turntable: bool) -> Film:
    """One pose: a single frame, or one turn."""
    return Film([time] * (_frame_count(TURN_SECONDS, fps) if turntable else 1), fps, turntable)


def playing(
    model: RenderModel, clip: Clip, fps: float, *, turntable: bool, span: tuple[int, int] | None = None
) -> Film:
    """The clip once, or as many whole times as suit one turn. A loop's end is left out, since its start follows.

    A `span` plays only from one frame to another, both included.
    """
    start, end = (0.0, clip.duration) if span is None else _seconds(clip, span)
    steps = _frame_count(end - start, fps) if end > start or span is None else 0
    times: list[float] = np.linspace(start, end, steps + 1).clip(max=clip.duration).tolist()
    if loops := span is None and _ends_as_it_began(model, clip, times[1]):
        times.pop()
    repeats = max(round(TURN_SECONDS * fps / len(times)), 1) if turntable else 1
    return Film(times * repeats, fps, turntable, loops)


def frames(
    offscreen: OffscreenScene, film: Film, size: tuple[int, int], *, stamped: bool = False
) -> Generator[Pixels, None, None]:
    count = len(film.times)
    offscreen.hold(sorted(set(film.times)), turning=film.turntable)
    if film.loops and offscreen.springs:
        for number in range(-math.ceil(_RUN_UP * film.fps), 0):
            offscreen.seek(film.times[number % count], 1 / film.fps)
    stamp = Stamp(offscreen.performer.instance.clip, size) if stamped else None
    with Renderer(size=size) as renderer:
        for number, time in enumerate(film.times):
            offscreen.seek(time, 1 / film.fps)
            frame = offscreen.draw(renderer, film.turn(number))
            yield frame if stamp is None else stamp.on(frame, time)


def _seconds(clip: Clip, span: tuple[int, int]) -> tuple[float, float]:
    first, last = clip.first_frame, clip.last_frame
    if not first <= span[0] <= span[1] <= last:
        raise FilmError(f"{clip.name!r} has frames {first}-{last}, so it cannot play {span[0]}-{span[1]}")
    return (span[0] - first) / clip.fps, (span[1] - first) / clip.fps


def _frame_count(seconds: float, fps: float) -> int:
    if seconds * fps > MAX_FRAMES:
        raise FilmTooLong(f"{seconds:g} s at {fps:g} a second is over {MAX_FRAMES:,} frames")
    return max(round(seconds * fps), 1)


def _ends_as_it_began(model: RenderModel, clip: Clip, step: float) -> bool:
    """Whether the last pose is much nearer to the first than one frame's motion takes it."""
    instance, poses = unsprung(model), []
    for time in (0, step, clip.duration - step, clip.duration):
        instance.seek(clip, time)
        poses.append(np.concatenate([instance.pose.local, instance.pose.weights], axis=None))
    first, second, before_last, last = poses
    motion = max(math.dist(first, second), math.dist(before_last, last))
    return math.dist(first, last) <= motion / 2 + 1e-4
