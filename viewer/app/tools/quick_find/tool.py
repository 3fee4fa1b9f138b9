"""The Quick find sheet: a field, and the matches below it."""

from dataclasses import dataclass

from imgui_bundle import imgui

from viewer.app.shell import menus
from viewer.app.shell.commands import Command, close_sheets
from viewer.app.shell.tool import Sheet, Tool
from viewer.app.state.state import State
from viewer.app.tools.quick_find.results import Result, find
from viewer.app.ui import lists, theme, widgets
from viewer.app.ui.sheet import sheet
from viewer.app.ui.theme import Icon

_WIDTH = 560.0
_ROWS = 14
_KEY_COLUMN = 104.0
_ICONS = {"Bone": Icon.BONE, "Clip": Icon.CLIP}
_HINTS = (("Up, Down", "choose"), ("Enter", "go"), ("Esc", "close"))


@dataclass
class QuickFind:
    shown: bool = False
    query: str = ""
    chosen: int = 0  # among the results
    slider: menus.Slider | None = None  # one that was chosen, which takes the list's place
    to_type: bool = False  # it was chosen by Enter, so its number is to take the keyboard


def _flip(state: State) -> None:
    was_shown = state.of(QuickFind).shown
    close_sheets(state)
    state.put(QuickFind(shown=not was_shown))


def _draw(state: State) -> None:
    finding, taken = state.of(QuickFind), None
    with sheet("quick_find", "Quick find", _WIDTH) as finding.shown:
        # It gives way to whatever takes the keyboard, such as the sheet that Ctrl+P opens.
        if imgui.is_key_pressed(imgui.Key.escape) or not imgui.is_window_focused(imgui.FocusedFlags_.child_windows):
            finding.shown, state.redraw = False, True
        elif finding.slider is None:
            taken = _draw_search(state, finding)
        else:
            _draw_slider(state, finding, finding.slider)
    if taken is not None and taken.enabled:
        state.redraw = True
        if isinstance(taken.act, menus.Slider):
            finding.slider, finding.to_type = taken.act, _entered()
        else:
            finding.shown = False
            state.history.end_step()
            taken.act()


def _entered() -> bool:
    return imgui.is_key_pressed(imgui.Key.enter, repeat=False)


def _draw_slider(state: State, finding: QuickFind, slider: menus.Slider) -> None:
    if finding.to_type:
        finding.to_type = False
        imgui.set_keyboard_focus_here()
    menus.draw_slider(state, slider, _WIDTH)
    if _entered():
        finding.shown = False


def _draw_search(state: State, finding: QuickFind) -> Result | None:
    """Returns what Enter or a click took."""
    if not imgui.is_any_item_active() and not imgui.is_any_mouse_down():
        imgui.set_keyboard_focus_here()
    imgui.set_next_item_width(_WIDTH)
    edited, finding.query = imgui.input_text_with_hint("##query", "A command, a bone or a clip", finding.query)
    widgets.mark("quick_find:query")
    results, count = find(state, finding.query)
    step = imgui.is_key_pressed(imgui.Key.down_arrow) - imgui.is_key_pressed(imgui.Key.up_arrow)
    finding.chosen = 0 if edited or not results else (finding.chosen + step) % len(results)
    taken = results[finding.chosen] if results and _entered() else None
    with lists.Scrolling("quick_find:list", len(results), finding.query, _ROWS * theme.ROW) as numbers:
        if step:
            lists.scroll_to(finding.chosen)
        for number in numbers:
            if _draw_result(results[number], number, chosen=number == finding.chosen):
                taken = results[number]
    left, top, right, _ = lists.item("quick_find:foot", theme.FONT_SIZE, _WIDTH)[0]
    tally = f"The best {len(results)} of {count:,}" if count > len(results) else f"{count:,} found"
    with widgets.font(size=theme.FONT_SIZE - 1):
        widgets.paint_hints(_HINTS, left, top + 2)
        widgets.paint_text(right - widgets.text_width(tally), top + 2, tally, theme.DIM)
    if not results:
        widgets.paint_centred(widgets.rectangles["quick_find:list"], "Nothing has that name", theme.DIM)
    return taken


def _draw_result(result: Result, number: int, *, chosen: bool) -> bool:
    """Marked as "found:NAME". Returns whether it was clicked."""
    place, clicked = lists.row(f"found:{result.name}", number)
    left, top, right, bottom = place
    if chosen or imgui.is_item_hovered():
        lists.highlight(place, theme.faded(theme.ACCENT, 0.25) if chosen else theme.FIELD)
    grey = theme.DIM if chosen else theme.FAINT  # FAINT cannot be read on the highlight
    colour = theme.TEXT if result.enabled else grey
    icon = Icon.APPROVED if result.checked else _ICONS.get(result.kind, " ")
    kind = result.kind if result.enabled else f"{result.kind} · not available now"
    if lists.paint_row((left, top, right - _KEY_COLUMN, bottom), result.label, colour, kind, icon=icon):
        widgets.tooltip(result.label)
    x = right - lists.INSET - widgets.text_width(result.key)
    widgets.paint_text(x, top + lists.TEXT_DROP, result.key, colour)
    return clicked


TOOL = Tool(
    commands=(Command("quick_find", "Quick find…", "Help", ("Ctrl+K",), _flip),),
    sheets=(Sheet(QuickFind, "shown", _draw),),
)
