"""The bone map: a user's corrections to retargeting, and the JSON file that keeps them."""

import json
import os
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from viewer.model import ModelError, RenderModel
from viewer.model.errors import UnknownNameError, unknown_name
from viewer.model.humanoid import BONES
from viewer.model.name_matching import labels
from viewer.resources.output import replacing
from viewer.words import composed

VERSION = 1
ANY_RIG = "*"  # stands for every source rig that is not listed by its key
MOST_SPREAD = 90.0  # degrees
_MOST_BYTES = 1 << 22

Slots = Mapping[str, str | None]  # a VRM slot, and the label of its bone; None leaves the slot empty


@dataclass(frozen=True)
class BoneMap:
    """Only what differs from the automatic choice, so the empty map changes nothing. Mappings are never changed."""

    character: Slots = field(default_factory=dict)
    sources: Mapping[str, Slots] = field(default_factory=dict)  # by `rig_key`
    plant_feet: bool = True
    mirror: bool = False
    arm_spread: float = 0.0  # degrees away from the body

    def __hash__(self) -> int:
        return hash((frozenset(self.character.items()), frozenset(self.sources), self.mirror, self.arm_spread))

    def slots(self, rig: str | None) -> Slots:
        """The corrections to a source rig, or with None to the character."""
        return self.character if rig is None else self.sources.get(rig, self.sources.get(ANY_RIG, {}))

    def with_slots(self, rig: str | None, slots: Slots) -> Self:
        """With these corrections in place of those that `slots(rig)` gives."""
        if rig is None:
            return replace(self, character=dict(slots))
        return replace(self, sources={key: kept for key, kept in {**self.sources, rig: dict(slots)}.items() if kept})

    def to_json(self, indent: int | None = None) -> str:
        return json.dumps({"version": VERSION, **vars(self)}, indent=indent, ensure_ascii=False, default=dict)

    def save(self, path: str | os.PathLike[str]) -> None:
        with replacing(path) as file:
            file.write(f"{self.to_json(indent=2)}\n".encode(errors="backslashreplace"))

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        """Raises `ModelError`."""
        try:
            with Path(path).open("rb") as file:
                data = file.read(_MOST_BYTES + 1)
            if len(data) > _MOST_BYTES:
                raise ModelError("it is too large to be a bone map")
            return cls.from_json(data)
        except OSError as error:
            raise ModelError(f"the bone map cannot be read: {error.strerror}", file=os.fspath(path)) from error
        except ModelError as error:
            error.file = os.fspath(path)
            raise

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Raises `ModelError`, which names the line or the entry at fault."""
        try:
            fields = _object(json.loads(text, object_pairs_hook=_without_repeats), "")
        except json.JSONDecodeError as error:
            raise ModelError(f"the bone map is not JSON: {error.msg}", where=f"line {error.lineno}") from error
        except (ValueError, RecursionError) as error:
            raise ModelError("the bone map is not JSON; save it as UTF-8 text") from error
        version = fields.pop("version", None)
        if type(version) is not int or version < 1:
            raise ModelError(f'this is not a bone map: it needs "version": {VERSION}')
        if version > VERSION:
            raise ModelError(f"the bone map is of version {version}; update rigscope, which reads version {VERSION}")
        defaults = vars(cls())
        if unknown := sorted(fields.keys() - defaults.keys()):
            raise ModelError(unknown_name("field of a bone map", unknown[0], defaults))
        fields = defaults | fields
        for switch in ("plant_feet", "mirror"):
            if not isinstance(fields[switch], bool):
                raise ModelError("expected true or false", where=switch)
        spread = fields["arm_spread"]
        if type(spread) not in (int, float) or not abs(spread) <= MOST_SPREAD:
            raise ModelError(f"expected degrees from {-MOST_SPREAD:g} to {MOST_SPREAD:g}", where="arm_spread")
        rigs = _object(fields["sources"], "sources")
        sources = {rig: _slots(slots, f"sources, {rig}") for rig, slots in rigs.items()}
        character = _slots(fields["character"], "character")
        return cls(character, sources, fields["plant_feet"], fields["mirror"], float(spread))


def rig_key(model: RenderModel) -> str:
    """A name that all files of one rig share, with or without a mesh, such as `Hips 3fa1c09e`.

    It is the node where the skeleton first forks, and a checksum of the names from there down.
    """
    marked = model.hierarchy.with_descendants(model.hierarchy.mask(model.bones))
    below = model.hierarchy.branch_counts(marked)
    if len(forks := np.flatnonzero(marked & (below > 0.9 * marked.sum()))):
        marked = model.hierarchy.with_descendants(model.hierarchy.mask(forks[-1:]))
    nodes = [node for node in model.nodes if marked[node.index] and not node.synthetic]
    names = "\n".join(sorted(composed(node.name) for node in nodes))
    return f"{nodes[0].name if nodes else ''} {zlib.crc32(names.encode(errors='replace')):08x}".strip()


def corrected(found: Mapping[str, int], slots: Slots, model: RenderModel) -> dict[str, int]:
    """`found` with the user's choices on top; a chosen bone leaves the slot that it was found in.

    Raises `ModelError` for a bone that the model lacks, or that is chosen twice.
    """
    chosen: dict[int, str] = {}
    for slot, label in slots.items():
        if label is None:
            continue
        where = f"the bone map's {slot}"
        try:
            node = labels(model.nodes).index(label)
        except UnknownNameError as error:
            raise ModelError(f"in {model.name}, {error}", where=where) from error
        if chosen.setdefault(node, slot) != slot:
            raise ModelError(f"{label!r} is the {chosen[node]} already; give each slot its own bone", where=where)
    kept = {slot: node for slot, node in found.items() if slot not in slots and node not in chosen}
    return kept | {slot: node for node, slot in chosen.items()}


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise ModelError("the bone map gives this twice; remove one", where=key)
        fields[key] = value
    return fields


def _object(value: object, where: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ModelError("a bone map needs a JSON object here", where=where or "line 1")
    return value


def _slots(value: object, where: str) -> Slots:
    slots = _object(value, where)
    for slot, label in slots.items():
        if slot not in BONES:
            raise ModelError(unknown_name("slot", slot, BONES), where=where)
        if not isinstance(label, str | None):
            raise ModelError("expected a bone's name in quotes, or null", where=f"{where}, {slot}")
    return slots
