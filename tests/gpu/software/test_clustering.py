import numpy as np
import pytest

from tests.support.sheets import sheet
from viewer.gpu.software.proxy_lod import clustered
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
