"""Files on their way to the screen: asking for them, having them read, and showing what comes back."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

from viewer.app.files.adding import Answer, Pending, add_clips, add_document, addition_of, wearer_for, with_parts
from viewer.app.files.catalogue import Catalogue
from viewer.app.files.chooser import Chooser
from viewer.app.files.listing import Listing
from viewer.app.files.opener import (
    Failure,
    LoadOptions,
    Offer,
    Opener,
    Opening,
    Outcome,
    Places,
    anchored,
    catalogue_of,
    is_panorama,
    one_model,
)
from viewer.app.files.playlist import Playlist
from viewer.app.files.scene_reader import SceneReader
from viewer.app.files.watcher import Watcher
from viewer.app.shell.errors import describe
from viewer.app.shell.guard import Guard
from viewer.app.shell.host import Host
from viewer.app.shell.pacer import Pacer
from viewer.app.shell.tool import all_tools
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document, EnvironmentMap
from viewer.app.state.requests import Addition, FileDialog, Open, Request, Show, WindowRequest
from viewer.app.state.state import State
from viewer.app.tools.review.state import Reviewing
from viewer.app.tools.workspace import keeping
from viewer.app.ui.system_fonts import SystemFonts, names_in
from viewer.app.viewport import Viewport
from viewer.loading import is_native_part
from viewer.model import ModelError
from viewer.scene.description import Source
from viewer.scene.notes import Review, is_notes_file
from viewer.scene.workspace import is_workspace, read_workspace


class Files:
    def __init__(self, host: Host, state: State, viewport: Viewport, pacer: Pacer, guard: Guard) -> None:
        self.failed = False  # whether any file could not be shown
        self._host, self._state, self._viewport, self._pacer, self._guard = host, state, viewport, pacer, guard
        # Each kind of reading has its own, so that none cancels another.
        self._opener, self._panorama_opener, self._adder = (Opener(host.wake) for _ in range(3))
        self._reader = SceneReader(state, host.wake, self._upload)
        self._opening: Opening | None = None  # what `_opener` is at; None is a step to another file or entry
        self._chooser = Chooser()
        self._system_fonts = SystemFonts()
        self._watcher = Watcher(host.wake)  # of a file that failed to open in an empty window
        self._watched: Source | None = None
        self._said: list[Banner] = []
        self._noted = Review()  # as the fonts last covered it
        self._edited: list[object] = []  # likewise

    @property
    def choosing(self) -> bool:
        """Whether a system dialog is open, which has to be polled."""
        return self._chooser.waiting

    def start(self, paths: Sequence[Path], options: LoadOptions) -> None:
        self._state.given_search_paths, self._state.encoding = options.search_paths, options.encoding
        self._open(paths, options)
        self._state.put(self._opening or Opening())
        self._system_fonts.cover("".join(map(str, self._state.recent)))

    def collect(self) -> None:
        """Take up whatever has been read, chosen, dropped or edited."""
        state = self._state
        for outcome in (*self._opener.outcomes(), *self._panorama_opener.outcomes()):
            self._take(outcome)
        if chosen := self._chooser.take_choice():
            self._pacer.changed()
            self._chooser.request.then(state, chosen)
        if dropped := self._host.input.take_dropped():
            self._take_dropped(dropped)
        self._take_additions(state.of(Pending))
        idle = self._opener.reading is None  # a change on disk waits for whatever the user is opening
        if self._watched and idle and state.display.auto_reload and self._watcher.take_change():
            self.carry_out(Show(self._watched))
        if self._reader.follow(may_start=idle):
            self._pacer.changed()
            self._pacer.restart_clock(time.perf_counter())
            self._guard.forget()
        self._show_progress()
        if state.review is not self._noted:
            self._noted = state.review
            self._system_fonts.cover("".join(map(str, (*state.review.notes, *state.review.verdicts))))
        if (edits := [edit for one in state.description.objects for edit in one.edits]) != self._edited:
            self._edited = [*edits]
            self._system_fonts.cover("".join(map(str, edits)))

    def draw(self) -> None:
        self._chooser.draw()

    def close(self) -> None:
        self.cancel()
        self._chooser.close()
        self._watcher.stop()
        self._reader.forget()

    def cancel(self) -> None:
        self._state.of(Pending).additions.clear()
        self._state.baking = None
        for reader in (self._opener, self._panorama_opener, self._adder, self._reader):
            reader.cancel()

    def carry_out(self, request: Request) -> None:
        state = self._state
        match request:
            case Open(path, others):
                self._open([path, *others], LoadOptions())
            case Path() as path:
                opening = state.of(Opening)
                self._step_to(path, opening.options.entry if path in opening.paths else None)
            case Show(source):
                self._step_to(source.path, source.entry)
            case Addition():
                state.of(Pending).additions.append(request)
            case WindowRequest.RELOAD:
                self._clear_banners()
                self._reader.reload()
            case FileDialog(folder=folder):
                state.display.search_sheet = False  # the path field lies where the sheet does
                beside = state.document.path.parent if state.document else Path().absolute()
                self._chooser.ask(folder or beside, request)
            case WindowRequest.CANCEL_LOAD:
                self.cancel()

    def _show_progress(self) -> None:
        state = self._state
        loading = self._opener.reading or self._adder.reading or self._reader.reading
        now = loading, self._panorama_opener.reading
        if now != (state.loading, state.loading_environment) or state.banners != self._said:
            (state.loading, state.loading_environment), self._said = now, list(state.banners)
            self._system_fonts.cover("".join(banner.text for banner in state.banners))
            self._pacer.changed()
        if self._chooser.asking_again:
            self._pacer.changed()

    # Opening a file in place of the scene.

    def _source(self, path: Path, entry: str | None, options: LoadOptions) -> Source:
        added = options.clips_from, options.own_translations
        fresh = Source(path, entry, (), *added, encoding=self._state.encoding, bone_map=options.bone_map)
        return self._state.source_for(path, entry) or fresh

    def _step_to(self, path: Path, entry: str | None) -> None:
        self._opening = self._state.of(Pending).offer = None
        self._opener.load(self._source(path, entry, self._state.of(Opening).options), Places.of(self._state))

    def _open(self, paths: Sequence[Path], options: LoadOptions, onto: Document | None = None) -> None:
        if notes := [path for path in paths if is_notes_file(path)]:
            self._state.of(Reviewing).arrivals += notes
            paths = [path for path in paths if path not in notes]
        if workspaces := [path for path in paths if is_workspace(path)]:
            self._open_workspace(workspaces[0].absolute())
            return
        if panoramas := [path for path in paths if is_panorama(path)]:
            self._panorama_opener.load_environment(panoramas[-1])
        if models := tuple(anchored(path) for path in paths if path not in panoramas):
            self._opening, self._state.of(Pending).offer = Opening(models, options), None
            first = self._source(models[0], options.entry, options)
            self._opener.open(models, first, Places.of(self._state, self._opening), onto)

    def _open_workspace(self, path: Path) -> None:
        """`_reader` goes on to read its files."""
        state = self._state
        try:
            workspace = read_workspace(path)
        except ModelError as error:
            return self._fail(Failure(str(error)))
        if not workspace.description.objects:
            return self._fail(Failure(f"{path.name}: this workspace has no model"))
        self.cancel()
        self._leave_scene()
        self._opening, state.catalogue, state.playlist = None, None, Playlist()
        state.put(Opening())
        for tool in all_tools() if state.main is not None else ():
            tool.file_changed(state)
        return keeping.show(state, path, workspace)

    def _leave_scene(self) -> None:
        keeping.autosave(self._state)
        self._watched = None
        self._watcher.stop()
        self._reader.forget()
        self._adder.cancel()
        self._clear_banners()
        self._state.put(Pending())

    def _take(self, outcome: Outcome) -> None:
        state = self._state
        self._pacer.changed()
        if self._opening is not None and isinstance(outcome, Document | Catalogue | Listing | Playlist):
            state.put(self._opening)
        match outcome:
            case Playlist():
                state.playlist = outcome
            case Catalogue():
                self._browse(outcome)
            case Listing():
                self._list(outcome)
            case Document():
                self._show(outcome)
            case Offer(document=document):
                pending = state.of(Pending)
                pending.offer = outcome
                pending.wearable = bool(document and wearer_for(state, state.subject.name, document.model))
                self._system_fonts.cover(outcome.paths[0].name)
            case EnvironmentMap(path):
                state.environment = outcome
                state.remember(path)
                self._system_fonts.cover(path.name)
            case Failure(source=source):
                if source is not None and state.document is None:
                    self._watched = source
                    self._watcher.watch(outcome.dependencies)
                self._fail(outcome, Show(source) if source and outcome.mendable else None)

    def _show(self, document: Document) -> None:
        if failure := self._upload(document):
            return self._fail(failure)
        state, opening, shown = self._state, self._state.of(Opening), self._state.main
        remembered = state.source_for(document.path, document.source.entry)
        self._leave_scene()
        state.catalogue = catalogue_of(document, state.catalogue)
        if self._opening is not None:  # files that are merely stepped past would flood the recent ones
            state.remember(document.path)
        state.show(document)
        name = state.subject.name
        if remembered is not None:  # which a folder's first file could not be read by, being unknown till then
            state.navigate(state.description.changed(name, source=remembered))
        elif document.path in opening.paths:
            state.navigate(with_parts(state, name, opening.options.parts))
        for tool in all_tools() if shown is not None else ():
            tool.file_changed(state)
        self._pacer.restart_clock(time.perf_counter())
        self._guard.forget()
        return keeping.offer_draft(state)

    def _browse(self, catalogue: Catalogue) -> None:
        """The old model stays until one is chosen."""
        self._state.catalogue = catalogue
        self._system_fonts.cover("".join([*catalogue.entries, *catalogue.titles.values()]))
        if self._state.document is None:
            self._host.name_file(catalogue.path.name)

    def _list(self, listing: Listing) -> None:
        """The browser takes it from here."""
        self._state.put(listing)
        self._state.remember(listing.paths[0])
        self._system_fonts.cover(listing.name + "".join(job.name for job in listing.jobs))
        if self._state.document is None:
            self._host.name_file(listing.name)

    # Adding to the scene.

    def _take_dropped(self, paths: Sequence[Path]) -> None:
        """Parts that a model's own format puts on go straight on. Anything else is offered, or opened."""
        state = self._state
        self._pacer.changed()
        for one in [state.subject, *state.description.objects] if state.document else ():
            if (read := state.documents.get(one.name)) and all(is_native_part(read.model, path) for path in paths):
                return state.edit(with_parts(state, one.name, paths))
        return self._open(paths, LoadOptions(), onto=state.performer)

    def _take_additions(self, pending: Pending) -> None:
        state = self._state
        for outcome in map(one_model, self._adder.outcomes()):
            self._add(pending.additions.pop(0), outcome)
        if pending.additions and self._adder.reading is None:
            self._adder.load(Source(pending.additions[0].path, encoding=state.encoding), Places.of(state))
        answer, pending.answer = pending.answer, None
        if answer is not None and (offer := pending.offer) is not None:
            pending.offer = None
            self._answer(offer, answer)

    def _answer(self, offer: Offer, answer: Answer) -> None:
        self._pacer.changed()
        if answer == "open":
            for outcome in offer.opened:
                self._take(outcome)
        elif answer == "add":
            add_clips(self._state, offer.paths)
        elif offer.document is not None:
            self._add(addition_of(self._state, offer.document.path, answer), offer.document)

    def _add(self, addition: Addition, outcome: Document | Failure) -> None:
        if isinstance(outcome, Failure):
            self._fail(outcome, addition if outcome.mendable else None)
        elif failure := self._upload(outcome):
            self._fail(failure)
        else:
            add_document(self._state, addition, outcome)

    # For every kind of reading.

    def _upload(self, document: Document) -> Failure | None:
        try:
            self._viewport.upload(document)
        except Exception as error:
            return Failure(f"{document.path.name} could not be sent to the graphics card. {describe(error)}")
        self._system_fonts.cover(names_in(document) + "".join([*document.model.entries, *document.titles.values()]))
        return None

    def _clear_banners(self) -> None:
        self._state.banners = [banner for banner in self._state.banners if not banner.about_model]

    def _fail(self, failure: Failure, retry: Request | None = None) -> None:
        self.failed, message = True, failure.message
        self._state.announce(Banner("error", message, retry=retry, folder=failure.folder))
        print(f"rigscope: {ascii(message)[1:-1] if not message.isprintable() else message}", file=sys.stderr)
