"""Data that rigscope does not interpret, such as a licence or an avatar's springs, carried from a file to its exports.

It is held as glTF's JSON. Each index in it is a `Reference` in the file's numbering, and `Carried.held` says which of
the model's records that means: whatever renumbers a model has only that table to change.
"""

import zlib
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import field, replace
from typing import Any, NamedTuple

import numpy as np

from viewer.model.errors import ModelError
from viewer.model.lean_dataclass import dataclass
from viewer.model.materials import Image, Texture
from viewer.model.scene_graph import Axis

Path = tuple[str | int, ...]


class Reference(NamedTuple):
    table: str  # glTF's name for it, such as "nodes"
    item: int


ROOT = Reference("root", 0)  # the document
SCENE = Reference("scenes", -1)  # the scene that the model is
COPYRIGHT = ("asset", "copyright")
# Where an export keeps vertex colours that the material ignores: glTF always multiplies by COLOR_0.
UNUSED_COLORS = "_COLOR_0"
_SCENE_NAME = (SCENE, ("name",))
_PACKETS = "KHR_xmp_json_ld"  # names packets of the document by their numbers
_FILE_SPAN = 10**9


class Attachment(NamedTuple):
    """JSON that belongs at `path` within `owner`. Its leaves may also be of the classes here."""

    owner: Reference
    path: Path
    value: Any


@dataclass(frozen=True, eq=False)
class Elements:
    """An accessor."""

    read: Callable[[], "np.ndarray[Any, Any]"]  # (count, width); raises `ModelError`
    normalized: bool = False
    per_vertex: bool = False


@dataclass(frozen=True, eq=False)
class Channel:
    """An animation channel that drives `path` within `owner`."""

    owner: Reference
    path: str
    pointer: bool  # whether `path` is the end of a JSON pointer, or else one of a node's four properties
    sampler: dict[str, Any]


@dataclass(frozen=True, eq=False)
class PerMaterial:
    """A list that has an item for each of the document's materials, in their order."""

    items: dict[Reference, Any]
    filler: dict[str, Any]  # for a material that has none


def _shifted(value: Any, by: int, key: object = "") -> Any:
    """The JSON under `key`, with each reference's number raised."""
    if isinstance(value, Reference):
        return Reference(value.table, value.item + by)
    if isinstance(value, dict) and key != "extras":
        return {name: _shifted(item, by, name) for name, item in value.items()}
    if isinstance(value, list) and key != "extras":
        return [_shifted(item, by) for item in value]
    return value


def _no_record(reference: Reference) -> dict[str, Any]:
    raise ModelError(f"there is no {reference.table}[{reference.item}]")


@dataclass(frozen=True, eq=False, repr=False)
class Carried:
    attachments: tuple[Attachment, ...] = ()
    held: Mapping[Reference, int] = field(default_factory=dict)  # the model's index for each record that it has
    # Reads one that it has not, or raises `ModelError`. An image's has its `Image` under "image".
    record: Callable[[Reference], dict[str, Any]] = _no_record
    unplaced: tuple[Reference, ...] = ()  # the other scenes, and what no scene uses
    textures: Mapping[Texture, Reference] = field(default_factory=dict)  # those whose record says more than they do
    lost: list[tuple[str, str]] = field(default_factory=list)  # where and what; reading a record may add to it
    front: Axis = "+z"  # the way that a file with this data is taken to face
    files: int = 1  # how many it came from; the references of each start `_FILE_SPAN` after those of the last

    @classmethod
    def merged(cls, sources: Iterable["Carried"]) -> "Carried":
        """For a model made of the triangles of others: their copyright notices, and a loss for the rest."""
        notices: dict[str, None] = {}
        lost = []
        for owner, path, value in (each for source in sources for each in source.attachments):
            if (owner, path) == (ROOT, COPYRIGHT):
                notices[value] = None
            elif (owner, path) != _SCENE_NAME:
                lost.append((owner.table, f"{path[-1]!r} is not kept when models are combined"))
        return cls((Attachment(ROOT, COPYRIGHT, "; ".join(notices)),) if notices else (), lost=lost)

    def joined(self, guest: "Carried", name: str, losses: Iterable[str] = ()) -> "Carried":
        """With the data of the model `name`, whose `held` is already in this model's numbering.

        What belongs to its records is kept, and so is its copyright notice. A document has room for one avatar and
        one set of extras, so the rest is a loss, as are `losses`.
        """
        shift = self.files * _FILE_SPAN
        lost = [*self.lost, *guest.lost, *((name, message) for message in losses)]
        attachments = [each for each in self.attachments if each[:2] != (ROOT, COPYRIGHT)]
        notices = [each.value for each in (*self.attachments, *guest.attachments) if each[:2] == (ROOT, COPYRIGHT)]
        if notices:
            attachments.append(Attachment(ROOT, COPYRIGHT, "; ".join(dict.fromkeys(notices))))
        for owner, path, value in guest.attachments:
            if owner in guest.held and owner.table not in ("variants", "animations") and path[-1] != _PACKETS:
                attachments.append(Attachment(_shifted(owner, shift), path, _shifted(value, shift, path[-1])))
            elif (owner, path) not in (_SCENE_NAME, (ROOT, COPYRIGHT)):
                lost.append((name, f"{path[-1]!r} of its {owner.table} is not kept when it joins another model"))
        if guest.unplaced:
            lost.append((name, "its other scenes, and what no scene uses, are left out"))

        def record(reference: Reference) -> dict[str, Any]:
            source, by = (guest, shift) if reference.item >= shift else (self, 0)
            known = len(source.lost)
            values: dict[str, Any] = _shifted(source.record(_shifted(reference, -by)), by)
            lost.extend(source.lost[known:])
            return values

        return replace(
            self,
            attachments=tuple(attachments),
            held={**self.held, **{_shifted(reference, shift): index for reference, index in guest.held.items()}},
            record=record,
            textures={**self.textures, **_shifted(dict(guest.textures), shift)},
            lost=lost,
            files=self.files + guest.files,
        )

    def renumbered(self, tables: Mapping[str, Mapping[int, int]]) -> "Carried":
        """For a model whose records have moved. `tables` gives the new index of each that is left, by its old one."""
        held = {
            reference: tables[reference.table][index] if reference.table in tables else index
            for reference, index in self.held.items()
            if reference.table not in tables or index in tables[reference.table]
        }
        return replace(self, held=held)

    def comparable(self, identify: Callable[[str, int], Hashable]) -> dict[tuple[Hashable, Path], object]:
        """The attachments as plain values, by owner and path. `identify` names a record by its table and index."""

        def plain(value: Any) -> Any:
            match value:
                case Reference() if value in self.held:
                    return value.table, identify(value.table, self.held[value])
                case Reference("textures" | "samplers" | "images"):
                    return readable({key: item for key, item in self.record(value).items() if key != "name"})
                case Reference():
                    return value.table
                case Image():
                    return value.original and zlib.crc32(value.original())
                case Elements():
                    return zlib.crc32(value.read().tobytes())
                case Channel():
                    return plain(vars(value))
                case PerMaterial():
                    own = {key: item for key, item in value.items.items() if key in self.held}
                    return {plain(key): plain(item) for key, item in own.items() if item != value.filler}
                case dict():
                    return {key: plain(item) for key, item in value.items()}
                case list():
                    return [plain(item) for item in value]
            return None if value != value else value  # NaN equals nothing

        def readable(value: Any) -> Any:
            try:
                return plain(value)
            except (ModelError, RecursionError):
                return None

        values: dict[tuple[Hashable, Path], object] = {}
        for owner, path, value in self.attachments:
            if isinstance(value, Channel):  # a clip may drive one property of several owners
                path = (*path, str(plain(value.owner)))
            if (owner, path) != _SCENE_NAME:  # an export names a scene that had no name
                values[plain(owner), path] = readable(value)
        return values
