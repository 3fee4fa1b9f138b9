"""Which outputs are films, and saving them."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.cli import outputs, pictures

if TYPE_CHECKING:
    from viewer.maths import Pixels

FILMS_ONLY = (".gif", ".mp4")
SUFFIXES = (*pictures.FORMATS, *FILMS_ONLY)
_NUMBER = re.compile(r"(?P<marks>#{2,})|%(?:0(?P<digits>\d))?d")


def is_film(path: Path) -> bool:
    """Whether the name can only be a film's."""
    return path.suffix.lower() in FILMS_ONLY or (path.suffix.lower() == ".png" and bool(_NUMBER.search(path.stem)))


def frame_path(path: Path, number: int) -> Path:
    """The number takes the place of `####` or `%04d`, or else follows the name."""
    if (place := _NUMBER.search(path.stem)) is None:
        return path.with_stem(f"{path.stem}_{number:04}")
    digits = len(place["marks"] or "") or int(place["digits"] or 1)
    return path.with_stem(f"{path.stem[: place.start()]}{number:0{digits}}{path.stem[place.end() :]}")


def paths(path: Path, count: int) -> list[Path]:
    """The files that a film of `count` frames is written to."""
    return [frame_path(path, number) for number in range(count)] if path.suffix.lower() == ".png" else [path]


def save(frames: Iterable[Pixels], fps: float, path: Path) -> None:
    from viewer.resources import films

    with outputs.writing(path, films.FilmError):
        if path.suffix.lower() == ".png":
            films.write_pngs(lambda number: frame_path(path, number), frames)
        else:
            films.WRITERS[path.suffix.lower()](path, frames, fps)
