"""What the models of one batch or browsed folder all consult, such as a game's declarations, read once for them all.

Only a look at every file would show that none has changed, so nothing is kept beyond such a run.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar, cast

from viewer.resources.dependencies import FileDependencies, note_shared
from viewer.resources.text import assumed_texts, chosen_encoding, note_assumed

Value = TypeVar("Value")
_Slots: TypeAlias = Callable[[Hashable], list[tuple[Any, FileDependencies, list[str]]]]  # each is empty, or has one

_MOST_KEPT = 2048  # a game has some hundred packs, and each is read for a few purposes
_current: ContextVar[_Slots | None] = ContextVar("shared reads", default=None)


@contextmanager
def sharing_reads(run: Hashable = None) -> Iterator[None]:
    """What this thread loads meanwhile shares its reads with the other loads of `run` in this process.

    Without one, it joins the run in hand, or else shares for this block alone.
    """
    token = _current.set(_slots_of(run) if run is not None else _current.get() or _new_slots())
    try:
        yield
    finally:
        _current.reset(token)


def read_once(key: Hashable, read: Callable[[], Value]) -> Value:
    """`read()`, or what it gave for this key earlier in the run. It must report nothing: that would reach one model."""
    if (slots := _current.get()) is None:
        return read()
    if not (slot := slots((key, chosen_encoding()))):
        with (dependencies := FileDependencies()).recording(), assumed_texts() as assumed:
            slot.append((read(), dependencies, assumed))
    value, dependencies, assumed = slot[0]
    note_shared(dependencies)
    note_assumed(assumed)
    return cast(Value, value)


def _new_slots(_run: Hashable = None) -> _Slots:
    return lru_cache(_MOST_KEPT)(lambda _key: [])


_slots_of = lru_cache(maxsize=1)(_new_slots)
