"""The main loop: waits for a reason to draw, carries out requests, and draws one frame."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

from imgui_bundle import imgui

from viewer.app.chooser import Chooser
from viewer.app.commands import issue
from viewer.app.errors import describe
from viewer.app.guard import Guard
from viewer.app.host import Host
from viewer.app.layout import Layout
from viewer.app.messages import losses
from viewer.app.opener import Failure, LoadOptions, Opener
from viewer.app.pacer import Pacer
from viewer.app.playlist import Playlist
from viewer.app.screenshot import save_screenshot, screenshot_folder, screenshot_stem
from viewer.app.state import Banner, Document, State, WindowRequest
from viewer.app.system_fonts import SystemFonts, names_in
from viewer.app.viewport import Viewport

# All in seconds.
TOOLTIP_DELAY = 0.45
PROGRESS_INTERVAL = 0.2  # drawing competes with the loading thread for the interpreter
NOTICE_LIFETIME = 6.0
DIALOG_POLL = 0.1
LONGEST_SLEEP = 0.5  # Python sees Ctrl+C in the terminal only when it wakes


class Application:
    def __init__(self, host: Host) -> None:
        self.state = State()
        self.host = host
        self.pacer = Pacer(host.frame_interval)
        self.viewport = Viewport(host.ctx)
        self._guard = Guard(self.state)
        self.layout = Layout(self.viewport, self._guard)
        self._opener = Opener(host.wake)
        self._chooser = Chooser()
        self._system_fonts = SystemFonts()
        self._search_paths: tuple[Path, ...] = ()
        self._screenshot_wanted = False
        self._notices_end = 0.0
        self._failed = False

    def run(self, paths: Sequence[Path], options: LoadOptions) -> int:
        self._search_paths = options.search_paths
        self._open(paths, options)
        try:
            while not self.host.closing:
                self._turn()
        finally:
            self._opener.cancel()
            self._chooser.close()
            self.viewport.close()
        return int(self._failed and self.state.document is None)

    def _turn(self) -> None:
        self._take_outcomes()
        self._open(self._chooser.take_choice() or self.host.input.take_dropped())
        now = time.monotonic()
        if self.host.input.pending:
            self.pacer.changed()
            self.pacer.set_alarm("tooltip", now + TOOLTIP_DELAY)
        if self.host.hidden:
            self.host.wait(LONGEST_SLEEP)
        elif self.pacer.due <= now:
            self.draw_frame(now)
            self._carry_out_requests()
        else:
            self.host.wait(min(self.pacer.due - now, DIALOG_POLL if self._chooser.waiting else LONGEST_SLEEP))

    def draw_frame(self, now: float) -> None:
        state = self.state
        elapsed = self.pacer.begin_frame(now)
        self.host.begin_frame(elapsed)
        if now >= self._notices_end or self._screenshot_wanted:
            state.banners = [banner for banner in state.banners if banner.severity != "info"]
        with self._guard("playback"):
            state.playback.advance(elapsed)
            self._obey_key()
            state.pose()
        self.layout.draw(state)
        self._chooser.draw()
        state.selection.end_frame()
        self.host.end_frame()
        if self._screenshot_wanted:
            self._save_screenshot()
        self.host.present()
        self._plan_next_frame(now)

    def _plan_next_frame(self, now: float) -> None:
        if self.state.redraw or self.state.playback.moving:
            self.pacer.changed()
        self.state.redraw = False
        if self.state.loading is not None:
            self.pacer.set_alarm("progress", now + PROGRESS_INTERVAL)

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
                case Path() as path:
                    state.loading = path
                    self._opener.load(path)
                case WindowRequest.CHOOSE_FILE | WindowRequest.CHOOSE_FOLDER as request:
                    near = state.document.path.parent if state.document else Path().absolute()
                    self._chooser.ask(near, folder=request is WindowRequest.CHOOSE_FOLDER)
                case WindowRequest.CANCEL_LOAD:
                    state.loading = None
                    self._opener.cancel()
                case WindowRequest.SCREENSHOT:
                    self._screenshot_wanted = True
                case WindowRequest.QUIT:
                    self.host.close()

    def _open(self, paths: Sequence[Path], options: LoadOptions | None = None) -> None:
        if paths:
            self.state.loading = paths[0]
            self._opener.open(paths, options or LoadOptions(search_paths=self._search_paths))
            self.pacer.changed()

    def _take_outcomes(self) -> None:
        for outcome in self._opener.outcomes():
            self.pacer.changed()
            match outcome:
                case Playlist():
                    self.state.playlist = outcome
                case Failure(message):
                    self._fail(message)
                case Document():
                    self._show(outcome)

    def _show(self, document: Document) -> None:
        try:
            self.viewport.upload(document)
        except Exception as error:
            self._fail(f"{document.path.name} could not be sent to the graphics card. {describe(error)}")
            return
        self.state.loading = None
        self._system_fonts.cover(names_in(document))
        self.state.banners = losses(document)
        self.state.show(document)
        self.pacer.restart_clock(time.monotonic())
        self._guard.forget()
        self.host.name_file(document.path)

    def _fail(self, message: str) -> None:
        self._failed = True
        self.state.loading = None
        self._system_fonts.cover(message)
        self.state.announce(Banner("error", message))
        print(f"rigscope: {ascii(message)[1:-1] if not message.isprintable() else message}", file=sys.stderr)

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
            self._notices_end = time.monotonic() + NOTICE_LIFETIME
            self.pacer.set_alarm("notice", self._notices_end)
