import math
import re
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.support.mdl import ENCODINGS, TRIANGLE, UNUSED, Clip, Model, Node, load, mesh, posed, said

both = pytest.mark.parametrize("encoding", ENCODINGS)
REST = np.array(TRIANGLE, float)
A, B = np.array([2.0, 0, 0]), np.array([0, 0, 3.0])  # how far the clip moves each bone
QUARTER_TURN = (0, 0, 1, math.pi / 2)
SOUND = [(0, 1)]


def skin(rows, bones=("a", "b"), name="robe", **rest):
    return mesh(name, kind="skin", weights=rows, bones=bones, **rest)


def rig(*meshes):
    bones = [Node("a", position=(0, 1, 0)), Node("b", position=(0, 0, 1))]
    move = Clip("move", [Node("a", position=(2, 1, 0)), Node("b", position=(0, 0, 4))])
    return Model("rig", [*bones, *meshes], [move])


def assert_moved(model, expected):
    assert_allclose(posed(model, "move").triangles().reshape(-1, 3), expected, atol=1e-5)


def joint_names(model):
    return [model.nodes[int(joint)].name if joint >= 0 else None for joint in model.skins[0].joints]


def assert_only_the_robe_is_rejected(tmp_path, encoding, stage, robe, *others):
    model = load(tmp_path, encoding, rig(robe, skin([SOUND] * 3, name="body"), *others))
    assert_moved(model, REST + A)
    counters = model.report.counters
    assert [counters[name] for name in ("skipped_skin_mesh_count", "skin_count", "skinned_primitive_count")] == [1] * 3
    text = said(model, "skin-skipped")
    assert "robe" in text
    assert "body" not in text
    assert f"{stage} stage" in text
    return model, text


@pytest.mark.parametrize("lane", range(4))
def test_an_unused_lane_does_not_end_the_row(tmp_path, lane):
    row = [(3, 1) if at == lane else (UNUSED, 0) for at in range(4)]
    model = load(tmp_path, "binary", rig(skin([row] * 3, ["a", "a", "a", "b"])))
    assert_moved(model, REST + B)
    assert joint_names(model) == ["b"]


@both
def test_all_four_lanes_count(tmp_path, encoding):
    row = [(0, 0.1), (1, 0.2), (2, 0.3), (3, 0.4)]
    model = load(tmp_path, encoding, rig(Node("c"), Node("d"), skin([row] * 3, ["c", "a", "d", "b"])))
    assert_moved(model, REST + 0.2 * A + 0.4 * B)


def test_an_ascii_row_ends_at_its_last_name_and_may_be_blank(tmp_path):
    model = load(tmp_path, "ascii", rig(skin([[(0, 0.5), (1, 0.5)], [], [(1, 1)]], ["A", "b"])))
    assert_moved(model, [REST[0] + (A + B) / 2, (0, 0, 0), REST[2] + B])


@both
@pytest.mark.parametrize("weight", [0, -0.5])
def test_a_lane_without_positive_weight_is_ignored(tmp_path, encoding, weight):
    row = [(0, weight), (2, weight), (1, 1)] + [(999, weight)] * (encoding == "binary")
    model = load(tmp_path, encoding, rig(skin([row] * 3, ["a", "b", 5000])))
    assert_moved(model, REST + B)
    assert joint_names(model) == ["b"]
    assert model.report.counters["skipped_skin_mesh_count"] == 0


@pytest.mark.parametrize("slot", [64, 0x8000, UNUSED])
def test_a_weighted_slot_out_of_range_rejects_the_skin(tmp_path, slot):
    robe = skin([SOUND, SOUND, [(0, 0.5), (slot, 0.5)]])
    _, text = assert_only_the_robe_is_rejected(tmp_path, "binary", "lane", robe)
    assert re.search(r"(row|vertex) 2\b", text)


@pytest.mark.parametrize(("slot", "bones"), [(1, ["a", -1]), (17, ["a"]), (63, ["a"])])
def test_the_identity_joint_keeps_its_share_at_the_stored_coordinates(tmp_path, renderer, slot, bones):
    offset = np.array([0, 5, 0])
    model = load(tmp_path, "binary", rig(skin([[(0, 0.25), (slot, 0.75)]] * 3, bones, position=offset)))
    expected = 0.25 * (REST + offset + A) + 0.75 * REST
    assert_moved(model, expected)
    assert_allclose(renderer.triangles(posed(model, "move"))[0], expected, atol=1e-5)
    assert joint_names(model) == ["a", None]


@pytest.mark.parametrize(("encoding", "bone"), [("binary", -2), ("binary", 5), ("ascii", "ghost")])
def test_a_bone_that_is_no_node_rejects_the_skin(tmp_path, encoding, bone):
    robe = skin([SOUND, SOUND, [(1, 1)]], ["a", bone])  # the nodes are 0 to 4
    _, text = assert_only_the_robe_is_rejected(tmp_path, encoding, "slot table", robe)
    assert re.search(r"(row|vertex) 2\b", text)
    assert str(bone) in text


@both
def test_weights_are_clamped_but_not_rescaled(tmp_path, renderer, encoding):
    model = load(tmp_path, encoding, rig(skin([[(0, 7)], [(0, 0.25), (1, 0.25)], [(0, 1.5), (1, 0.5)]])))
    expected = [REST[0] + A, 0.25 * (2 * REST[1] + A + B), REST[2] + A + 0.5 * (REST[2] + B)]
    assert_moved(model, expected)
    assert_allclose(renderer.triangles(posed(model, "move"))[0], expected, atol=1e-5)
    assert joint_names(model) == ["a", "b"]


@both
@pytest.mark.parametrize(("weight", "pixels"), [(0.5, 12), (1, 24), (1.5, 24)])
def test_half_the_weight_draws_half_the_size(tmp_path, renderer, encoding, weight, pixels):
    corners = [(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)]
    model = load(tmp_path, encoding, rig(skin([[(0, weight)]] * 4, verts=corners, faces=[(0, 1, 2), (0, 2, 3)])))
    camera = viewer.Camera((0, -2, 0), (0, 0, 0), fov=90)  # 24 pixels to a metre
    expected = np.zeros((96, 96), bool)
    expected[48 - pixels : 48, 48 : 48 + pixels] = True
    assert np.array_equal(renderer.render(posed(model), camera)[..., 3] > 127, expected)


def crowd(used):
    """Eighty bones, of which the clip lifts each by its number, and a skin with a triangle on each of `used`."""
    names = [f"bone{number}" for number in range(80)]
    rows = [[(slot, 1)] for slot in range(len(used)) for _ in range(3)]
    robe = skin(rows, [names[number] for number in used], verts=TRIANGLE * len(used), table_size=64)
    move = Clip("move", [Node(name, position=(0, 0, number)) for number, name in enumerate(names)])
    return robe, [Node(name) for name in names], move


@both
def test_a_skin_has_64_joints_in_a_model_with_more_nodes(tmp_path, renderer, encoding):
    used = range(79, 15, -1)
    robe, bones, move = crowd(used)
    model = load(tmp_path, encoding, Model("rig", [*bones, robe], [move]))
    expected = np.array([np.add(REST, (0, 0, number)) for number in used])
    assert joint_names(model) == [f"bone{number}" for number in used]
    assert_moved(model, expected.reshape(-1, 3))
    assert_allclose(renderer.triangles(posed(model, "move")), expected, atol=1e-4)


def test_65_joints_reject_the_skin(tmp_path):
    robe, bones, _ = crowd(range(65))
    assert "64" in assert_only_the_robe_is_rejected(tmp_path, "ascii", "compaction", robe, *bones)[1]


@pytest.mark.parametrize(("size", "slot"), [(17, 16), (64, 17), (64, 63)])
def test_only_used_slots_of_either_table_become_joints(tmp_path, size, slot):
    table = [-9, 30000, "a", *[-77] * (slot - 3), "b"]
    model = load(tmp_path, "binary", rig(skin([[(slot, 0.5), (2, 0.5)]] * 3, table, table_size=size)))
    assert joint_names(model) == ["a", "b"]
    assert_moved(model, REST + (A + B) / 2)


@both
def test_a_skin_with_no_used_slot_is_rejected(tmp_path, encoding):
    assert_only_the_robe_is_rejected(tmp_path, encoding, "compaction", skin([[(0, 0)]] * 3))


def test_a_skin_with_too_few_rows_is_rejected(tmp_path):
    assert "row 2" in assert_only_the_robe_is_rejected(tmp_path, "ascii", "parse", skin([SOUND] * 2))[1]


@both
def test_a_rejected_skin_keeps_its_node_and_never_reaches_the_gpu(tmp_path, renderer, encoding):
    robe = skin([[(1, 1)]] * 3, ["a", 999], children=[Node("hook", position=(1, 0, 0))], position=(0, 0, 2))
    model, _ = assert_only_the_robe_is_rejected(tmp_path, encoding, "slot table", robe)
    assert_allclose(posed(model).node_positions()[model.nodes.index("hook")], (1, 0, 2))
    assert_allclose(renderer.triangles(posed(model, "move")), [REST + A], atol=1e-5)
    assert len(model.vertices.positions) == 3


@both
def test_a_hidden_skin_is_not_counted_as_skipped(tmp_path, encoding):
    model = load(tmp_path, encoding, rig(skin([[(1, 1)]] * 3, ["a", 999], render=0)))
    assert model.report.counters["skipped_skin_mesh_count"] == 0


def test_table_entries_are_depth_first_indices(tmp_path):
    nodes = [Node("hip", [Node("knee", [Node("a")])]), Node("b"), skin([[(0, 1)], [(1, 1)], [(0, 1)]], [3, 4])]
    move = Clip("move", [Node("a", position=A), Node("b", position=B)])
    assert_moved(load(tmp_path, "binary", Model("rig", nodes, [move])), REST + np.array([A, B, A]))


@both
def test_inverse_binds_come_from_the_hierarchy(tmp_path, encoding):
    arm = Node("hip", [Node("a", position=(1, 0, 0))], position=(1, 0, 0), orientation=QUARTER_TURN, scale=2)
    move = Clip("move", [Node("a", orientation=QUARTER_TURN)])
    model = load(tmp_path, encoding, Model("rig", [arm, skin([SOUND] * 3, ["a"])], [move], root={"position": B}))
    assert_allclose(posed(model).triangles()[0], REST + B, atol=1e-5)
    x, y, z = (REST - (1, 2, 0)).T  # from the bone, which rests 2 m along the hip's turned X axis
    assert_moved(model, np.column_stack([1 - y, 2 + x, z]) + B)


@both
def test_a_mesh_node_places_a_skin_once_and_moves_only_a_static_mesh(tmp_path, renderer, encoding):
    place = {"position": (0, 0, 1), "orientation": QUARTER_TURN, "scale": 2}
    source = rig(skin([SOUND] * 3, **place), mesh("badge", **place))
    source.clips[0].nodes += [Node("robe", position=(0, 0, 9)), Node("badge", position=(0, 0, 9))]
    turned = np.array([(0, 0, 0), (0, 2, 0), (0, 0, 2)])
    expected = np.array([np.add(turned, (0, 0, 1)) + A, np.add(turned, (0, 0, 9))])
    model = load(tmp_path, encoding, source)
    assert_moved(model, expected.reshape(-1, 3))
    assert_allclose(renderer.triangles(posed(model, "move")), expected, atol=1e-5)


@both
def test_the_six_counters(tmp_path, encoding):
    dangly = {"kind": "danglymesh", "constraints": [0, 100, 255], "displacement": 0.1, "tightness": 4, "period": 6}
    source = rig(
        *(skin([SOUND] * 3, name=name) for name in ("body", "legs")),
        skin([[(0, 0)]] * 3),
        mesh("hair", **dangly),
        mesh("hidden_hair", render=0, **dangly),
        mesh("dent", normals=[(0, -1, 0), (0, 0, 0), (0, -1, 0)]),
        mesh("bumps", tangents=[(1, 0, 0, 1)] * 3, materialname="bumps"),
        mesh("bare_bumps", materialname="bumps"),
    )
    (tmp_path / "bumps.mtr").write_text("texture1 bumps_n\n")
    (tmp_path / "bumps_n.tga").write_bytes(bytes([0, 0, 2, *[0] * 9, 1, 0, 1, 0, 24, 0, 255, 128, 128]))
    expected = {
        "skin_count": 2,
        "skinned_primitive_count": 2,
        "deformer_count": 1,
        "skipped_skin_mesh_count": 1,
        "normal_repair_count": 1,
        "tangent_repair_count": 3,  # the bare normal-mapped mesh, and both dangly ones
    }
    assert expected.items() <= load(tmp_path, encoding, source).report.counters.items()
    plain = load(tmp_path, encoding, replace(source, nodes=[mesh("plain")]))
    assert dict.fromkeys(expected, 0).items() <= plain.report.counters.items()
