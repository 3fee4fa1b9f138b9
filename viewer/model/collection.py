"""Read-only lists with checked indices and lookup by name."""

import operator
from collections.abc import Iterable, Iterator
from typing import Generic, Protocol, SupportsIndex, TypeVar, cast

from viewer.model.errors import UnknownNameError, unknown_name
from viewer.words import composed


class Named(Protocol):
    @property
    def name(self) -> str: ...


Item = TypeVar("Item", bound=Named)


class Collection(Generic[Item]):
    """Items by index or by name. Indices never wrap; of equal names, the first wins.

    A name is also found in another Unicode normal form, unless an item has that very spelling.
    """

    def __init__(self, kind: str, items: Iterable[Item]) -> None:
        self.kind = kind
        self._items = tuple(items)
        self._first: dict[str, int] = {}
        for index, item in enumerate(self._items):
            self._first.setdefault(item.name, index)
        self._composed = {composed(name): index for name, index in reversed(self._first.items()) if not name.isascii()}

    def _named(self, name: str) -> int | None:
        return self._first.get(name, self._composed.get(composed(name)))

    def index(self, key: SupportsIndex | str | Item) -> int:
        """The position of a name, an index or an item. Raises `KeyError` or `IndexError` if there is none."""
        if isinstance(key, str):
            if (named := self._named(key)) is None:
                raise UnknownNameError(unknown_name(self.kind, key, self._first))
            return named
        if not hasattr(key, "__index__"):
            own = getattr(key, "index", None)  # most records know their place, which saves a search
            if isinstance(own, int) and 0 <= own < len(self._items) and self._items[own] is key:
                return own
            if key not in self._items:
                raise UnknownNameError(f"{key!r} is not a {self.kind} of this model")
            return self._items.index(key)
        index = operator.index(cast(SupportsIndex, key))
        if not 0 <= index < len(self._items):
            raise IndexError(f"there is no {self.kind} {index}: the model has {len(self._items)}")
        return index

    def get(self, name: str) -> Item | None:
        """The first item of that name, or None."""
        return None if (index := self._named(name)) is None else self._items[index]

    def __getitem__(self, key: SupportsIndex | str) -> Item:
        return self._items[self.index(key)]

    def __contains__(self, key: object) -> bool:
        return self._named(key) is not None if isinstance(key, str) else key in self._items

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items)

    def __reversed__(self) -> Iterator[Item]:
        return reversed(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __repr__(self) -> str:
        return f"<Collection of {len(self)}: {self.kind}>"
