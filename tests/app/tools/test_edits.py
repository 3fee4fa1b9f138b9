"""Edits in the window: Fix, the ghost of before, undo, replay after a reload, and what is exported."""

import threading
import time
from dataclasses import replace

import numpy as np
import pytest

import viewer
from tests.app.driver import document_of, finish_edits
from tests.app.files.test_files import says
from tests.app.files.test_scene_reader import Bench, read
from tests.app.tools.test_checking import faulty
from tests.support.faults import BODY, CleanRig
from tests.support.gltf import arm
from tests.support.window import Window, needs_display
from viewer.analysis.weights import vertex_influences
from viewer.app.files import opener
from viewer.app.state.state import State
from viewer.app.state.weighting import Vertex
from viewer.app.tools.edits.state import Before
from viewer.app.tools.edits.tool import Editing
from viewer.app.tools.findings.tool import _check
from viewer.app.tools.weights.tool import _Cards, _vertex_card
from viewer.app.tools.workspace.scenes import whole_description
from viewer.app.ui import widgets
from viewer.app.viewport import picture
from viewer.app.viewport.annotations import Foot
from viewer.app.viewport.context import ViewportContext
from viewer.editing import applying
from viewer.editing.edits import DeleteClip, RenameClip, SmoothJumps


def settle(panels):
    finish_edits(panels.state)
    if panels.state.checking:
        _check(panels.state.document)
    panels.draw()
    return {finding.code for finding in panels.state.findings}


def edit(state, *edits):
    state.add_edits(*edits)
    finish_edits(state)
    state.history.end_step()


def clip_names(state):
    return [clip.name for clip in state.document.model.clips]


def test_fix_mends_one_finding_against_a_ghost_and_is_undone_at_once(panels):
    state, model = panels.state, faulty()
    panels.show(model)
    state.display.tab = "findings"
    assert {"rotation-jump", "weights-not-normalized"} <= settle(panels)
    panels.click("finding:rotation-jump:fix")
    assert settle(panels) & {"rotation-jump", "weights-not-normalized"} == {"weights-not-normalized"}
    assert state.of(Before).instance.model is model
    assert state.banners[-1].text == state.document.applied[0].message
    assert picture.describe(state).objects[0].edits == (SmoothJumps(model.clips[0].name),)  # what Record draws

    state.undo()
    assert state.document.model is model
    assert "rotation-jump" in settle(panels)
    assert state.of(Before).instance is None
    state.redo()
    assert "rotation-jump" not in settle(panels)


def test_an_edit_is_removed_from_under_a_later_one(panels):
    panels.show(faulty())
    panels.state.display.tab = "findings"
    for code in ("weights-not-normalized", "rotation-jump"):
        settle(panels)
        panels.click(f"finding:{code}:fix")
    assert not settle(panels) & {"rotation-jump", "weights-not-normalized"}
    panels.click("edit:0:remove")
    assert settle(panels) & {"rotation-jump", "weights-not-normalized"} == {"weights-not-normalized"}
    assert "edit:1:remove" not in widgets.rectangles


def test_the_vertex_card_removes_a_weight_and_stays_open(panels):
    state, area, rig = panels.state, (300, 100, 900, 500), CleanRig()
    panels.show(model := rig.build())
    number = int(np.flatnonzero((rig.weights > 0).sum(axis=1) == 2)[0])
    state.weighting.vertex = vertex = Vertex(BODY, number)
    panels.layout.panels["viewport"].draw = lambda _: _vertex_card(
        _Cards(Foot(area)), ViewportContext(state, state.document, None, area, 1.0, True, None), state.weighting.vertex
    )
    panels.draw()
    panels.click("remove-weight:1")
    settle(panels)
    bones, weights = vertex_influences(state.document.model, BODY, number)
    assert (bones.tolist(), weights.tolist()) == (vertex_influences(model, BODY, number)[0][:1].tolist(), [1.0])
    assert state.weighting.vertex == vertex
    assert "remove-weight:0" not in widgets.rectangles


def test_edits_read_no_file_and_are_replayed_with_a_reload(tmp_path, monkeypatch):
    bench = Bench(tmp_path)
    state = bench.state
    state.choose_clip(0)
    with monkeypatch.context() as patch:
        patch.setattr(opener, "read_source", lambda *_, **__: pytest.fail("the file was read"))
        edit(state, RenameClip("bend", "flex"))
        bench.settle()
    assert (clip_names(state), state.subject.clip) == (["flex"], "flex")
    before = state.document
    bench.reader.reload()
    bench.settle(lambda: state.document is not before)
    assert (clip_names(state), state.editing, state.scene.objects[0].unresolved) == (["flex"], [], [])
    state.undo()
    assert (clip_names(state), state.subject.clip) == (["bend"], "bend")
    bench.reader.forget()


def test_an_edit_that_no_longer_fits_says_so_and_is_kept(tmp_path):
    state, document = State(), read(arm().write(tmp_path / "arm.glb"))
    state.show(document)
    edit(state, rename := RenameClip("bend", "flex"))
    state.put_document("arm", document_of(applying.apply_edits(document.model, [DeleteClip("bend")]).model))
    finish_edits(state)
    (warning,) = (banner.text for banner in state.banners if banner.severity == "warning")
    assert "Rename clip: bend, flex" in warning
    assert whole_description(state).objects[0].edits == (rename,)  # what a workspace keeps
    assert picture.describe(state).objects[0].edits == ()  # what Record draws
    state.put_document("arm", replace(document))
    finish_edits(state)
    assert clip_names(state) == ["flex"]
    assert all(banner.severity == "info" for banner in state.banners)


def test_edits_outlast_another_up_axis(tmp_path):
    state = State()
    state.show(read(arm().write(tmp_path / "arm.glb")))
    edit(state, RenameClip("bend", "flex"))
    state.change(up="+z")
    finish_edits(state)
    assert (clip_names(state), state.document.model.space.up) == (["flex"], "+z")


def test_a_slow_edit_holds_up_no_frame_and_is_dropped_once_undone(tmp_path, monkeypatch):
    state, task, apply_edits, go = State(), Editing(), applying.apply_edits, threading.Event()
    monkeypatch.setattr(applying, "apply_edits", lambda *given: go.wait(30) and apply_edits(*given))
    state.show(read(arm().write(tmp_path / "arm.glb")))
    state.add_edits(RenameClip("bend", "flex"), then=lambda: pytest.fail("it was undone"))
    task.after_panels(state)
    assert (clip_names(state), len(state.editing)) == (["bend"], 1)
    state.undo()
    go.set()
    while any(thread.name == "edits" for thread in threading.enumerate()):
        time.sleep(0.002)
    task.before_input(state, 0.0)
    assert (clip_names(state), state.editing) == (["bend"], [])


def test_an_edit_that_fails_is_taken_back(tmp_path, monkeypatch):
    state = State()
    monkeypatch.setattr(applying, "apply_edits", lambda *_: 1 / 0)
    state.show(read(arm().write(tmp_path / "arm.glb")))
    edit(state, RenameClip("bend", "flex"))
    assert (state.subject.edits, state.banners[-1].severity) == ((), "error")


@needs_display
def test_a_fix_is_shown_undone_replayed_and_exported_and_the_file_stays(tmp_path):
    def ghost_pixels():
        red, green, blue = np.moveaxis(np.asarray(window.screenshot(), int), -1, 0)[:3]
        return int(((red > green + 20) & (blue > green + 20)).sum())

    def jumps(state):
        return "rotation-jump" in state["findings"]

    viewer.export_glb(faulty(), path := tmp_path / "column.glb")
    before = path.read_bytes()
    with Window(tmp_path, path) as window:
        window.wait_for(jumps, "the check")
        window.key("space")
        window.choose("tab:findings", "finding:rotation-jump:0")
        plain = ghost_pixels()
        window.choose("finding:rotation-jump:fix")
        window.wait_for(lambda state: state["idle"] and not jumps(state), "the repair")
        window.wait_for(lambda state: state["banners"], "what was done")
        window.key("F5")
        state = window.wait_for(lambda state: state["previous"] and state["idle"], "the reload")
        assert not jumps(state)
        assert state["playback"]["frame"] == 12
        window.choose("edit:0:ghost")
        assert ghost_pixels() > plain + 1000
        window.key("ctrl+e")
        window.type("out")
        window.wait_for(says("Exported"))
        window.key("ctrl+z")
        window.wait_for(jumps, "the fault to be back")
    assert path.read_bytes() == before
    assert "rotation-jump" not in {finding.code for finding in viewer.check(viewer.load(tmp_path / "out.glb"))}
