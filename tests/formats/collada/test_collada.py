import io
import random
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import viewer
from tests.support.collada import animation, document, geometry, inputs, source

SHAPE = '<instance_geometry url="#g"/>'
MOVER = f'<node id="n"><translate sid="t">0 0 0</translate><rotate sid="r">0 0 1 0</rotate>{SHAPE}</node>'
TRIANGLE = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], float)
IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "model.dae").write_bytes(text.encode(encoding))
        return viewer.load(tmp_path / "model.dae")

    return load


def triangles(model, time=None):
    instance = viewer.ModelInstance(model)
    if time is not None:
        instance.seek(model.clips[0], time)
    return instance.triangles()


def codes(model):
    return {finding.code for finding in model.report.findings}


def rigged():
    """A morph under a skin, whose joint name is also that of a node outside its skeleton."""
    morph = (
        source("mt", "wide") + source("mw", [0]) + f"<targets>{inputs(MORPH_TARGET='mt', MORPH_WEIGHT='mw')}</targets>"
    )
    skin = (
        "<bind_shape_matrix>2 0 0 0 0 2 0 0 0 0 2 0 0 0 0 1</bind_shape_matrix>"
        + source("j", "bone")
        + source("b", [1, 0, 0, -1, *IDENTITY[4:]], 16)
        + source("w", [1])
        + f"<joints>{inputs(JOINT='j', INV_BIND_MATRIX='b')}</joints><vertex_weights>{inputs(JOINT='j')}"
        '<input semantic="WEIGHT" source="#w" offset="1"/><vcount>1 1 1</vcount><v>0 0 0 0 -1 0</v></vertex_weights>'
    )
    return document(
        '<node sid="bone"/><node id="root" sid="bone"><translate>1 0 5</translate></node>'
        '<node><instance_controller url="#skin"><skeleton>#root</skeleton></instance_controller></node>',
        f'<controller id="morph"><morph source="#g">{morph}</morph></controller>'
        f'<controller id="skin"><skin source="#morph">{skin}</skin></controller>' + animation("mw(0)", [0, 2], [0, 1]),
        geometry() + geometry("wide", (0, 0, 0, 3, 0, 0, 0, 1, 0)),
    )


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("triangles", "<p>0 1 2 0 2 3</p>"),
        ("polylist", "<vcount>4</vcount><p>0 1 2 3</p>"),
        ("polygons", "<p>0 1 2</p><p>0 2 3</p>"),
        ("trifans", "<p>0 1 2 3</p>"),
        ("tristrips", "<p>0 1 3 2</p>"),
    ],
)
def test_each_kind_of_face_covers_a_square_facing_one_way(load, kind, body):
    faces = triangles(load(document(shapes=geometry("g", (0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0), kind, body))))
    assert_allclose(np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0]), [[0, 0, 1]] * 2)


def test_a_hole_is_left_open(load):
    points = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    body = "<ph><p>0 1 2 3</p><h>7 6 5 4</h></ph>"
    model = load(document(shapes=geometry("g", np.vstack([2 * points, points]).ravel(), "polygons", body)))
    faces = triangles(model)
    assert np.cross(faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0])[:, 2].sum() / 2 == 12
    assert codes(model) == {"material-missing"}


@pytest.mark.parametrize(
    ("joints", "nodes"),
    [
        (["Left hip", "Left knee"], ["Left knee", "Left hip"]),
        (["Bip01", "Bip01 L Thigh"], ["Bip01 L Thigh", "Bip01", "Bip01 L"]),
        (["arm", "tip", "arm  twist"], ["arm  twist", "arm", "tip", "arm tip"]),
        (["not in the scene", "Left knee"], ["Left knee"]),
    ],
)
def test_joint_names_may_hold_spaces(load, joints, nodes):
    skin = (
        source("j", " ".join(joints))
        + source("b", IDENTITY * len(joints), 16)
        + source("w", [1])
        + f"<joints>{inputs(JOINT='j', INV_BIND_MATRIX='b')}</joints><vertex_weights>{inputs(JOINT='j')}"
        '<input semantic="WEIGHT" source="#w" offset="1"/><vcount>1 1 1</vcount>'
        f"<v>{f'{len(joints) - 1} 0 ' * 3}</v></vertex_weights>"
    )
    scene = "".join(f'<node sid="{n}"><translate>0 0 {2 + k}</translate></node>' for k, n in enumerate(nodes))
    scene += '<node><instance_controller url="#c"/></node>'
    model = load(document(scene, f'<controller id="c"><skin source="#g">{skin}</skin></controller>'))
    assert_allclose(triangles(model), [np.add(TRIANGLE, (0, 0, 2))])
    assert ("weights-invalid" in codes(model)) == (joints[0] not in nodes)


def test_morph_targets_may_hold_spaces(load):
    assert_allclose(triangles(load(rigged().replace("wide", "wide open")), 1)[0, 1], [4, 0, 5], atol=1e-5)


def shaded(shading):
    images = "".join(f'<image id="{name}"><init_from>{name}.png</init_from></image>' for name in ("skin", "mask"))
    effect = f'<effect id="e"><profile_COMMON><technique><phong>{shading}</phong></technique></profile_COMMON></effect>'
    return document(library=f'{images}{effect}<material id="slot"><instance_effect url="#e"/></material>')


@pytest.mark.parametrize(("given", "mode", "alpha"), [(0.3, "blend", 0.3), (1, "opaque", 1), (0, "opaque", 1)])
def test_transparency_alone_is_the_opacity(load, given, mode, alpha):
    material = load(shaded(f"<transparency><float>{given}</float></transparency>")).materials[0]
    assert (material.alpha_mode, material.base_color[3]) == (mode, pytest.approx(alpha))


@pytest.mark.parametrize("diffuse", ['<texture texture="skin"/>', "<color>1 0 0 1</color>"])
@pytest.mark.parametrize(
    ("mode", "factor", "texel", "alpha"),
    [
        ("A_ONE", 1, (255, 255, 255, 51), 0.2),
        ("A_ONE", 0.5, (255, 255, 255, 51), 0.1),
        ("A_ONE", 1, (102, 102, 102, 255), 0.4),
        ("A_ZERO", 1, (255, 255, 255, 51), 0.8),
        ("RGB_ONE", 1, (0, 255, 0, 51), 0.715),
        ("RGB_ZERO", 1, (102, 102, 102, 255), 0.6),
        ("RGB_ZERO", 0.5, (102, 102, 102, 255), 0.8),
    ],
)
def test_an_opacity_map_of_its_own(load, tmp_path, diffuse, mode, factor, texel, alpha):
    Image.new("RGB", (1, 1), (9, 8, 7)).save(tmp_path / "skin.png")
    Image.new("RGBA", (2, 2), texel).save(tmp_path / "mask.png")
    shading = (
        f'<diffuse>{diffuse}</diffuse><transparent opaque="{mode}"><texture texture="mask"/></transparent>'
        f"<transparency><float>{factor}</float></transparency>"
    )
    material = load(shaded(shading)).materials[0]
    pixel = material.textures["base_color"].image.pixels()[1, 1]
    assert pixel[:3].tolist() == ([9, 8, 7] if "skin" in diffuse else [255] * 3)
    assert (material.alpha_mode, pixel[3] / 255 * material.base_color[3]) == ("blend", pytest.approx(alpha, abs=0.005))


@pytest.mark.parametrize("mode", ["A_ONE", "RGB_ZERO"])
def test_a_colour_map_named_as_transparent_gives_its_alpha(load, tmp_path, mode):
    Image.new("RGBA", (1, 1), (9, 8, 7, 51)).save(tmp_path / "skin.png")
    use = '<texture texture="skin"/>'
    material = load(shaded(f'<diffuse>{use}</diffuse><transparent opaque="{mode}">{use}</transparent>')).materials[0]
    assert (material.alpha_mode, material.textures["base_color"].image.pixels()[0, 0, 3]) == ("blend", 51)


def test_a_line_strip_is_segments(load):
    assert load(document(shapes=geometry(kind="linestrips"))).indices.tolist() == [0, 1, 1, 2]


@pytest.mark.parametrize(
    ("stack", "expected"),
    [
        (
            "<translate>5 0 0</translate><rotate>0 0 1 90</rotate><scale>2 1 1</scale>",
            [[5, 0, 0], [5, 2, 0], [4, 0, 0]],
        ),
        ("<lookat>3 0 0 0 0 0 0 1 0</lookat>", [[3, 0, 0], [3, 0, -1], [3, 1, 0]]),
        ("<skew>45 0 1 0 1 0 0</skew>", [[0, 0, 0], [1, 0, 0], [1, 1, 0]]),
    ],
)
def test_transform_elements(load, stack, expected):
    assert_allclose(triangles(load(document(f"<node>{stack}{SHAPE}</node>")))[0], expected, atol=1e-5)


def test_instances_share_a_mesh(load):
    nodes = '<node><instance_node url="#two"/></node>' * 2
    model = load(document(nodes, f'<library_nodes><node id="two">{SHAPE}{SHAPE}</node></library_nodes>'))
    assert (len(triangles(model)), len(model.meshes)) == (4, 1)


def test_a_morph_is_skinned_through_the_bind_shape(load):
    assert_allclose(triangles(load(rigged()), 1)[0], [[0, 0, 5], [4, 0, 5], [0, 2, 0]], atol=1e-5)


def test_a_whole_turn_between_two_keys_turns(load):
    model = load(document(MOVER, animation("n/r.ANGLE", [0, 4], [0, 360])))
    assert_allclose(triangles(model, 1)[0, 1], [0, 1, 0], atol=1e-4)
    assert model.clips[0].key_times().tolist() == [0, 4]


def test_a_bezier_curve_bends_time_too(load):
    model = load(document(MOVER, animation("n/t.X", [0, 1], [0, 1], "BEZIER", ([0, 0, 1, 1], [0.8, 0, 1, 1]))))
    # Halfway along, a cubic is at (a + 3b + 3c + d) / 8.
    assert_allclose(triangles(model, 0.8)[0, 0, 0], 0.5, atol=2e-3)


def test_steps_hold_and_a_clip_counts_from_its_start(load):
    clip = '<animation_clip name="hop" start="1" end="3"><instance_animation url="#a"/></animation_clip>'
    model = load(document(MOVER, animation("n/t.Y", [0, 2, 4], [1, 7, 9], "STEP") + clip))
    assert (model.clips[0].name, model.clips[0].duration) == ("hop", 2)
    assert_allclose([triangles(model, time)[0, 0, 1] for time in (0.99, 1, 1.5)], [1, 7, 7])


@pytest.mark.parametrize("span", [None, "", 'start="-1"'])
def test_keys_before_time_0_are_played(load, span):
    clip = "" if span is None else f'<animation_clip {span}><instance_animation url="#a"/></animation_clip>'
    model = load(document(MOVER, animation("n/t.Y", [-1, 0, 1], [4, 0, 2]) + clip))
    assert (model.clips[0].duration, triangles(model, 0.5)[0, 0, 1]) == pytest.approx((2, 2))


def test_an_embedded_texture_and_transparency(load):
    picture = io.BytesIO()
    Image.new("RGB", (1, 1), (9, 8, 7)).save(picture, "PNG")
    library = (
        f'<image id="i"><init_from><hex>{picture.getvalue().hex()}</hex></init_from></image>'
        '<material id="m"><instance_effect url="#e"/></material><effect id="e"><profile_COMMON><newparam sid="s">'
        '<sampler2D><instance_image url="#i"/><wrap_s>CLAMP</wrap_s></sampler2D></newparam><technique><lambert>'
        '<diffuse><texture texture="s"/></diffuse><transparent opaque="RGB_ZERO"><color>.5 .5 .5 1</color>'
        "</transparent><transparency><float>.5</float></transparency></lambert></technique></profile_COMMON></effect>"
    )
    nodes = (
        '<node><instance_geometry url="#g"><instance_material symbol="slot" target="#m"/></instance_geometry></node>'
    )
    material = load(document(nodes, library)).materials["m"]
    texture = material.textures["base_color"]
    assert (texture.image.pixels().tolist(), texture.wrap) == ([[[9, 8, 7, 255]]], ("clamp", "repeat"))
    assert (material.alpha_mode, material.base_color[3]) == ("blend", pytest.approx(0.75))


def test_axes_units_cameras_and_lights(load):
    library = (
        '<camera id="c"><optics><technique_common><perspective><xfov>90</xfov><aspect_ratio>2</aspect_ratio>'
        '</perspective></technique_common></optics></camera><light id="l"><technique_common><spot><color>4 2 0</color>'
        "<falloff_angle>60</falloff_angle></spot></technique_common></light>"
    )
    nodes = f'<node><instance_camera url="#c"/><instance_light url="#l"/>{SHAPE}</node>'
    model = load(document(nodes, library, asset='<unit meter="0.01"/><up_axis>Z_UP</up_axis>'))
    assert (model.space.up, model.space.metres_per_unit) == ("+z", 0.01)
    assert model.cameras[0].fov == pytest.approx(2 * np.arctan(0.5))
    assert (model.lights[0].intensity, model.lights[0].outer_cone) == (4, pytest.approx(np.pi / 6))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(load, encoding):
    model = load(document(f'<node name="tête">{SHAPE}</node>').replace("\n", "\r\n"), encoding)
    assert model.nodes[0].name == "tête"


def test_a_damaged_part_leaves_its_siblings(load):
    nodes = f'<node>{SHAPE}<instance_geometry url="#bad"/></node>'
    model = load(document(nodes, shapes=geometry() + geometry("bad", body="<p>0 1 x</p>")))
    assert "part-dropped" in codes(model)
    assert_allclose(triangles(model), [TRIANGLE])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (document()[:-40], "cut off"),
        (document().replace("<COLLADA", '<!DOCTYPE COLLADA [<!ENTITY a "b">]><COLLADA'), "entity"),
        (document("<node>" * 300 + "</node>" * 300), "nesting"),
        (document('<node id="n"><instance_node url="#n"/></node>'), "contains itself"),
        (
            document(
                "".join(f'<node id="n{n}">' + f'<instance_node url="#n{n + 1}"/>' * 2 + "</node>" for n in range(40))
            ),
            "limit of .* nodes",
        ),
    ],
    ids=["cut", "entity", "deep", "cycle", "doubling"],
)
def test_refusals_name_the_cause(load, text, cause):
    with pytest.raises(viewer.ModelError, match=cause):
        load(text)


def test_a_chain_may_be_as_deep_as_the_limit_allows(load, monkeypatch):
    monkeypatch.setenv("RIGSCOPE_MAX_NESTING", "2000")
    model = load(document("<node><translate>0 1 0</translate>" * 1500 + SHAPE + "</node>" * 1500))
    assert_allclose(triangles(model), [np.add(TRIANGLE, (0, 1500, 0))])


def test_a_changed_number_loads_finite_or_is_refused(load):
    text, chance = rigged(), random.Random(0)
    for found in re.finditer(r"-?\d+", text):
        changed = chance.choice(["", "-7", "99999999999", "nan", "1e308", "0"])
        try:
            model = load(text[: found.start()] + changed + text[found.end() :])
        except viewer.ModelError:
            continue
        assert np.isfinite(triangles(model)).all()


@pytest.mark.parametrize("kind", ["LINEAR", "STEP", "CARDINAL", "BSPLINE", "BEZIER"])
def test_keys_that_are_straightened_are_reported(load, kind):
    model = load(document(MOVER, animation("n/t.X", [0, 1], [0, 2], kind)))
    assert ("interpolation-approximated" in codes(model)) == (kind not in ("LINEAR", "STEP"))


@pytest.mark.parametrize("shear", [0, 0.5])
def test_sheared_keys_are_reported(load, shear):
    node = f'<node id="n"><matrix sid="m">{" ".join(map(str, IDENTITY))}</matrix>{SHAPE}</node>'
    model = load(document(node, animation("n/m", [0, 1], [*IDENTITY, -2, shear, *IDENTITY[2:]])))
    assert ("shear-dropped" in codes(model)) == bool(shear)


@pytest.mark.parametrize(
    ("shading", "extra", "lost"),
    [
        ("", "", None),
        ("", '<extra><technique><bump><texture texture="i"/></bump></technique></extra>', "maps on bump"),
        ("<transparent><color>1 1 1 0</color></transparent>", "", "drawn solid"),
    ],
)
def test_what_a_material_loses_is_reported(load, shading, extra, lost):
    technique = f"<technique><phong>{shading}</phong>{extra}</technique>"
    effect = f'<effect id="e"><profile_COMMON>{technique}</profile_COMMON></effect>'
    library = effect + '<material id="m"><instance_effect url="#e"/></material>'
    shapes = re.sub(r'<(triangles|polylist)( material="\w*")?', r'<\1 material="m"', geometry())
    model = load(document(library=library, shapes=shapes))
    messages = [finding.message for finding in model.report.findings if finding.code == "material-approximated"]
    assert [lost in message for message in messages] == [True] * bool(lost)
    assert model.materials[0].base_color[3] == 1
