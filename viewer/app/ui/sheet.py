"""A card in the middle of the window, above everything else."""

from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import ImVec2, imgui

from viewer.app.ui import theme, widgets
from viewer.app.ui.theme import Icon

_FLAGS = (
    imgui.WindowFlags_.no_decoration
    | imgui.WindowFlags_.no_background
    | imgui.WindowFlags_.no_move
    | imgui.WindowFlags_.always_auto_resize
    | imgui.WindowFlags_.no_saved_settings
)
_WITHIN = imgui.HoveredFlags_.allow_when_blocked_by_active_item | imgui.HoveredFlags_.child_windows
_PADDING = ImVec2(22, 16)
_BUTTON = 26.0
_SHADE = theme.rgb(0x000000, 0.4)


@contextmanager
def sheet(name: str, title: str, width: float) -> Iterator[bool]:
    """Yields whether the sheet should stay: its button and a click outside it close it."""
    imgui.set_next_window_pos(imgui.get_main_viewport().get_center(), imgui.Cond_.always, (0.5, 0.5))
    imgui.push_style_var(imgui.StyleVar_.window_padding, _PADDING)
    imgui.begin(name, None, _FLAGS)
    imgui.pop_style_var()
    widgets.mark_window(name)
    _paint_ground(widgets.rectangles[name])
    with widgets.font(theme.fonts.bold, theme.FONT_SIZE + 3):
        imgui.align_text_to_frame_padding()
        widgets.text(title, width=width - _BUTTON)
    imgui.same_line(_PADDING.x + width - _BUTTON)
    closed = widgets.icon_button(f"{name}:close", Icon.CLOSE, "Close", "Esc", size=_BUTTON)
    inside = imgui.is_window_hovered(_WITHIN)
    yield not (closed or (imgui.is_mouse_clicked(imgui.MouseButton_.left) and not inside))
    imgui.end()


def _paint_ground(card: widgets.Rectangle) -> None:
    """The rest of the window is dimmed, so that the card stands out from panels of its own colour."""
    shapes = imgui.get_window_draw_list()
    shapes.push_clip_rect_full_screen()
    shapes.add_rect_filled((0, 0), imgui.get_io().display_size, _SHADE)
    shapes.add_rect_filled(card[:2], card[2:], theme.BAR, 2 * theme.RADIUS)
    shapes.add_rect(card[:2], card[2:], theme.HOVER, 2 * theme.RADIUS)
    shapes.pop_clip_rect()
