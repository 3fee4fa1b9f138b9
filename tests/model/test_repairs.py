"""What makes no sense is repaired or refused, and the report says so."""

import numpy as np
import pytest

from tests.support.scenes import square
from viewer import Image, Material, ModelBuilder, ModelError, ModelInstance, MorphTarget, Texture, Track
from viewer.model import Light


def built(material):
    builder = ModelBuilder()
    builder.add_node("root")
    builder.add_material(material)
    model = builder.build()
    assert [finding.code for finding in model.report.findings].count("material-repaired") == 1
    return model.materials[0]


@pytest.mark.parametrize(
    ("name", "given", "kept"),
    [("alpha_mode", "dither", "opaque"), ("blend", "dodge", "normal"), ("textures", {"sheen": None}, {})],
)
def test_a_material(name, given, kept):
    assert getattr(built(Material(**{name: given})), name) == kept


@pytest.mark.parametrize(("name", "given", "kept"), [("uv_set", 7, 0), ("wrap", ("border",), ("repeat", "repeat"))])
def test_a_texture(name, given, kept):
    material = Material(textures={"base_color": Texture(Image("paint", None), **{name: given})})
    assert getattr(built(material).textures["base_color"], name) == kept


def test_a_light():
    builder = ModelBuilder()
    builder.add_node("lamp", light=builder.add_light(Light(kind="area")))
    model = builder.build()
    assert model.lights[0].kind == "point"
    assert "light-repaired" in {finding.code for finding in model.report.findings}


def test_of_two_tracks_for_one_property_the_first_is_used():
    builder = ModelBuilder()
    builder.add_node("root")
    builder.add_clip("slide", [Track(0, "translation", [0, 1], [(0, 0, 0), (x, 0, 0)]) for x in (2, 5)])
    instance = ModelInstance(builder.build())
    instance.seek("slide", 1)
    assert instance.node_positions()[0].tolist() == [2, 0, 0]
    assert "track-duplicate" in {finding.code for finding in instance.model.report.findings}


def test_an_animated_node_gives_up_its_shear():
    builder, sheared = ModelBuilder(), np.eye(4)
    sheared[1, 0] = 0.5
    builder.add_node("root", matrix=sheared)
    builder.add_clip("slide", [Track(0, "translation", [0, 1], np.eye(3)[:2])])
    assert "shear-dropped" in {finding.code for finding in builder.build().report.findings}


def test_scales_that_multiply_past_single_precision_are_refused():
    builder, parent = ModelBuilder(), None
    for depth in range(6):
        parent = builder.add_node(str(depth), parent, scale=(1e8, 1e8, 1e8))
    with pytest.raises(ModelError, match="cannot be drawn"):
        builder.build()


def test_a_skin_whose_root_is_no_node_is_refused():
    builder = ModelBuilder()
    builder.add_skin("skin", [builder.add_node("root")], root=4)
    with pytest.raises(ModelError, match="4"):
        builder.build()


def test_morph_weights_that_are_not_finite_move_nothing():
    instance = square(morphs=[MorphTarget(np.ones((4, 3)))], node={"weights": [np.nan]})
    np.testing.assert_array_equal(instance.triangles(), square().triangles())
    assert "not finite" in str(instance.model.report.findings)


def test_a_clip_past_the_limit_on_keys_is_left_out_alone(monkeypatch):
    monkeypatch.setenv("RIGSCOPE_MAX_KEYS", "5")
    builder = ModelBuilder()
    tracks = [Track(builder.add_node(name), "scale", [0, 1, 2], np.ones((3, 3))) for name in "ab"]
    builder.add_clip("both", tracks)
    builder.add_clip("one", tracks[:1])
    model = builder.build()
    (finding,) = model.report.findings
    assert [clip.name for clip in model.clips] == ["one"]
    assert (finding.code, finding.where) == ("clip-dropped", "both")
    assert "RIGSCOPE_MAX_KEYS" in finding.message


def test_an_image_or_a_clip_that_finds_no_memory_on_first_use_is_a_finding():
    def too_large():
        return np.empty(1 << 60, np.uint8)

    builder = ModelBuilder()
    builder.add_node("root")
    builder.add_material(Material(textures={"base_color": Texture(Image("paint", too_large))}))
    builder.add_clip("walk", too_large, duration=1)
    model = builder.build()
    model.prepare()
    findings = model.report.findings
    assert [finding.code for finding in findings] == ["clip-dropped", "texture-unreadable"]
    assert all("more memory" in finding.message for finding in findings)


@pytest.mark.parametrize("scale", [1e-320, 1e-200, 1e-60])
def test_a_joint_too_small_to_invert_gets_the_identity_as_its_bind(scale):
    builder = ModelBuilder()
    builder.add_skin("skin", [builder.add_node("bone", scale=(scale,) * 3)])
    assert builder.build().skins[0].inverse_binds.tolist() == [np.eye(4).tolist()]
