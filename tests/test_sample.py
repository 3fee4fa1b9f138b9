"""The sample character, as committed and as its script builds it."""

import json
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import viewer

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "assets" / "sample.glb"
CLIPS = ["idle", "walk", "run", "wave"]
FPS = 30


@pytest.fixture(scope="module")
def model():
    return viewer.load(SAMPLE)


@pytest.fixture(scope="module")
def stored():
    """The file's JSON and binary chunks, for what a loader would tidy up."""
    data = SAMPLE.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    return json.loads(data[20 : 20 + length]), data[28 + length :]


def frame_times(model, clip):
    return np.arange(round(model.clips[clip].duration * FPS) + 1) / FPS


def posed(model, clip, time=0.0):
    instance = viewer.ModelInstance(model)
    instance.seek(clip, time)
    return instance


def path_of(model, clip, joint):
    index = [node.name for node in model.nodes].index(joint)
    return np.array([posed(model, clip, time).node_positions()[index] for time in frame_times(model, clip)])


def test_has_a_full_rig_and_its_clips(model, stored):
    names = [node.name for node in model.nodes]
    assert len(set(names)) == len(names)
    assert len(stored[0]["skins"][0]["joints"]) >= 30
    assert [clip.name for clip in model.clips] == CLIPS


def test_loads_without_complaint(model):
    assert [finding for finding in model.report.findings if finding.severity != "info"] == []


def test_rests_on_the_ground_in_its_bind_pose(model):
    rest = posed(model, None)
    assert np.abs(rest.skin_matrices(0) - np.eye(4)).max() < 1e-5
    a, b, c = rest.triangles().swapaxes(0, 1)
    assert a[:, 1].min() == pytest.approx(0, abs=1e-5)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).min() > 1e-9


def test_weights_are_smooth_and_sum_to_one(stored):
    document, binary = stored
    blended = 0
    for mesh in document["meshes"]:
        accessor = document["accessors"][mesh["primitives"][0]["attributes"]["WEIGHTS_0"]]
        offset = document["bufferViews"][accessor["bufferView"]]["byteOffset"]
        weights = np.frombuffer(binary, np.uint8, accessor["count"] * 4, offset).reshape(-1, 4)
        assert (weights.sum(axis=1) == 255).all()
        blended += np.count_nonzero(weights.max(axis=1) < 255)
    assert blended > 1000


def test_named_morphs_change_the_face(model, stored):
    assert stored[0]["meshes"][1]["extras"]["targetNames"] == ["smile", "blink"]
    # The face is rigid on the head, so only a morph can change the distances within it.
    faces = [posed(model, "wave", time).vertices("face") for time in (0, 0.8, 1.5)]
    plain, smiling, blinking = (np.linalg.norm(face - face[-1], axis=1) for face in faces)
    assert np.abs(smiling - plain).max() > 0.01
    assert np.abs(blinking - smiling).max() > 0.01


@pytest.mark.parametrize("clip", CLIPS)
def test_loops_close_without_a_jump(model, clip):
    times = frame_times(model, clip)
    first, last = (posed(model, clip, time).triangles() for time in times[[0, -1]])
    np.testing.assert_allclose(first, last, atol=1e-5)
    steps = np.abs(np.diff(viewer.sample(model, clip, times), axis=0)).max(axis=(1, 2, 3))
    assert 0 < steps[-1] < 1.5 * max(steps[0], steps[-2])


@pytest.mark.parametrize("clip", CLIPS)
def test_touches_the_ground_and_never_sinks(model, clip):
    lowest = min(posed(model, clip, time).triangles()[..., 1].min() for time in frame_times(model, clip))
    assert lowest == pytest.approx(0, abs=5e-4)


@pytest.mark.parametrize("toe", ["toe_L", "toe_R"])
@pytest.mark.parametrize(("clip", "speed"), [("idle", 0), ("wave", 0), ("walk", 0.417), ("run", 1.157)])
def test_planted_feet_do_not_slide(model, clip, speed, toe):
    path = path_of(model, clip, toe)
    down = path[:, 1] < path[:, 1].min() + 1e-5
    velocities = np.diff(path, axis=0)[down[:-1] & down[1:]] * FPS
    assert len(velocities) >= 4
    assert np.abs(velocities - (0, 0, -speed)).max() < 1e-3


def test_script_reproduces_the_committed_poses(model, tmp_path):
    output = tmp_path / "sample.glb"
    subprocess.run([sys.executable, ROOT / "scripts" / "make_sample.py", output], check=True)
    rebuilt = viewer.load(output)
    for clip in CLIPS:
        times = frame_times(model, clip)
        np.testing.assert_allclose(viewer.sample(rebuilt, clip, times), viewer.sample(model, clip, times), atol=1e-5)
        np.testing.assert_allclose(
            posed(rebuilt, clip, 0.5).triangles(), posed(model, clip, 0.5).triangles(), atol=1e-3
        )
