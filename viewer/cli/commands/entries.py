"""`rigscope entries`: what `--entry` can pick."""

import argparse
from pathlib import Path

from viewer.cli.options import common
from viewer.cli.output import terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", type=Path, help="an archive, a game's folder or a model")
    common.add_searching(parser)
    common.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from viewer.loading import entries

    names = entries(args.path, search_paths=common.search_paths(args), encoding=args.encoding)
    if args.json:
        terminal.write_json({"file": str(args.path), "entries": names})
    elif names:
        terminal.write(names)
    else:
        terminal.note(f"{args.path} has no entries")
    return 0
