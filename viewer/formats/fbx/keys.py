"""Reading a curve's keys: parallel arrays in version 7, and one run of numbers and letters in version 6."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from viewer.formats.fbx import curves
from viewer.formats.fbx.curves import PLAIN_WEIGHT, Curve
from viewer.formats.fbx.records import Record, Value
from viewer.maths import Floats, Ints
from viewer.model import ModelError, limits

_DAMAGED = "a curve's keys are damaged"
_WEIGHT_UNIT = 1e-4
# Version 6's kinds of cubic key: the flags that each stands for, and how many numbers follow it.
_AUTOMATIC = curves.TIME_INDEPENDENT
_TANGENTS: dict[Value, tuple[int, int]] = {
    "s": (curves.USER, 2),
    "b": (curves.USER, 2),
    "t": (curves.TCB, 3),
    "a": (_AUTOMATIC, 0),
    "d": (_AUTOMATIC, 1),
    "p": (_AUTOMATIC, 2),
    "q": (_AUTOMATIC, 2),
}
_WEIGHTED_HANDLES: dict[Value, tuple[int, ...]] = {"n": (), "c": (), "r": (0,), "l": (1,), "a": (0, 1)}


def read_curve(record: Record) -> Curve | None:
    """None if it has no keys."""
    if run := record.find("Key"):
        return _from_run(run, int(record.number("KeyVer", 4005)))
    ticks, values = record.floats("KeyTime"), record.floats("KeyValueFloat")
    if len(ticks) != len(values):
        raise ModelError(f"a curve has {len(ticks)} times for {len(values)} values")
    return _checked(ticks, values, *_attributes(record, len(ticks))) if len(ticks) else None


def _attributes(record: Record, count: int) -> tuple[Ints, Floats, Floats]:
    """Runs of keys share their flags and four words of data."""
    flags, runs, data = record.ints("KeyAttrFlags"), record.ints("KeyAttrRefCount"), record.find("KeyAttrDataFloat")
    if data is None or not len(flags):
        return np.full(count, curves.LINEAR), np.zeros((count, 3)), np.full((count, 2), PLAIN_WEIGHT)
    stored = data.array()
    if len(runs) != len(flags) or len(stored) != 4 * len(flags):
        raise ModelError(_DAMAGED)
    # Text files spell each float's bits as an integer.
    words = stored.astype(np.uint32) if stored.dtype.kind in "iu" else stored.astype(np.float32).view(np.uint32)
    words = words.reshape(-1, 4)
    weighted = flags[:, None] & (curves.WEIGHTED_LEAVING, curves.WEIGHTED_ARRIVING) != 0
    weights = np.where(weighted, (words[:, 2:3] >> (0, 16) & 0xFFFF) * _WEIGHT_UNIT, PLAIN_WEIGHT)
    rows = np.minimum(runs.clip(0, count).cumsum().searchsorted(np.arange(count), "right"), len(runs) - 1)
    return flags[rows], words.view(np.float32)[:, :3].astype(np.float64)[rows], weights[rows]


def _from_run(run: Record, version: int) -> Curve | None:
    values = iter(run.values)
    try:
        rows = np.array([[time, next(values), *_key(values, version)] for time in values], np.float64)
    except (StopIteration, KeyError, ValueError):
        raise ModelError(_DAMAGED) from None
    if not len(rows):
        return None
    return _checked(rows[:, 0], rows[:, 1], rows[:, 2].astype(np.int64), rows[:, 3:6], rows[:, 6:])


def _key(values: Iterator[Value], version: int) -> list[Value]:
    """What follows a key's time and value, as flags, three parameters and two weights."""
    parameters: list[Value] = [0, 0, 0]
    weights: list[Value] = [PLAIN_WEIGHT, PLAIN_WEIGHT]
    match next(values):
        case "L":
            flags = curves.LINEAR
        case "C":
            flags = curves.CONSTANT | (curves.TAKES_NEXT if version >= 4004 and next(values) == "n" else 0)
        case "U":
            kind = next(values)
            flags, count = _TANGENTS[kind]
            flags |= curves.CUBIC
            parameters[:count] = islice(values, count)
            for _ in range(_weight_groups(kind, version)):
                for handle in _WEIGHTED_HANDLES[next(values)]:
                    weights[handle] = next(values)
        case _:
            raise ValueError
    return [flags, *parameters, *weights]


def _weight_groups(kind: Value, version: int) -> int:
    if kind in ("p", "q"):
        return 1 if version <= 4004 else 2
    return 0 if kind == "t" or version <= (4004 if kind == "a" else 4003) else 1


def _checked(ticks: Floats, values: Floats, flags: Ints, parameters: Floats, weights: Floats) -> Curve:
    limits.check("keys", len(ticks))
    if not (np.abs(ticks[[0, -1]]).max() < 2.0**63 and (ticks[1:] >= ticks[:-1]).all()):
        raise ModelError("a curve's key times are out of order")
    # Packed weights lie where only a TCB key has a third parameter, and may read as NaN.
    return Curve(ticks, values, flags, np.where(np.isfinite(parameters), parameters, 0), weights.clip(0, 1))
