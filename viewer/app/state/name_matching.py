"""What stands for a clip or a node in a later reading of its file."""

from collections import defaultdict
from collections.abc import Iterable
from typing import TypeVar

from viewer.model import Clip, Collection, Node

Named = TypeVar("Named", Clip, Node)


def namesakes(olds: Iterable[Named], among: Collection[Named]) -> dict[Named, Named]:
    """Those that are gone are left out. Of several with the name, it is the one nearest in number."""
    by_name: defaultdict[str, dict[int, Named]] = defaultdict(dict)
    for new in among:
        by_name[new.name][new.index] = new

    def nearest(index: int, alike: dict[int, Named]) -> Named:
        return alike[index if index in alike else min(alike, key=lambda other: abs(other - index))]

    return {old: nearest(old.index, by_name[old.name]) for old in olds if old.name in by_name}


def namesake(old: Named, among: Collection[Named]) -> Named | None:
    return namesakes([old], among).get(old)


def renumbered(indices: Iterable[int | None], olds: Collection[Named], news: Collection[Named]) -> dict[int, int]:
    """`namesakes` by index."""
    pairs = namesakes((olds[index] for index in indices if index is not None), news)
    return {old.index: new.index for old, new in pairs.items()}
