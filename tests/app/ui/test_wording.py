import random

import pytest

from viewer.app.ui import wording


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (-0.0, "0.000"),
        (-0.0004, "0.000"),
        (-0.0006, "-0.001"),
        (-179.9994, "-179.999"),
        (-12345.678, "-12345.68"),
        (123456789.0, "123456789"),
        (-1.5e30, "-1.50e+30"),
    ],
)
def test_fixed(value, shown):
    assert wording.fixed(value) == shown


def test_any_number_fits_its_column_and_stays_near_its_value():
    generator = random.Random(1)
    for _ in range(500):
        value, width = generator.uniform(-1, 1) * 10 ** generator.uniform(-6, 38), generator.randint(8, 12)
        shown = wording.fixed(value, width)
        assert len(shown) <= width
        assert float(shown) == pytest.approx(value, rel=0.05, abs=0.0005)


def test_precise_keeps_small_values_but_not_rounding_noise():
    assert wording.precise([1.2345678, -1e-17, 1e-5]) == "1.234568, 0, 1e-05"


@pytest.mark.parametrize(
    ("names", "prefix"),
    [
        (["mixamorig:Hips", "mixamorig:Head"], "mixamorig:"),
        (["mixamorigHips", "mixamorigHead"], "mixamorig"),
        (["ValveBiped.Bip01_L_Hand", "ValveBiped.Bip01_Spine"], "ValveBiped.Bip01_"),
        (["rig:Spine", "rig:Spine1"], "rig:"),
        (["Bone.001", "Bone.002"], ""),
        (["hip", "hind"], ""),
        (["rig_", "rig_arm"], ""),
        (["rig:Hips", "Root"], ""),
        (["rig:Only"], ""),
        (["Root", *(f"rig:Spine{number}" for number in range(9))], "rig:"),
        (["", ""], ""),
    ],
)
def test_shared_prefix(names, prefix):
    assert wording.shared_prefix(names) == prefix


def test_a_query_is_words_in_any_case_and_order():
    assert wording.matches(["LeftForeArm", "RightArm", "LeftLeg"], " arm LEFT") == [True, False, False]


def test_lengths_and_units():
    assert wording.length(12345.6, 0.001) == "12,346 units (12.35 m)"
    assert [wording.length(180, unit) for unit in (1, 0.01, None)] == [
        "180 m",
        "180 units (1.8 m)",
        "180 units",
    ]
    assert [wording.unit_name(unit) for unit in (0.0254, 2, None)] == ["inches", "2 m", "not stated"]
