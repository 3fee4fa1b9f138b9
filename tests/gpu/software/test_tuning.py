import numpy as np

import viewer
from viewer.gpu.software.tuning import neighbours_together


def test_triangles_move_up_to_their_neighbours():
    indices = np.array([7, 8, 9, 4, 5, 6, 10, 9, 8, 6, 5, 11], np.uint32)
    assert neighbours_together(indices).tolist() == [7, 8, 9, 10, 9, 8, 4, 5, 6, 6, 5, 11]


def test_every_triangle_is_kept_with_its_winding():
    triangles = np.random.default_rng(1).integers(50, 400, (500, 3)).astype(np.uint32)
    moved = neighbours_together(triangles.ravel())
    assert moved.dtype == np.uint32
    assert sorted(moved.reshape(-1, 3).tolist()) == sorted(triangles.tolist())


def test_the_plain_studio_looks_as_a_barely_adjusted_one():
    instance = viewer.ModelInstance(viewer.shapes.sphere())
    with viewer.Renderer((48, 48), samples=1) as renderer:
        plain = renderer.render(instance).astype(int)
        adjusted = renderer.render(instance, look=viewer.Look(exposure=1e-6, light_turn=1e-6))
    assert np.ptp(plain[plain[..., 3] > 0][:, 0]) > 30
    assert np.abs(plain - adjusted).max() <= 1
