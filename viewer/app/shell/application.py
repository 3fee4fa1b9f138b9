"""The main loop: waits for a reason to draw, carries out requests, and draws one frame."""

import time
from collections.abc import Sequence
from pathlib import Path

from imgui_bundle import imgui

from viewer.app.files.manager import Files
from viewer.app.files.opener import LoadOptions
from viewer.app.shell.commands import issue
from viewer.app.shell.guard import Guard
from viewer.app.shell.host import Host
from viewer.app.shell.layout import Layout
from viewer.app.shell.pacer import Pacer
from viewer.app.shell.preferences import Preferences
from viewer.app.shell.screenshot import save_screenshot, screenshot_folder, screenshot_stem
from viewer.app.shell.tool import all_tools
from viewer.app.state.banner import Banner
from viewer.app.state.requests import WindowRequest
from viewer.app.state.state import State
from viewer.app.tools.workspace import keeping
from viewer.app.viewport import Viewport

# All in seconds.
TOOLTIP_DELAY = 0.45
REFRESH_INTERVAL = 0.25  # during playback, the longest that a still panel may be out of date
PROGRESS_INTERVAL = 0.2  # drawing competes with the loading thread for the interpreter
NOTICE_LIFETIME = 6.0
DIALOG_POLL = 0.1
SAVE_INTERVAL = 2.0  # a window that is killed loses no more of its settings and unsaved work than this
LONGEST_SLEEP = 0.5  # Python sees Ctrl+C in the terminal only when it wakes


class Application:
    def __init__(self, host: Host, state: State, preferences: Preferences) -> None:
        self.state = state
        self._preferences = preferences
        self._next_save = self._next_refresh = self._input_settled = 0.0
        self._title: str | None = None
        self.host = host
        self.pacer = Pacer(host.frame_interval)
        self.viewport = Viewport(host.ctx)
        self._guard = Guard(self.state)
        self.layout = Layout(self.viewport, self._guard)
        self._files = Files(host, state, self.viewport, self.pacer, self._guard)
        self._tasks = {name: task() for tool in all_tools() for name, task in tool.tasks.items()}
        self._screenshot_wanted = False
        self._notices: list[Banner] = []
        self._notices_end = 0.0

    def run(self, paths: Sequence[Path], options: LoadOptions) -> int:
        self._files.start(paths, options)
        try:
            while not self.host.closing:
                self._turn()
        finally:
            self._save()
            self._files.close()
            self.viewport.close()
        return int(self._files.failed and self.state.document is None)

    def _turn(self) -> None:
        self._files.collect()
        now = time.perf_counter()
        if now >= self._next_save:
            self._next_save = now + SAVE_INTERVAL
            self._save()
        if self.host.input.pending:
            self.pacer.changed()
            self._input_settled = now + TOOLTIP_DELAY
            self.pacer.set_alarm("tooltip", self._input_settled)
        if self.host.hidden:
            self.host.wait(LONGEST_SLEEP)
        elif self.pacer.due <= now:
            self.draw_frame(now)
            self._carry_out_requests()
        else:
            self.host.wait(min(self.pacer.due - now, DIALOG_POLL if self._files.choosing else LONGEST_SLEEP))

    def draw_frame(self, now: float) -> None:
        state = self.state
        elapsed = self.pacer.begin_frame(now)
        self.host.begin_frame(elapsed)
        self._time_notices(now)
        with self._guard("playback"):
            state.playback.advance(elapsed)
            state.pose()
        for name, task in self._tasks.items():
            with self._guard(name):
                task.before_input(state, elapsed)
        with self._guard("playback"):
            self._obey_key()
            state.pose()
        if not (only_playing := self._is_only_playing(now)):
            self._next_refresh = now + REFRESH_INTERVAL
        self.layout.draw(state, only_playing=only_playing)
        for name, task in self._tasks.items():
            with self._guard(name):
                task.after_panels(state)
        self._files.draw()
        state.selection.end_frame()
        if not (imgui.is_any_mouse_down() or imgui.is_any_item_active()):
            state.history.end_step()
        if not self.layout.keeping and (title := keeping.window_title(state)) not in (None, self._title):
            self._title = title
            self.host.name_file(title or "")
        self.host.end_frame()
        if self._screenshot_wanted:
            self._save_screenshot()
        self.host.present()
        self._plan_next_frame(now)

    def _is_only_playing(self, now: float) -> bool:
        """Whether this frame is for playback alone: no input of late, and nothing held, open or loading."""
        state, held = self.state, imgui.is_any_item_active() or imgui.is_popup_open("", imgui.PopupFlags_.any_popup)
        busy = held or state.loading
        return state.playback.moving and self._input_settled <= now < self._next_refresh and not busy

    def _time_notices(self, now: float) -> None:
        """Banners that only inform go by themselves, and stay out of screenshots."""
        notices = [banner for banner in self.state.banners if banner.severity == "info"]
        if notices and (not self._notices or notices[-1] is not self._notices[-1]):
            self._notices_end = now + NOTICE_LIFETIME
            self.pacer.set_alarm("notice", self._notices_end)
        self._notices = notices
        if now >= self._notices_end or self._screenshot_wanted:
            self.state.banners = [banner for banner in self.state.banners if banner not in notices]

    def _plan_next_frame(self, now: float) -> None:
        if self.state.redraw or (self.state.playback.moving and self.layout.screen is None):
            self.pacer.changed()
        self.state.redraw = False
        if self.state.awaited is not None or self.state.checking or self.state.working:
            self.pacer.set_alarm("progress", now + PROGRESS_INTERVAL)
        self.state.working = False

    def _obey_key(self) -> None:
        command = self.host.input.command
        if command is None:
            return
        if command.name == "dismiss" and imgui.is_popup_open("", imgui.PopupFlags_.any_popup):
            imgui.internal.close_popups_except_modals()
        else:
            issue(self.state, command.name)

    def _carry_out_requests(self) -> None:
        state = self.state
        while state.window_requests:
            self.pacer.changed()
            match state.window_requests.pop(0):
                case WindowRequest.SCREENSHOT:
                    self._screenshot_wanted = True
                case WindowRequest.QUIT:
                    self.host.close()
                case request:
                    self._files.carry_out(request)

    def _save(self) -> None:
        self.host.note_size(self.state.window)
        keeping.autosave(self.state)
        if self.state.redraw:
            self.pacer.changed()
        self._preferences.save()
        if notice := self._preferences.take_notice():
            self.state.announce(Banner("warning", notice, about_model=False))
            self.pacer.changed()

    def _save_screenshot(self) -> None:
        self._screenshot_wanted = False
        self.state.redraw = True
        pixels, stem = self.host.read_pixels(), screenshot_stem(self.state)
        try:
            path = save_screenshot(pixels, self.host.pixel_size, screenshot_folder(), stem)
        except OSError as error:
            self.state.announce(Banner("error", f"The screenshot could not be saved: {error}"))
        else:
            self.state.announce(Banner("info", f"Saved {path}"))
