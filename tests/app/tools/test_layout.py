"""How the window shares out its room: the toolbar, what lies over the picture, and the two lists."""

from itertools import combinations

import pytest

from tests.app.driver import vertices
from tests.support.window import ROOT
from viewer import ModelBuilder, load
from viewer.app.shell.commands import issue
from viewer.app.state.banner import Banner
from viewer.app.tools.motion.tool import Motion
from viewer.app.tools.posing.state import Posing
from viewer.app.ui import widgets
from viewer.model import Track

GIZMOS = {"move_bone": "translation", "rotate_bone": "rotation", "scale_bone": "scale"}


def rig(bones=2, clips=1, variants=0):
    builder = ModelBuilder()
    for bone in range(bones):
        builder.add_node(f"bone {bone}", bone - 1 if bone else None, translation=(0, 1, 0))
    builder.add_skin("skin", range(bones))
    for clip in range(clips):
        builder.add_clip(f"clip {clip}", [Track(0, "translation", [0, 1], [(0, 0, 0), (0, 1, 0)])])
    for variant in range(variants):
        builder.add_variant(f"variant {variant}")
    return builder.build()


def overlap(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def toolbar_items():
    named = {name: box for name, box in widgets.rectangles.items() if name.startswith(("command:", "toolbar:"))}
    top = widgets.rectangles["toolbar:shading"][1]
    return {name: box for name, box in named.items() if box[1] == top}


def test_gizmos_trails_and_onion_skins_are_on_the_smallest_windows_toolbar(panels):
    panels.io.display_size = (960, 600)
    panels.show(rig(variants=2))
    for command, channel in GIZMOS.items():
        panels.click(f"command:{command}")
        assert panels.state.of(Posing).tool == channel
    panels.click("command:trails")
    panels.click("command:onion_skins")
    assert panels.state.of(Motion) == Motion(trails=True, onion_skins=True)
    panels.click("toolbar:more")
    panels.click("item:orthographic")
    assert panels.state.display.orthographic


@pytest.mark.parametrize("width, columns", [(960, 280), (960, 999), (1040, 280), (1440, 280)])
def test_the_toolbar_holds_its_buttons_and_pickers_above_the_picture(panels, width, columns):
    panels.io.display_size = (width, 600)
    panels.state.panels.left = panels.state.panels.right = columns
    panels.show(rig(variants=2))
    items, (left, _, right, bottom) = toolbar_items(), widgets.rectangles["toolbar"]
    assert bottom <= widgets.rectangles["viewport"][1]
    assert "toolbar:variant" in items and ("toolbar:more" in items) == (width < 1440)
    assert all(left <= box[0] and box[2] <= right and box[3] <= bottom for box in items.values())
    assert not any(overlap(a, b) for a, b in combinations(items.values(), 2))


def test_the_toolbar_at_rest_shows_a_switch_that_a_key_has_flipped(panels):
    panels.show(rig())
    before = vertices().tobytes()
    issue(panels.state, "onion_skins")
    panels.draw()
    assert vertices().tobytes() != before


def test_nothing_lies_over_the_head_in_the_smallest_window_with_the_curves_open(panels, viewport):
    panels.io.display_size = (960, 600)
    panels.state.display.ambient_occlusion = panels.state.display.self_shadows = False
    panels.show(model := load(ROOT / "assets" / "sample.glb"))
    panels.state.display.mode = "weights"
    for command in ("curves", "root_path", "trails", "reset_camera"):
        issue(panels.state, command)
    panels.draw(6)
    x, y = viewport.places[model.humanoid["head"]]
    over = {name: box for name, box in widgets.rectangles.items() if name.startswith(("card:", "motion:"))}
    assert {*over} == {"card:legend", "motion:speed"} and "curves" in widgets.rectangles
    assert not any(overlap(a, b) for a, b in combinations(over.values(), 2))
    others = [box for name, box in widgets.rectangles.items() if name.startswith(("gizmo:", "toolbar"))]
    assert not any(overlap(box, (x - 30, y - 30, x + 30, y + 10)) for box in (*over.values(), *others))


@pytest.mark.parametrize("count, rows", [(3, 1), (9, 2)])
def test_tabs_wrap_rather_than_cut_their_titles(panels, monkeypatch, count, rows):
    panels.show(rig())
    titles = dict(zip(panels.layout.tabs, ["Sample"] * count, strict=False))
    for name, tab in panels.layout.tabs.items():
        monkeypatch.setattr(tab, "visible", lambda _, name=name: name in titles)
        monkeypatch.setattr(tab, "title", lambda _: "Sample")
        monkeypatch.setattr(tab, "draw", lambda _: None)
    monkeypatch.setattr(panels.state.panels, "right", 320)
    panels.draw()
    tabs, (left, _, right, bottom) = [widgets.rectangles[f"tab:{name}"] for name in titles], widgets.rectangles["tabs"]
    assert len({box[1] for box in tabs}) == rows
    assert all(left <= box[0] and box[2] <= right + 1 and box[3] <= bottom for box in tabs)
    assert all(box[2] - box[0] >= widgets.text_width("Sample") + 10 for box in tabs)
    panels.click(f"tab:{[*titles][-1]}")
    assert panels.state.display.tab == [*titles][-1]


def test_a_sheet_dims_the_window_behind_it(panels):
    def dimmed():
        painted = vertices()
        return (painted["position"][painted["colour"] == 0x66000000] == (1280, 720)).all(axis=1).any()

    panels.show(rig())
    assert not dimmed()
    issue(panels.state, "key_sheet")
    panels.draw()
    assert dimmed()


def test_a_banner_is_opaque_from_corner_to_corner(panels):
    panels.show(rig())
    panels.state.announce(Banner("error", "It failed"))
    panels.draw()
    painted, (left, top, right, bottom) = vertices(), widgets.rectangles["banner:0"]
    solid = painted["position"][painted["colour"] >> 24 == 255]
    near = solid[((solid >= (left - 1, top - 1)) & (solid <= (right + 1, bottom + 1))).all(axis=1)]
    assert [*near.min(axis=0), *near.max(axis=0)] == pytest.approx([left, top, right, bottom], abs=1)


@pytest.mark.parametrize("bones, clips, least, most", [(3, 80, 0.8, 0.9), (30, 80, 0.58, 0.62), (80, 2, 0.1, 0.2)])
def test_a_long_clip_list_gets_the_room_that_the_tree_can_spare(panels, bones, clips, least, most):
    panels.io.display_size = (1440, 900)
    panels.show(rig(bones, clips))
    top, (_, split, _, bottom) = widgets.rectangles["skeleton"][1], widgets.rectangles["clips"]
    assert least < (bottom - split) / (bottom - top) < most
    if bones == 3:
        assert widgets.rectangles["bone:2"][3] <= widgets.rectangles["skeleton:list"][3]
