"""`rigscope export`: any model, with what it carries and wears, as binary glTF."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.cli.batches import writing
from viewer.cli.options import common, objects, workspace
from viewer.cli.output import files, findings, terminal
from viewer.resources.naming import shown

if TYPE_CHECKING:
    from viewer.compose.combiner import Combiner
    from viewer.model import Finding, RenderModel

SUFFIX = ".glb"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    writing.add_arguments(parser, [SUFFIX], f"a {SUFFIX} file")
    common.add_json(parser)
    parser.add_argument("--pose-clip", metavar="NAME", help="add the pose, with what --hold holds, as a clip")
    objects.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    return writing.write(args, _export_one, SUFFIX)


def is_glb(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save(thing: RenderModel | Combiner, path: Path) -> list[Finding]:
    """Returns what glTF could not hold."""
    from viewer.export import export_glb

    with files.writing(path):
        return export_glb(thing, path)


def _export_one(args: argparse.Namespace) -> int:
    from viewer.scene.evaluation import realize

    with files.reading() as inputs:
        read = common.reader(args)
        saved = workspace.saved_scene(args, read)
        scene = realize(objects.describe(args, objects.part_test(read), saved), read)
        models = [one.model for one in scene.objects]
        for model in models:
            model.prepare()
    files.check_output(args, inputs)
    losses = save(scene.to_model(pose_clip=args.pose_clip), args.output)
    if args.json:
        noticed = (finding for model in dict.fromkeys(models) for finding in model.report.findings)
        written = {"file": shown(args.model), "entry": args.entry, "output": shown(args.output)}
        found = {"losses": findings.records(losses), "findings": findings.records(noticed)}
        terminal.write_json(written | found)
    else:
        terminal.write([f"Wrote {args.output}"])
        findings.note_each(losses)
        findings.note_faults(models, "exported")
    return 0
