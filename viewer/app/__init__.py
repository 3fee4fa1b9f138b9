"""The window. Importing this package loads no window or UI library; `run` does."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.app.shell.errors import NoDisplayError

if TYPE_CHECKING:
    from viewer.animation.retarget.bone_map import BoneMap
    from viewer.app.tools.instancing.state import Many

__all__ = ["NoDisplayError", "run"]


def run(
    paths: Iterable[str | PathLike[str]],
    *,
    entry: str | None = None,
    search_paths: Iterable[str | PathLike[str]] = (),
    parts: Iterable[str | PathLike[str]] = (),
    clips_from: Iterable[str | PathLike[str]] = (),
    bone_map: "BoneMap | None" = None,
    own_translations: bool = False,
    encoding: str | None = None,
    many: "Many | None" = None,
) -> int:
    """Show models, or folders of them, until the window is closed, and return the exit status.

    The status is 1 if a file failed and none was ever shown. Raises `NoDisplayError` when no window can open.
    """
    from viewer.app.files.opener import LoadOptions
    from viewer.app.shell.start import start

    options = LoadOptions(
        entry,
        tuple(map(Path, search_paths)),
        tuple(map(Path, parts)),
        tuple(map(Path, clips_from)),
        own_translations,
        encoding=encoding,
        bone_map=bone_map,
    )
    return start([Path(path) for path in paths], options, many)
