import numpy as np
import pytest

import viewer
from tests.support.scenes import BACK, CORNERS, FRONT, INDICES
from viewer.app.viewport.picking import mesh_hit


def test_a_click_finds_the_nearest_corner_of_what_shows_there():
    """Two squares, one just behind the other, each on a bone of its own."""
    builder = viewer.ModelBuilder()
    skin = builder.add_skin("skin", [builder.add_node("near"), builder.add_node("far")])
    points = np.concatenate([CORNERS, CORNERS - (0, 0, 0.1)])
    geometry = viewer.Geometry(points, joints=[[0]] * 4 + [[1]] * 4, weights=np.ones((8, 1)))
    mesh = builder.add_mesh("squares", [viewer.Primitive(geometry, [*INDICES, *(INDICES + 4)])])
    builder.add_node("squares", mesh=mesh, skin=skin)
    scene = viewer.Scene()
    instance = scene.add(builder.build()).instance

    def click(camera, *pointer):
        view = camera.resolve((100, 100), instance.space, instance.bounds())
        found = mesh_hit(scene, *view.ray(pointer))
        return found and found.vertex.number

    assert (click(FRONT, 70, 32), click(BACK, 70, 32), click(FRONT, 90, 10)) == (2, 7, None)
    instance.hidden_bones = ["near"]
    assert click(FRONT, 70, 32) == 6


def test_the_nearest_object_that_is_shown_is_picked():
    scene, offset = viewer.Scene(), np.eye(4)
    offset[3, 2] = 3
    scene.add(viewer.shapes.box(2))
    ball = scene.add(viewer.shapes.sphere(0.5), offset=offset)
    ray = np.array([0.01, 0.02, 10]), np.array([0.0, 0, -1])
    assert mesh_hit(scene, *ray)[:2] == (pytest.approx(6.5, abs=0.01), "sphere")
    ball.visible = False
    assert mesh_hit(scene, *ray)[:2] == (pytest.approx(9), "box")
