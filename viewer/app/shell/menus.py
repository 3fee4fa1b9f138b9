"""Menus as data, and how they are drawn. The menu bar, the viewport's toolbar and Quick find share them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from typing import get_args

from imgui_bundle import ImVec2, imgui

from viewer.app.files.adding import set_encoding
from viewer.app.shell.commands import Command, all_commands, commands_in, issue
from viewer.app.shell.tool import all_tools
from viewer.app.state.display import BACKGROUND_NAMES, EXPOSURE_RANGE, LIGHT_TURN_RANGE
from viewer.app.state.per_document import per_document
from viewer.app.state.requests import FileDialog, Open, open_chosen
from viewer.app.state.state import State
from viewer.app.tools.instancing.state import Many
from viewer.app.ui import forms, theme, widgets
from viewer.app.ui.theme import Icon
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
_DETAILED_WIDTH = 440.0
_SLIDER_LEFT = 76.0
_MOST_ROWS = 14  # a longer list scrolls, and gets a filter


@dataclass(frozen=True)
class Item:
    """A row that is no command, such as one of several options. Its label may come from a file."""

    name: str  # what it is marked as
    label: str
    act: Callable[[], object]
    checked: bool = False
    detail: str = ""  # dim, after the label


@dataclass(frozen=True)
class Slider:
    """For a number of `State.display`, which is 0 by default."""

    attribute: str
    label: str
    limits: tuple[float, float]
    form: str


@dataclass(frozen=True)
class Submenu:
    name: str  # marked as "menu:NAME"
    label: str
    rows: Callable[[], Sequence["Row"]]  # called only while it is open
    enabled: bool = True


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

    def item(self, row: int | None) -> Item:
        name = f"{self.name}:{'default' if row is None else row}"
        return Item(name, self.label(row), partial(self.choose, row), row == self.chosen)


Row = Command | Item | Slider | Submenu | Choice | None  # None is a rule


# What the menus hold.


def rows_of(state: State, menu: str) -> list[Row]:
    """One of `MENUS`."""
    folded = {group: label for tool in all_tools() for group, label in tool.submenus.items()}
    rows: list[Row] = []
    previous = None
    for group, commands in groupby(commands_in(menu), lambda command: command.menu):
        if previous is not None and not (previous in folded and group in folded):
            rows.append(None)
        previous, within = group, partial(_with_tool_rows, state, list(commands))
        rows += [Submenu(group, folded[group], within)] if group in folded else within()
    return rows


def _with_tool_rows(state: State, commands: Iterable[Command]) -> list[Row]:
    below = {name: rows for tool in all_tools() for name, rows in tool.menu_rows.items()}
    rows: list[Row] = []
    for command in commands:
        rows += [command, *(below[command.name](state) if command.name in below else ())]
    return rows


def mode_label(mode: Mode) -> str:
    return _MODE_LABELS.get(mode) or mode.replace("-", " ").capitalize()


def _option(state: State, name: str, label: str, attribute: str, value: object) -> Item:
    """Gives an attribute of the display one of its values."""
    chosen = getattr(state.display, attribute) == value
    return Item(name, label, partial(setattr, state.display, attribute, value), chosen)


def _flag(state: State, label: str, attribute: str) -> Item:
    on = getattr(state.display, attribute)
    return Item(f"item:{attribute}", label, partial(setattr, state.display, attribute, not on), on)


def _shading(state: State) -> list[Row]:
    rows: list[Row] = []
    for mode in MODES:
        if mode in _GROUP_STARTS:
            rows.append(None)
        rows.append(_option(state, f"mode:{mode}", mode_label(mode), "mode", mode))
    return rows


def _lighting(state: State) -> list[Row]:
    panorama = state.environment

    def ask() -> None:
        pictures, folder = ("Radiance pictures", "*.hdr *.HDR"), panorama.path.parent if panorama else None
        state.window_requests.append(FileDialog("Open an .hdr panorama", open_chosen, "file", pictures, folder))

    def backgrounds() -> list[Row]:
        return [_option(state, f"background:{one}", one.capitalize(), "background", one) for one in BACKGROUND_NAMES]

    has_lights = state.document is not None and len(state.document.model.lights) > 0
    return [
        Slider("exposure", "Exposure", EXPOSURE_RANGE, "%+.1f stops"),
        Slider("light_turn", "Turn", LIGHT_TURN_RANGE, "%.0f°"),
        None,
        Item("environment:studio", "Studio", partial(setattr, state, "environment", None), panorama is None),
        *([Item("environment:file", panorama.path.name, lambda: None, checked=True)] if panorama else ()),
        Item("environment:open", "Open an .hdr…", ask),
        None,
        *([_flag(state, "The model's own lights", "scene_lights")] if has_lights else ()),
        *([_flag(state, "Self-shadows", "self_shadows")] if panorama is None else ()),
        _flag(state, "Ambient occlusion", "ambient_occlusion"),
        Item("item:ground_shadow", "Ground shadow", partial(issue, state, "shadow"), state.display.shadow),
        Submenu("background", "Background", backgrounds),
    ]


def _up_axes(state: State) -> list[Row]:
    document = state.document
    own, up = (f" ({document.own_space.up.upper()})", document.up) if document else ("", None)
    return [
        Item("up:file", f"As in the file{own}", partial(state.change, up=None), up is None),
        None,
        *(Item(f"up:{axis}", axis.upper(), partial(state.change, up=axis), axis == up) for axis in get_args(Axis)),
    ]


@per_document
def _level_labels(model: RenderModel) -> list[str]:
    counts = map(model.level_triangles, range(len(model.levels)))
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


def view_submenus(state: State) -> list[Row]:
    return [
        None,
        Submenu("shading", "Shading", partial(_shading, state)),
        Submenu("lighting", "Lighting", partial(_lighting, state)),
        Submenu("up", "Up axis", partial(_up_axes, state), state.document is not None),
        *(Submenu(choice.name, choice.name.capitalize(), partial(list, [choice])) for choice in choices(state)),
    ]


def encoding_submenu(state: State) -> list[Row]:
    def rows() -> list[Row]:
        current = state.subject.source.encoding if state.document else state.encoding
        return [
            Item(f"encoding:{one}", _ENCODINGS.get(one, str(one)), partial(set_encoding, state, one), one == current)
            for one in dict.fromkeys([*_ENCODINGS, current])
        ]

    return [Submenu("encoding", "Text encoding", rows)]


def recent_submenu(state: State) -> list[Row]:
    def rows() -> list[Row]:
        ask = state.window_requests.append
        files = [
            Item(f"recent:{index}", path.name, partial(ask, Open(path)), detail=str(path.parent))
            for index, path in enumerate(state.recent)
        ]
        return [*files, None, Item("recent:clear", "Clear the list", partial(setattr, state, "recent", []))]

    return [Submenu("recent", "Open recent", rows, bool(state.recent))]


# Drawing.


def draw(state: State, rows: Iterable[Row]) -> None:
    for row in rows:
        match row:
            case Command():
                command_item(state, row.name)
            case Item():
                _draw_item(row)
            case Slider():
                draw_slider(state, row)
            case Submenu():
                if imgui.begin_menu(row.label, row.enabled):
                    draw(state, row.rows())
                    imgui.end_menu()
                widgets.mark(f"menu:{row.name}")
            case Choice():
                draw_choice(state, row)
            case None:
                imgui.separator()


def draw_shading(state: State) -> None:
    draw(state, _shading(state))


def draw_lighting(state: State) -> None:
    draw(state, _lighting(state))


def command_item(state: State, name: str) -> None:
    command = all_commands()[name]
    checked = command.is_checked(state)
    if imgui.menu_item(command.label + KEY_GAP, command.shortcut, checked, command.enabled(state))[0]:
        issue(state, name)
    widgets.mark(f"item:{name}")


def draw_context_menu(state: State, popup: str, commands: Iterable[str]) -> None:
    """In the window whose row opened the popup."""
    if not imgui.is_popup_open(popup):
        return
    imgui.push_style_var(imgui.StyleVar_.window_padding, ImVec2(theme.PADDING, theme.PADDING))
    imgui.push_style_var(imgui.StyleVar_.item_spacing, SPACING)
    if imgui.begin_popup(popup):
        for name in commands:
            command_item(state, name)
        imgui.end_popup()
    imgui.pop_style_var(2)


def _draw_item(item: Item, width: float = 0.0) -> bool:
    """Returns whether it was chosen."""
    corner, needed = imgui.get_cursor_screen_pos(), widgets.text_width(item.label)
    width = width or (_DETAILED_WIDTH if item.detail else min(needed, _WIDEST_ROW) + 44)
    imgui.dummy((width, 0))
    imgui.set_cursor_screen_pos(corner)
    clicked = imgui.menu_item(f"##{item.name}", "", item.checked)[0]
    widgets.mark(item.name)
    cut, used = widgets.paint_text(corner.x, corner.y, item.label, width=width - 24), needed + theme.PADDING
    if item.detail and used < width - 40:
        cut = widgets.paint_text(corner.x + used, corner.y, item.detail, theme.DIM, width - used)
    if cut:
        widgets.tooltip(f"{item.label}\n{item.detail}".strip())
    if clicked:
        item.act()
    return clicked


def draw_slider(state: State, slider: Slider, width: float = _WIDTH) -> None:
    name, left = slider.attribute, imgui.get_cursor_pos_x()
    imgui.align_text_to_frame_padding()
    widgets.text(slider.label, width=_SLIDER_LEFT)
    imgui.same_line(left + _SLIDER_LEFT)
    imgui.set_next_item_width(width - _SLIDER_LEFT)
    changed, dragged = forms.slider(f"slider:{name}", getattr(state.display, name), slider.limits, slider.form)
    widgets.tooltip("Right-click to reset; Ctrl+click to type")
    if imgui.is_item_clicked(imgui.MouseButton_.right):
        setattr(state.display, name, 0.0)
    elif changed:
        setattr(state.display, name, round(dragged, 2) + 0.0)


def draw_choice(state: State, choice: Choice) -> None:
    rows: list[int | None] = [None, *range(len(choice.rows))]
    if len(rows) <= _MOST_ROWS:
        draw(state, map(choice.item, rows))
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
        for row in rows[clipper.display_start : clipper.display_end]:
            chosen |= _draw_item(choice.item(row), _WIDTH + 20)
    imgui.end_child()
    if chosen:
        imgui.close_current_popup()
