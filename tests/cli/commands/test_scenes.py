"""Several objects, and what is held on them, in `render` and `export`."""

import json

import numpy as np
import pytest
from PIL import Image

import viewer
from tests.support.gltf import triangle

WEDGE = np.array([(-1, -1, 0), (1, -1, 0), (0, 1, 0)])  # the rig's triangle at rest
UPSIDE_DOWN = WEDGE * (-1, -1, 1)


@pytest.fixture
def draw(rigscope, gltf):
    """Gives the picture's coverage, from the front, with the origin in the middle."""

    def run(*words):
        camera = "--view 0,0 --target 0,0,0 --distance 12 --orthographic --resolution 64,64"
        assert rigscope("render", gltf(), "-o", "out.png", *camera.split(), *words) == (0, "", "")
        return np.asarray(Image.open("out.png"))[..., 3] > 127

    return run


@pytest.fixture
def exported(rigscope, gltf):
    """Gives the triangles of the GLB, a moment into a clip."""

    def run(*words, clip="Hold"):
        assert rigscope("export", gltf(), "-o", "out.glb", *words).status == 0
        instance = viewer.ModelInstance(viewer.load("out.glb"))
        instance.seek(clip, 0)
        return instance.triangles()

    return run


def test_a_held_bone_and_a_layer_pose_like_the_clip_that_keys_the_same(draw):
    turned = draw("--clip", "Hold")
    assert (turned != draw()).any()
    assert (turned == draw("--hold", "Spine=rotation:0,0,1,0")).all()
    assert (turned == draw("--clip", "Tip", "--layer", "Hold")).all()


def test_an_object_beside_has_its_own_place_and_clip(draw, gltf):
    both = draw(
        "--offset", "-2,0,0", "--beside", gltf("b.gltf"), "--object", "b", "--offset", "2,0,0", "--clip", "Hold"
    )
    assert (both[:, :32] == draw("--offset", "-2,0,0")[:, :32]).all()
    assert (both[:, 32:] == draw("--offset", "2,0,0", "--clip", "Hold")[:, 32:]).all()
    assert both[:, :32].any() and both[:, 32:].any()


def test_a_part_of_any_format_plays_the_wearers_clip(draw, gltf):
    coat = gltf("coat.gltf", animations=None)
    assert (draw("--clip", "Hold", "--hidden", "--part", coat) == draw("--clip", "Hold")).all()


def test_a_ghost_and_no_mesh_change_the_picture(draw, gltf):
    assert draw("--no-mesh").sum() < draw().sum() / 2
    plain = np.asarray(Image.open("out.png"))  # the last one drawn
    draw("--ghost", gltf("old.gltf"))
    assert (np.asarray(Image.open("out.png")) != plain).any()


def test_export_writes_a_prop_and_leaves_out_a_hidden_mesh(exported, tmp_path):
    prop = triangle().write(tmp_path / "prop.glb")
    own = viewer.ModelInstance(viewer.load(prop)).triangles()
    found = exported("--attach", f"Spine={prop}", "--hide-mesh", "Body", "--object", "prop", "--offset", "3,0,0")
    np.testing.assert_allclose(found, (own + np.array([3, 0, 0])) * (-1, -1, 1), atol=1e-5)


def test_export_writes_a_worn_part(exported, gltf):
    np.testing.assert_allclose(exported("--part", gltf("coat.gltf", animations=None)), [UPSIDE_DOWN] * 2, atol=1e-5)


def test_export_writes_the_held_pose_as_a_clip(exported):
    found = exported("--hold", "Spine=translation:0,2,0", "--pose-clip", "Mine", clip="Mine")
    np.testing.assert_allclose(found, [WEDGE + np.array([0, 2, 0])], atol=1e-5)


def test_a_prop_is_never_overwritten(rigscope, gltf, tmp_path):
    prop = triangle().write(tmp_path / "prop.glb")
    assert "among the inputs" in rigscope("export", gltf(), "--beside", prop, "-o", prop).error()


def test_the_commands_that_print_take_a_worn_part_too(rigscope, gltf):
    report = json.loads(rigscope("report", gltf(), "--part", gltf("coat.gltf", animations=None), "--json").out)
    assert report["counts"]["triangles"] == 2
