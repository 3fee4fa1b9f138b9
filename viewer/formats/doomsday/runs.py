"""Splitting MD2 frames into clips by their names, which are all that the file says about its animation."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from string import digits


def frame_runs(names: Sequence[str]) -> list[tuple[str, range]]:
    """Each clip's name and frames. `run1`, `run2` make `run`; `pain101`, `pain201` start `pain1` and `pain2`."""
    runs, first = [], 0
    seen: Counter[str] = Counter()
    for stem, group in groupby(names, key=_stem):
        for name, count in _takes(stem, [frame[len(frame.rstrip(digits)) :] for frame in group]):
            seen[name] += 1
            runs.append((name if seen[name] == 1 else f"{name}#{seen[name]}", range(first, first + count)))
            first += count
    return runs


def _stem(name: str) -> str:
    return name.rstrip(digits).rstrip(" _.-") or "frames"


def _takes(stem: str, numbers: list[str]) -> Iterator[tuple[str, int]]:
    """Quake II numbers the takes of one action by the hundred."""
    if all(len(number) == 3 and number[0] != "0" for number in numbers) and numbers[0][1:] in ("00", "01"):
        for take, frames in groupby(number[0] for number in numbers):
            yield stem + take, len(list(frames))
    else:
        yield stem, len(numbers)
