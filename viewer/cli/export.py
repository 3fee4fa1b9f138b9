"""`rigscope export`: any model as binary glTF."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.cli import batch, batch_output, options, pictures, report, terminal
from viewer.cli.failures import CommandError

if TYPE_CHECKING:
    from viewer.compose.combiner import Combiner
    from viewer.model import Finding, RenderModel
    from viewer.resources.footprint import Footprint

SUFFIX = ".glb"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_model(parser)
    parser.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=_output,
        required=True,
        help="a .glb file; for a folder or archive of models, a folder or a pattern such as out/{name}.glb",
    )
    options.add_json(parser)
    batch.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    return batch_output.write(args, _export_one, SUFFIX)


def is_glb(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def refuse_input(path: Path, inputs: Footprint) -> None:
    if inputs.includes(path):
        raise CommandError(f"{path} is among the inputs, and is never overwritten; give -o another name")


def save(thing: RenderModel | Combiner, path: Path) -> list[Finding]:
    """Returns what glTF could not hold."""
    from viewer.export import export_glb

    try:
        return export_glb(thing, path)
    except OSError as error:
        raise CommandError(f"cannot write {path}: {pictures.cause_and_remedy(error)}") from error


def note_losses(losses: list[Finding]) -> None:
    for loss in losses:
        times = f" ({loss.count:,} times)" if loss.count > 1 else ""
        terminal.note(": ".join(filter(None, (loss.code, loss.where, loss.message))) + times)


def _export_one(args: argparse.Namespace) -> int:
    from viewer.resources.footprint import Footprint

    inputs = Footprint()
    with inputs.recording():
        model = options.load(args.model, args)
        model.prepare()
    refuse_input(args.output, inputs)
    losses = save(model, args.output)
    faults = [finding for finding in model.report.findings if finding.severity != "info"]
    if args.json:
        written = {"file": str(args.model), "entry": args.entry, "output": str(args.output)}
        findings = {"losses": losses, "findings": model.report.findings}
        terminal.write_json(written | {key: list(map(report.finding_record, found)) for key, found in findings.items()})
        return 0
    terminal.write([f"Wrote {args.output}"])
    note_losses(losses)
    if faults:
        terminal.note(
            f"exported despite {', '.join(fault.code for fault in faults)}; `rigscope report` has the details"
        )
    return 0


def _output(text: str) -> Path:
    if is_glb(path := Path(text)) or (batch_output.is_many(path) and batch_output.NAME not in text):
        return path
    raise argparse.ArgumentTypeError(f"{text!r} must end in {SUFFIX}, or be a folder")
