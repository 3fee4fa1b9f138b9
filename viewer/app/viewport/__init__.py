"""The 3D view. Its camera and picking need neither ImGui nor GL, so those load with `Viewport` alone."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from viewer.app.viewport.panel import Viewport

__all__ = ["Viewport"]


def __getattr__(name: str) -> object:
    if name != "Viewport":
        raise AttributeError(name)
    from viewer.app.viewport.panel import Viewport

    return Viewport
