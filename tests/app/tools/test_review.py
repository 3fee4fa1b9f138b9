"""Notes and verdicts: the tab, the flags, the undo stack, and the way to a reviewer and back."""

from dataclasses import replace

import pytest
from imgui_bundle import imgui

from tests.app.driver import document_of
from tests.scene.test_evaluation import sliders
from tests.support.gltf import arm
from tests.support.window import Window, needs_display
from viewer.app.shell.commands import issue
from viewer.app.shell.jobs import Jobs
from viewer.app.tools.review import sharing
from viewer.app.tools.review.state import take_in
from viewer.app.ui import widgets
from viewer.scene import notes
from viewer.scene.description import CameraDescription
from viewer.scene.notes import Note, Review, Verdict

CAMERA = CameraDescription(70, 5, (0, 1, 0), 4)
NOTE = Note("n", "model", "y", 10, "Too slow", 20, "Lead", "b", CAMERA)


@pytest.fixture
def state(panels):
    panels.show(sliders())
    return panels.state


def write(panels, text, end=imgui.Key.enter):
    panels.draw()
    panels.io.add_input_characters_utf8(text)
    panels.draw()
    panels.key(end, True)
    panels.key(end, False)


def annotate(panels, *written):
    panels.state.annotate(Review(written))
    issue(panels.state, "notes")
    panels.draw()


@pytest.mark.parametrize("end", [imgui.Key.enter, imgui.Key.escape])
def test_a_note_keeps_the_range_the_bone_and_the_camera(panels, state, end):
    assert "notes" not in panels.shown("tab:")
    state.choose_clip(1)
    state.playback.set_loop_range(10, 20)
    state.playback.seek_frame(15)
    state.select(1)
    state.camera = CAMERA
    issue(state, "add_note")
    write(panels, "肘 ##100%s", end)
    (note,) = state.review.notes
    assert replace(note, id="n") == replace(NOTE, text="肘 ##100%s", author=None)
    assert (state.playback.playing, panels.shown("flag:"), panels.shown("notes:text")) == (False, [note.id], [])


def test_a_blank_note_is_none(panels, state):
    issue(state, "add_note")
    write(panels, "  ")
    assert (state.review, state.history.past) == (Review(), [])


def test_a_click_goes_to_the_frame_the_bone_and_the_camera(panels, state):
    annotate(panels, NOTE)
    assert panels.shown("flag:") == []
    panels.click("note:n", 0.3)
    playback = state.playback
    assert (playback.clip, playback.frame, playback.loop_range, playback.playing) == (1, 10, (10, 20), False)
    assert (state.selection.node, state.camera_requests) == (1, [CAMERA])


def test_notes_on_one_frame_share_a_flag_and_clicks_go_round_them(panels, state):
    annotate(panels, Note("p", "model", "x", 15, "One", bone="a"), Note("q", "model", "x", 15, "Two", bone="b"))
    left, _, right, _ = widgets.rectangles["timeline:ruler"]
    assert widgets.rectangles["flag:p"][0] == pytest.approx((left + right) / 2, abs=2)
    for node in (0, 1, 0):
        panels.click("flag:p", 0.9)
        assert (state.playback.frame, state.selection.node) == (15, node)


def test_editing_moving_deleting_and_verdicts_are_steps_on_the_one_stack(panels, state):
    annotate(panels, NOTE)
    panels.click("note:n", 0.3)
    panels.click("note:n:edit")
    write(panels, "!")
    edited = state.review.notes[0]
    assert edited.text.replace("!", "") == "Too slow" != edited.text
    state.hold("bones", {"a": {"translation": (0, 9, 0)}})
    state.playback.seek_frame(25)
    panels.click("note:n:move")
    assert (state.review.notes[0].frame, state.review.notes[0].last) == (25, None)
    panels.click("notes:mark_redo")
    assert panels.shown("clips:redo:") == ["1"]
    panels.click("notes:mark_approved")
    assert (panels.shown("clips:redo:"), panels.shown("clips:approved:")) == ([], ["1"])
    panels.click("note:n:delete")
    assert state.review.notes == ()
    for _ in range(4):
        state.undo()
    assert (state.review, list(state.subject.bones)) == (Review((edited,)), ["a"])
    state.undo()
    state.undo()
    assert (state.review, state.subject.bones) == (Review((NOTE,)), {})
    state.redo()
    assert state.review == Review((edited,))


def test_notes_come_back_with_their_file_and_outlast_their_clip(panels, state):
    annotate(panels, NOTE)
    path = state.main.path
    panels.show(sliders())
    assert state.review == Review()
    state.show(document_of(sliders(), path))
    panels.reload(replace(sliders(), clips=type(sliders().clips)("clip", [])))
    panels.click("note:n", 0.3)
    assert (state.review, state.playback.clip, state.camera_requests) == (Review((NOTE,)), None, [])


def test_taking_in_says_what_came_of_it(state, tmp_path):
    path = tmp_path / "a.rigscope-notes"
    path.write_text(notes.dumps(Review((NOTE,), (Verdict("model", "gone", "redo"),))))
    take_in(state, path)
    take_in(state, path)
    path.write_text("{}")
    take_in(state, path)
    assert [banner.severity for banner in state.banners] == ["warning", "info", "error"]
    assert state.banners[0].text.startswith("Took in 1 note and 1 verdict")
    assert (state.review.notes, len(state.history.past)) == ((NOTE,), 1)


def test_a_file_that_a_workspace_may_not_read_is_not_shared(state, tmp_path, monkeypatch):
    started, secret = [], tmp_path / "secret.glb"
    monkeypatch.setattr(Jobs, "start", lambda self, work, **_: started.append(work))
    state.change(source=replace(state.subject.source, clips_from=(secret,)))
    state.blocked = {secret: None}
    sharing.start(state, [tmp_path / "page.html"])
    assert started[0].args[0].objects[0].source.clips_from == ()


@needs_display
def test_a_note_is_written_shared_and_answered(tmp_path):
    def saying(words):
        return lambda state: any(words in banner["text"] for banner in state["banners"])

    answer = Note("lead", "arm", "bend", 7, "もっと速く", camera=CAMERA)
    reply = notes.dumps(Review((answer,), (Verdict("arm", "bend", "redo"),)))
    (tmp_path / "arm.rigscope-notes").write_text(reply, "utf-8")
    with Window(tmp_path, arm().write(tmp_path / "arm.glb")) as window:
        window.key("n")
        assert window.type("Elbow pops")["history"] == [1, 0]
        window.click("notes:share_review")
        window.type("page.html")
        window.wait_for(lambda state: state["banners"], "the page")
        assert saying("Saved")(window.state), window.state["banners"]
        assert "Elbow pops" in (tmp_path / "page.html").read_text("utf-8")

        window.drop("arm.rigscope-notes")
        window.wait_for(saying("Took in 1 note and 1 verdict"), "the answer")
        window.rectangle("clips:redo:0")
        state = window.click(window.point("note:lead", 0.3))
        assert (state["playback"]["frame"], state["orbit"]["yaw"], state["orbit"]["distance"]) == (7, 70, 4)
        assert "note:lead" not in window.key("ctrl+z")["rectangles"]
