import gc
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.support.rigs import TRIANGLE, codes, one_mesh, scattered_rig, turn
from viewer import AnimationPlayer, Geometry, ModelInstance, MorphTarget, Primitive, Track
from viewer.animation import bind_matrices, clip_bounds

NAN = float("nan")


def along_x(times, xs, interpolation="linear"):
    return Track(0, "translation", times, np.multiply.outer(xs, [1, 0, 0]), interpolation)


def animated(*tracks, **options):
    builder = one_mesh()
    builder.add_clip("clip", tracks, **options)
    return builder.build()


def posed(model, time):
    instance = ModelInstance(model)
    instance.seek(0, time)
    return instance


def xs_at(model, times):
    return viewer.sample(model, 0, times)[:, 0, 3, 0]


def test_linear_keys_hold_at_both_ends():
    assert_allclose(xs_at(animated(along_x([1, 3], [2, 6]), duration=5), [0, 1, 1.5, 3, 4, 99]), [2, 2, 3, 6, 6, 6])


def test_a_step_key_stored_in_32_bits_starts_on_its_frame():
    model = animated(along_x(np.arange(31, dtype=np.float32) / 30, np.arange(31), "step"))
    assert_allclose(xs_at(model, np.arange(31) / 30), np.arange(31))
    assert_allclose(xs_at(model, (np.arange(30) + 0.9) / 30), np.arange(30))


def test_two_keys_at_one_time_are_a_jump():
    assert_allclose(xs_at(animated(along_x([0, 1, 1, 2], [0, 1, 10, 11])), [0.5, 1, 1.5]), [0.5, 10, 10.5])


def test_cubic_keys_reproduce_a_cubic():
    keys, times = np.array([0.0, 0.5, 3]), np.linspace(0, 3, 14)
    model = animated(along_x(keys, np.stack([3 * keys**2, keys**3, 3 * keys**2], axis=1), "cubic"))
    assert_allclose(xs_at(model, times), times**3, atol=1e-12)


def test_rotations_slerp_along_the_shorter_arc():
    model = animated(Track(0, "rotation", [0, 1], [turn([0, 0, 1], 0), -3 * turn([0, 0, 1], 120)]))
    assert_allclose(posed(model, 0.25).vertices(0)[1], [np.cos(np.pi / 6), 0.5, 0], atol=1e-12)


def test_tracks_with_unrelated_keys_each_match_numpy():
    rng = np.random.default_rng(2)
    builder = viewer.ModelBuilder()
    curves = [(np.sort(rng.uniform(-1, 4, count)), rng.normal(size=count)) for count in rng.integers(1, 9, 30)]
    tracks = [Track(builder.add_node(""), "translation", t, np.outer(x, [1, 0, 0])) for t, x in curves]
    builder.add_clip("noise", tracks, duration=4)
    times = rng.uniform(0, 4, 50)
    sampled = viewer.sample(builder.build(), 0, times)[:, :, 3, 0]
    assert_allclose(sampled.T, [np.interp(times, *curve) for curve in curves])


def test_morph_tracks_may_drive_some_channels_and_widen_the_bounds():
    morphs = [MorphTarget(np.tile([0, 0, 1], (3, 1))), MorphTarget([[4, 0, 0]], vertices=[1])]
    builder = one_mesh(Primitive(Geometry(TRIANGLE, morphs=morphs)), weights=[2, 0])
    builder.add_clip("pull", [Track(0, "weights", [0, 1], [0, -1], first_channel=1)])
    instance = posed(builder.build(), 0.5)
    assert_allclose(instance.vertices(0), [[0, 0, 2], [-1, 0, 2], [0, 1, 2]])
    assert (instance.bounds()[0] <= [-1, 0, 2]).all() and (instance.bounds()[1] >= [0, 1, 2]).all()


def test_visibility_and_material_tracks():
    builder = one_mesh()
    builder.add_material(viewer.Material("paint"))
    fade = Track(0, "base_color", [0, 2], [[1, 1, 1, 1], [1, 0, 1, 0]], owner="material")
    builder.add_clip("vanish", [fade, Track(0, "visible", [0, 1], [1, 0], "step")])
    model = builder.build()
    assert [len(posed(model, time).triangles()) for time in (0.9, 1)] == [1, 0]
    assert posed(model, 1).material("paint").base_color == (1, 0.5, 1, 0.5)
    assert ModelInstance(model).material(0) is model.materials[0]


@pytest.mark.parametrize(
    ("track", "code"),
    [
        (along_x([0, 1, 2], [0, NAN, 2]), "key-not-finite"),
        (along_x([0, NAN, 2], [0, 9, 2]), "key-not-finite"),
        (along_x([2, 0], [2, 0]), "keys-out-of-order"),
    ],
)
def test_bad_keys_cost_a_finding_and_not_the_track(track, code):
    model = animated(track)
    assert codes(model) == {code}
    assert_allclose(xs_at(model, [0.5, 1]), [0.5, 1])


@pytest.mark.parametrize(
    "bad",
    [
        Track(5, "scale", [0], [[1, 1, 1]]),
        Track(0, "colour", [0], [1]),
        Track(0, "scale", [0, 1], [[1, 1, 1]]),
        Track(0, "scale", [0], [[1, 1, 1]], "bezier"),
        Track(0, "weights", [0], [[1]]),
        Track(7, "metallic", [0], [1], owner="material"),
    ],
)
def test_a_bad_track_spares_its_sibling(bad):
    model = animated(bad, along_x([0, 1], [0, 1]))
    assert codes(model) == {"track-dropped"}
    assert_allclose(xs_at(model, [0.5]), [0.5])


def test_a_bad_clip_spares_its_siblings_and_the_default_is_the_first_that_moves():
    builder = one_mesh()
    builder.add_clip("broken", [], duration=NAN)
    builder.add_clip("still", [along_x([0, 1], [3, 3])])
    builder.add_clip("moving", [along_x([0, 1], [0, 1])])
    assert [clip.name for clip in builder.build().clips] == ["still", "moving"]
    assert builder.build().default_clip.name == "moving"
    builder.default_clip = 1
    assert builder.build().default_clip.name == "still"


def test_deferred_keys_are_read_on_first_use_through_the_same_checks():
    builder = one_mesh()
    builder.add_clip("late", lambda: [along_x([0, 1, 2], [0, NAN, 2])], duration=2)
    model = builder.build()
    assert not codes(model)
    assert_allclose(xs_at(model, [1]), [1])
    assert codes(model) == {"key-not-finite"}


@pytest.mark.parametrize(
    ("times", "fps"),
    [
        (np.arange(9) / 24, 24),
        (np.arange(9) / 15, 15),
        (np.array([0, 7, 11]) / 25, 25),
        (np.array([0, 1, 2, 3, 7.8, 8.8]) / 24, 24),
        ([0, 1], 30),
        ([0, 0.0123], 30),
    ],
)
def test_the_frame_rate_is_inferred_from_the_keys(times, fps):
    assert animated(along_x(times, times)).clips[0].fps == fps


@pytest.mark.parametrize(
    ("time", "loop", "expected"),
    [(2.5, True, 0.5), (2, True, 0), (-0.5, True, 1.5), (-1e-20, True, 0), (2.5, False, 2), (-1, False, 0)],
)
def test_the_player_wraps_or_clamps(time, loop, expected):
    player = AnimationPlayer(animated(along_x([0, 2], [0, 2])))
    player.start("clip")
    player.set_time(0.25)
    player.advance(time - 0.25, loop)
    assert player.time == expected
    player.set_time(time, loop)
    assert player.time == expected
    assert player.world_matrices()[0, 3, 0] == player.local_matrices()[0, 3, 0] == expected


def test_without_a_clip_or_a_length_time_stays_zero():
    player = AnimationPlayer(animated(along_x([0], [4])))
    for clip, x in ((None, 0), (0, 4)):
        player.start(clip)
        player.advance(1)
        assert (player.time, player.world_matrices()[0, 3, 0]) == (0, x)


def test_instances_are_independent_and_results_are_copies():
    model = animated(along_x([0, 1], [0, 1]))
    moved, resting = posed(model, 1), ModelInstance(model)
    moved.world_matrices()[:] = 7
    assert (moved.node_positions()[0, 0], resting.node_positions()[0, 0]) == (1, 0)
    moved.seek(None, 1)
    assert moved.node_positions()[0, 0] == 0
    with pytest.raises(KeyError, match="nearest: 'clip'"):
        moved.seek("clap", 0)


def test_skin_and_bind_matrices_follow_the_files_joint_order():
    builder = viewer.ModelBuilder()
    first, second = builder.add_node("a", translation=(1, 0, 0)), builder.add_node("b", translation=(2, 0, 0))
    inverse_binds = np.tile(np.eye(4), (2, 1, 1))
    inverse_binds[:, 3, 1] = -5, -6
    builder.add_skin("skin", [second, first], inverse_binds)
    model = builder.build()
    assert_allclose(AnimationPlayer(model).skin_matrices("skin")[:, 3, :3], [[2, -5, 0], [1, -6, 0]])
    assert_allclose(bind_matrices(model)[:, 3, :3], [[0, 6, 0], [0, 5, 0]])
    assert_allclose(ModelInstance(model).bounds(), [[1, 0, 0], [2, 0, 0]])


def test_clip_bounds_follow_the_motion():
    bounds = clip_bounds(animated(along_x([0, 1], [0, 10])), 0)
    assert_allclose(bounds[[0, -1], :, 0], [[0, 1], [10, 11]])


def test_posing_does_not_keep_a_model_alive():
    model, _, _ = scattered_rig(4, 4)
    posed(model, 0.5).bounds()
    gone, clip_gone = weakref.ref(model), weakref.ref(model.clips[0])
    del model
    gc.collect()
    assert gone() is None and clip_gone() is None
