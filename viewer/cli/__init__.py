"""The `rigscope` command.

Each subcommand is a module with `add_arguments(parser)` and `run(args)`, imported only when it is named.
They import numpy and the rest inside `run`, so help and usage errors are immediate.
"""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from viewer import __version__
from viewer.cli.options import common, wildcards
from viewer.cli.output import failures, terminal
from viewer.resources.naming import Typed


class Command(NamedTuple):
    arguments: str
    purpose: str
    failure_status: int = 1  # 2 where 1 is a verdict on the models


COMMANDS = {
    "tree": Command("MODEL", "print the hierarchy"),
    "report": Command("MODEL", "print counts, clips, materials and findings"),
    "entries": Command("PATH", "list the models in an archive or install, or a file's scenes"),
    "formats": Command("", "list the formats that open"),
    "render": Command("MODEL -o FILE", "write a picture or a film, with no display needed"),
    "export": Command("MODEL -o FILE", "write any model as binary glTF"),
    "review": Command("MODEL ... -o FILE", "write every clip as one web page, to scrub and take notes on"),
    "check": Command("PATH ...", "find rig and animation faults in models, folders and archives", failure_status=2),
    "fix": Command("MODEL -o FILE", "repair what check finds, and write the result as binary glTF"),
    "diff": Command("A B", "print what changed between two models", failure_status=2),
    "combine": Command("STAGE ...", "scatter copies whose detail falls with distance"),
}
_WINDOW = Command(
    "[MODEL ...]\n       rigscope COMMAND [options] ...", "open a rigged model, scrub its clips and inspect every bone"
)


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status. A usage error raises `SystemExit(2)`."""
    terminal.configure()
    words = list(sys.argv[1:] if argv is None else argv)
    name = words.pop(0) if words and words[0] in COMMANDS else ""
    try:
        try:
            return _run(name, words)
        finally:
            terminal.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        return 141  # what a shell shows for any program whose reader has gone
    except Exception as error:
        failures.show(error)
        return COMMANDS.get(name, _WINDOW).failure_status


def _run(name: str, words: list[str]) -> int:
    args = parse(name, words)
    with args.typed.naming():
        status: int = _module(name).run(args)
    return status


def parse(name: str, words: list[str]) -> argparse.Namespace:
    """The arguments of the command `name`, which is empty for the window."""
    _module(name).add_arguments(parser := _parser(name))
    args = parser.parse_intermixed_args(wildcards.expand(common.attach_signed_values(words), parser))
    if regroup := vars(args).pop("regroup", None):
        regroup(args)
    later = (value for options in getattr(args, "later", ()) for value in options.values())
    args.typed = Typed.among([*vars(args).values(), *later])
    return args


def _module(name: str) -> ModuleType:
    return import_module(f"viewer.cli.commands.{name or 'view'}")


class _Parser(argparse.ArgumentParser):
    def _get_values(self, action: argparse.Action, arg_strings: list[str]) -> object:
        """Before Python 3.13, argparse drops the value of `--clip=--`, and gives an empty list."""
        if action.option_strings and action.nargs is None and arg_strings == ["--"]:
            self._check_value(action, value := self._get_value(action, "--"))
            return value
        return super()._get_values(action, arg_strings)


def _parser(name: str) -> argparse.ArgumentParser:
    arguments, purpose, _ = COMMANDS.get(name, _WINDOW)
    listed = (f"  {command:9}{row.purpose}" for command, row in COMMANDS.items())
    parser = _Parser(
        f"rigscope {name}".rstrip(),
        usage=f"%(prog)s [options] {arguments}".rstrip(),
        description=f"{purpose[0].upper()}{purpose[1:]}.",
        epilog=None if name else "\n".join(["commands, each with its own --help:", *listed]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,  # a new option would change what an old abbreviation means
    )
    parser.add_argument("--version", action="version", version=f"rigscope {__version__}")
    return parser
