import numpy as np
import pytest

from viewer.gpu import Camera
from viewer.gpu.look import Look
from viewer.gpu.overlays import BACKGROUNDS, Grid, Sky
from viewer.gpu.shading.environment import Environment
from viewer.model import Space


@pytest.mark.parametrize(("name", "level"), [("black", 0), ("grey", 0x50), ("white", 255)])
def test_a_plain_background_is_one_colour(renderer, name, level):
    assert (renderer.render([], overlays=[BACKGROUNDS[name]]) == (level, level, level, 255)).all()


@pytest.mark.parametrize("backdrop", BACKGROUNDS.values(), ids=BACKGROUNDS)
def test_the_grid_shows_on_every_background(renderer, backdrop):
    camera, grid = Camera((50, 3, 50.1), (50, 0, 50)), Grid(Space(), (50, 0, 50), 5)  # away from the axes
    bare, lined = (renderer.render([], camera, overlays=drawn).astype(int) for drawn in ([backdrop], [backdrop, grid]))
    assert abs(lined - bare).max() >= 10


def test_the_sky_stands_upright_and_follows_the_look(renderer, tmp_path):
    pixels = np.full((2, 4, 4), (0, 0, 0, 129), np.uint8)
    pixels[0, :, 0] = pixels[:, 2:, 1] = 128  # red above, green on the right
    (tmp_path / "sky.hdr").write_bytes(b"#?RADIANCE\n\n-Y 2 +X 4\n" + pixels.tobytes())
    environment = Environment.from_hdr(tmp_path / "sky.hdr")
    plain, turned, dim = (
        renderer.render([], Camera(fov=90), overlays=[Sky(environment, look)])[..., :2]
        for look in (Look(), Look(light_turn=90), Look(exposure=-2))
    )
    assert (plain[::95, ::95] > 160).tolist() == [[[True, False], [True, True]], [[False, False], [False, True]]]
    assert (turned[::95, ::95, 1] > 160).all()  # a quarter turn takes the right round to the back
    assert dim.mean() < 0.7 * plain.mean()

    sky = [Sky(environment, space=Space(up="+z", front="-y"))]
    facing_right = renderer.render([], Camera((0, 0, 0), (1, 0, 0), fov=90, up=(0, 0, 1)), overlays=sky)
    assert (facing_right[::95, ::95, :2] > 160).tolist() == [[[True, True]] * 2, [[False, True]] * 2]
