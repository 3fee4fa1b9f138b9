"""The files that the previous and next keys step through."""

from dataclasses import dataclass
from pathlib import Path


@dataclass
class Playlist:
    """`index` is the file last asked for, shown or not, so that stepping gets past one that fails."""

    paths: tuple[Path, ...] = ()
    index: int = 0

    def step(self, steps: int) -> Path:
        self.index = (self.index + steps) % len(self.paths)
        return self.paths[self.index]
