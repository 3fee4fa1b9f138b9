"""The envelope of a CNJ document, and the binary sidecars that it names."""

import numpy as np
from numpy.typing import DTypeLike

from viewer.formats.fields import REMEDY, Fields, parse_json
from viewer.model import ModelError
from viewer.model.geometry import ArrayLike
from viewer.resources.resolver import Resolver


def check_envelope(root: Fields, kind: str, versions: tuple[int, ...]) -> None:
    if (found := root.text("type")) != kind:
        raise ModelError(f"this CNJ file holds {found!r}, not {kind!r}; open the model that uses it")
    if (version := root.integer("cnjVersion")) not in versions:
        raise ModelError(f"CNJ version {version} is not supported; convert it to version {versions[-1]}")
    if "sourceFile" in root:
        raise ModelError(f"a CNJ {kind} cannot have a sourceFile; open {root.text('sourceFile')!r} itself")


def read_document(resolver: Resolver, name: str, asked_by: str) -> Fields:
    return parse_json(resolver.read(name, asked_by))


class Sidecar:
    """A cursor over the file that `owner[key]` names."""

    def __init__(self, resolver: Resolver, owner: Fields, key: str) -> None:
        self._name = owner.text(key)
        self._data = resolver.read(self._name, f"{owner.where}.{key}".lstrip("."))
        self._offset = 0

    @property
    def left(self) -> int:
        return len(self._data) - self._offset

    def error(self, message: str) -> ModelError:
        return ModelError(f"{message}; {REMEDY}", where=f"{self._name!r}, byte {self._offset}")

    def array(self, dtype: DTypeLike, count: int) -> ArrayLike:
        size = np.dtype(dtype).itemsize * count
        if not 0 <= size <= self.left:
            raise self.error(f"expected {size:,} more bytes, but {self.left:,} are left")
        values = np.frombuffer(self._data, dtype, count, self._offset)
        self._offset += size
        return values

    def rest(self, dtype: DTypeLike, what: str) -> ArrayLike:
        size = np.dtype(dtype).itemsize
        if self.left % size:
            raise self.error(f"{self.left:,} bytes are not a whole number of {size}-byte {what}")
        return self.array(dtype, self.left // size)

    def integer(self) -> int:
        return int(self.array("<i4", 1)[0])

    def count(self, least_bytes_each: int) -> int:
        count = self.integer()
        if count < 0 or count * least_bytes_each > self.left:
            raise self.error(f"a count of {count:,} does not fit the {self.left:,} bytes left")
        return count
