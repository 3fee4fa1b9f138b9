"""The arguments that the commands share."""

from __future__ import annotations

import argparse
import os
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
        type=_existing_path,
        action="append",
        default=[],
        help="also look here for textures and other companion files; may be repeated",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def load(path: Path, args: argparse.Namespace) -> RenderModel:
    from viewer import loading

    return loading.load(path, entry=args.entry, search_paths=args.search)


def _existing_path(text: str) -> Path:
    if not os.access(text, os.F_OK):
        raise argparse.ArgumentTypeError(f"{text!r} does not exist")
    return Path(text)
