import numpy as np

import viewer
from tests.support.scenes import BACK, CORNERS, FRONT, INDICES
from viewer.app.tools.weights.vertex_picking import vertex_at
from viewer.app.viewport.context import Projection


def test_a_click_finds_the_nearest_corner_of_what_shows_there():
    """Two squares, one just behind the other, each on a bone of its own."""
    builder = viewer.ModelBuilder()
    skin = builder.add_skin("skin", [builder.add_node("near"), builder.add_node("far")])
    points = np.concatenate([CORNERS, CORNERS - (0, 0, 0.1)])
    geometry = viewer.Geometry(points, joints=[[0]] * 4 + [[1]] * 4, weights=np.ones((8, 1)))
    mesh = builder.add_mesh("squares", [viewer.Primitive(geometry, [*INDICES, *(INDICES + 4)])])
    builder.add_node("squares", mesh=mesh, skin=skin)
    instance = viewer.ModelInstance(builder.build())

    def click(camera, *pointer):
        view = camera.resolve((100, 100), instance.space, instance.bounds())
        found = vertex_at(instance, Projection(view, (0, 0, 100, 100), 1), pointer)
        return found and found.number

    assert (click(FRONT, 70, 32), click(BACK, 70, 32), click(FRONT, 90, 10)) == (2, 7, None)
    instance.hidden_bones = ["near"]
    assert click(FRONT, 70, 32) == 6
