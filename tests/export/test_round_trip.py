"""An export, loaded back, differs from its source only by the losses that it declared."""

import json
import struct

import numpy as np
import pytest

import viewer
from tests.formats.test_spellings import SAMPLES
from tests.support import fbx, gff, gltf, mdl, props, quake, step, xnb
from tests.support.round_trip import assert_same_poses, exported, unexplained
from viewer import Geometry, Image, Material, ModelBuilder, Primitive, Space, Texture, Track
from viewer.loading.registry import FORMATS
from viewer.model import DetailLevel
from viewer.model.clips import Caption, Event

CORNERS = np.array([(0, 0, 0), (1, 0, 0), (0, 2, 0.5)])
SLIDE = [(0, 0, 0), (1, 0, 0)]


def triangle(builder, material=None, **streams):
    index = material and builder.add_material(material)
    return builder.add_mesh("triangle", [Primitive(Geometry(CORNERS, **streams), material=index)])


def boxed(space=None, material=None):
    builder = ModelBuilder("m", space=space)
    builder.add_node("box", translation=(1, 2, 3), mesh=triangle(builder, material))
    return builder


def written(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


@pytest.fixture
def trip(tmp_path):
    """Checks the difference and the poses, and gives the model loaded back, the file's JSON and the losses."""

    def run(source):
        model, path = source.build() if isinstance(source, ModelBuilder) else source, tmp_path / "out.glb"
        back, losses = exported(model, path)
        assert unexplained(model, back, losses) == []
        assert_same_poses(model, back)
        return back, written(path), losses

    return run


def binary_fbx():
    scene = fbx.Scene()
    scene.quad()
    return scene.binary()


def skinned_xnb():
    writer = xnb.Xnb()
    return writer.model(tag=writer.skinning([(1, 0, xnb.moved(y=1)), (1, 1, xnb.moved(x=2))]))


def lwo():
    points = props.chunk("PNTS", props.floats(*CORNERS.ravel()))
    return props.lwo(points, props.polygons((0, 1, 2)))


USD = """#usda 1.0
def Mesh "wedge" {
    int[] faceVertexCounts = [3]
    int[] faceVertexIndices = [0, 1, 2]
    point3f[] points = [(0, 0, 0), (1, 0, 0), (0, 1, 0)]
}
"""
PLACEABLE = {"Appearance": 0}
GAME = {
    "placeables.2da": gff.two_da([{"ModelName": "gate"}]),
    "gate.mdl": mdl.as_ascii(mdl.Model("gate", [mdl.mesh("leaf")])),
}
FILES = {name: files for name, (files, _) in SAMPLES.items()} | {
    "glb": {"m.glb": gltf.arm().glb()},
    "binary fbx": {"m.fbx": binary_fbx()},
    "xnb": {"m.xnb": skinned_xnb()},
    "md2": {"m.md2": quake.md2(["run1", "run2"], ["lost.pcx"])},
    "dmd": {"m.dmd": quake.dmd(["run1", "run2"])},
    "binary mdl": {"m.mdl": mdl.as_binary(mdl.Model("m", [mdl.mesh("a", bitmap="lost")]))},
    "lwo": {"m.lwo": lwo()},
    "step": {"m.step": step.table().text()},
    "usd": {"m.usda": USD},
    "blueprint": {"m.utp": gff.gff("UTP", PLACEABLE), **GAME},
    "json blueprint": {"m.utp.json": gff.gff_json("UTP", PLACEABLE), **GAME},
}


def opened(folder, sample):
    return viewer.load(quake.write(folder, FILES[sample]), search_paths=[folder])


@pytest.mark.parametrize("sample", FILES)
def test_each_format_differs_only_by_its_losses_and_a_second_export_by_nothing(trip, tmp_path, sample):
    once, first, _ = trip(opened(tmp_path / "source", sample))
    again, losses = exported(once, tmp_path / "again.glb")
    assert viewer.diff(once, again).changes == ()
    assert len(written(tmp_path / "again.glb")["nodes"]) == len(first["nodes"])
    assert {code for code, _ in losses} <= {"events-noted"}


def test_every_format_has_a_sample():
    extensions = {name[name.index(".") :] for files in FILES.values() for name in list(files)[:1]}
    assert [row.name for row in FORMATS if not extensions.intersection(row.extensions)] == []


@pytest.mark.parametrize("space", [Space(), Space(metres_per_unit=1.0)])
def test_a_model_in_gltfs_axes_and_unit_gets_no_root(trip, space):
    builder = boxed(space)
    builder.add_node("other")
    builder.add_clip("wait", [], duration=2)
    _, file, _ = trip(builder)
    assert ([node["name"] for node in file["nodes"]], file["scenes"][0]["nodes"]) == (["box", "other"], [0, 1])


@pytest.mark.parametrize(
    "space", [Space("+z", "-y"), Space(front="-z"), Space(left_handed=True), Space(metres_per_unit=0.01)]
)
def test_other_axes_or_units_get_one_root_however_often_it_is_exported(trip, space):
    model = back = boxed(space).build()
    for _ in range(3):
        back, file, losses = trip(back)
        assert (len(file["nodes"]), [root.name for root in back.roots]) == (2, ["m root"])
        assert (viewer.diff(model, back).changes, losses) == ((), {})


@pytest.mark.parametrize(("joints", "rooted"), [([0, 1], True), ([0, -1], True), ([0, 2], False), ([2, 2], False)])
def test_a_skins_joints_share_a_root(trip, joints, rooted):
    builder = ModelBuilder("m")
    for name, parent in (("a", None), ("b", None), ("c", 0)):
        builder.add_node(name, parent, translation=(0, 1, 0))
    mesh = triangle(builder, joints=[(0, 1)] * 3, weights=[(0.75, 0.25)] * 3)
    builder.add_node("body", mesh=mesh, skin=builder.add_skin("skin", joints))
    builder.add_clip("slide", [Track(0, "translation", [0, 1], SLIDE)])
    back, file, losses = trip(builder)
    assert (len(file["scenes"][0]["nodes"]), losses) == (1 if rooted else 3, {})
    under = back.hierarchy.branches([back.nodes["m root" if rooted else "a"].index])
    assert under.issuperset(back.skins[0].joints.tolist())
    assert len(trip(back)[1]["nodes"]) == len(file["nodes"])


def test_a_root_of_the_authors_own_is_still_a_change():
    builder = ModelBuilder("m")
    builder.add_node("box", builder.add_node("m root"), translation=(1, 2, 3), mesh=triangle(builder))
    assert [change.kind for change in viewer.diff(boxed().build(), builder.build()).changes] == ["node-added"]


def test_nodes_that_carry_shear_or_undo_scale_are_no_change(trip):
    builder, shear = boxed(), np.eye(4)
    shear[1, 0] = 0.5
    builder.add_node("leaning", 0, matrix=shear, mesh=0)
    wide = builder.add_node("wide", scale=(3, 1, 1))
    builder.add_node("apart", wide, translation=(1, 1, 0), mesh=0, inherits_scale="compensated")
    back, file, _ = trip(builder)
    assert {node.name for node in back.nodes if node.synthetic} == {"leaning (shear)", "apart offset"}
    assert len(file["nodes"]) == 6


@pytest.mark.parametrize("default", range(3))
def test_the_default_clip_survives(trip, default):
    builder = boxed()
    builder.add_clip("still", [Track(0, "translation", [0], SLIDE[:1])])
    for name in ("die", "idle"):
        builder.add_clip(name, [Track(0, "translation", [0, 1], SLIDE)])
    builder.default_clip = default
    assert trip(trip(builder)[0])[0].default_clip.name == ("still", "die", "idle")[default]


def test_a_clip_keeps_its_frames_events_and_captions(trip):
    builder, events, captions = boxed(), (Event(0.5, "thud"),), (Caption(0.25, "S_RUN", (("Tics", "4"),)),)
    tracks = [Track(0, "translation", [0, 1], SLIDE)]
    builder.add_clip("run", tracks, fps=35, first_frame=-3, events=events, captions=captions)
    (clip,) = trip(trip(builder)[0])[0].clips
    assert (clip.fps, clip.first_frame, clip.events, clip.captions) == (35, -3, events, captions)


def test_a_gltf_file_gains_no_notes(trip, tmp_path):
    assert "extras" not in json.dumps(trip(opened(tmp_path / "source", "glb"))[1]["animations"])


@pytest.mark.parametrize(
    "notes", [7, {"fps": "fast"}, {"firstFrame": float("inf")}, {"events": True}, {"captions": [{"facts": 1}]}]
)
def test_a_damaged_note_costs_nothing_else(tmp_path, notes):
    file = json.loads(gltf.arm().text())
    file["animations"][0]["extras"] = {"rigscope": notes, "events": [3]}
    (tmp_path / "m.gltf").write_text(json.dumps(file), "utf-8")
    assert viewer.load(tmp_path / "m.gltf").clips[0].moves


def test_a_hidden_branch_stays_hidden_on_its_own_nodes(trip):
    builder = boxed()
    lid = builder.add_node("lid", mesh=0, visible=False)
    nodes = lid, builder.add_node("knob", lid, mesh=0, visible=False)
    builder.add_node("spare", lid, mesh=0, visible=False)
    builder.add_clip("show", [Track(node, "visible", [0, 0.5], [[0], [1]], "step") for node in nodes])
    back, file, losses = trip(builder)
    assert (len(file["nodes"]), len(back.placements), losses) == (4, 4, {})


@pytest.mark.parametrize("seed", range(20))
def test_any_tree_shows_and_hides_as_it_did(trip, seed):
    builder, random = boxed(), np.random.default_rng(seed)
    patterns, tracks = [[0, 0, 0], [1, 1, 1], [0, 1, 0], [1, 0, 1]][seed % 2 :], []
    for node in range(1, 7):
        shown, parent = patterns[random.integers(len(patterns))], int(random.integers(node))
        mesh = 0 if random.random() < 0.7 else None
        builder.add_node(f"node {node}", parent, translation=(node, 0, 0), mesh=mesh, visible=bool(shown[0]))
        tracks.append(Track(node, "visible", [0, 0.3, 0.7], np.c_[shown], "step"))
    builder.add_clip("blink", tracks, duration=1)
    trip(trip(builder)[0])


def test_a_skin_that_deforms_nothing_is_kept_with_its_skeleton_root(trip):
    builder = boxed()
    builder.add_skin("bones", [builder.add_node("arm", 0)], root=0)
    (skin,) = trip(builder)[1]["skins"]
    assert (skin["joints"], skin["skeleton"]) == ([1], 0)


def with_material(**fields):
    return lambda: boxed(material=Material("paint", **fields))


def with_node(**fields):
    def make():
        builder = boxed()
        builder.add_variant("night")
        builder.add_node("extra", mesh=triangle(builder, Material("own")), **fields)
        return builder

    return make


def with_levels():
    builder = with_node(level=0)()
    builder.add_level(DetailLevel("near"))
    builder.add_level(DetailLevel("far", 9))
    return builder


def with_soft_light():
    builder = boxed()
    builder.add_node("lamp", light=builder.add_light(viewer.Light("glow", core=2)))
    return builder


def with_particles():
    builder = boxed()
    builder.add_node("torch", emitter=builder.add_emitter(viewer.Emitter("flame")))
    return builder


def overbright():
    builder = ModelBuilder("m")
    builder.add_node("box", mesh=triangle(builder, colors=np.full((3, 3), 2.0)))
    return builder


def half_skinned():
    builder = ModelBuilder("m")
    skin = builder.add_skin("skin", [builder.add_node("bone")])
    parts = [Primitive(Geometry(CORNERS, joints=[(0,)] * 3, weights=[(1,)] * 3)), Primitive(Geometry(CORNERS + 4))]
    builder.add_node("body", mesh=builder.add_mesh("body", parts), skin=skin)
    return builder


LOSSES = {
    "missing texture": (with_material(textures={"base_color": Texture(Image("lost", None))}), "texture-absent", "lost"),
    "blend mode": (with_material(alpha_mode="blend", blend="multiply"), "material-changed", "paint"),
    "no shadow": (with_material(casts_shadow=False), "material-changed", "paint"),
    "no depth": (with_material(writes_depth=False), "material-changed", "paint"),
    "no depth, blended": (with_material(writes_depth=False, alpha_mode="blend"), "material-changed", "paint"),
    "whiter than white": (with_material(base_color=(2, 1, 1, 1)), "material-changed", "paint"),
    "overbright vertices": (overbright, "feature-lost", "triangle"),
    "helper": (with_node(visible=False, role="walkmesh"), "mesh-omitted", "extra"),
    "another variant": (with_node(only_in=[0]), "mesh-omitted", "extra"),
    "default set only": (with_node(only_in=[None]), "feature-lost", "extra"),
    "levels": (with_levels, "levels-omitted", "m"),
    "soft light": (with_soft_light, "feature-lost", "glow"),
    "particles": (with_particles, "feature-lost", "torch"),
    "half skinned": (half_skinned, "node-added", "body"),
}


@pytest.mark.parametrize("name", LOSSES)
def test_a_change_is_explained_only_by_a_loss_of_its_own_kind_and_subject(trip, name):
    make, code, subject = LOSSES[name]
    model = make().build()
    back, _, losses = trip(model)
    assert list(losses) == [(code, subject)]
    messages = losses[code, subject]
    assert unexplained(model, back, {(code, "another"): messages})
    assert unexplained(model, back, {("jumps-spread", subject): messages})
