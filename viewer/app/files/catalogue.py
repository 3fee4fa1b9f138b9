"""What one file offers to choose from: the models of an archive or an install, or the scenes of a model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from viewer.app.ui.wording import matches


@dataclass(eq=False)
class Catalogue:
    """`chosen` is the entry last asked for, shown or not, so that stepping gets past one that fails."""

    path: Path
    entries: tuple[str, ...]
    chosen: int | None = None
    has_default: bool = False  # the file opens without an entry being named
    kind: str = "model"  # what one entry is
    titles: Mapping[str, str] = field(default_factory=dict)  # the display names of those that have one

    def __post_init__(self) -> None:
        self.query = ""
        self.shown = list(range(len(self.entries)))  # those that pass the filter
        self.focus_wanted = False  # the filter should take the keyboard

    def filter(self, query: str) -> None:
        if query != self.query:
            self.query = query
            labels = tuple(map(self.label, range(len(self.entries))))
            self.shown = [index for index, passes in enumerate(matches(labels, query)) if passes]

    def label(self, index: int) -> str:
        entry = self.entries[index]
        return f"{entry} · {title}" if (title := self.titles.get(entry)) else entry

    @property
    def place(self) -> int | None:
        """Of the chosen entry, among those shown."""
        return self.shown.index(self.chosen) if self.chosen in self.shown else None

    def neighbour(self, steps: int) -> int:
        """The entry some steps round those shown. From outside them, the first step lands on an end."""
        place = self.place
        if place is None:
            place = -1 if steps > 0 else 0
        return self.shown[(place + steps) % len(self.shown)]

    def best_match(self) -> int:
        """The entry that the filter names in full, else the first that it lets through."""
        wanted = self.query.strip().casefold()
        return next((index for index in self.shown if self.entries[index].casefold() == wanted), self.shown[0])
