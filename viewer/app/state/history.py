"""The undo stack."""

from dataclasses import dataclass, field

from viewer.scene.description import ObjectDescription

Objects = tuple[ObjectDescription, ...]


@dataclass
class History:
    """Earlier and later versions of a scene's objects. They share all that did not change, so each is small."""

    past: list[Objects] = field(default_factory=list)
    future: list[Objects] = field(default_factory=list)
    _in_step: bool = False

    def record(self, before: Objects) -> None:
        """All changes until `end_step` are undone together, as those of one drag."""
        if not self._in_step:
            self.past.append(before)
        self.future, self._in_step = [], True

    def end_step(self) -> None:
        self._in_step = False

    def undo(self, present: Objects) -> Objects:
        self.end_step()
        self.future.append(present)
        return self.past.pop()

    def redo(self, present: Objects) -> Objects:
        self.end_step()
        self.past.append(present)
        return self.future.pop()
