"""Path names for output, which people share: absolute only where the user typed them so."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Typed:
    """The folders that the user spelled out in absolute paths, and the one that other paths start from."""

    folders: frozenset[Path]
    working_folder: Path

    @classmethod
    def among(cls, values: Iterable[object]) -> "Typed":
        """From the paths, and lists of paths, among some arguments."""
        flat = (item for value in values for item in (value if isinstance(value, list | tuple) else [value]))
        paths = (item for item in flat if isinstance(item, Path) and item.is_absolute())
        folders = (path if os.path.isdir(path) else path.parent for path in paths)  # noqa: PTH112 (Path.is_dir can raise)
        return cls(frozenset(folders), _working_folder())

    @contextmanager
    def naming(self) -> Iterator[None]:
        """`shown` goes by these meanwhile. The outermost counts: a command passes on paths that nobody typed."""
        token = _typed.set(_typed.get() or self)
        try:
            yield
        finally:
            _typed.reset(token)

    def covers(self, path: Path) -> bool:
        """Whether `path` lies in one of the folders, or on the way to one."""
        inside = not self.folders.isdisjoint((path, *path.parents))
        return inside or any(folder.is_relative_to(path) for folder in self.folders)


_typed: ContextVar[Typed | None] = ContextVar("typed paths", default=None)


def shown(path: str | os.PathLike[str]) -> str:
    """A path as it was typed. Any other is given from the working folder, or from `~`, or else as `…/name`."""
    typed = _typed.get() or Typed(frozenset(), _working_folder())
    if not Path(path).is_absolute() or typed.covers(Path(path)):
        return os.fspath(path)
    whole, here = Path(os.path.normpath(path)), typed.working_folder
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises for a user who has none)
    if home.name and whole.is_relative_to(home) and not here.is_relative_to(home):
        return str("~" / whole.relative_to(home))
    # A way that leads over the top of the disk would spell out the absolute path.
    if any(above.name and whole.is_relative_to(above) for above in (here, *here.parents)):
        return os.path.relpath(whole, here)
    return str(Path("…", whole.name))


def _working_folder() -> Path:
    with suppress(OSError):  # it may have been deleted
        return Path.cwd()
    return Path()
