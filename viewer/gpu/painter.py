"""The passes that make a picture, in any context."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Protocol, TypeVar

import moderngl

from viewer.animation import ModelInstance
from viewer.gpu.camera import View
from viewer.gpu.overlay import Overlay
from viewer.gpu.programs import Programs


class Releasable(Protocol):
    def release(self) -> None: ...


Kept = TypeVar("Kept", bound=Releasable)


class Painter:
    """One for each context, which must be current for every call."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self.programs = Programs(ctx)
        self._kept: dict[Hashable, Any] = {}

    def keep(self, key: Hashable, make: Callable[[], Kept]) -> Kept:
        """What `make` returned the first time `key` was asked for. It is released with the painter."""
        if key not in self._kept:
            self._kept[key] = make()
        kept: Kept = self._kept[key]
        return kept

    def paint(
        self,
        framebuffer: moderngl.Framebuffer,
        instances: Sequence[ModelInstance],
        view: View,
        overlays: Sequence[Overlay] = (),
        *,
        sort_triangles: bool = True,
    ) -> None:
        """Clear `framebuffer` and draw. Pass `sort_triangles=False` while the view or the pose is moving."""
        raise NotImplementedError
