"""What the viewport hands to its layers on each frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from viewer.animation import ModelInstance
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.app.ui.widgets import Rectangle
from viewer.app.viewport.navigator import Navigator
from viewer.gpu.camera import View
from viewer.gpu.passes.drawable import Drawable
from viewer.maths import Floats


@dataclass(frozen=True)
class ViewportContext:
    state: State
    document: Document
    navigator: Navigator
    area: Rectangle  # in the window, in logical pixels
    scale: float  # real pixels to a logical one
    thing: Drawable  # the document's instance, or the many that stand in for it

    @property
    def alone(self) -> bool:
        """Whether the document's own instance is on show."""
        return self.thing is self.document.instance

    @cached_property
    def props(self) -> list[ModelInstance]:
        """The attached models, each where its bone is."""
        return self.state.props.follow(self.document.instance) if self.alone else []

    @property
    def shows_mesh(self) -> bool:
        model = self.document.model
        return self.state.display.mesh and bool(model.placements or model.emitters)


@dataclass(frozen=True)
class Projection:
    view: View
    area: Rectangle
    scale: float

    def places(self, points: Floats) -> Floats:
        """(n, 2): where points of model space lie in the window; NaN behind the eye."""
        projected = self.view.project(points)
        pixels = np.where((projected[:, 2:] > 0) | self.view.orthographic, projected[:, :2], np.nan)
        places: Floats = (pixels + np.round(np.array(self.area[:2]) * self.scale)) / self.scale
        return places
