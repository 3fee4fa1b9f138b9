"""Folders and archives, taken apart into the models they hold."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from viewer.loading import ARCHIVE_EXTENSIONS, entries, is_container
from viewer.loading.browsing import is_model_name, natural_order
from viewer.loading.opening import PathName, unique_paths
from viewer.model import ModelError


@dataclass(frozen=True)
class Job:
    """One model: `viewer.load(job.path, entry=job.entry)`."""

    path: Path
    entry: str | None = None
    name: str = ""  # its path below the folder or archive that was named, with forward slashes

    def __str__(self) -> str:
        return str(self.path) if self.entry is None else f"{self.path}:{self.entry}"


_Found = Iterator[tuple[str, Job]]  # each with the real path of its file


def find_jobs(
    paths: Iterable[PathName],
    *,
    search_paths: Iterable[PathName] = (),
    skip: Iterable[PathName] = (),
    encoding: str | None = None,
) -> list[Job]:
    """Every model in these files, folders and archives, once, leaving out the subfolders in `skip`.

    What cannot be listed stays a job, so that loading it says why.
    """
    listed = partial(entries, search_paths=unique_paths(search_paths), encoding=encoding)
    visited = set(map(os.path.realpath, unique_paths(skip)))
    distinct: dict[tuple[str, str | None], Job] = {}
    for path in unique_paths(paths):
        if is_container(path):
            found = _members(path, "", listed)
        elif os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
            found = _walk(path, "", listed, visited)
        else:
            found = iter([(os.path.realpath(path), Job(path, None, path.name))])
        for real, job in found:
            distinct.setdefault((real, job.entry), job)
    return list(distinct.values())


def _walk(folder: Path, prefix: str, listed: Callable[[Path], list[str]], visited: set[str]) -> _Found:
    """Asks the disk about no single file but a link: the directory says what each is."""
    visited.add(real := os.path.realpath(folder))  # links may form a ring
    try:
        with os.scandir(folder) as scan:
            children = {child.name: child for child in scan if not child.name.startswith(".")}
    except OSError:
        yield real, Job(folder, None, prefix.rstrip("/") or folder.name)
        return
    models = {name for name, child in children.items() if is_model_name(name) and _is_file(child)}
    for name in sorted(models, key=natural_order):
        path = folder / name
        target = os.path.realpath(path) if children[name].is_symlink() else os.path.join(real, name)  # noqa: PTH118
        yield target, Job(path, None, prefix + name)
    for name in sorted(children.keys() - models, key=os.path.normcase):
        if _is_file(children[name]):
            if name.lower().endswith(ARCHIVE_EXTENSIONS) and is_container(path := folder / name):
                yield from _members(path, f"{prefix}{path.stem}/", listed)
        elif os.path.isdir(path := folder / name) and os.path.realpath(path) not in visited:  # noqa: PTH112
            yield from _walk(path, f"{prefix}{name}/", listed, visited)


def _is_file(child: os.DirEntry[str]) -> bool:
    try:
        return child.is_file()
    except OSError:  # such as a link to itself
        return False


def _members(archive: Path, prefix: str, listed: Callable[[Path], list[str]]) -> _Found:
    real = os.path.realpath(archive)
    try:
        yield from [(real, Job(archive, entry, prefix + entry)) for entry in listed(archive)]
    except ModelError:
        yield real, Job(archive, None, prefix.rstrip("/") or archive.name)
