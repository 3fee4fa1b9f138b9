"""The kinds of container, and the places that a search path stands for."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from viewer.model import ModelError, Report
from viewer.resources.archives import bioware, neverwinter, packs
from viewer.resources.archives.archive import Archive
from viewer.resources.locations import Folder, Location, file_at
from viewer.resources.naming import shown

_ZIPPED_MODELS = (".usdz", ".usd")  # one model each, which its own format unpacks


class Container(NamedTuple):
    name: str
    extensions: tuple[str, ...]  # for dialogs only
    recognises: Callable[[Path, bytes], bool]  # given the first bytes of a file, or none for a folder
    # Given the path, where to note damage (None raises it), and the other search paths. The winner comes first.
    places: Callable[[Path, Report | None, Sequence[Path]], list[Location]]


CONTAINERS = (
    Container(
        "ERF",
        (".hak", ".mod", ".erf", ".nwm"),
        lambda _, head: head.startswith(bioware.ERF_SIGNATURES),
        neverwinter.erf_places,
    ),
    Container(
        "KEY",
        (".key",),
        lambda _, head: head.startswith(bioware.KEY_SIGNATURE),
        lambda path, report, _: [Archive(path, bioware.key_index, report)],
    ),
    Container(
        "ZIP",
        (".pk3", ".pk4", ".zip"),
        lambda path, head: head.startswith(packs.SIGNATURES) and path.suffix.lower() not in _ZIPPED_MODELS,
        lambda path, report, _: [Archive(path, packs.zip_index, report)],
    ),
    Container(
        "Neverwinter Nights folder",
        (),
        lambda path, head: not head and neverwinter.is_game_folder(path),
        lambda path, report, _: [Folder(path), *neverwinter.game_places(path, report)],
    ),
)
ARCHIVE_EXTENSIONS = tuple(extension for row in CONTAINERS for extension in row.extensions)


def container_at(path: Path) -> Container | None:
    """What kind of archive or game folder this is, by its content. Raises `ModelError` if it cannot be read."""
    file = file_at(path)
    head = file.read(16) if file else b""
    return next((row for row in CONTAINERS if row.recognises(path, head)), None)


def search_places(paths: Sequence[Path], report: Report) -> list[Location]:
    """The places that search paths stand for, in order. One that cannot be searched is a warning."""
    places: list[Location] = []
    for path in paths:
        try:
            if container := container_at(path):
                places += container.places(path, report, paths)
            elif os.path.isfile(path):  # noqa: PTH113 (Path.is_file can raise)
                raise ModelError("is neither a folder nor an archive of a known kind, so it is not searched")
            else:
                places += packs.folder_places(path, report)
        except ModelError as error:
            report.add("archive-unreadable", shown(path), error.message)
    return places
