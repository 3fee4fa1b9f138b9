import pytest
from imgui_bundle import imgui

from tests.app.driver import Panels, finish_edits
from tests.support.humanoids import humanoid
from viewer.app.shell.commands import all_commands
from viewer.model import Track
from viewer.model.rebuilding import reopened
from viewer.scene.description import Mix
from viewer.scene.notes import Note, Review, Verdict


@pytest.fixture
def panels():
    """It plays the first of two clips called walk, with the second mixed in. Both have notes."""
    rig = humanoid(table=True, mesh=False)
    builder = reopened(rig.model)
    for name, far in (("walk", 3), ("walk", 4), ("idle", 0)):
        builder.add_clip(name, [Track(rig.nodes["hips"], "translation", [0, 2], [(0, 1, 0), (0, 1, far)])], fps=30)
    with Panels() as panels:
        panels.show(builder.build())
        state = panels.state
        state.choose_clip(0)
        state.playback.playing = False
        state.playback.seek_frame(20)
        state.change(mix=Mix({"walk#2": 0.25}))
        notes = [Note("a", "model", "walk", 5, ""), Note("b", "model", "walk", 40, "")]
        state.review = Review((*notes, Note("c", "model", "walk#2", 40, "")), (Verdict("model", "walk", "redo"),))
        panels.draw()
        yield panels


def settle(panels):
    finish_edits(panels.state)
    panels.draw()


def choose(panels, command, row=0):
    panels.move(f"clip:{row}", 0.3)
    for down in (True, False):
        panels.io.add_mouse_button_event(1, down)
        panels.draw()
    panels.click(f"item:{command}")
    settle(panels)


def names(state):
    return [clip.name for clip in state.performer.model.clips]


def noted(state):
    return [note.clip for note in state.review.notes], [verdict.clip for verdict in state.review.verdicts]


def test_everything_follows_a_renamed_clip_and_one_undo_takes_it_back(panels):
    state = panels.state
    state.playback.set_loop_range(10, 30)
    choose(panels, "rename_clip")
    panels.io.add_input_characters_utf8("stroll")
    panels.draw()
    panels.key(imgui.Key.enter, True)
    panels.key(imgui.Key.enter, False)
    settle(panels)
    assert names(state) == ["stroll", "walk", "idle"]
    assert (state.playback.clip, state.playback.frame, state.playback.loop_range) == (0, 20, (10, 30))
    assert state.performing.mix.weights == {"walk": 0.25}
    assert noted(state) == (["stroll", "stroll", "walk"], ["stroll"])
    state.undo()
    settle(panels)
    assert (names(state), state.playback.clip) == (["walk", "walk", "idle"], 0)
    assert state.performing.mix.weights == {"walk#2": 0.25}
    assert noted(state) == (["walk", "walk", "walk#2"], ["walk"])


def test_a_name_that_is_taken_is_refused(panels):
    choose(panels, "rename_clip")
    panels.io.add_input_characters_utf8("idle")
    panels.draw()
    panels.click("rename_clip:rename")
    assert panels.state.performing.edits == ()


def test_a_split_takes_later_notes_and_the_playhead_to_the_second_part(panels):
    state = panels.state
    choose(panels, "split_clip")
    assert names(state) == ["walk", "walk 2", "walk", "idle"]
    assert (state.playback.clip, state.playback.frame) == (1, 20)
    assert noted(state) == (["walk", "walk 2", "walk#2"], ["walk", "walk 2"])
    state.undo()
    settle(panels)
    assert (len(names(state)), state.playback.clip) == (3, 0)


def test_a_namesake_does_not_inherit_the_notes_of_a_deleted_clip(panels):
    choose(panels, "delete_clip")
    assert names(panels.state) == ["walk", "idle"]
    assert noted(panels.state) == (["walk (deleted)", "walk (deleted)", "walk"], ["walk (deleted)"])


def test_every_clip_can_be_deleted(panels):
    for _ in range(3):
        choose(panels, "delete_clip")
    assert (names(panels.state), panels.state.playback.clip) == ([], None)


def test_trimming_needs_a_range_and_leaves_the_playhead_on_its_frame(panels):
    state, playback = panels.state, panels.state.playback
    assert not all_commands()["trim_clip"].enabled(state)
    playback.set_loop_range(10, 30)
    choose(panels, "trim_clip")
    assert (playback.first_frame, playback.frame, playback.last_frame, playback.loop_range) == (10, 20, 30, None)


def test_the_menu_is_that_of_the_row_under_the_pointer(panels):
    choose(panels, "mirror_clip", row=2)
    assert (names(panels.state)[3], panels.state.playback.clip) == ("idle mirrored", 3)
    choose(panels, "bake_in_place", row=1)
    assert panels.state.performer.model.clips[1].tracks[0].constant
    assert not all_commands()["bake_in_place"].enabled(panels.state)
