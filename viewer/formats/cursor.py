"""Reading bytes forwards, with every read checked against the end."""

import struct
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from viewer.formats.contract import DAMAGED
from viewer.model import ModelError


class Cursor:
    """Errors give the position, and call the bytes `name`."""

    order = "<"  # of the bytes of `values`, as `struct` writes it

    def __init__(self, data: bytes, name: str) -> None:
        self.position = 0
        self._data = memoryview(data)
        self._name = name

    @property
    def left(self) -> int:
        return len(self._data) - self.position

    def error(self, message: str) -> ModelError:
        return ModelError(message, where=f"byte {self.position:,} of {self._name}")

    def take(self, size: int) -> memoryview:
        if not 0 <= size <= self.left:
            raise self.error(f"{size:,} bytes are needed, but {self.left:,} are left; {DAMAGED}")
        self.position += size
        return self._data[self.position - size : self.position]

    def values(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(self.order + layout, self.take(struct.calcsize(self.order + layout)))

    def value(self, layout: str) -> Any:
        return self.values(layout)[0]

    def varint(self) -> int:
        """A number of up to 32 bits, seven to a byte and lowest first."""
        number = 0
        for shift in range(0, 35, 7):
            byte = self.take(1)[0]
            number |= (byte & 127) << shift
            if byte < 128:
                return number
        raise self.error(f"a number does not end; {DAMAGED}")

    def count(self, least_bytes_each: int = 1) -> int:
        """A u32 that says how many things follow."""
        count: int = self.value("I")
        if count * least_bytes_each > self.left:
            raise self.error(f"{count:,} items cannot fit in the {self.left:,} bytes left; {DAMAGED}")
        return count

    def array(self, layout: DTypeLike, count: int) -> Any:
        dtype = np.dtype(layout)
        return np.frombuffer(self.take(count * dtype.itemsize), dtype)

    def rest(self, layout: DTypeLike, what: str) -> Any:
        size = np.dtype(layout).itemsize
        if self.left % size:
            raise self.error(f"{self.left:,} bytes are not a whole number of {size}-byte {what}; {DAMAGED}")
        return self.array(layout, self.left // size)
