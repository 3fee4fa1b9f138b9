"""Rotation keys that lie far off their neighbours."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from viewer.analysis.checks.clips.sampling import Fault, degrees_between
from viewer.maths import Floats, Ints, quaternions
from viewer.model import Track

_LEAST_DEGREES = 20.0
_STANDS_OUT = 3.0  # times the turn between the keys to either side
_FASTER = 2.0  # times the fastest turn in the rest of the track; in a violent clip, a snap is meant
_QUICK = 0.13  # seconds; keys further apart are poses, which may differ as they like
_EVEN = 1.2  # times the track's shortest gap
_INSTANT = 1e-3  # seconds; keys closer than this are a deliberate cut
_KEYS_AT_ONCE = 100_000


def rotation_jumps(tracks: Iterable[Track], duration: float) -> Iterator[Fault]:
    """The worst stray key of each bone. The value is its detour, in degrees."""
    by_length: dict[int, list[Track]] = defaultdict(list)
    for track in tracks:
        if track.turns_node and len(track.times) >= 5:
            by_length[len(track.times)].append(track)
    for length, alike in by_length.items():
        size = max(_KEYS_AT_ONCE // length, 1)
        for start in range(0, len(alike), size):
            yield from _jumps(alike[start : start + size], duration)


def stray_keys(track: Track, duration: float) -> Ints:
    """Of a track in which `rotation_jumps` finds one. No two are neighbours, since each stands out from its own."""
    return 1 + np.flatnonzero(_detours([track], duration)[0])


def _jumps(tracks: list[Track], duration: float) -> Iterator[Fault]:
    for track, detours in zip(tracks, _detours(tracks, duration), strict=True):
        if count := np.count_nonzero(detours):
            degrees = float(detours[worst := int(detours.argmax())])
            message = f"one key is {degrees:.0f}° off its neighbours" + (f", the worst of {count}" if count > 1 else "")
            yield Fault(track.item, float(track.times[worst + 1]), degrees, message)


def _detours(tracks: list[Track], duration: float) -> Floats:
    """(tracks, keys - 2): degrees for each stray key but the first and the last, and 0 for a sound one."""
    times = np.array([track.times for track in tracks], float)
    keys = quaternions.normalize(np.array([track.key_values for track in tracks], float))
    steps = degrees_between(keys[:, :-1], keys[:, 1:])
    detours = (steps[:, :-1] + steps[:, 1:] - degrees_between(keys[:, :-2], keys[:, 2:])) / 2
    padded = np.pad(steps, ((0, 0), (1, 1)))
    around = np.maximum(padded[:, :-3], padded[:, 3:])
    gaps = np.diff(times)
    close = np.pad((gaps > _INSTANT) & (gaps < _QUICK), ((0, 0), (1, 1)), constant_values=True)
    # A few close keys among sparse ones are an accent that someone set by hand.
    dense = close[:, :-3] & close[:, 1:-2] & close[:, 2:-1] & close[:, 3:]
    played = (times[:, 1:-1] >= 0) & (times[:, 1:-1] <= duration)
    # So is a key with more room than others of its track.
    brief = np.maximum(gaps[:, :-1], gaps[:, 1:]) < _EVEN * gaps.min(axis=1, keepdims=True).clip(1 / 30)
    stray = dense & brief & played & (detours > np.maximum(_LEAST_DEGREES, _STANDS_OUT * around))
    touched = np.pad(stray, ((0, 0), (1, 0))) | np.pad(stray, ((0, 0), (0, 1)))
    stray &= detours > _FASTER * np.where(touched, 0, steps).max(axis=1, keepdims=True)
    return np.where(stray, detours, 0)
