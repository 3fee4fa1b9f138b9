import gc
import unicodedata
import weakref
from pathlib import Path

import pytest
from imgui_bundle import imgui

from tests.app.driver import vertices
from tests.app.tools.test_panels import ARM, chain, figure
from tests.support.window import Window, needs_display
from viewer.app.shell.commands import MENUS, all_commands, issue
from viewer.app.state.state import State
from viewer.app.tools.quick_find.results import MOST_LISTED, find
from viewer.app.tools.quick_find.tool import QuickFind
from viewer.app.ui import theme, widgets
from viewer.gpu.look import MODES
from viewer.model import ModelBuilder


def named(*names):
    builder = ModelBuilder()
    for name in names:
        builder.add_node(name)
    return builder.build()


def labels(panels, query, kind="Bone"):
    return [result.label for result in find(panels.state, query)[0] if kind in (None, result.kind)]


def search(panels, query):
    issue(panels.state, "quick_find")
    panels.draw()
    panels.io.add_input_characters_utf8(query)
    panels.draw()


def press(panels, *keys):
    for key in keys:
        for down in (True, False):
            panels.io.add_key_event(imgui.Key[key], down)
            panels.draw(1)
    panels.draw(2)


def is_open(panels):
    return panels.state.of(QuickFind).shown


def test_the_very_name_comes_first_then_whole_words_then_their_starts(panels):
    panels.show(named("Farmer", "Armature", "rig:LeftForeArm", "rig:LeftArm", "ARM", "Leg"))
    assert labels(panels, "arm") == ["ARM", "rig:LeftArm", "rig:LeftForeArm", "Armature", "Farmer"]
    assert labels(panels, " ARM  left") == labels(panels, "left arm") == ["rig:LeftArm", "rig:LeftForeArm"]
    assert labels(panels, "bone leg", None) == ["Leg"]
    assert labels(panels, "clay shading", None) == ["Clay"]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_case_accents_and_unicode_forms_do_not_matter(panels, form):
    names = [unicodedata.normalize(form, name) for name in ("Épaule", "Fuß", "左親指１", "ボーン", "Таз")]
    panels.show(named(*names))
    for name, query in zip(names, ("éPAULE", "FUSS", "親指1", "ﾎﾞｰﾝ", "таз"), strict=True):
        assert labels(panels, query) == labels(panels, unicodedata.normalize("NFD", query)) == [name]
    assert labels(panels, "epaule") == names[:1]


def test_every_row_that_the_menus_draw_is_found_by_its_label(panels):
    panels.show(figure())
    panels.state.recent = [Path("old.glb")]
    drawn, seen = set(), set(widgets.rectangles)

    def visit(name):
        panels.click(name)
        rows = set(widgets.rectangles) - seen
        seen.update(rows)
        drawn.update(row for row in rows if not row.startswith("menu:"))
        for row in sorted(rows - drawn):
            visit(row)

    panels.io.display_size = (1280, 1000)
    panels.draw()
    seen.update(widgets.rectangles)
    for menu in MENUS:
        imgui.internal.close_popups_except_modals()
        visit(f"menu:{menu}")
    assert {"slider:exposure", "recent:0", "up:+x", "encoding:gbk", *(f"mode:{mode}" for mode in MODES)} <= drawn
    assert any(name.startswith("background:") for name in drawn)
    listed = {result.name: result.label for result in find(panels.state, "")[0]}
    assert drawn | {f"item:{name}" for name in all_commands()} <= set(listed)
    for name in sorted(drawn)[::8]:
        assert find(panels.state, listed[name])[0][0].label == listed[name]


def test_enter_selects_a_bone_whose_name_stays_text(panels):
    panels.show(figure())
    panels.state.display.tab = "scene"
    search(panels, "##%s")
    assert panels.shown("found:") == [f"bone:{ARM}"]
    press(panels, "enter")
    assert (panels.state.selection.node, panels.state.display.tab, is_open(panels)) == (ARM, "inspect", False)


def test_arrows_choose_among_the_matches_and_a_far_bone_is_revealed(panels):
    panels.show(chain(200))
    search(panels, "link19")
    assert panels.shown("found:bone:")[:3] == ["19", "190", "191"]
    press(panels, "down_arrow", "up_arrow", "up_arrow", "enter")  # round to the last
    assert panels.state.selection.node == 199
    assert "bone:199" in widgets.rectangles


def test_a_click_plays_a_clip_or_takes_a_row_of_a_submenu(panels):
    panels.show(figure())
    panels.state.playback.playing = False
    search(panels, "run")
    panels.click("found:clip:1")
    assert (panels.state.playback.clip, panels.state.playback.playing) == (1, True)
    search(panels, "wiref")
    panels.click("found:mode:wireframe")
    assert (panels.state.display.mode, is_open(panels)) == ("wireframe", False)


def test_a_slider_takes_a_typed_number(panels):
    search(panels, "exposure")
    press(panels, "enter")
    panels.io.add_input_characters_utf8("1.5")
    panels.draw()
    press(panels, "enter")
    assert (panels.state.display.exposure, is_open(panels)) == (1.5, False)


def test_a_disabled_row_can_be_read_on_the_highlight(panels):
    search(panels, "up axis +x")
    left, top, right, bottom = widgets.rectangles["found:up:+x"]
    painted = vertices()
    x, y = painted["position"].T
    colours = painted["colour"][(left < x) & (x < (left + right) / 2) & (top < y) & (y < bottom)].tolist()
    assert colours[-1] == theme.DIM


def test_what_is_disabled_is_listed_and_does_nothing(panels):
    found = {result.name: result for result in find(State(), "")[0]}
    assert [found[name].enabled for name in ("item:open", "item:export", "up:+x")] == [True, False, False]
    assert (found["item:export"].kind, found["item:export"].key[-2:]) == ("File › Export", "+E")
    for query in ("up axis +x", "no such thing"):
        search(panels, query)
        press(panels, "enter", "down_arrow")
        assert is_open(panels)
        press(panels, "escape")
        assert not is_open(panels)


def test_it_is_the_only_sheet_on_show(panels):
    panels.state.display.key_sheet = True
    search(panels, "")
    assert not panels.state.display.key_sheet
    issue(panels.state, "search_sheet")
    panels.draw()
    assert not is_open(panels)


def test_a_great_many_bones_are_counted_and_only_the_best_listed(panels):
    panels.show(named(*(f"link{number}" for number in range(2000, 0, -1))))
    results, count = find(panels.state, "link")
    assert (len(results), count, results[0].label) == (MOST_LISTED, 2000, "link9")


def test_the_matches_follow_a_reload_and_keep_no_old_model(panels):
    panels.show(named("hand", "foot"))
    old = weakref.ref(panels.state.document.model)
    search(panels, "foot")
    panels.reload(named("foot", "hand"))
    assert panels.shown("found:bone:") == ["0"]
    gc.collect()
    assert old() is None


@needs_display
def test_letters_typed_straight_after_the_key_are_text_and_no_commands(tmp_path):
    with Window(tmp_path, size=None) as window:
        window.xdotool("key", "--delay", 0, "ctrl+k", *"bone", "space", *"col", "Return")
        state = window.wait_for(lambda state: state["display"]["mode"] != "lit", "another shading")
        assert (state["display"]["mode"], state["display"]["bones"]) == ("bone-colors", True)
