"""The render device: one context's programs, and the caches that own its GPU objects."""

import weakref
from collections.abc import Callable, Hashable
from typing import Any, Protocol, TypeVar

import moderngl

from viewer.gpu.device.context import is_software
from viewer.gpu.device.programs import Programs


class Releasable(Protocol):
    def release(self) -> None: ...


Kept = TypeVar("Kept", bound=Releasable)


class RenderDevice:
    """One for each context, which must be current for every call."""

    def __init__(self, ctx: moderngl.Context, *, interactive: bool = False) -> None:
        self.ctx = ctx
        self.software = is_software(ctx)
        self.proxy_lod = interactive and self.software  # whether heavy models may be drawn as proxy LODs
        self.programs = Programs(ctx)
        self._kept: dict[Hashable, Any] = {}
        self._attached: dict[tuple[weakref.ref[Any], Hashable], Any] = {}

    def keep(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """What `make` returned the first time `key` was asked for. It is released with the device."""
        if key not in self._kept:
            self._kept[key] = make()
        kept: Kept = self._kept[key]
        return kept

    def attached(self, owner: object, kind: Hashable, make: Callable[[], Kept]) -> Kept:
        """As `keep`, but released once `owner` has gone; so it must hold no reference to its owner."""
        key = weakref.ref(owner), kind
        if key not in self._attached:
            self.collect()
            self._attached[key] = make()
        kept: Kept = self._attached[key]
        return kept

    def collect(self) -> None:
        """Release the copies of models that have gone, which may have been on a thread without GL."""
        for key in [key for key in self._attached if key[0]() is None]:
            self._attached.pop(key).release()

    def release(self) -> None:
        for owned in (*self._attached.values(), *self._kept.values(), self.programs):
            owned.release()
        self._attached.clear()
        self._kept.clear()
