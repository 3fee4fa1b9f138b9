"""Reading curves' keys: parallel arrays in version 7, and one run of numbers and letters in version 6."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.formats.fbx import curves
from viewer.formats.fbx.curves import PLAIN_WEIGHT, Curve, Extrapolation, Keys
from viewer.formats.fbx.records import Record, Value
from viewer.maths import Floats
from viewer.model import ModelError, limits

_DAMAGED = "a curve's keys are damaged"
_WEIGHT_UNIT = 1e-4
# Version 6's kinds of cubic key: the flags that each stands for, and how many numbers follow it.
_AUTOMATIC = curves.TIME_INDEPENDENT | curves.NO_OVERSHOOT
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


class _Stored(NamedTuple):
    """A curve of version 7. Runs of keys share their flags and four words of data."""

    ticks: NDArray[Any]
    values: NDArray[Any]
    flags: NDArray[Any]
    runs: NDArray[Any]
    words: NDArray[np.uint32]


def read_curves(records: Sequence[Record], unit: float) -> dict[Record, Curve]:
    """Of those that have keys. `unit` is the ticks in one of the file's. Many at once cost little more than one."""
    old: dict[Record, Floats] = {}
    new: dict[Record, _Stored] = {}
    found: dict[Record, Curve] = {}
    rules: dict[Record, tuple[Extrapolation, Extrapolation]] = {}
    total = 0
    with np.errstate(all="ignore"):
        for record in records:
            parts = {child.name: child for child in reversed(record.children)}
            before, after = parts.get("Pre-Extrapolation"), parts.get("Post-Extrapolation")
            if before or after:
                rules[record] = _extrapolation(before), _extrapolation(after)
            if "Key" in parts:
                if len(rows := _run_rows(parts["Key"], int(record.number("KeyVer", 4005)))):
                    old[record], total = rows, total + len(rows)
            elif stored := _stored(parts):
                new[record], total = stored, total + len(stored.ticks)
        limits.check("keys", total)
        if old:
            found.update(zip(old, _checked(_from_rows(list(old.values())), unit), strict=True))
        if new:
            found.update(zip(new, _checked(_from_stored(list(new.values())), unit), strict=True))
    return found | {one: found[one]._replace(extrapolation=pair) for one, pair in rules.items() if one in found}


def _extrapolation(record: Record | None) -> Extrapolation:
    if record is None:
        return Extrapolation()
    mode, cycles = record.text("Type") or chr(int(record.number("Type")) % 128), record.number("Repetition", -1)
    known = mode in (curves.KEEP_SLOPE, curves.REPEAT, curves.MIRROR, curves.REPEAT_RELATIVE)
    return Extrapolation(mode if known else curves.HOLD, int(cycles) if cycles >= 0 else np.inf)


def _stored(parts: dict[str, Record]) -> _Stored | None:
    names = ("KeyTime", "KeyValueFloat", "KeyAttrFlags", "KeyAttrRefCount", "KeyAttrDataFloat")
    ticks, values, flags, runs, data = (parts[name].array() if name in parts else np.zeros(0) for name in names)
    if len(ticks) != len(values):
        raise ModelError(f"a curve has {len(ticks)} times for {len(values)} values")
    if not len(ticks):
        return None
    if "KeyAttrDataFloat" not in parts or not len(flags):
        return _Stored(ticks, values, np.array([curves.LINEAR]), np.array([len(ticks)]), np.zeros(4, np.uint32))
    if len(runs) != len(flags) or len(data) != 4 * len(flags):
        raise ModelError(_DAMAGED)
    # Text files spell each float's bits as an integer.
    words = data.astype(np.uint32) if data.dtype.kind in "iu" else data.astype(np.float32, copy=False).view(np.uint32)
    return _Stored(ticks, values, flags, runs, words)


def _from_stored(stored: Sequence[_Stored]) -> Keys:
    kinds = (np.float64, np.float64, np.int64, np.int64, np.uint32)
    ticks, values, flags, runs, words = (
        np.concatenate(arrays, dtype=kind, casting="unsafe")
        for arrays, kind in zip(zip(*stored, strict=True), kinds, strict=True)
    )
    sizes, run_counts = np.array([(len(curve.ticks), len(curve.runs)) for curve in stored]).T
    # A curve's runs are cut off at its last key, and its last run reaches that far.
    ends, last_runs = runs.clip(0, len(ticks)).cumsum(), run_counts.cumsum() - 1
    ends -= np.append(0, ends[last_runs[:-1]]).repeat(run_counts)
    ends = np.minimum(ends, sizes.repeat(run_counts))
    ends[last_runs] = sizes
    lengths = np.diff(ends + (sizes.cumsum() - sizes).repeat(run_counts), prepend=0)

    words = words.reshape(-1, 4)
    weighted = flags[:, None] & (curves.WEIGHTED_LEAVING, curves.WEIGHTED_ARRIVING) != 0
    weights = np.where(weighted, (words[:, 2:3] >> (0, 16) & 0xFFFF) * _WEIGHT_UNIT, PLAIN_WEIGHT)
    parameters = words.view(np.float32)[:, :3].astype(np.float64)
    return Keys(sizes, ticks, values, flags.repeat(lengths), parameters.repeat(lengths, 0), weights.repeat(lengths, 0))


def _run_rows(run: Record, version: int) -> Floats:
    values = iter(run.values)
    try:
        return np.array([[time, next(values), *_key(values, version)] for time in values], np.float64)
    except (StopIteration, KeyError, ValueError):
        raise ModelError(_DAMAGED) from None


def _from_rows(tables: Sequence[Floats]) -> Keys:
    sizes, rows = np.array([len(table) for table in tables]), np.concatenate(tables)
    return Keys(sizes, rows[:, 0].copy(), rows[:, 1], rows[:, 2].astype(np.int64), rows[:, 3:6], rows[:, 6:])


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


def _checked(keys: Keys, unit: float) -> list[Curve]:
    ticks = np.rint(keys.ticks * unit, out=keys.ticks)
    if not (np.abs(ticks).max() < 2.0**63 and ((ticks[1:] >= ticks[:-1]) | keys.last[:-1]).all()):
        raise ModelError("a curve's key times are out of order")
    # Packed weights lie where only a TCB key has a third parameter, and may read as NaN.
    keys.parameters[~np.isfinite(keys.parameters)] = 0
    keys.weights.clip(0, 1, out=keys.weights)
    return keys.curves()
