import numpy as np
import pytest

import viewer
from tests.app.driver import document_of
from tests.support.springs import hairy, sphere
from viewer.app.shell.commands import issue
from viewer.app.state.state import State
from viewer.app.tools.sway.tool import CatchingUp
from viewer.app.viewport.picture import describe
from viewer.gpu.overlays.springs import SpringBones
from viewer.gpu.scene_view import view_of
from viewer.scene.command_line import arguments
from viewer.scene.evaluation import realize


@pytest.fixture
def state(tmp_path):
    model = viewer.load(hairy(colliders=[sphere([0.2, 0, 0], 0.1)]).write(tmp_path / "hair.glb"))
    state = State()
    state.show(document_of(model))
    state.playback.playing = False
    state.playback.seek(1.75)
    return state


@pytest.mark.parametrize("swings", [True, False])
def test_the_window_settles_on_the_pose_that_render_draws(state, swings):
    if not swings:
        issue(state, "sway")
    for _ in range(8):
        state.pose()
        shown = state.document.instance.node_positions()
        CatchingUp().after_panels(state)
    description = describe(state)
    assert np.array_equal(shown, realize(description, lambda _: state.document.model).instances()[0].node_positions())
    assert (shown[-1, 0] != shown[1, 0]) == swings == ("--no-springs" not in arguments(description, (64, 64)))


def test_the_overlay_outlines_the_colliders_where_they_are(state, renderer):
    issue(state, "spring_bones")
    state.pose()
    (overlay,) = (each for each in view_of(state.scene, describe(state)).overlays if isinstance(each, SpringBones))
    instance = state.document.instance
    places = instance.node_positions()
    assert np.linalg.norm(overlay.wires() - places[1] - [0.2, 0, 0], axis=-1) == pytest.approx(0.1)
    assert overlay.bones()[1] == pytest.approx(places[3:])
    assert not np.array_equal(renderer.render(instance), renderer.render(instance, overlays=[overlay]))
