"""Trees held as a flat array of parents, worked on without a loop per node."""

from collections.abc import Iterable, Sequence

import numpy as np

from viewer.maths import Bools, Floats, Ints


class Hierarchy:
    """`parents` lists each node's parent, or -1; a parent comes before its children.

    Work goes by repeated doubling: each round joins a node to an ancestor twice as far up, so a chain
    2,000 deep takes 11 rounds.
    """

    def __init__(self, parents: Ints) -> None:
        self.parents = parents
        self._rounds: list[tuple[Ints, Ints]] = []
        reach = parents.copy()
        while len(nodes := np.flatnonzero(reach >= 0)):
            self._rounds.append((nodes, reach[nodes]))
            reach[nodes] = reach[reach[nodes]]

        # With the deepest nodes first, those of each round are one slice, which is far quicker to write to.
        rounds = np.zeros(len(parents), np.intp)
        for joining, _ in self._rounds:
            rounds[joining] += 1
        self._deepest_first = (-rounds).argsort(kind="stable")
        self._places = self._deepest_first.argsort()
        self._joined = [self._places[above][self._places[nodes].argsort()] for nodes, above in self._rounds]

    def accumulate(self, local: Floats) -> Floats:
        """Turn (..., nodes, 4, 4) parent-relative matrices into model space."""
        world = local.take(self._deepest_first, -3)
        for ancestors in self._joined:
            deep = world[..., : len(ancestors), :, :]
            deep[...] = deep @ world.take(ancestors, -3)
        return world.take(self._places, -3)

    def products(self, values: Floats) -> Floats:
        """Each row of (..., nodes, width) times those of all its ancestors."""
        values = values.copy()
        for nodes, ancestors in self._rounds:
            values[..., nodes, :] *= values.take(ancestors, -2)
        return values

    def mask(self, nodes: Iterable[int]) -> Bools:
        """For each node, whether it is among these."""
        return np.isin(np.arange(len(self.parents)), list(nodes))

    def branches(self, nodes: Iterable[int]) -> frozenset[int]:
        """Some nodes, and all below them."""
        return frozenset(np.flatnonzero(self.with_descendants(self.mask(nodes))).tolist())

    def lineages(self, nodes: Iterable[int]) -> Bools:
        """For each node, whether it is among these or above one."""
        return self.with_ancestors(self.mask(nodes))

    def branch_counts(self, marked: Bools) -> Ints:
        """For each node, how many marked ones its branch holds, itself included."""
        counts: list[int] = marked.astype(int).tolist()
        for node, parent in reversed(list(enumerate(self.parents.tolist()))):
            if parent >= 0:
                counts[parent] += counts[node]
        return np.array(counts, np.intp)

    def with_descendants(self, marked: Bools) -> Bools:
        marked = marked.copy()
        for nodes, ancestors in self._rounds:
            marked[nodes] |= marked[ancestors]
        return marked

    def with_ancestors(self, marked: Bools) -> Bools:
        marked = marked.copy()
        for nodes, ancestors in self._rounds:
            marked[ancestors[marked[nodes]]] = True
        return marked

    def nearest_ancestors(self, marked: Bools) -> Ints:
        """For each node, its closest marked ancestor, or -1."""
        nearest = self.parents.copy()
        while len(nodes := np.flatnonzero((nearest >= 0) & ~marked[nearest])):
            nearest[nodes] = nearest[nearest[nodes]]
        return nearest


def parents_first(parents: Sequence[int]) -> list[int]:
    """An order with each parent before its children, otherwise unchanged. Nodes in or under a cycle are left out."""
    order: list[int] = []
    placed = [False] * len(parents)
    waiting: dict[int, list[int]] = {}
    for node, parent in enumerate(parents):
        if parent >= 0 and not placed[parent]:
            waiting.setdefault(parent, []).append(node)
            continue
        ready = [node]
        while ready:
            order.append(current := ready.pop())
            placed[current] = True
            ready.extend(reversed(waiting.pop(current, [])))
    return order
