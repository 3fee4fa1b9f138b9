"""`rigscope export`: any model as binary glTF."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.cli.batches import writing
from viewer.cli.options import common
from viewer.cli.output import files, findings, overwriting, terminal
from viewer.resources.naming import shown

if TYPE_CHECKING:
    from viewer.compose.combiner import Combiner
    from viewer.model import Finding, RenderModel

SUFFIX = ".glb"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    writing.add_arguments(parser, [SUFFIX], f"a {SUFFIX} file")
    common.add_json(parser)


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
    with files.reading() as inputs:
        model = common.load(args.model, args)
        model.prepare()
    overwriting.check_output(args, inputs)
    losses = save(model, args.output)
    if args.json:
        written = {"file": shown(args.model), "entry": args.entry, "output": shown(args.output)}
        found = {"losses": findings.records(losses), "findings": findings.records(model.report.findings)}
        terminal.write_json(written | found)
    else:
        terminal.write([f"Wrote {args.output}"])
        findings.note_each(losses)
        findings.note_faults(model.report, "exported")
    return 0
