"""A stamped film of a description, from reading its files to writing the last frame."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from viewer.filming import film, room
from viewer.filming.offscreen import OffscreenScene
from viewer.maths import Pixels
from viewer.resources import films
from viewer.resources.dependencies import FileDependencies
from viewer.scene.description import SceneDescription
from viewer.scene.evaluation import cached_reader


@dataclass(frozen=True)
class Recording:
    """Plain data, so that another process can `write` it."""

    description: SceneDescription
    places: Mapping[str, Any]  # `load`'s options: where to search, and what may be read
    path: Path
    size: tuple[int, int]
    span: tuple[int, int] | None = None  # the first and last frame, if not the whole clip

    def write(self, progress: Callable[[float], None]) -> None:
        try:
            self._write(progress)
        except films.FilmTooLong as error:
            raise films.FilmError(f"{error}; record a shorter loop range") from error

    def _write(self, progress: Callable[[float], None]) -> None:
        inputs, suffix = FileDependencies(), self.path.suffix.lower()
        with inputs.recording():
            offscreen = OffscreenScene(self.description, cached_reader(**self.places))
        if inputs.includes(self.path):
            raise films.FilmError("the scene is read from that file; choose another name")
        model, clip = offscreen.performer.model, offscreen.performer.instance.clip
        fps = film.natural_fps(clip)
        if clip is not None and clip.duration > 0:
            reel = film.playing(model, clip, fps, turntable=False, span=self.span)
        else:  # nothing else would move
            reel = film.held(0, fps, turntable=self.description.camera.through is None)
        room.check(offscreen, reel, self.size, self.path)

        def counted(frames: Iterator[Pixels]) -> Iterator[Pixels]:
            for number, frame in enumerate(frames, 1):
                progress(number / len(reel.times))
                yield frame

        with closing(film.frames(offscreen, reel, self.size, stamped=True)) as frames:
            films.WRITERS[suffix](self.path, counted(frames), fps)
