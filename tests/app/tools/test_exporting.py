"""The File menu's export and clips, the menus' height, and the status bar's count."""

from pathlib import Path

import pytest

import viewer
from tests.app.files.test_files import says
from tests.app.tools.test_many import FEW
from tests.support.gltf import arm
from tests.support.lending import arm_clip
from tests.support.window import Window, needs_display
from viewer.app.shell.bars import status_summary
from viewer.app.shell.commands import MENUS, commands_in
from viewer.app.shell.jobs import Jobs
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.app.tools.export.exporter import Exporter, success, suggested_path
from viewer.scene.description import Source


def shown(model, path=Path("arm.glb")):
    state = State()
    state.show(Document(Source(path), viewer.ModelInstance(model)))
    return state


@needs_display
def test_added_clips_and_a_field_are_exported_and_nothing_is_replaced_unasked(tmp_path):
    model = arm().write(tmp_path / "arm.glb")
    arm_clip(tmp_path / "clips" / "reach.glb")
    target, before = tmp_path / "out.glb", model.read_bytes()
    with Window(tmp_path, model, setup=FEW) as window:
        window.key("space")
        window.choose("menu:File", "item:add_clips")
        window.type("clips/reach.glb")
        window.wait_for(lambda state: state["clips"] == ["bend", "reach"], "the clip")
        window.key("space")
        window.key("ctrl+e")
        window.type("out")
        window.wait_for(says("Exported"))
        assert [clip.name for clip in viewer.load(target).clips] == ["bend", "reach"]

        window.choose("menu:Tools", "item:many", "many:scatter")
        for path, answer in (("arm", "an open model is read from that file"), ("out", "Exported")):
            window.key("Escape", "ctrl+e")
            window.wait_for(lambda state: state["typing"])
            window.xdotool("key", *path, "Return")
            asked = window.wait_for(lambda state: state["last_release"] == "Enter" and state["typing"], "the question")
            assert asked["banners"] == []
            window.xdotool("key", "Return")
            window.wait_for(says(answer))
    assert model.read_bytes() == before
    assert viewer.load(target).triangle_count == 4 * viewer.load(model).triangle_count


@pytest.mark.parametrize(("name", "text"), [("out.glb", "hair: sway is lost"), ("no/out.glb", "folder does not exist")])
def test_losses_and_failures_stay_on_screen(tmp_path, monkeypatch, name, text):
    def lossy(model, path):
        path.write_bytes(b"")
        report = viewer.model.Report()
        report.add("export-feature-lost", "hair", "sway is lost")
        return report.findings

    monkeypatch.setattr("viewer.export.export_glb", lossy)
    state = shown(viewer.load(arm().write(tmp_path / "arm.glb")))
    Exporter().start(state, None, tmp_path / name)
    state.redraw = False
    while not state.redraw:
        state.of(Jobs).collect(state)
    (banner,) = state.banners
    assert text in banner.text
    assert banner.severity != "info"


def test_the_banner_names_unlike_losses_of_one_code_and_counts_the_rest():
    report = viewer.model.Report()
    for where, message in zip("abcdef", ("smoke", "smoke", "sway", "glow", "tint", "sway"), strict=True):
        report.add("export-feature-lost", where, message)
    assert success("out.glb", report.findings).text.endswith("glTF: a: smoke; c: sway; d: glow (and 3 more)")


def test_a_file_for_each_clip_does_not_repeat_a_loss_for_each():
    losses = []
    for clip in range(80):
        report = viewer.model.Report()
        report.add("export-feature-lost", "torch", "smoke")
        report.add("export-feature-lost", f"take {clip}", "flicker")
        losses += report.findings
    assert success("80 clips", losses).text.endswith("glTF: torch: smoke; take 0: flicker (and 79 more)")


def test_the_suggested_name_is_free(tmp_path):
    path = arm().write(tmp_path / "arm.glb")
    assert suggested_path(shown(viewer.load(path), path).document) == tmp_path / "arm-2.glb"


def test_the_status_bar_counts_the_triangles_on_show(tmp_path):
    state = shown(viewer.load(arm().write(tmp_path / "arm.glb")))
    instance = state.document.instance
    assert status_summary(state, state.document).startswith(f"{len(instance.triangles())} triangle")
    for placed in instance.model.placements:
        instance.set_visible(placed.node, False)
    assert "triangle" not in status_summary(state, state.document)


@needs_display
def test_every_menu_fits_the_smallest_window(tmp_path):
    with Window(tmp_path, arm().write(tmp_path / "arm.glb"), size=(960, 600)) as window:
        window.key("space")
        for menu in MENUS:
            window.choose(f"menu:{menu}")
            rows = window.wait_until_idle()["rectangles"]
            first = commands_in(menu)[0]
            assert f"item:{first.name}" in rows or f"menu:{first.menu}" in rows
            assert max(place[3] for name, place in rows.items() if name.startswith(("item:", "menu:"))) < 600, menu
            window.key("Escape")
        window.choose("menu:Playback", "menu:Playback/range", "item:range_start")
        assert "item:range_start" not in window.wait_until_idle()["rectangles"]
