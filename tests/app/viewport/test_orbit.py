import numpy as np
import pytest

from viewer.gpu.orbit import Orbit
from viewer.model import Space

BOUNDS = np.array([[-1.0, -1, -1], [1, 1, 1]])
SPACES = [Space(), Space("+z", "-y"), Space("+y", "-z", left_handed=True)]


def pixels(orbit, points, space=SPACES[0], orthographic=False):
    """Where the renderer's own camera puts upright points, in a picture of 800 by 600."""
    view = orbit.camera(space, orthographic=orthographic).resolve((800, 600), space, BOUNDS)
    return view.project(np.array(points, float) @ space.upright()[:3, :3].T)[:, :2]


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("seed", range(5))
def test_fitting_centres_points_and_fills_three_quarters_of_the_height(space, seed):
    random = np.random.default_rng(seed)
    points = (random.uniform(-1, 1, (50, 3)) * (0.2, 1, 0.2) + 30) * 10.0 ** random.integers(-4, 5)
    shown = pixels(Orbit().fitted(points, 800 / 600), points, space)
    assert (shown[:, 1].min(), shown[:, 1].max()) == pytest.approx((75, 525))
    assert (shown[:, 0].min() + shown[:, 0].max()) / 2 == pytest.approx(400, abs=15)


def test_a_wide_thing_is_fitted_by_its_width():
    points = np.array([[-5.0, 0, 0], [5, 1, 0]])
    shown = pixels(Orbit().fitted(points, 800 / 600), points)
    assert 20 < shown[0, 0] < 80
    assert 720 < shown[1, 0] < 780


def test_a_single_point_can_be_fitted():
    assert pixels(Orbit().fitted(np.ones((1, 3)), 1.0), [[1, 1, 1]])[0] == pytest.approx([400, 300])


@pytest.mark.parametrize("orthographic", [False, True])
def test_zooming_keeps_what_is_under_the_cursor(orthographic):
    orbit = Orbit((1, 2, 3), 5.0)
    point = orbit.target + orbit.height * (0.25 * orbit.axes[0] - 0.1 * orbit.axes[1])
    zoomed = orbit.zoomed(0.5, (0.25, -0.1))
    assert zoomed.distance == 2.5
    for each in (orbit, zoomed):
        assert pixels(each, [point], orthographic=orthographic)[0] == pytest.approx([550, 360])


def test_panning_drags_the_scene_with_the_pointer():
    assert pixels(Orbit().panned(0.1, 0.2), [[0, 0, 0]])[0] == pytest.approx([460, 180])


def test_turning_stops_straight_above_with_the_front_at_the_bottom():
    top = Orbit(distance=10, yaw=0).turned(0, 500)
    front, side = pixels(top, [[0, 0, 1], [1, 0, 0]]) - (400, 300)
    assert top.eye == pytest.approx([0, 10, 0])
    assert front[1] > 50
    assert side[0] > 50


def test_a_glide_turns_the_short_way_and_zooms_in_proportion():
    half = Orbit(yaw=350, distance=1).towards(Orbit((2, 0, 0), yaw=30, distance=100), 0.5)
    assert (half.yaw, half.distance, *half.target) == pytest.approx((10, 10, 1, 0, 0))
