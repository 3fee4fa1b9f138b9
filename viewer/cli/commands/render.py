"""`rigscope render`: a pose as a picture, or a clip as a film."""

from __future__ import annotations

import argparse
import re
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.cli.batches import writing
from viewer.cli.options import common, objects, scene
from viewer.cli.output import files, films, findings, pictures, terminal
from viewer.cli.output.failures import CommandError

if TYPE_CHECKING:
    from viewer.filming.film import Film
    from viewer.model import Clip, RenderModel
    from viewer.scene.description import SceneDescription

FPS_RANGE = (1, 240)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    kinds = "a .png, .jpg, .webp, .gif or .mp4 file, or numbered frames such as walk_####.png"
    writing.add_arguments(parser, films.SUFFIXES, kinds)
    moment = parser.add_mutually_exclusive_group()
    moment.add_argument(
        "--time",
        metavar="SECONDS",
        type=common.number,
        help="how far into the clip; the default is 0, or an effect's fullest moment",
    )
    moment.add_argument("--frame", metavar="N", type=common.number, help="a frame number, as the timeline shows it")
    moment.add_argument("--frames", metavar="FIRST-LAST", type=_span, help="film only these frames of the clip")
    parser.add_argument("--stamp", action="store_true", help="burn in the clip's name and the frame number")
    film = parser.add_argument_group("film")
    film.add_argument("--turntable", action="store_true", help="go once round the model, in about four seconds")
    film.add_argument("--fps", type=_fps, help="frames a second; the default is the clip's own rate, or 30")
    scene.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    suffix = ".gif" if _asks_for_film(args) else ".png"  # for a plain folder
    output = writing.completed(args.output, suffix)
    scene.look_settings(args, output)  # options that clash are refused once, not for each model
    if _asks_for_film(args) and output.suffix.lower() in (".jpg", ".jpeg"):
        raise CommandError(f"a {output.suffix} file cannot hold a film; write a .gif, .webp, .mp4 or .png")
    if args.turntable and args.through is not None:
        raise CommandError("--turntable moves the camera, so it cannot look through --camera; leave one out")
    return writing.write(args, _render_one, suffix)


def _asks_for_film(args: argparse.Namespace) -> bool:
    return bool(args.turntable or args.fps or args.frames)


def _render_one(args: argparse.Namespace) -> int:
    from viewer.gpu import GraphicsError
    from viewer.resources.films import FilmError, FilmTooLong

    try:
        return _render(args)
    except FilmTooLong as error:
        raise CommandError(f"{error}; film a part with --frames FIRST-LAST, or lower --fps") from error
    except (FilmError, GraphicsError) as error:
        raise CommandError(str(error)) from error


def _render(args: argparse.Namespace) -> int:
    from viewer.filming import film, room
    from viewer.filming.offscreen import OffscreenScene

    with files.reading() as inputs:
        read = common.reader(args)
        saved = common.saved_scene(args.model, args, read)
        description = scene.describe(args, objects.part_test(read), saved)
        offscreen = OffscreenScene(description if saved else _with_clips(description, read), read)
    playhead = description.time if saved else None
    model, clip = offscreen.performer.model, offscreen.performer.instance.clip
    reel = _film(model, clip, args.output, args, playhead)
    is_series = reel is not None and films.is_series(args.output)
    if not is_series:
        files.check_output(args, inputs)
    if reel is not None:
        room.check(offscreen, reel, args.resolution, args.output)
    moments = reel or film.held(_moment(model, clip, args, playhead), 1, turntable=False)
    with closing(film.frames(offscreen, moments, args.resolution, stamped=args.stamp)) as frames:
        if reel is None:
            pictures.save(next(frames), args.output)
        elif is_series:
            films.save_series(frames, len(reel.times), args.output, args.guard or files.Guard(args.overwrite), inputs)
        else:
            films.save(frames, reel.fps, args.output)
    findings.note_faults((one.model for one in offscreen.scene.objects), "drawn")
    return 0


def _film(
    model: RenderModel, clip: Clip | None, output: Path, args: argparse.Namespace, playhead: float | None
) -> Film | None:
    """None if a picture is wanted. A WebP can be either, and is a film when there is a clip to play."""
    from viewer.filming import film
    from viewer.resources.films import GIF_MAX_FPS

    unasked = args.time is None and args.frame is None
    plays = unasked and clip is not None and clip.duration > 0
    if not (_asks_for_film(args) or films.is_film(output) or (plays and output.suffix.lower() == ".webp")):
        return None
    fps = args.fps or film.natural_fps(clip)
    if fps > GIF_MAX_FPS and output.suffix.lower() == ".gif":
        terminal.note(f"a GIF plays at most {GIF_MAX_FPS} frames a second, so that rate is used")
        fps = GIF_MAX_FPS
    if plays and clip is not None:
        return film.playing(model, clip, fps, turntable=args.turntable, span=args.frames)
    if args.frames:
        raise CommandError("--frames needs a clip that moves; choose one with --clip, or leave it out")
    turntable = args.turntable or (unasked and args.through is None)  # nothing else would move
    return film.held(_moment(model, clip, args, playhead), fps, turntable=turntable)


def _fps(text: str) -> float:
    if not FPS_RANGE[0] <= (fps := common.number(text)) <= FPS_RANGE[1]:
        raise argparse.ArgumentTypeError(f"expected a rate from {FPS_RANGE[0]} to {FPS_RANGE[1]}, not {text!r}")
    return fps


def _span(text: str) -> tuple[int, int]:
    found = re.fullmatch(r"(-?\d{1,9})-(-?\d{1,9})", text.strip())
    if found is None or int(found[1]) > int(found[2]):
        raise argparse.ArgumentTypeError(f"expected a first and a last frame, such as 10-40, not {text!r}")
    return int(found[1]), int(found[2])


def _with_clips(description: SceneDescription, read: common.Reader) -> SceneDescription:
    """MODEL plays its first clip if it has no default."""
    from viewer.model.name_matching import labels
    from viewer.scene.evaluation import edited

    first = description.objects[0]
    model = edited(read(first.source), first).model
    if first.clip is None and model.default_clip is None and len(model.clips):
        return description.changed(first.name, clip=labels(model.clips)[0])
    return description


def _moment(model: RenderModel, clip: Clip | None, args: argparse.Namespace, playhead: float | None) -> float:
    """`playhead` is a workspace's."""
    from viewer.animation import telling_time

    if args.time is not None or args.frame is not None:
        return _time(model, clip, args.time, args.frame)
    return telling_time(model, clip) if playhead is None else playhead


def _time(model: RenderModel, clip: Clip | None, time: float | None, frame: float | None) -> float:
    if clip is None:
        if (time or frame) and not len(model.clips):
            terminal.note("the model has no clips, so its rest pose is drawn")
        return 0.0
    if frame is not None:
        inside = clip.first_frame <= frame <= clip.last_frame
        time = (frame - clip.first_frame) / clip.fps
    else:
        time = time or 0.0
        inside = 0 <= time <= clip.duration + 1e-3  # durations are printed to the millisecond
    if not inside:
        terminal.note(
            f"{clip.name!r} lasts {clip.duration:.3f} s, frames {clip.first_frame}-{clip.last_frame}, "
            f"so its {'start' if time < 0 else 'end'} is drawn"
        )
    return min(max(time, 0.0), clip.duration)
