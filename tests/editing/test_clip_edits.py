import shutil
from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from tests.support.humanoids import humanoid
from tests.support.walker import HIPS, walker
from viewer import Geometry, ModelBuilder, MorphChannel, MorphTarget, Primitive, Track, export_glb, load
from viewer.animation.evaluation import pose_at
from viewer.animation.retarget.bone_map import BoneMap
from viewer.editing.applying import apply_edits
from viewer.editing.edits import BakeInPlace, DeleteClip, MirrorClip, RenameClip, SplitClip, TrimClip
from viewer.maths import quaternions
from viewer.model.humanoid import mirrored
from viewer.model.humanoid.names import other_side
from viewer.model.rebuilding import reopened


def edited(model, *edits):
    result = apply_edits(model, edits)
    assert not result.misfits
    return result.model


def places(model, clip, times):
    return pose_at(model, model.clips[clip], np.array(times, float)).world[..., 3, :3]


def take(interpolation="linear", seed=0):
    """Frames 10 to 70. Keys fall on frames and between them, some nodes' start late, and one jumps."""
    rng, builder, tracks = np.random.default_rng(seed), ModelBuilder("take"), []
    timelines = [
        np.sort(rng.uniform(0, 2, 5)),
        np.float32(np.arange(61) / 30),
        [0, 0.1],
        [1.9, 2],
        [0, 1, 1, 2],
        [0, 2],
    ]
    for times in timelines:
        node = builder.add_node("bone")
        keys = (len(times), 3) if interpolation == "cubic" else (len(times),)
        for name, width in (("translation", 3), ("rotation", 4)):
            tracks.append(Track(node, name, times, rng.normal(size=(*keys, width)), interpolation))
    events = [(0.1, "early"), (1.0, "hit"), (1.5, "late")]
    builder.add_clip("take", tracks, duration=2.0, fps=30, first_frame=10, events=events)
    builder.add_clip("idle", lambda: tracks[:1], duration=1.0)
    builder.default_clip = 1
    return builder.build()


def assert_is_excerpt(model, clip, original, start):
    times = np.linspace(0, clip.duration, 4 * clip.frame_count + 1)
    expected = pose_at(original, original.clips[0], times + start).world
    np.testing.assert_allclose(pose_at(model, clip, times).world, expected, atol=2e-4)


@pytest.mark.parametrize("interpolation", ["step", "linear", "cubic"])
@pytest.mark.parametrize(("first", "last"), [(17, 53), (10, 40), (40, 70), (23, 24), (33, 33)])
def test_trimming_keeps_every_pose_and_the_frame_numbers(interpolation, first, last):
    original = take(interpolation, seed=first)
    model = edited(original, TrimClip("take", first, last))
    clip = model.clips[0]
    assert (clip.first_frame, clip.frame_count, clip.fps) == (first, last - first, 30)
    assert_is_excerpt(model, clip, original, (first - 10) / 30)
    assert all(0 <= track.times[0] <= track.times[-1] <= clip.duration for track in clip.tracks)
    assert edited(model, TrimClip("take", first, last)) is model


@pytest.mark.parametrize("interpolation", ["step", "linear", "cubic"])
def test_splitting_shares_out_poses_and_events(interpolation):
    original = take(interpolation)
    model = edited(original, SplitClip("take", 40))
    before, after, idle = model.clips
    assert [(clip.name, clip.first_frame) for clip in (before, after)] == [("take", 10), ("take 2", 40)]
    assert_is_excerpt(model, before, original, 0)
    assert_is_excerpt(model, after, original, 1)
    assert (before.events, after.events) == (((0.1, "early"),), ((0, "hit"), (0.5, "late")))
    assert model.default_clip is idle
    assert not idle.ready
    assert not original.clips[1].ready


def test_renaming_and_deleting():
    original = take()
    model = edited(original, RenameClip("take", "歩く"))
    assert [clip.name for clip in model.clips] == ["歩く", "idle"]
    assert_is_excerpt(model, model.clips[0], original, 0)
    (left,) = edited(model, DeleteClip("歩く")).clips
    assert (left.name, left.index, left.ready) == ("idle", 0, False)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (RenameClip("take", "idle"), "another clip"),
        (RenameClip("take", " "), "needs a name"),
        (DeleteClip("gone"), "gone"),
        (TrimClip("take", 20, 71), "10 to 70"),
        (TrimClip("take", 30, 20), "10 to 70"),
        (SplitClip("take", 70), "10 to 70"),
        (MirrorClip("take"), "no humanoid"),
    ],
)
def test_an_edit_that_does_not_fit_says_why(edit, cause):
    result = apply_edits(model := take(), [edit])
    assert result.model is model
    assert cause in result.misfits[0].message


def add_wings(table):
    for side, x in (("left", 1), ("right", -1)):
        table[side + "Wing"] = "chest", table["chest"][1] + (0.05 * x, 0, -0.1)
        table[side + "WingTip"] = side + "Wing", table["chest"][1] + (0.1 * x, 0, -0.2)


@pytest.mark.parametrize("kind", [{}, {"axes": "random", "pose": "A", "up": "+z", "unit": 100, "twist": True}])
def test_a_mirrored_clip_puts_each_bone_where_its_twin_is_in_the_mirror(kind):
    rig, rng = humanoid(fingers=True, table=True, change=add_wings, **kind), np.random.default_rng(1)
    times = np.arange(4) / 30
    turns = {bone: quaternions.normalize(rng.normal((0, 0, 0, 1), 0.2, (4, 4))) for bone in [*rig.bones, "leftWing"]}
    rig = rig.with_clip("wave", times, turns, rng.normal(size=(4, 3)))
    model = edited(rig.model, MirrorClip("wave"))
    assert [clip.name for clip in model.clips] == ["wave", "wave mirrored"]
    twins = [rig.nodes[mirrored(name)] for name in rig.nodes]
    expected = rig.upright(places(rig.model, 0, times))[:, twins] * (-1, 1, 1)
    np.testing.assert_allclose(rig.upright(places(model, 1, times))[:, list(rig.nodes.values())], expected, atol=1e-4)


def test_a_mirrored_gesture_keys_only_the_other_arm():
    rig = humanoid(table=True, axes="random").with_clip("wave", [0, 1], {"leftHand": [(0, 0, 0, 1), (0, 0.6, 0, 0.8)]})
    assert edited(rig.model, MirrorClip("wave")).clips[1].moved_nodes == (rig.nodes["rightHand"],)


@pytest.mark.parametrize(
    "names",
    [
        ("eyeBlinkLeft", "eyeBlinkRight"),
        ("Brow.L.001", "Brow.R.001"),
        ("LFoot", "RFoot"),
        ("STEP LEFT", "STEP RIGHT"),
        ("lf_hand_to_r", "rt_hand_to_l"),
        ("ウィンク右", "ウィンク左"),
        ("bright cleft LOD", "bright cleft LOD"),
    ],
)
def test_a_name_has_a_twin_on_the_other_side(names):
    assert tuple(map(other_side, names)) == names[::-1]


def with_faces(rig, *meshes):
    """A node for each list of morph names. In the clip "wink", the morphs weigh 1, 2, 3 and so on."""
    builder, weights, tracks = reopened(rig.with_clip("wink", [0, 1], {"head": [(0, 0, 0, 1)] * 2}).model), count(1), []
    for names in meshes:
        geometry = Geometry(np.eye(3), morphs=[MorphTarget(np.eye(3))] * len(names))
        mesh = builder.add_mesh(
            "face", [Primitive(geometry)], [MorphChannel(name, frame="run" in name) for name in names]
        )
        tracks.append(Track(builder.add_node("face", mesh=mesh), "weights", [0], [[next(weights) for _ in names]]))
    clip = builder.clips[0]
    builder.clips[0] = replace(clip, tracks=[*clip.tracks(), *tracks], events=[(0.2, "step_L"), (0.5, "hit")])
    return builder.build()


@pytest.mark.parametrize(
    ("meshes", "weights"),
    [
        ([("blink_L", "jaw", "blink_R", "sneer_L")], [3, 2, 1, 4]),
        ([("blink_L", "dilate"), ("blink_R",)], [3, 2, 1]),
        ([("blink_L",), ("blink_L", "blink_R")], [1, 3, 2]),
        ([("viseme_L", "viseme_R", "L", "R", "run_left", "run_right")], [1, 2, 3, 4, 5, 6]),
    ],
)
def test_mirroring_exchanges_left_and_right_morphs_and_events(meshes, weights):
    model = edited(with_faces(humanoid(table=True, mesh=False), *meshes), MirrorClip("wink"))
    assert pose_at(model, model.clips[1], np.array(0.0)).weights.tolist() == weights
    assert model.clips[1].events == ((0.2, "step_R"), (0.5, "hit"))


def test_a_bone_map_s_mirror_exchanges_them_too(tmp_path):
    export_glb(with_faces(humanoid(mesh=False), ("blink_L", "blink_R")), path := tmp_path / "winker.glb")
    model = load(path, clips_from=[shutil.copy(path, tmp_path / "more.glb")], bone_map=BoneMap(mirror=True))
    assert pose_at(model, model.clips[1], np.array(0.0)).weights.tolist() == [2, 1]
    assert [event.name for event in model.clips[1].events] == ["step_R", "hit"]


def test_baking_in_place_takes_out_the_travel_and_nothing_else():
    original, times = walker(speed=2.0), np.linspace(0, 1, 50)
    model = edited(original, BakeInPlace("walk"))
    expected = places(original, 0, times) - np.outer(2 * times, (0, 0, 1))[:, None]
    np.testing.assert_allclose(places(model, 0, times), expected, atol=1e-6)
    assert np.ptp(pose_at(model, model.clips[0], times).translations[:, HIPS], axis=0).max() < 1e-6
    assert edited(model, BakeInPlace("walk")) is model


def test_a_control_beside_the_hips_stays_with_them():
    builder = ModelBuilder("rig")
    armature = builder.add_node("armature", rotation=(0, 0.6, 0, 0.8), scale=(2, 2, 2))
    hips, control = (builder.add_node(name, armature) for name in ("hips", "control"))
    for height in (1, 2, 3, 4):
        builder.add_node("limb", hips, translation=(0, height / 4, 0))
    moves = [Track(node, "translation", [0, 1], [(0, node, 0), (0, node, 5)]) for node in (hips, control)]
    builder.add_clip("go", moves)
    original = builder.build()
    model = edited(original, BakeInPlace("go"))
    np.testing.assert_allclose(places(model, 0, [0.3, 1]), places(original, 0, [0, 0]), atol=1e-6)
