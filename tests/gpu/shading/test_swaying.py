import numpy as np

from tests.support.scenes import FRONT
from tests.support.swaying import hanging, play
from viewer import ModelInstance
from viewer.animation import VertexSpringSolver
from viewer.model import Sway

# The left edge is on no spring at all, so it trails by its whole reach of 0.5. The right edge is pinned.
LOOSE = Sway([51, 0, 0, 51], displacement=0.625, tightness=0, period=0)
ARRIVE = ("translation", [0, 0.1], [(-1, 0, 0), (0, 0, 0)])


def edges(picture, row=48):
    """Where a row starts and stops being covered, in the model's units."""
    covered = np.flatnonzero(picture[row, :, :3].min(axis=1) > 250)
    return covered[0] / 24 - 2, (covered[-1] + 1) / 24 - 2


def arrived(model):
    swayer = VertexSpringSolver(ModelInstance(model))
    play(swayer, 6)
    return swayer


def test_sway_is_drawn_but_not_measured(renderer):
    swayer = arrived(hanging(LOOSE, ARRIVE))
    assert edges(renderer.render(swayer.instance, FRONT)) == (-1.5, 1)
    np.testing.assert_allclose(renderer.triangles(swayer.instance), swayer.instance.triangles(), atol=1e-5)
    swayer.rest()
    assert edges(renderer.render(swayer.instance, FRONT)) == (-1, 1)


def test_instances_sway_apart(renderer):
    model = hanging(LOOSE, ARRIVE)
    resting, settled, swinging = (arrived(model) for _ in range(3))
    resting.rest()
    settled.rest()
    play(settled, 1)
    resting.instance.world[3, 1], settled.instance.world[3, 1] = 2, -2
    picture = renderer.render([resting.instance, settled.instance, swinging.instance], FRONT)
    assert [edges(picture, row) for row in (10, 86, 48)] == [(-1, 1), (-1, 1), (-1.5, 1)]


def test_two_nodes_with_one_mesh_sway_apart(renderer):
    picture = renderer.render(arrived(hanging(LOOSE, ARRIVE, places=[(0, 0, 0), (0, 2, 0)])).instance, FRONT)
    assert [edges(picture, row) for row in (10, 48)] == [(-1, 1), (-1.5, 1)]
