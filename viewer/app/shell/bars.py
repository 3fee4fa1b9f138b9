"""The menu bar and the status bar."""

from collections import Counter

import numpy as np
from imgui_bundle import imgui

from viewer.app.shell import menus
from viewer.app.shell.commands import MENUS, all_commands, chord_label, issue, show_tab
from viewer.app.state.document import Document
from viewer.app.state.per_document import per_document
from viewer.app.state.state import State
from viewer.app.tools.instancing.state import Many
from viewer.app.tools.workspace.keeping import window_title
from viewer.app.ui import draw_cache, theme, widgets
from viewer.app.ui.draw_cache import point
from viewer.app.ui.theme import Icon
from viewer.app.viewport.picture import has_bones_to_show
from viewer.maths import Ints
from viewer.model import RenderModel
from viewer.words import counted

_HINTS = (
    ("Drag", "orbit"),
    ("Shift+drag", "pan"),
    ("Scroll", "zoom"),
    ("Click", "pick a bone"),
    (chord_label("Ctrl+K"), "find"),
    ("H", "keys"),
)
_TIME_HINTS = (
    ("Drag", "scrub"),
    ("Scroll", "zoom"),
    ("Shift+scroll", "pan"),
    ("Right drag", "loop range"),
    ("K", "curves"),
)
_STATUS_FONT_SIZE = theme.FONT_SIZE - 1

_hints = draw_cache.Recording()


def draw_menu_bar(state: State, height: float) -> None:
    imgui.push_style_var(imgui.StyleVar_.frame_padding, point(8, (height - theme.FONT_SIZE) / 2))
    shown = imgui.begin_main_menu_bar()
    imgui.pop_style_var()
    if not shown:
        return
    imgui.push_style_var(imgui.StyleVar_.item_spacing, menus.SPACING)
    for menu in MENUS:
        if imgui.begin_menu(menu):
            menus.draw(state, menus.rows_of(state, menu))
            imgui.end_menu()
        widgets.mark(f"menu:{menu}")
    imgui.pop_style_var()
    if (document := state.main) is not None:
        catalogue, playlist = state.stepped_catalogue, state.playlist
        place = (catalogue.place, len(catalogue.shown)) if catalogue else (playlist.index, len(playlist.paths))
        _draw_file_name(state, document, *place, height)
    imgui.end_main_menu_bar()


def _draw_file_name(state: State, document: Document, index: int | None, count: int, height: float) -> None:
    """The name in the middle; at the right, the way to the files beside it."""
    width = imgui.get_window_width()
    room = width - 2 * (imgui.get_cursor_pos_x() + theme.PADDING)
    title = window_title(state) or document.title
    imgui.set_cursor_pos_x(round((width - min(widgets.text_width(title), room)) / 2))
    widgets.text(widgets.ellipsised(title, room), width=width)
    widgets.tooltip(str(document.path))
    button = height - 6
    browse, label = all_commands()["browse"], f"{Icon.GRID}  Browse"
    end = width - theme.PADDING - widgets.text_width(label) - 16
    imgui.set_cursor_screen_pos(point(end, 3))
    if imgui.button(label, point(width - theme.PADDING - end, button)):
        issue(state, browse.name)
    widgets.mark("command:browse")
    widgets.tooltip("To the folder's thumbnails, and back", browse.shortcut)
    if count < 2:
        return
    place = f"{'-' if index is None else format(index + 1, ',')} of {count:,}"
    right = end - theme.PADDING - button
    left = right - widgets.text_width(place) - theme.PADDING
    widgets.paint_centred((left, 0, right, height), place, theme.DIM)
    for x, name, icon in ((left - button, "previous_file", Icon.LEFT), (right, "next_file", Icon.RIGHT)):
        imgui.set_cursor_screen_pos(point(x, 3))
        widgets.command_button(state, name, icon, size=button)


def draw_status_bar(state: State) -> None:
    if (document := state.document) is None:
        return
    hints = _TIME_HINTS if _over_timeline() else _HINTS
    left, top, right, bottom = widgets.rectangles["status"]
    y = (top + bottom - _STATUS_FONT_SIZE) / 2
    with widgets.font(size=_STATUS_FONT_SIZE):
        _hints.play((hints, left, y), lambda: widgets.paint_hints(hints, left + theme.PADDING, y))
        right = _draw_finding_counts(state, right - theme.PADDING, y)
        summary = status_summary(state, document)
        widgets.paint_text(right - widgets.text_width(summary), y, summary, theme.DIM)


@per_document
def _node_triangles(model: RenderModel) -> Ints:
    counts = np.zeros(len(model.nodes), np.int64)
    for placed in model.placements:
        counts[placed.node] += placed.mesh.triangle_count * placed.copy_count
    return counts


def status_summary(state: State, document: Document) -> str:
    """The triangles are those of the whole scene on show; the bones and clips are the subject's."""
    shown = (state.documents[one.name] for one in state.scene.objects if one.shown)
    many, model = state.of(Many), document.model
    triangles = (
        many.triangles if many.kind != "one" else sum(int(_node_triangles(d) @ d.instance.pose.visible) for d in shown)
    )
    bones = len(model.bones) if has_bones_to_show(state) else 0
    counts = {"triangle": triangles, "bone": bones, "clip": len(model.clips)}
    return "  ·  ".join(counted(count, noun) for noun, count in counts.items() if count)


def _draw_finding_counts(state: State, right: float, y: float) -> float:
    """Buttons that lead to the findings, laid out leftwards. Returns where they end."""
    counts = Counter(finding.severity for finding in state.findings)
    for severity in ("warning", "error"):
        if not counts[severity]:
            continue
        icon, colour = theme.SEVERITIES[severity]
        label = f"{icon} {counts[severity]}"
        right -= widgets.text_width(label)
        imgui.set_cursor_screen_pos(point(right, y))
        if imgui.invisible_button(severity, imgui.calc_text_size(label)):
            show_tab(state, "findings")
        widgets.mark(f"status:{severity}")
        widgets.tooltip("Show the findings")
        widgets.paint_text(right, y, label, colour)
        right -= 14
    return right


def _over_timeline() -> bool:
    for name in ("timeline:ruler", "curves:plot"):
        place = widgets.rectangles.get(name)
        if place and imgui.is_mouse_hovering_rect(point(*place[:2]), point(*place[2:]), clip=False):
            return True
    return False
