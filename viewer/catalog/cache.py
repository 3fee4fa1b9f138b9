"""The thumbnail cache. An entry is one file, replaced whole, so any number of windows can share it without a lock."""

import hashlib
import json
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from viewer import __version__
from viewer.catalog.cards import PICTURE_SIZE, Card, Order, Result
from viewer.resources.dependencies import FileDependencies, Stamp, Wanted, found_among, stamp_of
from viewer.resources.listings import Listing, listing_of
from viewer.resources.output import replacing

FOLDER_VARIABLE = "RIGSCOPE_CACHE_DIR"
VERSION = 3  # of an entry's layout. Entries of other versions are never found, and so are trimmed in time.
MOST_BYTES = 256 << 20
_SUFFIX = ".thumbnail"
_GAME_VARIABLES = ("NWN_ROOT", "NWN_HOME")  # they add places to search


def cache_folder() -> Path:
    if folder := os.environ.get(FOLDER_VARIABLE):
        return Path(folder)
    from platformdirs import user_cache_path

    return user_cache_path("rigscope", appauthor=False)


class Cache:
    """Never raises for what is on the disk: an entry that cannot be read or written is made again.

    One serves one opening of a folder. The files of a shared read are listed in an entry of their own, named by its
    digest, and are looked at once.
    """

    def __init__(self, folder: Path | None = None, most_bytes: int = MOST_BYTES) -> None:
        self.folder = (folder or cache_folder()).absolute() / "thumbnails"
        self._most_bytes = most_bytes
        self._room = 0  # bytes that may be written before the folder is measured again
        self._digests: dict[FileDependencies, str] = {}  # of the shared reads that were put
        self._checked: dict[str, bool] = {}  # whether each is current

    def get(self, order: Order) -> Result | None:
        """None unless every file and search that it came from would give the same today."""
        path = self._path(order)
        try:
            data = path.read_bytes()
            if data[:4] != _checksum(data[4:]):
                return None
            head, _, png = data[4:].partition(b"\n")
            record = json.loads(head)
            if not (_is_current(record) and all(map(self._is_shared_current, record["shared"]))):
                return None
        except OSError:
            return None
        with suppress(OSError):
            os.utime(path)  # trimming goes by it
        fields: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value for name, value in record["card"].items()
        }
        return Result(Card(**fields), png, record["seconds"])

    def put(self, order: Order, result: Result, read: FileDependencies) -> None:
        record = {
            "card": asdict(result.card),
            "seconds": result.seconds,
            "shared": sorted(set(map(self._put_shared, read.shared))),
            **_record_of(read),
        }
        body = json.dumps(record).encode() + b"\n" + result.png
        self._write(self._path(order), _checksum(body) + body)

    def _put_shared(self, read: FileDependencies) -> str:
        if read not in self._digests:
            data = json.dumps(_record_of(read)).encode()
            self._digests[read] = _digest(data)
            self._write(self.folder / (self._digests[read] + _SUFFIX), data)
        return self._digests[read]

    def _is_shared_current(self, digest: str) -> bool:
        if digest not in self._checked:
            data = (path := self.folder / (digest + _SUFFIX)).read_bytes()
            self._checked[digest] = _digest(data) == digest and _is_current(json.loads(data))
            with suppress(OSError):
                os.utime(path)
        return self._checked[digest]

    def _write(self, path: Path, data: bytes) -> None:
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with replacing(path) as file:
                self._room -= file.write(data)
            if self._room < 0:
                self._trim()

    def _trim(self) -> None:
        """Drops what was used longest ago, and leaves room for several windows to write before they next look."""
        entries = []
        for path in self.folder.iterdir():
            if path.suffix == _SUFFIX or path.match(".rigscope-*.tmp"):  # a killed worker may leave a draft
                with suppress(OSError):
                    status = path.stat()
                    entries.append((status.st_mtime_ns, status.st_size, path))
        self._room = self._most_bytes // 32
        excess = sum(size for _, size, _ in entries) - (self._most_bytes - 4 * self._room)
        for _, size, path in sorted(entries):
            if excess <= 0:
                break
            with suppress(OSError):
                path.unlink(missing_ok=True)
                excess -= size

    def _path(self, order: Order) -> Path:
        paths = [str(path.absolute()) for path in (order.path, *order.search_paths)]
        paths += [f"allowed {folder.absolute()}" for folder in order.allowed_folders]
        games = [os.environ.get(name) for name in _GAME_VARIABLES]
        key = json.dumps([VERSION, __version__, PICTURE_SIZE, order.kind, paths, order.entry, order.encoding, games])
        return self.folder / (_digest(key.encode()) + _SUFFIX)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def _record_of(read: FileDependencies) -> dict[str, Any]:
    return {
        "files": {str(path): _version(path, stamp) for path, stamp in read.stamps().items()},
        "searches": {
            str(folder): [sorted(search.wanted), _found(search.then, search.wanted)]
            for folder, search in read.searches().items()
        },
    }


def _is_current(record: dict[str, Any]) -> bool:
    files = ((Path(name), version) for name, version in record["files"].items())
    return all(_version(path, stamp_of(path)) == version for path, version in files) and all(
        _found(listing_of(Path(folder)), (Wanted(*one) for one in wanted)) == found
        for folder, (wanted, found) in record["searches"].items()
    )


def _version(path: Path, stamp: Stamp) -> list[int] | None:
    """With the time of the inode's change, which tells of a copy that kept the size and date of what it replaced."""
    with suppress(OSError):
        return [*stamp, path.stat().st_ctime_ns] if stamp else None
    return []


def _found(listing: Listing, wanted: Iterable[Wanted]) -> list[str]:
    return sorted(found_among(listing, wanted))


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)
