from pathlib import Path

import pytest

from tests.support.swaying import hanging
from viewer.animation import ModelInstance
from viewer.app.shell.commands import issue
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.app.tools.sway.tool import Swaying
from viewer.model import Sway
from viewer.scene.description import Source


@pytest.fixture
def state():
    model = hanging(Sway([10] * 4, displacement=0.5), ("translation", [0, 2], [[0, 0, 0], [2, 0, 0]]))
    state = State()
    state.show(Document(Source(Path("flag")), ModelInstance(model)))
    return state


@pytest.mark.parametrize("command", ["start", "next_frame", "next_clip", "play", "sway"])
def test_playing_sways_until_it_is_disturbed(state, command):
    swaying = Swaying()
    for _ in range(10):
        state.playback.advance(1 / 60)
        state.pose()
        swaying.before_input(state, 1 / 60)
        swaying.after_panels(state)
    assert state.document.instance.sway_offsets
    issue(state, command)
    swaying.after_panels(state)
    assert not state.document.instance.sway_offsets


def test_one_command_shows_and_hides_the_hidden_meshes(state):
    for expected in ([True, True], [False, True]):
        issue(state, "hidden_meshes")
        assert state.document.instance.pose.visible.tolist() == expected
