"""Clips from other files, as the window holds them."""

from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Borrowed:
    paths: tuple[Path, ...] = ()  # files and folders
    own_translations: bool = False

    def adding(self, paths: tuple[Path, ...]) -> "Borrowed":
        return replace(self, paths=tuple(dict.fromkeys((*self.paths, *paths))))


@dataclass(frozen=True)
class Offer:
    """A drop that has clips for the open rig, and waits for the user to say what it is for."""

    paths: tuple[Path, ...]  # as dropped
    files: int  # how many they come to

    @property
    def text(self) -> str:
        if self.files == 1:
            return f"{self.paths[0].name} has clips for this rig"
        return f"{self.files:,} files, with clips for this rig"
