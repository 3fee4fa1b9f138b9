import numpy as np
import pytest

from tests.support.scenes import CORNERS, FRONT, INDICES, unlit
from tests.support.sheets import sheet
from viewer import Geometry, ModelBuilder, ModelInstance, MorphTarget, Primitive
from viewer.gpu.device.context import headless
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.device.target import RenderTarget
from viewer.gpu.passes.render_passes import RenderPasses
from viewer.model.scene_graph import DetailLevel


@pytest.fixture(scope="module")
def heavy():
    """A white square that a joint and a morph can move, with a small red one before its middle."""
    builder = ModelBuilder()
    positions, indices = sheet(400)
    lanes, raised = np.zeros((len(positions), 1)), MorphTarget(np.broadcast_to((0, 1, 0), positions.shape))
    geometry = Geometry(positions, joints=lanes.astype(int), weights=lanes + 1, morphs=[raised])
    skin = builder.add_skin("skin", [builder.add_node("joint")], [np.eye(4)])
    white, red = builder.add_material(unlit(1, 1, 1)), builder.add_material(unlit(1, 0, 0))
    builder.add_node("sheet", mesh=builder.add_mesh("sheet", [Primitive(geometry, indices, white)]), skin=skin)
    badge = builder.add_mesh("badge", [Primitive(Geometry(CORNERS / 8), INDICES, red)])
    builder.add_node("badge", mesh=badge, translation=(0, 0, 0.01))
    return builder.build()


def rendered(instance, *, interactive, moving):
    """The picture, how many triangles it took, and whether it says that it is a proxy."""
    with headless as ctx:
        device, target = RenderDevice(ctx, interactive=interactive), RenderTarget(ctx, (96, 96))
        device.proxy_lod = interactive  # on any driver
        view = FRONT.resolve(target.size, instance.space, instance.bounds())
        picture = RenderPasses(device, target.framebuffer, instance, view, moving=moving)
        with ctx.query(primitives=True) as query:
            picture.render()
        result = target.read(), query.primitives, picture.simplified
        device.release()
        target.release()
    return result


def test_a_heavy_model_in_motion_is_simplified_and_deforms_as_ever(heavy):
    instance = ModelInstance(heavy)
    instance.override("joint", translation=(1, 0, 0))
    instance.set_morph("sheet", 0, 1.0)
    picture, triangles, simplified = rendered(instance, interactive=True, moving=True)
    assert simplified and triangles < 150_000
    expected = np.zeros((96, 96, 4))
    expected[:48, 48:] = 255
    expected[45:51, 45:51] = 255, 0, 0, 255
    assert (picture == expected).all()


@pytest.mark.parametrize("interactive, moving", [(True, False), (False, True)])
def test_at_rest_or_headless_it_is_whole(heavy, interactive, moving):
    assert rendered(ModelInstance(heavy), interactive=interactive, moving=moving)[1:] == (320_002, False)


def test_a_cloud_is_thinned():
    builder = ModelBuilder()
    points = Primitive(Geometry(np.random.default_rng(1).uniform(-1, 1, (1_000_000, 3)) * (1, 1, 0)), mode="points")
    builder.add_node("cloud", mesh=builder.add_mesh("cloud", [points]))
    picture, count, simplified = rendered(ModelInstance(builder.build()), interactive=True, moving=True)
    assert simplified and count <= 300_000
    assert picture[24:72, 24:72, 3].all()


def test_with_its_heavy_part_hidden_it_is_no_proxy(heavy):
    instance = ModelInstance(heavy)
    instance.set_visible("sheet", False)
    assert rendered(instance, interactive=True, moving=True)[1:] == (2, False)


def test_a_light_detail_level_of_a_heavy_model_is_whole():
    builder = ModelBuilder()
    for cells in (400, 300):
        positions, indices = sheet(cells)
        mesh = builder.add_mesh("sheet", [Primitive(Geometry(positions), indices)])
        builder.add_node("sheet", mesh=mesh, level=builder.add_level(DetailLevel(f"{cells} a side")))
    instance = ModelInstance(builder.build())
    assert rendered(instance, interactive=True, moving=True)[2]
    instance.level = 1
    assert rendered(instance, interactive=True, moving=True)[1:] == (180_000, False)
