"""The scheduler of cards, thumbnails and strips: from the cache where it can, else from the worker."""

import atexit
import threading
from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from viewer.batch.jobs import Job
from viewer.catalog.cache import Cache
from viewer.catalog.cards import Card, Kind, Order, Result, Strip
from viewer.catalog.worker import PATIENCE_SECONDS, Maker, Worker, make
from viewer.maths import Pixels

THUMBNAILS_HELD = 256  # besides those in view; each is 147 KB
STRIPS_HELD = 8
_POLL_SECONDS = 0.02  # how long a newly shown tile waits for the cache while the worker is busy

_Task = tuple[Kind, Job]


class Indexer:
    """Makes the strip that was last asked for, then what is in view, then every other card. No call blocks.

    One thread does the scheduling and alone changes the results, which any thread may look up.
    """

    def __init__(
        self,
        jobs: Iterable[Job],
        search_paths: Iterable[Path] = (),
        encoding: str | None = None,
        *,
        allowed_folders: Iterable[Path] = (),
        cache: Cache | None = None,
        maker: Maker = make,
        patience: float = PATIENCE_SECONDS,
    ) -> None:
        self.cards: dict[Job, Card] = {}
        self.revision = 0  # grows with each result
        self._search_paths, self._encoding = tuple(search_paths), encoding
        self._allowed_folders = tuple(allowed_folders)
        self._cache = cache or Cache()
        self._worker = Worker(self._cache, maker, patience)
        self._thumbnails: OrderedDict[Job, Pixels | None] = OrderedDict()
        self._strips: OrderedDict[Job, Strip] = OrderedDict()
        self._unsought = deque(jobs)  # not yet looked up in the cache
        self._count = len(set(self._unsought))
        self._missed: dict[_Task, None] = {}  # looked up in vain, in that order
        self._visible: tuple[Job, ...] = ()
        self._hovered: Job | None = None
        self._closed = False
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._run, name="indexer", daemon=True)
        atexit.register(self._close_at_exit)
        self._thread.start()

    def show(self, visible: Sequence[Job]) -> None:
        """These are in view, and go first."""
        if tuple(visible) != self._visible:
            self._visible = tuple(visible)
            self._wake.set()

    def card(self, job: Job) -> Card | None:
        return self.cards.get(job)

    def thumbnail(self, job: Job) -> "Pixels | None":
        """Held only for those that were shown lately. A model that cannot be read or drawn has none."""
        return self._thumbnails.get(job)

    def strip(self, job: Job) -> Strip | None:
        """None until it is made, which asking brings about."""
        if job != self._hovered:
            self._hovered = job
            self._wake.set()
        return self._strips.get(job)

    @property
    def busy(self) -> bool:
        return not self._closed and (len(self.cards) < self._count or any(self._urgent()))

    def close(self, *, wait: bool = False) -> None:
        """Ends the worker, whatever it is doing."""
        self._closed = True
        self._wake.set()
        if wait:
            self._thread.join()

    def _close_at_exit(self) -> None:
        """A thread cut off while it starts the worker would leave that to print a traceback."""
        self.close(wait=True)

    def _run(self) -> None:
        in_hand: _Task | None = None
        try:
            while not self._closed:
                self._wake.clear()
                sought = self._seek_one()
                if in_hand is None and (in_hand := self._next_to_make()):
                    self._worker.begin(self._order(in_hand))
                if in_hand is None:
                    if not sought and not self._closed:
                        self._wake.wait()
                elif result := self._worker.result(0 if sought else _POLL_SECONDS):
                    self._publish(in_hand, result)
                    del self._missed[in_hand]
                    in_hand = None
        finally:
            self._closed = True
            self._worker.stop()
            atexit.unregister(self._close_at_exit)

    def _urgent(self) -> Iterator[_Task]:
        if (hovered := self._hovered) and hovered not in self._strips:
            card = self.cards.get(hovered)
            if card is None:
                yield "card", hovered
            else:
                yield "strip", hovered
        yield from (("card", job) for job in self._visible if job not in self._thumbnails)

    def _seek_one(self) -> bool:
        """Looks up the most pressing task in the cache. False if there is none left."""
        task = next((task for task in self._urgent() if task not in self._missed), None)
        while task is None and self._unsought:
            job = self._unsought.popleft()
            task = None if job in self.cards or ("card", job) in self._missed else ("card", job)
        if task is None:
            return False
        kind, job = task
        card = self.cards.get(job)
        if card and (card.error or (kind == "strip" and not card.clips)):  # there is nothing to draw
            self._publish(task, Result(card))
        elif result := self._cache.get(self._order(task)):
            self._publish(task, result)
        else:
            self._missed[task] = None
        return True

    def _next_to_make(self) -> _Task | None:
        if urgent := next(self._urgent(), None):
            return urgent if urgent in self._missed else None
        return next((task for task in self._missed if task[0] == "card"), None)

    def _order(self, task: _Task) -> Order:
        kind, job = task
        return Order(kind, job.path, job.entry, self._search_paths, self._encoding, self._allowed_folders)

    def _publish(self, task: _Task, result: Result) -> None:
        kind, job = task
        if kind == "strip":
            self._strips[job] = Strip(result.frames(), result.seconds)
            if len(self._strips) > STRIPS_HELD:
                self._strips.popitem(last=False)
        else:
            if job in (visible := self._visible):
                self._thumbnails[job] = next(iter(result.frames()), None)
                self._drop_thumbnails(set(visible))
            self.cards[job] = result.card
        self.revision += 1

    def _drop_thumbnails(self, visible: set[Job]) -> None:
        hidden = [job for job in self._thumbnails if job not in visible]
        for job in hidden[:-THUMBNAILS_HELD]:
            del self._thumbnails[job]
