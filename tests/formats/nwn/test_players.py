import math
import struct

import numpy as np
import pytest

import viewer
from tests.support.mdl import ENCODINGS, TRIANGLE, Clip, Model, Node, mesh, posed, said, write
from viewer.loading import is_native_part

NECK = np.array([0, 0, 1.5])
TORSO = np.array([0, 0, 1.0])
RISE = Clip("rise", [Node("torso_g", positionkey=[(0, 0, 0, 1), (1, 0, 0, 3)])])


@pytest.fixture(params=ENCODINGS)
def save(request, tmp_path):
    return lambda model: write(tmp_path, model, request.param)


@pytest.fixture
def skeleton(save):
    torso = Node("Torso_g", [Node("head_g", position=(0, 0, 0.5)), Node("Lbicep_g")], position=TORSO)
    return save(Model("pmh0", [Node("rootdummy", [torso])], [RISE]))


def part(name, across=0.0, **statements):
    return Model(name, [mesh(f"{name}g", position=(across, 0, 0), **statements)])


def corners(model, node, *when):
    return np.unique(posed(model, *when).vertices(node).round(5), axis=0)


def triangle_at(place):
    return np.unique(np.add(TRIANGLE, place), axis=0)


def drawn(model):
    return {model.nodes[placed.node].name for placed in model.placements if model.rest.visible[placed.node]}


def test_it_wears_the_lowest_number_of_each_of_its_own_parts(save, skeleton):
    for name in ["pmh0_chest010", "PMH0_Chest002", "pmh0_head003", "pfh0_head001", "pmh0_robe001", "pmh0_cloak_001"]:
        save(part(name, 0.25))
    model = viewer.load(skeleton, dress=True)
    assert drawn(model) == {"PMH0_Chest002g", "pmh0_head003g"}
    np.testing.assert_allclose(corners(model, "pmh0_head003g"), triangle_at(np.add(NECK, (0.25, 0, 0))))
    np.testing.assert_allclose(corners(model, "PMH0_Chest002g", "rise", 1), triangle_at((0.25, 0, 3)))
    assert said(model, "player-dressed") == "pmh0.mdl: put on PMH0_Chest002, pmh0_head003; found no bicepl"


def test_the_library_gives_the_file_as_it_is_unless_asked(save, skeleton):
    save(part("pmh0_chest001"))
    assert viewer.load(skeleton).triangle_count == 0


def test_a_given_part_replaces_its_like(save, skeleton):
    _, head, first, second = (save(part(f"pmh0_{name}")) for name in ["chest001", "head001", "chest005", "chest004"])
    assert drawn(viewer.load(skeleton, parts=[first, second], dress=True)) == {"pmh0_chest004g", "pmh0_head001g"}
    assert drawn(viewer.load(skeleton, parts=[head])) == {"pmh0_head001g"}


def test_a_robe_is_bound_to_the_skeletons_bones_by_name(save, skeleton):
    hem = mesh("hem", position=(0, 1, 0), render=0)
    cloth = mesh("cloth", kind="skin", weights=[[(0, 0.5), (1, 0.5)]] * 3, bones=["TORSO_G", "hem"], position=(2, 0, 0))
    robe = save(Model("pmh0_robe003", [cloth, mesh("TORSO_G", [hem], position=TORSO, render=0)]))
    model = viewer.load(skeleton, parts=[robe])
    assert [model.nodes[int(joint)].name for joint in model.skins[0].joints] == ["Torso_g", "hem"]
    np.testing.assert_allclose(corners(model, "cloth", "rise", 1), triangle_at((2, 0, 2)))


def test_parts_are_pieces_with_a_blueprints_names(save, skeleton):
    model = viewer.load(skeleton, parts=[save(part(f"pmh0_{name}")) for name in ("bicepl001", "cloak_002")])
    pieces = {model.nodes[holder].name: [model.nodes[n].name for n in nodes] for holder, nodes in model.pieces.items()}
    assert pieces == {"Left upper arm": ["pmh0_bicepl001g"], "Cloak": ["pmh0_cloak_002g"]}


def test_a_robe_made_for_another_build_goes_to_this_skeletons_bones(save, skeleton):
    cloth = mesh("cloth", kind="skin", weights=[[(0, 1.0)]] * 3, bones=["torso_g"], position=(2, 0, 0.75))
    robe = save(Model("pfh0_robe003", [cloth, Node("torso_g", position=(0, 0, 0.75))]))
    np.testing.assert_allclose(corners(viewer.load(skeleton, parts=[robe]), "cloth"), triangle_at((2, 0, 1)))


def test_a_mesh_named_as_a_bone_is_drawn_at_that_bone(save, skeleton):
    robe = save(Model("pmh0_robe003", [mesh("head_g", position=NECK, orientation=(0, 0, 1, math.pi))]))
    triangles = posed(viewer.load(skeleton, parts=[robe])).triangles()
    np.testing.assert_allclose(np.unique(triangles[0], axis=0), triangle_at(NECK))


def test_a_part_takes_the_plt_of_its_name(save, skeleton, tmp_path):
    save(part("pmh0_head002", bitmap="pmh0_head001"))
    (tmp_path / "pmh0_head002.plt").write_bytes(b"PLT V1  " + struct.pack("<4I2B", 10, 0, 1, 1, 200, 0))
    model = viewer.load(skeleton, dress=True)
    assert [image.name for image in model.images] == ["pmh0_head002"]
    assert not said(model)


def test_a_part_that_cannot_be_worn_is_left_out_alone(save, skeleton):
    cut = save(part("pmh0_chest001"))
    cut.write_bytes(bytes(4) + b"\xff" * 20)
    save(part("pmh0_head001"))
    model = viewer.load(skeleton, parts=[save(part("hat")), save(part("pmh0_footl001"))], dress=True)
    assert drawn(model) == {"pmh0_head001g"}
    assert all(name in said(model, "part-not-worn") for name in ["pmh0_chest001.mdl", "hat.mdl", "lfoot_g"])


def test_only_a_bare_skeleton_takes_parts(save, skeleton):
    bare, chest = viewer.load(skeleton), save(part("pmh0_chest001"))
    assert all(is_native_part(bare, name) for name in [chest, "PFH0_ROBE020.MDL", "pmh0_cloak_004.mdl"])
    assert not any(is_native_part(bare, name) for name in [skeleton, "pmh0_chest001.plt", "c_bear.mdl"])

    creature = viewer.load(save(Model("c_bear", [mesh("torso_g")])), parts=[chest], dress=True)
    assert not is_native_part(creature, chest)
    assert is_native_part(viewer.load(skeleton, dress=True), chest)
    assert is_native_part(
        viewer.load(skeleton, parts=[chest], clips_from=[save(Model("other", [Node("torso_g")], [RISE]))]), chest
    )
    assert drawn(creature) == {"torso_g"}
    assert "not a bare skeleton" in said(creature, "part-not-worn")
