"""Self-shadows and ambient occlusion, on scenes whose pictures follow from their geometry."""

from dataclasses import replace

import moderngl
import numpy as np
import pytest

from tests.support.scenes import CORNERS, FRONT, INDICES, square
from viewer import Camera, Geometry, Look, Material, ModelBuilder, ModelInstance, Primitive, Renderer
from viewer.gpu.device.context import headless
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.device.target import RenderTarget
from viewer.gpu.passes.render_passes import RenderPasses
from viewer.gpu.shading.environment import KEY_DIRECTION
from viewer.model import Space

SIDE = 160
MATT = Material(base_color=(0.5, 0.5, 0.5, 1), specular=0)
SHADOWS, OCCLUSION = Look(self_shadows=True), Look(ambient_occlusion=True)
BOTH = Look(self_shadows=True, ambient_occlusion=True)
WALL, LIFT = CORNERS * 2, 0.9
TILE = CORNERS * 0.25 + (0, 0, LIFT)


@pytest.fixture(scope="module")
def large():
    with Renderer((SIDE, SIDE)) as renderer:
        yield renderer


def quads(*corners, material=MATT):
    builder = ModelBuilder()
    index = builder.add_material(material)
    builder.add_node("all", mesh=builder.add_mesh("all", [Primitive(Geometry(one), INDICES, index) for one in corners]))
    return ModelInstance(builder.build())


def darkening(renderer, subject, look, camera=FRONT):
    plain = replace(look, self_shadows=False, ambient_occlusion=False)
    before, after = (renderer.render(subject, camera, look=one)[..., 1].astype(int) for one in (plain, look))
    return before - after


@pytest.mark.parametrize(
    ("scale", "orthographic", "turn"), [(1, False, 0), (1, True, 0), (1e-4, False, 0), (1e5, True, 0), (1, True, 80)]
)
def test_a_shadow_falls_along_the_key_light(large, scale, orthographic, turn):
    camera = Camera((0, 0, 2 * scale), (0, 0, 0), fov=90, orthographic=orthographic)
    dark = darkening(large, [quads(WALL * scale), quads(TILE * scale)], replace(SHADOWS, light_turn=turn), camera)
    (x, y, z), cos, sin = KEY_DIRECTION, np.cos(np.radians(turn)), np.sin(np.radians(turn))
    fallen = -LIFT * np.array([x * cos + z * sin, -y]) / (z * cos - x * sin)  # rightward and downward
    rows, columns = np.nonzero(dark > dark.max() / 2)
    assert dark.max() > 15
    np.testing.assert_allclose((columns.mean() + 0.5, rows.mean() + 0.5), SIDE / 2 + fallen * SIDE / 4, atol=2)
    assert len(rows) == pytest.approx((0.5 * SIDE / 4) ** 2, rel=0.25)
    assert ((dark > 0.2 * dark.max()) & (dark < 0.8 * dark.max())).sum() > 60  # its edge is soft


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("eye", [(0, 0, 3), (2, 1, 2), (-3, 0, 1), (0, -3, 1), (0.1, 0.1, 0.2)])
def test_a_plane_does_not_darken_itself(large, eye, orthographic):
    camera = Camera(eye, (0, 0, 0), fov=60, orthographic=orthographic)
    assert np.abs(darkening(large, quads(WALL), BOTH, camera)).max() <= 1


@pytest.mark.parametrize("orthographic", [False, True])
def test_a_crease_is_darker_and_a_ridge_is_not(large, orthographic):
    def folded(depth):
        halves = [CORNERS * (1, 2, 0) + (side, 0, 0) for side in (-1, 1)]
        return quads(*(half + np.abs(half[:, :1]) * (0, 0, depth) for half in halves))

    camera = Camera((0, 0, 6), (0, 0, 0), fov=37, orthographic=orthographic)
    dark = darkening(large, folded(1), OCCLUSION, camera)[40:120]
    assert dark[:, 78:82].min() > 10
    assert dark[:, :50].max() <= 1
    assert np.ptp(dark, axis=0).max() <= 3  # no noise along it
    assert darkening(large, folded(-1), OCCLUSION, camera).max() <= 1


def test_a_far_wall_gets_no_halo(large):
    assert darkening(large, quads(WALL, TILE), OCCLUSION).max() <= 1


@pytest.mark.parametrize(
    "fields", [{"casts_shadow": False}, {"alpha_mode": "mask"}, {"alpha_mode": "blend"}, {"transmission": 1}]
)
def test_what_lets_light_through_casts_nothing(large, fields):
    tile = quads(TILE, material=Material(base_color=(1, 1, 1, 0.2), **fields))
    assert darkening(large, [quads(WALL), tile], SHADOWS).max() <= 1


def test_a_face_turned_from_the_light_casts(large):
    assert darkening(large, quads(WALL, TILE[::-1]), SHADOWS).max() > 15


def test_data_is_not_shadowed(large):
    assert not darkening(large, quads(WALL, TILE), replace(BOTH, mode="uv-checker")).any()


def test_nothing_to_draw(large):
    assert not large.render([], FRONT, look=BOTH).any()
    assert not large.render(square(positions=CORNERS * 0), FRONT, look=BOTH).any()


def test_steps_give_the_same_picture_and_the_default_compiles_nothing():
    model = quads(WALL, TILE)
    with headless as ctx:
        device, target = RenderDevice(ctx), RenderTarget(ctx, (400, 400))
        view = FRONT.resolve(target.size, Space(), model.bounds())
        RenderPasses(device, target.framebuffer, model, view).render()
        assert len(device.programs.compiled) == 1
        RenderPasses(device, target.framebuffer, model, view, look=BOTH).render()
        whole, pauses = target.read(), 0
        for _ in RenderPasses(device, target.framebuffer, model, view, look=BOTH).steps(1000):
            target.read()  # other work, which binds another framebuffer
            pauses += 1
        np.testing.assert_array_equal(target.read(), whole)
        assert pauses >= 8  # four bands for each of the two filters
        target.release()
        device.release()


def test_the_mask_goes_with_its_picture():
    model = quads(WALL)
    with headless as ctx:
        device, target, masks = RenderDevice(ctx), RenderTarget(ctx, (8, 8)), []
        for side in (16, 24, 32):
            target.resize((side, side))
            view = FRONT.resolve(target.size, Space(), model.bounds())
            passes = RenderPasses(device, target.framebuffer, model, view, look=BOTH)
            passes.render()
            masks.append(passes.shadow_mask)
        assert isinstance(masks[0].mglo, moderngl.InvalidObject)
        target.release()
        device.release()
        assert all(isinstance(mask.mglo, moderngl.InvalidObject) for mask in masks)


@pytest.mark.parametrize("software", [False, True])
def test_a_moving_picture_has_them_only_on_a_gpu(software):
    model = quads(WALL)
    with headless as ctx:
        device, target = RenderDevice(ctx), RenderTarget(ctx, (8, 8))
        device.software = software
        view = FRONT.resolve(target.size, Space(), model.bounds())
        passes = RenderPasses(device, target.framebuffer, model, view, look=BOTH, moving=True)
        passes.render()
        assert (passes.shadow_mask is None) == software
        target.release()
        device.release()
