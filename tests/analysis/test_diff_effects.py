"""A comparison sees what changes a picture, and nothing of how the picture is stored."""

from dataclasses import replace

import numpy as np
import pytest

import viewer
from tests.support.rigs import turn
from viewer import Geometry, Image, Material, ModelBuilder, Primitive, Space, Texture, Track
from viewer.analysis.diff import matching
from viewer.model import Emitter, Lens, Light
from viewer.model.carried import Attachment, Carried, Reference

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]], float)
FACES = np.array([[0, 1, 2], [0, 2, 3]])
RED, BLUE = Material("red", base_color=(1.0, 0.0, 0.0, 1.0)), Material("blue", base_color=(0.0, 0.0, 1.0, 1.0))
METRES = Space(metres_per_unit=1.0)


def tile(faces=FACES, materials=(RED, BLUE), worn=(0, 1), points=SQUARE, node=(), tracks=(), space=METRES, **streams):
    builder = ModelBuilder("tile", space=space)
    for material in materials:
        builder.add_material(material)
    geometry = Geometry(points, **streams)
    parts = [Primitive(geometry, face, material) for face, material in zip(faces, worn, strict=True)]
    builder.add_node("tile", mesh=builder.add_mesh("tile", parts), **dict(node))
    if tracks:
        builder.add_clip("play", tracks)
    return builder.build()


def details(a, b):
    return [change.detail for change in viewer.diff(a, b).changes]


def test_flipped_winding():
    assert details(tile(), tile([[0, 2, 1], [0, 2, 3]])) == ["the winding of 1 triangle is flipped"]


def test_a_mirror_that_is_baked_in_must_reverse_the_winding():
    mirrored, points = tile(node={"scale": (-1, 1, 1)}), SQUARE * (-1, 1, 1)
    assert not [found for found in details(mirrored, tile(FACES[:, ::-1], points=points)) if "winding" in found]
    assert "the winding of 2 triangles is flipped" in details(mirrored, tile(points=points))


def test_exchanged_materials():
    assert details(tile(), tile(worn=(1, 0))) == ["used red, blue, now blue, red"]


def test_materials_of_one_name_pair_by_their_values():
    twins = [replace(material, name="") for material in (RED, BLUE)]
    assert details(tile(materials=twins), tile(materials=twins[::-1], worn=(1, 0))) == []
    assert details(tile(materials=twins), tile(materials=twins[::-1]))


def test_a_renamed_material_is_one_change():
    (change,) = viewer.diff(tile(), tile(materials=(RED, replace(BLUE, name="navy")))).changes
    assert (change.kind, change.name, change.detail) == ("material-renamed", "blue", "now navy")


def test_stand_in_names_are_no_names():
    nameless = [replace(material, name="") for material in (RED, BLUE)]
    numbered = replace(BLUE, name="material 0"), replace(RED, name="material 1")
    assert details(tile(materials=nameless), tile(materials=numbered, worn=(1, 0))) == []


def test_a_mesh_that_rests_at_no_size_is_still_compared():
    folded = {"scale": (0, 0, 0)}
    assert details(tile(node=folded), tile(node=folded, points=SQUARE * (1, 2, 1))) == [
        "2 vertices moved, by up to 1 m"
    ]


def test_an_explosion_at_another_time():
    def bomb(time, value):
        builder = ModelBuilder("bomb")
        builder.add_node("bomb", emitter=builder.add_emitter(Emitter(release="explosion")))
        builder.add_clip("blow", [Track(0, "trigger", [time], [[value]], owner="emitter")], duration=1)
        return builder.build()

    assert details(bomb(0.5, 0), bomb(0.5, 1)) == []
    assert details(bomb(0.5, 0), bomb(0.6, 0)) == ["explosions changed"]


def test_a_turned_edge():
    assert details(tile(), tile([[0, 1, 3], [1, 2, 3]])) == ["2 faces only in the old mesh, 2 only in the new"]


def test_other_axes_for_the_same_numbers():
    assert details(tile(), tile(space=Space(metres_per_unit=2.0))) == ["3 vertices moved, by up to 1.414 m"]


def test_a_flat_face_equals_its_own_normals():
    assert details(tile(), tile(normals=[(0, 0, 1)] * 4)) == []
    assert details(tile(), tile(normals=[(0, 0, 1)] * 3 + [(0, 0.6, 0.8)])) == ["the normals of 1 vertex changed"]


@pytest.mark.parametrize("seed", range(5))
def test_faces_in_any_order_with_their_vertices_split(seed):
    random = np.random.default_rng(seed)
    points, uvs, colors = random.random((3, 12, 3))
    faces = np.array([random.choice(12, 3, replace=False) for _ in range(30)])
    worn, order = random.integers(0, 2, 30), random.permutation(30)
    corners = np.roll(faces[order], seed, axis=1).ravel()

    def split(uvs):
        streams = {"points": points[corners], "uvs": [uvs], "colors": colors[corners]}
        return tile(np.arange(90).reshape(-1, 3), worn=worn[order], **streams)

    welded, slid = tile(faces, worn=worn, points=points, uvs=[uvs[:, :2]], colors=colors), uvs[corners, :2]
    assert details(welded, split(slid)) == details(split(slid), welded) == []
    slid[random.integers(90)] += 0.1
    assert details(welded, split(slid)) == ["the UVs of 1 vertex changed"]


def pixel(*levels):
    return Texture(Image("pixel", np.array([[levels]], np.uint8)))


@pytest.mark.parametrize(
    ("both", "edit"),
    [
        ({"alpha_mode": "blend"}, {"alpha_cutoff": 0.9}),
        ({}, {"blend": "add"}),
        ({}, {"base_color": (1.0, 0.0, 0.0, 0.5)}),
        ({}, {"normal_scale": 2.0, "occlusion_strength": 0.5, "shine_strength": 0.5, "emissive_strength": 3.0}),
        ({}, {"textures": {"emissive": pixel(9, 9, 9, 9)}}),
        ({"unlit": True}, {"roughness": 0.1, "textures": {"normal": pixel(9, 9, 9, 9)}}),
        ({"emissive": (2.0, 1.0, 0.0)}, {"emissive": (1.0, 0.5, 0.0), "emissive_strength": 2.0}),
        ({"textures": {"base_color": pixel(1, 2, 3, 255)}}, {"textures": {"base_color": pixel(1, 2, 3, 0)}}),
    ],
)
def test_values_without_effect(both, edit):
    material = replace(RED, **both)
    assert details(tile(materials=(material, BLUE)), tile(materials=(replace(material, **edit), BLUE))) == []


def test_an_unused_material_has_no_effect():
    assert details(tile(), tile(materials=(RED, BLUE, Material("spare")))) == []


def test_a_track_counts_by_its_effect():
    def played(name, end):
        still = Track(0, "translation", [0, 1], np.zeros((2, 3)))
        return tile(tracks=[still, *([Track(0, name, [0, 1], [[0.6], [end]], owner="material")] if name else [])])

    assert details(played(None, 0), played("roughness", 0.6)) == []
    assert details(played("alpha_cutoff", 0.1), played("alpha_cutoff", 0.9)) == []
    assert details(played("roughness", 0.1), played("roughness", 0.9)) == ["roughness of material red changed"]


def test_equal_keys_on_a_field_that_traded_a_factor_with_another():
    def glowing(level, strength):
        material = replace(RED, emissive=(level,) * 3, emissive_strength=strength)
        fading = Track(0, "emissive_strength", [0, 1], [[1], [0]], owner="material")
        return tile(materials=(material, BLUE), tracks=[fading])

    assert details(glowing(1.0, 1.0), glowing(0.5, 2.0)) == ["emissive of material red changed"]


def test_interpolation_between_keys_on_every_frame():
    def played(interpolation):
        return tile(tracks=[Track(0, "translation", np.arange(3) / 30, np.eye(3), interpolation)])

    assert [change.changed_bones for change in viewer.diff(played("linear"), played("step")).changes] == [("tile",)]


def limb(*, slip=0.0, joint=1, bend=90, swing=20, tilt=0):
    builder = ModelBuilder("limb", space=METRES)
    builder.add_node("shoulder")
    builder.add_node("elbow", 0, translation=(1, 0, 0), rotation=turn((0, 0, 1), tilt))
    builder.add_node("tip", 1, translation=(1, 0, 0))
    binds = np.tile(np.eye(4), (3, 1, 1))
    binds[:, 3, 0] = 0, -1, -2
    binds[joint, 3, 1] = slip
    geometry = Geometry(SQUARE, joints=[[0], [1], [1], [0]], weights=[[1]] * 4)
    skin = builder.add_skin("skin", [0, 1, 2], binds)
    builder.add_node("sleeve", mesh=builder.add_mesh("sleeve", [Primitive(geometry, FACES.ravel())]), skin=skin)
    turns = ([turn((0, 0, 1), 0), turn((0, 0, 1), degrees)] for degrees in (swing, bend))
    builder.add_clip("bend", [Track(node, "rotation", [0, 1], keys) for node, keys in enumerate(turns)])
    return builder.build()


def test_a_changed_inverse_bind():
    (change,) = viewer.diff(limb(), limb(slip=0.3)).changes
    assert (change.kind, change.name, change.value) == ("bind-changed", "sleeve", pytest.approx(0.3))
    assert change.detail == "the inverse bind of elbow changed: 2 vertices moved, by up to 0.3 m"


def test_a_bind_that_moves_nothing_and_a_turned_bone_are_no_changed_bind():
    assert details(limb(), limb(slip=0.3, joint=2)) == []
    assert details(limb(), limb(tilt=30)) == ["turned 30°"]


@pytest.mark.parametrize(
    ("edit", "bones"),
    [({"bend": 60}, ("elbow",)), ({"swing": 50}, ("shoulder",)), ({"bend": 60, "swing": 15}, ("elbow", "shoulder"))],
)
def test_a_clip_names_the_bones_whose_tracks_changed_and_the_one_that_moved_furthest(edit, bones):
    (change,) = viewer.diff(limb(), limb(**edit)).changes
    assert change.changed_bones == bones
    assert change.detail.startswith("tip moved")
    assert change.detail.endswith(f" of {', '.join(bones)} changed")


def stage(space=METRES, *, forward="+x", metadata=None):
    builder = ModelBuilder("stage", space=space)
    geometry = Geometry(SQUARE, normals=[(0, 0.6, 0.8)] * 4)
    mesh = builder.add_mesh("floor", [Primitive(geometry, FACES.ravel(), builder.add_material(RED))])
    builder.add_node("floor", mesh=mesh, translation=(1, 2, 3))
    lamp = builder.add_light(Light(kind="spot", color=(1.0, 0.5, 0.5), range=50.0, forward=forward))
    lens = builder.add_camera(Lens(orthographic=True, half_height=4.0, forward="+z"))
    builder.add_node("boom", 0, light=lamp, camera=lens, rotation=turn((1, 0, 0), 30))
    builder.add_clip("dim", [Track(lamp, "intensity", [0, 1], [[1], [0.5]], owner="light")])
    if metadata:
        owner = Reference("materials", 0)
        builder.carried = Carried((Attachment(owner, ("extensions", "KHR_xmp_json_ld"), metadata),), {owner: 0})
    return builder.build()


@pytest.mark.parametrize("space", [Space(), Space("+z", "-y", metres_per_unit=0.01), Space(left_handed=True)])
def test_the_nodes_that_an_export_adds_are_seen_through(space, tmp_path):
    for forward in ("+x", "-x"):
        viewer.export_glb(stage(space, forward=forward), tmp_path / f"{forward}.glb")
    export, turned = viewer.load(tmp_path / "+x.glb"), viewer.load(tmp_path / "-x.glb")
    assert details(stage(space), export) == details(export, stage(space)) == []
    assert details(stage(space), turned) == ["turned 180°"]
    assert details(export, turned)


def test_carried_data():
    (change,) = viewer.diff(stage(metadata={"packet": 1}), stage(metadata={"packet": 0})).changes
    assert (change.kind, change.name) == ("data-changed", "red")
    assert change.detail == "extensions.KHR_xmp_json_ld changed"


@pytest.mark.parametrize("layout", ["in one place", "grown", "shaken"])
def test_pairing_renamed_siblings_is_not_quadratic(layout, monkeypatch):
    def family(count, prefix):
        builder, random = ModelBuilder("family"), np.random.default_rng(0)
        builder.add_node(prefix)
        places = random.random((count, 3)) * (layout != "in one place")
        if prefix == "b":
            places = 1.5 * places + (layout == "shaken") * random.normal(0, 0.002, (count, 3))
        for number, place in enumerate(places):
            builder.add_node(f"{number}{prefix}", 0, translation=place)
        return builder.build()

    tried = []
    for name in ("_in_place", "_of_a_size"):

        def counting(self, old, rows, test=getattr(matching._Matcher, name)):  # noqa: B008
            tried.append(len(rows))
            return test(self, old, rows)

        monkeypatch.setattr(matching._Matcher, name, counting)
    count = 5000 if layout == "in one place" else 1500
    changes = viewer.diff(family(count, "a"), family(count, "b")).changes
    right = sum(change.detail == f"now {change.name[:-1]}b" for change in changes)
    assert 0 < sum(tried) < 300 * count
    assert not [change for change in changes if change.kind in ("node-added", "node-removed")]
    assert right > (0.9 * count if layout == "shaken" else count)
