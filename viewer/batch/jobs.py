"""Folders and archives, taken apart into the models they hold."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from viewer.loading import ARCHIVE_EXTENSIONS, entries, is_container, models_in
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
            found = iter([Job(path, None, path.name)])
        for job in found:
            distinct.setdefault((os.path.realpath(job.path), job.entry), job)
    return list(distinct.values())


def _walk(folder: Path, prefix: str, listed: Callable[[Path], list[str]], visited: set[str]) -> Iterator[Job]:
    visited.add(os.path.realpath(folder))  # links may form a ring
    try:
        models = models_in(folder)
        children = sorted(child for child in folder.iterdir() if not child.name.startswith("."))
    except (ModelError, OSError):
        yield Job(folder, None, prefix.rstrip("/") or folder.name)
        return
    yield from (Job(path, None, prefix + path.name) for path in models)
    for child in children:
        if os.path.isdir(child):  # noqa: PTH112
            if os.path.realpath(child) not in visited:
                yield from _walk(child, f"{prefix}{child.name}/", listed, visited)
        elif child.name.lower().endswith(ARCHIVE_EXTENSIONS) and is_container(child):
            yield from _members(child, f"{prefix}{child.stem}/", listed)


def _members(archive: Path, prefix: str, listed: Callable[[Path], list[str]]) -> Iterator[Job]:
    try:
        yield from [Job(archive, entry, prefix + entry) for entry in listed(archive)]
    except ModelError:
        yield Job(archive, None, prefix.rstrip("/") or archive.name)
