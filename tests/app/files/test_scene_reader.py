"""Reading follows the description, and adding to a scene, without a window."""

import time
from collections import Counter

import numpy as np
import pytest

from tests.support.gltf import arm, triangle
from tests.support.lending import arm_clip
from viewer.app.files import opener
from viewer.app.files.adding import add_clips, add_document, addition_of, with_parts
from viewer.app.files.scene_reader import SceneReader
from viewer.app.state.state import State
from viewer.scene.description import Source


def read(path):
    *_, document = opener._reading(Source(path), opener.Places())
    return document


class Bench:
    def __init__(self, folder):
        self.state, self.reads = State(), Counter()
        self.state.show(read(arm().write(folder / "arm.glb")))
        self.reader = SceneReader(self.state, lambda: None, lambda document: None)

    def settle(self, until=lambda: True):
        deadline = time.monotonic() + 30
        while self.reader.follow(may_start=True) or self.reader.opener.reading or not until():
            assert time.monotonic() < deadline
            time.sleep(0.005)
        self.state.history.end_step()

    def hang(self, path):
        self.state.edit(self.state.description.added(Source(path), parent="arm", bone="elbow"))
        self.settle()

    @property
    def said(self):
        return [(banner.severity, banner.text) for banner in self.state.banners]


@pytest.fixture
def bench(tmp_path, monkeypatch):
    bench, read_source = Bench(tmp_path), opener.read_source

    def counted(source, **places):
        bench.reads[source.path.stem] += 1
        return read_source(source, **places)

    monkeypatch.setattr(opener, "read_source", counted)
    yield bench
    bench.reader.forget()


def test_a_new_object_is_read_and_again_after_its_removal_is_undone(bench, tmp_path):
    state = bench.state
    bench.hang(triangle().write(tmp_path / "sword.glb"))
    state.edit(state.description.removed("sword"))
    bench.settle()
    assert len(state.scene.triangles()) == 1
    state.undo()
    bench.settle()
    assert (len(state.scene.triangles()), bench.reads) == (2, {"sword": 2})


def test_a_file_that_fails_is_told_once_keeps_its_object_and_comes_when_it_is_there(bench, tmp_path):
    bench.hang(tmp_path / "sword.glb")
    bench.settle()
    ((severity, text),) = bench.said
    assert (severity, "sword.glb" in text, bench.reads) == ("error", True, {"sword": 1})
    assert bench.state.description["sword"].bone == "elbow"
    triangle().write(tmp_path / "sword.glb")
    bench.settle(lambda: bench.state.scene.get("sword"))
    assert bench.said == [("info", "Reloaded sword.glb")]


def test_a_reload_covers_every_file_and_loses_nothing(bench, tmp_path):
    state = bench.state
    bench.hang(triangle().write(tmp_path / "sword.glb"))
    state.hold("meshes", {"sleeve": False})
    description, before = state.description, dict(state.documents)
    bench.reader.reload()
    bench.settle()
    assert all(state.documents[name] is not before[name] for name in ("arm", "sword"))
    assert (state.description, state.previous, len(state.history.past)) == (description, before["arm"], 2)
    assert len(state.scene.triangles()) == 1


def test_a_prop_that_is_half_written_keeps_its_last_good_reading(bench, tmp_path):
    bench.hang(triangle().write(tmp_path / "sword.glb"))
    (tmp_path / "sword.glb").write_bytes(triangle().glb()[:50])
    bench.settle(lambda: bench.said)
    assert bench.said[0][1].startswith("Still showing the last good sword.glb")
    assert (len(bench.state.scene.triangles()), bench.reads["arm"]) == (2, 0)


def test_added_clips_go_to_the_performer_and_are_undone(bench, tmp_path):
    state = bench.state
    bench.hang(triangle().write(tmp_path / "sword.glb"))
    state.select_object("sword")
    add_clips(state, [arm_clip(tmp_path / "reach.glb")])
    bench.settle()
    assert (state.description["arm"].clip, state.description["sword"].source.clips_from) == ("reach", ())
    state.undo()
    bench.settle()
    assert ([clip.name for clip in state.main.model.clips], state.scene.get("arm").unresolved) == (["bend"], [])


def test_a_part_is_worn_or_else_explained(bench, tmp_path):
    parts = [arm().write(tmp_path / "coat.glb"), triangle().write(tmp_path / "sword.glb")]
    bench.state.navigate(with_parts(bench.state, "arm", parts))
    bench.settle()
    assert bench.state.scene.get("coat").fit is not None
    assert ["cannot be worn" in text for _, text in bench.said] == [True]


@pytest.mark.parametrize("up", [None, "+z", "-x"])
def test_beside_is_clear_of_the_rest_and_on_the_same_ground(bench, tmp_path, up):
    state, sunken = bench.state, triangle()
    state.change(up=up)
    state.choose_clip(None)
    sunken.json["nodes"][0]["translation"] = [-7, -3, 5]
    path = sunken.write(tmp_path / "rock.glb")
    for _ in range(2):
        add_document(state, addition_of(state, path, "beside"), read(path))
    upright = state.scene.triangles() @ state.scene.space.upright()[:3, :3]
    low, high = upright.min(axis=1), upright.max(axis=1)
    assert (low[1:, 0] > high[:-1, 0]).all()
    assert (low[1:, 0] < high[:-1, 0] + 0.5).all()
    np.testing.assert_allclose(low[:, 1], low[0, 1], atol=1e-3)


@pytest.mark.parametrize(("how", "reason"), [("attach", "has no mesh"), ("wear", "cannot be worn by arm")])
def test_what_cannot_be_added_is_refused_and_leaves_no_step(bench, tmp_path, how, reason):
    path = arm_clip(tmp_path / "new.glb") if how == "attach" else triangle().write(tmp_path / "new.glb")
    add_document(bench.state, addition_of(bench.state, path, how), read(path))
    assert reason in bench.said[0][1]
    assert (len(bench.state.description.objects), bench.state.history.past) == (1, [])
