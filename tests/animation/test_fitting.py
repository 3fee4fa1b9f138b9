"""A worn part sits on its wearer, however it was made."""

import numpy as np
import pytest

import viewer
from tests.support.outfit import PLACES, SURFACE, figure
from tests.support.rigs import one_mesh
from viewer.animation.assembly.fitting import skeleton_fit, wearable

CENTIMETRES_Z_UP = viewer.Space("+z", "-y", metres_per_unit=0.01)
MAKES = {
    "same": {},
    "units and axes": {"space": CENTIMETRES_Z_UP},
    "left-handed": {"space": viewer.Space(left_handed=True, metres_per_unit=1.0)},
    "unknown unit": {"space": viewer.Space(), "size": 40.0},
    "bone axes": {"axes_seed": 1},
    "A pose": {"droop": 45.0},
    "proportions": {"size": 0.5, "forearm": 1.5},
    "namespace": {"prefix": "rig:"},
    "all at once": {"space": CENTIMETRES_Z_UP, "axes_seed": 2, "droop": 50.0, "size": 1.3, "forearm": 0.7},
}
# At the end of "wave", the forearm has turned a quarter about the elbow, and the hips have risen by 1.
WAVED = (SURFACE - PLACES[5]) @ [[0, 1, 0], [-1, 0, 0], [0, 0, 1]] + PLACES[5] + (0, 1, 0)


@pytest.mark.parametrize("make", MAKES)
def test_a_part_sits_as_if_made_for_its_wearer(make):
    scene = viewer.Scene()
    hero = scene.add(figure())
    scene.add(figure("coat", part=True, **MAKES[make]), skeleton=hero)
    np.testing.assert_allclose(scene.triangles()[1:], SURFACE, atol=1e-5)
    hero.instance.seek("wave", 2)
    np.testing.assert_allclose(scene.triangles()[1:], WAVED, atol=1e-5)


@pytest.mark.parametrize("make", MAKES)
def test_load_wears_a_part_of_any_format_on_one_skeleton(make, tmp_path):
    viewer.export_glb(figure(), tmp_path / "hero.glb")
    viewer.export_glb(figure("coat", part=True, **MAKES[make]), tmp_path / "coat.glb")
    model = viewer.load(tmp_path / "hero.glb", parts=[tmp_path / "coat.glb"])
    instance = viewer.ModelInstance(model)
    instance.seek("wave", 2)
    posed = np.concatenate([instance.vertices("body (coat)"), instance.vertices("watch")])
    np.testing.assert_allclose(posed.reshape(-1, 3, 3), WAVED, atol=1e-5)
    assert model.skins[1].joints[:7].tolist() == model.skins[0].joints.tolist()
    assert len({node.name for node in model.nodes}) == len(model.nodes)


def test_a_part_for_the_same_skeleton_needs_no_correction():
    fit = skeleton_fit(figure(part=True, axes_seed=3), figure(axes_seed=3))
    assert fit.nodes.tolist() == fit.host_nodes.tolist() == list(range(7))  # not "body", which is no bone
    assert (fit.corrections == np.eye(4)).all() and (fit.conversion == np.eye(4)).all()


def test_another_skeleton_is_refused():
    sword = one_mesh(viewer.Primitive(viewer.Geometry(SURFACE[0]))).build()
    assert wearable(figure(part=True), figure()) and not wearable(sword, figure())
    with pytest.raises(viewer.ModelError, match="cannot be worn by figure: they have no bone's name in common"):
        skeleton_fit(sword, figure())


@pytest.mark.parametrize(("reach", "fits"), [(0.02, True), (0.5, False)])
def test_one_shared_bone_carries_hair_but_not_a_whole_other_body(reach, fits):
    builder = viewer.ModelBuilder("other", space=viewer.Space(metres_per_unit=1.0))
    builder.add_node("head")
    for bone in range(9):
        builder.add_node(f"strand {bone}", bone, translation=(0, -reach, 0))
    builder.add_skin("skin", range(10))
    assert wearable(builder.build(), figure()) == fits
