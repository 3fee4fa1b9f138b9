"""Checking emitters."""

from dataclasses import replace
from numbers import Integral
from typing import get_args

from viewer.model.emitters import Emitter, Facing, Follow, Release
from viewer.model.materials import Blend
from viewer.model.report import Report
from viewer.model.validation.materials import check_numbers

_CODE = "emitter-repaired"
_CHOICES = {"release": Release, "facing": Facing, "follow": Follow, "blend": Blend}
_LARGEST_GRID = 256


def check_emitter(emitter: Emitter, report: Report) -> Emitter:
    changes = check_numbers(emitter, _CODE, emitter.name, report)
    for name, choices in _CHOICES.items():
        if (value := getattr(emitter, name)) not in get_args(choices):
            changes[name] = getattr(Emitter, name)
            report.add(_CODE, emitter.name, f"unknown {name} {value!r}; it is {changes[name]!r}")
    if len(emitter.grid) != 2 or not all(
        isinstance(n, Integral) and 1 <= int(n) <= _LARGEST_GRID for n in emitter.grid
    ):
        report.add(_CODE, emitter.name, f"a flip-book cannot be {emitter.grid!r}; the whole picture is shown")
        changes["grid"] = (1, 1)
    return replace(emitter, **changes)
