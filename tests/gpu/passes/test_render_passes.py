import gc
import weakref

import moderngl
import numpy as np
import pytest

from tests.support.scenes import FRONT, middle, square, unlit
from tests.support.sheets import sheet
from viewer import Crowd, Geometry, Light, Material, ModelBuilder, ModelInstance, Primitive, Renderer
from viewer.gpu.device.context import headless
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.device.target import RenderTarget
from viewer.gpu.look import Look
from viewer.gpu.overlays import Ghost
from viewer.gpu.passes import render_passes
from viewer.gpu.passes.render_passes import RenderPasses


def layers():
    builder = ModelBuilder()
    positions, indices = sheet(10)
    materials = Material(), unlit(1, 0, 0, 0.5, alpha_mode="blend"), unlit(0, 0, 1, alpha_mode="blend", blend="add")
    for number, material in enumerate(materials):
        mesh = builder.add_mesh("layer", [Primitive(Geometry(positions), indices, builder.add_material(material))])
        builder.add_node("layer", mesh=mesh, translation=np.array([0.3, 0.2, 0.1]) * number)
    return builder.build()


@pytest.mark.parametrize("mode", ["lit", "wireframe"])
@pytest.mark.parametrize("make", [ModelInstance, lambda model: Crowd(model, 2, offsets=[(0, 0, 0), (-1, 0, -1)])])
def test_a_picture_made_in_steps_is_the_same_whatever_happens_between_them(make, mode):
    drawable = make(layers())
    with headless as ctx:
        device, target, other = RenderDevice(ctx), RenderTarget(ctx, (64, 64)), RenderTarget(ctx, (8, 8))
        view = FRONT.resolve(target.size, drawable.space, drawable.bounds())
        stats = RenderPasses(device, target.framebuffer, drawable, view, look=Look(mode)).render()
        at_once = target.read()

        picture, pauses = RenderPasses(device, target.framebuffer, drawable, view, look=Look(mode)), 0
        for _ in picture.steps(250):
            pauses += 1
            assert not ctx.wireframe
            other.framebuffer.use()
            ctx.enable_only(moderngl.CULL_FACE | moderngl.BLEND)
            ctx.blend_func, ctx.cull_face = (moderngl.ZERO, moderngl.ZERO), "front"
            for unit in range(16):
                other.texture.use(unit)
        assert pauses >= 6
        assert at_once.any() and (target.read() == at_once).all()
        assert picture.stats == stats
        for owned in (device, target, other):
            owned.release()


def test_steps_keep_see_through_members_in_order():
    builder = ModelBuilder()
    positions, indices = sheet(10)
    glass = builder.add_material(unlit(1, 1, 1, 0.5, alpha_mode="blend"))
    geometry = Geometry(positions, colors=np.random.default_rng(0).random((len(positions), 3)))
    builder.add_node("pane", mesh=builder.add_mesh("pane", [Primitive(geometry, indices, glass)]))
    crowd = Crowd(builder.build(), 2, offsets=[(0, 0, 0), (0, -1, -1)])
    with headless as ctx:
        device, target = RenderDevice(ctx), RenderTarget(ctx, (64, 64))
        view, pictures = FRONT.resolve(target.size, crowd.space, crowd.bounds()), []
        for indices in (np.inf, 100):
            list(RenderPasses(device, target.framebuffer, crowd, view).steps(indices))
            pictures.append(target.read())
        device.release()
        target.release()
    assert pictures[0].any() and np.array_equal(*pictures)


def test_nothing_that_was_drawn_is_kept_alive(renderer):
    instance = ModelInstance(layers())
    model = weakref.ref(instance.model)
    renderer.render(instance, overlays=[Ghost(instance)])
    del instance
    gc.collect()
    assert model() is None


def test_a_model_of_lamps_alone_lights_another(renderer):
    builder = ModelBuilder()
    builder.add_node("lamp", light=builder.add_light(Light("lamp", "directional", color=(1, 0, 0), intensity=2)))
    wall = square(Material(base_color=(0.3, 0.3, 0.3, 1), metallic=0))
    dark, lit = (
        middle(renderer.render(drawables, FRONT)) for drawables in (wall, [wall, ModelInstance(builder.build())])
    )
    assert lit[0] > dark[0] + 20 and lit[2] == pytest.approx(dark[2], abs=1)


def test_a_pass_added_to_the_list_runs_in_its_place(monkeypatch):
    seen = []

    def probe(picture):
        seen.append(picture.framebuffer.read((48, 48, 1, 1), components=4)[3])
        return ()

    monkeypatch.setattr(render_passes, "PASSES", [probe, *render_passes.PASSES, probe])
    with Renderer((96, 96), samples=1) as plain:
        plain.render(square())
    assert seen == [0, 255]
