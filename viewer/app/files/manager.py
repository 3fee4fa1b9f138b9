"""Files on their way to the screen: asking for them, having them read, and showing what comes back."""

import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from viewer.app.files.catalogue import Catalogue
from viewer.app.files.chooser import Chooser
from viewer.app.files.external_clips import Offer
from viewer.app.files.opener import Failure, LoadOptions, Opener, catalogue_of, is_panorama, is_there
from viewer.app.files.playlist import Playlist
from viewer.app.files.reloading import carry_on, fresh_damage, play_added
from viewer.app.files.watcher import Watcher
from viewer.app.shell.errors import describe
from viewer.app.shell.guard import Guard
from viewer.app.shell.host import Host
from viewer.app.shell.messages import losses, refusals
from viewer.app.shell.pacer import Pacer
from viewer.app.shell.tool import all_tools
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document, EnvironmentMap
from viewer.app.state.requests import AddClips, FileDialog, Open, Reopen, Request, StandUp, WindowRequest
from viewer.app.state.state import State
from viewer.app.tools.instancing.state import Many
from viewer.app.ui.system_fonts import SystemFonts, names_in
from viewer.app.viewport import Viewport
from viewer.loading import is_native_part
from viewer.model.scene_graph import Axis
from viewer.resources.dependencies import FileDependencies


class Files:
    def __init__(self, host: Host, state: State, viewport: Viewport, pacer: Pacer, guard: Guard) -> None:
        self.failed = False  # whether any file could not be shown
        self._host, self._state, self._viewport, self._pacer, self._guard = host, state, viewport, pacer, guard
        self._opener = Opener(host.wake)
        self._panorama_opener = Opener(host.wake)  # its own, so that neither kind of file cancels the other
        self._opened_by_name = False  # files that are merely stepped past would flood the recent ones
        self._chooser = Chooser()
        self._system_fonts = SystemFonts()
        self._watcher = Watcher(host.wake)
        self._watched: Reopen | None = None  # what to read when the watcher sees a change
        self._unprompted = False  # the load under way is the watcher's

    @property
    def choosing(self) -> bool:
        """Whether a system dialog is open, which has to be polled."""
        return self._chooser.waiting

    def start(self, paths: Sequence[Path], options: LoadOptions) -> None:
        self._state.given_search_paths, self._state.encoding = options.search_paths, options.encoding
        self._open(paths, options)
        self._system_fonts.cover("".join(map(str, self._state.recent)))

    def collect(self) -> None:
        """Take up whatever has been read, chosen or dropped."""
        self._take_outcomes()
        self._take_choice(self._chooser.take_choice())
        self._take_dropped(self._host.input.take_dropped())
        self._take_change()
        if self._chooser.asking_again:
            self._pacer.changed()

    def draw(self) -> None:
        self._chooser.draw()

    def close(self) -> None:
        self.cancel()
        self._chooser.close()
        self._watcher.stop()

    def carry_out(self, request: Request) -> None:
        state = self._state
        self._opener.read_with(self._search_paths(), state.encoding)
        match request:
            case Path() as path:
                self._await(path)
                self._opener.load(path)
            case Open(path):
                self._open([path])
            case Reopen(path) as again:
                self._await(path)
                self._opener.reopen(again)
            case WindowRequest.ADD_OFFERED | WindowRequest.OPEN_OFFERED:
                self._answer_offer(adding=request is WindowRequest.ADD_OFFERED)
            case StandUp(up):
                self._stand_up(up)
            case AddClips(paths):
                self._borrow(paths)
            case FileDialog(folder=folder):
                state.display.search_sheet = False  # the path field lies where the sheet does
                beside = state.document.path.parent if state.document else Path().absolute()
                self._chooser.ask(folder or beside, request)
            case WindowRequest.CANCEL_LOAD:
                self.cancel()

    def _await(self, path: Path, *, by_name: bool = False) -> None:
        self._state.loading, self._opened_by_name, self._unprompted = path, by_name, False

    def _answer_offer(self, *, adding: bool) -> None:
        offer, self._state.offer = self._state.offer, None
        if offer is not None:
            (self._borrow if adding else self._open)(offer.paths)

    def _borrow(self, paths: Sequence[Path]) -> None:
        self._pacer.changed()
        if absent := [path for path in paths if not is_there(path)]:
            self._state.announce(Banner("error", f"{absent[0]}: there is no such file or folder; check the path"))
        elif (document := self._state.document) is not None:
            borrowed = document.borrowed.adding(tuple(path.absolute() for path in paths))
            self.carry_out(replace(document.request, borrowed=borrowed))

    def _watch(self, request: Reopen, dependencies: FileDependencies) -> None:
        self._watched = request
        self._watcher.watch(dependencies)

    def _take_change(self) -> None:
        """A change waits for whatever the user is loading."""
        state = self._state
        if self._watched and state.display.auto_reload and state.loading is None and self._watcher.take_change():
            self.carry_out(self._watched)
            self._unprompted = True
            self._pacer.changed()

    def _search_paths(self) -> tuple[Path, ...]:
        """A saved one may be on a drive that is not there today."""
        return (*self._state.given_search_paths, *filter(is_there, self._state.search_paths))

    def _take_choice(self, paths: Sequence[Path]) -> None:
        if paths:
            self._pacer.changed()
            self._chooser.request.then(self._state, paths)

    def _take_dropped(self, paths: Sequence[Path]) -> None:
        """Parts that fit the open model are put on it. Clips for it are offered. Anything else is opened."""
        document = self._state.document
        if paths and document is not None and all(is_native_part(document.model, path) for path in paths):
            kept = (part for part in document.parts if part not in paths)
            self._state.window_requests.append(replace(document.request, parts=(*kept, *paths)))
            self._pacer.changed()
        else:
            self._open(paths, onto=document)

    def _open(self, paths: Sequence[Path], options: LoadOptions | None = None, onto: Document | None = None) -> None:
        if panoramas := [path for path in paths if is_panorama(path)]:
            self._state.loading_environment = panoramas[-1]
            self._panorama_opener.load_environment(panoramas[-1])
        if models := [path for path in paths if path not in panoramas]:
            self._await(models[0], by_name=True)
            self._state.offer = None
            options = replace(
                options or LoadOptions(), search_paths=self._search_paths(), encoding=self._state.encoding
            )
            self._opener.open(models, options, onto)
        if paths:
            self._pacer.changed()

    def cancel(self) -> None:
        self._state.loading = self._state.loading_environment = None
        self._opener.cancel()
        self._panorama_opener.cancel()

    def _take_outcomes(self) -> None:
        for outcome in self._opener.outcomes():
            self._pacer.changed()
            match outcome:
                case Playlist():
                    self._state.playlist = outcome
                case Catalogue():
                    self._state.loading = None
                    self._browse(outcome)
                case Offer():
                    self._state.loading, self._state.offer = None, outcome
                    self._system_fonts.cover(outcome.text)
                case Failure():
                    self._state.loading = None
                    self._take_failure(outcome)
                case Document():
                    self._state.loading = None
                    self._take_document(outcome)
        for outcome in self._panorama_opener.outcomes():
            self._pacer.changed()
            self._state.loading_environment = None
            match outcome:
                case Failure(message):
                    self._fail(message, about_model=False)
                case EnvironmentMap(path):
                    self._state.environment = outcome
                    self._state.remember(path)
                    self._system_fonts.cover(path.name)

    def _take_failure(self, failure: Failure) -> None:
        shown, request = self._state.document, failure.request
        if request is not None and (shown is None or request == shown.request):
            self._watch(request, failure.dependencies)
        if self._unprompted and shown is not None:
            self._hold_back(
                f"Still showing the last good {shown.title}. {failure.message}", failure.retry, failure.folder
            )
        else:
            self._fail(failure.message, retry=failure.retry, folder=failure.folder)

    def _take_document(self, document: Document) -> None:
        shown = self._state.document
        if not self._unprompted or shown is None:
            self._show(document)
        elif damage := fresh_damage(shown.model, document.model):
            self._watch(document.request, document.dependencies)
            self._hold_back(f"Still showing the last good {shown.title}; F5 loads the new one as it is. {damage}")
        else:
            self._show(document)
            if self._state.document is not shown:
                self._state.announce(Banner("info", f"Reloaded {document.title}"))

    def _hold_back(self, message: str, retry: Reopen | None = None, folder: Path | None = None) -> None:
        self._system_fonts.cover(message)
        self._state.banners = [banner for banner in self._state.banners if not banner.about_model]
        self._state.announce(Banner("warning", message, retry=retry, folder=folder))

    def _upload(self, document: Document) -> bool:
        try:
            self._viewport.upload(document)
        except Exception as error:
            self._fail(f"{document.path.name} could not be sent to the graphics card. {describe(error)}")
            return False
        return True

    def _stand_up(self, up: Axis | None) -> None:
        shown = self._state.document
        if shown is not None and up != shown.up and self._upload(document := shown.stood_up(up)):
            self._state.document, self._state.of(Many).given = document, None  # given stages keep their own axes

    def _show(self, document: Document) -> None:
        shown = self._state.document
        if shown is not None and shown.path == document.path and shown.up is not None:
            document = document.stood_up(shown.up)
        if shown is not None and (shown.path, shown.entry) == (document.path, document.entry):
            document = replace(document, reloaded=True)
        if not self._upload(document):
            return
        listed = self._state.catalogue
        # An archive that waits for a choice keeps its list while the old model is read again.
        if not (document.reloaded and not self._opened_by_name and listed and listed.path != document.path):
            self._state.catalogue = catalogue_of(document, listed)
        if self._opened_by_name:
            self._state.remember(document.path)
        self._system_fonts.cover(names_in(document) + "".join(document.model.entries))
        self._state.banners = [banner for banner in self._state.banners if not banner.about_model]
        self._state.banners += losses(document) + refusals(document)
        if shown is not None and document.reloaded:
            carry_on(self._state, shown.model, document)
            if document.borrowed == shown.borrowed:
                self._state.previous = shown
            elif document.borrowed.paths != shown.borrowed.paths:
                play_added(self._state, shown.model, document.model)
        else:
            self._state.show(document)
            for tool in all_tools() if shown is not None else ():
                tool.file_changed(self._state)
        self._watch(document.request, document.dependencies)
        self._pacer.restart_clock(time.perf_counter())
        self._guard.forget()
        self._host.name_file(document.title)

    def _browse(self, catalogue: Catalogue) -> None:
        """The old model stays until one is chosen."""
        self._state.catalogue = catalogue
        self._system_fonts.cover("".join(catalogue.entries))
        if self._opened_by_name:
            self._state.remember(catalogue.path)
            catalogue.focus_wanted = self._state.display.side_columns = True
        if self._state.document is None:
            self._host.name_file(catalogue.path.name)

    def _fail(
        self, message: str, *, about_model: bool = True, retry: Reopen | None = None, folder: Path | None = None
    ) -> None:
        self.failed = True
        self._system_fonts.cover(message)
        self._state.announce(Banner("error", message, about_model, retry, folder))
        print(f"rigscope: {ascii(message)[1:-1] if not message.isprintable() else message}", file=sys.stderr)
