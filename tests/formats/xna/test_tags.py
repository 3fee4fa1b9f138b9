"""The Better Skinned sample's tag, and tags that only their game can read."""

import random

import numpy as np
import pytest

import viewer
from tests.support.xnb import Xnb, moved, pack, string
from viewer.model import ModelError

CORNERS = [(0, 0), (0.1, 0), (0, 0.1)]
HALF = 0.5**0.5
SQUARE_ONE = [[(0, 0, z), (1, 0, z), (0, 1, z)] for z in (0, 1)]


@pytest.fixture
def load(tmp_path):
    def opened(data):
        (tmp_path / "model.xnb").write_bytes(data)
        return viewer.load(tmp_path / "model.xnb")

    return opened


def codes(model):
    return {finding.code for finding in model.report.findings}


def model_extra(xnb, joints, bones):
    keyed = [
        string(name) + pack("I", len(keys)) + b"".join(pack("d7f", *key) for key in keys)
        for name, keys in bones.items()
    ]
    clip = xnb.obj("AnimationClip", string("Take 001") + pack("dI", 2, len(keyed)) + b"".join(keyed))
    listed = xnb.items([pack("i", joint) for joint in joints], "System.Int32")
    return xnb.obj("ModelExtra", listed + xnb.items([clip], "AnimationAux.AnimationClip"))


def test_better_skinned_keys_are_blended_on_the_bones_that_the_skeleton_lists(load):
    """The vertices follow joint 1, which is bone 3. Halfway it has turned a quarter about Z, and risen 2 along Z."""
    xnb = Xnb()
    bones = [("root", None, moved()), ("mesh", 0, moved()), ("hip", 0, moved()), ("knee", 2, moved(y=1))]
    keys = [(0, 0, 0, 0, 1, 0, 1, 0), (1, 0, 0, HALF, HALF, 0, 1, 2), (2, 0, 0, HALF, HALF, 0, 1, 4)]
    model = load(xnb.model(bones, (1,), tag=model_extra(xnb, [2, 3], {"hip": [], "knee": keys})))
    instance = viewer.ModelInstance(model)
    assert np.allclose(instance.triangles(), SQUARE_ONE[:1])
    instance.seek("Take 001", 1.5)
    assert np.allclose(instance.triangles(), [[(1, 1, 3), (1, 2, 3), (0, 1, 3)]], atol=1e-5)
    assert not codes(model) & {"tag-dropped", "track-dropped"}


def test_a_better_skinned_model_without_keys_has_no_clip(load):
    xnb = Xnb()
    assert not load(xnb.model(tag=model_extra(xnb, [], {"root": []}))).clips


@pytest.mark.parametrize("version", [4, 5])
@pytest.mark.parametrize("kind", ["HeightMap", "SkinningData", "ModelExtra"])
@pytest.mark.parametrize("seed", range(4))
def test_geometry_outlives_a_model_tag_in_a_games_own_layout(load, version, kind, seed):
    xnb = Xnb(version)
    tag = xnb.obj(kind, b"\x7f" + random.Random(seed).randbytes(20_000))
    model = load(xnb.model(meshes=(0, 0), tag=tag))
    assert np.allclose(viewer.ModelInstance(model).triangles(), SQUARE_ONE)
    assert "tag-dropped" in codes(model)


@pytest.mark.parametrize(("version", "on"), [(4, "mesh"), (5, "mesh"), (5, "part"), (5, "mesh part")])
def test_geometry_outlives_tags_on_meshes_and_parts(load, version, on):
    xnb = Xnb(version)
    decoy = pack("6i", 2, 0, 3, 0, 1, 0 if "part" in on else 1)  # as a list of parts starts
    tag = xnb.obj("Collision", decoy + random.Random(1).randbytes(500))
    model = load(xnb.model(meshes=(0, 0), **{f"{name}_tag": tag for name in on.split()}))
    assert np.allclose(viewer.ModelInstance(model).triangles(), SQUARE_ONE)
    assert "tag-dropped" in codes(model)


def test_a_tag_that_cannot_be_passed_over_is_named(load):
    xnb = Xnb(4)
    with pytest.raises(ModelError, match="Collision"):
        load(xnb.model(part_tag=xnb.obj("Collision", bytes(9))))


def column(leaning):
    """Six joints, each 1 above the last, with a small triangle on each. `leaning` rests them along X instead."""
    xnb = Xnb()
    step = moved(x=1) if leaning else moved(y=1)
    bones = [("root", None, moved()), *((f"j{joint}", joint, step) for joint in range(6))]
    rows = [pack("7f4B", x, joint + 1, z, 1, 0, 0, 0, joint, 0, 0, 0) for joint in range(6) for x, z in CORNERS]
    tag = model_extra(xnb, range(1, 7), {})
    return xnb.parts(
        [(0, 2, 0), (12, 3, 7), (28, 5, 6)], rows, range(18), [xnb.basic_effect()] * 6, bones=bones, tag=tag
    )


def test_a_file_exported_out_of_its_bind_pose_takes_that_of_the_model_beside_it(load, tmp_path):
    assert "bind-pose-absent" not in codes(load(column(leaning=False)))
    assert "bind-pose-absent" in codes(load(column(leaning=True)))
    (tmp_path / "tpose.xnb").write_bytes(column(leaning=False))
    model = load(column(leaning=True))
    assert "bind-pose-absent" not in codes(model)
    assert np.allclose(viewer.ModelInstance(model).triangles()[:, 0], [(x, 0, 0) for x in range(1, 7)], atol=1e-5)
