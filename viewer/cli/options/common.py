"""The options for loading a model or a workspace, and the types of values that several options take."""

from __future__ import annotations

import argparse
import os
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from viewer.cli.output import findings, terminal

if TYPE_CHECKING:
    from viewer.animation.retarget.bone_map import BoneMap
    from viewer.model import RenderModel
    from viewer.scene.description import SceneDescription, Source
    from viewer.scene.workspace_files import OpenedWorkspace

Reader = Callable[["Source"], "RenderModel"]


def add_model(parser: argparse.ArgumentParser) -> None:
    meaning = "a file, an archive, a workspace, or a game's name for a model"
    parser.add_argument("model", metavar="MODEL", type=Path, help=meaning)
    add_loading(parser)


def add_loading(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--entry", metavar="NAME", help="which model of an archive, or scene of a file, to open")
    parser.add_argument(
        "--part",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="a part for the model to wear, such as a coat; may be repeated",
    )
    parser.add_argument(
        "--clips-from",
        metavar="PATH",
        type=lender_path,
        action="append",
        default=[],
        help="a file or folder whose clips to add, retargeted where they must be; may be repeated",
    )
    parser.add_argument(
        "--bone-map",
        metavar="FILE",
        type=bone_map,
        help="corrections for retargeting those clips, as the Retarget tab saves them; or the JSON itself",
    )
    parser.add_argument(
        "--own-translations", action="store_true", help="keep the model's own bone lengths under those clips"
    )
    parser.set_defaults(allowed_folders=())  # those whose models are meant, once a command has taken them apart
    add_searching(parser)


def add_searching(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--search",
        metavar="PATH",
        type=existing_path,
        action="append",
        default=[],
        help="a folder, archive or install to look in for models, textures and other files; may be repeated",
    )
    parser.add_argument(
        "--module",
        metavar="FILE",
        type=existing_path,
        help="look first in this Neverwinter Nights module and the haks it lists",
    )
    parser.add_argument(
        "--encoding",
        metavar="NAME",
        type=encoding,
        help="the code page of text that does not state its own, such as gbk, shift_jis or cp1251",
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def load(path: Path, args: argparse.Namespace) -> RenderModel:
    """One model. A workspace's objects are merged into one, as are parts that the model's format does not put on."""
    from viewer.loading import is_native_part
    from viewer.scene.description import SceneDescription, Source

    read = reader(args)
    saved = saved_scene(path, args, read)
    scene = saved or SceneDescription().added(Source(path, args.entry))
    first = scene.objects[0]
    source = with_loading(first.source, args)
    worn = [part for part in args.part if not is_native_part(read(replace(source, parts=())), part)]
    source = replace(source, parts=(*source.parts, *(part for part in args.part if part not in worn)))
    if not (saved or worn):
        return read(source)

    from viewer.scene.evaluation import realize

    scene = scene.changed(first.name, source=source)
    for part in worn:
        scene = scene.added(Source(part, encoding=args.encoding), parent=first.name, worn=True)
    return realize(scene, read).to_model()


def with_loading(source: Source, given: argparse.Namespace) -> Source:
    """With the options of `add_loading` on top, except `--part`."""
    return replace(
        source,
        **stated(entry=given.entry, encoding=given.encoding, bone_map=given.bone_map),
        clips_from=(*source.clips_from, *given.clips_from),
        own_translations=source.own_translations or given.own_translations,
    )


def stated(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def opened_workspace(path: Path, args: argparse.Namespace, read: Reader) -> OpenedWorkspace | None:
    """None if `path` is no workspace. Says what is left out. `read` is `reader(args)`."""
    from viewer.scene.workspace import is_workspace

    if not is_workspace(path):
        return None

    from viewer.scene.workspace_files import open_workspace
    from viewer.settings import Settings

    allowed = [*args.allowed_folders, *Settings().trusted_files(path)]
    workspace = open_workspace(path, read, search_paths(args), allowed)
    findings.note_each(workspace.findings)
    return workspace


def saved_scene(path: Path, args: argparse.Namespace, read: Reader) -> SceneDescription | None:
    """What the other options override, if `path` is a workspace."""
    workspace = opened_workspace(path, args, read)
    return None if workspace is None else workspace.description


def reader(args: argparse.Namespace) -> Reader:
    """Reads each source once, where the run may look."""
    from viewer.loading import load

    where = {"search_paths": search_paths(args), "allowed_folders": args.allowed_folders}
    return cache(lambda source: load(**vars(source), **where, dress=True))


def named_search_paths(args: argparse.Namespace) -> list[Path]:
    return [args.module, *args.search] if args.module else list(args.search)


def search_paths(args: argparse.Namespace) -> list[Path]:
    """Those on the command line, then those that the window has saved."""
    from viewer.settings import Settings

    settings = Settings()
    if settings.notice:
        terminal.note(settings.notice)
    return [*named_search_paths(args), *filter(os.path.exists, settings.paths("search_paths"))]


def attach_signed_values(words: list[str]) -> list[str]:
    """`--up -z` as `--up=-z`, and `--view -30,10` likewise: argparse would take such values for options."""
    joined: list[str] = []
    for word in words:
        if (
            joined
            and joined[-1] in ("--up", "--view", "--target", "--offset", "--turn", "--frames")
            and re.match(r"-[\d.xyzXYZ]", word)
        ):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def number(text: str) -> float:
    from viewer.scene.description import LARGEST_NUMBER

    try:
        if abs(value := float(text)) <= LARGEST_NUMBER:
            return value
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number, not {text!r}")


def above_zero(text: str) -> float:
    if (value := number(text)) <= 0:
        raise argparse.ArgumentTypeError(f"expected a number above 0, not {text!r}")
    return value


def vector(text: str, size: int = 3) -> tuple[float, ...]:
    if text.count(",") != size - 1:
        raise argparse.ArgumentTypeError(f"expected {size} numbers with commas between them, not {text!r}")
    return tuple(map(number, text.split(",")))


def positive(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text) > 0):
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def encoding(text: str) -> str:
    from viewer.resources.text import codec_name

    try:
        return codec_name(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def bone_map(text: str) -> BoneMap:
    from viewer.animation.retarget.bone_map import BoneMap
    from viewer.model import ModelError

    is_json = text.lstrip().startswith("{") and not os.access(text, os.F_OK)
    try:
        return BoneMap.from_json(text) if is_json else BoneMap.read(text)
    except ModelError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def lender_path(text: str) -> Path:
    """It may lead into an archive."""
    from viewer.resources.locations import split_member

    return Path(text) if split_member(Path(text))[1] else existing_path(text)


def existing_path(text: str) -> Path:
    if not os.access(text, os.F_OK):
        raise argparse.ArgumentTypeError(f"{text!r} does not exist")
    return Path(text)
