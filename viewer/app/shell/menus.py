"""Menus that hold choices and sliders rather than commands. The menu bar and the viewport's toolbar share them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import get_args

from imgui_bundle import ImVec2, imgui

from viewer.app.files.adding import set_encoding
from viewer.app.shell.commands import all_commands, issue
from viewer.app.state.display import BACKGROUND_NAMES, EXPOSURE_RANGE, LIGHT_TURN_RANGE
from viewer.app.state.document import Document
from viewer.app.state.per_document import per_document
from viewer.app.state.requests import FileDialog, Open, open_chosen
from viewer.app.state.state import State
from viewer.app.tools.instancing.state import Many
from viewer.app.ui import theme, widgets
from viewer.app.ui.theme import Icon
from viewer.compose.levels import level_triangles
from viewer.gpu.look import MODES, Mode
from viewer.model import RenderModel
from viewer.model.name_matching import labels
from viewer.model.scene_graph import Axis
from viewer.scene.evaluation import camera_labels
from viewer.words import counted

SPACING = ImVec2(10, 9)
KEY_GAP = " " * 6

_MODE_LABELS = {
    "bone-colors": "Bone colours",
    "influences": "Influence count",
    "cap-distance": "Engine preview",
    "uv-checker": "UV checker",
    "vertex-colors": "Vertex colours",
    "base-color": "Base colour",
}
_ENCODINGS = {
    None: "Automatic",
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "gbk": "Simplified Chinese (GBK)",
    "cp950": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "cp949": "Korean (Windows-949)",
}
_GROUP_STARTS: tuple[Mode, ...] = ("weights", "base-color")
_WIDTH = 240.0
_WIDEST_ROW = 320.0
_RECENT_WIDTH = 440.0
_SLIDER_LEFT = 76.0
_MOST_ROWS = 14  # a longer list scrolls, and gets a filter


def mode_label(mode: Mode) -> str:
    return _MODE_LABELS.get(mode) or mode.replace("-", " ").capitalize()


@contextmanager
def submenu(name: str, label: str, *, enabled: bool = True) -> Iterator[bool]:
    """Yields whether it is open. Marked as "menu:NAME"."""
    opened = imgui.begin_menu(label, enabled)
    if not opened:
        widgets.mark(f"menu:{name}")
    yield opened
    if opened:
        imgui.end_menu()
        widgets.mark(f"menu:{name}")


def command_item(state: State, name: str) -> None:
    command = all_commands()[name]
    checked = command.checked is not None and command.checked(state)
    if imgui.menu_item(command.label + KEY_GAP, command.shortcut, checked, command.enabled(state))[0]:
        issue(state, name)
    widgets.mark(f"item:{name}")


def _item(name: str, label: str, checked: bool = False, width: float = 0.0) -> bool:
    """A row, marked as `name`, whose label may come from a file."""
    corner = imgui.get_cursor_screen_pos()
    width = width or min(widgets.text_width(label), _WIDEST_ROW) + 44
    imgui.dummy((width, 0))
    imgui.set_cursor_screen_pos(corner)
    clicked = imgui.menu_item(f"##{name}", "", checked)[0]
    widgets.mark(name)
    if widgets.paint_text(corner.x, corner.y, label, width=width - 24):
        widgets.tooltip(label)
    return clicked


def _slider(name: str, label: str, value: float, limits: tuple[float, float], form: str) -> float:
    left = imgui.get_cursor_pos_x()
    imgui.align_text_to_frame_padding()
    widgets.text(label, width=_SLIDER_LEFT)
    imgui.same_line(left + _SLIDER_LEFT)
    imgui.set_next_item_width(_WIDTH - _SLIDER_LEFT)
    changed, dragged = imgui.slider_float(f"##{name}", value, *limits, form, imgui.SliderFlags_.always_clamp)
    widgets.mark(f"slider:{name}")
    widgets.tooltip("Right-click to reset; Ctrl+click to type")
    if imgui.is_item_clicked(imgui.MouseButton_.right):
        return 0.0
    return round(dragged, 2) + 0.0 if changed else value


def draw_shading(state: State) -> None:
    for mode in MODES:
        if mode in _GROUP_STARTS:
            imgui.separator()
        if _item(f"mode:{mode}", mode_label(mode), mode == state.display.mode):
            state.display.mode = mode


def draw_lighting(state: State) -> None:
    display = state.display
    display.exposure = _slider("exposure", "Exposure", display.exposure, EXPOSURE_RANGE, "%+.1f stops")
    display.light_turn = _slider("light_turn", "Turn", display.light_turn, LIGHT_TURN_RANGE, "%.0f°")
    imgui.separator()
    if _item("environment:studio", "Studio", state.environment is None):
        state.environment = None
    if state.environment is not None:
        _item("environment:file", state.environment.path.name, checked=True)
    if _item("environment:open", "Open an .hdr…"):
        folder = state.environment.path.parent if state.environment else None
        pictures = ("Radiance pictures", "*.hdr *.HDR")
        state.window_requests.append(FileDialog("Open an .hdr panorama", open_chosen, "file", pictures, folder))
    imgui.separator()
    has_lights = state.document is not None and len(state.document.model.lights) > 0
    if has_lights and _item("item:scene_lights", "The model's own lights", display.scene_lights):
        display.scene_lights = not display.scene_lights
    if state.environment is None and _item("item:self_shadows", "Self-shadows", display.self_shadows):
        display.self_shadows = not display.self_shadows
    if _item("item:ambient_occlusion", "Ambient occlusion", display.ambient_occlusion):
        display.ambient_occlusion = not display.ambient_occlusion
    if _item("item:ground_shadow", "Ground shadow", display.shadow):
        issue(state, "shadow")
    with submenu("background", "Background") as opened:
        for name in BACKGROUND_NAMES if opened else ():
            if _item(f"background:{name}", name.capitalize(), name == display.background):
                display.background = name


def _draw_up_axes(state: State, document: Document) -> None:
    if _item("up:file", f"As in the file ({document.own_space.up.upper()})", document.up is None):
        state.change(up=None)
    imgui.separator()
    for axis in get_args(Axis):
        if _item(f"up:{axis}", axis.upper(), axis == document.up):
            state.change(up=axis)


@dataclass(frozen=True)
class Choice:
    """Something of which a file offers several. A chosen row of None is the default, which heads the list."""

    name: str
    icon: str
    default: str
    rows: Sequence[str]
    chosen: int | None
    choose: Callable[[int | None], None]

    @property
    def current(self) -> str:
        return self.label(self.chosen)

    def label(self, row: int | None) -> str:
        return self.default if row is None else self.rows[row] or f"{self.name.capitalize()} {row}"


@per_document
def _level_labels(model: RenderModel) -> list[str]:
    counts = (level_triangles(model, index) for index in range(len(model.levels)))
    return [f"{level.name} · {counted(count, 'triangle')}" for level, count in zip(model.levels, counts, strict=True)]


def choices(state: State) -> list[Choice]:
    """The first object's cameras, and the subject's variants and detail levels."""
    if (document := state.document) is None or (main := state.main) is None:
        return []
    model, cameras, first = document.model, camera_labels(main.model) if main.cameras else None, document is main

    def choose_camera(row: int | None) -> None:
        state.camera = replace(state.camera, through=None if row is None or cameras is None else cameras[row])

    def choose_variant(row: int | None) -> None:
        state.change(variant=None if row is None else labels(model.variants)[row])

    def choose_level(row: int | None) -> None:
        if first:
            state.display.level_by_distance = row is None
        state.change(level=None if row is None else labels(model.levels)[row])

    levels = _level_labels(document) if state.of(Many).kind == "one" else []
    automatic = f"By distance · {levels[document.instance.level]}" if levels and first else "Fullest"
    level = None if first and state.display.level_by_distance else document.instance.level
    camera = None if cameras is None or state.camera.through is None else cameras.find(state.camera.through)
    views, variants = (
        [main.model.nodes[node].name for node in main.cameras],
        [variant.name for variant in model.variants],
    )
    offered = (
        Choice("camera", Icon.CAMERA, "Free camera", views, camera, choose_camera),
        Choice("variant", Icon.PALETTE, "Default materials", variants, document.instance.variant, choose_variant),
        Choice("detail", Icon.SCENE, automatic, levels, level, choose_level),
    )
    return [choice for choice in offered if choice.rows]


def draw_choice(state: State, choice: Choice) -> None:
    rows: list[int | None] = [None, *range(len(choice.rows))]
    if len(rows) <= _MOST_ROWS:
        _draw_rows(choice, rows)
        return
    text = "" if imgui.is_window_appearing() else state.menu_filter
    state.menu_filter = widgets.filter_field(f"{choice.name}:filter", text, _WIDTH + 40)
    wanted = state.menu_filter.casefold()
    if wanted:
        rows = [row for row in rows if wanted in choice.label(row).casefold()]
    imgui.begin_child("rows", (_WIDTH + 40, _MOST_ROWS * (theme.FONT_SIZE + SPACING.y)))
    clipper, chosen = imgui.ListClipper(), False
    clipper.begin(len(rows))
    while clipper.step():
        chosen |= _draw_rows(choice, rows[clipper.display_start : clipper.display_end], _WIDTH + 20)
    imgui.end_child()
    if chosen:
        imgui.close_current_popup()


def _draw_rows(choice: Choice, rows: Sequence[int | None], width: float = 0.0) -> bool:
    """Returns whether one was chosen."""
    chosen = False
    for row in rows:
        if _item(f"{choice.name}:{'default' if row is None else row}", choice.label(row), row == choice.chosen, width):
            choice.choose(row)
            chosen = True
    return chosen


def draw_view_submenus(state: State) -> None:
    imgui.separator()
    for name, draw in (("shading", draw_shading), ("lighting", draw_lighting)):
        with submenu(name, name.capitalize()) as opened:
            if opened:
                draw(state)
    with submenu("up", "Up axis", enabled=state.document is not None) as opened:
        if opened and state.document is not None:
            _draw_up_axes(state, state.document)
    for choice in choices(state):
        with submenu(choice.name, choice.name.capitalize()) as opened:
            if opened:
                draw_choice(state, choice)


def draw_encoding_submenu(state: State) -> None:
    with submenu("encoding", "Text encoding") as opened:
        current = state.subject.source.encoding if state.document else state.encoding
        for encoding in dict.fromkeys([*_ENCODINGS, current]) if opened else ():
            if _item(f"encoding:{encoding}", _ENCODINGS.get(encoding, str(encoding)), encoding == current):
                set_encoding(state, encoding)


def draw_recent_submenu(state: State) -> None:
    with submenu("recent", "Open recent", enabled=bool(state.recent)) as opened:
        if not opened:
            return
        for index, path in enumerate(state.recent):
            corner = imgui.get_cursor_screen_pos()
            if _item(f"recent:{index}", path.name, width=_RECENT_WIDTH):
                state.window_requests.append(Open(path))
            used = widgets.text_width(path.name) + theme.PADDING
            if used < _RECENT_WIDTH - 40:
                widgets.paint_text(corner.x + used, corner.y, str(path.parent), theme.DIM, _RECENT_WIDTH - used)
                widgets.tooltip(str(path))
        imgui.separator()
        if _item("recent:clear", "Clear the list"):
            state.recent = []
