"""Expands `*` and `?` in the paths of a command line, which the shells of Windows leave to the program."""

import argparse
import glob
import os
from itertools import islice
from pathlib import Path

from viewer.cli.options.common import existing_path, lender_path


def expand(words: list[str], parser: argparse.ArgumentParser) -> list[str]:
    """Patterns become their matches, in operands and in the path options that may be repeated.

    Any other option's value, such as an output or a clip's name, stays as it is.
    """
    actions = {flag: action for action in parser._actions if action.nargs != 0 for flag in action.option_strings}
    expanded: list[str] = []
    remaining = iter(words)
    for word in remaining:
        flag, attached, value = word.partition("=")
        if word == "--":
            expanded += [word, *(path for operand in remaining for path in _matches(operand) or [operand])]
        elif flag in actions:
            following = [] if attached else list(islice(remaining, 1))
            paths = _matches(value or "".join(following)) if _takes_paths(actions[flag]) else []
            expanded += [f"{flag}={path}" for path in paths] or [word, *following]
        else:
            expanded += [word] if word.startswith("-") else _matches(word) or [word]
    return expanded


def _takes_paths(action: argparse.Action) -> bool:
    return isinstance(action, argparse._AppendAction) and action.type in (Path, existing_path, lender_path)


def _matches(word: str) -> list[str]:
    """Empty unless the word is a pattern. A name that exists is none, whatever characters it has."""
    if not ("*" in word or "?" in word) or os.path.lexists(word):
        return []
    pattern = word.replace("[", "[[]")  # brackets are common in names, and no wildcard on Windows
    paths = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207 (Path.glob takes no absolute pattern)
    return [f".{os.sep}{path}" if path.startswith("-") else path for path in paths]
