"""The lines of a material's inspector that can be changed: its alpha mode and its dyes."""

from imgui_bundle import imgui

from viewer.animation import ModelInstance
from viewer.app.state.state import State
from viewer.app.tools.outliner.details import ALPHA_WORDS, AlphaChoice, dye_colours
from viewer.app.ui import theme, widgets
from viewer.app.ui.widgets import Rectangle
from viewer.model.dyes import Dye
from viewer.model.name_matching import labels

_SWATCH = 20.0
_GAP = 3.0


def draw_choice(state: State, choice: AlphaChoice | Dye, name: str, place: Rectangle, clicked: bool) -> None:
    """The popup of the line at `place`."""
    assert state.document is not None
    if clicked:
        imgui.open_popup(name)
        imgui.set_next_window_pos((place[2], place[3]), pivot=imgui.ImVec2(1, 0))
    imgui.push_style_var(imgui.StyleVar_.window_padding, imgui.ImVec2(theme.PADDING, theme.PADDING))
    opened = imgui.begin_popup(name)
    imgui.pop_style_var()
    if not opened:
        return
    if isinstance(choice, Dye):
        _draw_dye(state, state.document.instance, choice)
    else:
        _draw_alpha(state, state.document.instance, choice.material)
    imgui.end_popup()


def _draw_alpha(state: State, instance: ModelInstance, material: int) -> None:
    own, current = instance.model.materials[material].alpha_mode, instance.material(material).alpha_mode
    for mode, word in ALPHA_WORDS.items():
        clicked, _ = imgui.menu_item(word.capitalize(), "as loaded" if mode == own else "", mode == current)
        widgets.mark(f"alpha:{mode}")
        if clicked:
            state.hold("alpha_modes", {labels(instance.model.materials)[material]: None if mode == own else mode})


def _draw_dye(state: State, instance: ModelInstance, dye: Dye) -> None:
    """It stays open, so that colours can be tried one after another."""
    colours, current = dye_colours(dye), instance.dye(dye.name)
    columns = 16 if len(colours) > 32 else 8
    canvas = imgui.get_window_draw_list()
    imgui.push_style_var(imgui.StyleVar_.item_spacing, imgui.ImVec2(_GAP, _GAP))
    for number, (red, green, blue) in enumerate(colours.tolist()):
        if number % columns:
            imgui.same_line()
        if imgui.invisible_button(f"dye:{number}", (_SWATCH, _SWATCH)):
            state.hold("dyes", {dye.name: number})
        widgets.mark(f"dye:{number}")
        place = widgets.rectangles[f"dye:{number}"]
        canvas.add_rect_filled(place[:2], place[2:], theme.rgb(red << 16 | green << 8 | blue), 3)
        if number == current or imgui.is_item_hovered():
            canvas.add_rect(place[:2], place[2:], theme.ACCENT if number == current else theme.TEXT, 3, thickness=2)
        widgets.tooltip(f"Colour {number}")
    imgui.pop_style_var()
