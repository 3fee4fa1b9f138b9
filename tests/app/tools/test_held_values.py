"""What the panels hold is part of the description: it can be undone, outlasts a reload, and belongs to one object."""

import numpy as np
import pytest

from tests.app.driver import document_of
from viewer.app.shell.commands import issue
from viewer.app.tools.findings.state import go_to
from viewer.app.ui import widgets
from viewer.model import Geometry, Material, ModelBuilder, MorphChannel, MorphTarget, Primitive, Texture, Track
from viewer.model.dyes import Dye, DyedImage
from viewer.model.report import Place


def doll(*, grown=False, clips=("slide", "lift", "drop")):
    """`grown`, it has one more node and one more clip before the others, so that all their numbers differ."""
    builder, corners = ModelBuilder(), np.eye(3)
    if grown:
        builder.add_node("added")
        builder.add_clip("added", [], duration=1.0)
    hips = builder.add_node("hips")
    hand = builder.add_node("hand", builder.add_node("arm", hips))
    builder.add_skin("skin", range(hips, hand + 1))
    ramps = np.full((3, 256, 4), 255, np.uint8)
    image = DyedImage("coat", lambda: np.zeros((2, 2, 2), np.uint8), [Dye("cloth", ramps)])
    coat = builder.add_material(Material("coat", textures={"base_color": Texture(image)}))
    geometry = Geometry(corners, uvs=[corners[:, :2]], morphs=[MorphTarget(corners)])
    builder.add_node(
        "face", mesh=builder.add_mesh("Cube", [Primitive(geometry, material=coat)], [MorphChannel("smile")])
    )
    for name, node, x in zip(clips, (hips, hand, hips), (1, 2, 5), strict=False):
        builder.add_clip(name, [Track(node, "translation", [0, 1], [(x, 0, 0)] * 2)])
    return builder.build()


def clicks(*names):
    def act(panels):
        for name in names:
            panels.click(name)

    return act


def type_a_place(panels):
    panels.click("bone:1")
    panels.type("inspect:translate", "7", across=0.4)


def x_of(name):
    return lambda instance: instance.pose.translations[instance.model.nodes[name].index, 0]


def hidden(instance):
    return sorted(
        instance.model.nodes[node].name for node in instance.hidden_bones if node >= instance.model.nodes["hips"].index
    )


HELD = {
    "bone": (type_a_place, x_of("arm"), 0, 7),
    "branch": (clicks("bone:1", "command:hide_branch"), hidden, [], ["arm", "hand"]),
    "isolation": (clicks("bone:1", "command:isolate_branch"), hidden, [], ["face", "hips"]),
    "morph": (clicks("tab:morphs", "morph:0"), lambda instance: instance.pose.weights[0], 0, 0.5),
    "mesh": (clicks("tab:scene", "scene:eye:0"), lambda instance: len(instance.triangles()), 1, 0),
    "dye": (clicks("tab:scene", "scene:material:0", "detail:6", "dye:2"), lambda one: one.dye("cloth"), 0, 2),
    "alpha": (
        clicks("tab:scene", "scene:material:0", "detail:2", "alpha:blend"),
        lambda instance: instance.material("coat").alpha_mode,
        "opaque",
        "blend",
    ),
    "weight": (clicks("clips:mix", "mix:2"), x_of("hips"), 1, 3),
    "layer": (clicks("clips:mix", "mix:1:layer"), x_of("hand"), 0, 2),
}


@pytest.mark.parametrize("kind", HELD)
def test_it_is_undone_and_outlasts_a_reload_and_a_step_away(panels, kind):
    (act, read, before, after), state = HELD[kind], panels.state
    panels.show(doll())
    panels.state.choose_clip(0)
    act(panels)
    assert read(state.document.instance) == after
    panels.reload(doll(grown=True))
    assert read(state.document.instance) == after
    path = state.document.path
    panels.show(doll())
    panels.state.choose_clip(0)
    assert read(state.document.instance) == before
    state.show(document_of(doll(), path))
    assert read(state.document.instance) == after
    issue(state, "undo")
    assert (read(state.document.instance), state.history.past) == (before, [])
    issue(state, "redo")
    assert read(state.document.instance) == after


def test_a_drag_is_one_step(panels):
    panels.show(doll())
    panels.state.choose_clip(0)
    panels.click("tab:morphs")
    panels.click("morph:0", 0.1)
    panels.button(True)
    for across in (0.4, 0.9):
        panels.move("morph:0", across)
    panels.button(False)
    assert panels.state.subject.morphs == {"smile": 0.9}
    issue(panels.state, "undo")
    assert panels.state.subject.morphs == {"smile": 0.1}


def test_a_branch_is_shown_within_a_hidden_one_and_its_parent_then_takes_it_along(panels):
    panels.show(doll())
    panels.state.choose_clip(0)
    for node, left in (
        (0, ["arm", "hand", "hips"]),
        (2, ["arm", "hips"]),
        (1, ["hips"]),
        (0, []),
        (1, ["arm", "hand"]),
    ):
        panels.state.select(node)
        issue(panels.state, "hide_branch")
        assert hidden(panels.state.document.instance) == left


@pytest.mark.parametrize("command", ["rest_pose", "bind_pose"])
def test_a_still_pose_goes_back_to_where_the_clip_was_left(panels, command):
    state = panels.state
    panels.show(doll())
    state.choose_clip(1)
    state.playback.seek(0.4)
    issue(state, command)
    assert (state.playback.clip, state.document.instance.rests_in_bind_pose) == (None, command == "bind_pose")
    issue(state, command)
    assert (state.playback.clip, state.playback.time) == (1, 0.4)


@pytest.fixture
def carrying(panels):
    """The first object performs, while a prop is the subject."""
    panels.show(doll())
    panels.state.choose_clip(0)
    panels.add(doll(grown=True, clips=()), "prop", parent="model", bone="hand")
    panels.state.select_object("prop")
    panels.draw()
    return panels


def test_the_tabs_edit_the_subject_and_the_clips_the_performer(carrying):
    assert carrying.shown("bone:") == ["1", "2", "3"]
    assert carrying.shown("clip:") == ["rest", "0", "1", "2"]
    clicks("tab:morphs", "morph:0", "bone:3", "clip:2", "clips:mix", "mix:1:layer", "mix:subtree")(carrying)
    hero, prop = carrying.state.description.objects
    assert (hero.morphs, hero.clip, hero.mix.layers, hero.mix.bones) == ({}, "drop", ("lift",), ())
    assert (prop.morphs, prop.clip, prop.mix.layers) == ({"smile": 0.5}, None, ())


def test_the_curves_are_not_those_of_the_performers_bone_of_the_same_number(carrying):
    clicks("bone:2", "command:curves")(carrying)
    assert "curves:rotation" not in widgets.rectangles
    carrying.state.select_object(None)
    clicks("bone:2")(carrying)
    assert "curves:rotation" in widgets.rectangles


def test_a_finding_in_a_props_clip_leaves_the_performers_clip_alone(carrying):
    carrying.state.choose_clip(2)
    go_to(carrying.state, Place("", "", node=1, clip=0, time=0.5))
    assert (carrying.state.selection.node, carrying.state.playback.clip) == (1, 2)


def test_escape_clears_the_bone_and_then_the_object(carrying):
    state = carrying.state
    state.select(2)
    for subject in ("prop", "model"):
        issue(state, "dismiss")
        assert (state.selection.node, state.subject.name) == (None, subject)
