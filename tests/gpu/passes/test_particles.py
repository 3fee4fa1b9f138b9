import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.support.effects import effect
from viewer import Camera, Geometry, Image, Material, ModelBuilder, ModelInstance, Primitive, Renderer, Texture
from viewer.gpu.overlays import Backdrop

WHITE = Texture(Image("white", np.full((1, 1, 4), 255, np.uint8)))
FRONT, ABOVE = Camera((0, 0, 3), (0, 0, 0)), Camera((0, 3, 0), (0, 0, 0), up=(0, 0, -1))


def middle(instance, camera=FRONT, overlays=()):
    with Renderer((32, 32)) as renderer:
        return renderer.render(instance, camera, overlays=overlays)[16, 16].astype(int)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [({}, (102, 0, 77)), ({"blend": "add"}, (102, 0, 128)), ({"cutout": True}, (0, 0, 128))],
)
def test_blend_modes(fields, expected):
    red = effect(0, release="single", texture=WHITE, color_start=(1, 0, 0), alpha_start=0.4, **fields)
    assert_allclose(middle(red, overlays=[Backdrop(0x000080, 0x000080)])[:3], expected, atol=3)


def test_flip_book_frames_count_across_from_the_top_left():
    cells = np.array([[[255, 0, 0, 255], [0, 255, 0, 255]], [[0, 0, 255, 255], [255, 255, 0, 255]]], np.uint8)
    book = Texture(Image("book", cells), smooth=False, mipmaps=False)
    for frame, cell in enumerate(cells.reshape(4, 4)):
        shown = effect(release="single", texture=book, grid=(2, 2), first_frame=frame, last_frame=frame)
        assert_allclose(middle(shown), cell, atol=1)


@pytest.mark.parametrize(
    ("facing", "seen"),
    [("camera", [1, 1]), ("emitter", [1, 0]), ("ground", [0, 1]), ("upright", [1, 0])],
)
def test_facings(facing, seen):
    shown = effect(release="single", texture=WHITE, facing=facing)
    assert [middle(shown, camera)[3] > 128 for camera in (FRONT, ABOVE)] == seen


def test_additive_parts_add_their_brightness_to_alpha_and_hide_nothing():
    builder = ModelBuilder()
    for depth, color in ((0.1, (1, 0, 0, 1)), (0, (0, 1, 0, 1))):
        glow = builder.add_material(Material(unlit=True, base_color=color, alpha_mode="blend", blend="add"))
        triangle = Geometry(np.array([[-1, -1, depth], [1, -1, depth], [0, 1, depth]]))
        builder.add_node("glow", mesh=builder.add_mesh("glow", [Primitive(triangle, material=glow)]))
    assert_allclose(middle(ModelInstance(builder.build())), (255, 255, 0, 255), atol=1)
    dim = effect(0, release="single", texture=WHITE, blend="add", color_start=(0.216, 0, 0))
    assert_allclose(middle(dim), (255, 0, 0, 128), atol=2)
