"""The `rigscope` command.

Each subcommand is a module with `add_arguments(parser)` and `run(args)`, imported only when it is named.
They import numpy and the rest inside `run`, so help and usage errors are immediate.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from viewer import __version__
from viewer.cli import failures, options, terminal

COMMANDS = {
    "tree": "print the hierarchy",
    "report": "print counts, clips, materials and findings",
    "entries": "list the models in an archive or install, or a file's scenes",
    "formats": "list the formats that open",
    "render": "write a picture or a film, with no display needed",
    "export": "write any model as binary glTF",
    "check": "find rig and animation faults in models, folders and archives",
    "diff": "print what changed between two models",
    "combine": "scatter copies whose detail falls with distance",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status. A usage error raises `SystemExit(2)`."""
    terminal.configure()
    try:
        try:
            return _run(list(sys.argv[1:] if argv is None else argv))
        finally:
            terminal.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141  # what a shell shows for any program whose reader has gone
    except Exception as error:
        failures.show(error)
        return 1


def _run(words: list[str]) -> int:
    if words and words[0] in COMMANDS:
        name = words.pop(0)
        parser = _parser(f"rigscope {name}", f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}.")
    else:
        name = "view"
        parser = _parser("rigscope", "Open a rigged model, scrub its clips and inspect every bone.")
        parser.usage = "rigscope [options] [MODEL ...]\n       rigscope COMMAND [options] MODEL"
        parser.epilog = "commands, each with its own --help:\n" + "\n".join(
            f"  {command:9}{purpose}" for command, purpose in COMMANDS.items()
        )
    command = import_module(f"viewer.cli.{name}")
    command.add_arguments(parser)
    status: int = command.run(parser.parse_intermixed_args(options.attach_signed_values(words)))
    return status


def _parser(program: str, description: str) -> argparse.ArgumentParser:
    # Abbreviations are off because a new option would change what an old one means.
    parser = argparse.ArgumentParser(
        program,
        description=description,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"rigscope {__version__}")
    return parser
