import contextlib
import random
import struct

import numpy as np
import pytest

import viewer
from tests.support.scenes import FRONT
from tests.support.xnb import TRIANGLE, Xnb, moved, pack, string
from viewer.model import ModelError

FLAVOURS = pytest.mark.parametrize("flavour", [(5, "w"), (5, "x"), (4, "w"), (4, "x")])
LEGS = [("root", None, moved()), (None, 0, moved()), (None, 1, moved(y=1))]


@pytest.fixture
def load(tmp_path):
    def opened(data):
        (tmp_path / "model.xnb").write_bytes(data)
        return viewer.load(tmp_path / "model.xnb")

    return opened


def corners(model, *when):
    instance = viewer.ModelInstance(model)
    if when:
        instance.seek(*when)
    return instance.triangles()


@FLAVOURS
def test_meshes_follow_their_bones_and_face_counter_clockwise(load, flavour):
    bones = [("root", None, moved(x=10)), ("arm", 0, moved(y=5))]
    triangles = corners(load(Xnb(*flavour).model(bones, (1, 1))))
    assert np.allclose(triangles, [[(10, 5, z), (11, 5, z), (10, 6, z)] for z in (0, 1)])


def test_a_shared_buffer_and_effect_are_stored_once(load):
    model = load(Xnb().model(meshes=(0, 0, 0)))
    assert (len(model.blocks), len(model.vertices.positions), len(model.materials)) == (1, 9, 1)
    assert "skeleton-absent" in {finding.code for finding in model.report.findings}


@pytest.mark.parametrize("count", [2, 254, 255])
def test_a_mesh_without_a_bone_is_on_the_root(load, count):
    bones = [(f"b{index}", None, moved(x=index)) for index in range(count)]
    model = load(Xnb().model(bones, (None,), root=count - 1))
    assert model.root.name == f"b{count - 1}"
    assert np.allclose(corners(model)[0, 0], (count - 1, 0, 0))


@FLAVOURS
@pytest.mark.parametrize("options", [{}, {"boxed": True}, {"names_first": True}, {"numbered": True}])
def test_keys_are_held_and_start_from_the_bind_pose(load, flavour, options):
    xnb = Xnb(*flavour)
    model = load(xnb.model(LEGS, tag=xnb.skinning([(1, 0.5, moved(2, 1)), (1, 1.5, moved(4, 1))], **options)))
    assert [node.name for node in model.nodes] == ["root", "hip", "knee"]
    assert np.allclose([corners(model, "kick", time)[0, 0] for time in (0.25, 1, 1.75)], np.outer([0, 2, 4], (1, 0, 0)))


def test_joints_ignore_the_bones_above_them(load):
    xnb = Xnb()
    model = load(xnb.model([("root", None, moved(x=7)), *LEGS[1:]], tag=xnb.skinning([])))
    assert np.allclose(corners(model)[0, 0], 0)


def test_a_stock_effect_becomes_a_material(load):
    xnb = Xnb()
    (material,) = load(xnb.model(effect=xnb.basic_effect("skin_0", (1, 0.5, 0), 0.25))).materials
    assert material.base_color == pytest.approx((1, 0.214, 0, 0.25), abs=1e-3)
    assert (material.alpha_mode, material.double_sided) == ("blend", True)
    assert "skin_0" in material.textures["base_color"].image.name


def test_an_alpha_test_becomes_a_mask(load):
    xnb = Xnb()
    (material,) = load(xnb.model(effect=xnb.obj("AlphaTestEffect", pack("BiI4f?", 0, 6, 51, 1, 1, 1, 1, 0)))).materials
    assert material.alpha_mode == "mask"
    assert 51 < material.alpha_cutoff * 255 < 52


def test_a_custom_effect_is_read_from_its_parameters(load):
    xnb = Xnb()
    parameters = [
        xnb.text("Texture") + xnb.obj("Texture2D", pack("5I4B", 0, 1, 1, 1, 4, 10, 20, 30, 255)),
        xnb.text("DiffuseColor") + xnb.obj("Vector3", pack("3f", 0, 1, 0)),
        xnb.text("Alpha") + xnb.text("not a number"),
    ]
    effect = xnb.obj("EffectMaterial", string("toon") + xnb.items(parameters, "System.String", "System.Object"))
    (material,) = load(xnb.model(effect=effect)).materials
    assert material.base_color == pytest.approx((0, 1, 0, 1))
    assert material.textures["base_color"].image.pixels().tolist() == [[[10, 20, 30, 255]]]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda xnb: xnb.file(xnb.obj("SoundEffect", b"")), "holds a SoundEffect"),
        (lambda xnb: xnb.model(effect=xnb.obj("Water", b"")), "Water"),
        (lambda xnb: xnb.model(triangles=2), "draws 6 indices"),
        (lambda xnb: xnb.model(root=3), "bone 3"),
        (lambda xnb: xnb.model(effect=xnb.text("red")), "should be an effect"),
    ],
)
def test_a_refusal_names_its_cause(load, make, cause):
    with pytest.raises(ModelError, match=cause):
        load(make(Xnb()))


@FLAVOURS
def test_damage_raises_nothing_but_a_model_error(load, flavour):
    xnb, chance = Xnb(*flavour), random.Random(1)
    data = xnb.model(LEGS, tag=xnb.skinning([(1, 0.5, moved(2, 1))]))
    for _ in range(100):
        damaged = bytearray(data)
        damaged[chance.randrange(len(data))] = chance.choice([0, 1, 127, 255, chance.randrange(256)])
        with contextlib.suppress(ModelError):
            load(damaged).prepare()


@pytest.mark.parametrize("platform", "wx")
def test_32_bit_indices_reach_past_65535(load, platform):
    xnb = Xnb(5, platform)
    rows = [bytes(12)] * 65536 + [struct.pack(xnb.order + "3f", *corner) for corner in TRIANGLE]
    model = load(xnb.parts([(0, 2, 0)], rows, [65536, 65537, 65538], [xnb.basic_effect()], "u4"))
    assert corners(model).tolist() == [[[0, 0, 0], [1, 0, 0], [0, 1, 0]]]


@pytest.mark.parametrize("platform", "wx")
@pytest.mark.parametrize(("formats", "letter", "one"), [((7, 6), "h", 1), ((9, 8), "h", 32767), ((11, 10), "e", 1)])
def test_short_and_half_vertices(load, platform, formats, letter, one):
    xnb = Xnb(5, platform)
    rows = [struct.pack(f"{xnb.order}6{letter}", -x * one, y * one, 0, one, one, -one) for x, y, _ in TRIANGLE]
    model = load(xnb.parts([(0, formats[0], 0), (8, formats[1], 2)], rows, [0, 1, 2], [xnb.basic_effect()]))
    assert corners(model).tolist() == [[[0, 0, 0], [-1, 0, 0], [0, 1, 0]]]
    assert model.vertices.uv0.tolist() == [[1, -1]] * 3


@pytest.mark.parametrize(("platform", "color"), [("w", [255, 128, 0, 255]), ("x", [255, 0, 128, 255])])
def test_one_buffer_serves_effects_with_and_without_vertex_colours(load, renderer, platform, color):
    xnb = Xnb(5, platform)
    places = [(side * 2 * x, 4 * y - 1, 0) for side in (-1, 1) for x, y, _ in TRIANGLE]
    rows = [struct.pack(xnb.order + "3f4B", *place, *color) for place in places]
    effects = [xnb.basic_effect(colored=True), xnb.basic_effect()]
    model = load(xnb.parts([(0, 2, 0), (12, 4, 1)], rows, range(6), effects))
    assert model.vertices.colors == pytest.approx(np.tile((1, 0.216, 0, 1), (6, 1)), abs=1e-3)
    picture = renderer.render(viewer.ModelInstance(model), FRONT).astype(int)
    height, width, _ = picture.shape
    tinted, plain = picture[height // 2, [width * 2 // 5, width * 3 // 5]]
    assert tinted[0] - tinted[2] > 80
    assert plain[2] > 100
    assert abs(plain[0] - plain[2]) < 30


def test_an_entry_is_refused(tmp_path):
    (tmp_path / "model.xnb").write_bytes(Xnb().model())
    with pytest.raises(ModelError, match="turret"):
        viewer.load(tmp_path / "model.xnb", entry="turret")
