import numpy as np
import pytest

from tests.support.scenes import CORNERS, square
from viewer import Camera, Lens, ModelBuilder, ModelInstance, Space, Track
from viewer.maths.arrays import box_corners

BOX = np.array([(-1.0, -1, -1), (1, 1, 1)])


@pytest.mark.parametrize(("orthographic", "x"), [(False, 200), (True, 150)])
def test_points_project_to_pixels_from_the_top_left(orthographic, x):
    view = Camera((0, 0, 2), (0, 0, 0), 90, orthographic=orthographic).resolve((200, 100), Space(), BOX)
    projected = view.project(np.array([(0, 2, 0), (2, 0, 1.0)]))
    np.testing.assert_allclose(projected, [(100, 0, 2), (x, 50, 1)], atol=1e-9)


def test_a_left_handed_space_is_not_shown_mirrored():
    view = Camera((0, 0, -2), (0, 0, 0), 90).resolve((100, 100), Space(left_handed=True), BOX)
    np.testing.assert_allclose(view.project(np.array([(1.0, 1, 0)])), [(75, 25, 2)])


def test_looking_straight_down_puts_the_front_at_the_bottom():
    view = Camera((0, 2, 0), (0, 0, 0), 90).resolve((100, 100), Space(), BOX)
    np.testing.assert_allclose(view.project(np.array([(1.0, 0, 1)])), [(75, 75, 2)])


@pytest.mark.parametrize("space", [Space(), Space("+z", "+y"), Space("+y", "-z", left_handed=True)])
def test_framing_shows_any_box_whole(space):
    random = np.random.default_rng(0)
    for _ in range(40):
        low = random.normal(size=3) * 100
        box = np.array([low, low + 10 ** random.uniform(-3, 3, 3)])
        size = tuple(random.integers(50, 500, 2).tolist())
        view = Camera.framing(box, space, size[0] / size[1]).resolve(size, space, box)
        corners = view.project(box_corners(box))
        assert ((corners > (0, 0, view.near)) & (corners < (*size, view.far))).all()


def test_a_standing_figure_fills_three_quarters_of_the_height():
    box = np.array([(0, 0, 0), (0.01, 0.01, 2)])
    space = Space("+z", "-y")
    view = Camera.framing(box, space, 1).resolve((100, 100), space, box)
    feet, head = view.project(box)[:, 1]
    assert feet - head == pytest.approx(75, abs=1)


@pytest.mark.parametrize(("scale", "offset"), [(1e-4, 0), (1e4, 0), (1, 1e4), (1e-2, 1e7)])
def test_scale_and_distance_do_not_change_the_picture(renderer, scale, offset):
    folded = CORNERS + np.array([(0, 0, 0), (0, 0, 0.5), (0, 0, 0), (0, 0, 0.7)])
    plain = renderer.render(square(positions=folded))
    moved = square(positions=folded, node={"scale": [scale] * 3, "translation": [offset] * 3})
    assert (plain[..., 3] > 0).mean() > 0.2
    assert (np.abs(renderer.render(moved).astype(int) - plain) > 1).mean() < 0.001


@pytest.mark.parametrize(
    ("camera", "word"),
    [(Camera((1, 1, 1), (1, 1, 1)), "differ"), (Camera(fov=0), "fov"), (Camera((0, np.nan, 0)), "position")],
)
def test_an_impossible_camera_is_named(camera, word):
    with pytest.raises(ValueError, match=word):
        camera.resolve((10, 10), Space(), BOX)


def filming(lens, scale=(1, 1, 1)):
    """A crane at (2, 0, 0), turned so that its camera looks along -X. The clip lifts it by 1 and narrows the lens."""
    builder = ModelBuilder()
    builder.add_camera(lens)
    crane = builder.add_node("crane", translation=(2, 0, 0), rotation=(0, 0.5**0.5, 0, 0.5**0.5), scale=scale)
    builder.add_node("eye", parent=crane, camera=0)
    lift = Track(crane, "translation", [0, 1], [[2, 0, 0], [2, 1, 0]])
    builder.add_clip("lift", [lift, Track(0, "fov", [0, 1], [np.pi / 2, 2 * np.arctan(0.5)], owner="camera")])
    return ModelInstance(builder.build())


def seen(instance, point):
    view = Camera.from_node(instance, "eye").resolve((100, 100), Space(), BOX)
    return view.project(np.array([point], float))[0]


@pytest.mark.parametrize("scale", [(1, 1, 1), (0.01, 0.01, 0.01), (-3, 2, 5), (1, 1, 0)])
@pytest.mark.parametrize(
    ("lens", "pixel"), [(Lens(fov=np.pi / 2), (75, 25)), (Lens(orthographic=True, half_height=5), (60, 40))]
)
def test_a_node_looks_along_its_minus_z_whatever_its_scale(lens, pixel, scale):
    np.testing.assert_allclose(seen(filming(lens, scale), (0, 1, -1)), (*pixel, 2), atol=1e-4)


def test_a_node_camera_follows_the_clip_and_the_instance():
    instance = filming(Lens())
    instance.seek("lift", 1)
    instance.world[3, 1] = 10
    np.testing.assert_allclose(seen(instance, (0, 11, -0.5)), (75, 50, 2), atol=1e-4)


def test_a_node_scaled_to_nothing_still_gives_a_view_and_one_without_a_camera_says_so():
    instance = filming(Lens(), (0, 0, 0))
    np.testing.assert_allclose(seen(instance, (2, 0, -3)), (50, 50, 3), atol=1e-4)
    with pytest.raises(ValueError, match="'crane' carries no camera"):
        Camera.from_node(instance, "crane")


@pytest.mark.parametrize(
    ("orthographic", "through", "direction"),
    [(False, (0, 0, 2), np.array([2, 1, -1]) / 6**0.5), (True, (4, 2, 2), (0, 0, -1))],
)
def test_the_ray_through_the_top_right_corner(orthographic, through, direction):
    view = Camera((0, 0, 2), (0, 0, 0), 90, orthographic=orthographic).resolve((200, 100), Space(), BOX)
    origin, ahead = view.ray((200, 0))
    np.testing.assert_allclose(ahead, direction, atol=1e-12)
    np.testing.assert_allclose(np.cross(through - origin, ahead), 0, atol=1e-9)


@pytest.mark.parametrize("orthographic", [False, True])
@pytest.mark.parametrize("space", [Space(), Space("+z", "+y"), Space("+y", "-z", left_handed=True)])
def test_a_ray_reaches_every_point_that_shows_at_its_pixel(space, orthographic):
    random = np.random.default_rng(0)
    for _ in range(20):
        point, eye = random.uniform(-1, 1, 3), random.normal(size=3)
        eye *= (0.1 if orthographic else 5) / np.linalg.norm(eye)  # orthographic views show what is behind the eye
        view = Camera(eye, (0, 0, 0), orthographic=orthographic).resolve((300, 200), space, BOX)
        origin, direction = view.ray(view.project(point[None])[0, :2])
        np.testing.assert_allclose(origin + direction * np.linalg.norm(point - origin), point, atol=1e-9)
