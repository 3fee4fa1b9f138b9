"""`rigscope formats`: what opens."""

import argparse

from viewer.cli.options import common
from viewer.cli.output import terminal


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_json(parser)


def run(args: argparse.Namespace) -> int:
    from viewer.loading.registry import FORMATS
    from viewer.resources.archives.kinds import CONTAINERS

    groups = {
        "formats": [(row.name, row.extensions) for row in FORMATS],
        "archives": [(row.name, row.extensions) for row in CONTAINERS],
    }
    listed = {title: sorted(rows, key=lambda row: row[0].casefold()) for title, rows in groups.items()}
    if args.json:
        terminal.write_json(
            {title: [{"name": name, "extensions": ends} for name, ends in rows] for title, rows in listed.items()}
        )
        return 0
    for title, rows in listed.items():
        terminal.write([title.capitalize(), *terminal.table([(name, " ".join(ends)) for name, ends in rows], "<<"), ""])
    terminal.write(["A file is told by its content, so it opens under any extension."])
    return 0
