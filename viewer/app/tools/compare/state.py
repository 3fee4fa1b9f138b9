"""What is being compared, and how the second side keeps in step with the first."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from viewer.app.shell.commands import show_tab
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.app.tools.clip_grid.tool import GridState
from viewer.model import Clip
from viewer.model.name_matching import labels

if TYPE_CHECKING:
    from viewer.analysis.diff import Diff

Timing = Literal["phase", "time"]
_LIKE_SIZES = 2.5  # figures that differ by more would not both fit one camera


@dataclass
class Comparison:
    wanted: Path | None = None  # chosen, and not yet being read
    file: Document | None = None
    with_previous: bool = False  # in place of a file, whatever the latest reload replaced
    ghost: bool = True  # unless they are side by side
    other: Document | None = None  # the old side of `result`; the open document is the new side
    result: Diff | None = None  # None while it is being worked out

    side_by_side: bool = False  # on the right is `other`, or else the performer again
    clip: str | None = None  # the right side's; None is the one that matches the left side's
    timing: Timing = "phase"
    same_size: bool | None = None  # None leaves it to `scale_between`


def compare_clip(state: State, index: int | None) -> None:
    """Put one of the performer's clips on the right. None is the one after the current."""
    if state.performer is None:
        return
    clips, current = state.performer.model.clips, state.playback.clip
    if index is None and len(clips):
        index = 0 if current is None else (current + 1) % len(clips)
    label = None if index is None else labels(clips)[index]
    state.put(Comparison(side_by_side=True, clip=label, timing=state.of(Comparison).timing))
    state.of(GridState).open = False
    show_tab(state, "compare")


def time_in_step(seconds: float, left_duration: float, right: Clip | None, timing: Timing) -> float:
    """The right side's time. In phase, both start and end together; by time, a shorter one holds its last frame."""
    if right is None:
        return 0.0
    if timing == "phase" and left_duration > 0:
        seconds *= right.duration / left_duration
    return min(seconds, right.duration)


def scale_between(left: Document, right: Document, same_size: bool | None) -> tuple[float, bool]:
    """The right side's units to one of the left's, and whether that is by their figures' sizes, not their units."""
    ours, theirs = left.model.space.metres_per_unit, right.model.space.metres_per_unit
    real, by_size = ours / theirs if ours and theirs else 1.0, right.figure.size / left.figure.size
    if same_size is None:
        same_size = not 1 / _LIKE_SIZES <= by_size / real <= _LIKE_SIZES
    return by_size if same_size else real, same_size
