"""Writing frames as a GIF, an animated WebP, an MP4 or numbered PNGs.

Frames are (height, width, 4) uint8, all of one size. Nothing is put in place until the last has been encoded.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path

import numpy as np
from PIL import Image

from viewer.maths import Pixels
from viewer.resources import marks
from viewer.resources.output import drafting, replacing
from viewer.resources.palette import CLEAR, Palette

GIF_MAX_FPS = 50  # browsers show a frame of under 20 ms for 100


class FilmError(Exception):
    """The encoder is missing or has failed."""


def delays(count: int, fps: float, step: int) -> list[int]:
    """Each frame's milliseconds, in multiples of `step`. The moments are rounded, so errors never add up."""
    moments = np.floor(np.arange(count + 1) * 1000 / fps / step + 0.5).astype(int) * step
    return list(np.diff(moments).tolist())


def write_gif(path: Path, frames: Iterable[Pixels], fps: float) -> None:
    """One palette serves all frames, so what stands still never flickers."""
    with replacing(path) as file, _spooled(frames) as reel:
        palette = Palette(reel)
        see_through = any(frame[..., 3].min() < 128 for frame in reel)
        pictures = map(palette.picture, reel)
        next(pictures).save(
            file,
            save_all=True,
            append_images=pictures,
            duration=_listed(delays(len(reel), fps, 10)),
            loop=0,
            transparency=CLEAR,
            # An opaque film stores only what changed; a see-through one must wipe each frame.
            disposal=2 if see_through else 1,
            **marks.save_options("GIF"),
        )


def write_webp(path: Path, frames: Iterable[Pixels], fps: float) -> None:
    with replacing(path) as file, _spooled(frames) as reel:
        first, *rest = map(Image.fromarray, reel)
        duration = _listed(delays(len(reel), fps, 1))
        options = marks.save_options("WEBP")
        first.save(file, save_all=True, append_images=rest, duration=duration, loop=0, quality=90, method=3, **options)


def write_mp4(path: Path, frames: Iterable[Pixels], fps: float) -> None:
    """H.264 as every player takes it. That needs even sides, so an odd one repeats its last pixel."""
    program = _ffmpeg()
    with replacing(path) as file, tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as log:
        even = (np.pad(one, ((0, one.shape[0] % 2), (0, one.shape[1] % 2), (0, 0)), "edge") for one in frames)
        first, draft = next(even), Path(scratch, "film.mp4")
        command = (
            f"-v error -f rawvideo -pix_fmt rgba -s {first.shape[1]}x{first.shape[0]} -r {fps} -i - "
            "-vf scale=out_color_matrix=bt709 -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 "
            f"-c:v libx264 -crf 18 -pix_fmt yuv420p -movflags +faststart {marks.MP4_OPTIONS}"
        )
        encoder = subprocess.Popen([program, *command.split(), str(draft)], stdin=subprocess.PIPE, stderr=log)
        try:
            with encoder:
                assert encoder.stdin is not None
                encoder.stdin.writelines(frame.tobytes() for frame in chain([first], even))
        except OSError:  # on Windows a closed pipe need not be a BrokenPipeError
            if not encoder.returncode:
                raise
        if encoder.returncode:
            log.seek(0)
            cause = log.readline().decode(errors="replace").strip() or f"status {encoder.returncode}"
            raise FilmError(f"ffmpeg failed ({cause})")
        with draft.open("rb") as film:
            shutil.copyfileobj(film, file)


def write_pngs(frames: Iterable[tuple[Path, Pixels]], series: str) -> None:
    """Each is marked as a frame of `series`."""
    with ExitStack() as drafts:
        for path, frame in frames:
            with drafts.enter_context(drafting(path)).open("wb") as file:
                Image.fromarray(frame).save(file, compress_level=3, **marks.save_options("PNG", series))


WRITERS = {".gif": write_gif, ".webp": write_webp, ".mp4": write_mp4}


def _listed(durations: list[int]) -> int | list[int]:
    """Pillow wants a plain number for a lone frame."""
    return durations if len(durations) > 1 else durations[0]


def _ffmpeg() -> str:
    try:
        from imageio_ffmpeg import get_ffmpeg_exe

        return str(get_ffmpeg_exe())
    except (ImportError, RuntimeError) as error:
        raise FilmError("MP4 needs an extra; run `pip install 'rigscope[mp4]'`, or write a .webp or .gif") from error


@contextmanager
def _spooled(frames: Iterable[Pixels]) -> Iterator[Pixels]:
    """The frames as one array on disk: a minute of them would not fit in memory."""
    with tempfile.TemporaryFile() as file:
        for frame in frames:
            file.write(frame.tobytes())
        file.flush()
        yield np.memmap(file, np.uint8, "r").reshape(-1, *frame.shape)
