"""Opening a model file of any format."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from viewer.formats.contract import Loader, Request
from viewer.loading.registry import HEAD_BYTES, identify
from viewer.model import ModelBuilder, ModelError, RenderModel
from viewer.resources.places import Folder, Resource, file_at, unreadable
from viewer.resources.resolver import Resolver

PathName: TypeAlias = str | os.PathLike[str]


def load(path: PathName, *, entry: str | int | None = None, search_paths: Iterable[PathName] = ()) -> RenderModel:
    """Read a model, or raise `ModelError`.

    `entry` is one of `entries(path)` or its number. `search_paths` are folders to look in, after the
    model's own, for textures and other companion files.
    """
    with _blaming(path):
        loader, request = _request(Path(path), entry, search_paths)
        loader.load(request)
        return request.builder.build()


def entries(path: PathName) -> list[str]:
    """What `load` can pick with `entry`: the scenes of a glTF file."""
    with _blaming(path):
        loader, request = _request(Path(path), None, ())
        return loader.entries(request)


@contextmanager
def _blaming(path: PathName) -> Iterator[None]:
    """Name the model in errors that do not name a file yet."""
    try:
        yield
    except ModelError as error:
        error.file = error.file or os.fspath(path)
        raise


def _request(path: Path, entry: str | int | None, search_paths: Iterable[PathName]) -> tuple[Loader, Request]:
    resource = _model_file(path)
    kind = identify(resource.read(HEAD_BYTES))
    builder = ModelBuilder(path.stem)
    builder.format = kind.name
    resolver = Resolver(_places(path, search_paths), builder.report)
    return kind.loader(), Request(resource, resource.read(), entry, resolver, builder)


def _places(path: Path, search_paths: Iterable[PathName]) -> list[Folder]:
    if isinstance(search_paths, str | os.PathLike):
        search_paths = [search_paths]
    # The companions of a link may lie beside it or beside its target.
    own = [path.parent, path.resolve().parent] if path.is_symlink() else [path.parent]
    return [Folder(folder) for folder in dict.fromkeys([*own, *map(Path, search_paths)])]


def _model_file(path: Path) -> Resource:
    if resource := file_at(path):
        return resource
    try:
        mode = path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise ModelError("there is no such file; check the path") from None
    except OSError as error:
        raise unreadable(str(path), error) from error
    if stat.S_ISDIR(mode):
        raise ModelError("this is a folder; name a model file inside it")
    raise ModelError("this is a pipe or a device; save the model to a file first")
