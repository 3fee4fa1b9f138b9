"""The undo stack."""

from dataclasses import dataclass, field

from viewer.scene.description import ObjectDescription
from viewer.scene.notes import Review


@dataclass(frozen=True)
class Snapshot:
    """All that can be undone."""

    objects: tuple[ObjectDescription, ...]
    review: Review


@dataclass
class History:
    """Earlier and later versions of a scene. They share all that did not change, so each is small."""

    past: list[Snapshot] = field(default_factory=list)
    future: list[Snapshot] = field(default_factory=list)
    _in_step: bool = False

    def record(self, before: Snapshot) -> None:
        """All changes until `end_step` are undone together, as those of one drag."""
        if not self._in_step:
            self.past.append(before)
        self.future, self._in_step = [], True

    def end_step(self) -> None:
        self._in_step = False

    def undo(self, present: Snapshot) -> Snapshot:
        self.end_step()
        self.future.append(present)
        return self.past.pop()

    def redo(self, present: Snapshot) -> Snapshot:
        self.end_step()
        self.past.append(present)
        return self.future.pop()
