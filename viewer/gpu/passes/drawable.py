"""What a picture can show: instances, crowds and combiners."""

from collections.abc import Hashable, Sequence
from typing import Protocol

from viewer.maths import Floats
from viewer.model import Space


class Drawable(Protocol):
    world: Floats  # places it in a picture

    @property
    def space(self) -> Space: ...

    @property
    def shadow_key(self) -> Hashable:
        """Equal for as long as it casts the same shadow, `world` apart. It does not keep the thing alive."""

    def bounds(self) -> Floats:
        """(2, 3), before `world`."""


def listed(things: Drawable | Sequence[Drawable]) -> list[Drawable]:
    found = list(things) if isinstance(things, Sequence) else [things]
    for thing in found:
        if not hasattr(thing, "shadow_key"):
            raise TypeError(
                f"expected a ModelInstance, a Crowd, a Combiner or a list of them, not {type(thing).__name__}"
            )
    return found
