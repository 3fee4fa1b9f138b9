import gc
import weakref

import numpy as np
import pytest
from imgui_bundle import imgui

from viewer.app.ui import widgets
from viewer.model import Event, Geometry, Material, ModelBuilder, Primitive, Space, Track

ARMATURE, HIPS, ARM, HAND, LEG = range(5)


def figure():
    """Hips slide 3 along X in "walk": 30 frames numbered from 100. The armature is no bone."""
    builder = ModelBuilder(space=Space(up="+z", front="-y", metres_per_unit=0.01))
    builder.add_node("Armature", translation=(0, 10, 0))
    builder.add_node("rig:Hips", ARMATURE)
    builder.add_node("rig:Arm ##%s", HIPS, translation=(0, 0, 1), rotation=(0, 0, 0.5**0.5, 0.5**0.5))
    builder.add_node("rig:Hand", ARM, translation=(2, 0, 0), scale=(1, -1, 1))
    builder.add_node("rig:Leg", HIPS)
    builder.add_skin("skin", [HIPS, ARM, HAND, LEG])
    triangle = Primitive(Geometry([(0, 0, 0), (1, 0, 0), (0, 0, 150)]), material=0)
    builder.add_material(Material("paint"))
    builder.add_node("Sail", mesh=builder.add_mesh("sail", [triangle]))
    slide = Track(HIPS, "translation", [0, 1], [(0, 0, 0), (3, 0, 0)])
    builder.add_clip("walk", [slide], fps=30, first_frame=100, events=[Event(0.5, "step ##%n")])
    builder.add_clip("run", [slide])
    builder.add_clip("", [Track(HIPS, "translation", [0], [(0, 0, 0)])])
    return builder.build()


def chain(length):
    builder = ModelBuilder()
    for index in range(length):
        builder.add_node(f"link{index}", index - 1 if index else None, translation=(0, 1, 0))
    return builder.build()


@pytest.fixture
def shown(panels):
    panels.show(figure())
    return panels


def numbers(text):
    return pytest.approx([float(part) for part in text.split(",")], abs=1e-4)


def test_the_tree_selects_folds_and_filters(shown):
    shown.click(f"bone:{HAND}")
    assert (shown.state.selection.node, shown.state.selection.hovered) == (HAND, HAND)
    shown.click(f"fold:{ARM}")
    assert shown.shown("bone:") == ["1", "2", "4"]
    assert shown.state.selection.node == HAND
    shown.type("skeleton:filter", "hand")
    assert shown.shown("bone:") == ["1", "2", "3"]


def in_view(row, frame):
    (_, top, _, bottom), (_, first, _, last) = widgets.rectangles[row], widgets.rectangles[frame]
    return first <= top and bottom <= last


def test_the_selected_bone_and_the_clip_stay_in_view_when_the_curves_take_their_room(panels):
    builder = ModelBuilder()
    for index in range(40):
        builder.add_node(f"bone {index}")
        builder.add_clip(f"clip {index}", [Track(index, "translation", [0, 1], [(0, 0, 0), (1, 0, 0)])])
    panels.show(builder.build())
    panels.click("bone:9")
    panels.click("clip:5")
    panels.click("command:curves")
    assert in_view("bone:9", "skeleton:list")
    assert in_view("clip:5", "clips:list")
    assert "0" not in panels.shown("bone:")


def test_a_long_chain_draws_only_the_rows_around_the_selection(panels):
    panels.show(chain(2000))
    panels.state.select(1500)
    panels.draw()
    assert len(panels.shown("bone:")) < 30
    row, frame = widgets.rectangles["bone:1500"], widgets.rectangles["skeleton:list"]
    assert frame[1] <= row[1] < row[3] <= frame[3]
    assert widgets.rectangles["fold:1500"][2] < frame[2] - 100

    panels.show(chain(2000))
    assert panels.shown("bone:")[0] == "0"


def test_the_clip_list_starts_with_the_rest_pose_and_filters(shown):
    assert shown.shown("clip:") == ["rest", "0", "1", "2"]
    for row, clip in (("rest", None), ("2", 2), ("1", 1)):
        shown.click(f"clip:{row}")
        assert shown.state.playback.clip == clip
    shown.type("clips:filter", "WA")
    assert shown.shown("clip:") == ["0"]


def test_the_timeline_chooses_clip_and_speed(shown):
    shown.click("timeline:clip")
    shown.click("timeline:clip:1")
    shown.click("timeline:speed")
    shown.click("timeline:speed:0.25")
    assert (shown.state.playback.clip, shown.state.playback.speed) == (1, 0.25)
    assert shown.shown("timeline:clip:") == shown.shown("timeline:speed:") == []


def test_a_drag_snaps_to_frames_unless_shift_is_held_and_playback_goes_on(shown):
    playback = shown.state.playback
    shown.move("timeline:ruler", 0.1)
    shown.button(True)
    shown.move("timeline:ruler", 0.51)
    assert (playback.time, playback.frame, playback.moving) == (0.5, 115, False)
    shown.key(imgui.Key.mod_shift, True)
    assert playback.time == pytest.approx(0.51, abs=0.002)
    shown.button(False)
    assert playback.moving


def test_a_typed_frame_pauses_there_and_escape_abandons_it(shown):
    playback = shown.state.playback
    shown.type("timeline:frame", "112")
    assert (playback.time, playback.playing) == (pytest.approx(0.4), False)
    shown.type("timeline:frame", "120", end=imgui.Key.escape)
    assert playback.frame == 112


def test_many_keys_draw_no_more_than_a_few(panels):
    def vertices(keys):
        builder = ModelBuilder()
        builder.add_node("bone")
        times = np.linspace(0, 10, keys)
        builder.add_clip("clip", [Track(0, "translation", times, np.outer(times, (1, 0, 0)))], fps=30)
        panels.show(builder.build())
        panels.state.select(0)
        panels.draw()
        return imgui.get_draw_data().total_vtx_count

    assert vertices(2) < vertices(100_000) < vertices(10)


def test_inspect_follows_the_playhead_in_each_space(shown):
    shown.state.select(HAND)
    shown.state.playback.seek(0.5)
    shown.draw()
    assert numbers(shown.copied("inspect:translate")) == [2, 0, 0]
    assert numbers(shown.copied("inspect:scale")) == [1, -1, 1]
    shown.click("inspect:world")
    assert numbers(shown.copied("inspect:translate")) == [1.5, 12, 1]
    shown.click("inspect:bind")
    assert numbers(shown.copied("inspect:translate")) == [0, 12, 1]


def test_inspect_shows_a_rotation_three_ways(shown):
    shown.click(f"bone:{ARM}")
    shown.click("inspect:more")
    assert numbers(shown.copied("inspect:rotate")) == [0, 0, 90]
    assert numbers(shown.copied("inspect:quaternion")) == [0, 0, 0.5**0.5, 0.5**0.5]
    assert numbers(shown.copied("inspect:matrix0")) == [0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 1, 1]


def test_inspect_walks_the_family_even_past_the_bones(shown):
    shown.click(f"bone:{HIPS}")
    assert shown.shown("inspect:child:") == ["2", "4"]
    shown.click(f"inspect:parent:{ARMATURE}")
    assert shown.state.selection.node == ARMATURE
    assert "0" in shown.shown("bone:")
    shown.click(f"inspect:child:{HIPS}")
    assert shown.state.selection.node == HIPS


def test_a_sheared_node_is_one_row_with_its_own_matrix(panels):
    sheared = np.eye(4)
    sheared[1, 0], sheared[3, 2] = 0.5, 7
    builder = ModelBuilder()
    builder.add_node("leaning", builder.add_node("base"), matrix=sheared)
    model = builder.build()
    panels.show(model)
    leaning = model.nodes["leaning"].index
    assert len(model.nodes) == 3
    assert panels.shown("bone:") == ["0", str(leaning)]
    panels.click("bone:0")
    panels.click(f"inspect:child:{leaning}")
    assert panels.shown("inspect:parent:") == ["0"]
    panels.click("inspect:more")
    assert numbers(panels.copied("inspect:matrix0")) == sheared.ravel().tolist()


def test_scene_lists_meshes_skins_and_materials(shown):
    rows = [(row.label, row.detail) for row in shown.layout.tabs["scene"].outline(shown.state.document).rows]
    assert rows[:2] == [("Meshes", "1"), ("Sail", "1 triangle")]
    assert {("paint", ""), ("skin", "4 joints")} <= set(rows)
    shown.click("tab:scene")
    assert len(shown.shown("scene:")) > len(rows)


def test_findings_appear_as_the_report_grows_and_can_be_copied(panels):
    model = chain(2)
    panels.show(model)
    assert panels.shown("tab:") == ["inspect"]
    for index in range(102):
        model.report.add("texture-missing", f"skin {index}", "not found")
    model.report.add("part-dropped", "", "100%s wrong")
    panels.draw()
    panels.click("tab:findings")
    assert panels.copied("finding:part-dropped:copy") == "error: part-dropped: 100%s wrong"
    panels.click("finding:texture-missing:more")
    lines = panels.copied("findings:copy").splitlines()
    assert lines[1] == "warning: texture-missing: skin 0: not found"
    assert lines[101:] == ["warning: texture-missing: and 2 more"]


def test_no_panel_keeps_a_replaced_model_alive(shown):
    old = weakref.ref(shown.state.document.model)
    for name in ("timeline:clip", "timeline:clip:1", f"bone:{ARM}", "inspect:bind", "tab:scene"):
        shown.click(name)
    shown.show(chain(2))
    gc.collect()
    assert old() is None
