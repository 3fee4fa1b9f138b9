"""The rows of an ASCII body. A row ends with its line, but runs on to the next while it lacks values."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from viewer.formats.ply.header import Element, Property
from viewer.maths import Floats, Ints
from viewer.resources.number_text import parse_numbers

_CHUNK = 1 << 17  # bytes searched at once, which stay in the cache

# For each property, its values and the size of each row's list.
Values: TypeAlias = list[tuple[NDArray[Any], "Ints | None"]]


class TextRows:
    """Reads one element after another. Places count numbers; `ValueError` means that they ran out."""

    def __init__(self, body: bytes) -> None:
        self._numbers = parse_numbers(body, "the data after the header")
        self._line_ends = _line_ends(body)
        self.place = 0
        self.skipped = 0  # values that no property declares

    @property
    def left(self) -> int:
        return len(self._numbers) - self.place

    def ignore_lines(self) -> None:
        """Start again, with each row straight after the last."""
        self._line_ends = np.arange(1, len(self._numbers) + 1)
        self.place = self.skipped = 0

    def read(self, element: Element) -> Values:
        if element.rows * len(element.properties) > self.left:
            raise ValueError
        first = np.searchsorted(self._line_ends, self.place, "right")
        ends = self._line_ends[first : first + element.rows]
        if len(ends) < element.rows or (values := self._columns(element.properties, ends)) is None:
            ends = self._row_ends(element)
            if (values := self._columns(element.properties, ends)) is None:
                raise ValueError
        return values

    def _columns(self, properties: Sequence[Property], ends: Ints) -> Values | None:
        """Of the rows that end at these places; None if one of them needs more."""
        places = np.append(self.place, ends[:-1])
        values: Values = []
        for declared in properties:
            if (places >= ends).any():
                return None
            column, places = self._numbers.take(places), places + 1
            if not declared.size_code:
                values.append((column, None))
                continue
            if not ((column >= 0) & (column <= ends - places)).all():
                return None
            sizes = column.astype(np.int64)
            values.append((self._lists(places, sizes), sizes))
            places += sizes
        self.place = int(ends[-1])
        self.skipped += int((ends - places).sum())
        return values

    def _lists(self, places: Ints, sizes: Ints) -> Floats:
        """End to end."""
        if (sizes == sizes[0]).all():
            even: Floats = sliding_window_view(self._numbers, int(sizes[0]))[places]
            return even.ravel()
        items = (places - sizes.cumsum() + sizes).repeat(sizes)
        items += np.arange(len(items))
        ragged: Floats = self._numbers[items]
        return ragged

    def _row_ends(self, element: Element) -> Ints:
        """One by one, for rows that are split over lines."""
        numbers, line_ends = self._numbers.data, self._line_ends.data
        lists = [bool(declared.size_code) for declared in element.properties]
        place, ends = self.place, []
        try:
            for _ in range(element.rows):
                for is_list in lists:
                    place += 1 + max(int(numbers[place]), 0) if is_list else 1
                ends.append(place := line_ends[bisect_left(line_ends, place)])
        except (IndexError, OverflowError):
            raise ValueError from None
        return np.array(ends)


def _line_ends(body: bytes) -> Ints:
    """For each line that has words, how many there are up to its end."""
    pieces, words = [np.zeros(1, np.intp)], 0
    for start in range(0, len(body), _CHUNK):
        # One byte more, to see whether the last word ends here.
        codes = np.frombuffer(body[start : start + _CHUNK + 1] + b"\n", np.uint8)[: _CHUNK + 1]
        gaps = codes <= ord(" ")
        word_ends = np.flatnonzero(gaps[1:] > gaps[:-1])
        breaks = np.flatnonzero((codes == ord("\n")) | (codes == ord("\r")))
        pieces.append(words + np.searchsorted(word_ends, breaks))
        words += len(word_ends)
    counts = np.concatenate(pieces)
    ends: Ints = counts[1:][counts[1:] > counts[:-1]]
    return ends
