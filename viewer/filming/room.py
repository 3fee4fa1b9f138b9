"""Refusing a film that cannot fit, before it is drawn."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from viewer.filming.film import Film
from viewer.filming.offscreen import OffscreenScene
from viewer.gpu import Renderer
from viewer.maths import Pixels
from viewer.resources import films

_TRIALS = 3
_TRIAL_FRAMES = 6
_WORST_BYTES = 5  # for a pixel, in any format


def check(offscreen: OffscreenScene, film: Film, size: tuple[int, int], path: Path) -> None:
    """Raises `FilmTooLong`. Where there is any doubt, a few short stretches are encoded to learn what a frame takes."""
    count, suffix = len(film.times), path.suffix.lower()
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):  # writing will fail, or needs no disk
        return
    room, what = shutil.disk_usage(path.parent).free, "the disk has {} free"
    if suffix == ".webp" and room > films.WEBP_MAX_BYTES:
        room, what = films.WEBP_MAX_BYTES, "a WebP holds at most {}"
    if count * size[0] * size[1] * _WORST_BYTES <= room:
        return
    if (needed := _estimate(offscreen, film, size, suffix)) > room:
        raise films.FilmTooLong(f"{count:,} frames would take about {_bytes(needed)}, and {what.format(_bytes(room))}")


def _estimate(offscreen: OffscreenScene, film: Film, size: tuple[int, int], suffix: str) -> float:
    count, firsts, others = len(film.times), [], []
    offscreen.hold(film.times[:: max(count // 50, 1)], turning=film.turntable)
    with Renderer(size=size) as renderer:
        for trial in range(_TRIALS):
            start, frames = count * trial // _TRIALS, []
            for number in range(start, min(start + _TRIAL_FRAMES, count)):
                offscreen.seek(film.times[number])
                frames.append(offscreen.draw(renderer, film.turn(number)))
            firsts.append(_encoded_bytes(frames[:1], film.fps, suffix))
            others.append((_encoded_bytes(frames, film.fps, suffix) - firsts[-1]) / max(len(frames) - 1, 1))
    return float(firsts[0] + (count - 1) * np.mean(others))


def _encoded_bytes(frames: list[Pixels], fps: float, suffix: str) -> int:
    with tempfile.TemporaryDirectory() as folder:
        if suffix in films.WRITERS:
            films.WRITERS[suffix](Path(folder, f"trial{suffix}"), frames, fps)
        else:
            films.write_pngs(((Path(folder, f"{number}.png"), one) for number, one in enumerate(frames)), "trial")
        return sum(file.stat().st_size for file in Path(folder).iterdir())


def _bytes(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:,.1f} MB"
