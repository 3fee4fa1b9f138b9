"""`rigscope fix`: a model with its faults repaired, as binary glTF."""

from __future__ import annotations

import argparse

from viewer.cli.batches import writing
from viewer.cli.commands.export import SUFFIX, save
from viewer.cli.options import common
from viewer.cli.output import files, findings, terminal
from viewer.resources.naming import shown


def add_arguments(parser: argparse.ArgumentParser) -> None:
    writing.add_arguments(parser, [SUFFIX], f"a {SUFFIX} file")
    common.add_json(parser)
    meaning = "repair only this finding, even where it is only info; may be repeated"
    parser.add_argument("--only", metavar="CODE", type=_codes, action="extend", help=meaning)
    parser.add_argument("--max-influences", metavar="N", type=common.positive, help="keep so many joints on one vertex")


def run(args: argparse.Namespace) -> int:
    return writing.write(args, _fix_one, SUFFIX)


def _codes(text: str) -> list[str]:
    from viewer.editing.fixing import repairable

    try:
        return repairable(code.strip().lower() for code in text.split(","))
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def _fix_one(args: argparse.Namespace) -> int:
    from viewer.analysis.checks import check
    from viewer.editing.fixing import influence_budget, is_wanted, repair_all
    from viewer.editing.spelling import spell

    with files.reading() as inputs:
        model = common.load(args.model, args)
        model.prepare()
    files.check_output(args, inputs)
    budget = influence_budget(args.only, args.max_influences)
    fixed, changes, refused = repair_all(model, args.only, budget)
    found = check(fixed, max_influences=budget)
    left = [finding for finding in found if finding.severity != "info" or is_wanted(finding, args.only)]
    losses = save(fixed, args.output)
    if args.json:
        written = {"file": shown(args.model), "entry": args.entry, "output": shown(args.output)}
        done = [{"code": change.code, "edit": spell(change.edit), "message": change.message} for change in changes]
        reasons = [{"edit": spell(one.edit), "message": one.message} for one in refused]
        rest = {"not_repaired": findings.records(left), "refused": reasons, "losses": findings.records(losses)}
        terminal.write_json({**written, "changes": done, **rest})
        return 0
    lines = [f"repaired {change.code}: {change.message}" for change in changes]
    lines += [f"not repaired {findings.line(one)}" for one in left]
    lines += [f"refused {spell(one.edit)}: {one.message}" for one in refused]
    if args.guard is None:
        terminal.write([*(lines or ["Nothing to repair."]), f"Wrote {args.output}"])
    else:  # a batch passes on each model's notes, under its name
        for line in lines:
            terminal.note(line)
    findings.note_each(losses)
    return 0
