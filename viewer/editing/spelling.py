"""An edit as one word of a command line, such as `trim-clip:take,10,90`. Its values are a row of CSV."""

import csv
import io
import re
from dataclasses import MISSING, astuple, fields
from typing import get_args

from viewer.editing.edits import Edit

_NAMES = {kind: re.sub("(?<=.)(?=[A-Z])", "-", kind.__name__).lower() for kind in get_args(Edit)}


def spell(edit: Edit) -> str:
    csv.writer(row := io.StringIO()).writerow(values := astuple(edit))
    return _NAMES[type(edit)] + (":" + row.getvalue().removesuffix("\r\n") if values else "")


def parse_edit(text: str) -> Edit:
    """The inverse of `spell`. Raises `ValueError`."""
    name, _, row = text.partition(":")
    kind = next((kind for kind, known in _NAMES.items() if known == name), None)
    if kind is None:
        raise ValueError(f"there is no edit {name!r}; there are {', '.join(_NAMES.values())}")
    wanted = fields(kind)
    try:
        values = next(csv.reader([row], strict=True))
        if sum(field.default is MISSING for field in wanted) <= len(values) <= len(wanted):
            edit: Edit = kind(*(int(v) if field.type is int else v for field, v in zip(wanted, values, strict=False)))
            return edit
    except (csv.Error, ValueError):
        pass
    usage = f"{name}:{','.join(field.name.upper() for field in wanted)}".removesuffix(":")
    raise ValueError(f"expected {usage}, not {text!r}")
