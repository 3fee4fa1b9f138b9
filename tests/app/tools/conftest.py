import math

import pytest

from tests.app.driver import Panels
from viewer.app.viewport import Viewport
from viewer.gpu.device.context import headless
from viewer.gpu.device.target import RenderTarget


@pytest.fixture
def panels():
    with Panels() as driver:
        yield driver


@pytest.fixture
def viewport(panels, monkeypatch):
    """The real viewport, on a context without a window."""
    monkeypatch.setattr("viewer.app.viewport.canvas._SETTLING_SECONDS", 0)
    monkeypatch.setattr("viewer.app.viewport.canvas._SLICE_SECONDS", math.inf)
    with headless as ctx:
        made = panels.layout.panels["viewport"] = Viewport(ctx)
        screen, draw = RenderTarget(ctx, (1, 1)), made.draw
        screen.framebuffer.use()
        monkeypatch.setattr(made, "draw", lambda state: (draw(state), screen.framebuffer.use()))  # as a window does
        yield made
        assert ctx.error == "GL_NO_ERROR"
        made.close()
        screen.release()
