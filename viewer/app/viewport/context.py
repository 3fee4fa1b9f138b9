"""What the viewport hands to its layers on each frame."""

from dataclasses import dataclass

import numpy as np

from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.app.ui.widgets import Rectangle
from viewer.app.viewport.annotations import Foot
from viewer.app.viewport.navigator import Navigator
from viewer.gpu.camera import View
from viewer.maths import Floats


@dataclass(frozen=True)
class ViewportContext:
    state: State
    document: Document  # the subject's
    navigator: Navigator
    area: Rectangle  # in the window, in logical pixels
    scale: float  # real pixels to a logical one
    alone: bool  # whether the scene is on show, and not a scatter or a crowd in its place
    foot: Foot

    @property
    def shows_mesh(self) -> bool:
        model = self.document.model
        return self.state.display.mesh and bool(model.placements or model.emitters)


@dataclass(frozen=True)
class Projection:
    view: View  # from the subject's model space; for projecting only, since it may hold a scale
    area: Rectangle
    scale: float
    scene_view: View

    def places(self, points: Floats) -> Floats:
        """(n, 2): where points of model space lie in the window; NaN behind the eye."""
        projected = self.view.project(points)
        pixels = np.where((projected[:, 2:] > 0) | self.view.orthographic, projected[:, :2], np.nan)
        places: Floats = (pixels + np.round(np.array(self.area[:2]) * self.scale)) / self.scale
        return places

    def ray(self, pointer: tuple[float, float]) -> tuple[Floats, Floats]:
        """Through a place in the window: its origin and direction, in the scene's space."""
        return self.scene_view.ray(np.multiply(pointer, self.scale) - np.round(np.array(self.area[:2]) * self.scale))
