"""Several models in the window: arranging them, and exporting what is shown."""

import shlex
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import viewer
from tests.app.files.test_files import says
from tests.support.gltf import arm, triangle
from tests.support.rigs import turn
from tests.support.window import Window, needs_display
from viewer.app.shell.commands import issue
from viewer.app.shell.jobs import Jobs
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.app.tools.export.exporter import Exporter
from viewer.app.tools.objects import edits
from viewer.app.tools.objects.panel import problems, tree
from viewer.app.tools.posing.manipulator import object_grip, offset_by
from viewer.maths import quaternions
from viewer.model import Space
from viewer.scene.description import Offset, Source


def read(path, **changes):
    return Document(Source(path), viewer.ModelInstance(replace(viewer.load(path), **changes)))


def add(state, document, **fields):
    description = state.description.added(document.source, **fields)
    state.edit(description, {description.objects[-1].name: document})
    state.history.end_step()


@pytest.fixture
def state(tmp_path):
    """An arm, half bent, with a sword of other axes and unit at its elbow."""
    state = State()
    state.show(read(arm().write(tmp_path / "arm.glb")))
    sword = read(triangle().write(tmp_path / "sword.glb"), space=Space(metres_per_unit=0.5).with_up("+z"))
    add(state, sword, parent="arm", bone="elbow", offset=Offset((0.1, 0.2, 0.3), (10, 20, 30), 2))
    state.playback.seek(0.5)
    state.pose()
    return state


def exported(state, path):
    Exporter().start(state, None, path)
    state.playback.seek(0.9)  # the window goes on
    state.pose()
    while state.of(Jobs).running:
        state.of(Jobs).collect(state)
    return state.banners[-1].text


def triangles_of(path, clip, time):
    instance = viewer.ModelInstance(viewer.load(path))
    instance.seek(clip, time)
    return instance.triangles()


def assert_alike(ours, theirs, tolerance=1e-4):
    """In any order of triangles and of corners."""
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    assert ours.shape == theirs.shape
    for direction in np.random.default_rng(0).normal(size=(4, 3)):
        for measure in (np.min, np.mean, np.max):
            one, other = (np.sort(measure(each @ direction, axis=1)) for each in (ours, theirs))
            np.testing.assert_allclose(one, other, atol=tolerance)


def test_an_object_stood_free_stays_where_it_is(state):
    before = state.scene.triangles()
    edits.stand_free(state, "sword")
    assert state.description["sword"].parent is None
    np.testing.assert_allclose(state.scene.triangles(), before, atol=1e-4)


def test_an_object_can_hang_on_a_later_one_but_never_on_its_own_family(state, tmp_path):
    add(state, read(tmp_path / "arm.glb"))
    state.select_object("arm 2")
    state.select(0)
    assert not edits.can_hang(state, "arm")
    assert not edits.can_hang(state, "arm 2")
    edits.hang(state, "sword")
    assert list(tree(state.description)) == [(0, "arm"), (0, "arm 2"), (1, "sword")]
    assert (state.scene.get("sword").bone, state.description["sword"].offset.scale) == (0, 2)
    state.select_object("sword")
    state.select(0)
    assert not edits.can_hang(state, "arm 2")


def test_delete_takes_the_selected_object_but_not_the_first(state):
    for name, left in (("arm", 2), (None, 2), ("sword", 1)):
        state.select_object(name)
        issue(state, "remove_object")
        assert len(state.scene.objects) == left


def test_a_lost_bone_and_an_unread_file_are_told(state, tmp_path):
    assert problems(state, "sword") == []
    state.edit(state.description.changed("sword", bone="wrist").added(Source(tmp_path / "gone.glb")))
    assert "wrist" in problems(state, "sword")[0]
    assert "gone.glb is not read" in problems(state, "gone")[0]


@pytest.mark.parametrize("channel", ["translation", "rotation", "scale"])
def test_an_object_follows_the_gizmo(state, channel):
    state.select_object("sword")
    state.select(0)  # as a second click on it does
    assert edits.moves_object(state)
    view = viewer.Camera((3, 4, 20)).resolve((100, 100), state.scene.space, state.scene.bounds())
    sword = state.scene.get("sword")
    before, grip = sword.matrix @ view.view, object_grip(state, sword, view, channel)
    dragged, wanted = grip.start.copy(), before.copy()
    if channel == "translation":
        dragged[3, 0] += 0.1
        wanted[3, 0] += 0.1 * -before[3, 2]
    elif channel == "rotation":
        drag = quaternions.to_matrices(turn((3, 1, 2), 70))
        dragged[:3, :3], wanted[:3, :3] = dragged[:3, :3] @ drag, before[:3, :3] @ drag
    else:
        dragged[1, :3] *= 0.5
        wanted[:3, :3] *= 0.5
    grip.matrix = type(grip.matrix)(dragged.ravel().tolist())
    offset_by(state, grip)
    np.testing.assert_allclose(sword.matrix @ view.view, wanted, atol=1e-4)


def test_the_pose_made_by_hand_is_a_clip_unless_declined(state, tmp_path):
    state.hold("bones", {"shoulder": {"rotation": tuple(turn((1, 0, 0), 40))}})
    shown = state.scene.triangles()
    assert "with the pose" in exported(state, tmp_path / "posed.glb")
    assert_alike(triangles_of(tmp_path / "posed.glb", "pose", 0), shown)
    issue(state, "export_pose")
    exported(state, tmp_path / "plain.glb")
    assert [clip.name for clip in viewer.load(tmp_path / "plain.glb").clips] == ["bend"]


def test_a_hidden_mesh_is_not_exported(state, tmp_path):
    state.hold("meshes", {"sleeve": False})
    exported(state, tmp_path / "out.glb")
    assert viewer.load(tmp_path / "out.glb").triangle_count == 1


def test_a_props_file_is_never_replaced(state, tmp_path):
    before = (tmp_path / "sword.glb").read_bytes()
    assert "was not exported" in exported(state, tmp_path / "sword.glb")
    assert (tmp_path / "sword.glb").read_bytes() == before


def bring(window, how, path):
    count = len(window.state["objects"])
    window.choose("menu:Tools", f"item:{how}")
    window.wait_for(lambda state: state["typing"])
    window.key("ctrl+a")
    window.type(str(path))
    window.wait_for(lambda state: len(state["objects"]) > count and not state["unread"], path.name)


def go_to_the_middle(window):
    if window.state["playback"]["playing"]:
        window.key("space")
    window.key("Home", *["Right"] * (window.state["playback"]["last_frame"] // 2))


def shown_triangles(window):
    (window.folder / ".triangles").touch()
    window.move((5, 5))
    shown = window.wait_for(lambda state: state["triangles"] is not None)["triangles"]
    (window.folder / ".triangles").unlink()
    window.move((6, 6))
    return np.array(shown)


def check_a_dressed_character(folder, hero, bone, part):
    sword, other = triangle().write(folder / "sword.glb"), triangle().write(folder / "other.glb")
    with Window(folder, hero, other) as window:
        go_to_the_middle(window)
        bare, steps = shown_triangles(window), [window.state["objects"]]

        def acted():
            steps.append(window.wait_until_idle()["objects"])
            assert steps[-1] != steps[-2]

        def settled(state):
            return state["file"] == hero.name and not state["unread"] and state["idle"]

        window.click(window.wait_until_idle()["joints"][bone])
        bring(window, "attach", sword)
        acted()
        window.choose("tab:objects", "object:1")
        window.xdotool("keydown", "ctrl")
        window.click(window.point("object:translate", 0.15))
        window.xdotool("keyup", "ctrl")
        window.type("-0.25")
        acted()
        assert steps[-1][1]["offset"]["translation"] == [-0.25, 0, 0]
        window.click("object:0")
        bring(window, "wear", part)
        acted()
        assert [(one["bone"], one["worn"]) for one in steps[-1][1:]] == [(bone, False), (None, True)]
        dressed, time = shown_triangles(window), window.state["playback"]["time"]
        assert len(dressed) == 2 * len(bare) + 1
        assert time > 0

        window.key("F5")
        assert window.wait_for(lambda state: state["previous"] and settled(state))["objects"] == steps[-1]
        window.key("bracketright")
        window.wait_for(lambda state: state["file"] == "other.glb" and len(state["objects"]) == 1)
        window.key("bracketleft")
        assert window.wait_for(settled)["objects"] == steps[-1]
        assert_alike(shown_triangles(window), dressed)

        window.key("ctrl+e")
        window.wait_for(lambda state: state["typing"])
        window.key("ctrl+a")
        window.type(str(folder / "out.glb"))
        window.wait_for(says("Exported"))
        assert_alike(triangles_of(folder / "out.glb", window.state["clip"], time), dressed, 1e-3)

        window.choose("tab:objects", "object:2:visible")
        acted()
        window.click("object:1")
        window.key("Delete")
        acted()
        assert_alike(shown_triangles(window), bare)
        for step in reversed(steps[:-1]):
            assert window.key("ctrl+z")["objects"] == step
        window.key("ctrl+shift+z", "ctrl+shift+z", "ctrl+shift+z")
        window.wait_for(settled)
        assert_alike(shown_triangles(window), dressed)


@needs_display
def test_a_dressed_character_outlasts_a_reload_and_a_step_away_and_is_exported(tmp_path):
    hero, coat = arm().write(tmp_path / "arm.glb"), arm().write(tmp_path / "coat.glb")
    check_a_dressed_character(tmp_path, hero, "elbow", coat)


@needs_display
def test_so_does_a_real_one(tmp_path, corpus):
    knight = (corpus / "retarget" / "kaykit_knight.glb").absolute()
    check_a_dressed_character(tmp_path, knight, "head", knight)


@needs_display
def test_one_drag_of_the_gizmo_moves_a_prop_and_is_one_step(tmp_path):
    sword = triangle().write(tmp_path / "sword.glb")
    with Window(tmp_path, arm().write(tmp_path / "arm.glb")) as window:
        go_to_the_middle(window)
        window.click(window.wait_until_idle()["joints"]["elbow"])
        bring(window, "attach", sword)
        x, y = window.wait_until_idle()["joints"]["elbow"]
        before = window.choose("tab:objects", "object:1", "object:move_bone")
        with window.holding((x, y)):
            for step in (10, 20, 40):
                window.move((x, y - step))
        after = window.wait_until_idle()
        assert after["props"]["elbow"][3][1] > before["props"]["elbow"][3][1] + 0.05
        assert (after["subject"], after["orbit"]) == ("sword", before["orbit"])
        assert window.key("ctrl+z")["objects"] == before["objects"]


@needs_display
def test_the_copied_command_draws_the_picture_on_screen(tmp_path):
    sword = triangle().write(tmp_path / "a sword.glb")
    with Window(tmp_path, arm().write(tmp_path / "arm.glb")) as window:
        go_to_the_middle(window)
        window.click(window.wait_until_idle()["joints"]["elbow"])
        bring(window, "attach", sword)
        window.key("Escape", "Escape")
        window.drag(window.point("viewport", 0.1, 0.8), window.point("viewport", 0.15, 0.85))
        window.move((5, 5))
        window.wait_for(lambda state: not state["banners"])
        screen = window.screenshot().crop(window.rectangle("viewport"))
        window.choose("menu:File", "menu:File/export", "item:copy_command")
        program, *arguments = shlex.split(window.clipboard)
    assert program == "rigscope"
    subprocess.run([sys.executable, "-m", "viewer", *arguments], cwd=tmp_path, check=True)
    drawn = Image.open(tmp_path / "arm-view.png").convert("RGB")
    assert drawn.size == screen.size
    difference = np.abs(np.asarray(drawn, int) - np.asarray(screen, int)).max(axis=2)
    assert (difference[100:] > 4).mean() < 0.001  # below the toolbar and the compass


@pytest.mark.parametrize("far", [1e30, float("nan")])
def test_an_offset_that_no_camera_could_frame_is_not_taken(state, far):
    edits.set_offset(state, Offset((far, 0, 0)))
    assert state.subject.offset == Offset()
