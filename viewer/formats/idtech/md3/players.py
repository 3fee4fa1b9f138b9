"""Quake III players: legs, torso and head on each other's tags, with the clips of `animation.cfg`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from viewer.formats.contract import Request
from viewer.formats.idtech.md3.parts import Part
from viewer.model import ModelBuilder, ModelError
from viewer.resources.text import decode_text

# Each part, and the tag of the one before that it hangs on.
PARTS = (("lower", ""), ("upper", "tag_torso"), ("head", "tag_head"))
CONFIG = "animation.cfg"

# Rows are known by their position. Those from the 26th on came with Team Arena.
_ROWS = (
    "BOTH_DEATH1 BOTH_DEAD1 BOTH_DEATH2 BOTH_DEAD2 BOTH_DEATH3 BOTH_DEAD3 "
    "TORSO_GESTURE TORSO_ATTACK TORSO_ATTACK2 TORSO_DROP TORSO_RAISE TORSO_STAND TORSO_STAND2 "
    "LEGS_WALKCR LEGS_WALK LEGS_RUN LEGS_BACK LEGS_SWIM LEGS_JUMP LEGS_LAND LEGS_JUMPB LEGS_LANDB "
    "LEGS_IDLE LEGS_IDLECR LEGS_TURN "
    "TORSO_GETFLAG TORSO_GUARDBASE TORSO_PATROL TORSO_FOLLOWME TORSO_AFFIRMATIVE TORSO_NEGATIVE"
)
_ROW = re.compile(r"\s*(\d{1,9})\s+(-?\d{1,9})\s+(-?\d{1,9})\s+(\d{1,9}(?:\.\d*)?)")


class Run(NamedTuple):
    frames: range
    fps: float
    looping: int  # how many of the last frames the game repeats


def parse_config(text: str) -> dict[str, Run]:
    """By clip name, in frames of the part that plays it."""
    lines = re.sub(r"(?s)//[^\r\n]*|/\*.*?\*/", "", text).splitlines()
    rows = dict(zip(_ROWS.split(), filter(None, map(_ROW.match, lines)), strict=False))
    # The file numbers the frames of one whole figure, but the legs' file lacks the torso's.
    skipped = int(rows["LEGS_WALKCR"][1]) - int(rows["TORSO_GESTURE"][1]) if "LEGS_WALKCR" in rows else 0
    runs = {}
    for name, row in rows.items():
        first, count = int(row[1]) - (skipped if name.startswith("LEGS") else 0), int(row[2])
        frames = range(first, first + max(abs(count), 1))
        runs[name] = Run(frames[::-1] if count < 0 else frames, float(row[4]) or 1.0, int(row[3]))
    return runs


def read_config(request: Request) -> dict[str, Run]:
    file = request.resolver.find("animation", [".cfg"])
    if file is None:
        request.resolver.miss("companion-missing", CONFIG, request.resource.name)
        return {}
    try:
        runs = parse_config(decode_text(file.read()))
    except ModelError as error:
        request.builder.report.add("companion-unreadable", CONFIG, str(error))
        return {}
    if "LEGS_TURN" not in runs:
        message = f"expected 25 rows of first frame, count, looping frames and rate, found {len(runs)}"
        request.builder.report.add("companion-unreadable", CONFIG, message)
    return runs


def add_clips(builder: ModelBuilder, runs: dict[str, Run], legs: Part, torso: Part) -> None:
    """A clip of one half holds the other half standing."""
    for name, run in runs.items():
        played = [
            (legs, _held(runs, "LEGS_IDLE", legs) if name.startswith("TORSO") else run.frames),
            (torso, _held(runs, "TORSO_STAND", torso) if name.startswith("LEGS") else run.frames),
        ]
        if not all(_fits(frames, part) for part, frames in played):
            message = f"frames {run.frames[0]} to {run.frames[-1]} are not all in the model; correct {CONFIG}"
            builder.report.add("clip-dropped", name, message)
            continue
        if 0 < run.looping < len(run.frames):
            message = f"the game repeats only the last {run.looping} of its {len(run.frames)} frames; here all repeat"
            builder.report.add("loop-ignored", name, message)
        tracks = [track for part, frames in played for track in part.tracks(frames, run.fps)]
        clip = builder.add_clip(name, tracks, duration=(len(run.frames) - 1) / run.fps, fps=run.fps)
        if name == "LEGS_IDLE":
            builder.default_clip = clip


def _held(runs: dict[str, Run], name: str, part: Part) -> Sequence[int]:
    return runs[name].frames[:1] if name in runs and _fits(runs[name].frames[:1], part) else [0]


def _fits(frames: Sequence[int], part: Part) -> bool:
    return all(0 <= frame < part.frame_count for frame in (frames[0], frames[-1]))
