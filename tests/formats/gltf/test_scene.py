import math

import pytest
from numpy.testing import assert_allclose

import viewer
from tests.support.gltf import Gltf, arm, triangle


def two_scenes():
    gltf = Gltf()
    for name in ("day", "night"):
        gltf.add("scenes", name=name, nodes=[gltf.add("nodes", name=f"{name} sky", mesh=gltf.mesh())])
    gltf.json["scene"] = 1
    gltf.clip("drift", 1, "translation", [0, 1], [[0, 0, 0], [4, 0, 0]])
    return gltf


@pytest.mark.parametrize(("entry", "shown"), [(None, "night"), ("day", "day"), (0, "day"), ("1", "night")])
def test_an_entry_picks_a_scene(load, entry, shown):
    model = load(two_scenes(), entry=entry)
    assert [node.name for node in model.nodes] == [f"{shown} sky"]
    assert len(model.meshes) == 1


def test_tracks_and_source_indices_follow_the_nodes_kept(posed):
    instance = posed(two_scenes(), "drift", 0.5)
    assert instance.model.nodes[0].source_index == 1
    assert_allclose(instance.node_positions(), [[2, 0, 0]])


def test_entries_are_distinct_and_an_unknown_one_gives_the_nearest(tmp_path):
    gltf = two_scenes()
    gltf.add("scenes", name="day")
    gltf.add("scenes")
    path = gltf.write(tmp_path / "sky.gltf")
    assert viewer.entries(path) == ["day (0)", "night", "day (2)", "scene 3"]
    with pytest.raises(viewer.ModelError, match="nearest: 'night'"):
        viewer.load(path, entry="nite")


def test_a_matrix_is_column_major_and_may_mirror(posed):
    gltf = triangle()
    gltf.add("nodes", children=[0], matrix=[0, 2, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0, 5, 6, 7, 1])
    assert_allclose(posed(gltf).vertices("triangle"), [[5, 6, 7], [5, 8, 7], [6, 6, 7]], atol=1e-6)


@pytest.mark.parametrize("roots", [[0, 2], [2]], ids=["skeleton in the scene", "skeleton outside it"])
def test_a_skin_bends(posed, roots):
    gltf = arm()
    gltf.json["scenes"][0]["nodes"] = roots
    assert_allclose(posed(gltf, "bend", 1).triangles()[0], [[0, 0, 0], [1, 1, 0], [0, 1, 0]], atol=1e-6)


def test_a_skeleton_without_a_mesh_keeps_its_skin(load):
    gltf = arm()
    gltf.json["scenes"][0]["nodes"] = [0]
    model = load(gltf)
    assert (len(model.meshes), model.skins[0].joints.tolist()) == (0, [0, 1])


@pytest.mark.parametrize(
    ("interpolation", "xs", "halfway"),
    [("STEP", [1, 3], 1), ("LINEAR", [1, 3], 2), ("CUBICSPLINE", [9, 1, 4, 0, 3, 9], 2 + 2 * 4 / 8)],
)
def test_interpolations(posed, interpolation, xs, halfway):
    gltf = triangle()
    gltf.clip("slide", 0, "translation", [0, 2], [[x, 0, 0] for x in xs], interpolation)
    assert_allclose(posed(gltf, "slide", 1).node_positions(), [[halfway, 0, 0]])


def test_a_track_with_too_few_values_costs_a_finding(load):
    gltf = arm()
    gltf.clip("short", 1, "translation", [0, 1, 2], [[0, 0, 0]] * 4, "CUBICSPLINE")
    model = load(gltf)
    assert model.clips["bend"].moves
    assert any("short" in finding.where for finding in model.report.findings)


def test_poor_names_get_usable_ones(load):
    gltf = triangle()
    for name in (None, "", 7, "half \ud800"):
        gltf.add("nodes", name=name)
    assert [node.name for node in load(gltf).nodes][1:] == ["node 1", "node 2", "7", "half ?"]


def test_the_later_clips_of_a_large_file_are_read_and_checked_on_first_use(posed):
    gltf = triangle()
    for number in range(300):
        gltf.clip(f"take {number}", 0, "translation", [0, 2], [[0, 0, 0], [number, 0, 0]])
    gltf.clip("bad time", 0, "translation", [0, 1, math.nan], [[0, 0, 0]] * 3)
    gltf.clip("bad values", 0, "rotation", [0, 1], [[0, 0, 0]] * 2)
    instance = posed(gltf, "take 299", 1)
    model = instance.model
    assert_allclose(instance.node_positions(), [[149.5, 0, 0]])
    assert (model.clips["take 299"].duration, model.clips["bad time"].duration) == (2, 1)
    assert [finding.code for finding in model.report.findings] == ["key-not-finite"]
    model.prepare()
    assert (model.report.findings[0].code, model.report.findings[0].where) == ("track-dropped", "bad values, track 0")
