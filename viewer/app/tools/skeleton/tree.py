"""The rows of a tree that can be folded and filtered, and where to indent them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from viewer.app.ui import wording
from viewer.maths import Bools, Ints
from viewer.maths.hierarchy import Hierarchy

INDENT = 10.0


class Row(NamedTuple):
    node: int
    label: str
    depth: int
    descendants: int  # those that pass the filter, folded away or not
    folded: bool
    dimmed: bool  # shown only as the ancestor of a match


class Tree:
    """Some of a hierarchy's nodes, each under its nearest ancestor among them.

    The arrays are in depth-first order, where a subtree is the run from its root's place up to `_ends`.
    """

    def __init__(self, hierarchy: Hierarchy, names: Sequence[str], members: Ints, folded: Sequence[int] = ()) -> None:
        marked = np.zeros(len(names), bool)
        marked[members] = True
        self._nodes, self._depths, ends = _depth_first(members.tolist(), hierarchy.nearest_ancestors(marked))
        self._ends = np.array(ends, int)
        self._places = {node: place for place, node in enumerate(self._nodes)}
        self.prefix = wording.shared_prefix([names[node] for node in self._nodes])
        self._labels = [wording.name_or_number(names[n].removeprefix(self.prefix), "node", n) for n in self._nodes]
        self._folded = self._unfiltered_folds = np.isin(self._nodes, folded)
        self._latest: tuple[range, list[Row]] | None = None
        self._apply("")
        self.first_row_count = self.row_count

    def __contains__(self, node: int) -> bool:
        return node in self._places

    @property
    def size(self) -> int:
        return len(self._nodes)

    @property
    def row_count(self) -> int:
        return len(self._shown)

    def rows(self, numbers: range) -> list[Row]:
        if self._latest is None or self._latest[0] != numbers:
            self._latest = numbers, self._make_rows(numbers)
        return self._latest[1]

    def _make_rows(self, numbers: range) -> list[Row]:
        return [
            Row(
                self._nodes[place],
                self._labels[place],
                self._depths[place],
                int(self._descendants[place]),
                bool(self._folded[place]),
                not self._matches[place],
            )
            for place in self._shown[numbers.start : numbers.stop].tolist()
        ]

    def filter(self, query: str) -> None:
        """Every match is shown unfolded; the earlier folds come back when the query is cleared."""
        if query != self.query:
            self._apply(query)

    def toggle(self, node: int, *, whole_branch: bool = False) -> None:
        place = self._places[node]
        self._folded[place : self._ends[place] if whole_branch else place + 1] = not self._folded[place]
        self._lay_out()

    def reveal(self, node: int) -> int:
        """Unfold down to a node, dropping a filter that hides it, and return its row's number."""
        place = self._places[node]
        if not self._kept[place]:
            self._apply("")
        self._folded[:place] &= self._ends[:place] <= place
        self._lay_out()
        return int(np.searchsorted(self._shown, place))

    def row_of(self, node: int | None) -> int | None:
        """None if it has no row now."""
        rows = np.flatnonzero(self._shown == self._places.get(-1 if node is None else node, -1))
        return int(rows[0]) if len(rows) else None

    def _apply(self, query: str) -> None:
        self.query = query
        # A full name pasted from elsewhere should find its row, though rows leave the prefix out.
        words = query.strip().casefold().removeprefix(self.prefix.casefold())
        self._matches = np.array(wording.matches(self._labels, words), bool)
        self.match_count = int(self._matches.sum())
        self._folded = np.zeros(self.size, bool) if words else self._unfiltered_folds
        self._kept = self._subtree_sums(self._matches) > 0
        self._descendants = self._subtree_sums(self._kept) - 1
        self._lay_out()

    def _subtree_sums(self, values: Bools) -> Ints:
        running = np.concatenate([[0], np.cumsum(values)])
        sums: Ints = running[self._ends] - running[:-1]
        return sums

    def _lay_out(self) -> None:
        self._latest = None
        hidden_until = np.maximum.accumulate(np.where(self._folded, self._ends, 0))
        hidden = np.zeros(self.size, bool)
        hidden[1:] = hidden_until[:-1] > np.arange(1, self.size)
        self._shown = np.flatnonzero(self._kept & ~hidden)


def _depth_first(members: list[int], parents: Ints) -> tuple[list[int], list[int], list[int]]:
    """The nodes in order, their depths, and the place where each one's subtree ends."""
    children: dict[int, list[int]] = {}
    for node, parent in zip(members, parents[members].tolist(), strict=True):
        children.setdefault(parent, []).append(node)
    nodes: list[int] = []
    depths: list[int] = []
    ends = [len(members)] * len(members)
    open_places: list[int] = []
    waiting = [(root, 0) for root in reversed(children.get(-1, []))]
    while waiting:
        node, depth = waiting.pop()
        while len(open_places) > depth:
            ends[open_places.pop()] = len(nodes)
        open_places.append(len(nodes))
        nodes.append(node)
        depths.append(depth)
        waiting.extend((child, depth + 1) for child in reversed(children.get(node, [])))
    return nodes, depths, ends


class Indentation(NamedTuple):
    """Fits the rows in view into the room there is, however deep they lie."""

    skipped: int  # levels that have slid off to the left
    step: float

    @classmethod
    def fitting(cls, depths: Sequence[int], room: float) -> "Indentation":
        deepest, room = max(depths, default=0), max(room, INDENT)
        skipped = max(0, min(min(depths, default=0), deepest - int(room / INDENT)))
        step = min(INDENT, room / max(deepest - skipped, 1))
        return cls(skipped, int(step) or step)  # whole pixels keep the guide lines evenly spaced

    def offset(self, depth: int) -> float:
        return round((depth - self.skipped) * self.step)


def guides(depths: Sequence[int], shallowest: int) -> Iterator[tuple[int, int, int]]:
    """(level, first row, end row) of each line that runs down from a parent beside its descendants."""
    starts: list[int] = []
    for row, depth in enumerate([*depths, shallowest]):
        while shallowest + len(starts) > depth:
            first = starts.pop()
            yield shallowest + len(starts), first, row
        starts.extend([row] * (depth - shallowest - len(starts)))
