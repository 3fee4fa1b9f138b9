import numpy as np
import pytest

from tests.support.stick_figure import CHEST, HEAD, HIPS, stick_figure
from viewer.animation import ModelInstance
from viewer.gpu import Camera
from viewer.gpu.overlays import Backdrop, Bones, Grid
from viewer.gpu.overlays.bones import OVER_MESH
from viewer.model import ModelBuilder, Space

# Seen from the front, 96 pixels span 2.4 units: 40 pixels to one.
FRONT = Camera((0, 1, 1.2), (0, 1, 0), fov=90, orthographic=True)
HEAD_PIXEL, NECK_PIXEL, SPINE_PIXEL, SHIN_PIXEL = (8, 48), (18, 48), (42, 48), (58, 51)


def bones_picture(renderer, model, camera=FRONT, **options):
    instance = ModelInstance(model)
    return renderer.render(instance, camera, overlays=[Bones(instance, **options)]).astype(int)


def is_orange(pixel):
    return pixel[0] > pixel[2] + 40 and pixel[3] > 200


def test_the_backdrop_is_an_opaque_dithered_gradient(renderer):
    picture = renderer.render(ModelInstance(stick_figure()), overlays=[Backdrop()])
    assert picture[0].mean(axis=0) == pytest.approx([0x3A, 0x3F, 0x48, 255], abs=0.5)
    assert picture[-1].mean(axis=0) == pytest.approx([0x24, 0x27, 0x2D, 255], abs=0.5)
    assert np.abs(np.diff(picture[..., 0].mean(axis=1))).max() < 0.6  # bands would step by 1


def test_bones_lie_between_their_joints_and_nowhere_else(renderer):
    picture = bones_picture(renderer, stick_figure())
    for pixel in (HEAD_PIXEL, NECK_PIXEL, SPINE_PIXEL, SHIN_PIXEL):
        red, _, blue, alpha = picture[pixel]
        assert alpha == 255
        assert blue > red + 20
    assert not picture[80, 44:52, 3].any()
    assert not picture[:45, :42, 3].any()


def test_the_selected_bone_alone_is_orange_even_when_the_rest_are_hidden(renderer):
    picture = bones_picture(renderer, stick_figure(), selected=CHEST)
    assert [is_orange(picture[pixel]) for pixel in (NECK_PIXEL, SPINE_PIXEL)] == [True, False]
    picture = bones_picture(renderer, stick_figure(), selected=HEAD, opacity=0)
    assert is_orange(picture[HEAD_PIXEL])
    assert not picture[16:, :, 3].any()


def test_a_hovered_bone_is_brighter(renderer):
    plain, hovered = (bones_picture(renderer, stick_figure(), hovered=node) for node in (None, HIPS))
    assert hovered[30:45, :, 0].max() > plain[30:45, :, 0].max() + 30
    assert (hovered[NECK_PIXEL] == plain[NECK_PIXEL]).all()


@pytest.mark.parametrize(("length", "scale", "widest"), [(2, 1, 6.4), (50, 1, 10), (50, 2, 20)])
def test_width_is_a_share_of_length_up_to_a_limit(renderer, length, scale, widest):
    builder = ModelBuilder()
    builder.add_node("head", translation=(0, 1 - 0.14 * length, 0))  # its waist is in the middle of the view
    builder.add_node("tail", 0, translation=(0, length, 0))
    picture = bones_picture(renderer, builder.build(), scale=scale)
    assert np.count_nonzero(picture[48, :, 3]) == pytest.approx(widest * 2**0.5, abs=1.5)


def test_lone_coincident_and_flattened_joints_show(renderer):
    builder = ModelBuilder()
    builder.add_node("lone", translation=(-0.5, 1, 0))
    builder.add_node("twin", builder.add_node("flat", translation=(0.5, 1, 0), scale=(0, 0, 0)))
    alpha = bones_picture(renderer, builder.build())[48, :, 3]
    assert alpha[[28, 48, 68]].tolist() == [255, 0, 255]


@pytest.mark.parametrize(
    ("scale", "away", "space"),
    [(1e-4, 0, Space()), (1e4, 0, Space()), (1, 1e4, Space()), (1, 0, Space("+z", "-y", left_handed=True))],
)
def test_the_picture_is_the_same_at_any_scale_place_or_up_axis(renderer, scale, away, space):
    def picture(scale, away, space):
        model = stick_figure(scale=scale, space=space, offset=(away + 50, 0, 50))
        instance = ModelInstance(model)
        eye, target = (np.array([[2, 3, 4], [0, 1, 0]]) + np.array([away + 50, 0, 50])) * scale
        camera = Camera(*(point @ space.upright()[:3, :3].T for point in (eye, target)))
        overlays = [Backdrop(), Grid.under(model), Bones(instance)]
        return renderer.render(instance, camera, overlays=overlays).astype(int)

    assert np.abs(picture(scale, away, space) - picture(1, 0, Space())).mean() < 0.1


def test_the_grid_lies_at_the_feet_with_lines_at_whole_units_and_fades(renderer):
    model = stick_figure(offset=(20, 3, 20))
    grid = Grid.under(model).around((20, 4, 20), span=6)
    assert grid.centre == pytest.approx((20, 3, 20))
    above = Camera((20, 9, 20.5), (20, 3, 20.5), fov=90, orthographic=True)  # 8 pixels to a unit
    row = renderer.render(ModelInstance(model), above, overlays=[grid])[48, :, 3]
    assert (row[8::8] > 0).all()
    assert not row[4::8].any()
    assert row[88] < row[56] < 64


@pytest.mark.parametrize("grey", [0x00, 0x30, 0x60, 0x80, 0xA0, 0xC0, 0xFF])
def test_a_bone_stands_out_on_any_grey(renderer, grey):
    builder = ModelBuilder()
    builder.add_node("tail", builder.add_node("head", translation=(0, 0.2, 0)), translation=(0, 1.6, 0))
    instance, surface = ModelInstance(builder.build()), Backdrop(grey * 0x010101, grey * 0x010101)
    picture = renderer.render(instance, FRONT, overlays=[surface, Bones(instance, OVER_MESH)])
    luma = picture[45:70, :, :3] @ [0.2126, 0.7152, 0.0722]
    assert np.abs(luma - grey).max(axis=1).mean() > 45


def test_bones_fade_with_distance_from_the_selection_but_not_from_a_hover(renderer):
    builder = ModelBuilder()
    for node in range(5):
        builder.add_node("joint", node - 1 if node else None, translation=(0, 0.5 if node else 0.01, 0))
    model, rows = builder.build(), [68, 48, 8]  # of the joints 1, 2 and 4
    near, middle, far = bones_picture(renderer, model, selected=0)[rows, 48, 3]
    assert near > middle > 0 and near > far * 1.4 > 0
    assert bones_picture(renderer, model, selected=0, others=(3,))[8, 48, 3] > far * 1.4
    assert (bones_picture(renderer, model, hovered=0)[rows, 48, 3] == 255).all()
