"""Our matrices can be handed to pyrr, and pyrr's to us."""

import numpy as np
from numpy.testing import assert_allclose
from pyrr import matrix44, quaternion

import viewer
from viewer.maths import transforms


def test_a_transform_is_pyrrs_scale_then_rotation_then_translation():
    axis, angle, translation, scale = np.array([1.0, 2, 2]) / 3, 0.7, np.array([4.0, 5, 6]), np.array([1.0, 2, 3])
    expected = (
        matrix44.create_from_scale(scale)
        @ matrix44.create_from_axis_rotation(axis, angle)
        @ matrix44.create_from_translation(translation)
    )
    ours = transforms.compose(translation, quaternion.create_from_axis_rotation(axis, angle), scale)
    assert_allclose(ours, expected, atol=1e-12)


def test_a_camera_is_pyrrs_but_draws_upside_down():
    eye, target = np.array([1.0, 2, 5]), np.array([0.0, 1, 0])
    view = viewer.Camera(eye, target, fov=40).resolve((200, 100), viewer.Space(), np.array([[-1.0] * 3, [1.0] * 3]))
    assert_allclose(view.view, matrix44.create_look_at(eye, target, np.array([0.0, 1, 0])), atol=1e-12)
    upright = matrix44.create_perspective_projection(40.0, 2.0, view.near, view.far)
    assert_allclose(view.projection, upright * [1, -1, 1, 1], atol=1e-12)
