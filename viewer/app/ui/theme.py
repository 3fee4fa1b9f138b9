"""Colours, sizes, fonts and icons. Sizes are logical pixels."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import imgui_bundle
from imgui_bundle import ImVec2, ImVec4, imgui

from viewer.app.ui import draw_cache


def rgb(code: int, alpha: float = 1.0) -> int:
    """0xRRGGBB as the packed colour that draw lists and `push_style_color` take."""
    return round(alpha * 255) << 24 | (code & 0xFF) << 16 | code & 0xFF00 | code >> 16


def from_linear(values: Sequence[float]) -> int:
    """Linear red, green and blue as an opaque colour."""
    red, green, blue = (_encoded(min(max(value, 0.0), 1.0)) for value in values[:3])
    return rgb(red << 16 | green << 8 | blue)


def _encoded(linear: float) -> int:
    return round(255 * (12.92 * linear if linear <= 0.0031308 else 1.055 * float(linear ** (1 / 2.4)) - 0.055))


def faded(colour: int, alpha: float) -> int:
    return round(alpha * 255) << 24 | colour & 0xFFFFFF


def vec4(colour: int) -> ImVec4:
    return imgui.color_convert_u32_to_float4(colour)


PANEL = rgb(0x202329)
BAR = rgb(0x191B20)
FIELD = rgb(0x2B2F37)
HOVER = rgb(0x363B45)
DIVIDER = rgb(0x111317)
TEXT = rgb(0xE3E6EB)
DIM = rgb(0x9AA1AD)
FAINT = rgb(0x5C636F)  # disabled things and guide lines
ACCENT = rgb(0x5AA9FF)
WARNING = rgb(0xF2CC60)
ERROR = rgb(0xFF7070)
SELECTION = rgb(0xFFB454)
BONE = rgb(0x9FC4E8)
AXES = (rgb(0xF0686A), rgb(0x8BD05A), rgb(0x5AA9FF))
CLEAR = 0

FONT_SIZE = 14.0
PADDING = 10.0
ROW = 22.0
RADIUS = 4.0


class Icon(StrEnum):
    """Font Awesome 6 glyphs, merged into the text fonts: they can stand in any string."""

    PLAY = "\uf04b"
    PAUSE = "\uf04c"
    START = "\uf049"
    END = "\uf050"
    PREVIOUS_FRAME = "\uf048"
    NEXT_FRAME = "\uf051"
    LOOP = "\uf363"
    REVERSE = "\uf04a"
    CURVES = "\uf201"
    ZOOM_OUT = "\uf010"
    BONE = "\uf5d7"
    MESH = "\uf1b2"
    GRID = "\uf84c"
    FOLLOW = "\uf03d"
    FRAME = "\uf065"
    ORTHOGRAPHIC = "\uf5cb"
    CLIP = "\uf008"
    MIX = "\uf1de"
    LAYER = "\uf24d"
    SIDE_BY_SIDE = "\uf0db"
    TILES = "\uf009"
    PLUS = "\uf067"
    MINUS = "\uf068"
    PERSON = "\uf183"
    FLAG = "\uf024"
    IMAGE = "\uf03e"
    PALETTE = "\uf53f"
    LIGHT = "\uf0eb"
    SHADING = "\uf042"
    SCENE = "\uf5fd"
    CAMERA = "\uf030"
    DROPDOWN = "\uf078"
    EYE = "\uf06e"
    HIDDEN = "\uf070"
    ISOLATE = "\uf140"
    RESET = "\uf0e2"
    MOVE = "\uf0b2"
    ROTATE = "\uf2f1"
    SCALE = "\uf424"
    TRAIL = "\uf55b"
    ONION_SKIN = "\uf6e2"
    MORE = "\uf141"
    SEARCH = "\uf002"
    CLOSE = "\uf00d"
    COPY = "\uf0c5"
    FOLDER = "\uf07c"
    ARCHIVE = "\uf187"
    EMITTER = "\uf06d"
    UP = "\uf077"
    LEFT = "\uf053"
    RIGHT = "\uf054"
    SAVE = "\uf0c7"
    RECORD = "\uf192"
    EDIT = "\uf304"
    DELETE = "\uf2ed"
    PIN = "\uf08d"
    SHARE = "\uf14d"
    APPROVED = "\uf058"
    REDO = "\uf2f9"
    WAITING = "\uf252"
    INFO = "\uf05a"
    WARNING = "\uf071"
    ERROR = "\uf057"


SEVERITIES = {"info": (Icon.INFO, ACCENT), "warning": (Icon.WARNING, WARNING), "error": (Icon.ERROR, ERROR)}


@dataclass
class Fonts:
    text: imgui.ImFont
    bold: imgui.ImFont
    mono: imgui.ImFont


fonts: Fonts  # set by `apply`; use through `widgets.font`
_atlas_texture = 0  # the number of the one that `keep_glyph_sizes` last saw

_FONT_FOLDER = Path(imgui_bundle.__file__).parent / "assets" / "fonts"

_COLOURS = {
    TEXT: "text input_text_cursor",
    DIM: "text_disabled scrollbar_grab_active",
    PANEL: "window_bg",
    BAR: "menu_bar_bg table_header_bg popup_bg",
    FIELD: "frame_bg button separator table_border_light",
    HOVER: "frame_bg_hovered frame_bg_active button_hovered header header_hovered border table_border_strong",
    rgb(0x434A56): "button_active header_active scrollbar_grab",
    FAINT: "scrollbar_grab_hovered tree_lines",
    ACCENT: "check_mark text_link plot_histogram",
    faded(ACCENT, 0.35): "text_selected_bg",
    CLEAR: "child_bg scrollbar_bg border_shadow nav_cursor slider_grab slider_grab_active",
}


def apply() -> None:
    """Give the current ImGui context its fonts and style."""
    global fonts
    draw_cache.fonts_changed()
    fonts = Fonts(
        text=_add_font("Roboto/Roboto-Regular.ttf"),
        bold=_add_font("Roboto/Roboto-Bold.ttf"),
        mono=_add_font("Inconsolata-Medium.ttf"),
    )
    style = imgui.get_style()
    style.font_size_base = FONT_SIZE
    style.window_padding = ImVec2(PADDING, PADDING)
    style.frame_padding = ImVec2(8, (ROW - FONT_SIZE) / 2)
    style.item_spacing = ImVec2(8, 6)
    style.item_inner_spacing = ImVec2(8, 4)
    style.window_border_size = style.child_border_size = 0
    style.window_rounding = style.frame_rounding = style.grab_rounding = RADIUS
    style.popup_rounding = style.scrollbar_rounding = RADIUS
    style.scrollbar_size = 10
    style.disabled_alpha = 0.45
    for colour, names in _COLOURS.items():
        for name in names.split():
            style.set_color_(imgui.Col_[name], vec4(colour))


def keep_glyph_sizes() -> None:
    """Call at the start of each frame, before any text.

    When its atlas fills, ImGui drops unused font sizes and moves the rest. Its FreeType loader still knows the active
    size by its old address, and would bake new glyphs at the wrong size. Starting a new size sets that right.
    """
    global _atlas_texture
    if (texture := imgui.get_io().fonts.tex_data.unique_id) != _atlas_texture:
        _atlas_texture = texture
        for font in (fonts.text, fonts.bold, fonts.mono):
            font.get_font_baked(1 + texture % 8)  # too small to be in use


def _add_font(name: str) -> imgui.ImFont:
    atlas = imgui.get_io().fonts
    font = atlas.add_font_from_file_ttf(str(_FONT_FOLDER / name), FONT_SIZE)
    icons = imgui.ImFontConfig()
    icons.merge_mode = True
    atlas.add_font_from_file_ttf(str(_FONT_FOLDER / "Font_Awesome_6_Free-Solid-900.otf"), FONT_SIZE - 2, icons)
    return font
