"""The less usual things that a model holds, read back from its export."""

import numpy as np
import pytest

import viewer
from tests.support.rigs import TRIANGLE, one_mesh
from tests.support.round_trip import assert_same_poses
from viewer import Event, Geometry, Image, Material, ModelBuilder, MorphChannel, MorphTarget, Primitive, Texture, Track


@pytest.fixture
def export(tmp_path):
    def run(builder):
        model = builder.build()
        losses = viewer.export_glb(model, tmp_path / "out.glb")
        back = viewer.load(tmp_path / "out.glb")
        assert_same_poses(model, back)
        return back, {loss.code: [place.message for place in loss.places] for loss in losses}

    return run


def coated(material, **streams):
    builder = ModelBuilder("m")
    primitive = Primitive(Geometry(TRIANGLE, **streams), material=builder.add_material(material))
    builder.add_node("node", mesh=builder.add_mesh("mesh", [primitive]))
    return builder


def test_a_morph_of_one_vertex_keeps_its_normals_and_uvs(export):
    builder = ModelBuilder("m")
    target = MorphTarget([(0, 0, 2)], normals=[(1, 0, 0)], uvs=[(0.5, 0)], vertices=[1])
    geometry = Geometry(TRIANGLE, [(0, 0, 1)] * 3, uvs=[TRIANGLE[:, :2]], morphs=[target])
    builder.add_node("node", mesh=builder.add_mesh("mesh", [Primitive(geometry)], [MorphChannel("poke", 0.5)]))
    (morph,) = export(builder)[0].blocks[0].morphs
    row = list(morph.vertices).index(1)
    assert [*morph.positions[row], *morph.normals[row], *morph.uvs[row]] == [0, 0, 2, 1, 0, 0, 0.5, 0]


def test_tangents_and_colours_are_brought_into_range(export):
    streams = {"normals": [(0, 0, 1)] * 3, "tangents": [(3, 0, 0, -1)] * 3, "colors": [(2, 0.5, 0, 1)] * 3}
    vertices = export(coated(Material("m"), **streams))[0].vertices
    assert (vertices.tangents[0].tolist(), vertices.colors[0].tolist()) == ([1, 0, 0, -1], [1, 0.5, 0, 1])


def test_an_additive_texture_looks_the_same_over_black(export):
    pixels = np.array([[(0, 0, 0, 255), (100, 50, 0, 255), (255, 255, 255, 128)]], np.uint8)
    glow = Material("glow", alpha_mode="blend", blend="add", textures={"base_color": Texture(Image("fire", pixels))})
    back, losses = export(coated(glow, uvs=[TRIANGLE[:, :2]]))
    written = back.images[0].pixels().astype(float)
    assert written[0, 0, 3] == 0
    np.testing.assert_allclose(
        written[..., :3] * written[..., 3:] / 255, [[(0, 0, 0), (100, 50, 0), (128,) * 3]], atol=1
    )
    assert losses == {"export-material-changed": ["blends normally, not by 'add'"]}


def test_a_texture_that_slides_still_slides(export):
    water = Material("water", textures={"base_color": Texture(Image("waves", np.full((1, 1, 4), 255, np.uint8)))})
    builder = coated(water, uvs=[TRIANGLE[:, :2]])
    builder.add_clip("flow", [Track(0, "base_color.offset", [0, 1], [(0, 0), (1, 0)], owner="material")])
    instance = viewer.ModelInstance(export(builder)[0])
    instance.seek("flow", 0.25)
    assert instance.material("water").textures["base_color"].offset == pytest.approx((0.25, 0))


def test_a_track_with_no_place_in_gltf_is_reported(export):
    builder = coated(Material("m"))
    builder.add_clip("fade", [Track(0, "shine_strength", [0, 1], [[0], [1]], owner="material")])
    assert export(builder)[1] == {"export-feature-lost": ["no longer drives shine_strength of material m"]}


def test_cubic_keys_past_the_clips_end_are_cut_without_bending_the_curve(export):
    builder = one_mesh()
    keys = [[(0, 0, 0), (0, 0, 0), (5, 0, 0)], [(0, 4, 0), (3, 1, 0), (0, 0, 0)]]
    builder.add_clip("dash", [Track(0, "translation", [0, 2], keys, "cubic")], duration=1.0)
    assert export(builder)[0].clips[0].tracks[0].times.max() == 1


def test_cubic_rotations_stay_cubic(export):
    builder, still = one_mesh(), (0, 0, 0, 0)
    keys = [[still, (0, 0, 0, 1), (0, 0, 1, 0)], [still, (0, 0.6, 0, 0.8), still]]
    builder.add_clip("turn", [Track(0, "rotation", [0, 1], keys, "cubic")])
    assert export(builder)[0].clips[0].tracks[0].interpolation == "cubic"


def test_events_are_noted_and_a_helper_is_named_by_its_role(export):
    builder = one_mesh(visible=False, role="walkmesh")
    builder.add_clip("step", [Track(0, "translation", [0, 1], TRIANGLE[:2])], events=[Event(0.5, "thud")])
    losses = export(builder)[1]
    assert losses.keys() == {"export-events-noted", "export-mesh-omitted"}
    assert losses["export-mesh-omitted"] == ["is never shown (walkmesh)"]
