"""The clip list, from which clips are played and edited."""

from collections.abc import Mapping

from imgui_bundle import imgui

from viewer.app.shell.commands import issue
from viewer.app.shell.menus import draw_context_menu
from viewer.app.shell.tool import Tool
from viewer.app.state.per_document import per_document
from viewer.app.state.state import State
from viewer.app.tools.clip_grid.tool import is_open
from viewer.app.tools.clips import editing
from viewer.app.tools.compare.state import compare_clip
from viewer.app.tools.mixing.state import Mixing, flip_clip, is_mixed, tab_is_open
from viewer.app.tools.review.state import MARKS, clip_statuses
from viewer.app.ui import draw_cache, lists, theme, widgets, wording
from viewer.app.ui.theme import Icon
from viewer.app.ui.widgets import Rectangle
from viewer.model import RenderModel
from viewer.model.name_matching import labels
from viewer.scene.notes import STATUS_NAMES, Status
from viewer.words import counted

_FRAMES_WIDTH = 44.0  # of the column at the right
_MENU = "clip menu"
_MIX_TIP = "Mix clips. Ctrl+click a clip to mix it in, or take it out."


def clip_label(model: RenderModel, index: int | None) -> str:
    return "Rest pose" if index is None else wording.name_or_number(model.clips[index].name, "clip", index)


class ClipRows:
    """The clips that pass a filter, by index, after None for the rest pose."""

    def __init__(self, model: RenderModel) -> None:
        self._all = [None, *range(len(model.clips))]
        lenders = ["", *(clip.lender for clip in model.clips)]
        self._labels = [
            f"{clip_label(model, index)} {lender}" for index, lender in zip(self._all, lenders, strict=True)
        ]
        self.query = ""
        self.shown = self._all
        self.scrolled_to: int | None = -1  # the clip that the list last followed

    def filter(self, query: str) -> None:
        if query != self.query:
            self.query = query
            passed = wording.matches(self._labels, query)
            self.shown = [index for index, passes in zip(self._all, passed, strict=True) if passes]
            self.scrolled_to = -1

    def row_of(self, clip: int | None) -> int | None:
        return self.shown.index(clip) if clip in self.shown else None


def _paint_lender(place: Rectangle, label: str, lender: str) -> None:
    """In what room the clip's name leaves."""
    left, top, right, _ = place
    right -= _FRAMES_WIDTH
    room = right - (left + lists.INSET + 22 + widgets.text_width(label) + 8)
    if lender and room > 24:
        with widgets.font(size=theme.FONT_SIZE - 2):
            shown = widgets.ellipsised(lender, room)
            widgets.paint_text(right - widgets.text_width(shown), top + lists.TEXT_DROP + 1, shown, theme.DIM)


class ClipsPanel:
    """`name` starts the names of its rectangles; the timeline shows a second list under another."""

    def __init__(self, name: str = "clip") -> None:
        self._name = name
        self._rows = per_document(ClipRows)
        self._at_rest = per_document(lambda model: draw_cache.Recording())

    def draw(self, state: State) -> None:
        if (performer := state.performer) is None:
            return
        model, rows = performer.model, self._rows(performer)
        count = len(rows.shown) - (rows.shown[:1] == [None])
        rows.filter(lists.filter_header(f"{self._name}s:filter", "Clips", f"{count:,}", rows.query, 2 * theme.ROW + 4))
        imgui.same_line(0, 4)
        if widgets.icon_button(
            f"{self._name}s:grid", Icon.TILES, "All clips at once", on=is_open(state), size=theme.ROW
        ):
            issue(state, "clip_grid")
        imgui.same_line(0, 0)
        if widgets.icon_button(f"{self._name}s:mix", Icon.MIX, _MIX_TIP, on=tab_is_open(state), size=theme.ROW):
            issue(state, "mix")
        with lists.Scrolling(f"{self._name}s:list", len(rows.shown), (performer, rows.query)) as numbers:
            lists.keep_in_view(lambda: rows.row_of(state.playback.clip))
            if rows.scrolled_to != state.playback.clip:
                rows.scrolled_to = state.playback.clip
                if (number := rows.row_of(state.playback.clip)) is not None:
                    lists.scroll_to(number)
                    state.redraw = True
            inputs = (rows.query, state.playback.clip, state.playback.playing, state.performing.mix, state.baking)
            at_rest = self._at_rest(performer)
            statuses = clip_statuses(state)
            lists.draw_rows(
                at_rest, numbers, (inputs, statuses), lambda n: self._draw_row(state, model, rows.shown[n], n, statuses)
            )
            if not rows.shown:
                widgets.text("Nothing matches", theme.DIM)
            draw_context_menu(state, _MENU, (command.name for command in editing.COMMANDS))

    def _draw_row(
        self, state: State, model: RenderModel, index: int | None, number: int, statuses: Mapping[str | None, Status]
    ) -> None:
        place, clicked = lists.row(f"{self._name}:{'rest' if index is None else index}", number)
        current, hovered = index == state.playback.clip, imgui.is_item_hovered()
        if current or hovered:
            lists.highlight(place, theme.faded(theme.ACCENT, 0.18) if current else theme.HOVER)
        label, colour = clip_label(model, index), theme.ACCENT if current else theme.TEXT
        mixable, on_button, on_compare = not current and state.playback.clip is not None, False, False
        status = statuses.get(None if index is None else labels(model.clips)[index])
        if status is not None:
            widgets.mark(f"{self._name}s:{status}:{index}", verdict := (place[2] - theme.ROW, *place[1:]))
            if not (hovered and mixable):  # where the button to mix it goes
                widgets.paint_centred(verdict, *MARKS[status])
        end = place[2] - theme.ROW * (bool(statuses) or (hovered and mixable and index is not None))
        if index is None:
            lists.paint_row(place, label, colour, icon=Icon.PERSON)
        else:
            clip, mix, key = model.clips[index], state.performing.mix, labels(model.clips)[index]
            icon = Icon.PLAY if current and state.playback.playing else Icon.CLIP
            detail = f"{clip.frame_count:,}" if clip.duration else "pose"
            if mixable and key in mix.layers:
                icon, colour, detail = Icon.LAYER, theme.ACCENT, "100%"
            elif mixable and key in mix.weights:
                icon, colour, detail = Icon.MIX, theme.ACCENT, f"{mix.weights[key]:.0%}"
            if state.baking is not None and state.baking.clip is clip:
                icon, colour = Icon.WAITING, theme.ACCENT
            elif icon == Icon.CLIP and clip.origin is not None and clip.origin.doubts:
                icon = Icon.WARNING
            offers = hovered and mixable
            left, top, _, bottom = place
            end -= theme.ROW * offers
            lists.paint_row((left, top, end, bottom), label, colour, detail, icon=icon)
            _paint_lender((left, top, end, bottom), label, clip.lender)
            on_button = offers and self._mix_button(place, index, mixed=is_mixed(mix, key))
            on_compare = offers and self._compare_button(place, index)
            if hovered and not (on_button or on_compare):
                frames = counted(clip.frame_count, "frame")
                lent = f" · from {clip.lender}" if clip.lender else ""
                judged = f" · {STATUS_NAMES[status]}" if status else ""
                widgets.tooltip(label, f"{frames} · {clip.duration:.2f} s · {clip.fps:.4g} fps{lent}{judged}")
        if hovered and index is not None and imgui.is_mouse_released(imgui.MouseButton_.right):
            if not current or state.baking:
                state.choose_clip(index)
            imgui.open_popup(_MENU)
        elif clicked and on_compare:
            compare_clip(state, index)
        elif clicked and mixable and index is not None and (on_button or widgets.extending()):
            flip_clip(state, model, index)
            state.of(Mixing).offered, state.display.tab = True, "mix"
        elif clicked:
            imgui.close_current_popup()  # if the list is in one
            if not current or state.baking:
                state.choose_clip(index)

    def _compare_button(self, row: Rectangle, index: int) -> bool:
        """Before the mix button. Returns whether the pointer is on it."""
        place = (row[2] - 2 * theme.ROW, row[1], row[2] - theme.ROW, row[3])
        widgets.mark(f"{self._name}s:compare:{index}", place)
        if pointed := place[0] <= imgui.get_mouse_pos().x < place[2]:
            widgets.tooltip("Play it side by side with the current clip")
        widgets.paint_centred(place, Icon.SIDE_BY_SIDE, theme.ACCENT if pointed else theme.DIM)
        return pointed

    def _mix_button(self, row: Rectangle, index: int, *, mixed: bool) -> bool:
        """At the end of the hovered row. Returns whether the pointer is on it."""
        place = (row[2] - theme.ROW, *row[1:])
        widgets.mark(f"{self._name}s:add:{index}", place)
        if pointed := imgui.get_mouse_pos().x >= place[0]:
            widgets.tooltip("Take it out of the mix" if mixed else "Play it along with the current clip", "Ctrl+click")
        widgets.paint_centred(place, Icon.MINUS if mixed else Icon.PLUS, theme.ACCENT if pointed else theme.DIM)
        return pointed


TOOL = Tool(
    commands=editing.COMMANDS,
    submenus={editing.MENU: "Edit the clip"},
    panels={"clips": ClipsPanel},
    sheets=(editing.RENAME_SHEET,),
)
