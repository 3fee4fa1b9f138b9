"""The clip grid's pages, drawn in the viewport's place."""

import math
import time
from dataclasses import dataclass, replace

from imgui_bundle import imgui

from viewer.app.state.state import State
from viewer.app.tools.clip_grid.tool import GridState
from viewer.app.ui import lists, theme, widgets, wording
from viewer.app.ui.theme import Icon
from viewer.app.ui.widgets import Rectangle
from viewer.app.viewport.navigator import Navigator
from viewer.app.viewport.panes import Panes, PaneScene, cast_of, pixel_size
from viewer.app.viewport.picture import describe
from viewer.model import Clip
from viewer.scene.description import OverlayDescription, SceneDescription

_HEADER = 36.0
_GAP = 4.0
_SMALLEST_TILE = (180.0, 200.0)
_MOST_TILES = 20
_PAINTING_SECONDS = (0.04, 0.2)  # the least and the most of one frame; the tiles left over go first in the next


def tile_places(area: Rectangle, count: int) -> list[Rectangle]:
    """Those of one page: the largest that hold all the clips, or else as many as fit."""
    left, top, right, bottom = area
    width, height = right - left - _GAP, bottom - top - _GAP
    across, down = max(int(width // _SMALLEST_TILE[0]), 1), max(int(height // _SMALLEST_TILE[1]), 1)
    shapes = [(c, r) for c in range(1, across + 1) for r in range(1, down + 1) if c * r <= _MOST_TILES]
    columns, rows = max(shapes, key=lambda s: (min(s[0] * s[1], count), min(width / s[0], 0.85 * height / s[1])))
    wide, high = width // columns, height // rows
    corners = [(left + column * wide, top + row * high) for row in range(rows) for column in range(columns)]
    return [(x + _GAP, y + _GAP, x + wide, y + high) for x, y in corners]


@dataclass
class _Tile:
    shown: PaneScene
    navigator: Navigator


class ClipGrid:
    def __init__(self, panes: Panes) -> None:
        self.tiles: dict[int, _Tile] = {}  # of the page on show, by clip
        self._panes = panes
        self._due: list[int] = []  # the tiles that have yet to be painted in this round
        self._round: object = None  # what the round began with
        self._painted_at = 0.0

    def close(self) -> None:
        self.tiles, self._due, self._round = {}, [], None

    def draw(self, state: State, area: Rectangle, scale: float) -> None:
        assert state.performer is not None
        grid, clips = state.of(GridState), state.performer.model.clips
        places = tile_places((area[0], area[1] + _HEADER - _GAP, *area[2:]), len(clips))
        first = _draw_header(state, area, len(clips), len(places))
        page = dict(zip(range(first, len(clips)), places, strict=False))
        self.tiles = {index: tile for index, tile in self.tiles.items() if index in page}
        obstacles = {index: self._panes.baker.obstacle(state, clips[index]) for index in page}
        self._paint(state, {index: place for index, place in page.items() if obstacles[index] is None}, scale)
        for index, place in page.items():
            lists.highlight(place, theme.BAR)
            if obstacles[index] is None:
                self._panes.show(index, _picture_area(place), scale)
            if _draw_tile(state, clips[index], place, obstacles[index]):
                grid.open, state.redraw = False, True
                state.choose_clip(index)

    def _paint(self, state: State, page: dict[int, Rectangle], scale: float) -> None:
        """In rounds, which may take several frames. A new one begins only if something has changed."""
        assert state.performer is not None
        like = describe(state)
        like = replace(like, overlays=OverlayDescription(mesh=like.overlays.mesh))
        self._due = [index for index in self._due if index in page]
        if not self._due:
            inputs = like, page, dict(state.documents), state.of(GridState).seconds, state.environment, scale
            if inputs != self._round or not self._panes.settled:
                self._due, self._round = list(page), inputs
        # Where the rest of a frame is slow too, the tiles must still get most of the time.
        now, (least, most) = time.perf_counter(), _PAINTING_SECONDS
        end = now + min(max(2 * (now - self._painted_at), least), most)
        while self._due and time.perf_counter() < end:
            index = self._due.pop(0)
            self._paint_tile(state, like, state.performer.model.clips[index], _picture_area(page[index]), scale)
            state.redraw = True
        self._painted_at = time.perf_counter()

    def _paint_tile(self, state: State, like: SceneDescription, clip: Clip, area: Rectangle, scale: float) -> None:
        cast, size, tile = cast_of(state, clip), pixel_size(area, scale), self.tiles.get(clip.index)
        if tile is None or tile.shown.cast != cast or tile.navigator.aspect != size[0] / size[1]:
            shown = tile.shown if tile and tile.shown.cast == cast else PaneScene(cast)
            tile = self.tiles[clip.index] = _Tile(shown, Navigator(shown.figure))
            tile.navigator.aspect = size[0] / size[1]
            tile.navigator.reset(glide=False)
        seconds = state.of(GridState).seconds % clip.duration if clip.duration else 0.0
        tile.shown.seek(seconds, springs=state.display.sway)
        tile.navigator.advance(0.0)
        orbit = replace(tile.navigator.orbit, yaw=like.camera.yaw, pitch=like.camera.pitch)
        self._panes.paint(state, clip.index, *tile.shown.picture(state, like, orbit, size, scale))


def _picture_area(place: Rectangle) -> Rectangle:
    return (*place[:3], place[3] - theme.ROW)


def _draw_header(state: State, area: Rectangle, count: int, per_page: int) -> int:
    """Returns the first clip of the page."""
    grid, (left, top, right, _) = state.of(GridState), area
    pages = math.ceil(count / per_page)
    page = before = min(grid.first // per_page, pages - 1)
    buttons = [("play", Icon.PAUSE if state.playback.playing else Icon.PLAY, "Play or pause", True)]
    if pages > 1:
        buttons += [
            ("previous", Icon.LEFT, "Previous page", page > 0),
            ("next", Icon.RIGHT, "Next page", page < pages - 1),
        ]
    buttons.append(("close", Icon.CLOSE, "Back to the model", True))
    start, clicked = right - 30 * len(buttons), None
    for number, (name, icon, tip, enabled) in enumerate(buttons):
        imgui.set_cursor_screen_pos((start + 30 * number, top + 5))
        if widgets.icon_button(f"grid:{name}", icon, tip, enabled=enabled):
            clicked = name
    if clicked == "play":
        state.playback.toggle()
    grid.open = clicked != "close"
    wheel = imgui.get_io().mouse_wheel if imgui.is_window_hovered() else 0.0
    grid.scrolled += wheel  # a touchpad sends a notch in many parts
    notches, grid.scrolled = int(grid.scrolled), math.fmod(grid.scrolled, 1)
    page = min(max(page + (clicked == "next") - (clicked == "previous") - notches, 0), pages - 1)
    if page != before:
        grid.first = page * per_page
    first = page * per_page
    last = min(first + per_page, count)
    shown = f"Clips {first + 1} to {last}" if last > first + 1 else f"Clip {last}"
    which = f"{shown} of {count:,}" if pages > 1 else "All clips"
    widgets.paint_text(left + 10, top + 11, f"{which} · click one to choose it", width=start - left - 14)
    return first


def _draw_tile(state: State, clip: Clip, place: Rectangle, obstacle: str | None) -> bool:
    """Its label and its frame. Returns whether it was clicked."""
    left, top, right, bottom = place
    imgui.set_cursor_screen_pos((left, top))
    _, clicked = lists.item(f"grid:clip:{clip.index}", bottom - top, right - left)
    current, name = clip.index == state.playback.clip, wording.name_or_number(clip.name, "clip", clip.index)
    crowded = widgets.text_width(name) > right - left - 60  # names often differ only at their ends
    length = "" if obstacle or crowded else f"{clip.duration:.1f} s" if clip.duration else "pose"
    cut = lists.paint_row(
        (left, bottom - theme.ROW, right, bottom), name, theme.ACCENT if current else theme.TEXT, length
    )
    if obstacle:
        widgets.paint_centred(place, widgets.ellipsised(obstacle, right - left - 12), theme.DIM)
    if cut or obstacle:
        widgets.tooltip(f"{name}\n{obstacle}" if obstacle else name)
    if current or imgui.is_item_hovered():
        imgui.get_window_draw_list().add_rect((left, top), (right, bottom), theme.ACCENT if current else theme.DIM)
    return clicked
