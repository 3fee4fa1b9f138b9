"""The thumbnail grid, with its search field above and its hints below. Only the visible tiles are drawn."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from viewer.app.shell.commands import all_commands, issue
from viewer.app.shell.tool import open_sheets
from viewer.app.state.state import State
from viewer.app.tools.browser.state import Browser
from viewer.app.tools.outliner import thumbnails
from viewer.app.ui import draw_cache, theme, widgets
from viewer.app.ui.draw_cache import point
from viewer.app.ui.regions import Region
from viewer.app.ui.theme import PADDING, Icon
from viewer.app.ui.widgets import Rectangle
from viewer.words import counted

if TYPE_CHECKING:
    from viewer.catalog.cards import Card
    from viewer.maths import Pixels

_HEADER, _FOOTER = 44.0, 24.0
_NARROWEST = 176.0  # of a tile
_PICTURE = 176.0
_CAPTION = 60.0
_PITCH = _PICTURE + _CAPTION + PADDING  # from one row to the next
_SMALL = theme.FONT_SIZE - 1
_BUTTON = 26.0
_LONGEST_REASON = 400  # characters
_WHILE_TYPING = int(imgui.HoveredFlags_.allow_when_blocked_by_active_item)
# On coming back to the grid, typing replaces the old search.
_SEARCH_FLAGS = int(
    imgui.InputTextFlags_.auto_select_all
    | imgui.InputTextFlags_.escape_clears_all
    | imgui.InputTextFlags_.callback_char_filter
)


class Grid:
    def __init__(self) -> None:
        self._columns = 1
        self._typing = False
        self._pointed: tuple[int, float] | None = None  # the tile that plays, and since when
        # By the identity of their pixels, and for one frame: the renderer frees a texture with its thumbnail.
        self._textures: dict[int, tuple[Pixels, thumbnails.Thumbnail]] = {}
        self._stale = self._textures

    def visible(self, state: State) -> bool:
        if not (shown := state.of(Browser).shown(state)):
            self._textures, self._pointed, self._typing = {}, None, False
        return shown

    def draw(self, state: State) -> None:
        browser = state.of(Browser)
        left, top, right, bottom = widgets.rectangles["browser"]
        state.redraw |= browser.take_cards()
        with Region("browser:header", (left, top, right, top + _HEADER), padding=(PADDING, (_HEADER - _BUTTON) / 2)):
            self._draw_header(state, browser, right - left)
        with Region("browser:grid", (left, top + _HEADER, right, bottom - _FOOTER), padding=(0, 0), scrolls=True):
            self._draw_tiles(state, browser)
        with Region("browser:hints", (left, bottom - _FOOTER, right, bottom), theme.BAR):
            _draw_footer(state, browser)

    def _draw_header(self, state: State, browser: Browser, width: float) -> None:
        listing, found, total = browser.listing, len(browser.matches), len(browser.listing.jobs)
        field = round(min(420, width / 3))
        imgui.push_style_var(imgui.StyleVar_.frame_padding, point(8, (_BUTTON - theme.FONT_SIZE) / 2))
        imgui.align_text_to_frame_padding()
        with widgets.font(theme.fonts.bold):
            widgets.text(f"{Icon.FOLDER}  {listing.name}", width=(width - field) / 2 - 150)
        widgets.tooltip("\n".join(map(str, listing.paths[:10])))
        imgui.same_line()
        widgets.text(counted(total, "model") if found == total else f"{found:,} of {total:,}", theme.DIM)
        imgui.same_line(round((width - field) / 2))
        self._draw_search(state, browser, field)
        imgui.same_line()
        if widgets.icon_button("browser:refresh", Icon.ROTATE, "Look for new and changed files", size=_BUTTON):
            browser.refresh(state)
        if (main := state.main) is not None:
            label = widgets.ellipsised(f"{Icon.LEFT}  Back to {main.title}", (width - field) / 2 - 80)
            size = widgets.text_width(label) + 20
            imgui.same_line(width - size - PADDING)
            if imgui.button("##back", point(size, _BUTTON)):
                issue(state, "browse")
            widgets.mark("browser:back")
            widgets.paint_centred(widgets.rectangles["browser:back"], label)
            widgets.tooltip("Back to the open model", all_commands()["browse"].shortcut)
        imgui.pop_style_var()

    def _draw_search(self, state: State, browser: Browser, width: float) -> None:
        """The field keeps the keyboard, so that typing always searches and no key reaches the hidden model."""

        def step_on_brackets(data: imgui.InputTextCallbackData) -> int:
            steps = 0 if browser.query else {"[": -1, "]": 1}.get(chr(data.event_char), 0)
            if steps:
                browser.move(steps)
            return abs(steps)  # 1 discards the character

        if not self._typing and _keyboard_is_free(state):
            imgui.set_keyboard_focus_here()
            state.redraw = True
        imgui.set_next_item_width(width)
        hint, before = f" {Icon.SEARCH}  Search by file, clip or bone name", browser.query
        _, query = imgui.input_text_with_hint("##search", hint, before, _SEARCH_FLAGS, step_on_brackets)
        widgets.mark("browser:search")
        was_typing, self._typing = self._typing, imgui.is_item_active()
        if query != before:
            browser.search(query)
            state.redraw = True
        if was_typing:
            self._obey_keys(state, browser, searching=bool(before))

    def _obey_keys(self, state: State, browser: Browser, *, searching: bool) -> None:
        key = imgui.Key
        moves = {key.left_arrow: -1, key.right_arrow: 1, key.up_arrow: -self._columns, key.down_arrow: self._columns}
        if not searching:
            moves |= {key.home: -len(browser.matches), key.end: len(browser.matches)}
        for pressed, steps in moves.items():
            if imgui.is_key_pressed(pressed):
                browser.move(steps)
        if imgui.is_key_pressed(key.enter, False) and browser.selected is not None:
            (browser.put_on if imgui.get_io().key_shift else browser.open)(state, browser.selected)
        if imgui.is_key_pressed(key.escape, False) and not searching:
            issue(state, "dismiss")

    def _draw_tiles(self, state: State, browser: Browser) -> None:
        corner, size = imgui.get_window_pos(), imgui.get_window_size()
        room = size.x - PADDING - imgui.get_style().scrollbar_size
        self._columns = columns = max(int(room // (_NARROWEST + PADDING)), 1)
        across, scroll = room // columns, imgui.get_scroll_y()
        imgui.dummy((1, math.ceil(len(browser.matches) / columns) * _PITCH))
        if browser.reveal and browser.selected is not None:
            row_top = browser.matches.index(browser.selected) // columns * _PITCH
            imgui.set_scroll_y(min(max(scroll, row_top + _PITCH - size.y), row_top))
            browser.reveal, state.redraw = False, True
        first, last = int(scroll // _PITCH) * columns, math.ceil((scroll + size.y) / _PITCH) * columns
        tiles = browser.matches[first:last]
        assert browser.indexer is not None
        browser.indexer.show([browser.listing.jobs[tile] for tile in tiles])
        state.working |= browser.indexer.busy
        self._stale, self._textures = self._textures, {}
        pointed = self._pointed
        self._pointed = None
        for place, tile in enumerate(tiles, first):
            x, y = corner.x + PADDING + place % columns * across, corner.y + place // columns * _PITCH - round(scroll)
            box = (x, y, x + across - PADDING, y + _PITCH - PADDING)
            if hovered := imgui.is_window_hovered(_WHILE_TYPING) and imgui.is_mouse_hovering_rect(box[:2], box[2:]):
                self._pointed = pointed if pointed and pointed[0] == tile else (tile, imgui.get_time())
            self._draw_tile(state, browser, tile, box, hovered=hovered)
        self._stale = {}
        if not browser.matches:
            waiting = ". Clips and bones are still being read" if browser.indexer.busy else ""
            where = (corner.x, corner.y, corner.x + size.x, corner.y + size.y * 0.8)
            widgets.paint_centred(where, f"Nothing matches{waiting}. Esc clears the search.", theme.DIM)

    def _draw_tile(self, state: State, browser: Browser, tile: int, box: Rectangle, *, hovered: bool) -> None:
        left, top, right, bottom = box
        job, card = browser.listing.jobs[tile], browser.card(tile)
        imgui.set_cursor_screen_pos((left, top))
        imgui.set_next_item_allow_overlap()
        imgui.invisible_button(f"tile{tile}", (right - left, bottom - top))
        widgets.mark(f"tile:{job.name}")
        if imgui.is_item_clicked():
            browser.selected = tile
            if imgui.is_mouse_double_clicked(0):
                browser.open(state, tile)
        picture = (left, top, right, top + _PICTURE)
        if hovered and (imgui.get_mouse_pos().y > picture[3] or (card and card.error)):
            widgets.tooltip(_summary(job.name, card))  # not over a picture, which it would hide
        draw_cache.box(*box, theme.HOVER if hovered else theme.FIELD, theme.RADIUS)
        if card is not None and card.error:
            _paint_reason(f"reason:{job.name}", card.error.removeprefix(f"{job.path}: "), picture)
        elif (pixels := self._pixels(state, browser, tile)) is not None:
            x = (left + right - _PICTURE) // 2
            imgui.get_window_draw_list().add_image(self._texture(pixels), (x, top), (x + _PICTURE, picture[3]))
            widgets.mark(f"picture:{job.name}", picture)
        else:
            with widgets.font(size=28):
                widgets.paint_centred(picture, Icon.MESH if card else Icon.WAITING, theme.FAINT)
        _paint_caption(state, browser, tile, (left + 8, picture[3], right - 8, bottom))
        if tile == browser.selected:
            imgui.get_window_draw_list().add_rect(
                (left + 1, top + 1), (right - 1, bottom - 1), theme.SELECTION, theme.RADIUS, thickness=2.0
            )
        if (hovered or tile == browser.selected) and browser.can_put_on(state, tile):
            _draw_put_on(state, browser, tile, box)

    def _pixels(self, state: State, browser: Browser, tile: int) -> Pixels | None:
        """The thumbnail, or under the pointer the frame of its clip that is due."""
        job, card, indexer = browser.listing.jobs[tile], browser.card(tile), browser.indexer
        assert indexer is not None
        if self._pointed and self._pointed[0] == tile and card and card.clips:
            if (strip := indexer.strip(job)) is None:
                state.working, self._pointed = True, (tile, imgui.get_time())
            elif strip.frames and strip.seconds > 0:
                state.redraw = True
                share = (imgui.get_time() - self._pointed[1]) / strip.seconds
                return strip.frames[int(share * len(strip.frames)) % len(strip.frames)]
        return indexer.thumbnail(job)

    def _texture(self, pixels: Pixels) -> imgui.ImTextureRef:
        size = pixels.shape[1], pixels.shape[0]
        held = self._stale.get(id(pixels)) or (pixels, thumbnails.Thumbnail(size, size, pixels.tobytes(), smooth=True))
        _, thumbnail = self._textures.setdefault(id(pixels), held)
        thumbnails.living[thumbnail.id] = thumbnail
        return imgui.ImTextureRef(thumbnail.id)


def _keyboard_is_free(state: State) -> bool:
    held = imgui.is_any_item_active() or imgui.is_any_mouse_down()
    return not (held or imgui.is_popup_open("", imgui.PopupFlags_.any_popup) or any(open_sheets(state)))


def _counts(card: Card) -> list[tuple[str, int, str]]:
    counts = (Icon.MESH, card.triangles, "triangle"), (Icon.BONE, card.bones, "bone"), (Icon.CLIP, card.clips, "clip")
    return [(icon, count, noun) for icon, count, noun in counts if count]


def _summary(name: str, card: Card | None) -> str:
    if card is None:
        return name
    others = f", and {card.findings - 1:,} more" if card.findings > 1 else ""
    counts = "  ·  ".join(counted(count, noun) for _, count, noun in _counts(card))
    return "\n".join(filter(None, (name, counts, card.error[: 4 * _LONGEST_REASON] or card.finding + others)))


def _paint_caption(state: State, browser: Browser, tile: int, box: Rectangle) -> None:
    left, top, right, _ = box
    (name, folder), card = browser.label(tile), browser.card(tile)
    marked = 0
    if card is not None and not card.error and card.severity in ("error", "warning"):
        icon, colour = theme.SEVERITIES[card.severity]
        marked = 20
        widgets.paint_text(right - 13, top + 3, icon, colour)
        widgets.mark(f"finding:{browser.listing.jobs[tile].name}", (right - marked, top, right, top + marked))
    in_use = browser.is_open(state, tile) or browser.is_on(state, tile)
    with widgets.font(theme.fonts.bold):
        widgets.paint_text(left, top + 3, name, theme.ACCENT if in_use else theme.TEXT, right - left - marked)
    with widgets.font(size=_SMALL):
        reason = browser.matched_by(tile)
        counts = "   ".join(f"{icon} {count:,}" for icon, count, _ in _counts(card)) if card else ""
        lines = (counts, theme.DIM), (reason or folder, theme.ACCENT if reason else theme.DIM)
        for row, (text, colour) in enumerate(line for line in lines if line[0]):
            widgets.paint_text(left, top + 22 + 17 * row, text, colour, right - left)


def _paint_reason(name: str, reason: str, picture: Rectangle) -> None:
    left, top, right, bottom = picture
    widgets.mark(name, picture)
    with widgets.font(size=24):
        widgets.paint_centred((left, top + 8, right, top + 48), Icon.ERROR, theme.ERROR)
    canvas, text = imgui.get_window_draw_list(), widgets.one_line(reason[:_LONGEST_REASON])
    canvas.push_clip_rect((left, top), (right, top + 52 + (bottom - top - 52) // _SMALL * _SMALL), True)
    canvas.add_text(theme.fonts.text, _SMALL, (left + 8, top + 52), theme.TEXT, text, wrap_width=right - left - 16)
    canvas.pop_clip_rect()


def _draw_put_on(state: State, browser: Browser, tile: int, box: Rectangle) -> None:
    """Over the caption's last line, clear of the figure's feet."""
    left, _, right, bottom = box
    assert state.performer is not None
    name, width = f"put:{browser.listing.jobs[tile].name}", right - left - 8
    imgui.set_cursor_screen_pos((left + 4, bottom - theme.ROW - 1))
    imgui.push_style_color(imgui.Col_.button, theme.BAR)
    if imgui.button(f"##put{tile}", (width, theme.ROW - 3)):
        browser.selected = tile
        browser.put_on(state, tile)
    imgui.pop_style_color()
    widgets.mark(name)
    label = widgets.ellipsised(f"{Icon.PLUS}  Put on {state.performer.title}", width - 12)
    widgets.paint_centred(widgets.rectangles[name], label, theme.ACCENT)
    widgets.tooltip(f"Add this file's clips to {state.performer.title}", "Shift+Enter")


def _draw_footer(state: State, browser: Browser) -> None:
    left, top, right, bottom = widgets.rectangles["browser:hints"]
    hints = [("Hover", "play"), ("Double-click or Enter", "open"), ("Type", "search")]
    if state.document is not None:
        hints += [("Shift+Enter", "put clips on the open model"), ("Esc", "back")]
    y, total = (top + bottom - _SMALL) / 2, len(browser.listing.jobs)
    with widgets.font(size=_SMALL):
        widgets.paint_hints(hints, left + PADDING, y)
        if browser.indexer is not None and (read := len(browser.indexer.cards)) < total:
            progress = f"Read {read:,} of {total:,}"
            widgets.paint_text(right - PADDING - widgets.text_width(progress), y, progress, theme.DIM)
            draw_cache.box(left, top, left + (right - left) * read / total, top + 2, theme.ACCENT)
