"""Caches ImGui's triangles between frames, for lists and plots; also points and text widths."""

import ctypes
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from imgui_bundle import ImVec2, imgui

Rectangle = tuple[float, float, float, float]  # left, top, right, bottom

# Where named things lay in the latest frame, for whatever drives the window from outside.
rectangles: dict[str, Rectangle] = {}

_LONGEST_LINE = 1000  # characters; no screen is wider, and a file may hold a name of any length
_CONTROL_CHARACTERS = dict.fromkeys([*range(32), 127], " ")
_ANY_POPUP = int(imgui.PopupFlags_.any_popup)
INDEX = np.dtype(f"u{imgui.INDEX_SIZE}")
_REMEMBERED = 4096  # a frame asks for the same few hundred things as the one before


@lru_cache(maxsize=_REMEMBERED)
def point(x: float, y: float) -> ImVec2:
    """Shared, so never change it. ImGui takes a tuple too, but converts it slowly on every call."""
    return ImVec2(x, y)


def printable(value: str) -> str:
    """ImGui takes valid UTF-8 only, which a file's name need not be."""
    return value if value.isascii() else value.encode(errors="replace").decode()


def one_line(value: str) -> str:
    value = value[:_LONGEST_LINE]
    return value if value.isprintable() else printable(value).translate(_CONTROL_CHARACTERS)


class _Lines(dict[str, tuple[str, float]]):
    """Texts as one line, and their widths in one font."""

    def __missing__(self, value: str) -> tuple[str, float]:
        line = one_line(value)
        measured = line, imgui.calc_text_size(line).x
        if len(self) >= _REMEMBERED:
            self.clear()
        if len(value) <= _LONGEST_LINE:
            self[value] = measured
        return measured


_Face = tuple[imgui.ImFont | None, float]
_face: _Face = (None, 0.0)
lines = _Lines()  # in the current font
_lines_by_face = {_face: lines}
_font_changes = 0


def fonts_changed() -> None:
    """Call between frames when glyphs may have new widths."""
    global _font_changes
    _font_changes += 1
    _lines_by_face.clear()
    lines.clear()


class Font:
    """`with Font(theme.fonts.mono):`. What is left out stays as it is."""

    def __init__(self, face: imgui.ImFont | None = None, size: float = 0.0) -> None:
        self._wanted = face, size

    def __enter__(self) -> None:
        global _face, lines
        face, size = self._wanted
        imgui.push_font(face, size)
        self._outer = _face, lines
        _face = (face or _face[0], size or _face[1])
        if _face not in _lines_by_face:
            _lines_by_face[_face] = _Lines()
        lines = _lines_by_face[_face]

    def __exit__(self, *_: object) -> None:
        global _face, lines
        _face, lines = self._outer
        imgui.pop_font()


def canvas() -> imgui.ImDrawList:
    return imgui.get_window_draw_list()


def box(left: float, top: float, right: float, bottom: float, colour: int, radius: float = 0.0) -> None:
    canvas().add_rect_filled(point(left, top), point(right, bottom), colour, radius)


class Recording:
    """The triangles that a function added to the current window, and the rectangles it marked.

    The function runs only when `inputs` change, so they must hold all that it reads, and nothing that is changed in
    place. Child windows go unrecorded. One that clips, or shows an image, runs on every frame.
    """

    def __init__(self) -> None:
        self._made_for: object = None
        self._vertices = self._indices = b""
        self._base = 0  # the place in its draw list from which the indices count
        self._marks: dict[str, Rectangle] = {}

    def play(self, inputs: object, paint: Callable[[], object]) -> bool:
        """Returns whether `paint` had to run."""
        draw_list = canvas()
        # ImGui leaves out text that is clipped, and glyphs move when their atlas grows.
        low, high = draw_list.get_clip_rect_min(), draw_list.get_clip_rect_max()
        made_for = inputs, low.x, low.y, high.x, high.y, _font_changes, imgui.get_io().fonts.tex_data.unique_id
        if self._made_for == made_for:
            self._replay(draw_list)
            return False
        self._made_for = None
        if self._record(draw_list, paint):
            self._made_for = made_for
        return True

    def _record(self, draw_list: imgui.ImDrawList, paint: Callable[[], object]) -> bool:
        """Returns whether it all went into one draw command, which a replay needs."""
        vertices, indices, commands = draw_list.vtx_buffer, draw_list.idx_buffer, draw_list.cmd_buffer
        self._base, first_index, before = vertices.size(), indices.size(), dict(rectangles)
        paint()
        self._vertices = _tail(vertices, self._base, imgui.VERTEX_SIZE)
        self._indices = _tail(indices, first_index, imgui.INDEX_SIZE)
        self._marks = {name: place for name, place in rectangles.items() if before.get(name) is not place}
        return bool(commands[commands.size() - 1].idx_offset <= first_index)

    def _replay(self, draw_list: imgui.ImDrawList) -> None:
        rectangles.update(self._marks)
        if not self._indices:
            return
        vertices, indices = draw_list.vtx_buffer, draw_list.idx_buffer
        base, first_index, count = vertices.size(), indices.size(), len(self._vertices) // imgui.VERTEX_SIZE
        if base != self._base:
            self._indices, self._base = (np.frombuffer(self._indices, INDEX) - self._base + base).tobytes(), base
        draw_list.prim_reserve(len(self._indices) // imgui.INDEX_SIZE, count)
        ctypes.memmove(vertices.data_address() + base * imgui.VERTEX_SIZE, self._vertices, len(self._vertices))
        ctypes.memmove(indices.data_address() + first_index * imgui.INDEX_SIZE, self._indices, len(self._indices))
        draw_list._vtx_current_idx += count
        draw_list.prim_reserve(0, 0)  # moves its write pointers past the copy


def _tail(buffer: Any, first: int, item_size: int) -> bytes:
    return ctypes.string_at(buffer.data_address() + first * item_size, (buffer.size() - first) * item_size)


class Controls:
    """A run of buttons, replayed while the pointer is elsewhere. See `Recording`."""

    def __init__(self) -> None:
        self._at_rest = Recording()
        self._end = ImVec2()

    def draw(self, inputs: object, draw: Callable[[], object]) -> None:
        """Leaves the cursor where `draw` does, so some item must follow."""
        if imgui.is_window_hovered() or in_use():
            draw()
            return
        start = imgui.get_cursor_screen_pos()
        if self._at_rest.play((inputs, start.x, start.y, imgui.get_content_region_avail().x), draw):
            self._end = imgui.get_cursor_screen_pos()
        else:
            imgui.set_cursor_screen_pos(self._end)


def in_use() -> bool:
    """Whether an item of the current window is held, or may be keeping a popup open."""
    return (imgui.is_any_item_active() and imgui.is_window_focused()) or imgui.is_popup_open("", _ANY_POPUP)
