"""What an instance chooses apart from its clip, and what else a clip can drive."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import viewer
from tests.support.rigs import TRIANGLE, codes, one_mesh
from viewer import Geometry, Lens, Light, Material, ModelInstance, MorphChannel, MorphTarget, Primitive, Track
from viewer.animation.instance import overrides_of


def test_a_held_morph_and_a_hidden_mesh_outlast_a_seek_and_can_be_handed_back():
    builder = viewer.ModelBuilder()
    geometry = Geometry(TRIANGLE, morphs=[MorphTarget(np.tile([0, 0, 1], (3, 1)))])
    builder.add_node("face", mesh=builder.add_mesh("face", [Primitive(geometry)], [MorphChannel("smile")]))
    builder.add_clip("grin", [Track(0, "weights", [0, 1], [0, 1])])
    instance = ModelInstance(builder.build())
    instance.set_morph("face", "smile", -2)
    instance.set_visible("face", False)
    instance.seek("grin", 0.5)
    assert (instance.vertices(0)[0, 2], overrides_of(instance).weights()[0], len(instance.triangles())) == (-2, -2, 0)
    instance.set_morph("face", "smile", None)
    instance.set_visible("face", None)
    assert instance.triangles()[0, 0, 2] == 0.5
    with pytest.raises(KeyError, match="nearest: 'smile'"):
        instance.set_morph("face", "smiel", 1)


def test_copies_go_through_their_own_matrix_and_then_the_node():
    copies = np.tile(np.eye(4), (2, 1, 1))
    copies[1, 3, 0] = 5
    instance = ModelInstance(one_mesh(copies=copies, scale=(2, 2, 2)).build())
    assert instance.model.triangle_count == 2
    assert_allclose(instance.triangles(), [2 * TRIANGLE, 2 * TRIANGLE + np.array([10, 0, 0])])
    assert_allclose(instance.bounds(), [[0, 0, 0], [12, 2, 0]])
    assert codes(one_mesh(copies=copies * np.nan).build()) == {"copies-dropped"}


def test_a_variant_replaces_the_materials_that_it_names():
    builder = one_mesh(Primitive(Geometry(TRIANGLE), material=0, variants={1: 1}))
    for name in ("red", "blue"):
        builder.add_material(Material(name))
        builder.add_variant(name)
    instance = ModelInstance(builder.build())
    for variant, material in ((None, 0), ("red", 0), ("blue", 1)):
        instance.variant = variant
        assert instance.model.meshes[0].parts[0].material_in(instance.variant) == material


def test_tracks_drive_textures_lights_and_cameras():
    builder = one_mesh(camera=0, light=0)
    builder.add_material(Material(textures={"normal": viewer.Texture(viewer.Image("bumps", None))}))
    builder.add_light(Light("lamp"))
    builder.add_camera(Lens("eye"))
    tracks = [
        Track(0, "normal.offset", [0, 1], [[0, 0], [2, 4]], owner="material"),
        Track(0, "emissive.offset", [0], [[0, 0]], owner="material"),
        Track(0, "intensity", [0, 1], [0, 8], owner="light"),
        Track(0, "fov", [0, 1], [1, 2], owner="camera"),
    ]
    builder.add_clip("all", tracks)
    instance = ModelInstance(builder.build())
    instance.seek(0, 0.5)
    assert instance.material(0).textures["normal"].offset == (1, 2)
    assert (instance.light("lamp").intensity, instance.camera("eye").fov) == (4, 1.5)
    assert codes(instance.model) == {"track-dropped"}


def test_impossible_cameras_and_lights_are_repaired():
    builder = one_mesh(light=4)
    builder.add_camera(Lens(fov=0))
    builder.add_light(Light(kind="area"))
    assert codes(builder.build()) == {"camera-repaired", "light-repaired", "light-missing"}


def test_only_the_chosen_detail_level_is_drawn():
    builder = one_mesh(level=0)
    builder.add_node("far", mesh=0, translation=(5, 0, 0), level=1)
    for name, distance in (("near", 0), ("far", 10), ("gone", 5)):
        builder.add_level(viewer.DetailLevel(name, distance))
    instance = ModelInstance(builder.build())
    assert [level.distance for level in instance.model.levels] == [0, 10, 10]
    assert (instance.model.triangle_count, codes(instance.model)) == (1, {"level-repaired"})
    for instance.level, xs in ((0, [0]), ("far", [5]), (2, [])):
        assert instance.triangles()[:, 0, 0].tolist() == xs
