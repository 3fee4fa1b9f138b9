from pathlib import Path

import numpy as np
import pytest

import viewer
from tests.scene.test_evaluation import sliders
from tests.scene.test_scene import hero, sword
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.scene.description import Source


def document(name, model):
    return Document(Source(Path(name)), viewer.ModelInstance(model))


def showing(name, model):
    state = State()
    state.show(document(name, model))
    return state


def add(state, name, model, **fields):
    state.history.end_step()
    state.edit(state.description.added(Source(Path(name)), **fields), {name: document(name, model)})


def test_a_reload_keeps_the_selection_the_clip_what_is_held_and_the_history():
    state = showing("rig", sliders(("toe", "toe")))
    state.choose_clip(1)
    state.playback.set_loop_range(3, 20)
    state.playback.seek(0.5)
    state.select(1)
    state.hold("bones", {"toe#2": {"translation": (0, 9, 0)}})
    state.put_document("rig", document("rig", sliders(("added", "toe", "toe"))))
    assert (state.selection.node, state.playback.time, state.playback.loop_range) == (2, 0.5, (3, 20))
    assert state.document.instance.node_positions()[:, 1].tolist() == [2, 0, 9]
    state.undo()
    assert state.document.instance.node_positions()[:, 1].tolist() == [2, 0, 0]


def test_a_file_comes_back_as_it_was_left():
    state = showing("hero", hero())
    add(state, "sword", sword(), parent="hero", bone="hand")
    state.playback.pause()
    state.playback.seek(2)
    state.show(document("rig", sliders()))
    assert (len(state.description.objects), state.history.past, state.playback.playing) == (1, [], True)
    state.show(document("hero", hero()))
    assert [one.name for one in state.unread] == ["sword"]
    state.put_document("sword", document("sword", sword()))
    assert state.scene.triangles()[0, 0] == pytest.approx([0.2, 0, 0], abs=1e-6)
    state.undo()
    assert list(state.documents) == ["hero"]


def test_the_timeline_stays_with_the_character_while_its_prop_is_selected():
    state = showing("hero", hero())
    add(state, "sword", sword(slides=True), parent="hero", bone="hand")
    add(state, "rig", sliders())
    state.playback.seek(0.75)
    state.select_object("sword")
    assert (state.document.path.name, state.performer.path.name, state.playback.duration) == ("sword", "hero", 2)
    state.select_object("rig")
    assert (state.performer.path.name, state.playback.duration, state.playback.time) == ("rig", 1, 0.75)


def test_undo_leaves_the_chosen_clip_and_takes_a_drag_as_one_step():
    state = showing("rig", sliders())
    for height in (1, 2, 3):
        state.hold("bones", {"b": {"translation": (0, height, 0)}})
    state.choose_clip(2)
    state.undo()
    assert (state.subject.bones, state.playback.clip, state.history.past) == ({}, 2, [])


@pytest.mark.parametrize("seed", range(5))
def test_any_edits_are_undone_and_redone_exactly(seed):
    random, state = np.random.default_rng(seed), showing("hero", hero())
    add(state, "sword", sword(), parent="hero", bone="hand")
    seen = [state.scene.triangles()]
    for step in range(1, 9):
        state.history.end_step()
        state.select_object(str(random.choice(["hero", "sword"])))
        if random.random() < 0.3:
            state.change(visible=not state.subject.visible)
        else:
            state.hold("bones", {"hand" if state.subject.name == "hero" else "blade": {"translation": (step, 0, 0)}})
        seen.append(state.scene.triangles())
    for expected in seen[-2::-1]:
        state.undo()
        assert np.array_equal(state.scene.triangles(), expected)
    for expected in seen[1:]:
        state.redo()
        assert np.array_equal(state.scene.triangles(), expected)
