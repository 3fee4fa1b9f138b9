"""Listing what there is to browse."""

from collections.abc import Iterable
from pathlib import Path

from viewer.batch.jobs import Job, find_jobs


def list_models(path: Path, search_paths: Iterable[Path] = (), encoding: str | None = None) -> list[Job]:
    """The models of a folder, at any depth, or of an archive: those that a batch would take."""
    return find_jobs([path], search_paths=search_paths, encoding=encoding)
