from dataclasses import replace

import numpy as np
import pytest

from viewer import (
    Combiner,
    Geometry,
    Image,
    Material,
    ModelBuilder,
    ModelError,
    MorphChannel,
    MorphTarget,
    Primitive,
    Space,
    Texture,
)

RED, BLUE = Material("red", base_color=(1, 0, 0, 1)), Material("blue", base_color=(0, 0, 1, 1))
CORNERS = np.eye(3)
LINE = np.outer([0, 10, 20, 30], [1, 0, 0])


def stage(*surfaces, space=None):
    """Each surface is a material, a number of triangles, and "" or the role of a hidden node."""
    builder = ModelBuilder(space=space)
    for material, count, role in surfaces:
        positions = np.concatenate([CORNERS * (1 + step) for step in range(count)])
        colors = np.full((3 * count, 4), 0.5)
        geometry = Geometry(positions, np.full((3 * count, 3), 3**-0.5), uvs=[positions[:, :2]], colors=colors)
        mesh = builder.add_mesh("mesh", [Primitive(geometry, material=builder.add_material(material))])
        builder.add_node("node", mesh=mesh, role=role, visible=not role)
    return builder.build()


def red(count):
    return stage((RED, count, ""))


def test_a_vertex_is_scaled_turned_and_moved_and_takes_the_placements_colour():
    turn = [0, 0, 0.5**0.5, 0.5**0.5]
    colors = [(0, 1, 0, 1), (0, 0, 1, 1)]
    field = Combiner([red(1)], [], LINE[1:3], rotations=[turn] * 2, scales=[(2, 1, 1)] * 2, colors=colors)
    expected = [[(x, 2, 0), (x - 1, 0, 0), (x, 0, 1)] for x in (10, 20)]
    np.testing.assert_allclose(field.triangles(), expected, atol=1e-6)
    model = field.to_model()
    np.testing.assert_allclose(model.vertices.normals[:6], [np.array([-2, 1, 2]) / 3] * 6, atol=1e-6)
    np.testing.assert_array_equal(model.vertices.uv0[:6], np.tile(CORNERS[:, :2], (2, 1)))
    np.testing.assert_array_equal(model.vertices.colors[:6], np.repeat(colors, 3, axis=0))
    assert model.indices[:6].tolist() == list(range(6))


def test_a_mirrored_placement_still_faces_outwards():
    a, b, c = Combiner([red(1)], [], LINE[:1], scales=[(-1, 1, 1)]).triangles()[0]
    np.testing.assert_allclose(np.cross(b - a, c - a), (-1, 1, 1))


def test_negative_hides_past_the_end_is_the_last_and_a_missing_model_is_stage_0s():
    field = Combiner([red(5), None, red(1)], [1, 2], LINE)
    assert field.set_stages([-7, 0, 1, 99]) == 3
    assert field.stages.tolist() == [-1, 0, 1, 2]
    assert len(field.triangles()) == field.triangle_count == 11


def test_a_stage_starts_beyond_its_distance():
    field = Combiner([red(2), red(1)], [10], LINE, hide_distance=20)
    field.update((0, 0, 0))
    assert field.stages.tolist() == [0, 0, 1, -1]
    assert field.update((0, 0, 0)) == 0


@pytest.mark.parametrize(("level", "surfaces"), [(9, 1), (8, 2)])
def test_equal_materials_of_different_files_are_one_surface(level, surfaces):
    def textured(name, level):
        texture = Texture(Image(name, np.full((1, 1, 4), level, np.uint8)))
        return stage((Material(name, textures={"base_color": texture}), 1, ""))

    assert len(Combiner([textured("a", 9), textured("b", level)], [1], LINE).surfaces) == surfaces


def test_surfaces_come_from_every_stage_and_stay():
    field = Combiner([red(1), stage((BLUE, 1, ""))], [1], LINE)
    assert [(s.material.name, s.slot_count) for s in field.surfaces] == [("red", 4), ("blue", 0)]
    field.set_stages([1] * 4)
    assert [(s.material.name, s.slot_count) for s in field.surfaces] == [("red", 0), ("blue", 4)]


def shadow_triangles(field):
    model = field.to_model()
    (part,) = model.meshes["shadow"].parts
    return model.vertices.positions[model.indices[part.rows]].reshape(-1, 3, 3)


def test_surfaces_are_routed_by_whether_they_draw_and_cast():
    shadowless = replace(RED, casts_shadow=False)
    near = stage((shadowless, 1, ""), (RED, 2, ""), (BLUE, 4, "shadow"), (shadowless, 8, "collision"))
    field = Combiner([near, stage((BLUE, 16, "shadow"))], [1], LINE[:1])
    assert [surface.material.casts_shadow for surface in field.surfaces] == [False]
    assert (len(field.triangles()), len(shadow_triangles(field))) == (3, 4)


def test_a_shadow_needs_a_caster_and_a_placement_that_wants_one():
    assert Combiner([red(2)], [], LINE, shadows=[False] * 4).shadow is None
    assert Combiner([stage((replace(RED, casts_shadow=False), 1, "")), red(1)], [1], LINE).shadow is None
    one = Combiner([red(1)], [], LINE, shadows=[False, True, False, False])
    np.testing.assert_array_equal(shadow_triangles(one), [CORNERS + LINE[1]])


def test_no_update_touches_the_shadow():
    field = Combiner([red(3), red(1)], [1], LINE)
    shadow, key, triangles = field.shadow, field.revision, shadow_triangles(field)
    field.set_stages([1, -1, 1, 0])
    assert (field.shadow, field.revision, shadow.revision, len(triangles)) == (shadow, key, 1, 12)
    np.testing.assert_array_equal(shadow_triangles(field), triangles)


def test_stages_are_taken_into_stage_0s_axes_and_unit():
    near = stage((RED, 1, ""), space=Space(metres_per_unit=1))
    far = stage((RED, 1, ""), space=Space(up="+z", front="-y", metres_per_unit=0.01))
    field = Combiner([near, far], [1], LINE[:1])
    field.set_stages([1])
    np.testing.assert_allclose(field.triangles(), [[(0.01, 0, 0), (0, 0, -0.01), (0, 0.01, 0)]], atol=1e-9)


def test_a_reader_of_the_changes_alone_holds_every_placements_triangles():
    random, sizes = np.random.default_rng(1), [7, 5, 2]
    field = Combiner([red(size) for size in sizes], [1, 2], np.zeros((20, 3)))
    surface = field.surfaces[0]
    copy, seen = np.zeros((surface.capacity, 3 * surface.chunk_size), int), 0
    for step in range(200):
        field.set_stages(np.where(random.random(20) < 0.3, random.integers(-1, 3, 20), field.stages))
        if step % 5 < 3 and not 50 < step < 130:
            slots, seen = surface.changed_since(seen), surface.revision
            copy[slots] = surface.indices(slots, field.mirrored)
            held = sorted(a for a, b, _ in copy[: surface.slot_count].reshape(-1, 3).tolist() if a != b)
            shown = [(owner, at) for owner, at in enumerate(field.stages) if at >= 0]
            assert held == [3 * (14 * owner + sum(sizes[:at]) + k) for owner, at in shown for k in range(sizes[at])]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"stages": []}, "stage 0"),
        ({"distances": [2, 1]}, "rising order"),
        ({"distances": [1, np.nan]}, "rising order"),
        ({"distances": [1]}, "need 2 distances"),
        ({"offsets": [1, 2, 3]}, "offsets must have shape"),
        ({"offsets": [[0, 0, np.inf]]}, "finite"),
        ({"rotations": np.zeros((4, 4))}, "all zeros"),
        *(({name: [1]}, f"{name} must have shape") for name in ("rotations", "scales", "colors", "shadows")),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        Combiner(**{"stages": [red(1)] * 3, "distances": [1, 2], "offsets": LINE} | change)


def test_a_result_past_the_limits_is_refused_before_it_is_allocated():
    with pytest.raises(ModelError, match="limit"):
        Combiner([red(1)], [], np.broadcast_to(0.0, (10**11, 3)))


def test_a_mesh_without_normals_stays_flat_beside_one_with_them():
    builder = ModelBuilder()
    bare = Primitive(Geometry([(0, 0, 0), (1, 0, 0), (0, 1, 0)]), material=builder.add_material(RED))
    builder.add_node("bare", mesh=builder.add_mesh("bare", [bare]))
    field = Combiner([red(1), builder.build()], [5], LINE[:2])
    field.update((0, 0, 0))
    np.testing.assert_allclose(field.to_model().vertices.normals[:6], [[3**-0.5] * 3] * 3 + [(0, 0, 1)] * 3, atol=1e-6)


def test_a_stage_keeps_its_morphed_normals_and_a_mirror_flips_its_tangents():
    builder = ModelBuilder()
    target = MorphTarget(np.zeros((3, 3)), normals=[(0, 1, -1)] * 3)
    geometry = Geometry(CORNERS, [(0, 0, 1)] * 3, [(1, 0, 0, 1)] * 3, morphs=[target])
    builder.add_node("node", mesh=builder.add_mesh("mesh", [Primitive(geometry)], [MorphChannel("tilt", 1.0)]))
    vertices = Combiner([builder.build()], [], LINE[:1], scales=[(-2, 1, 1)]).to_model().vertices
    np.testing.assert_allclose([*vertices.normals[0], *vertices.tangents[0]], [0, 1, 0, -1, 0, 0, -1], atol=1e-6)


def test_a_bad_eye_or_stage_changes_nothing():
    field = Combiner([red(2), red(1)], [5], LINE)
    with pytest.raises(ValueError, match="3 finite numbers"):
        field.update((0, np.nan, 0))
    with pytest.raises(ValueError, match="whole numbers"):
        field.set_stages([1, 1, 1, 0.5])
    assert field.stages.tolist() == [0] * 4
