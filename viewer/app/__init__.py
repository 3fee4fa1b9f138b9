"""The window. Importing this package loads no window or UI library; `run` does."""

from collections.abc import Iterable
from os import PathLike

from viewer.app.errors import NoDisplayError

__all__ = ["NoDisplayError", "run"]


def run(
    paths: Iterable[str | PathLike[str]],
    *,
    entry: str | None = None,
    search_paths: Iterable[str | PathLike[str]] = (),
    clips_from: Iterable[str | PathLike[str]] = (),
) -> int:
    """Show models, or folders of them, until the window is closed, and return the exit status.

    Raises `NoDisplayError` when no window can open.
    """
    from viewer.app.start import start

    return start(paths, entry=entry, search_paths=search_paths, clips_from=clips_from)
