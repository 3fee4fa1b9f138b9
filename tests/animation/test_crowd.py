import numpy as np
import pytest

import viewer
from tests.support.rigs import TRIANGLE, one_mesh, scattered_rig, turn
from viewer.model import IDENTITY_JOINT


def busy_model(interpolation):
    """A chain with its own key times on every track, an identity joint, a morph, and a rigid part that blinks."""
    rng = np.random.default_rng(1)
    builder = viewer.ModelBuilder()
    for joint in range(5):
        builder.add_node(f"joint {joint}", parent=joint - 1 if joint else None, translation=(0, 1, 0))
    positions, bulge = rng.normal(size=(2, 30, 3))
    joints, weights = rng.integers(6, size=(30, 4)), rng.dirichlet(np.ones(4), 30)
    geometry = viewer.Geometry(positions, joints=joints, weights=weights, morphs=[viewer.MorphTarget(bulge)])
    binds = np.tile(np.eye(4), (6, 1, 1))
    binds[:, 3, :3] = rng.normal(size=(6, 3))
    skin = builder.add_skin("skin", [4, 2, IDENTITY_JOINT, 0, 1, 3], binds)
    mesh = builder.add_mesh("body", [viewer.Primitive(geometry)], [viewer.MorphChannel("bulge")])
    body = builder.add_node("body", mesh=mesh, skin=skin)
    hat = builder.add_node("hat", parent=4, mesh=builder.add_mesh("hat", [viewer.Primitive(viewer.Geometry(TRIANGLE))]))

    def track(node, name, width):
        times = np.sort(rng.uniform(0.1, 2, 5))
        times[2] = times[1]  # a jump
        values = rng.uniform(-1, 1, (5, 3, width) if interpolation == "cubic" else (5, width))
        return viewer.Track(node, name, times, values, interpolation)

    widths = {"translation": 3, "rotation": 4, "scale": 3}
    blink = viewer.Track(hat, "visible", [0, 1], [[1], [0]], "step")
    for name, nodes in (("all", range(5)), ("some", (1, 3))):
        tracks = [track(node, *kind) for node in nodes for kind in widths.items()]
        builder.add_clip(name, [*tracks, track(body, "weights", 1), blink])
    return builder.build()


def assert_members_equal_instances(crowd, clips, times):
    crowd.seek(clips, times)
    single = viewer.ModelInstance(crowd.model)
    for member, (clip, time) in enumerate(zip(clips, times, strict=True)):
        single.seek(clip, time)
        expected = single.triangles()
        np.testing.assert_allclose(crowd.triangles(member), expected, atol=1e-4 * np.abs(expected).max())


@pytest.mark.parametrize("interpolation", ["step", "linear", "cubic"])
def test_members_equal_single_instances(interpolation):
    model = busy_model(interpolation)
    crowd = viewer.Crowd(model, 60)
    on_keys = np.concatenate([track.times for track in model.clips[0].tracks])[:20]
    times = np.concatenate([np.linspace(-0.5, 2.5, 39), [np.inf], on_keys])
    for clips in (["all"] * 60, ["some", None, 0] * 20, [1] * 60, [None] * 60):
        assert_members_equal_instances(crowd, clips, times)


@pytest.mark.parametrize("name", ["Fox", "Xbot"])
def test_members_of_real_characters_equal_single_instances(corpus, name):
    model = viewer.load(corpus / "gltf" / name / f"{name}.glb")
    assert_members_equal_instances(viewer.Crowd(model, 6), np.arange(6) % 3, np.linspace(0, 0.7, 6))


def test_a_member_matches_plain_arithmetic():
    model, vertices, triangles = scattered_rig(40, 4)
    crowd = viewer.Crowd(model, 2, offsets=[[0, 0, 0], [50, 0, 0]])
    crowd.seek("scatter", [0, 1])
    np.testing.assert_allclose(crowd.triangles(1), vertices[triangles], atol=1e-4)


def test_bounds_follow_the_placements():
    turns = [turn((0, 0, 1), 0), turn((0, 0, 1), 90)]
    crowd = viewer.Crowd(one_mesh().build(), 2, offsets=[[0, 0, 0], [-5, 0, 1]], rotations=turns, scales=[1, 2])
    np.testing.assert_allclose(crowd.bounds(), [[-7, 0, 0], [1, 2, 1]], atol=1e-9)
    np.testing.assert_allclose([1, 0, 0, 1] @ crowd.member(1).world, [-5, 2, 1, 1], atol=1e-9)


def test_bounds_hold_a_playing_clip():
    crowd = viewer.Crowd(scattered_rig(8, 2)[0], 9)
    crowd.bounds()
    crowd.seek(0, np.linspace(0, 1, 9))
    points = np.concatenate([crowd.triangles(member) for member in range(9)])
    assert (crowd.bounds()[0] <= points).all() and (points <= crowd.bounds()[1]).all()


def test_bad_arguments_are_named_and_change_nothing():
    model = busy_model("linear")
    with pytest.raises(ValueError, match="at least one"):
        viewer.Crowd(model, 0)
    with pytest.raises(viewer.ModelError, match="past the limit"):
        viewer.Crowd(model, 10**12)
    with pytest.raises(ValueError, match=r"offsets must have shape \(3, 3\)"):
        viewer.Crowd(model, 3, offsets=np.zeros((2, 3)))
    with pytest.raises(ValueError, match="all zeros"):
        viewer.Crowd(model, 2, rotations=[(0, 0, 0, 1), (0, 0, 0, 0)])
    crowd = viewer.Crowd(model, 3)
    before = crowd.triangles(0)
    for clips, times, message in (([0, 1], 0, "one clip"), (0, [0, 1], "one time"), (0, np.nan, "not a number")):
        with pytest.raises(ValueError, match=message):
            crowd.seek(clips, times)
    with pytest.raises(IndexError, match="no clip -1"):
        crowd.seek(-1)
    with pytest.raises(IndexError, match="no member 3"):
        crowd.triangles(3)
    np.testing.assert_array_equal(crowd.triangles(0), before)


def test_only_a_new_pose_asks_for_a_new_shadow():
    crowd = viewer.Crowd(busy_model("linear"), 2)
    crowd.seek(0, 0.5)
    key = crowd.revision
    crowd.seek(["all", "all"], [0.5, 0.5])
    assert crowd.revision == key
    crowd.seek(0, [0.5, 0.6])
    assert crowd.revision != key


def test_bounds_catch_a_brief_leap_in_a_long_clip():
    builder = one_mesh()
    heights = np.outer([0, 0, 9, 9, 0, 0], [0, 1, 0])
    builder.add_clip("leap", [viewer.Track(0, "translation", [0, 5.2, 5.4, 5.6, 5.8, 24], heights)])
    crowd = viewer.Crowd(builder.build(), 1)
    crowd.seek("leap")
    assert crowd.bounds()[1, 1] >= 10
