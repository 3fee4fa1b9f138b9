"""The numbers in a material, light, lens or emitter that tracks can drive."""

from collections.abc import Mapping
from dataclasses import fields, replace
from functools import cache
from typing import Any, TypeVar

from viewer.maths import Floats
from viewer.model.emitters import Emitter
from viewer.model.materials import Material, Texture
from viewer.model.optics import Lens, Light

Record = TypeVar("Record", Material, Texture, Light, Lens, Emitter)


@cache
def numeric_fields(record: type) -> dict[str, Any]:
    """The defaults of a record's fields that hold a float or a tuple of them."""
    defaults = {field.name: field.default for field in fields(record)}
    return {name: d for name, d in defaults.items() if isinstance(d[0] if isinstance(d, tuple) and d else d, float)}


def width_of(record: Any, name: str) -> int | None:
    """How many numbers a property holds, or None if there is no such. "normal.offset" is one of a texture."""
    slot, _, field = name.rpartition(".")
    holder = getattr(record, "textures", {}).get(slot) if slot else record
    kind: type = type(holder)
    if holder is None or (default := numeric_fields(kind).get(field)) is None:
        return None
    return len(default) if isinstance(default, tuple) else 1


def with_values(record: Record, values: Mapping[str, Floats]) -> Record:
    """A copy with these properties replaced; the record itself if there are none."""
    changes: dict[str, Any] = {}
    for name, value in values.items():
        slot, _, field = name.rpartition(".")
        if slot and isinstance(record, Material):
            textures = changes.setdefault("textures", dict(record.textures))
            textures[slot] = with_values(textures[slot], {field: value})
        else:
            changes[name] = tuple(value.tolist()) if len(value) > 1 else float(value[0])
    return replace(record, **changes) if changes else record
