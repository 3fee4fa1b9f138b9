import numpy as np
import pytest

from tests.support.sheets import sheet
from viewer.animation import ModelInstance
from viewer.gpu import Camera
from viewer.gpu.device.context import headless
from viewer.gpu.overlays import Grid, GroundShadow
from viewer.gpu.overlays.shadow import ShadowMap
from viewer.gpu.renderer import headless_device
from viewer.gpu.resources.gpu_model import GpuModel
from viewer.model import Geometry, Material, ModelBuilder, Primitive, Space

GROUND = Grid(Space(), (0, 0, 0), 1)
ABOVE = Camera((0, 2, 0), (0, 0, 0), fov=90, up=(0, 0, -1), orthographic=True)  # 24 pixels to a unit


def tile(height=0.0, **material):
    """A level square, one unit wide, that faces up."""
    builder = ModelBuilder("tile")
    corners = np.array([[-1, 0, -1], [-1, 0, 1], [1, 0, 1], [1, 0, -1]]) / 2
    primitive = Primitive(Geometry(corners), [0, 1, 2, 0, 2, 3], builder.add_material(Material("tile", **material)))
    builder.add_node("tile", mesh=builder.add_mesh("tile", [primitive]))
    instance = ModelInstance(builder.build())
    instance.world[3, 1] = height
    return instance


def darkness(renderer, caster, camera=ABOVE, ground=GROUND, turn=0):
    return renderer.render([], camera, overlays=[GroundShadow([caster], ground, turn)])[..., 3] / 255


def middle(picture):
    """Of the darkness, as X and Z."""
    return (np.indices(picture.shape)[::-1] * picture).sum(axis=(1, 2)) / picture.sum() / 24 - 47.5 / 24


def test_a_shadow_lies_under_its_caster_and_is_darkest_at_contact(renderer):
    touching, raised = darkness(renderer, tile()), darkness(renderer, tile(0.6))
    assert (touching > touching.max() / 2).sum() == pytest.approx(24 * 24, rel=0.1)
    assert middle(touching) == pytest.approx([0, 0], abs=0.02)
    assert touching.max() > 2 * raised.max() > 0.3


def test_it_falls_away_from_the_light_and_turns_with_it(renderer):
    x, z = middle(darkness(renderer, tile(1)))
    assert x > 0.1 > -0.1 > z
    assert middle(darkness(renderer, tile(1), turn=90)) == pytest.approx([z, -x], abs=0.02)


@pytest.mark.parametrize("scale", [1e-5, 1e5])
def test_scale_and_up_axis_change_nothing(renderer, scale):
    space, caster = Space(up="+z", front="-y"), tile(0.2)
    expected = darkness(renderer, caster)
    caster.world = caster.world @ np.diag([scale, scale, scale, 1]) @ space.upright().T
    camera = Camera((0, 0, 2 * scale), (0, 0, 0), fov=90, up=(0, 1, 0), orthographic=True)
    assert darkness(renderer, caster, camera, Grid(space, (0, 0, 0), scale)) == pytest.approx(expected, abs=0.03)


def test_what_is_hidden_see_through_cut_out_or_buried_casts_nothing(renderer):
    hidden = tile()
    hidden.set_visible(0, False)
    faint = [tile(alpha_mode=mode, base_color=(1, 1, 1, 0.2)) for mode in ("blend", "mask")]
    for caster in (hidden, *faint, tile(-1)):
        assert not darkness(renderer, caster).any()
    assert darkness(renderer, tile(alpha_mode="blend")).max() > 0.5


def test_it_does_not_show_from_under_the_ground(renderer):
    assert not darkness(renderer, tile(), Camera((0, -2, 1), (0, 0, 0))).any()


def test_it_is_cast_again_for_a_new_pose_but_not_for_a_new_view(renderer):
    caster = tile()
    darkness(renderer, caster)
    with headless as ctx:
        shadow_map = ShadowMap.of(headless_device(ctx))
    before = shadow_map.casts
    darkness(renderer, caster, Camera((1, 2, 3), (0, 0, 0)), GROUND.around((1, 0, 1), 5))
    assert shadow_map.casts == before
    caster.set_visible(0, False)
    assert not darkness(renderer, caster).any()


def test_it_changes_neither_the_model_nor_its_draw_count(renderer):
    caster = tile(0.5)
    plain = renderer.render(caster, ABOVE)
    shadowed = renderer.render(caster, ABOVE, overlays=[GroundShadow([caster], GROUND)])
    assert renderer.stats.draw_calls == 1
    assert (shadowed == plain)[plain[..., 3] == 255].all()
    assert shadowed[..., 3].sum() > plain[..., 3].sum()


def test_a_coarse_shadow_takes_few_triangles_and_looks_the_same(renderer):
    builder, (positions, indices) = ModelBuilder(), sheet(200)
    level = positions[:, [0, 2, 1]] + (0.02, 0, 0.02)  # so that its edges are not those of cells
    builder.add_node("sheet", mesh=builder.add_mesh("sheet", [Primitive(Geometry(level), indices)]))
    caster = ModelInstance(builder.build())
    coarse, exact = (
        renderer.render([], ABOVE, overlays=[GroundShadow([caster], GROUND, coarse=coarse)])[..., 3] / 255
        for coarse in (True, False)
    )
    assert exact.max() > 0.5 and 0 < abs(coarse - exact).sum() < 0.05 * exact.sum()
    with headless as ctx:
        (draw,) = GpuModel.of(headless_device(ctx), caster.model).plan(caster, coarse=True).draws
    assert draw.gpu_part.part.count < np.size(indices) / 8
