"""A film's frame times, and drawing its frames."""

import math
from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from viewer.animation.instance import unsprung
from viewer.filming.offscreen import OffscreenScene
from viewer.gpu import Renderer
from viewer.maths import Pixels
from viewer.model import Clip, RenderModel
from viewer.resources.films import FilmError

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


def natural_fps(clip: Clip | None) -> float:
    return clip.fps if clip is not None and SMOOTH_RATES[0] <= clip.fps <= SMOOTH_RATES[1] else DEFAULT_FPS


def held(time: float, fps: float, *, turntable: bool) -> Film:
    """One pose: a single frame, or one turn."""
    return Film([time] * (_frame_count(TURN_SECONDS, fps) if turntable else 1), fps, turntable)


def playing(model: RenderModel, clip: Clip, fps: float, *, turntable: bool) -> Film:
    """The clip once, or as many whole times as suit one turn. A loop's end is left out, since its start follows."""
    times: list[float] = np.linspace(0, clip.duration, _frame_count(clip.duration, fps) + 1).tolist()
    if loops := _ends_as_it_began(model, clip, times[1]):
        times.pop()
    repeats = max(round(TURN_SECONDS * fps / len(times)), 1) if turntable else 1
    return Film(times * repeats, fps, turntable, loops)


def frames(offscreen: OffscreenScene, film: Film, size: tuple[int, int]) -> Generator[Pixels, None, None]:
    count = len(film.times)
    offscreen.hold(sorted(set(film.times)), turning=film.turntable)
    if film.loops and offscreen.springs:
        for number in range(-math.ceil(_RUN_UP * film.fps), 0):
            offscreen.seek(film.times[number % count], 1 / film.fps)
    with Renderer(size=size) as renderer:
        for number, time in enumerate(film.times):
            offscreen.seek(time, 1 / film.fps)
            yield offscreen.draw(renderer, 360 * number / count if film.turntable else 0)


def _frame_count(seconds: float, fps: float) -> int:
    if seconds * fps > MAX_FRAMES:
        raise FilmError(f"{seconds:g} s at {fps:g} a second is over {MAX_FRAMES:,} frames; lower --fps")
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
