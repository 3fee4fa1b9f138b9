import math

import numpy as np
import pytest

import viewer
from tests.support.fbx import Scene


def carrying(tmp_path, kind, values):
    scene = Scene()
    scene.quad()
    node = scene.add("Model", "it", kind, to=scene.root)
    scene.add("NodeAttribute", "", kind, values=values, to=node)
    (tmp_path / "model.fbx").write_bytes(scene.binary())
    return viewer.load(tmp_path / "model.fbx")


@pytest.mark.parametrize(
    "values",
    [
        {"ApertureMode": 0, "FieldOfViewY": math.degrees(2 * math.atan(0.5))},
        {"ApertureMode": 1, "FieldOfView": 90.0},
        {"ApertureMode": 2, "FieldOfView": math.degrees(2 * math.atan(0.5))},
        {"ApertureMode": 3, "FocalLength": 25.4},
    ],
)
def test_a_camera_looks_along_x_in_every_aperture_mode(tmp_path, values):
    model = carrying(tmp_path, "Camera", {"FilmWidth": 2.0, "FilmHeight": 1.0, **values})
    camera = viewer.Camera.from_node(viewer.ModelInstance(model), "it")
    assert math.tan(math.radians(camera.fov) / 2) == pytest.approx(0.5)
    assert np.divide(camera.target, np.linalg.norm(camera.target)) == pytest.approx([1, 0, 0])


def test_a_spot_shines_down_with_half_its_angles(tmp_path):
    [light] = carrying(tmp_path, "Light", {"LightType": 2, "InnerAngle": 30.0, "OuterAngle": 60.0}).lights
    assert (light.kind, light.forward) == ("spot", "-y")
    assert (light.inner_cone, light.outer_cone) == pytest.approx((math.pi / 12, math.pi / 6))
