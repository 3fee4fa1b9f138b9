"""The arguments that the commands share."""

from __future__ import annotations

import argparse
import math
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from viewer.model import RenderModel


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", type=Path, help="the file to read")
    add_loading(parser)


def add_loading(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--entry", metavar="NAME", help="what to open in a file that holds several, such as a scene")
    parser.add_argument(
        "--search",
        metavar="DIR",
        type=existing_path,
        action="append",
        default=[],
        help="also look here for textures and other companion files; may be repeated",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def load(path: Path, args: argparse.Namespace) -> RenderModel:
    from viewer import loading

    return loading.load(path, entry=args.entry, search_paths=args.search)


def attach_signed_values(words: list[str]) -> list[str]:
    """`--up -z` as `--up=-z`, and `--view -30,10` likewise: argparse would take such values for options."""
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in ("--up", "--view") and re.match(r"-[\d.xyzXYZ]", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def number(text: str) -> float:
    try:
        if math.isfinite(value := float(text)):
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number, not {text!r}")


def existing_path(text: str) -> Path:
    if not os.access(text, os.F_OK):
        raise argparse.ArgumentTypeError(f"{text!r} does not exist")
    return Path(text)
