"""Changes to materials and their textures."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np

from viewer.analysis.diff.matching import pair_by
from viewer.analysis.diff.records import Change
from viewer.model import Image, Material, RenderModel, Texture

LEAST_VALUE = 1e-3


def material_changes(a: RenderModel, b: RenderModel) -> Iterator[Change]:
    pairs = pair_by(a.materials, b.materials, lambda material: material.name)
    kept = set(pairs.values())
    for old in a.materials:
        if old not in pairs:
            yield Change("material-removed", old.name, "")
        elif details := [*_field_changes(old, pairs[old]), *_texture_changes(old, pairs[old])]:
            yield Change("material-changed", old.name, "; ".join(details))
    yield from (Change("material-added", new.name, "") for new in b.materials if new not in kept)


def _texture_changes(old: Material, new: Material) -> Iterator[str]:
    for slot in {**old.textures, **new.textures}:
        before, after = old.textures.get(slot), new.textures.get(slot)
        if before is None or after is None:
            yield f"{slot} texture {'removed' if before else 'added'}"
            continue
        if not _same_picture(before.image, after.image):
            yield f"{slot} texture has another picture"
        yield from (f"{slot} texture's {detail}" for detail in _field_changes(before, after))


def _same_picture(old: Image, new: Image) -> bool:
    before, after = old.pixels(), new.pixels()
    old.forget()
    new.forget()
    if before is None or after is None:
        return before is after and old.name == new.name
    return np.array_equal(before, after)


def _field_changes(old: Material | Texture, new: Material | Texture) -> Iterator[str]:
    for name in (field.name for field in fields(old) if field.name not in ("textures", "image")):
        before, after = getattr(old, name), getattr(new, name)
        numeric = np.asarray(before).dtype.kind == "f"
        if not (np.allclose(before, after, rtol=0, atol=LEAST_VALUE) if numeric else before == after):
            yield f"{name} {_shown(before)}, now {_shown(after)}"


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_shown, value))})"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
