import json
import struct

import numpy as np
import pytest

import viewer
from tests.support.round_trip import assert_same_poses
from viewer import Geometry, Image, Material, ModelBuilder, MorphChannel, MorphTarget, Primitive, Space, Texture, Track

CORNERS = np.array([(0, 0, 0), (1, 0, 0), (0, 2, 0.5)])
TURN = (0, 0, np.sin(0.4), np.cos(0.4))


def triangle(builder, material=None, channels=(), **streams):
    return builder.add_mesh("triangle", [Primitive(Geometry(CORNERS, **streams), material=material)], channels)


@pytest.fixture
def export(tmp_path):
    """Checks the poses, and gives the model loaded back, the file's JSON and the findings' codes."""

    def run(builder, **options):
        model, path = builder.build(), tmp_path / "modèle 1.glb"
        codes = {finding.code for finding in viewer.export_glb(model, path)}
        back, data = viewer.load(path), path.read_bytes()
        assert_same_poses(model, back, **options)
        return back, json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]]), codes

    return run


@pytest.mark.parametrize(("left_handed", "x"), [(False, 0.01), (True, -0.01)])
def test_one_root_makes_it_y_up_and_metres(export, left_handed, x):
    builder = ModelBuilder("m", space=Space("+z", "-y", left_handed, 0.01))
    builder.add_node("tip", translation=(1, 2, 3), mesh=triangle(builder))
    back, _, codes = export(builder)
    assert (len(back.nodes), codes) == (2, set())
    np.testing.assert_allclose(viewer.ModelInstance(back).node_positions()[1], (x, 0.03, -0.02), atol=1e-7)


def test_a_skin_cut_into_parts_goes_out_whole(export):
    builder, random = ModelBuilder("m"), np.random.default_rng(1)
    joints = [builder.add_node(f"joint {n}", translation=(n, 0, 0)) for n in range(150)]
    skinning = {"joints": random.integers(0, 153, (200, 6)), "weights": random.random((200, 6))}
    skinned = Primitive(Geometry(random.random((200, 3)), **skinning), random.integers(0, 200, 900))
    mesh = builder.add_mesh("body", [skinned, Primitive(Geometry(CORNERS))])
    builder.add_node("body", translation=(0, 9, 0), mesh=mesh, skin=builder.add_skin("skin", [*joints, -1, 3, -1]))
    builder.add_clip("wave", [Track(n, "rotation", [0, 1], [(0, 0, 0, 1), TURN]) for n in joints])
    _, file, _ = export(builder)
    assert len(set(file["skins"][0]["joints"])) == 153
    (whole,), (rigid,) = (mesh["primitives"] for mesh in file["meshes"])
    assert "JOINTS_0" not in rigid["attributes"]
    assert file["accessors"][whole["attributes"]["JOINTS_1"]]["count"] == 200


def test_weights_are_rescaled_and_reported(export):
    builder = ModelBuilder("m")
    skin = builder.add_skin("skin", [builder.add_node("a"), builder.add_node("b")])
    mesh = triangle(builder, joints=[(0, 1)] * 3, weights=[(0.6, 0.2)] * 3, normalize_weights=False)
    builder.add_node("body", mesh=mesh, skin=skin)
    back, _, codes = export(builder, surfaces=False)
    assert codes == {"export-weights-rescaled"}
    np.testing.assert_allclose(back.vertices.weights[0], (0.75, 0.25, 0, 0), atol=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_every_rule_of_scale_inheritance_is_kept(export, seed):
    builder, random, node, tracks = ModelBuilder("m"), np.random.default_rng(seed), None, []
    mesh = triangle(builder)
    for mode in random.choice(["full", "aligned", "compensated"], 7).tolist():
        scales = random.uniform(0.5, 2, (3, random.choice([1, 3]))) * np.ones(3)
        place = {"translation": (1, 0, 0), "rotation": TURN, "scale": scales[0]}
        node = builder.add_node(mode, node, mesh=mesh, inherits_scale=mode, **place)
        tracks.append(Track(node, "scale", [0, 0.5, 1], scales, random.choice(["linear", "step"]).item()))
    builder.add_clip("swell", tracks)
    assert export(builder)[2] == {"export-scale-baked"}


def test_in_betweens_and_separate_weight_tracks_become_one_track(export):
    builder = ModelBuilder("m")
    morphs = [MorphTarget(np.eye(3) * size) for size in (3, -1, 2)]
    channels = [MorphChannel("smile", 0.25, stops=(0.4, 1.0)), MorphChannel("blink")]
    node = builder.add_node("face", mesh=triangle(builder, channels=channels, morphs=morphs))
    blink = Track(node, "weights", [0, 0.5], [[0], [1]], "step", first_channel=1)
    builder.add_clip("talk", [Track(node, "weights", [0, 1], [[0], [1]]), blink])
    back, _, codes = export(builder, shares=np.linspace(0, 1, 21))
    assert [channel.name for channel in back.meshes[0].channels] == ["smile 0.4", "smile", "blink"]
    assert codes == {"export-morphs-split"}


def test_jumps_are_spread_and_clips_keep_their_length(export):
    builder = ModelBuilder("m")
    node = builder.add_node("box", mesh=triangle(builder))
    builder.add_clip("jump", [Track(node, "translation", [0, 0, 1, 1, 1], np.arange(15).reshape(5, 3))], duration=2)
    builder.add_clip("cut", [Track(node, "translation", [-1, 3], [(0, 0, 0), (8, 0, 0)])], duration=1)
    builder.add_clip("curve", [Track(node, "translation", [0, 1], np.ones((2, 3, 3)), "cubic")], duration=2)
    builder.add_clip("wait", [], duration=3)
    back, _, codes = export(builder, shares=(0, 0.3, 0.499, 0.5, 0.7, 1))
    assert codes == {"export-jumps-spread"}
    assert (np.diff(back.clips["jump"].tracks[0].times) > 0).all()


def test_hiding_a_node_spares_its_children_and_what_never_shows_is_left_out(export):
    builder = ModelBuilder("m")
    mesh = triangle(builder)
    flash = builder.add_node("flash", mesh=mesh, visible=False)
    builder.add_node("child", flash, translation=(3, 0, 0), mesh=mesh, copies=[np.eye(4), np.diag([2, 2, 2, 1])])
    builder.add_node("floor", mesh=mesh, visible=False, role="walkmesh")
    builder.add_clip("fire", [Track(flash, "visible", [0, 1], [[0], [1]])])
    back, _, codes = export(builder)
    assert (len(back.placements), codes) == (2, {"export-mesh-omitted", "export-node-added"})


def test_materials_textures_variants_and_their_tracks(export):
    builder, pixels = ModelBuilder("m"), np.arange(24, dtype=np.uint8).reshape(2, 3, 4)
    textures = {"base_color": Texture(Image("skin", pixels), wrap=("clamp", "mirror"), offset=(0.5, 0), rotation=1.0)}
    textures["normal"] = Texture(Image("lost", None))
    plain = builder.add_material(Material("plain", emissive=(4, 2, 0), vertex_colors=False, textures=textures))
    dark = builder.add_material(Material("dark", alpha_mode="blend", blend="multiply"))
    painted = Primitive(
        Geometry(CORNERS, colors=np.ones((3, 3))), None, plain, variants={builder.add_variant("n"): dark}
    )
    builder.add_node("box", mesh=builder.add_mesh("box", [painted]))
    builder.add_clip("dull", [Track(plain, "roughness", [0, 1], [[0], [1]], owner="material")])
    back, file, codes = export(builder)
    material, texture = back.materials["plain"], back.materials["plain"].textures["base_color"]
    assert codes == {"export-texture-absent", "export-material-changed"}
    assert (material.emissive, material.emissive_strength, material.metallic) == ((1, 0.5, 0), 4, 0)
    assert (texture.wrap, texture.offset, texture.rotation) == (("clamp", "mirror"), (0.5, 0), 1)
    assert np.array_equal(texture.image.pixels(), pixels)
    assert set(file["meshes"][0]["primitives"][0]["attributes"]) == {"POSITION", "TEXCOORD_0", "_COLOR_0"}
    assert back.materials[back.meshes[0].parts[0].material_in(0)].name == "dark"
    assert [(track.owner, track.name) for track in back.clips[0].tracks] == [("material", "roughness")]


def test_cameras_and_lights_point_the_same_way(export):
    builder = ModelBuilder("m", space=Space(metres_per_unit=0.5))
    camera = builder.add_camera(viewer.Lens("eye", fov=0.5, forward="+x"))
    builder.add_node("rig", camera=camera, light=builder.add_light(viewer.Light("l", "spot", range=8, forward="-y")))
    back, _, _ = export(builder)
    forward = -2 * viewer.ModelInstance(back).world_matrices()[:, 2, :3]
    aims = [forward[back.nodes[name].index] for name in ("rig camera", "rig light")]
    np.testing.assert_allclose(aims, [(1, 0, 0), (0, -1, 0)], atol=1e-6)
    assert (back.cameras[0].fov, back.lights[0].range) == (0.5, 4)


def test_a_combiner_goes_out_as_it_is_shown(tmp_path):
    builder = ModelBuilder("m")
    builder.add_node("leaf", mesh=triangle(builder))
    viewer.export_glb(viewer.Combiner([builder.build()], [], [(0, 0, 0), (5, 0, 0)]), tmp_path / "field.glb")
    triangles = viewer.ModelInstance(viewer.load(tmp_path / "field.glb")).triangles()
    np.testing.assert_allclose(triangles, [CORNERS, np.add(CORNERS, (5, 0, 0))], atol=1e-6)


def test_an_interrupted_write_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupted(_, file):
        file.write(b"half")
        raise KeyboardInterrupt

    monkeypatch.setattr("viewer.export.document.Document.write", interrupted)
    builder, path = ModelBuilder("m"), tmp_path / "old.glb"
    builder.add_node("box", mesh=triangle(builder))
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt):
        viewer.export_glb(builder.build(), path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]
