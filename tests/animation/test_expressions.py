"""VRM expressions and look-at. Expected values are worked out by hand from the specification's formulas."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.support.faces import FACE, HEAD, animation, avatar, moving
from viewer.animation.retarget.bone_map import BoneMap
from viewer.cli import main
from viewer.editing.applying import apply_edits
from viewer.editing.edits import MirrorClip
from viewer.scene import evaluation
from viewer.scene.description import SceneDescription, Source

BETWEEN_EYES = np.array([0, 1.6, 0])
WAYS = {"HorizontalInner": (40, 8), "HorizontalOuter": (60, 30), "VerticalDown": (20, 10), "VerticalUp": (50, 5)}
LOOKS = {name: moving(4 + number) for number, name in enumerate(("lookLeft", "lookRight", "lookDown", "lookUp"))}


@pytest.fixture
def posed(tmp_path):
    def posed(gltf, **options):
        (tmp_path / "avatar.vrm").write_bytes(gltf.glb())
        return viewer.ModelInstance(viewer.load(tmp_path / "avatar.vrm", **options))

    return posed


def look_at(kind):
    unit = 1 if kind == "bone" else 40
    ranges = {f"rangeMap{way}": {"inputMaxValue": a, "outputScale": b / unit} for way, (a, b) in WAYS.items()}
    return {"type": kind, "offsetFromHeadBone": [0, 0.1, 0], **ranges}


def direction(yaw, pitch):
    yaw, pitch = np.radians([yaw, pitch])
    return np.array([np.sin(yaw) * np.cos(pitch), -np.sin(pitch), np.cos(yaw) * np.cos(pitch)])


def eye(instance, name):
    return instance.world_matrices()[instance.model.nodes.index(name), 2, :3]


def test_morph_binds_add_up_are_clamped_and_are_handed_back(posed):
    face = posed(avatar(expressions={"preset": {"happy": moving(0, 0.8)}, "custom": {"smug": moving(0, 0.1)}}))
    face.set_expression("happy", 0.5)
    face.set_expression("smug", 7)
    assert face.pose.weights[0] == pytest.approx(0.5)
    face.set_morph("face", 0, 0.9)
    assert face.pose.weights[0] == 0.9
    face.set_morph("face", 0, None)
    face.set_expression("happy", None)
    face.set_expression("smug", None)
    assert not face.pose.weights.any()
    assert not face.source.modifiers
    with pytest.raises(KeyError, match="happy"):
        face.set_expression("hapy", 1)
    with pytest.raises(ValueError, match="3 finite"):
        face.look_at((0, 1))


@pytest.mark.parametrize(("group", "preset"), [("Blink", "blinkLeft"), ("Mouth", "ou"), ("LookAt", "lookUp")])
@pytest.mark.parametrize(
    ("how", "binary", "other_binary", "weight", "shown"),
    [
        ("none", False, False, 0.25, (0.25, 0.8)),
        ("blend", False, False, 0.25, (0.25, 0.6)),
        ("block", False, False, 0.01, (0.01, 0)),
        ("block", False, False, 0, (0, 0.8)),
        ("block", True, False, 0.5, (0, 0.8)),
        ("blend", True, False, 0.6, (1, 0)),
        ("blend", False, True, 0.1, (0.1, 0)),
        ("blend", False, True, 0, (0, 1)),
    ],
)
def test_overrides(posed, group, preset, how, binary, other_binary, weight, shown):
    happy = moving(0, isBinary=binary, **{f"override{group}": how})
    other = moving(1, isBinary=other_binary, **{f"override{group}": "block"})  # on its own group, to no effect
    face = posed(avatar(expressions={"preset": {"happy": happy, preset: other}}))
    face.set_expression("happy", weight)
    face.set_expression(preset, 0.8)
    assert_allclose(face.pose.weights[:2], shown)


def test_material_binds_add_their_differences_from_the_base(posed):
    def tint(kind, *value):
        return {"material": 0, "type": kind, "targetValue": value}

    shift = {"material": 0, "scale": [3, 1], "offset": [0.5, 0.25]}
    happy = {"materialColorBinds": [tint("color", 1, 0.5, 0, 0)], "textureTransformBinds": [shift]}
    sad = {"materialColorBinds": [tint("color", 0.5, 1, 1, 1), tint("shadeColor", 1, 0, 1, 9)]}
    face = posed(avatar(expressions={"preset": {"happy": happy, "sad": sad}}))
    face.set_expression("happy", 0.5)
    face.set_expression("sad", 0.2)
    skin = face.material("skin")
    assert_allclose([*skin.base_color, *skin.shade_color], [0.75, 0.6, 0.35, 0.5, 0.2, 0, 0.2])
    assert_allclose([skin.textures["base_color"].scale, skin.textures["base_color"].offset], [[2, 1], [0.25, 0.125]])


def test_vrm_0_has_other_names_percentages_and_unitys_conventions(posed):
    values = [
        {"materialName": "skin", "propertyName": "_Color", "targetValue": [0.5, 1, 0, 1]},
        {"materialName": "skin", "propertyName": "_MainTex_ST", "targetValue": [1, 0.5, 0.1, 0.2]},
    ]
    joy = {"name": "Joy", "presetName": "joy", "binds": [{"mesh": 0, "index": 2, "weight": 60}]}
    face = posed(avatar(old=True, blendShapeMaster={"blendShapeGroups": [{**joy, "materialValues": values}]}))
    face.set_expression("happy", 1)
    assert face.pose.weights[2] == pytest.approx(0.6)
    assert_allclose(face.material("skin").base_color, [0.214, 1, 0, 1], atol=1e-3)
    assert_allclose(face.material("skin").textures["base_color"].offset, [0.1, 0.3])


@pytest.mark.parametrize("old", [False, True])
@pytest.mark.parametrize(
    ("angles", "left", "right"),
    [((30, 10), (15, 5), (6, 5)), ((-30, -10), (-6, -1), (-15, -1)), ((120, 60), (30, 10), (8, 10))],
)
def test_eye_bones_turn_by_the_range_maps(posed, old, angles, left, right):
    ranges = {f"lookAt{way}": {"xRange": a, "yRange": b} for way, (a, b) in WAYS.items()}
    first_person = {"firstPersonBoneOffset": {"y": 0.1, "z": 0.2}, **ranges}
    face = posed(avatar(old=True, firstPerson=first_person) if old else avatar(lookAt=look_at("bone")))
    flip = np.array([-1, 1, -1] if old else [1, 1, 1])
    face.look_at((0, 1.6, -0.2 * old) + direction(*angles) * flip)
    assert_allclose(eye(face, "leftEye") * (-1 if old else 1), direction(*left) * flip, atol=1e-7)
    assert_allclose(eye(face, "rightEye") * (-1 if old else 1), direction(*right) * flip, atol=1e-7)
    face.look_at(None)
    assert_allclose(eye(face, "leftEye"), [0, 0, 1])


def test_look_at_space_follows_the_head_but_not_its_rest_rotation(posed):
    gltf = avatar(lookAt=look_at("bone"))
    gltf.json["nodes"][HEAD]["rotation"] = [0, 0.5**0.5, 0, 0.5**0.5]
    face = posed(gltf)
    face.look_at((0, 1.6, 5))
    assert_allclose(eye(face, "leftEye"), direction(90, 0), atol=1e-7)
    face.override("head", rotation=[0, np.sin(np.pi / 3), 0, 0.5])  # 30 degrees further left
    assert_allclose(eye(face, "leftEye"), direction(120 - 6, 0), atol=1e-7)
    assert face.source.pose(np.zeros((2, 3))).world.shape[:2] == (2, 3)


@pytest.mark.parametrize(("angles", "weights"), [((30, 10), (15, 0, 5, 0)), ((-80, -10), (0, 30, 0, 1))])
def test_look_at_by_expressions(posed, angles, weights):
    face = posed(avatar(lookAt=look_at("expression"), expressions={"preset": LOOKS}))
    face.look_at(BETWEEN_EYES + direction(*angles))
    assert_allclose(face.pose.weights[4:] * 40, weights, atol=1e-6)


@pytest.mark.parametrize("kind", ["bone", "expression"])
def test_an_animation_drives_the_face_and_survives_export(posed, tmp_path, kind):
    (tmp_path / "act.vrma").write_bytes(animation([0, np.sin(np.pi / 12), 0, np.cos(np.pi / 12)]).glb())
    tint = [{"material": 0, "type": "color", "targetValue": [1, 1, 1, 1]}]
    presets = {"happy": moving(0, overrideBlink="blend", materialColorBinds=tint), "blink": moving(1), **LOOKS}
    face = posed(avatar(lookAt=look_at(kind), expressions={"preset": presets}), clips_from=[tmp_path / "act.vrma"])
    scene = viewer.Scene()
    scene.add(face.model).instance.set_expression("lookUp", 0.7)
    assert not [each for each in viewer.export_glb(scene, tmp_path / "out.glb") if "lost" in each.code]
    exported = viewer.ModelInstance(viewer.load(tmp_path / "out.glb"))
    for one in (face, exported):
        one.seek(0, 0.25)
        assert_allclose(one.pose.weights[[0, 1, 4]], [0.25, 0.75, 0 if kind == "bone" else 15 / 40], atol=1e-6)
        assert_allclose(eye(one, "leftEye"), direction(15 if kind == "bone" else 0, 0), atol=1e-6)
        assert one.material("skin").base_color[0] == pytest.approx(0.625)
    assert exported.pose.weights[7] == pytest.approx(0.7)
    face.set_expression("happy", 0)
    assert_allclose(face.pose.weights[:2], [0, 1])
    assert face.material("skin").base_color[0] == 0.5


def test_a_mirrored_animation_looks_the_other_way(posed, tmp_path):
    (tmp_path / "act.vrma").write_bytes(animation([0, np.sin(np.pi / 12), 0, np.cos(np.pi / 12)]).glb())
    gltf = avatar(lookAt=look_at("expression"), expressions={"preset": LOOKS})
    face = posed(gltf, clips_from=[tmp_path / "act.vrma"], bone_map=BoneMap(mirror=True))
    back = viewer.ModelInstance(apply_edits(face.model, [MirrorClip("0")]).model)
    for one, clip, weights in ((face, 0, [0, 15]), (back, 1, [15, 0])):
        one.seek(clip, 0.25)
        assert_allclose(one.pose.weights[4:6] * 40, weights, atol=1e-5)
        one.set_expression("lookUp", 0)  # the morphs are now worked out from the expressions' tracks
        assert_allclose(one.pose.weights[4:6] * 40, weights, atol=1e-5)


def test_a_damaged_expression_is_left_out_alone(posed):
    bad = {"morphTargetBinds": [{"node": FACE, "index": "x"}]}
    face = posed(avatar(expressions={"preset": {"sad": bad, "happy": moving(0), "aa": moving(99)}}))
    assert [each.name for each in face.model.expressions] == ["happy", "aa"]
    assert "avatar-part-dropped" in {each.code for each in face.model.report.findings}
    face.set_expression("aa", 1)
    assert not face.pose.weights.any()


def test_the_eyes_follow_the_camera(posed, tmp_path):
    model = posed(avatar(lookAt=look_at("bone"))).model
    description = SceneDescription().added(Source(tmp_path), look_at="camera")
    scene, view = evaluation.realize(description, lambda source: model), np.eye(4)
    view[3, :3] = -(BETWEEN_EYES + direction(30, 0))
    assert evaluation.follow_camera(scene, description, view)
    assert_allclose(eye(scene.objects[0].instance, "leftEye"), direction(15, 0), atol=1e-7)
    assert not evaluation.follow_camera(scene, description, view)


def test_report_gives_author_and_licence(posed, tmp_path, capsys):
    posed(avatar(meta={"authors": ["A", "B"], "licenseUrl": "https://vrm.dev/licenses/1.0/"}))
    assert main(["report", str(tmp_path / "avatar.vrm"), "--json"]) == 0
    told = json.loads(capsys.readouterr().out)["avatar"]
    assert (told["version"], told["author"], told["licence"]) == ("VRM 1.0", "A, B", "https://vrm.dev/licenses/1.0/")
