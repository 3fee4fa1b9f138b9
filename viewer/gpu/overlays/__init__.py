"""What can be drawn beside a model, in the window or with `Renderer.render(..., overlays=)`."""

from viewer.gpu.overlays.backdrop import Backdrop
from viewer.gpu.overlays.bones import Bones
from viewer.gpu.overlays.grid import Grid

__all__ = ["Backdrop", "Bones", "Grid"]
