"""An export holds what the scene shows."""

import numpy as np
import pytest

import viewer
from tests.support.outfit import ELBOW, HAND, SURFACE, figure
from tests.support.rigs import TRIANGLE, turn
from tests.support.round_trip import exported, upright
from viewer.model.carried import COPYRIGHT, ROOT, Attachment, Carried, Reference
from viewer.model.dyes import SHADES, Dye, DyedImage

SPACES = [
    viewer.Space(metres_per_unit=1.0),
    viewer.Space("+z", "-y", metres_per_unit=0.01),
    viewer.Space("+z", "+x", left_handed=True, metres_per_unit=0.0254),
]
SHIFT = np.array([[0, 2.0, 0, 0], [-2, 0, 0, 0], [0, 0, 2, 0], [0.3, 0.2, 0.1, 1]])


def prop(space=None, interpolation="linear", *, times=(0.1, 0.3), carried=None):
    """A triangle that slides and morphs for 0.35 s. It is red, or blue in its variant."""
    builder = viewer.ModelBuilder("prop", space=space)
    red, blue = (builder.add_material(viewer.Material(name)) for name in ("red", "blue"))
    geometry = viewer.Geometry(TRIANGLE, morphs=[viewer.MorphTarget(TRIANGLE), viewer.MorphTarget(TRIANGLE[::-1])])
    mesh = builder.add_mesh(
        "body", [viewer.Primitive(geometry, material=red, variants={builder.add_variant("cold"): blue})]
    )
    builder.add_node("body", mesh=mesh)

    def keys(*values):
        return np.stack([np.ones_like(values), values, np.ones_like(values)], 1) if interpolation == "cubic" else values

    slide = viewer.Track(0, "translation", times, keys((0, 0, 0), (0, 0, 1)), interpolation)
    builder.add_clip(
        "slide", [slide, viewer.Track(0, "weights", times, keys((0, 0), (1, 1)), interpolation)], duration=0.35
    )
    builder.carried = carried or Carried()
    return builder.build()


def assert_exported(scene, path, clip, time, *, tolerance=1e-5, **options):
    """Triangle by triangle where it is, whatever their order."""
    back, losses = exported(scene.to_model(**options), path)
    instance = viewer.ModelInstance(back)
    instance.seek(clip, time)
    expected, actual = upright(scene.objects[0].model, scene.triangles()), upright(back, instance.triangles())
    ours, theirs = (
        np.sort(np.concatenate([each.reshape(-1, 3), each.mean(axis=1)]), axis=0) for each in (expected, actual)
    )
    np.testing.assert_allclose(theirs, ours, atol=tolerance * np.ptp(ours))
    return back, losses


@pytest.fixture
def path(tmp_path):
    return tmp_path / "scene.glb"


def test_an_untouched_model_exports_as_itself():
    scene = viewer.Scene()
    hero = scene.add(figure())
    hero.instance.seek("wave", 1)
    assert scene.to_model() is hero.model


@pytest.mark.parametrize("theirs", SPACES)
@pytest.mark.parametrize("ours", SPACES)
def test_props_parts_and_free_objects_are_where_the_scene_has_them(ours, theirs, path):
    scene = viewer.Scene()
    hero = scene.add(figure(space=ours, axes_seed=1), offset=SHIFT if ours == theirs else None)
    coat = scene.add(figure("coat", space=theirs, part=True, droop=40, forearm=1.2), skeleton=hero)
    scene.add(figure("cape", part=True, axes_seed=2), skeleton=coat)
    sword = scene.add(prop(theirs), parent=hero, bone="hand", offset=SHIFT)
    scene.add(prop(ours), parent=sword, offset=SHIFT)
    scene.add(prop(theirs), parent=coat, bone="elbow")
    scene.add(figure("friend", space=theirs), offset=SHIFT)
    hero.instance.seek("wave", 1.27)
    back, _ = assert_exported(scene, path, "wave", 1.27)
    assert [clip.name for clip in back.clips] == ["wave", "wave (friend)"]
    assert len({node.name for node in back.nodes}) == len(back.nodes)


@pytest.mark.parametrize("times", [(0.1, 0.3), (-0.2, 0.6)])
@pytest.mark.parametrize("interpolation", ["step", "linear", "cubic"])
def test_a_props_clip_loops_within_the_hosts(interpolation, times, path):
    scene = viewer.Scene()
    hero = scene.add(figure())
    scene.add(prop(None, interpolation, times=times), parent=hero, bone="hand")
    for time in (0.02, 0.34, 0.36, 0.9, 1.73, 2.0):
        hero.instance.seek("wave", time)
        assert_exported(scene, path, "wave", time, tolerance=1e-3)


def test_a_still_host_takes_its_props_clip():
    scene = viewer.Scene()
    scene.add(prop(), parent=scene.add(figure(part=True)), bone="hand")
    assert scene.to_model().default_clip.name == "slide"


def test_what_is_hidden_is_not_in_the_file(path):
    scene = viewer.Scene()
    hero = scene.add(figure())
    coat = scene.add(figure("coat", part=True), skeleton=hero)
    scene.add(prop(), parent=hero, bone="hand")
    hero.visible = False
    coat.instance.set_visible("watch", False)
    hero.instance.seek("wave", 1)
    back, _ = assert_exported(scene, path, "wave", 1)
    assert sum(mesh.triangle_count for mesh in back.meshes) == 2


def test_a_hidden_branch_takes_its_triangles_along():
    scene = viewer.Scene()
    scene.add(figure(part=True)).instance.hidden_bones = ["hand", "tassel", "watch"]
    np.testing.assert_allclose(viewer.ModelInstance(scene.to_model()).triangles(), SURFACE[:1], atol=1e-6)


@pytest.mark.parametrize("interpolation", ["linear", "cubic"])
def test_held_morphs_variants_and_alpha_modes_are_kept(interpolation, path):
    scene = viewer.Scene()
    first = scene.add(prop(None, interpolation))
    for one in (first, scene.add(prop(None, interpolation), parent=first, bone="body")):
        one.instance.set_morph("body", 1, 0.25)
        one.instance.variant = "cold"
        one.instance.set_alpha_mode("blue", "mask")
    first.instance.seek("slide", 0.17)
    back, losses = assert_exported(scene, path, "slide", 0.17)
    worn = [back.materials[placed.mesh.parts[0].material] for placed in back.placements]
    assert [(material.name, material.alpha_mode) for material in worn] == [("blue", "mask"), ("blue (prop)", "mask")]
    assert losses["data-lost", "prop"] == ["its variants are left out"]


def test_dyes_are_baked(path):
    ramps = np.array([[(255, 0, 0, 255)] * SHADES, [(0, 255, 0, 255)] * SHADES], np.uint8)
    image = DyedImage("cloth", lambda: np.zeros((1, 1, 2), np.uint8), [Dye("cloth", ramps)])
    builder = viewer.ModelBuilder()
    material = builder.add_material(viewer.Material("cloth", textures={"base_color": viewer.Texture(image)}))
    builder.add_node(
        "flag", mesh=builder.add_mesh("flag", [viewer.Primitive(viewer.Geometry(TRIANGLE), material=material)])
    )
    scene = viewer.Scene()
    scene.add(builder.build()).instance.set_dye("cloth", 1)
    assert exported(scene, path)[0].images[0].pixels().tolist() == [[[0, 255, 0, 255]]]


def test_the_pose_made_by_hand_is_one_more_clip(path):
    scene = viewer.Scene()
    hero = scene.add(figure())
    scene.add(figure("coat", part=True, droop=30), skeleton=hero).instance.override("tassel", scale=(2, 2, 2))
    scene.add(prop(), parent=hero, bone=HAND)
    hero.instance.seek("wave", 0.9)
    hero.instance.override(ELBOW, rotation=turn((0, 1, 0), 70))
    back, _ = assert_exported(scene, path, "by hand", 0, pose_clip="by hand")
    assert [clip.name for clip in back.clips] == ["wave", "by hand"]


def test_carried_data_is_kept_or_declared_lost(path):
    def carried(who):
        node = Reference("nodes", 0)
        constraint = {"specVersion": "1.0", "constraint": {"rotation": {"source": node}}}
        attachments = (
            Attachment(ROOT, COPYRIGHT, who),
            Attachment(ROOT, ("extras",), {"by": who}),
            Attachment(node, ("extensions", "VRMC_node_constraint"), constraint),
        )
        return Carried(attachments, {node: 0})

    scene = viewer.Scene()
    for who in ("one", "two", "three"):
        scene.add(prop(carried=carried(who)))
    back, losses = exported(scene, path)
    kept = {(owner, path[-1]): value for owner, path, value in back.carried.attachments}
    assert (kept[ROOT, "copyright"], kept[ROOT, "extras"]) == ("one; two; three", {"by": "one"})
    sources = {
        owner: value["constraint"]["rotation"]["source"] for (owner, key), value in kept.items() if "VRMC" in key
    }
    assert len(sources) == 3 and all(owner == source for owner, source in sources.items())
    assert any("'extras'" in message for message in losses["data-lost", "prop"])


@pytest.mark.parametrize(
    ("host", "part"), [("kaykit_knight.glb", "kaykit_knight.glb"), ("unreal_female.glb", "unreal_bunny.glb")]
)
def test_real_characters(corpus, host, part, path):
    scene = viewer.Scene()
    hero = scene.add(viewer.load(corpus / "retarget" / host))
    scene.add(viewer.load(corpus / "retarget" / part), skeleton=hero)
    scene.add(viewer.load(corpus / "retarget" / "biped_rocketbox.fbx"), parent=hero, bone=int(hero.model.bones[-1]))
    clip = hero.model.default_clip
    hero.instance.seek(clip, time := 0.43 * clip.duration if clip else 0)
    assert_exported(scene, path, clip and clip.name, time, tolerance=1e-4)


def test_an_avatar_with_a_prop_is_still_that_avatar(corpus, path):
    avatar = viewer.load(corpus / "gltf/cryptovoxels/cryptovoxels.vrm")
    scene = viewer.Scene()
    scene.add(viewer.load(corpus / "gltf/human_male/human_male.vrm"), parent=scene.add(avatar), bone=3)
    back, losses = assert_exported(scene, path, None, 0)

    def bones(model):
        block = next(value for _, where, value in model.carried.attachments if where == ("extensions", "VRM"))
        return {
            each["bone"]: model.nodes[model.carried.held[each["node"]]].name for each in block["humanoid"]["humanBones"]
        }

    assert bones(back) == bones(avatar)
    assert any("VRM" in message for message in losses["data-lost", "human_male"])
