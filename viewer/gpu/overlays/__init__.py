"""What can be drawn beside a model, in the window or with `Renderer.render(..., overlays=)`."""

from viewer.gpu.overlays.backdrop import BACKGROUNDS, Backdrop
from viewer.gpu.overlays.bones import Bones
from viewer.gpu.overlays.grid import Grid
from viewer.gpu.overlays.shadow import GroundShadow
from viewer.gpu.overlays.sky import Sky

__all__ = ["BACKGROUNDS", "Backdrop", "Bones", "Grid", "GroundShadow", "Sky"]
