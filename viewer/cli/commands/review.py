"""`rigscope review`: every clip in one HTML page, to scrub and take notes on."""

from __future__ import annotations

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.cli.batches.progress import progress
from viewer.cli.options import common, objects, scene
from viewer.cli.output import files, findings, terminal
from viewer.cli.output.failures import CommandError
from viewer.resources.naming import shown

if TYPE_CHECKING:
    from viewer.scene.description import SceneDescription
    from viewer.scene.notes import Review


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("models", metavar="MODEL", type=Path, nargs="+", help="a model or a workspace; several share the page")
    page = partial(files.path_ending, files.PAGE_SUFFIXES)
    add("-o", "--output", metavar="FILE", type=page, required=True, help="a .html file")
    add("--only", metavar="CLIP", action="append", default=[], help="leave the other clips out; may be repeated")
    add("--max-frames", metavar="N", type=common.positive, help="thin the clips to fit so many; the default is 2400")
    common.add_loading(parser)
    scene.add_arguments(parser)
    parser.set_defaults(resolution=None, time=None)


def run(args: argparse.Namespace) -> int:
    from viewer.filming import sharing
    from viewer.gpu import GraphicsError
    from viewer.resources.films import FilmError
    from viewer.words import counted

    with files.reading() as inputs:
        read = common.reader(args)
        scenes = [_scene(path, args, read) for path in dict.fromkeys(args.models)]
        models = [read(one.source) for description, _ in scenes for one in description.objects]
        for model in models:
            model.prepare()
    files.refuse_input(args.output, inputs)
    with files.writing(args.output), progress(100, sys.stderr) as advance:
        told = 0

        def tell(share: float) -> None:
            nonlocal told
            while told < int(share * 100):
                told += 1
                advance(args.output.name)

        options = {
            "only": args.only,
            "size": args.resolution or sharing.SIZE,
            "max_frames": args.max_frames or sharing.MAX_FRAMES,
        }
        try:
            reels = sharing.write_page(scenes, args.output, read, tell, **options)
        except sharing.TooLongError as error:
            raise CommandError(f"{error}; choose clips with --only CLIP, or raise --max-frames") from error
        except (FilmError, GraphicsError) as error:
            raise CommandError(str(error)) from error
    megabytes = args.output.stat().st_size / 1e6
    terminal.write([f"Wrote {shown(args.output)}: {counted(len(reels), 'clip')}, {megabytes:.1f} MB"])
    if thinned := [reel.step for reel in reels if reel.step > 1]:
        terminal.note(
            f"{counted(len(thinned), 'clip')} thinned to fit, to as little as 1 frame in {max(thinned)}; "
            "for every frame, choose clips with --only CLIP, or raise --max-frames"
        )
    findings.note_faults(models, "drawn")
    return 0


def _scene(path: Path, args: argparse.Namespace, read: common.Reader) -> tuple[SceneDescription, Review]:
    from viewer.scene.notes import Review

    opened = common.opened_workspace(path, args, read)
    given = argparse.Namespace(**vars(args), model=path)
    description = scene.describe(given, objects.part_test(read), opened.description if opened else None)
    if opened is not None:
        return description, opened.review
    return replace(description, overlays=replace(description.overlays, shadow=True)), Review()
