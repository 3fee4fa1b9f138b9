"""Caches ImGui draw calls between frames, for lists and plots; also points and text widths."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, cast

from imgui_bundle import ImVec2, imgui

Rectangle = tuple[float, float, float, float]  # left, top, right, bottom

# Where named things lay in the latest frame, for whatever drives the window from outside.
rectangles: dict[str, Rectangle] = {}

_LONGEST_LINE = 1000  # characters; no screen is wider, and a file may hold a name of any length
_CONTROL_CHARACTERS = dict.fromkeys([*range(32), 127], " ")
_ANY_POPUP = int(imgui.PopupFlags_.any_popup)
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
        if _recorder is not None:
            _recorder.calls.append((lambda _: imgui.push_font(face, size), ()))
        self._outer = _face, lines
        _face = (face or _face[0], size or _face[1])
        if _face not in _lines_by_face:
            _lines_by_face[_face] = _Lines()
        lines = _lines_by_face[_face]

    def __exit__(self, *_: object) -> None:
        global _face, lines
        _face, lines = self._outer
        imgui.pop_font()
        if _recorder is not None:
            _recorder.calls.append((lambda _: imgui.pop_font(), ()))


class _Recorder:
    """Paints as the current window's draw list does, and keeps each call."""

    def __init__(self) -> None:
        self.calls: list[tuple[Callable[..., None], tuple[Any, ...]]] = []

    def __getattr__(self, name: str) -> Callable[..., None]:
        def paint(*arguments: object, **options: object) -> None:
            method = getattr(imgui.ImDrawList, name)
            method(imgui.get_window_draw_list(), *arguments, **options)
            self.calls.append((partial(method, **options) if options else method, arguments))

        return paint


_recorder: _Recorder | None = None


def canvas() -> imgui.ImDrawList:
    """The current window's draw list, or what stands in for it during a recording."""
    return imgui.get_window_draw_list() if _recorder is None else cast(imgui.ImDrawList, _recorder)


def box(left: float, top: float, right: float, bottom: float, colour: int, radius: float = 0.0) -> None:
    canvas().add_rect_filled(point(left, top), point(right, bottom), colour, radius)


def text_item(line: str, colour: int) -> None:
    """ImGui's own text item, in a way that a recording sees."""
    imgui.push_style_color(imgui.Col_.text, colour)
    imgui.text_unformatted(line)
    imgui.pop_style_color()
    if _recorder is not None:
        _recorder.calls.append((imgui.ImDrawList.add_text, (imgui.get_item_rect_min(), colour, line)))


class Recording:
    """What a function painted through `canvas`, `text_item` and `Font`, and the rectangles it marked.

    ImGui's other widgets and child windows go unrecorded. The function runs only when `inputs` change, so they must
    hold all that it reads, and nothing that is changed in place.
    """

    def __init__(self) -> None:
        self._made_for: object = None
        self._calls = _Recorder().calls
        self._marks: dict[str, Rectangle] = {}

    def play(self, inputs: object, paint: Callable[[], object]) -> bool:
        """Returns whether `paint` had to run."""
        if self._made_for != (made_for := (inputs, _font_changes)):
            self._record(paint)
            self._made_for = made_for
            return True
        draw_list = imgui.get_window_draw_list()
        for method, arguments in self._calls:
            method(draw_list, *arguments)
        rectangles.update(self._marks)
        return False

    def _record(self, paint: Callable[[], object]) -> None:
        global _recorder
        assert _recorder is None, "recordings do not nest"
        _recorder = recorder = _Recorder()
        before = dict(rectangles)
        try:
            paint()
        finally:
            _recorder = None
        self._calls = recorder.calls
        self._marks = {name: place for name, place in rectangles.items() if before.get(name) is not place}


class Controls:
    """A run of buttons that paint through `canvas`, replayed while the pointer is elsewhere. See `Recording`."""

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
