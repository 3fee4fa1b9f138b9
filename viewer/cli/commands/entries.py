"""`rigscope entries`: what `--entry` can pick."""

import argparse
import sys
from pathlib import Path

from viewer.cli.options import common
from viewer.cli.output import terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", type=Path, help="an archive, a game's folder or a model")
    common.add_searching(parser)
    parser.add_argument(
        "--long", action="store_true", help="give each blueprint's kind and display name in a pipe or a file too"
    )
    common.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from viewer.loading import entries
    from viewer.loading.titles import entry_titles

    searched = common.search_paths(args)
    names = entries(args.path, search_paths=searched, encoding=args.encoding)
    titles = entry_titles(args.path, searched, args.encoding)
    if args.json:
        blueprints = [{"entry": entry, **title._asdict()} for entry, title in titles.items()]
        terminal.write_json({"file": str(args.path), "entries": names} | ({"blueprints": blueprints} if titles else {}))
    elif titles and (args.long or (sys.stdout and sys.stdout.isatty())):  # a script reads one name to a line
        width = max(map(len, titles))
        rows = {entry: f"{entry:{width}}  {kind:9}  {name}".rstrip() for entry, (kind, name) in titles.items()}
        terminal.write(rows.get(name, name) for name in names)
    elif names:
        terminal.write(names)
        if titles:
            terminal.note("--long adds the kinds and display names of the blueprints")
    else:
        terminal.note(f"{args.path} has no entries")
    return 0
