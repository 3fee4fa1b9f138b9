"""`rigscope render`: one pose as a picture."""

from __future__ import annotations

import argparse
import math
import re
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.cli import options, pictures, terminal
from viewer.cli.failures import CommandError

if TYPE_CHECKING:
    from viewer.model import Clip, RenderModel


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument(
        "-o", "--output", metavar="FILE", type=_picture_path, required=True, help="a .png, .jpg or .webp file"
    )
    parser.add_argument("--clip", help="a clip's name or number; without it, the one that the window would play")
    moment = parser.add_mutually_exclusive_group()
    moment.add_argument("--time", metavar="SECONDS", type=_number, help="how far into the clip; the default is 0")
    moment.add_argument("--frame", metavar="N", type=_number, help="a frame number, as the timeline shows it")
    parser.add_argument(
        "--resolution",
        metavar="W,H",
        type=_resolution,
        default=pictures.DEFAULT_SIZE,
        help="in pixels; the default is {},{}".format(*pictures.DEFAULT_SIZE),
    )


def run(args: argparse.Namespace) -> int:
    model = options.load(args.model, args)
    clip = _clip(model, args.clip)
    time = _time(clip, args.time, args.frame)
    pixels = pictures.draw(model, clip, time, args.resolution, staged=not pictures.has_alpha(args.output))
    pictures.save(pixels, args.output)
    # A grey texture or a lost part should not pass unexplained.
    if codes := [finding.code for finding in model.report.findings if finding.severity != "info"]:
        terminal.note(f"drawn despite {', '.join(codes)}; `rigscope report` has the details")
    return 0


def _clip(model: RenderModel, wanted: str | None) -> Clip | None:
    if wanted is None:
        return model.default_clip or next(iter(model.clips), None)
    if wanted in model.clips or not (wanted.isdecimal() and len(model.clips)):
        return model.clips[wanted]
    if int(wanted) >= len(model.clips):
        raise CommandError(f"there is no clip {wanted}; they are numbered from 0 to {len(model.clips) - 1}")
    return model.clips[int(wanted)]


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


def _picture_path(text: str) -> Path:
    if Path(text).suffix.lower() not in pictures.FORMATS:
        raise argparse.ArgumentTypeError(f"{text!r} must end in one of {', '.join(pictures.FORMATS)}")
    return Path(text)


def _number(text: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number, not {text!r}")


def _resolution(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*0*([1-9]\d{0,8})\s*[,xX]\s*0*([1-9]\d{0,8})\s*", text)
    if match is None:
        raise argparse.ArgumentTypeError(f"expected a width and a height such as 1280,720, not {text!r}")
    return int(match[1]), int(match[2])
