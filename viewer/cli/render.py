"""`rigscope render`: one pose as a picture."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from viewer.cli import choosing, options, pictures, shot_options, terminal

if TYPE_CHECKING:
    from viewer.model import Clip, RenderModel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=pictures.picture_path, required=True, help="a .png, .jpg or .webp file"
    )
    parser.add_argument("--clip", help="a clip's name or number; without it, the one that the window would play")
    moment = parser.add_mutually_exclusive_group()
    moment.add_argument(
        "--time",
        metavar="SECONDS",
        type=options.number,
        help="how far into the clip; the default is 0, or an effect's fullest moment",
    )
    moment.add_argument("--frame", metavar="N", type=options.number, help="a frame number, as the timeline shows it")
    shot_options.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    shot = shot_options.shot(args, args.output)
    model = options.load(args.model, args)
    clip = _clip(model, args.clip)
    unasked = args.time is None and args.frame is None
    time = _telling_time(model, clip) if unasked else _time(clip, args.time, args.frame)
    pictures.save(pictures.draw(model, clip, time, shot), args.output)
    # A grey texture or a lost part should not pass unexplained.
    if codes := [finding.code for finding in model.report.findings if finding.severity != "info"]:
        terminal.note(f"drawn despite {', '.join(codes)}; `rigscope report` has the details")
    return 0


def _clip(model: RenderModel, wanted: str | None) -> Clip | None:
    if wanted is None:
        return model.default_clip or next(iter(model.clips), None)
    return model.clips[choosing.position("clip", wanted, [clip.name for clip in model.clips])]


def _telling_time(model: RenderModel, clip: Clip | None) -> float:
    from viewer.animation import telling_time

    return telling_time(model, clip)


def _time(clip: Clip | None, time: float | None, frame: float | None) -> float:
    if clip is None:
        if time or frame:
            terminal.note("the model has no clips, so its rest pose is drawn")
        return 0.0
    last_frame = clip.first_frame + clip.frame_count
    if frame is not None:
        inside = clip.first_frame <= frame <= last_frame
        time = (frame - clip.first_frame) / clip.fps
    else:
        time = time or 0.0
        inside = 0 <= time <= clip.duration + 1e-3  # durations are printed to the millisecond
    if not inside:
        terminal.note(
            f"{clip.name!r} lasts {clip.duration:.3f} s, frames {clip.first_frame}-{last_frame}, "
            f"so its {'start' if time < 0 else 'end'} is drawn"
        )
    return min(max(time, 0.0), clip.duration)
