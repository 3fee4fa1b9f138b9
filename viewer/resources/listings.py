"""Directory listings, indexed and kept until their folder changes, so that a model costs the same among any number."""

import os
import time
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

# Two changes within one tick of a file system's clock leave the same time. Windows' tick, the longest, is 16 ms.
TICK_SECONDS = 0.04
# Times no finer than this are FAT's, exFAT's or a cloud drive's, which may not stamp a folder when its files change.
_COARSE_NS = 10_000_000


def fold(name: str) -> str:
    """A name without its letter case, and with accents composed: macOS stores them apart."""
    return unicodedata.normalize("NFC", name).casefold()


class Listing:
    """The names in a folder or an archive, to be searched in any letter case."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = frozenset(names)
        self._by_end: dict[str, list[tuple[str, str]]] = {}

    def spelled(self, name: str) -> str | None:
        """The true spelling of a name."""
        return name if name in self.names else self._spellings.get(fold(name))

    def matching(self, start: str = "", end: str = "") -> list[str]:
        """The names with this start and this end, in order."""
        start, end = fold(start), fold(end)
        if end not in self._by_end:
            self._by_end[end] = [pair for pair in self._folded if pair[0].endswith(end)]
        pairs = self._by_end[end]
        return [name for _, name in pairs[bisect_left(pairs, (start,)) : bisect_left(pairs, (start + "\U0010ffff",))]]

    @cached_property
    def _folded(self) -> list[tuple[str, str]]:
        return sorted((fold(name), name) for name in self.names)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return dict(self._folded)


_NOTHING = Listing()


@dataclass
class _Kept:
    stamp: tuple[int, ...] = ()
    since: float = 0.0  # when that stamp was first seen
    listing: Listing = _NOTHING
    settled: bool = False  # listed so long after that, that any later change gives another stamp


def listing_of(folder: Path) -> Listing:
    """What `folder` holds at this moment; nothing if it cannot be listed."""
    try:
        status = folder.stat()
        times = (status.st_mtime_ns, status.st_ctime_ns)
        stamp, slot, now = (*times, status.st_ino, status.st_dev), _slot(folder), time.monotonic()
        kept = slot[0]
        if kept.stamp == stamp and kept.settled:
            return kept.listing
        names = frozenset(os.listdir(folder))  # noqa: PTH208 (a game's folder may hold 100,000 names)
    except (OSError, ValueError):
        return _NOTHING
    # Our own clock is compared only with itself: a server's may be far from it.
    since = kept.since if kept.stamp == stamp else now
    settled = now - since > TICK_SECONDS and any(moment % _COARSE_NS for moment in times)
    listing = kept.listing if names == kept.listing.names else Listing(names)
    slot[0] = _Kept(stamp, since, listing, settled)
    return listing


@lru_cache(maxsize=256)
def _slot(_folder: Path) -> list[_Kept]:
    """Its one item is replaced whole, so threads need no lock."""
    return [_Kept()]
