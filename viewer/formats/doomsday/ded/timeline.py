"""The timeline of a run of states: the active definition at each time, and its blend towards the next."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from viewer.formats.doomsday.ded.flags import ModelFlag
from viewer.formats.doomsday.ded.records import ModelDefinition
from viewer.formats.doomsday.ded.states import State

TICS_PER_SECOND = 35
_FARTHEST_TARGET = 20  # states that one blend may span
_SHORTEST_PERIOD = 1 / TICS_PER_SECOND
LONGEST_STATE = 60.0  # seconds; bounds the keys of a cycle that repeats throughout a state

Timed = list[tuple[State, float]]  # states to play in turn, each for its seconds


class Span(NamedTuple):
    """A stretch of time over which one definition holds, and its blend changes evenly."""

    start: float  # seconds
    end: float
    state: State
    current: ModelDefinition
    target: ModelDefinition | None
    blends: tuple[float, float]  # at the start and the end, from 0 to 1


class _Piece(NamedTuple):
    """As a span, but timed in fractions of the state or period, and with blends that are not clamped yet."""

    start: float
    end: float
    current: ModelDefinition
    target: ModelDefinition | None
    blends: tuple[float, float]


class Timeline:
    """Times the states of an object with one selector."""

    def __init__(self, selector: int, common_flags: int) -> None:
        self._selector = selector
        self._common_flags = common_flags

    def period(self, state: State) -> float | None:
        """Seconds in which the state's chain goes round, if it runs on the world's clock."""
        first = state.chain(self._selector)[0]
        if not (first.flags | self._common_flags) & ModelFlag.WORLDTIME:
            return None
        return min(max(abs(first.inter_range[0]) or 1.0, _SHORTEST_PERIOD), LONGEST_STATE)

    def timed(self, states: Sequence[State]) -> Timed:
        """Each for its own time. One whose time is only guessed lasts for its period, if it has one."""
        return [
            (state, (self.period(state) if state.guessed else None) or max(state.tics, 0) / TICS_PER_SECOND)
            for state in states
        ]

    def spans(self, timed: Timed) -> list[Span]:
        spans: list[Span] = []
        start = 0.0
        for state, seconds in timed:
            end = start + seconds
            if seconds and (period := self.period(state)):
                spans += self._on_clock(state, period, start, end)
            elif state.tics > 0:
                for piece in self._pieces(state, cyclic=False):
                    spans += _cut(state, piece, start, seconds, (start, end))
            else:  # one that lasts for ever gets no nearer to the next
                spans.append(Span(start, end, state, state.chain(self._selector)[0], None, (0.0, 0.0)))
            start = end
        return spans

    def _on_clock(self, state: State, period: float, start: float, end: float) -> Iterator[Span]:
        phase = state.chain(self._selector)[0].inter_range[1] % 1  # so -1, "from the object's id", is that of id 0
        pieces = list(self._pieces(state, cyclic=True))
        last = min(end, start + LONGEST_STATE)
        reached = start  # or rounding could start a turn before the last has ended
        for turn in range(math.floor(start / period + phase), math.ceil(last / period + phase)):
            for piece in pieces:
                for span in _cut(state, piece, (turn - phase) * period, period, (reached, end)):
                    reached = span.end
                    yield span

    def _pieces(self, state: State, *, cyclic: bool) -> Iterator[_Piece]:
        chain = state.chain(self._selector)
        for position, (current, following) in enumerate(zip(chain, [*chain[1:], None], strict=True)):
            mark, end = current.inter_mark, following.inter_mark if following else 1.0
            low, high = max(mark, 0.0) if position else 0.0, min(end, 1.0)
            if high <= low:
                continue
            if cyclic or current.inter_range == (0, 1):
                length = end - mark
                blends = ((low - mark) / length, (high - mark) / length) if length > 0 else (0.0, 0.0)
            else:
                a, b = current.inter_range
                blends = (a + low * (b - a), a + high * (b - a))
            target = following or (chain[0] if cyclic else self._beyond(state, current))
            yield _Piece(low, high, current, target, blends)

    def _beyond(self, state: State, last: ModelDefinition) -> ModelDefinition | None:
        """What the end of a state's chain blends towards."""
        following = state.next
        nearest = following.chain(self._selector) if following else []
        if last.inter_range[1] < 1:
            for _ in range(_FARTHEST_TARGET):
                if following is None:
                    break
                if (chain := following.chain(self._selector)) and chain[0].inter_range[0] <= 0:
                    return chain[0]
                following = following.next
        return nearest[0] if nearest else None


def _cut(state: State, piece: _Piece, origin: float, seconds: float, window: tuple[float, float]) -> Iterator[Span]:
    """The share of a piece that lies in a window of time, split where its blend meets 0 or 1."""
    start, end = origin + piece.start * seconds, origin + piece.end * seconds
    low, high = max(start, window[0]), min(end, window[1])
    if high - low < 1e-9:
        return
    first, last = piece.blends
    rate = (last - first) / (end - start)
    corners = (start + (limit - first) / rate for limit in (0, 1) if rate)
    for times in pairwise([low, *sorted(time for time in corners if low + 1e-9 < time < high - 1e-9), high]):
        opening, closing = (min(max(first + (time - start) * rate, 0.0), 1.0) for time in times)
        yield Span(*times, state, piece.current, piece.target, (opening, closing))
