"""Writing frames as a GIF, an animated WebP, an MP4 or numbered PNGs.

Frames are (height, width, 4) uint8, all of one size. Each is encoded as it comes, straight into the output's draft,
which is put in place after the last. Pillow's own writers of films hold every frame, so it encodes single ones here.
"""

import io
import math
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from itertools import chain, count, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from viewer.maths import Pixels
from viewer.resources import marks
from viewer.resources.output import drafting, replacing
from viewer.resources.palette import CLEAR, Palette, codes_of

GIF_MAX_FPS = 50  # browsers show a frame of under 20 ms for 100
WEBP_MAX_BYTES = (1 << 32) - 2
MP4_INSTALL = 'pip install "rigscope[mp4]"'
_WEBP_MAX_SIDE = 16383
_KEEP, _WIPE = 1, 2  # a GIF frame's disposal


class FilmError(Exception):
    """A film cannot be made: the encoder is missing, say, or has failed."""


class FilmTooLong(FilmError):
    """A shorter one could be made. The caller says how."""


def delays(fps: float, step: int) -> Iterator[int]:
    """Each frame's milliseconds, in multiples of `step`. The moments are rounded, so errors never add up."""
    moments = (math.floor(number * 1000 / fps / step + 0.5) * step for number in count())
    return (end - start for start, end in pairwise(moments))


def write_gif(path: Path, frames: Iterable[Pixels], fps: float) -> None:
    """An opaque film stores only what changed, so what stands still never flickers, even if the palette changes."""
    palette, first_table, kept = Palette(), None, None
    with replacing(path) as file:
        for (frame, following), delay in zip(pairwise(chain(frames, [None])), delays(fps, 10), strict=False):
            assert frame is not None
            indices = palette.indices(frame)
            if first_table is None:
                file.write(_gif_header(frame, first_table := palette.table))
            # Nothing can be painted clear, so a frame is wiped off if the next is see-through.
            wipes = (frame if following is None else following)[..., 3].min() < 128
            left = top = 0
            if kept is not None and not wipes:
                left, top, right, bottom = _box(changed := _changes(kept, frame))
                indices = np.where(changed, indices, np.uint8(CLEAR))[top:bottom, left:right]
            picture = Image.fromarray(indices)
            picture.putpalette(palette.table)
            options = {"disposal": _WIPE if wipes else _KEEP, "include_color_table": palette.table != first_table}
            file.writelines(GifImagePlugin.getdata(picture, (left, top), duration=delay, transparency=CLEAR, **options))
            kept = None if wipes else frame
        file.write(b";")


def write_webp(path: Path, frames: Iterable[Pixels], fps: float) -> None:
    """Each frame replaces the rectangle in which it differs from the one before."""
    before = None
    with _seekable(path) as draft, draft.open("wb") as file:
        for frame, delay in zip(frames, delays(fps, 1), strict=False):
            if before is None:
                file.write(_webp_header(frame))
                left, top, right, bottom = 0, 0, frame.shape[1], frame.shape[0]
            else:
                left, top, right, bottom = _box(_changes(before, frame))
            left, top, before = left & ~1, top & ~1, frame  # offsets are stored halved
            place = _triples(left // 2, top // 2, right - left - 1, bottom - top - 1, delay)
            file.write(_chunk(b"ANMF", place + b"\2" + _webp_picture(frame[top:bottom, left:right])))  # 2: no blending
            if file.tell() > WEBP_MAX_BYTES - 1024:
                raise FilmTooLong("a WebP holds at most 4.3 GB")
        file.write(_chunk(b"EXIF", marks.save_options("WEBP")["exif"].removeprefix(b"Exif\0\0")))
        size = file.tell()
        file.seek(4)
        file.write(struct.pack("<I", size - 8))


def write_mp4(path: Path, frames: Iterable[Pixels], fps: float) -> None:
    """H.264 as every player takes it. That needs even sides, so an odd one repeats its last pixel."""
    program = _ffmpeg()
    with _seekable(path) as draft, tempfile.TemporaryFile() as log:
        even = (np.pad(one, ((0, one.shape[0] % 2), (0, one.shape[1] % 2), (0, 0)), "edge") for one in frames)
        first = next(even)
        command = (
            f"-v error -f rawvideo -pix_fmt rgba -s {first.shape[1]}x{first.shape[0]} -r {fps} -i - "
            "-vf scale=out_color_matrix=bt709 -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 "
            f"-c:v libx264 -crf 18 -pix_fmt yuv420p -movflags +faststart {marks.MP4_OPTIONS} -f mp4 -y"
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


def write_pngs(frames: Iterable[tuple[Path, Pixels]], series: str) -> None:
    """Each is marked as a frame of `series`."""
    with ExitStack() as drafts:
        for path, frame in frames:
            with drafts.enter_context(drafting(path)).open("wb") as file:
                Image.fromarray(frame).save(file, compress_level=3, **marks.save_options("PNG", series))


WRITERS = {".gif": write_gif, ".webp": write_webp, ".mp4": write_mp4}


def has_ffmpeg() -> bool:
    return find_spec("imageio_ffmpeg") is not None


def _ffmpeg() -> str:
    try:
        from imageio_ffmpeg import get_ffmpeg_exe

        return str(get_ffmpeg_exe())
    except (ImportError, RuntimeError) as error:
        raise FilmError(f"MP4 needs an extra; run `{MP4_INSTALL}`, or write a .webp or .gif") from error


def _changes(before: Pixels, frame: Pixels) -> NDArray[np.bool_]:
    changed: NDArray[np.bool_] = (codes_of(frame) != codes_of(before)) | (frame[..., 3] != before[..., 3])
    return changed


def _box(changed: NDArray[np.bool_]) -> tuple[int, int, int, int]:
    """Left, top, right and bottom. A frame cannot be empty, so it holds one pixel at least."""
    rows, columns = np.flatnonzero(changed.any(axis=1)), np.flatnonzero(changed.any(axis=0))
    return (int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1) if len(rows) else (0, 0, 1, 1)


def _gif_header(frame: Pixels, table: bytes) -> bytes:
    screen = struct.pack("<6sHHBBB", b"GIF89a", frame.shape[1], frame.shape[0], 0xF7, CLEAR, 0)  # F7: 256 colours
    loop_for_ever = b"!\xff\x0bNETSCAPE2.0\3\1\0\0\0"
    comment = b"!\xfe" + bytes([len(marks.MARK)]) + marks.MARK.encode() + b"\0"
    return screen + table + loop_for_ever + comment


def _webp_header(frame: Pixels) -> bytes:
    """The file's size is left to fill in."""
    if max(frame.shape) > _WEBP_MAX_SIDE:
        raise FilmError(f"a WebP is at most {_WEBP_MAX_SIDE:,} pixels a side")
    canvas = b"\x1a\0\0\0" + _triples(frame.shape[1] - 1, frame.shape[0] - 1)  # 1A: alpha, Exif and animation
    return b"RIFF\0\0\0\0WEBP" + _chunk(b"VP8X", canvas) + _chunk(b"ANIM", bytes(6))  # clear, and looping for ever


def _webp_picture(pixels: Pixels) -> bytes:
    """The chunks that hold a picture's alpha and colours."""
    still = io.BytesIO()
    Image.fromarray(pixels).save(still, "WEBP", quality=90, method=3)
    chunks = still.getvalue()[12:]
    return chunks[18:] if chunks.startswith(b"VP8X") else chunks


def _chunk(name: bytes, data: bytes) -> bytes:
    return name + struct.pack("<I", len(data)) + data + bytes(len(data) % 2)


def _triples(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)


@contextmanager
def _seekable(path: Path) -> Iterator[Path]:
    """A draft of `path` that can be gone back over, as a pipe cannot."""
    with drafting(path) as draft:
        if draft != path:
            draft.touch()  # fails here, with its cause, and not in the encoder
            yield draft
            return
        with path.open("wb") as pipe, tempfile.TemporaryDirectory() as scratch:
            yield Path(scratch, "film")
            with Path(scratch, "film").open("rb") as film:
                shutil.copyfileobj(film, pipe)
