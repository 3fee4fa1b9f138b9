import random

import numpy as np
import pytest
from imgui_bundle import imgui

from tests.app.driver import Panels
from viewer.app.ui import imgui_renderer, theme
from viewer.app.ui.imgui_renderer import UiRenderer, draw_texture
from viewer.app.ui.regions import Region
from viewer.gpu.device.context import headless
from viewer.gpu.device.target import RenderTarget

SIZE = (160, 120)  # logical pixels
RED = 0xFF0000FF


class Screen:
    def __init__(self, ctx, io):
        self.io = io
        self.picture = RenderTarget(ctx, (40, 30))
        self.picture.framebuffer.use()
        _ = ctx.error  # moderngl binds the last framebuffer again after making one, even if it has been released
        self.renderer, self.target = UiRenderer(ctx), RenderTarget(ctx, SIZE)

    def frame(self, paint, scale=1):
        """The pixels, top row first."""
        self.io.display_size, self.io.display_framebuffer_scale = SIZE, (scale, scale)
        self.picture.framebuffer.use()
        self.target.resize((round(SIZE[0] * scale), round(SIZE[1] * scale)))
        imgui.new_frame()
        imgui.set_next_window_pos((0, 0))
        imgui.set_next_window_size(SIZE)
        imgui.begin("root", None, imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_background)
        paint()
        imgui.end()
        imgui.render()
        return self.draw()

    def draw(self):
        self.renderer.draw(imgui.get_draw_data(), self.target.framebuffer, self.target.size)
        return self.target.read()[::-1]


@pytest.fixture
def screen():
    with Panels() as panels, headless as ctx:
        yield (made := Screen(ctx, panels.io))
        assert ctx.error == "GL_NO_ERROR"
        for owned in (made.renderer, made.target, made.picture):
            owned.release()


def test_only_a_list_that_has_changed_is_drawn_again(screen):
    def paint(right):
        for name, left, width in (("left", 10, 20), ("right", 90, right)):
            with Region(name, (left, 10, left + 60, 100)):
                imgui.get_window_draw_list().add_rect_filled((left + 20, 30), (left + 20 + width, 40), RED)

    for _ in range(3):
        screen.frame(lambda: paint(20))
    assert screen.renderer.damage == []
    pixels = screen.frame(lambda: paint(10))
    assert screen.renderer.damage == [(110, 30, 130, 40)]
    red = (pixels == (255, 0, 0, 255)).all(axis=2)
    assert red[30:40, 30:50].all() and red[30:40, 110:120].all() and red.sum() == 300


@pytest.mark.parametrize("scale", [1, 2])
def test_within_a_list_only_the_shapes_that_have_changed_are_drawn_again(screen, scale):
    def paint(playhead, tip):
        with Region("plot", (0, 0, *SIZE)):
            canvas = imgui.get_window_draw_list()
            canvas.add_rect_filled((playhead, 20), (playhead + 1, 100), RED)
            for x in range(10, 150, 5):
                canvas.add_rect_filled((x, 50), (x + 2, 52), 0x80FF8000)
            canvas.add_triangle_filled((100, 60), (140, 60), (120, tip), RED)

    for _ in range(3):
        screen.frame(lambda: paint(20, 110), scale)
    screen.frame(lambda: paint(24, 110), scale)
    assert screen.renderer.damage == [tuple(scale * edge for edge in (20, 20, 25, 100))]
    kept = screen.frame(lambda: paint(30, 90), scale)  # two of the triangle's corners stay, but its sides move
    assert len(screen.renderer.damage) == 2
    screen.renderer._shown = []
    assert (screen.draw() == kept).all()


@pytest.mark.parametrize("scale", [1, 1.5])
def test_any_run_of_changes_looks_as_if_all_were_drawn_again(screen, scale):
    chance, regions = random.Random(1), {}

    def paint():
        for name, (left, top, colour, text) in regions.items():
            with Region(name, (left, top, left + 70, top + 50), colour):
                imgui.text_unformatted(text)
                imgui.get_window_draw_list().add_circle((left + 30.3, top + 30.7), 9 * len(text), RED)

    for _ in range(40):
        colour = chance.choice([theme.CLEAR, 0x80FF8000, 0xFF204060])
        regions[chance.choice("abcd")] = (
            chance.randrange(-20, 140),
            chance.randrange(100),
            colour,
            "g" * chance.randrange(4),
        )
        regions.pop(chance.choice("abcdefgh"), None)
        kept = screen.frame(paint, scale)
        screen.renderer._shown = []
        screen.renderer._kept.framebuffer.scissor = (0, 0, *screen.target.size)
        screen.renderer._kept.framebuffer.clear(*theme.vec4(theme.PANEL))
        assert abs(screen.draw().astype(int) - kept).max() <= 1


@pytest.mark.parametrize("copied", [True, False])
def test_a_picture_shows_its_latest_pixels_upright_clipped_and_under_what_follows(screen, copied):
    def paint():
        with Region("view", (20, 10, 50, 100), padding=(0, 0)):
            draw_texture(screen.picture.texture, (15, 20, 55, 50), 1, screen.picture.resolved if copied else None)
            imgui.get_window_draw_list().add_rect_filled((30, 30), (35, 35), RED)

    for seed in range(3):
        texels = np.random.default_rng(seed).integers(256, size=(30, 40, 4), dtype=np.uint8)
        texels[..., 3] = 255
        screen.picture.texture.write(texels)
        pixels = screen.frame(paint)
    expected = np.broadcast_to(pixels[0, 0], pixels.shape).astype(int)
    expected[20:50, 20:50], expected[30:35, 30:35] = texels[:, 5:35], (255, 0, 0, 255)
    assert abs(pixels - expected).max() <= 1


def test_a_card_fills_a_multisampled_window_without_a_blit(screen, monkeypatch):
    """OpenGL 3.3 refuses such a blit unless the formats are identical. Mesa does not."""
    expected = screen.frame(lambda: imgui.get_window_draw_list().add_rect_filled((30, 10), (50, 25), RED))
    assert (expected[10:25, 30:50] == (255, 0, 0, 255)).all()
    monkeypatch.setattr(imgui_renderer, "is_software", lambda _: False)
    monkeypatch.setattr(imgui_renderer.Blitter, "blit", lambda *_, **__: pytest.fail("a blit"))
    with headless as ctx:
        card, window = UiRenderer(ctx), RenderTarget(ctx, SIZE, samples=4)
    card.draw(imgui.get_draw_data(), window.framebuffer, SIZE)
    np.testing.assert_array_equal(window.read()[::-1], expected)
    card.release()
    window.release()
