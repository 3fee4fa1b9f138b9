"""What the viewport hands to its layers on each frame."""

from dataclasses import dataclass
from functools import cached_property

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
    world: Floats  # (nodes, 4, 4): the subject's pose

    @cached_property
    def joints(self) -> Floats:
        """The `places` of the subject's nodes."""
        return self.places(self.world[:, 3, :3])

    def places(self, points: Floats) -> Floats:
        """(n, 2): where points of model space lie in the window; NaN behind the eye."""
        scaled = points @ self._to_window[:3] + self._to_window[3]
        depths = scaled[:, 2:]
        depths[depths <= 0] = np.nan
        places: Floats = scaled[:, :2] / depths
        return places

    @cached_property
    def _to_window(self) -> Floats:
        """(4, 3): to a place times its depth, and that depth. An orthographic view's is always 1."""
        scale = self.scale
        across, down = (side / 2 / scale for side in self.view.size)
        x, y = round(self.area[0] * scale) / scale + across, round(self.area[1] * scale) / scale + down
        from_clip = np.array([[across, 0, 0], [0, down, 0], [0, 0, 0], [x, y, 1]])
        matrix: Floats = self.view.view_projection @ from_clip
        return matrix

    def ray(self, pointer: tuple[float, float]) -> tuple[Floats, Floats]:
        """Through a place in the window: its origin and direction, in the scene's space."""
        return self.scene_view.ray(np.multiply(pointer, self.scale) - np.round(np.array(self.area[:2]) * self.scale))
