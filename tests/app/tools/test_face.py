"""The Face tab."""

import pytest

import viewer
from tests.app.driver import Panels
from tests.support.faces import avatar, moving
from viewer.app.tools.inspect.facts import about
from viewer.scene.command_line import arguments


def test_sliders_and_the_switch_are_described_and_undone(tmp_path):
    gltf = avatar(expressions={"preset": {"happy": moving(0)}}, lookAt={}, meta={"authors": ["A"]})
    model = viewer.load(gltf.write(tmp_path / "avatar.glb"))
    assert [fact[:2] for fact in about(model)[:2]] == [("Format", "VRM 1.0"), ("Author", "A")]
    with Panels() as panels:
        state = panels.state
        panels.show(model)
        panels.click("tab:expressions")
        panels.click("expression:0", 0.5)
        assert state.document.instance.pose.weights[0] == pytest.approx(0.5, abs=0.02)
        panels.click("expressions:follow", 0.05)
        assert "--expression happy=0.5 --look-at camera" in " ".join(arguments(state.description, (64, 64)))
        state.undo()
        state.undo()
        panels.draw()
        assert state.subject.look_at is None
        assert not state.document.instance.pose.weights.any()
