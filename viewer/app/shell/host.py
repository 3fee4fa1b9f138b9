"""The system's window, with a GL context and an ImGui context in it."""

from types import SimpleNamespace
from typing import Any, Self

import glfw
import moderngl
from imgui_bundle import ImVec2, imgui
from moderngl_window.context.glfw.window import Window

from viewer.app.shell.errors import NoDisplayError
from viewer.app.shell.input_feed import InputFeed
from viewer.app.state.display import WindowSize
from viewer.app.ui import draw_cache, theme
from viewer.app.ui.imgui_renderer import UiRenderer
from viewer.app.ui.widgets import printable

SIZE = (1440, 900)
SMALLEST_SIZE = (960, 600)
SHARE_OF_SCREEN = 0.9

_CURSORS = {
    imgui.MouseCursor_.text_input.value: glfw.IBEAM_CURSOR,
    imgui.MouseCursor_.resize_ew.value: glfw.HRESIZE_CURSOR,
    imgui.MouseCursor_.resize_ns.value: glfw.VRESIZE_CURSOR,
    imgui.MouseCursor_.hand.value: glfw.HAND_CURSOR,
}


class Host:
    """ImGui works in logical pixels; only this class and the renderer know the display's scale."""

    def __init__(self, remembered: WindowSize) -> None:
        self._window = _open_window()
        # moderngl-window hides drops, key repeats and the true size, so those come from GLFW itself.
        self._handle = self._window._window
        self.ctx: moderngl.Context = self._window.ctx
        self._cursors = {shape: glfw.create_standard_cursor(code) for shape, code in _CURSORS.items()}
        self._cursor_shape: int | None = None
        self._start_imgui()
        self._renderer = UiRenderer(self.ctx)
        self.input = InputFeed(self._handle)
        self.frame_interval = 1 / 60
        self._pixel_size: tuple[int, int] | None = None
        self._scale: float | None = None
        self._fit_to_screen(remembered)
        self._window.visible = True
        self._pixel_size = self._scale = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._renderer.release()
        imgui.destroy_context()
        glfw.terminate()

    @property
    def closing(self) -> bool:
        return bool(self._window.is_closing)

    @property
    def hidden(self) -> bool:
        return bool(glfw.get_window_attrib(self._handle, glfw.ICONIFIED)) or 0 in self.pixel_size

    @property
    def pixel_size(self) -> tuple[int, int]:
        # On X11 asking is a round trip to the server, and no change of size comes without an event.
        if self._pixel_size is None or self.input.pending:
            width, height = glfw.get_framebuffer_size(self._handle)
            self._pixel_size = width, height
        return self._pixel_size

    @property
    def scale(self) -> float:
        """Real pixels to a logical one."""
        if self._scale is None or self.input.pending:  # nor does a change of scale come without an event
            self._scale = float(glfw.get_window_content_scale(self._handle)[0]) or 1.0
        return self._scale

    def note_size(self, size: WindowSize) -> None:
        if not (self.hidden or glfw.get_window_attrib(self._handle, glfw.MAXIMIZED)):
            size.width, size.height = (round(side / self.scale) for side in self.pixel_size)

    def close(self) -> None:
        self._window.close()

    def name_file(self, name: str) -> None:
        self._window.title = f"{printable(name)} - rigscope"

    def wait(self, seconds: float) -> None:
        """Sleep until there is input, `wake` is called, or the time is up."""
        if seconds > 0:
            glfw.wait_events_timeout(seconds)
        else:
            glfw.poll_events()

    def wake(self) -> None:
        """End a `wait`, from any thread."""
        glfw.post_empty_event()

    def begin_frame(self, seconds: float) -> None:
        io = imgui.get_io()
        (width, height), scale = self.pixel_size, self.scale
        io.display_size = ImVec2(width / scale, height / scale)
        if abs(io.display_framebuffer_scale.x - scale) > 1e-6:
            draw_cache.fonts_changed()
        io.display_framebuffer_scale = ImVec2(scale, scale)
        io.delta_time = max(seconds, 1e-4)
        self.input.feed(self._units_per_logical_pixel() if self.input.pending else 1.0)
        imgui.new_frame()

    def end_frame(self) -> None:
        imgui.render()
        self._renderer.draw(imgui.get_draw_data(), self.ctx.screen, self.pixel_size)
        if (shape := imgui.get_mouse_cursor()) != self._cursor_shape:
            self._cursor_shape = shape
            glfw.set_cursor(self._handle, self._cursors.get(shape))

    def read_pixels(self) -> bytes:
        """The frame just ended and not yet presented: RGB, bottom row first."""
        return self.ctx.screen.read(viewport=(0, 0, *self.pixel_size))

    def present(self) -> None:
        self._window.swap_buffers()

    def _units_per_logical_pixel(self) -> float:
        """Window coordinates are real pixels on Windows and X11, but logical ones on macOS and Wayland."""
        width: int = glfw.get_window_size(self._handle)[0]
        return self.scale * max(width, 1) / max(self.pixel_size[0], 1)

    def _fit_to_screen(self, remembered: WindowSize) -> None:
        monitor = glfw.get_primary_monitor()
        if not monitor:
            return
        self.frame_interval = 1 / (glfw.get_video_mode(monitor).refresh_rate or 60)
        left, top, *room = self._room_on(monitor)
        unit = self._units_per_logical_pixel()
        smallest = [min(round(SMALLEST_SIZE[axis] * unit), room[axis]) for axis in (0, 1)]
        wanted = [
            min(side * unit, room[axis]) if side else min(SIZE[axis] * unit, room[axis] * SHARE_OF_SCREEN)
            for axis, side in enumerate((remembered.width, remembered.height))
        ]
        width, height = (max(round(wanted[axis]), smallest[axis]) for axis in (0, 1))
        glfw.set_window_size_limits(self._handle, *smallest, glfw.DONT_CARE, glfw.DONT_CARE)
        self._window.size = width, height
        self._window.position = left + (room[0] - width) // 2, top + (room[1] - height) // 2

    def _room_on(self, monitor: Any) -> tuple[int, int, int, int]:
        """Left, top, width and height, in window coordinates. GLFW places the content, so the frame is left out."""
        left, top, width, height = glfw.get_monitor_workarea(monitor)
        if glfw.get_platform() == glfw.PLATFORM_WAYLAND:  # which measures monitors in real pixels
            scale = glfw.get_monitor_content_scale(monitor)[0] or 1.0
            width, height = round(width / scale), round(height / scale)
        before, above, after, below = glfw.get_window_frame_size(self._handle)
        return left + before, top + above, width - before - after, height - above - below

    def _start_imgui(self) -> None:
        imgui.create_context()
        io = imgui.get_io()
        io.set_ini_filename("")
        io.config_input_text_cursor_blink = False  # blinking would keep an idle window drawing
        io.config_error_recovery_enable_assert = False  # a panel that raises leaves its stacks unbalanced
        io.config_error_recovery_enable_tooltip = False
        io.config_debug_highlight_id_conflicts = False
        platform = imgui.get_platform_io()
        platform.platform_get_clipboard_text_fn = lambda _: _clipboard_text()
        platform.platform_set_clipboard_text_fn = lambda _, text: glfw.set_clipboard_string(None, text)
        theme.apply()


def _clipboard_text() -> str:
    data: bytes = glfw.get_clipboard_string(None) or b""
    return data.decode(errors="replace")


def _join_context() -> moderngl.Context:
    """GLFW knows where its GL functions are. moderngl would guess, and guess GLX on Wayland."""
    loader = SimpleNamespace(load_opengl_function=lambda name: glfw.get_proc_address(name) or 0)
    return moderngl.create_context(require=330, context=loader)  # type: ignore[arg-type]


def _open_window() -> Window:
    glfw.ERROR_REPORTING = "log"  # an empty clipboard, or placing a window on Wayland, is an "error" too
    try:
        return Window(
            title="rigscope",
            size=SIZE,
            gl_version=(3, 3),
            visible=False,
            vsync=True,
            samples=0,
            context_creation_func=_join_context,
        )
    except Exception as error:  # moderngl reports a missing driver as a bare Exception
        _, reason = glfw.get_error()
        cause = reason.decode(errors="replace") if reason else error
        raise NoDisplayError(f"no window with OpenGL 3.3 can open: {cause}") from error
