"""Time slicing: spreads a picture over several frames, so that the window stays responsive on software GL."""

import math

_CALL_COST = 300  # indices that take as long as a GL call
_WHOLE_SHAPES = 6  # indices: a whole number of triangles, lines and points alike


class TimeSlice:
    """The work allowed between two pauses, counted in indices."""

    def __init__(self, budget: float = math.inf) -> None:
        self.budget = budget
        self.spent = 0

    def spend(self, indices: int) -> None:
        """Call after each draw."""
        self.spent += indices + _CALL_COST

    def split(self, count: int, repeats: int) -> list[range]:
        """Ranges of a draw's `count` indices that each fit the budget when drawn `repeats` times."""
        size = max(int(self.budget) // repeats // _WHOLE_SHAPES, 1) * _WHOLE_SHAPES
        return [range(first, min(first + size, count)) for first in range(0, count, size)]
