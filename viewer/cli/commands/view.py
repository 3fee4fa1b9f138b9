"""`rigscope [MODEL ...]`: opens the window, or with no display prints a summary and writes a preview."""

from __future__ import annotations

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.cli import COMMANDS
from viewer.cli.options import common
from viewer.cli.output import failures, files, findings, pictures, terminal
from viewer.cli.output.failures import CommandError
from viewer.resources.naming import shown
from viewer.scene.command_line import DEFAULT_SIZE
from viewer.scene.description import OverlayDescription, SceneDescription

if TYPE_CHECKING:
    from viewer.app.tools.instancing.state import Many
    from viewer.model import RenderModel
    from viewer.resources.dependencies import FileDependencies


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models",
        metavar="MODEL",
        nargs="*",
        type=Path,
        help="files, folders, archives or a game's names for models; with none, the sample or unsaved work",
    )
    common.add_loading(parser)
    files.add_overwrite(parser)


def run(args: argparse.Namespace) -> int:
    from viewer import app
    from viewer.app.tools.workspace.drafts import all_drafts
    from viewer.resources.bundled import bundled

    paths = args.models or [bundled("assets") / "sample.glb"]
    if meant := _mistyped_command(paths[0], args):
        raise CommandError(f"{paths[0]} is neither a model nor a command; did you mean `rigscope {meant}`?")
    # With nothing that could open, a mistyped name is better answered here than by an empty window.
    if any(_can_find(path, args) for path in paths):
        try:
            return open_window([] if not args.models and all_drafts() else paths, args)
        except app.NoDisplayError as error:
            return _describe_all(paths, args, why=f"no window: {error}")
    return _describe_all(paths, args, why="")


def open_window(paths: list[Path], args: argparse.Namespace, many: Many | None = None) -> int:
    from viewer import app

    return app.run(
        paths,
        entry=args.entry,
        search_paths=common.named_search_paths(args),
        parts=args.part,
        clips_from=args.clips_from,
        bone_map=args.bone_map,
        own_translations=args.own_translations,
        encoding=args.encoding,
        many=many,
    )


def _can_find(path: Path, args: argparse.Namespace) -> bool:
    from viewer.loading import can_find

    return os.access(path, os.F_OK) or can_find(path, common.search_paths(args))


def _mistyped_command(path: Path, args: argparse.Namespace) -> str | None:
    from difflib import get_close_matches

    if str(path) != path.stem or _can_find(path, args):
        return None
    return next(iter(get_close_matches(path.stem.lower(), [*COMMANDS, "--help", "--version"], cutoff=0.75)), None)


def _describe_all(paths: list[Path], args: argparse.Namespace, why: str) -> int:
    """Goes on past a file that fails. `why` is said once, and only if there is something to show instead."""
    from viewer.model import ModelError

    args.allowed_folders = paths
    models, taken = _files(paths), set[str]()
    previews = [Path(_preview_name(path, taken)) for path in models]

    def survey() -> Iterator[tuple[str, list[Path]]]:
        for path in models:
            yield str(path), files.files_read(argparse.Namespace(**vars(args), model=path))

    guarded = files.guard_for_run(previews if len(models) > 1 else [], survey, overwrite=args.overwrite)
    described = 0
    for path, preview in zip(models, previews, strict=True):
        try:
            with files.reading() as inputs:
                model = common.load(path, args)
        except ModelError as error:
            failures.show(error)
            continue
        if described:
            terminal.write([""])
        elif why:
            terminal.note(why)
        described += 1
        _describe(path, model)
        _preview(model, preview, guarded, inputs)
    return int(described < len(models))


def _files(paths: list[Path]) -> list[Path]:
    from viewer.loading import is_container, models_in

    models: list[Path] = []
    for path in paths:
        models += models_in(path) if path.is_dir() and not is_container(path) else [path]
    if not models:
        raise CommandError(f"{paths[0]}: this folder holds no models; name a model file or another folder")
    return models


def _describe(path: Path, model: RenderModel) -> None:
    from viewer.cli.commands import report, tree

    model.prepare()
    terminal.write(report.summary(Path(shown(path)), model))
    terminal.write(["", "Bones"])
    terminal.write(f"  {line}" for line in tree.lines(model, bones_only=True))
    terminal.write(findings.lines(model.report))
    terminal.flush()


def _preview_name(path: Path, taken: set[str]) -> str:
    """A name that no other model of this run has, even where letter case is ignored."""
    name, number = f"{path.stem}-preview.png", 1
    while name.casefold() in taken:
        number += 1
        name = f"{path.stem}-{number}-preview.png"
    taken.add(name.casefold())
    return name


def _preview(model: RenderModel, path: Path, guarded: files.Guard, inputs: FileDependencies) -> None:
    """The preview is an extra: lacking OpenGL or a writable folder is not a failure."""
    try:
        guarded.check(path, inputs)
        pixels = pictures.draw(
            model, DEFAULT_SIZE, SceneDescription(overlays=OverlayDescription(grid=True, shadow=True))
        )
        pictures.save(pixels, path)
    except CommandError as error:
        terminal.note(f"no preview: {error}")
    else:
        terminal.write(["", f"Preview: {path}"])
