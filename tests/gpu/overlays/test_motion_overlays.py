import numpy as np
import pytest

from tests.support.rigs import one_mesh
from viewer import Camera, Geometry, ModelInstance, Primitive, Track
from viewer.analysis.motion import in_place
from viewer.gpu.overlays import Ghost, OnionSkins, RootPath, Trails

FRONT = Camera((0, 0, 2), (0, 0, 0), fov=90, orthographic=True)  # 24 pixels to a unit


def sliding(time=0.5):
    """A square, 12 pixels wide, that goes from x = -1.5 to 1.5 in 6 steps of 12 pixels."""
    corners = np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]]) / 4
    builder = one_mesh(Primitive(Geometry(corners), [0, 1, 2, 0, 2, 3]))
    builder.add_clip("slide", [Track(0, "translation", [0, 1], [[-1.5, 0, 0], [1.5, 0, 0]])], fps=6)
    instance = ModelInstance(builder.build())
    instance.seek(0, time)
    return instance


def drawn(renderer, overlay, drawables=()):
    return renderer.render(list(drawables), FRONT, overlays=[overlay]).astype(int)


def test_a_trail_has_a_dot_at_each_frame_blue_before_and_green_after(renderer):
    picture = drawn(renderer, Trails(sliding(), (0,)))
    green = picture[46, :, 1] * picture[46, :, 3] / 255  # beside the line, where only dots reach
    assert (green[12:85:12] > 120).all()
    assert (green[18:85:12] < 30).all()
    assert picture[48, 24, :3].argmax() == 2
    assert picture[48, 72, :3].argmax() == 1


def test_a_trail_plays_in_place_with_its_instance():
    instance = sliding()
    instance.adjustment = in_place
    assert np.allclose(Trails(instance, (0,)).points()[1], (-1.5, 0, 0))


def test_the_root_path_lies_on_the_ground(renderer):
    alpha = drawn(renderer, RootPath(sliding(), ground=-1))[..., 3]
    assert alpha[72, 12:84].all()
    assert alpha[50:70, 48].all()
    assert not alpha[:66, :40].any()


def test_a_ghost_is_see_through_and_lies_under_or_over_the_model(renderer):
    instance = sliding()
    alone = drawn(renderer, Ghost(instance, 0xFF0000))
    assert alone[48, 48, :3].tolist() == [255, 0, 0]
    assert 20 < alone[48, 48, 3] < 128
    assert not alone[48, :40, 3].any()
    plain = renderer.render(instance, FRONT)[48, 48]
    assert (drawn(renderer, Ghost(instance, 0xFF0000), [instance])[48, 48] == plain).all()
    assert drawn(renderer, Ghost(instance, 0xFF0000, layer="over"), [instance])[48, 48, 1] < plain[1]


def test_onion_skins_stand_where_the_model_was_and_will_be(renderer):
    instance = sliding()
    row = drawn(renderer, OnionSkins(instance, 2, step=1))[48]
    assert [row[x, :3].argmax() for x in (24, 36, 60, 72)] == [2, 2, 1, 1]
    assert row[36, 3] > row[24, 3] > row[48, 3] == row[12, 3] == 0
    assert instance.time == 0.5


@pytest.mark.parametrize(("wrap", "frames"), [(False, [1]), (True, [5, 1])])
def test_onion_skins_go_round_the_ends_on_request(wrap, frames):
    ghosts = OnionSkins(sliding(0), 1, step=1, wrap=wrap).ghosts()
    assert [ghost.instance.time * 6 for ghost in ghosts] == pytest.approx(frames)
