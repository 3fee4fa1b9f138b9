"""While a clip plays and nothing else happens, the panels that do not follow the playhead keep their pictures."""

from unittest.mock import patch

import numpy as np
import pytest

import viewer
from tests.app.driver import Panels, vertices
from tests.support.window import ROOT
from viewer.app.ui import widgets


@pytest.fixture
def panels():
    with Panels() as panels:
        panels.show(viewer.load(ROOT / "assets" / "sample.glb"))
        panels.draw()
        yield panels


def runs(panels, name):
    """How often a panel's code runs in three frames of playback."""
    panel = panels.layout.panels[name]
    with patch.object(panel, "draw", wraps=panel.draw) as draw:
        panels.draw(3, only_playing=True)
    return draw.call_count


def test_kept_frames_and_the_next_full_one_look_the_same(panels):
    full, places = vertices(), dict(widgets.rectangles)
    assert [runs(panels, name) for name in ("skeleton", "clips", "toolbar", "timeline")] == [0, 0, 0, 3]
    assert np.array_equal(vertices(), full) and widgets.rectangles == places
    panels.draw(1)
    assert np.array_equal(vertices(), full)


def test_the_panel_under_the_pointer_still_runs(panels):
    bone = int(panels.state.document.model.bones[0])
    panels.move(f"bone:{bone}")
    assert (runs(panels, "skeleton"), runs(panels, "clips")) == (3, 0)
    assert panels.state.selection.hovered == bone


def test_what_playback_can_change_shows_at_once(panels):
    panels.state.playback.playing ^= True
    assert runs(panels, "clips") == 1
    panels.state.selection.hovered = int(panels.state.document.model.bones[0])
    assert runs(panels, "skeleton") == 2  # as a bone passes under the pointer, and as it leaves
