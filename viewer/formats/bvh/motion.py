"""The MOTION section: a row of channel values for each frame."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from viewer.formats.bvh.hierarchy import Joint
from viewer.formats.contract import REMEDY
from viewer.maths import Floats, quaternions
from viewer.model import ModelBuilder, ModelError, Report, Track, limits
from viewer.model.clips import DEFAULT_FPS
from viewer.resources.number_text import parse_numbers

_HEADER = re.compile(r"(?i)Frames\s*:?\s*(\d{1,18})\s+Frame\s*Time\s*:?\s*([-+.,\de]+)\s*")
_WHERE = "MOTION"


def add_motion(builder: ModelBuilder, joints: Sequence[Joint], text: str, *, listing: bool) -> None:
    """`text` starts at the word Frames. The clip takes the model's name."""
    header = _HEADER.match(text)
    if not header:
        raise ModelError(f"expected 'Frames:' and 'Frame Time:' with a number each; {REMEDY}", where=_WHERE)
    frames, width = int(header[1]), sum(len(joint.channels) for joint in joints)
    if not width:
        return
    body = text[header.end() :]

    @cache
    def rows() -> Floats:
        return _rows(body, frames, width, builder.report)

    waits = listing and body.rstrip().count("\n") + 1 == frames  # a line for each frame bears the header out
    count = frames if waits else len(rows())
    if not count:
        return
    step = float(parse_numbers(header[2].encode(), "Frame Time")[0])
    if not 1e-6 <= step <= 1e6:
        builder.report.add("frame-time-repaired", _WHERE, f"a frame cannot last {step:g} s; 30 a second are played")
        step = 1 / DEFAULT_FPS

    def tracks() -> list[Track]:
        times, columns = np.arange(len(rows())) * step, iter(rows().T)
        with np.errstate(all="ignore"):  # the builder reports keys that are not finite
            return [track for node, joint in enumerate(joints) for track in _tracks(node, joint, columns, times)]

    fps = _frame_rate(step, count)
    if waits:
        moved = [node for node, joint in enumerate(joints) if joint.channels]
        builder.add_clip(builder.name, tracks, duration=(count - 1) * step, fps=fps, moved_nodes=moved)
    else:
        builder.add_clip(builder.name, tracks(), fps=fps)


def _rows(text: str, frames: int, width: int, report: Report) -> Floats:
    numbers = parse_numbers(text.encode(), _WHERE)
    found = len(numbers) // width
    limits.check("keys", len(numbers) // 3, _WHERE)
    if len(numbers) != frames * width:
        # Only the last row may be short: after any other, values would land on the wrong joints.
        lengths = [length for line in text.rstrip("\0\x1a").splitlines() if (length := len(line.split()))]
        for row, length in enumerate(lengths, 1):
            if length > width or (length < width and row < len(lengths)):
                message = f"it has {length} values, but the joints have {width} channels; {REMEDY}"
                raise ModelError(message, where=f"row {row:,} of {_WHERE}")
        # Writers often count one frame too many. Any more, and part of the take is lost.
        lost = found < frames - 1 or not found
        message = f"{frames:,} frames are promised, but {found:,} are whole"
        report.add("frame-count-wrong", _WHERE, message, severity=None if lost else "warning")
    return numbers[: found * width].reshape(found, width)


def _tracks(node: int, joint: Joint, columns: Iterator[Floats], times: Floats) -> Iterator[Track]:
    """Takes the joint's columns. A position replaces the offset, and the rotation named first is the outermost."""
    rests = {"position": joint.offset, "rotation": quaternions.IDENTITY, "scale": (1.0, 1.0, 1.0)}
    values: dict[str, Floats] = {
        kind: np.tile(rests[kind], (len(times), 1)) for kind in dict.fromkeys(kind for kind, _ in joint.channels)
    }
    for (kind, axis), column in zip(joint.channels, columns, strict=False):
        if kind == "rotation":
            turn = quaternions.from_axis_angle(np.eye(3)[axis], np.radians(column))
            values[kind] = quaternions.multiply(values[kind], turn)
        else:
            values[kind][:, axis] = column
    for kind, keys in values.items():
        yield Track(node, "translation" if kind == "position" else kind, times, keys)


def _frame_rate(step: float, frames: int) -> float:
    """Files round the frame time. The whole rate is meant, as long as it numbers every frame the same."""
    whole = round(1 / step)
    drift = (whole * step - 1) * frames
    return float(whole) if -0.25 < drift < 0.01 else 1 / step
