import moderngl
import numpy as np
import pytest

from tests.support.scenes import FRONT, unlit
from tests.support.sheets import sheet
from viewer import Crowd, Geometry, Material, ModelBuilder, ModelInstance, Primitive
from viewer.gpu.context import headless
from viewer.gpu.look import Look
from viewer.gpu.painter import Painter
from viewer.gpu.picture import Picture
from viewer.gpu.target import RenderTarget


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
    thing = make(layers())
    with headless as ctx:
        painter, target, other = Painter(ctx), RenderTarget(ctx, (64, 64)), RenderTarget(ctx, (8, 8))
        view = FRONT.resolve(target.size, thing.space, thing.bounds())
        stats = Picture(painter, target.framebuffer, thing, view, look=Look(mode)).paint()
        at_once = target.read()

        picture, pauses = Picture(painter, target.framebuffer, thing, view, look=Look(mode)), 0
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
        for owned in (painter, target, other):
            owned.release()
