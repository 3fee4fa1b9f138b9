"""The MOTION section: a header, then a row of channel values for each frame. It is read a block at a time."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain

import numpy as np

from viewer.formats.bvh.hierarchy import Joint
from viewer.formats.bvh.keys import Take
from viewer.formats.bvh.up_axis import is_z_up
from viewer.formats.contract import REMEDY
from viewer.maths import Floats
from viewer.model import ModelBuilder, ModelError, Report, Track, limits
from viewer.model.clips import DEFAULT_FPS, LONG_TRACK
from viewer.resources.number_text import parse_numbers

_HEADER = re.compile(rb"(?i)Frames\s*:?\s*(\d{1,18})\s+Frame\s*Time\s*:?\s*([-+.,\de]+)\s*")
_WHERE = "MOTION"

Blocks = Iterable[bytes]


def add_motion(
    builder: ModelBuilder, joints: Sequence[Joint], blocks: Blocks, again: Callable[[], Blocks], *, listing: bool
) -> None:
    """`blocks` start at the word Frames, and `again` reads them anew. The clip takes the model's name."""
    frames, frame_time, body = _header(blocks)
    width = sum(len(joint.channels) for joint in joints)
    if not width:
        return
    body = chain([first := next(body)], body)
    if is_z_up(joints, first):
        builder.space = builder.space.with_up("+z")
    # A listed take keeps its text, in case the file goes. A long one's would outweigh its keys.
    held = list(body) if listing and frames <= LONG_TRACK else []

    def text() -> Blocks:
        return held or _header(again())[2]

    @cache
    def take() -> Take:
        found = Take(joints, frames)
        if _read_rows(text() if listing else body, width, found) != frames * width:
            _judge_count(text(), frames, found.frames, width, builder.report)
        return found

    waits = listing and _line_count(held or body) == frames  # a line for each frame bears the header out
    count = frames if waits else take().frames
    if not count:
        return
    step = float(parse_numbers(frame_time, "Frame Time")[0])
    if not 1e-6 <= step <= 1e6:
        builder.report.add("frame-time-repaired", _WHERE, f"a frame cannot last {step:g} s; 30 a second are played")
        step = 1 / DEFAULT_FPS

    def tracks() -> list[Track]:
        return take().tracks(step)

    fps = _frame_rate(step, count)
    if waits:
        moved = [node for node, joint in enumerate(joints) if joint.channels]
        builder.add_clip(builder.name, tracks, duration=(count - 1) * step, fps=fps, moved_nodes=moved)
    else:
        builder.add_clip(builder.name, tracks(), fps=fps)


def _header(blocks: Blocks) -> tuple[int, bytes, Iterator[bytes]]:
    """The number of frames, the frame time as written, and the blocks of rows."""
    rest = iter(blocks)
    first = next(rest, b"")
    if not (header := _HEADER.match(first)):
        raise ModelError(f"expected 'Frames:' and 'Frame Time:' with a number each; {REMEDY}", where=_WHERE)
    return int(header[1]), header[2], chain([first[header.end() :]], rest)


def _read_rows(blocks: Blocks, width: int, take: Take) -> int:
    """Gives the take each whole row, wherever lines end. Returns how many numbers there were."""
    left: Floats = np.empty(0)
    count = 0
    for block in _cut_after(b" \t\r\n", blocks):
        numbers = parse_numbers(block, _WHERE)
        count += len(numbers)
        limits.check("keys", count // 3, _WHERE)
        numbers = np.concatenate([left, numbers])
        rows, left = np.split(numbers, [len(numbers) - count % width])
        if len(rows):
            take.add(rows.reshape(-1, width))
    return count


def _cut_after(marks: bytes, blocks: Blocks) -> Iterator[bytes]:
    """The same text, in blocks that each end with one of some characters, or with the text."""
    waiting: list[bytes] = []
    for block in blocks:
        if end := max(map(block.rfind, marks)) + 1:
            yield b"".join([*waiting, block[:end]])
            waiting = []
        waiting.append(block[end:])
    yield b"".join(waiting)


def _line_count(blocks: Blocks) -> int:
    """Without the empty lines at the end."""
    lines, ends = 1, 0
    for block in blocks:
        if filled := block.rstrip():
            lines = ends + filled.count(b"\n") + 1
        ends += block.count(b"\n")
    return lines


def _judge_count(blocks: Blocks, frames: int, found: int, width: int, report: Report) -> None:
    """Only the last row may be short: after any other, values would land on the wrong joints."""
    lines = (line for block in _cut_after(b"\r\n", blocks) for line in block.rstrip(b"\0\x1a").splitlines())
    lengths = [length for line in lines if (length := len(line.split()))]
    for row, length in enumerate(lengths, 1):
        if length > width or (length < width and row < len(lengths)):
            message = f"it has {length} values, but the joints have {width} channels; {REMEDY}"
            raise ModelError(message, where=f"row {row:,} of {_WHERE}")
    # Writers often count one frame too many. Any more, and part of the take is lost.
    lost = found < frames - 1 or not found
    message = f"{frames:,} frames are promised, but {found:,} are whole"
    report.add("frame-count-wrong", _WHERE, message, severity=None if lost else "warning")


def _frame_rate(step: float, frames: int) -> float:
    """Files round the frame time. The whole rate is meant, as long as it numbers every frame the same."""
    whole = round(1 / step)
    drift = (whole * step - 1) * frames
    return float(whole) if -0.25 < drift < 0.01 else 1 / step
