"""Foot contacts on the timeline, and the curves of model space and of morphs."""

import threading

import numpy as np
import pytest

from tests.app.driver import vertices
from tests.support.walker import HEAD, LEFT_FOOT, TIMES, walker
from viewer.analysis.checks import check
from viewer.analysis.curves import model_space_curves, morph_curve, morph_tracks
from viewer.app.files.background import OnDemand
from viewer.app.state.state import State
from viewer.app.tools.curves.state import Graph
from viewer.app.tools.timeline import contacts
from viewer.app.ui import theme, widgets
from viewer.model import Geometry, ModelBuilder, MorphChannel, MorphTarget, Primitive, Space, Track


def join_workers():
    for thread in threading.enumerate():
        if thread.name in ("foot contacts", "curves"):
            thread.join()


def settle(panels):
    for _ in range(2):
        contacts.FindingContacts().after_panels(panels.state)
        panels.draw()
        join_workers()
    panels.draw()


def seconds(name, axis):
    """The ends of a marked rectangle, in a clip of one second."""
    left, _, right, _ = widgets.rectangles[axis]
    return [(x - left) / (right - left) for x in widgets.rectangles[name][::2]]


def face():
    """Morph n rises to n / 10 in a second. The track begins at the second morph."""
    builder = ModelBuilder("face")
    geometry = Geometry(np.eye(3), morphs=[MorphTarget(np.eye(3))] * 7)
    mesh = builder.add_mesh("face", [Primitive(geometry)], [MorphChannel(f"shape{n}") for n in range(7)])
    node = builder.add_node("face", mesh=mesh)
    builder.add_clip("talk", [Track(node, "weights", [0, 1], [np.zeros(6), np.arange(1, 7) / 10], first_channel=1)])
    return builder.build()


@pytest.mark.parametrize(("up", "ground", "upwards"), [("+y", np.hypot(3, 12), 4), ("+z", 5, 12)])
def test_a_child_moves_with_its_parent_and_speed_follows_the_up_axis(up, ground, upwards):
    builder = ModelBuilder()
    builder.space = Space().with_up(up)
    builder.add_node("child", parent=builder.add_node("parent"), translation=(1, 0, 0))
    builder.add_clip("go", [Track(0, "translation", [0, 2], [(0, 0, 0), (6, 8, 24)])])
    curves = model_space_curves(builder.build(), "go", "child")
    assert curves.position.at(0.5) == pytest.approx([2.5, 2, 6])
    assert curves.speed.at(np.array([0, 0.7, 2])) == pytest.approx(np.tile([ground, upwards], (3, 1)), rel=1e-4)


def test_a_clip_of_one_key_has_no_speed():
    assert model_space_curves(walker(frames=1), 0, LEFT_FOOT).speed.at(0.0).tolist() == [0, 0]


def test_morph_weights_follow_their_own_columns():
    model = face()
    assert list(morph_tracks(model, "talk")) == [f"shape{n}" for n in range(1, 7)]
    curve = morph_curve(model, "talk", ["shape6", "shape2"])
    assert curve.at(0.5) == pytest.approx([0.3, 0.1])
    assert curve.key_times.tolist() == [0, 1]


def test_the_timeline_shows_each_foots_contacts_and_the_checks_slide(panels):
    model = walker(left=0.4)
    panels.show(model)
    assert not panels.shown("slide:")  # drawing alone works nothing out
    settle(panels)
    (slide,), (contact,) = panels.shown("slide:"), panels.shown("contact:")
    assert seconds(f"slide:{slide}", "timeline:ruler") == pytest.approx([0, 0.5], abs=0.003)
    assert seconds(f"contact:{contact}", "timeline:ruler") == pytest.approx([0.5, 1], abs=0.003)
    ((left,), _), ((place,),) = contacts.shown_feet(panels.state), [finding.places for finding in check(model)]
    assert (left.node, left.slide) == (place.node, f"{place.value:.3g} units")

    panels.reload(walker())
    settle(panels)
    assert (len(panels.shown("slide:")), len(panels.shown("contact:"))) == (0, 2)
    panels.state.choose_clip(None)
    settle(panels)
    assert not panels.shown("contact:")


def test_a_slide_leads_to_the_foots_speed_with_the_slide_shaded(panels):
    model = walker(left=0.4)
    assert model_space_curves(model, 0, LEFT_FOOT).speed.at(TIMES[1:15])[:, 0] == pytest.approx(0.6, abs=1e-4)
    panels.show(model)
    panels.state.document.checked.set_result(check(model))
    panels.draw()
    panels.click("tab:findings")
    panels.click("finding:foot-slide:0")
    settle(panels)
    (slide,) = panels.shown("curves:slide:")
    assert seconds(f"curves:slide:{slide}", "curves:plot") == pytest.approx([0, 0.5], abs=0.003)
    panels.click("curves:part:0")
    left, top, right, bottom = widgets.rectangles["curves:plot"]
    x, y = vertices()["position"][vertices()["colour"] == theme.AXES[0]].T
    planted = y[(x < left + 0.4 * (right - left)) & (top + 14 < y) & (y < bottom)]
    # The foot slides at 0.6 and swings at 1.4, on an axis that starts at 0.
    assert (bottom - 12 - np.median(planted)) / (bottom - top - 26) == pytest.approx(0.6 / 1.4, abs=0.02)
    panels.state.select(HEAD)
    settle(panels)
    assert not panels.shown("curves:slide:")


def test_morphs_are_plotted_with_nothing_selected_and_one_can_be_picked(panels):
    panels.show(face())
    panels.click("command:curves")
    assert len(panels.shown("curves:part:")) == 4
    panels.click("curves:morph")
    panels.click("curves:morph:2")
    assert (panels.state.of(Graph).morph, panels.shown("curves:part:")) == ("shape2", ["0"])
    assert not panels.shown("curves:morph:")
    panels.state.of(Graph).channel = "morphs"
    panels.show(walker())
    panels.state.select(HEAD)
    panels.draw()
    assert "euler" in panels.shown("curves:")
    assert "morphs" not in panels.shown("curves:")


def test_work_on_demand_skips_what_was_passed_over_and_fails_once():
    state, gate, asked = State(), threading.Event(), []

    def work(key):
        gate.wait()
        asked.append(key)
        return 6 // key

    results = OnDemand("curves", work)
    assert [results.ask(state, key) for key in (1, 2, 0)] == [None] * 3
    gate.set()
    join_workers()
    results.ask(state, 0)
    join_workers()
    with pytest.raises(ZeroDivisionError):
        results.ask(state, 0)
    assert (results.ask(state, 0), results.ask(state, 1), asked) == (None, 6, [1, 0])
