"""A long take is read, posed and baked in chunks, with the answers that it would give whole."""

import tracemalloc
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

import viewer
from tests.support import long_takes, mocap
from tests.support.gltf import Gltf
from tests.support.long_takes import EDIT_DEGREES, EDITED_JOINT, Take
from viewer import ModelError
from viewer.animation import evaluation
from viewer.animation.curves import Curves, LongCurves
from viewer.animation.retarget import skeleton
from viewer.animation.retarget.body import Body
from viewer.animation.retarget.creature_solver import CreatureSolver
from viewer.animation.retarget.mirroring import mirrored_tracks
from viewer.formats import bvh
from viewer.loading import opening
from viewer.maths import quaternions
from viewer.model import ModelBuilder, Track
from viewer.model.clips import LONG_TRACK
from viewer.model.humanoid import find_humanoid

SAMPLE = Path(__file__).parents[2] / "assets/sample.glb"
FRAMES = 25
LONG = LONG_TRACK + 1


def assert_same_tracks(found, expected, within=1e-9):
    found, expected = ({track.target: track.values for track in tracks} for tracks in (found, expected))
    assert found.keys() == expected.keys()
    for target, values in found.items():
        np.testing.assert_allclose(values, expected[target], rtol=0, atol=within)


@pytest.mark.parametrize("edited", [[0], [9], [10], [9, 10], [FRAMES - 1]])
def test_diff_finds_a_change_at_the_edge_of_a_chunk(tmp_path, monkeypatch, edited):
    old = viewer.load(Take(FRAMES).write_glb(tmp_path / "old.glb"))
    new = viewer.load(Take(FRAMES, edited=edited).write_glb(tmp_path / "new.glb"))
    whole = viewer.diff(old, new)
    monkeypatch.setattr(evaluation, "_CHUNK", 10 * len(old.nodes))
    (change,) = (found := viewer.diff(old, new)).changes
    assert change.changed_bones == (EDITED_JOINT,) and round(change.time * 120) in edited
    assert found.largest.degrees == pytest.approx(EDIT_DEGREES, abs=1e-3)
    assert change.detail == whole.changes[0].detail
    assert asdict(found.largest) == pytest.approx(asdict(whole.largest))


def test_diff_names_the_first_of_equal_gaps_and_every_track_however_it_is_cut(monkeypatch):
    def model(slides, nods):
        builder = ModelBuilder()
        builder.add_node("hips")
        builder.add_node("head", 0, translation=(0, 1, 0))
        tracks = [Track(n, "translation", range(6), np.outer(x, (1, 0, 0))) for n, x in enumerate((slides, nods))]
        builder.add_clip("take", tracks, fps=1)
        return builder.build()

    old, new = model([0] * 6, [0] * 6), model([0, 1, 0, 0, 1 + 1e-8, 0], [0, 0, 0, 0, 0, 0.5])
    for size in (2, 4, 6, 100):
        monkeypatch.setattr(evaluation, "_CHUNK", size)
        (change,) = viewer.diff(old, new).changes
        assert (change.time, change.changed_bones) == (1, ("hips", "head"))


@pytest.mark.parametrize("block", [64, 1000, 4099])
def test_a_bvh_file_reads_the_same_in_blocks_of_any_size(tmp_path, monkeypatch, block):
    path = mocap.bvh(tmp_path / "take.bvh", frames=40)  # its right leg is still at first, and its spine throughout
    whole = viewer.load(path).clips[0].tracks
    monkeypatch.setattr(bvh, "_BLOCK", block)
    assert_same_tracks(viewer.load(path).clips[0].tracks, whole, within=1e-15)
    lines = path.read_text().splitlines()
    path.write_text("\n".join([*lines[:-5], lines[-5].rpartition(" ")[0], *lines[-4:]]))
    with pytest.raises(ModelError, match="row 36 of MOTION"):
        viewer.load(path)


def test_a_long_take_is_held_once_and_plays_its_angles(tmp_path):
    take, frames = Take(LONG, joints=6), np.array([0, 1, 7777, LONG - 1])
    key_bytes = LONG * (6 * 16 + 24 + 8)
    for path in (take.write_bvh(tmp_path / "take.bvh"), take.write_glb(tmp_path / "take.glb")):
        model = viewer.load(path)
        tracks = model.clips[0].tracks
        assert sum(track.values.nbytes for track in tracks) < key_bytes
        pose = evaluation.pose_at(model, model.clips[0], tracks[0].times[frames])
        expected = long_takes.quaternions(take.degrees(3, frames))
        np.testing.assert_allclose(pose.rotations[:, model.nodes[take.names[3]].index], expected, atol=2e-6)
        np.testing.assert_allclose(pose.translations[:, 0], take.hips(frames), atol=1e-4)
        viewer.export_glb(model, tmp_path / "exported.glb")
        assert viewer.diff(model, viewer.load(tmp_path / "exported.glb")).changes == ()
    tracemalloc.start()
    again = viewer.load(path)
    evaluation.pose_at(again, again.clips[0], np.zeros(1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.8 * key_bytes


def test_long_keys_are_checked_like_any_others(tmp_path):
    gltf, times = Gltf(), np.arange(LONG) / 120
    gltf.add("nodes", name="joint")
    gltf.clip("stretched", 0, "rotation", times, np.tile([0, 0, 3, 4], (LONG, 1)))
    gltf.clip("broken", 0, "translation", times, np.where(times[:, None] == 1, np.nan, np.ones(3)))
    stretched, broken = (clip.tracks[0] for clip in viewer.load(gltf.write(tmp_path / "odd.glb")).clips)
    np.testing.assert_allclose(stretched.values[-1], [0, 0, 0.6, 0.8], atol=1e-7)
    assert len(broken.times) == LONG - 1 and (broken.values == 1).all()


def test_long_keys_that_their_owner_may_change_are_copied():
    builder, values = ModelBuilder(), np.ones((LONG, 3))
    view = values[:]
    view.flags.writeable = False
    builder.add_clip("take", [Track(builder.add_node("joint"), "translation", np.arange(LONG), view)])
    (track,) = builder.build().clips[0].tracks
    values[...] = 2
    assert (track.values == 1).all()


@pytest.mark.parametrize("rotations", [False, True])
@pytest.mark.parametrize("interpolation", ["step", "linear", "cubic"])
def test_long_curves_sample_as_tables_do(interpolation, rotations):
    random, shared, own = np.random.default_rng(0), np.array([0, 1, 1, 2.5, 3]), np.array([0.5, 2])
    tracks = []
    for times in (shared, own, shared):
        values = random.normal(size=(len(times), 3, 4) if interpolation == "cubic" else (len(times), 4))
        tracks.append(Track(0, "any", times, quaternions.normalize(values), interpolation))
    long, table = LongCurves(tracks, rotations=rotations), Curves(tracks, rotations=rotations)
    for times in (np.array(1.7), np.array([0.0]), random.uniform(0, 4, (3, 5)), shared):
        np.testing.assert_allclose(long.sample(times), table.sample(times), atol=1e-9)
    np.testing.assert_allclose(long.sample_columns(shared), table.sample_columns(shared), atol=1e-5)


@pytest.mark.parametrize("job", ["humanoid", "creature", "mirror"])
def test_baking_in_chunks_gives_the_keys_of_the_whole(tmp_path, monkeypatch, job):
    path = mocap.bvh(tmp_path / "take.bvh", frames=40, fps=20, fingers=True)
    source = viewer.load(path)

    def bake():
        if job == "humanoid":
            return viewer.load(SAMPLE, clips_from=[path]).clips["take"].tracks
        if job == "mirror":
            return mirrored_tracks(Body(source, find_humanoid(source).bones), source.clips[0])
        other = viewer.load(Take(FRAMES).write_bvh(tmp_path / "other.bvh"))
        pairs = {node.index: source.nodes[node.name].index for node in other.nodes}
        return CreatureSolver(other, source, pairs, own_translations=True).tracks(other.clips[0])

    whole = bake()
    monkeypatch.setattr(skeleton, "LONG_TRACK", 10)
    monkeypatch.setattr(evaluation, "_CHUNK", 2 * len(source.nodes))  # which is 16 frames for these solvers
    assert_same_tracks(bake(), whole)


def test_a_listed_long_take_is_read_when_used_unless_its_skeleton_has_changed(tmp_path, monkeypatch):
    path = mocap.bvh(tmp_path / "take.bvh")
    monkeypatch.setattr(bvh.motion, "LONG_TRACK", 5)
    first, second = (opening._read(path, [], [], None, listing=True)[0] for _ in range(2))
    assert not first.clips[0].ready
    assert_same_tracks(first.clips[0].tracks, viewer.load(path).clips[0].tracks)
    path.write_text(path.read_text().replace("Zrotation Xrotation", "Xrotation Zrotation"))
    assert second.clips[0].tracks == ()
    assert any("has changed" in finding.message for finding in second.report.findings)
