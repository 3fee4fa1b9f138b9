"""USDZ packages, read from memory so that one may lie in an archive or in another package."""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from viewer.formats.contract import DAMAGED, REMEDY
from viewer.model import ModelError, limits
from viewer.resources.locations import Resource, fold


class Package:
    """A `Location` whose first layer is the root of its stage."""

    def __init__(self, resource: Resource, data: bytes) -> None:
        self.where, self.location = resource.where, resource.location
        with self._unpacking():
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        self._members = {fold(info.filename): info for info in self._zip.infolist() if not info.is_dir()}
        limits.check("unpacked_bytes", sum(info.file_size for info in self._members.values()), resource.name)

    def root(self) -> Resource:
        for name in self._members:
            if name.endswith((".usd", ".usda", ".usdc")) and not name.startswith("__macosx/"):
                return self._resource(name)
        raise ModelError(f"the package holds no USD layer; {REMEDY}", file=self.where)

    def exact(self, parts: Sequence[str]) -> Resource | None:
        name = fold("/".join(parts))
        return self._resource(name) if name in self._members else None

    any_case = exact

    def holds(self, resource: Resource) -> bool:
        return resource.path is None and resource.location.startswith(f"{self.location}/")

    def names(self, start: str = "", end: str = "") -> Iterable[str]:
        return (name for name in self._members if name.startswith(fold(start)) and name.endswith(fold(end)))

    def below(self, folder: str, end: str) -> Iterable[str]:
        return self.names(f"{folder}/", end)

    def _resource(self, name: str) -> Resource:
        info = self._members[name]

        def content() -> io.BytesIO:
            with self._unpacking(), self._zip.open(info) as member:
                return io.BytesIO(member.read(info.file_size + 1))

        where, location = f"{self.where}/{info.filename}", f"{self.location}/{name}"
        return Resource(info.filename.rpartition("/")[2], where, location, info.file_size, content)

    @contextmanager
    def _unpacking(self) -> Iterator[None]:
        try:
            yield
        except (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, OverflowError, EOFError) as error:
            raise ModelError(f"{DAMAGED} ({error}); {REMEDY}", file=self.where) from error
