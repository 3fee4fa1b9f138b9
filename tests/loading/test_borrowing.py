from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.support.rigs import TRIANGLE, codes, turn
from viewer import Geometry, ModelError, Primitive, Space, Track
from viewer.loading.external_clips import borrow_clips

Y_UP_METRES = Space(metres_per_unit=1.0)
Z_UP_CENTIMETRES = Space("+z", "-y", metres_per_unit=0.01)


def leg(space=Y_UP_METRES, prefix="", up=(0, 1, 0), forward=(0, 0, 1), shin=0.4, clip=None, armature=None):
    """Hips 1 up, with a knee and a foot below. Its clip steps 2 forward while the knee swings the foot forward."""
    up, forward = np.array(up, float), np.array(forward, float)
    builder = viewer.ModelBuilder("leg", space=space)
    top = builder.add_node("Armature", **armature) if armature else None
    hips = builder.add_node(f"{prefix}Hips", top, translation=up)
    knee = builder.add_node(f"{prefix}Knee", hips, translation=-0.5 * up)
    foot = builder.add_node(f"{prefix}Foot", knee, translation=-shin * up)
    builder.add_skin("skin", [hips, knee, foot])
    mesh = builder.add_mesh("shoe", [Primitive(Geometry(TRIANGLE, joints=[[2]] * 3, weights=[[1]] * 3))])
    builder.add_node("shoe", mesh=mesh, skin=0)
    if clip is not None:
        tracks = [
            Track(hips, "translation", [0, 1], [up, up + 2 * forward]),
            Track(hips, "rotation", [0], [[0, 0, 0, 1]]),
            Track(knee, "rotation", [0, 1], [[0, 0, 0, 1], turn([1, 0, 0], -90)]),
            Track(foot, "translation", [0], [-shin * up]),
        ]
        builder.add_clip("empty take", [])
        builder.add_clip(clip, tracks)
    return builder.build()


def borrowed(model, own_translations=False, **donors):
    def load(path, listing):
        if donors[path.stem] is None:
            raise ModelError("cut short")
        return donors[path.stem]

    return borrow_clips(model, [Path(f"{name}.fbx") for name in donors], load, own_translations=own_translations)


def at_the_end(model):
    instance = viewer.ModelInstance(model)
    instance.seek(0, 1)
    return instance


@pytest.mark.parametrize(
    "donor",
    [
        {"prefix": "mixamorig:"},
        {"prefix": "Bip01 "},
        {"space": Space(metres_per_unit=0.01), "up": (0, 100, 0), "forward": (0, 0, 100)},
        {"space": Space(), "up": (0, 39, 0), "forward": (0, 0, 39)},
        {"space": Z_UP_CENTIMETRES, "up": (0, 0, 100), "forward": (0, -100, 0)},
        {"space": Z_UP_CENTIMETRES, "armature": {"rotation": turn([1, 0, 0], 90), "scale": [100] * 3}},
    ],
)
def test_prefixes_units_and_axes_are_reconciled(donor):
    model = borrowed(leg(prefix="rig_"), kick=leg(clip="mixamo.com", **donor))
    assert [(clip.name, clip.lender) for clip in model.clips] == [("kick", "kick.fbx")]
    assert not codes(model)
    posed = at_the_end(model)
    assert_allclose(posed.node_positions()[:3], [[0, 1, 2], [0, 0.5, 2], [0, 0.5, 2.4]], atol=1e-9)
    assert_allclose(posed.vertices("shoe")[2], [0, 0.5, 1.5], atol=1e-6)


def test_a_scaled_and_turned_armature_on_the_character():
    armature = {"rotation": turn([1, 0, 0], -90), "scale": [0.01] * 3}
    model = borrowed(
        leg(up=(0, 0, 100), armature=armature),
        kick=leg(Z_UP_CENTIMETRES, up=(0, 0, 100), forward=(0, -100, 0), clip=""),
    )
    assert_allclose(at_the_end(model).node_positions()[3], [0, 0.5, 2.4], atol=1e-9)


@pytest.mark.parametrize("own", [False, True])
def test_the_character_keeps_its_bone_lengths_and_travels_by_its_size(own):
    model = borrowed(leg(), own, kick=leg(shin=0.6, clip="Kick"))
    assert not codes(model)
    assert_allclose(at_the_end(model).node_positions()[2], [0, 0.5, 2 * 0.9 / 1.1 + 0.4], atol=1e-6)


def test_one_bad_file_is_one_finding_and_names_stay_distinct():
    model = borrowed(leg(), a=leg(clip="Kick"), broken=None, still=leg(), b=leg(clip="Kick"), c=leg(clip="Take 001"))
    assert [clip.name for clip in model.clips] == ["Kick", "Kick (b)", "c"]
    [finding] = model.report.findings
    assert (finding.code, [place.where for place in finding.places]) == (
        "clip-file-skipped",
        ["broken.fbx", "still.fbx"],
    )


def test_other_bone_axes_are_reconciled():
    builder = viewer.ModelBuilder(space=Y_UP_METRES)
    hips = builder.add_node("Hips", translation=(0, 1, 0))
    knee = builder.add_node("Knee", hips, translation=(0, -0.5, 0), rotation=turn([0, 0, 1], 180))
    builder.add_node("Foot", knee, translation=(0, 0.4, 0))
    model = borrowed(builder.build(), kick=leg(clip="Kick"))
    assert not codes(model)
    assert_allclose(at_the_end(model).node_positions(), [[0, 1, 2], [0, 0.5, 2], [0, 0.5, 2.4]], atol=1e-6)


def test_unmatched_bones_are_listed():
    builder = viewer.ModelBuilder()
    builder.add_node("knee", builder.add_node("HIPS", translation=(0, 1, 0)), translation=(0, -0.5, 0))
    [finding] = borrowed(builder.build(), kick=leg(clip="Kick")).report.findings
    assert (finding.code, finding.message) == ("clip-bones-unmatched", "no such bones: Foot")
