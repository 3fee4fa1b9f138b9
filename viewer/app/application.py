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
from viewer.app.opener import Failure, LoadOptions, Opener, is_panorama
from viewer.app.pacer import Pacer
from viewer.app.playlist import Playlist
from viewer.app.preferences import Preferences
from viewer.app.screenshot import save_screenshot, screenshot_folder, screenshot_stem
from viewer.app.state import Banner, Document, Open, Reopen, StandUp, State, Surroundings, WindowRequest
from viewer.app.system_fonts import SystemFonts, names_in
from viewer.app.viewport import Viewport
from viewer.model.scene import Axis

# All in seconds.
TOOLTIP_DELAY = 0.45
PROGRESS_INTERVAL = 0.2  # drawing competes with the loading thread for the interpreter
NOTICE_LIFETIME = 6.0
DIALOG_POLL = 0.1
SAVE_INTERVAL = 2.0  # a window that is killed loses no more of its settings than this
LONGEST_SLEEP = 0.5  # Python sees Ctrl+C in the terminal only when it wakes


class Application:
    def __init__(self, host: Host, state: State, preferences: Preferences) -> None:
        self.state = state
        self._preferences = preferences
        self._next_save = 0.0
        self.host = host
        self.pacer = Pacer(host.frame_interval)
        self.viewport = Viewport(host.ctx)
        self._guard = Guard(self.state)
        self.layout = Layout(self.viewport, self._guard)
        self._opener = Opener(host.wake)
        self._panorama_opener = Opener(host.wake)  # its own, so that neither kind of file cancels the other
        self._opened_by_name = False  # files that are merely stepped past would flood the recent ones
        self._chooser = Chooser()
        self._system_fonts = SystemFonts()
        self._search_paths: tuple[Path, ...] = ()
        self._screenshot_wanted = False
        self._notices_end = 0.0
        self._failed = False

    def run(self, paths: Sequence[Path], options: LoadOptions) -> int:
        self._search_paths = options.search_paths
        self._open(paths, options)
        self._system_fonts.cover("".join(map(str, self.state.recent)))
        try:
            while not self.host.closing:
                self._turn()
        finally:
            self._save_preferences()
            self._cancel_loading()
            self._chooser.close()
            self.viewport.close()
        return int(self._failed and self.state.document is None)

    def _turn(self) -> None:
        self._take_outcomes()
        self._open(self._chooser.take_choice() or self.host.input.take_dropped())
        now = time.monotonic()
        if now >= self._next_save:
            self._next_save = now + SAVE_INTERVAL
            self._save_preferences()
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
        if self.state.awaited is not None:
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
                    state.loading, self._opened_by_name = path, False
                    self._opener.load(path)
                case Open(path):
                    self._open([path])
                case Reopen(path, entry):
                    state.loading, self._opened_by_name = path, False
                    self._opener.load_entry(path, entry)
                case StandUp(up):
                    self._stand_up(up)
                case WindowRequest.CHOOSE_FILE | WindowRequest.CHOOSE_FOLDER as request:
                    self._chooser.ask(_folder_of(state.document), folder=request is WindowRequest.CHOOSE_FOLDER)
                case WindowRequest.CHOOSE_ENVIRONMENT:
                    self._chooser.ask(_folder_of(state.surroundings or state.document), panorama=True)
                case WindowRequest.CANCEL_LOAD:
                    self._cancel_loading()
                case WindowRequest.SCREENSHOT:
                    self._screenshot_wanted = True
                case WindowRequest.QUIT:
                    self.host.close()

    def _open(self, paths: Sequence[Path], options: LoadOptions | None = None) -> None:
        if panoramas := [path for path in paths if is_panorama(path)]:
            self.state.loading_surroundings = panoramas[-1]
            self._panorama_opener.load_surroundings(panoramas[-1])
        if models := [path for path in paths if path not in panoramas]:
            self.state.loading, self._opened_by_name = models[0], True
            self._opener.open(models, options or LoadOptions(search_paths=self._search_paths))
        if paths:
            self.pacer.changed()

    def _cancel_loading(self) -> None:
        self.state.loading = self.state.loading_surroundings = None
        self._opener.cancel()
        self._panorama_opener.cancel()

    def _save_preferences(self) -> None:
        self.host.note_size(self.state.window)
        self._preferences.save()
        if notice := self._preferences.take_notice():
            self.state.announce(Banner("warning", notice, about_model=False))
            self.pacer.changed()

    def _take_outcomes(self) -> None:
        for outcome in self._opener.outcomes():
            self.pacer.changed()
            match outcome:
                case Playlist():
                    self.state.playlist = outcome
                case Failure(message):
                    self.state.loading = None
                    self._fail(message)
                case Document():
                    self.state.loading = None
                    self._show(outcome)
        for outcome in self._panorama_opener.outcomes():
            self.pacer.changed()
            self.state.loading_surroundings = None
            match outcome:
                case Failure(message):
                    self._fail(message, about_model=False)
                case Surroundings(path):
                    self.state.surroundings = outcome
                    self.state.remember(path)
                    self._system_fonts.cover(path.name)

    def _upload(self, document: Document) -> bool:
        try:
            self.viewport.upload(document)
        except Exception as error:
            self._fail(f"{document.path.name} could not be sent to the graphics card. {describe(error)}")
            return False
        return True

    def _stand_up(self, up: Axis | None) -> None:
        shown = self.state.document
        if shown is not None and up != shown.up and self._upload(document := shown.stood_up(up)):
            self.state.document = document

    def _show(self, document: Document) -> None:
        shown = self.state.document
        if shown is not None and shown.path == document.path and shown.up is not None:
            document = document.stood_up(shown.up)
        if not self._upload(document):
            return
        if self._opened_by_name:
            self.state.remember(document.path)
        self._system_fonts.cover(names_in(document))
        self.state.banners = [banner for banner in self.state.banners if not banner.about_model] + losses(document)
        self.state.show(document)
        self.pacer.restart_clock(time.monotonic())
        self._guard.forget()
        self.host.name_file(document.path)

    def _fail(self, message: str, *, about_model: bool = True) -> None:
        self._failed = True
        self._system_fonts.cover(message)
        self.state.announce(Banner("error", message, about_model))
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


def _folder_of(opened: Document | Surroundings | None) -> Path:
    return opened.path.parent if opened else Path().absolute()
