"""`rigscope diff`: what changed between two models. Exits 1 if anything did, and 2 if it could not tell."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.cli.options import common
from viewer.cli.output import terminal
from viewer.words import counted

if TYPE_CHECKING:
    from viewer.analysis.diff import Diff


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", type=Path, help="the old model, whose axes and units are used")
    parser.add_argument("b", metavar="B", type=Path, help="the new model, in any format")
    parser.add_argument(
        "--tolerance",
        metavar="DISTANCE",
        type=_distance,
        help="in A's units, the most that still counts as equal; 1/10,000 of its size if left out",
    )
    parser.add_argument("--clip", metavar="NAME", help="compare this clip and no other; a number works too")
    common.add_loading(parser)
    common.add_json(parser)


def run(args: argparse.Namespace) -> int:
    found = _compare(args)
    if args.json:
        terminal.write_json({"a": str(args.a), "b": str(args.b), "same": not found.changes, **asdict(found)})
    else:
        terminal.write(_lines(found))
    return int(bool(found.changes))


def _compare(args: argparse.Namespace) -> Diff:
    from viewer.analysis.diff import diff
    from viewer.model.name_matching import labels

    a, b = common.load(args.a, args), common.load(args.b, args)
    clip = args.clip
    if clip is not None and clip not in b.clips:
        clip = labels(a.clips).index(clip)
    return diff(a, b, tolerance=args.tolerance, clip=clip)


def _lines(found: Diff) -> list[str]:
    within = f"{found.tolerance:.3g} {found.unit}"
    if not found.changes:
        return [f"No differences beyond {within}."]
    lines = [f"{counted(len(found.changes), 'difference')} beyond {within}:"]
    lines += terminal.table([(change.kind, change.name, change.detail) for change in found.changes], "<<<")
    if gap := found.largest:
        scaled = f", scaled by {gap.scale:.1%}" if gap.scale >= 0.001 else ""
        amount = f"{gap.distance:.4g} {found.unit} and {gap.degrees:.1f}°{scaled}"
        lines.append(f"Largest difference in pose: {amount}, {gap}")
    return lines


def _distance(text: str) -> float:
    if (value := common.number(text)) < 0:
        raise argparse.ArgumentTypeError(f"expected a distance of 0 or more, not {text!r}")
    return value
