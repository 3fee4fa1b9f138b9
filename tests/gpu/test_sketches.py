import numpy as np
import pytest

from tests.support.scenes import CORNERS, FRONT, INDICES, unlit
from tests.support.sheets import sheet
from viewer import Geometry, ModelBuilder, ModelInstance, MorphTarget, Primitive
from viewer.gpu.context import headless
from viewer.gpu.painter import Painter
from viewer.gpu.picture import Picture
from viewer.gpu.sketches import clustered
from viewer.gpu.target import RenderTarget
from viewer.model import Vertices

POSITIONS, DENSE = sheet(120)


def normals(positions, indices):
    a, b, c = positions[indices.reshape(-1, 3).T]
    return np.cross(b - a, c - a) / 2


@pytest.mark.parametrize("seed", range(4))
def test_a_coarser_mesh_keeps_to_its_allowance_and_covers_the_same_area_the_same_way_up(seed):
    random = np.random.default_rng(seed)
    size, allowance = 10.0 ** random.integers(-4, 5), int(random.integers(5_000, 12_000))
    positions = (POSITIONS + random.uniform(-0.003, 0.003, POSITIONS.shape) * (1, 1, 0)) * size
    (coarse,) = clustered(Vertices(positions.astype(np.float32)), [DENSE], allowance)
    assert allowance / 3 < len(coarse) <= 1.5 * allowance
    areas = normals(positions, coarse)[:, 2]
    assert areas.min() >= 0
    assert areas.sum() == pytest.approx(4 * size**2, rel=0.1)


@pytest.mark.parametrize(
    "stream, one, other",
    [("normals", (0, 0, 1), (0, 0, -1)), ("uv0", (0.1, 0.1), (0.8, 0.1)), ("joints", (0, 1, 0, 0), (1, 0, 0, 0))],
)
def test_two_surfaces_in_one_place_stay_two(stream, one, other):
    count = len(POSITIONS)
    vertices = Vertices(np.tile(POSITIONS, (2, 1)), **{stream: np.repeat([one, other], count, axis=0)})
    (coarse,) = clustered(vertices, [np.concatenate([DENSE, DENSE + count])], 9_000)
    second = (coarse.reshape(-1, 3) >= count).sum(axis=1)
    assert set(second) == {0, 3}
    assert (second == 3).mean() == pytest.approx(0.5)


def test_each_mesh_keeps_to_its_own_vertices():
    count = len(POSITIONS)
    first, second = clustered(Vertices(np.tile(POSITIONS, (2, 1))), [DENSE, DENSE + count], 9_000)
    assert first.max() < count <= second.min()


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


def painted(instance, *, interactive, moving):
    """The picture, how many triangles it took, and whether it says that it is a sketch."""
    with headless as ctx:
        painter, target = Painter(ctx, interactive=interactive), RenderTarget(ctx, (96, 96))
        painter.sketching = interactive  # on any driver
        view = FRONT.resolve(target.size, instance.space, instance.bounds())
        picture = Picture(painter, target.framebuffer, instance, view, moving=moving)
        with ctx.query(primitives=True) as query:
            picture.paint()
        result = target.read(), query.primitives, picture.sketched
        painter.release()
        target.release()
    return result


def test_a_heavy_model_in_motion_is_sketched_and_deforms_as_ever(heavy):
    instance = ModelInstance(heavy)
    instance.override("joint", translation=(1, 0, 0))
    instance.set_morph("sheet", 0, 1.0)
    picture, triangles, sketched = painted(instance, interactive=True, moving=True)
    assert sketched and triangles < 150_000
    expected = np.zeros((96, 96, 4))
    expected[:48, 48:] = 255
    expected[45:51, 45:51] = 255, 0, 0, 255
    assert (picture == expected).all()


@pytest.mark.parametrize("interactive, moving", [(True, False), (False, True)])
def test_at_rest_or_headless_it_is_whole(heavy, interactive, moving):
    assert painted(ModelInstance(heavy), interactive=interactive, moving=moving)[1:] == (320_002, False)


def test_a_cloud_is_thinned():
    builder = ModelBuilder()
    points = Primitive(Geometry(np.random.default_rng(1).uniform(-1, 1, (1_000_000, 3)) * (1, 1, 0)), mode="points")
    builder.add_node("cloud", mesh=builder.add_mesh("cloud", [points]))
    picture, count, sketched = painted(ModelInstance(builder.build()), interactive=True, moving=True)
    assert sketched and count <= 300_000
    assert picture[24:72, 24:72, 3].all()
