"""The main loop: waits for a reason to draw, carries out requests, and draws one frame."""

import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from imgui_bundle import imgui

from viewer.app.catalogue import Catalogue
from viewer.app.chooser import TITLES, Chooser
from viewer.app.commands import issue
from viewer.app.errors import describe
from viewer.app.guard import Guard
from viewer.app.host import Host
from viewer.app.layout import Layout
from viewer.app.messages import losses
from viewer.app.opener import Failure, LoadOptions, Opener, catalogue_of, is_panorama, is_there, search_place
from viewer.app.pacer import Pacer
from viewer.app.playlist import Playlist
from viewer.app.preferences import Preferences
from viewer.app.reloading import carry_on
from viewer.app.screenshot import save_screenshot, screenshot_folder, screenshot_stem
from viewer.app.state import Banner, Document, Open, Reopen, StandUp, State, Surroundings, WindowRequest
from viewer.app.swaying import Swaying
from viewer.app.system_fonts import SystemFonts, names_in
from viewer.app.viewport import Viewport
from viewer.loading.parts import fits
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
        self._swaying = Swaying()
        self._adding_from_sheet = False
        self._screenshot_wanted = False
        self._notices_end = 0.0
        self._failed = False

    def run(self, paths: Sequence[Path], options: LoadOptions) -> int:
        self.state.given_search_paths = options.search_paths
        self._open(paths, options.entry, options.parts)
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
        self._take_choice(self._chooser.take_choice())
        self._take_dropped(self.host.input.take_dropped())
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
            state.pose()
            self._swaying.advance(state, elapsed)
            self._obey_key()
            state.pose()
        self.layout.draw(state)
        self._swaying.rest_if_disturbed(state)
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
            self._opener.search_in(self._search_paths())
            match state.window_requests.pop(0):
                case Path() as path:
                    state.loading, self._opened_by_name = path, False
                    self._opener.load(path)
                case Open(path):
                    self._open([path])
                case Reopen(path) as again:
                    state.loading, self._opened_by_name = path, False
                    self._opener.reopen(again)
                case StandUp(up):
                    self._stand_up(up)
                case WindowRequest.CHOOSE_ENVIRONMENT:
                    self._chooser.ask(
                        _folder_of(state.surroundings or state.document), WindowRequest.CHOOSE_ENVIRONMENT
                    )
                case WindowRequest() as request if request in TITLES:
                    # The path field lies where the sheet does.
                    self._adding_from_sheet, state.display.search_sheet = state.display.search_sheet, False
                    self._chooser.ask(_folder_of(state.document), request)
                case WindowRequest.CANCEL_LOAD:
                    self._cancel_loading()
                case WindowRequest.SCREENSHOT:
                    self._screenshot_wanted = True
                case WindowRequest.QUIT:
                    self.host.close()

    def _search_paths(self) -> tuple[Path, ...]:
        """A saved one may be on a drive that is not there today."""
        return (*self.state.given_search_paths, *filter(is_there, self.state.search_paths))

    def _take_choice(self, paths: Sequence[Path]) -> None:
        state = self.state
        if self._chooser.request not in (WindowRequest.ADD_SEARCH_FOLDER, WindowRequest.ADD_SEARCH_FILE):
            self._open(paths)
        elif paths:
            self.pacer.changed()
            state.display.search_sheet = self._adding_from_sheet
            if is_there(paths[0]):
                state.search_in([*state.search_paths, search_place(paths[0].absolute())])
            else:
                state.announce(Banner("error", f"{paths[0]}: there is no such file or folder; check the path"))

    def _take_dropped(self, paths: Sequence[Path]) -> None:
        """Parts that fit the open model are put on it. Anything else is opened."""
        document = self.state.document
        if paths and document is not None and all(fits(document.model, path) for path in paths):
            kept = (part for part in document.parts if part not in paths)
            self.state.window_requests.append(replace(document.request, parts=(*kept, *paths)))
            self.pacer.changed()
        else:
            self._open(paths)

    def _open(self, paths: Sequence[Path], entry: str | None = None, parts: tuple[Path, ...] = ()) -> None:
        if panoramas := [path for path in paths if is_panorama(path)]:
            self.state.loading_surroundings = panoramas[-1]
            self._panorama_opener.load_surroundings(panoramas[-1])
        if models := [path for path in paths if path not in panoramas]:
            self.state.loading, self._opened_by_name = models[0], True
            self._opener.open(models, LoadOptions(entry, self._search_paths(), parts))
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
                case Catalogue():
                    self.state.loading = None
                    self._browse(outcome)
                case Failure(message, retry):
                    self.state.loading = None
                    self._fail(message, retry=retry)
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
        if shown is not None and (shown.path, shown.entry) == (document.path, document.entry):
            document = replace(document, reloaded=True)
        if not self._upload(document):
            return
        self.state.catalogue = catalogue_of(document, self.state.catalogue)
        if self._opened_by_name:
            self.state.remember(document.path)
        self._system_fonts.cover(names_in(document) + "".join(document.model.entries))
        self.state.banners = [banner for banner in self.state.banners if not banner.about_model] + losses(document)
        if shown is not None and document.reloaded:
            carry_on(self.state, shown.model, document)
        else:
            self.state.show(document)
        self.pacer.restart_clock(time.monotonic())
        self._guard.forget()
        self.host.name_file(document.title)

    def _browse(self, catalogue: Catalogue) -> None:
        """The old model stays until one is chosen."""
        self.state.catalogue = catalogue
        self._system_fonts.cover("".join(catalogue.entries))
        if self._opened_by_name:
            self.state.remember(catalogue.path)
            catalogue.focus_wanted = self.state.display.side_columns = True
        if self.state.document is None:
            self.host.name_file(catalogue.path.name)

    def _fail(self, message: str, *, about_model: bool = True, retry: Reopen | None = None) -> None:
        self._failed = True
        self._system_fonts.cover(message)
        self.state.announce(Banner("error", message, about_model, retry))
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
