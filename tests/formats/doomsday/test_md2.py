import random

import numpy as np
import pytest

import viewer
from tests.support.quake import colour, dmd, md2, write
from viewer.formats.doomsday.md2 import parse
from viewer.formats.doomsday.runs import frame_runs


@pytest.mark.parametrize(
    ("names", "runs"),
    [
        ("run1 run2 jump_1", [("run", 2), ("jump", 1)]),
        ("pain101 pain102 pain201", [("pain1", 2), ("pain2", 1)]),
        ("pain001 pain002 stand199 stand200", [("pain", 2), ("stand", 2)]),
        ("a1 b1 a2 07", [("a", 1), ("b", 1), ("a#2", 1), ("frames", 1)]),
    ],
)
def test_clips_come_from_frame_names(names, runs):
    assert [(name, len(frames)) for name, frames in frame_runs(names.split())] == runs


@pytest.mark.parametrize("build", [md2, dmd])
def test_frames_blend_and_the_clockwise_side_is_the_front(tmp_path, build):
    model = viewer.load(write(tmp_path, {"m.md2": build(["stand1", "run1", "run2", "run3"])}))
    instance = viewer.ModelInstance(model)
    instance.seek("run", 0.125)
    a, b, c = instance.triangles()[0]
    assert model.clips["run"].duration == pytest.approx(0.2)
    assert [a[2], b[2], c[2]] == pytest.approx([2.25] * 3)
    assert np.cross(b - a, c - a)[2] > 0
    np.testing.assert_allclose(parse(build()).geometry([0]).normals, [[0, 0, 1]] * 3, atol=1e-6)


def test_dmd_levels_differ_in_triangles_and_all_move(tmp_path):
    instance = viewer.ModelInstance(viewer.load(write(tmp_path, {"m.dmd": dmd(["a1", "a2"], (3, 1))})))
    instance.seek("a", 0.1)
    assert len(instance.triangles()) == 3
    instance.level = 1
    assert instance.triangles()[..., 2].tolist() == [[1, 1, 1]]


def test_skins_are_variants_and_a_found_one_is_worn(tmp_path):
    skins = ["gone.pcx", "C:\\old\\RED.pcx", "blue.pcx"]
    model = viewer.load(write(tmp_path, {"m.md2": md2(skins=skins), "red.pcx": (200, 0, 0), "blue.png": (0, 0, 9)}))
    assert [variant.name for variant in model.variants] == ["red", "blue", "gone"]
    assert [colour(model.materials[name]) for name in (0, "blue")] == [(200, 0, 0), (0, 0, 9)]
    assert [finding.code for finding in model.report.findings] == ["texture-missing"]


def test_a_picture_named_like_the_model_stands_in(tmp_path):
    model = viewer.load(write(tmp_path, {"elf.md2": md2(), "elf2.bmp": (1, 2, 3), "elfin.png": (9, 9, 9)}))
    assert colour(model.materials[0]) == (1, 2, 3)


@pytest.mark.parametrize("data", [md2(["a1", "a2"]), dmd(["a1", "a2"])], ids=["md2", "dmd"])
def test_damage_loads_or_is_refused(tmp_path, data):
    with pytest.raises(viewer.ModelError, match="frames"):
        viewer.load(write(tmp_path, {"m.md2": data[:-1]}))
    chance = random.Random(1)
    for _ in range(100):
        damaged = bytearray(data)
        damaged[chance.randrange(len(data))] = chance.choice([0, 127, 255])
        try:
            model = viewer.load(write(tmp_path, {"m.md2": bytes(damaged)}))
        except viewer.ModelError:
            continue
        assert np.isfinite(viewer.ModelInstance(model).triangles()).all()


def test_bounds_follow_the_frames_closely(tmp_path):
    instance = viewer.ModelInstance(viewer.load(write(tmp_path, {"m.md2": md2(["a1", "a2", "a3"])})))
    instance.seek("a", 0.15)
    np.testing.assert_allclose(instance.bounds(), [[0, 0, 1.5], [4, 4, 1.5]], atol=1e-6)
