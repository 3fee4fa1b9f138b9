"""The files that the previous and next keys step through."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from viewer.app.state.requests import Show
from viewer.scene.description import Source


@dataclass
class Playlist:
    """`index` is the file last asked for, shown or not, so that stepping gets past one that fails."""

    paths: tuple[Path, ...] = ()
    index: int = 0
    entries: Mapping[int, str] = field(default_factory=dict)  # by index, where the path is an archive's

    def step(self, steps: int) -> Path | Show:
        self.index = (self.index + steps) % len(self.paths)
        path, entry = self.paths[self.index], self.entries.get(self.index)
        return path if entry is None else Show(Source(path, entry))
