"""Film output: telling a film by its name, and saving it as one file or as numbered frames."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.cli.output import files, pictures
from viewer.cli.output.failures import CommandError
from viewer.resources.listings import fold
from viewer.words import counted

if TYPE_CHECKING:
    from viewer.cli.output.files import Guard
    from viewer.maths import Pixels
    from viewer.resources.dependencies import FileDependencies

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


def is_series(path: Path) -> bool:
    """Whether a film of this name is a file for each frame."""
    return path.suffix.lower() == ".png"


def save(frames: Iterable[Pixels], fps: float, path: Path) -> None:
    from viewer.resources import films

    with files.writing(path, films.FilmError):
        films.WRITERS[path.suffix.lower()](path, frames, fps)


def save_series(frames: Iterable[Pixels], count: int, path: Path, guard: Guard, inputs: FileDependencies) -> None:
    """Writes the frames that `guard` allows, and removes the tail of a longer series. Then raises for any refused."""
    from viewer.resources import films, marks

    paths = [frame_path(path, number) for number in range(count)]
    refused = {frame: why for frame in paths if (why := guard.objection(frame, inputs))}
    series = f"{zlib.crc32(os.fsencode(fold(paths[0].name))):08x}"
    if len(refused) < count:
        with files.writing(path):
            films.write_pngs((pair for pair in zip(paths, frames, strict=True) if pair[0] not in refused), series)
            for old in _frames_from(path, count):
                if marks.is_marked(old, series) and not guard.objection(old, inputs):
                    old.unlink(missing_ok=True)
    if refused:
        first, *others = refused.values()
        raise CommandError(first + (f" ({counted(len(others), 'more frame')} kept too)" if others else ""))


def _frames_from(path: Path, first: int) -> list[Path]:
    """The files that are named as frames of this series, from number `first` on."""
    place = _NUMBER.search(path.stem)
    before, after = (path.name[: place.start()], path.name[place.end() :]) if place else (f"{path.stem}_", path.suffix)
    pattern = re.compile(f"{re.escape(fold(before))}([0-9]+){re.escape(fold(after))}")
    numbers = {int(found[1]) for name in os.listdir(path.parent) if (found := pattern.fullmatch(fold(name)))}  # noqa: PTH208
    return [frame_path(path, number) for number in numbers if number >= first]
