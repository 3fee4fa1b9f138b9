"""Which node of one model is which of another: by name, and failing that by where it is and what it carries."""

import math
import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import permutations, product
from typing import TypeVar

import numpy as np

from viewer.maths import Bools, Floats, Ints
from viewer.model import Node, RenderModel
from viewer.model.name_matching import match_nodes
from viewer.words import composed

Item = TypeVar("Item")
_Alike = Callable[[Node, Ints], Bools]  # which of these rows of B a node of A may be
_Headings = tuple[dict[Node, Floats], dict[Node, Floats]]

_ROUGHLY = 100  # times the distance within which two places are the same
_TELLING_BRANCH = 3  # nodes; smaller branches are alike by chance
_MOST_RIVALS = 64  # siblings that are each tried against each
_SAME_HEADING = 1e-3
_ALIKE_SIZE = 0.5  # the smaller branch's nodes, over the larger's


def pair_by(olds: Iterable[Item], news: Iterable[Item], *keys: Callable[[Item], Hashable]) -> dict[Item, Item]:
    """Pair things of equal key, in order. Each key is tried on what those before it left."""
    pairs: dict[Item, Item] = {}
    olds, news = list(olds), list(news)
    for key in keys:
        waiting: defaultdict[Hashable, deque[Item]] = defaultdict(deque)
        taken = set(pairs.values())
        for new in news:
            if new not in taken:
                waiting[key(new)].append(new)
        for old in olds:
            if old not in pairs and (equals := waiting[key(old)]):
                pairs[old] = equals.popleft()
    return pairs


def given_name(name: str) -> str:
    """In one normal form. Empty for the stand-in that a loader makes of a nameless thing's number."""
    return "" if re.fullmatch(r"(node|material|clip) \d+", name) else composed(name)


def real_parent(node: Node) -> Node | None:
    parent = node.parent
    while parent and parent.synthetic:
        parent = parent.parent
    return parent


def pair_nodes(a: RenderModel, b: RenderModel, places_a: Floats, places_b: Floats, near: float) -> dict[Node, Node]:
    """From A's nodes to B's, in A's order. Places are (nodes, 3) at rest in one space, and the same within `near`."""
    olds, news = _Tree(a, places_a), _Tree(b, _turned_to(places_a, places_b, _ROUGHLY * near))
    matcher = _Matcher(olds, news, near)
    matcher.by_name()
    matcher.by_unique(lambda tree, node: (node.mesh is None, *(tree.places[node.index] / near).round().tolist()))
    matcher.by_unique(lambda tree, node: tree.shapes[node.index] if len(tree.children[node]) > 1 else None)
    matcher.by_kept_child()
    matcher.among_siblings()
    return {old: matcher.pairs[old] for old in olds.nodes if old in matcher.pairs}


def _turned_to(fixed: Floats, places: Floats, cell: float) -> Floats:
    """`places` after the quarter turns that lay most of them on `fixed`: an exporter may leave a rig on its side."""

    def cells(points: Floats) -> set[tuple[float, ...]]:
        return set(map(tuple, (points / cell).round().tolist()))

    wanted = cells(fixed)
    axes = (np.eye(3)[list(order)] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3))
    turns = (turn for turn in axes if np.linalg.det(turn) > 0)  # the first, which wins a tie, is no turn
    best: Floats = places @ max(turns, key=lambda turn: len(wanted & cells(places @ turn)))
    return best if 2 * len(wanted & cells(best)) > len(wanted) else places


class _Tree:
    """A model's own nodes. Arrays have a row for every node, and describe the branch that starts there."""

    def __init__(self, model: RenderModel, places: Floats) -> None:
        self.model, self.places = model, places
        self.nodes = [node for node in model.nodes if not node.synthetic]
        self.children: defaultdict[Node | None, list[Node]] = defaultdict(list)
        for node in self.nodes:
            self.children[real_parent(node)].append(node)
        self.has_mesh = np.array([node.mesh is not None for node in model.nodes], bool)
        self.shapes = np.zeros(len(places), np.int64)  # equal for branches that fork alike and hold like meshes
        self.sizes, totals = np.ones(len(places)), places.copy()
        for node in reversed(self.nodes):
            below = sorted(int(self.shapes[child.index]) for child in self.children[node])
            self.shapes[node.index] = hash((node.mesh.triangle_count if node.mesh else -1, *below))
            if parent := real_parent(node):
                self.sizes[parent.index] += self.sizes[node.index]
                totals[parent.index] += totals[node.index]
        self._centres = totals / self.sizes[:, None]

    def headings(self, parent: Node | None, rows: Ints) -> Floats:
        """Where sibling branches lie from their parent, whatever the size of the rig."""
        offsets: Floats = self._centres[rows] - (self.places[parent.index] if parent else 0)
        return offsets / (float(np.linalg.norm(offsets, axis=1).mean()) or 1.0)


class _Matcher:
    """Each step pairs only what those before it left."""

    def __init__(self, olds: _Tree, news: _Tree, near: float) -> None:
        self._olds, self._news, self._near = olds, news, near
        self.pairs: dict[Node, Node] = {}
        self._free = {*olds.nodes}, {*news.nodes}

    def _pair(self, old: Node | None, new: Node | None) -> None:
        if old and new and old in self._free[0] and new in self._free[1]:
            self.pairs[old] = new
            self._free[0].remove(old)
            self._free[1].remove(new)

    def by_name(self) -> None:
        def with_parent(node: Node) -> Hashable:
            return node.name, getattr(real_parent(node), "name", None)

        for old, new in pair_by(
            self._olds.nodes, self._news.nodes, with_parent, lambda node: composed(node.name)
        ).items():
            self._pair(old, new)
        if all(self._free):
            a, b = self._olds.model, self._news.model
            for first, second in match_nodes(a, b).items():
                self._pair(a.nodes[first], b.nodes[second])

    def by_unique(self, trait: Callable[[_Tree, Node], Hashable]) -> None:
        """Nodes with a trait that no other node of either model has. None is no trait."""
        if not all(self._free):
            return
        holders: defaultdict[Hashable, tuple[list[Node], list[Node]]] = defaultdict(lambda: ([], []))
        for side, tree in enumerate((self._olds, self._news)):
            for node in tree.nodes:
                holders[trait(tree, node)][side].append(node)
        for held, (olds, news) in holders.items():
            if held is not None and len(olds) == len(news) == 1:
                self._pair(olds[0], news[0])

    def by_kept_child(self) -> None:
        for old in reversed(self._olds.nodes):
            if old in self.pairs:
                self._pair(real_parent(old), real_parent(self.pairs[old]))

    def among_siblings(self) -> None:
        """From the roots down: first the children that have stayed in place, then branches of about one size."""
        for parent, new_parent in self._families():
            self._pair_children(parent, new_parent, self._in_place)
            self._pair_children(parent, new_parent, self._of_a_size)

    def _families(self) -> Iterator[tuple[Node | None, Node | None]]:
        """Parents whose children may pair. None has the roots, which either model may have gathered under a node."""
        hosts = dict.fromkeys((real_parent(old), real_parent(new)) for old, new in self.pairs.items())
        yield from (
            (a, b) for a, b in hosts if (a is None and b in self._free[1]) or (b is None and a in self._free[0])
        )
        yield None, None
        yield from ((old, self.pairs[old]) for old in self._olds.nodes if old in self.pairs)

    def _pair_children(self, parent: Node | None, new_parent: Node | None, alike: _Alike) -> None:
        olds = [node for node in self._olds.children[parent] if node in self._free[0]]
        news = [node for node in self._news.children[new_parent] if node in self._free[1]]
        if not (olds and news):
            return
        ours, theirs = self._olds.headings(parent, _rows(olds)), self._news.headings(new_parent, _rows(news))
        headings = dict(zip(olds, ours, strict=True)), dict(zip(news, theirs, strict=True))
        if max(len(olds), len(news)) > _MOST_RIVALS:
            self._pair_by_cell(olds, news, headings, alike)
            olds, news = [n for n in olds if n in self._free[0]], [n for n in news if n in self._free[1]]
        for some_olds, some_news in _neighbourhoods(olds, news, headings):
            self._pair_nearest(some_olds, some_news, headings, alike)

    def _pair_by_cell(self, olds: list[Node], news: list[Node], headings: _Headings, alike: _Alike) -> None:
        """In a large family, siblings that share a cell of a grid pair without a search."""
        trees = self._olds, self._news

        def key(place: Callable[[int, Node], Floats], shift: float, item: tuple[int, Node]) -> Hashable:
            side, node = item
            return trees[side].shapes[node.index], *np.floor(place(side, node) + shift).tolist()

        def with_mesh(side: int, node: Node) -> Floats:
            return np.append(trees[side].places[node.index], node.mesh.box if node.mesh else ()) / self._near

        places: list[Callable[[int, Node], Floats]] = [
            with_mesh,
            lambda side, node: trees[side].places[node.index] / self._near,
            lambda side, node: trees[side].model.rest.translations[node.index] / self._near,
            lambda side, node: headings[side][node] / _SAME_HEADING,
        ]
        keys = (partial(key, place, shift) for place in places for shift in (0.5, 0.17, 0.83))
        for (_, old), (_, new) in pair_by([(0, n) for n in olds], [(1, n) for n in news], *keys).items():
            if alike(old, _rows([new]))[0]:
                self._pair(old, new)

    def _pair_nearest(self, olds: list[Node], news: list[Node], headings: _Headings, alike: _Alike) -> None:
        rows, free = _rows(news), np.ones(len(news), bool)
        ours, theirs = (np.array([side[n] for n in nodes]) for side, nodes in zip(headings, (olds, news), strict=True))

        def nearest(number: int) -> tuple[float, int]:
            """How far off the best of the free children lies, and which it is. Shape, then order, break ties."""
            if not len(choices := np.flatnonzero(free & alike(olds[number], rows))):
                return math.inf, -1
            apart = np.linalg.norm(theirs[choices] - ours[number], axis=1).round(3)
            unlike = self._news.shapes[rows[choices]] != self._olds.shapes[olds[number].index]
            best = np.where(apart == apart.min(), unlike, 2).argmin()
            return apart[best], choices[best]

        # The surest choose first, so that a node which is gone does not take its neighbour's twin.
        for number in sorted(range(len(olds)), key=lambda number: nearest(number)[0]):
            if (choice := nearest(number)[1]) >= 0:
                free[choice] = False
                self._pair(olds[number], news[choice])

    def _in_place(self, old: Node, rows: Ints) -> Bools:
        """In the model's space, or in the parent's."""
        olds, news = self._olds, self._news
        moved = np.linalg.norm(news.places[rows] - olds.places[old.index], axis=1)
        shifted = np.linalg.norm(news.model.rest.translations[rows] - olds.model.rest.translations[old.index], axis=1)
        alike: Bools = (np.minimum(moved, shifted) <= self._near) & (news.has_mesh[rows] == olds.has_mesh[old.index])
        return alike

    def _of_a_size(self, old: Node, rows: Ints) -> Bools:
        size, sizes, parent = self._olds.sizes[old.index], self._news.sizes[rows], real_parent(old)
        among_renamed = parent is not None and parent.name != self.pairs.get(parent, parent).name
        alike: Bools = np.minimum(size, sizes) >= _ALIKE_SIZE * np.maximum(size, sizes)
        alike &= self._news.has_mesh[rows] == self._olds.has_mesh[old.index]
        return alike & (among_renamed or size >= _TELLING_BRANCH)


def _neighbourhoods(olds: list[Node], news: list[Node], headings: _Headings) -> Iterator[tuple[list[Node], list[Node]]]:
    """Both families halved along their longest side, as in a k-d tree, until one side is few enough to search."""
    if min(len(olds), len(news)) <= _MOST_RIVALS:
        if olds and news:
            yield olds, news
        return
    axis = np.ptp([headings[0][node] for node in olds], axis=0).argmax()
    olds = sorted(olds, key=lambda node: headings[0][node][axis])
    news = sorted(news, key=lambda node: headings[1][node][axis])
    yield from _neighbourhoods(olds[: len(olds) // 2], news[: len(news) // 2], headings)
    yield from _neighbourhoods(olds[len(olds) // 2 :], news[len(news) // 2 :], headings)


def _rows(nodes: list[Node]) -> Ints:
    return np.array([node.index for node in nodes])
