"""The record tree, which the binary and ASCII parsers both produce."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.maths import Floats
from viewer.model import ModelError

# Gives a record's one array, which is inflated or parsed only when it is wanted.
Packed = Callable[[], NDArray[Any]]
# The one-letter flags of version 6, such as those between a curve's keys, are strings in either encoding.
Value = int | float | str | bytes


@dataclass(eq=False, slots=True)
class Record:
    """Version 7 stores an array as one `packed` value and version 6 as many `values`; `floats` reads either."""

    name: str
    values: Sequence[Value] = ()
    _children: list["Record"] = field(default_factory=list)
    packed: Packed | None = None
    unread: Callable[[], list["Record"]] | None = None  # gives the children, if reading them was put off

    @property
    def children(self) -> list["Record"]:
        if self.unread is not None:
            self._children, self.unread = self.unread(), None
        return self._children

    def find(self, name: str) -> "Record | None":
        return next((child for child in self.children if child.name == name), None)

    def all(self, name: str) -> list["Record"]:
        return [child for child in self.children if child.name == name]

    def within(self, name: str) -> list["Record"]:
        """The children of the child called `name`, if there is one."""
        child = self.find(name)
        return child.children if child else []

    def text(self, name: str, default: str = "") -> str:
        """The first value of the child called `name`, if it is a string."""
        value = self._first(name)
        return value if isinstance(value, str) else default

    def number(self, name: str, default: float = 0) -> float:
        """The first value of the child called `name`, if it is a finite number."""
        return finite(self._first(name), default)

    def floats(self, name: str) -> Floats:
        """The flat float64 array of the child called `name`; empty if there is none."""
        with np.errstate(invalid="ignore"):
            return self._array(name).astype(np.float64, copy=False)

    def ints(self, name: str) -> NDArray[np.int64]:
        """The flat int64 array of the child called `name`; empty if there is none."""
        with np.errstate(invalid="ignore"):
            return self._array(name).astype(np.int64, copy=False)

    def array(self) -> NDArray[Any]:
        """This record's own numbers, in the type they were stored in. Each call unpacks them again."""
        if self.packed is not None:
            return self.packed()
        if any(isinstance(value, str | bytes) for value in self.values):
            raise ModelError("an array holds something that is not a number; the file is damaged", where=self.name)
        numbers = np.array(self.values)
        return numbers.astype(np.float64) if numbers.dtype == object else numbers

    def _array(self, name: str) -> NDArray[Any]:
        child = self.find(name)
        return child.array() if child else np.zeros(0)

    def _first(self, name: str) -> Value | None:
        child = self.find(name)
        return child.values[0] if child and child.values else None


def finite(value: Value | None, default: float) -> float:
    """`value` if it is a finite number. Integers stay integers, since times do not fit a float."""
    return value if isinstance(value, int | float) and abs(value) < float("inf") else default
