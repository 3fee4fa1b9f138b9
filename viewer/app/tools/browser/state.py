"""The browser's state: the listing, its cards, the search, and the selected tile."""

from __future__ import annotations

from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from viewer.app.files.adding import add_clips
from viewer.app.files.listing import Listing
from viewer.app.files.opener import Places
from viewer.app.files.playlist import Playlist
from viewer.app.state.requests import Open
from viewer.app.state.state import State
from viewer.resources.locations import fold

if TYPE_CHECKING:
    from viewer.catalog.cards import Card
    from viewer.catalog.indexer import Indexer

_CARDS_PER_FRAME = 300  # made searchable; thousands may come from the cache at once


class Browser:
    """A tile is an index into `listing.jobs`."""

    def __init__(self) -> None:
        self.listing = Listing()
        self.indexer: Indexer | None = None
        self.query = ""
        self.matches: list[int] = []  # the tiles that pass the search, the best first
        self.selected: int | None = None
        self.reveal = False  # the grid should scroll to the selected tile
        self._shown_over: object = None  # the scene as it was when the grid came up
        self._names: list[str] = []  # of each tile's file, folded
        self._contents: dict[int, str] = {}  # the names of its clips and bones, folded
        self._revision = -1  # of the indexer, as far as `_contents` goes

    def start(self, state: State, listing: Listing) -> None:
        """The same folder, listed again, keeps its search."""
        from viewer.catalog.indexer import Indexer

        if self.indexer is not None:
            self.indexer.close()
        query = self.query if listing.paths == self.listing.paths else ""
        self.listing, self._contents, self._revision = listing, {}, -1
        self.indexer = Indexer(listing.jobs, encoding=state.encoding, **vars(Places.of(state)))
        self._names = [fold(f"{job.name}\n{listing.titles.get(job.entry or '', '')}") for job in listing.jobs]
        self.search(query)
        self.show(state)

    def shown(self, state: State) -> bool:
        """The grid gives way as soon as a file opens or the scene is added to."""
        if self._shown_over != (state.opened, state.description.objects):
            self._shown_over = None
        return self._shown_over is not None

    def show(self, state: State) -> None:
        """With the open file selected, if it is among the matches."""
        self._shown_over = state.opened, state.description.objects
        if self.selected is not None and state.main is not None and not self.is_on(state, self.selected):
            self.selected = next((tile for tile in self.matches if self.is_open(state, tile)), self.selected)
        self.reveal = state.redraw = True

    def hide(self, state: State) -> None:
        if state.document is not None:
            self._shown_over, state.redraw = None, True

    def card(self, tile: int) -> Card | None:
        return self.indexer.card(self.listing.jobs[tile]) if self.indexer else None

    # Searching.

    def search(self, query: str) -> None:
        self.query, self.selected, self.reveal = query, None, True
        self._match()

    def take_cards(self) -> bool:
        """Extend the search to the cards that have come. Returns whether any may be left for the next frame."""
        if self.indexer is None or not self.query or (revision := self.indexer.revision) == self._revision:
            return False
        room = _CARDS_PER_FRAME
        for tile in range(len(self._names)):
            if room and tile not in self._contents and (card := self.card(tile)) is not None:
                self._contents[tile] = fold(" ".join((*card.clip_names, *card.bone_names)))
                room -= 1
        if room:
            self._revision = revision
        if room < _CARDS_PER_FRAME:
            self._match()
        return not room

    def _match(self) -> None:
        """A file of just that name comes first, then others by name, then those with such a clip or bone."""
        names, contents, words = self._names, self._contents, fold(self.query).split()
        found = named = list(range(len(names)))
        for word in words:
            named = [tile for tile in named if word in names[tile]]
            found = [tile for tile in found if word in names[tile] or word in contents.get(tile, "")]
        whole = " ".join(words)
        ends = (f"/{whole}.", f"/{whole}\n")
        exact = [tile for tile in named if any(end in f"/{names[tile]}" for end in ends)] if words else []
        self.matches = list(dict.fromkeys((*exact, *named, *found)))
        if self.selected not in self.matches:
            self.selected = self.matches[0] if self.matches else None

    def matched_by(self, tile: int) -> str:
        """The clip or bone for which a tile passes the search. Empty if its name is enough."""
        words = [word for word in fold(self.query).split() if word not in self._names[tile]]
        if not words or (card := self.card(tile)) is None:
            return ""
        kinds = ("Clip", card.clip_names), ("Bone", card.bone_names)
        return next((f"{kind}: {name}" for kind, names in kinds for name in names if words[0] in fold(name)), "")

    def label(self, tile: int) -> tuple[str, str]:
        """A tile's name, and its subfolder or else its display name."""
        job = self.listing.jobs[tile]
        path = PurePosixPath(job.name)
        return path.name, "/".join(path.parts[:-1]) or self.listing.titles.get(job.entry or "", "")

    # Choosing.

    def move(self, steps: int) -> None:
        if self.selected is not None:
            place = min(max(self.matches.index(self.selected) + steps, 0), len(self.matches) - 1)
            self.selected, self.reveal = self.matches[place], True

    def open(self, state: State, tile: int) -> None:
        """Previous and next then step through the matches."""
        jobs = [self.listing.jobs[match] for match in self.matches]
        entries = {place: job.entry for place, job in enumerate(jobs) if job.entry is not None}
        state.playlist = Playlist(tuple(job.path for job in jobs), self.matches.index(tile), entries)
        state.window_requests.append(state.playlist.step(0))
        if state.catalogue is not None:
            state.catalogue.filter("")

    def is_open(self, state: State, tile: int) -> bool:
        job, main = self.listing.jobs[tile], state.main
        return main is not None and job.path == main.path and job.entry in (None, main.source.entry)

    def is_on(self, state: State, tile: int) -> bool:
        """Whether the open character has its clips."""
        return state.performer is not None and self._lender(tile) in state.performing.source.clips_from

    def can_put_on(self, state: State, tile: int) -> bool:
        """Clips are added by a path, which the entries of a game's folder lack."""
        job, card, performer = self.listing.jobs[tile], self.card(tile), state.performer
        if card is None or not card.clips or performer is None or (job.entry is not None and job.path.is_dir()):
            return False
        is_own = job.path == performer.path and job.entry in (None, performer.model.entry)
        return not is_own and len(performer.model.bones) > 0 and not self.is_on(state, tile)

    def put_on(self, state: State, tile: int) -> None:
        if self.can_put_on(state, tile):
            add_clips(state, [self._lender(tile)])

    def _lender(self, tile: int) -> Path:
        """The tile as `clips_from` names it."""
        job = self.listing.jobs[tile]
        return job.path if job.entry is None else Path(f"{job.path}/{job.entry}")

    def refresh(self, state: State) -> None:
        state.window_requests.append(Open(self.listing.paths[0], self.listing.paths[1:]))
