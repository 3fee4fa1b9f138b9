import math
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.support.mdl import ENCODINGS, TRIANGLE, Clip, Model, Node, as_binary, load, mesh, posed, said

both = pytest.mark.parametrize("encoding", ENCODINGS)
SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)], float)
HALVES = [(0, 1, 2), (0, 2, 3)]


def corners(model, stream):
    return getattr(model.vertices, stream)[model.indices].reshape(model.triangle_count, 3, -1)


@pytest.mark.parametrize(("indices", "drawn"), [(HALVES, HALVES), ([], HALVES[:1])])
def test_the_index_list_is_drawn_if_there_is_one(tmp_path, indices, drawn):
    model = load(tmp_path, "binary", Model("tile", [mesh("floor", verts=SQUARE, faces=HALVES[:1], indices=indices)]))
    assert_allclose(posed(model).triangles(), SQUARE[np.array(drawn)])


def test_faces_are_drawn_when_the_index_list_is_a_strip(tmp_path):
    data = bytearray(as_binary(Model("tile", [mesh("floor", verts=SQUARE, faces=HALVES[:1], indices=[3, 2, 0, 1])])))
    struct.pack_into("B", data, data.index(b"floor") - 32 + 548, 4)
    (tmp_path / "tile.mdl").write_bytes(data)
    assert_allclose(posed(viewer.load(tmp_path / "tile.mdl")).triangles(), [SQUARE[:3]])


@both
def test_a_face_out_of_range_is_dropped_and_reported(tmp_path, encoding):
    model = load(tmp_path, encoding, Model("tile", [mesh("floor", verts=SQUARE, faces=[(0, 1, 4), (0, 2, 3)])]))
    assert_allclose(posed(model).triangles(), [SQUARE[[0, 2, 3]]])
    assert "floor" in said(model)


@pytest.mark.parametrize(
    ("masks", "smooth"),
    [((1, 1), True), ((3, 6), True), ((2**31, 2**31 + 1), True), ((1, 2), False), ((0, 0), False)],
)
def test_faces_that_share_a_smoothing_bit_share_normals_by_area(tmp_path, masks, smooth):
    verts = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 2)]
    fold = mesh("fold", verts=verts, faces=[(0, 1, 2), (1, 0, 3)], normals=(), smoothing=masks)
    up, side, mean = (0, 0, 1), (0, 1, 0), np.array([0, 2, 1]) / math.sqrt(5)
    expected = [[mean, mean, up], [mean, mean, side]] if smooth else [[up] * 3, [side] * 3]
    model = load(tmp_path, "ascii", Model("roof", [fold]))
    assert_allclose(corners(model, "normals"), expected, atol=1e-6)
    assert model.report.counters["normal_repair_count"] == 0


def test_normals_that_cancel_fall_back_to_the_face(tmp_path):
    model = load(tmp_path, "ascii", Model("flag", [mesh("cloth", faces=[(0, 1, 2), (2, 1, 0)], normals=())]))
    assert_allclose(corners(model, "normals"), [[(0, -1, 0)] * 3, [(0, 1, 0)] * 3], atol=1e-6)


@both
def test_stored_normals_are_used_and_v_counts_from_the_bottom(tmp_path, encoding):
    model = load(tmp_path, encoding, Model("wall", [mesh("face", normals=[(0, -4, 3)] * 3)]))
    assert_allclose(corners(model, "normals")[0], [(0, -0.8, 0.6)] * 3, atol=1e-6)
    assert_allclose(corners(model, "uv0")[0], [(0, 1), (1, 1), (0, 0)])


def test_a_uv_seam_splits_a_vertex_and_its_weights_follow(tmp_path):
    tverts, tfaces = [(number / 8, 1) for number in range(6)], [(5, 4, 3), (2, 1, 0)]
    skin = {"kind": "skin", "bones": ["bone"], "weights": [[(0, weight)] for weight in (1, 1, 0.5, 1)]}
    seam = mesh("seam", verts=SQUARE, faces=HALVES, tverts=tverts, tfaces=tfaces, **skin)
    model = load(tmp_path, "ascii", Model("coat", [Node("bone"), seam]))
    assert_allclose(corners(model, "uv0")[..., 0], np.array(tfaces) / 8)
    assert_allclose(posed(model).triangles(), (SQUARE * [[1], [1], [0.5], [1]])[np.array(HALVES)])


@both
def test_a_mesh_without_uvs_or_texture_or_alpha_is_still_drawn(tmp_path, encoding):
    nodes = [mesh("a", tverts=()), mesh("b", bitmap="NULL"), mesh("c", bitmap="gone"), mesh("d", alpha=0)]
    assert load(tmp_path, encoding, Model("junk", nodes)).triangle_count == 4


@both
@pytest.mark.parametrize("hidden", [{"render": 0}, {"kind": "aabb"}])
def test_a_hidden_mesh_moves_its_children_and_can_be_shown(tmp_path, encoding, hidden):
    model = load(tmp_path, encoding, Model("tile", [mesh("box", [mesh("lid")], position=(0, 3, 0), **hidden)]))
    instance = posed(model)
    assert_allclose(instance.triangles(), [np.add(TRIANGLE, (0, 3, 0))])
    instance.set_visible("box", True)
    assert len(instance.triangles()) == 2


@both
def test_a_model_with_no_triangles_loads(tmp_path, encoding):
    model = load(tmp_path, encoding, Model("bones", [Node("hip"), mesh("empty", verts=())]))
    assert (len(model.nodes), model.triangle_count) == (3, 0)


@both
def test_a_dangly_mesh_is_a_deformer_record_and_rests_as_a_plain_mesh(tmp_path, encoding):
    hair = mesh("hair", kind="danglymesh", constraints=[0, 100, 255], displacement=0.25, tightness=4, period=6)
    model = load(tmp_path, encoding, Model("head", [hair]))
    sway = model.blocks[0].sway
    assert (*sway.constraints[model.indices], sway.displacement, sway.tightness, sway.period) == (
        0,
        100,
        255,
        0.25,
        4,
        6,
    )
    assert_allclose(posed(model).triangles(), [TRIANGLE])


@both
def test_an_animmesh_plays_its_sets_and_holds_the_last(tmp_path, renderer, encoding):
    sets = np.array([SQUARE + 1, SQUARE * 2, SQUARE * (3, 1, 5)])
    shape = {"kind": "animmesh", "verts": SQUARE, "faces": HALVES}
    waves = Clip("waves", [mesh("water", sampleperiod=2, animverts=sets, **shape)], length=6)
    still = Clip("still", [mesh("water", sampleperiod=0, animverts=sets[1:2], **shape)])
    model = load(tmp_path, encoding, Model("pool", [mesh("water", **shape)], [waves, still]))
    moments = [(None, 0, SQUARE), ("still", 0.5, sets[1]), ("waves", 0, sets[0]), ("waves", 5, sets[2])]
    for clip, time, expected in [*moments, ("waves", 2.5, 0.75 * sets[1] + 0.25 * sets[2])]:
        instance = posed(model, clip, time)
        assert_allclose(instance.triangles(), expected[np.array(HALVES)], atol=1e-5)
        assert_allclose(renderer.triangles(instance), expected[np.array(HALVES)], atol=1e-5)


@both
def test_an_animmesh_scrolls_its_uvs(tmp_path, encoding):
    uvs = np.array([(0, 0), (1, 0), (0, 1)])
    flow = Clip("flow", [mesh("water", kind="animmesh", sampleperiod=1, animtverts=[uvs, np.add(uvs, (0.5, 1))])])
    model = load(tmp_path, encoding, Model("river", [mesh("water", kind="animmesh")], [flow]))
    offsets = np.zeros((3, 2))
    for weight, morph in zip(posed(model, "flow", 0.5).pose.weights, model.blocks[0].morphs, strict=True):
        if morph.uvs is not None:
            offsets[morph.vertices] += weight * morph.uvs
    assert_allclose(offsets, [(0.25, -0.5)] * 3, atol=1e-6)


@both
def test_stored_tangents_are_kept(tmp_path, encoding):
    tangents = [(0.6, 0, 0.8, 1), (0.6, 0, 0.8, -1), (1, 0, 0, 1)]
    model = load(tmp_path, encoding, Model("wall", [mesh("face", tangents=tangents)]))
    kept = corners(model, "tangents")[0]
    assert_allclose(kept[:, :3], np.array(tangents)[:, :3], atol=1e-6)
    assert_allclose(kept[:, 3] * kept[0, 3], (1, -1, 1))


def test_other_data_in_the_place_of_binary_tangents_is_ignored(tmp_path):
    model = load(tmp_path, "binary", Model("pool", [mesh("water", tangents=[(40, 7, 0, 0.3)] * 3)]))
    assert "tangents" not in model.blocks[0].streams
    assert not said(model)
