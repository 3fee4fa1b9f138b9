from itertools import permutations

import numpy as np
import pytest

from tests.support.fbx import Scene
from viewer import ModelError, ModelInstance, load

ARM = """HIERARCHY
ROOT left hip
{{
  OFFSET 5 5 5
  CHANNELS 6 Zposition Xposition Yposition {rotations}
  End Site
  {{
    OFFSET 1 2 3
  }}
}}
MOTION
Frames: 2
Frame Time: 0.033333
0 0 0 0 0 0
30 10 20 25 -50 70
"""
PLAIN = ARM.format(rotations="Zrotation Xrotation Yrotation")


@pytest.fixture
def opened(tmp_path):
    def write_and_load(text, encoding="utf-8"):
        (tmp_path / "wave.bvh").write_bytes(text.encode(encoding))
        return load(tmp_path / "wave.bvh")

    return write_and_load


def tip_at_end(model):
    instance = ModelInstance(model)
    instance.seek(0, model.clips[0].duration)
    return instance.pose.world[1, 3, :3]


def turned(point, axis, degrees):
    u, v = (axis + 1) % 3, (axis + 2) % 3
    rotated = complex(point[u], point[v]) * np.exp(1j * np.radians(degrees))
    point = list(point)
    point[u], point[v] = rotated.real, rotated.imag
    return point


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_channels_apply_in_their_order_and_replace_the_offset(opened, order):
    model = opened(ARM.format(rotations=" ".join(f"{'XYZ'[axis]}rotation" for axis in order)))
    point = (1, 2, 3)
    for axis, degrees in zip(order[::-1], (70, -50, 25), strict=True):
        point = turned(point, axis, degrees)
    assert tip_at_end(model) == pytest.approx(np.add(point, (10, 20, 30)), abs=1e-4)


def test_names_and_timing(opened):
    model = opened(PLAIN)
    assert [node.name for node in model.nodes] == ["left hip", "left hip_End"]
    assert model.bones.tolist() == [0, 1]
    assert model.nodes[0].authoring.order == "yxz"
    assert [(clip.name, clip.fps, clip.frame_count) for clip in model.clips] == [("wave", 30, 1)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(PLAIN.replace("\n", "\r\n"), "utf-16"), (PLAIN.replace("\n", "\r").lower(), "utf-8-sig")],
)
def test_other_spellings_read_the_same(opened, text, encoding):
    assert tip_at_end(opened(text, encoding)) == pytest.approx(tip_at_end(opened(PLAIN)))


@pytest.mark.parametrize(
    ("old", "new", "code"), [(" -50 70", "", "frame-count-wrong"), ("0.033333", "0", "frame-time-repaired")]
)
def test_repairs_are_reported(opened, old, new, code):
    model = opened(PLAIN.replace(old, new))
    assert len(model.clips) == 1
    assert [finding.code for finding in model.report.findings] == [code]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("0 0 0 0 0 0", "0 0 0", "row 1 .*3 values"),
        ("CHANNELS 6", "CHANNELS 5", "line 5.*5 channels"),
        ("}\nMOTION", "MOTION", "not closed"),
        ("-50", "fifty", "'fifty'"),
    ],
)
def test_damage_names_its_cause(opened, old, new, cause):
    with pytest.raises(ModelError, match=cause):
        opened(PLAIN.replace(old, new))


def test_it_lends_its_clip_to_a_character(tmp_path):
    (tmp_path / "wave.bvh").write_text(PLAIN)
    scene = Scene()
    hip = scene.add("Model", "left hip", "LimbNode", to=0)
    scene.connect(scene.quad(), hip)
    (tmp_path / "character.fbx").write_bytes(scene.binary())
    model = load(tmp_path / "character.fbx", clips_from=[tmp_path / "wave.bvh"])
    instance = ModelInstance(model)
    instance.seek("wave", model.clips[0].duration)
    expected = turned(turned(turned((1, 0, 0), 1, 70), 0, -50), 2, 25)
    joint = [node.name for node in model.nodes].index("left hip")
    axis = instance.pose.world[joint, 0, :3]
    assert axis / np.linalg.norm(axis) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("promised", "severity"), [(2000, "error"), (4, "error"), (3, "warning"), (1, "warning")])
def test_a_take_that_was_cut_short_is_an_error_and_a_count_off_by_one_is_not(opened, promised, severity):
    model = opened(PLAIN.replace("Frames: 2", f"Frames: {promised}"))
    assert [(finding.code, finding.severity) for finding in model.report.findings] == [("frame-count-wrong", severity)]
