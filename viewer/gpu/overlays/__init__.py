"""What can be drawn beside a model, in the window or with `Renderer.render(..., overlays=)`."""

from viewer.gpu.overlays.backgrounds import BACKGROUNDS, Backdrop, Sky
from viewer.gpu.overlays.bones import Bones
from viewer.gpu.overlays.ghost import Ghost, OnionSkins
from viewer.gpu.overlays.grid import Grid
from viewer.gpu.overlays.shadow import GroundShadow
from viewer.gpu.overlays.trails import RootPath, Trails

__all__ = [
    "BACKGROUNDS",
    "Backdrop",
    "Bones",
    "Ghost",
    "Grid",
    "GroundShadow",
    "OnionSkins",
    "RootPath",
    "Sky",
    "Trails",
]
