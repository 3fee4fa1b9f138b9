import zipfile

import numpy as np
import pytest

import viewer
from tests.support.md5 import ARM, LIFT

# The second vertex is one along the elbow's X, which its quarter turn points along Y.
REST = [[0, 0, 0], [0, 1, 2], [0, 0, 2]]
LIFTED = [[0, 0, 0], [1, 0, 5], [0, 0, 3.5]]


def posed(model, clip=None, time=0.0):
    instance = viewer.ModelInstance(model)
    instance.seek(clip, time)
    return instance.vertices("mesh 0 (arm)")


def codes(model):
    return {finding.code: finding.message for finding in model.report.findings}


@pytest.fixture
def arm(tmp_path):
    (tmp_path / "Lift.MD5ANIM").write_text(LIFT)
    (tmp_path / "arm.md5mesh").write_text(ARM)
    return tmp_path / "arm.md5mesh"


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-16")])
def test_vertices_follow_the_weights(arm, newline, encoding):
    arm.write_text(ARM, encoding, newline=newline)
    model = viewer.load(arm)
    assert [(clip.name, clip.duration) for clip in model.clips] == [("Lift", 0.5)]
    np.testing.assert_allclose(posed(model), REST, atol=1e-5)
    np.testing.assert_allclose(posed(model, "Lift", 0.375), LIFTED, atol=1e-5)


def test_clockwise_faces_are_front_faces(arm):
    ((a, b, c),) = viewer.ModelInstance(viewer.load(arm)).triangles()
    np.testing.assert_allclose(np.cross(b - a, c - a), [-2, 0, 0], atol=1e-5)


def test_an_animation_of_other_joints_is_explained(arm):
    (arm.parent / "other.md5anim").write_text(LIFT.replace("left elbow", "knee"))
    model = viewer.load(arm)
    assert len(model.clips) == 1
    assert "'knee' where the mesh has 'left elbow'" in codes(model)["clip-other-skeleton"]


def test_frames_are_read_when_played(arm):
    (arm.parent / "Lift.MD5ANIM").write_text(LIFT.replace("{ 4 }", "{ 4 4 }"))
    model = viewer.load(arm)
    assert "clip-dropped" not in codes(model)
    model.prepare()
    assert any("line 14: expected 1 numbers" in message for message in codes(model).values())


def test_an_animation_alone_plays_its_bones(arm):
    instance = viewer.ModelInstance(viewer.load(arm.parent / "Lift.MD5ANIM"))
    instance.seek(0, 0.25)
    np.testing.assert_allclose(instance.node_positions(), [[0, 0, 0], [0, 0, 4]], atol=1e-6)


def test_a_packed_mesh_takes_the_animations_of_its_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.pk4", "w") as pack:
        for name, text in {"m/arm.md5mesh": ARM, "m/lift.md5anim": LIFT, "n/far.md5anim": LIFT}.items():
            pack.writestr(name, text)
    assert [clip.name for clip in viewer.load(tmp_path / "a.pk4", entry="m/arm.md5mesh").clips] == ["lift"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Version 10", "Version 6", "version 6 is not read"),
        ('elbow" 0', 'elbow" 1', "line 7: joint 1 has parent 1"),
        ("numMeshes 1", "numMeshes 2", "cut short"),
    ],
)
def test_damage_is_named(arm, old, new, message):
    arm.write_text(ARM.replace(old, new))
    with pytest.raises(viewer.ModelError, match=message):
        viewer.load(arm)


def test_a_damaged_mesh_leaves_its_sibling(arm):
    arm.write_text(ARM + ARM[ARM.index("mesh {") :].replace("weight 1 1", "weight 1 7"))
    model = viewer.load(arm)
    assert "a weight's joint" in codes(model)["part-dropped"]
    np.testing.assert_allclose(posed(model), REST, atol=1e-5)


def test_a_figure_spread_along_x_faces_minus_y(arm):
    assert viewer.load(arm).space.front == "+x"
    arm.write_text(ARM.replace("0 1 ( 0 0 0 )", "0 1 ( 5 0 0 )").replace("( 1 0 0 )", "( 0 5 0 )"))
    assert viewer.load(arm).space.front == "-y"
