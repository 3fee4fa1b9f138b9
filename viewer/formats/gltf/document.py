"""The container, GLB or plain JSON, and the lists that everything in it refers to."""

import re
import struct
from typing import Literal

from viewer.formats.contract import REMEDY
from viewer.formats.fields import Fields, parse_json
from viewer.model import ModelError

Table = Literal[
    "accessors",
    "animations",
    "buffers",
    "bufferViews",
    "cameras",
    "images",
    "lights",
    "materials",
    "meshes",
    "nodes",
    "samplers",
    "scenes",
    "skins",
    "textures",
]

_HEADER = struct.Struct("<4sII")  # magic, version, length
_CHUNK = struct.Struct("<I4s")  # length, kind


class Document:
    def __init__(self, data: bytes) -> None:
        text, self.binary = _chunks(data) if data.startswith(b"glTF") else (memoryview(data), None)
        self.root = parse_json(text)
        if "asset" not in self.root:
            raise ModelError("this is JSON but not glTF, as it has no `asset`; export the model as glTF 2.0")
        self._tables: dict[Table, list[Fields]] = {}
        _check_version(self.root)

    def extension(self, name: str) -> Fields:
        """One of the root's; an empty object if it is absent."""
        return self.root.child("extensions").child(name)

    def table(self, name: Table) -> list[Fields]:
        if name not in self._tables:
            owner = self.extension("KHR_lights_punctual") if name == "lights" else self.root
            self._tables[name] = owner.children(name)
        return self._tables[name]

    def index(self, owner: Fields, key: str, table: Table) -> int:
        """A field that points into `table`."""
        return self._within(owner.integer(key), owner, key, table)

    def indices(self, owner: Fields, key: str, table: Table) -> list[int]:
        return [self._within(index, owner, key, table) for index in owner.integers(key)]

    def follow(self, owner: Fields, key: str, table: Table) -> Fields:
        """The item of `table` that a field points to."""
        return self.table(table)[self.index(owner, key, table)]

    def _within(self, index: int, owner: Fields, key: str, table: Table) -> int:
        count = len(self.table(table))
        if index >= count:
            raise owner.error(f"refers to {table}[{index}], but the file has {count}", key)
        return index


def _chunks(data: bytes) -> tuple[memoryview, memoryview | None]:
    """A GLB's JSON and its binary chunk."""
    if len(data) < _HEADER.size:
        raise ModelError(f"the file is cut off inside its header; {REMEDY}")
    _, version, length = _HEADER.unpack_from(data)
    if version != 2:
        raise _unsupported(str(version))
    chunks: dict[bytes, memoryview] = {}
    offset = _HEADER.size
    while offset + _CHUNK.size <= min(length, len(data)) and b"BIN\0" not in chunks:
        size, kind = _CHUNK.unpack_from(data, offset)
        start = offset + _CHUNK.size
        if start + size > len(data) or not (chunks or kind == b"JSON"):
            break
        chunks.setdefault(kind, memoryview(data)[start : start + size])
        offset = start + size
    # Some exporters miscount the total, which does no harm while the chunks are whole.
    if length > len(data) and b"BIN\0" not in chunks:
        raise ModelError(f"the file is cut off: it has {len(data):,} of its {length:,} bytes; {REMEDY}")
    if not chunks:
        raise ModelError(f"expected a whole JSON chunk; {REMEDY}", where=f"byte {offset}")
    return chunks[b"JSON"], chunks.get(b"BIN\0")


def _check_version(root: Fields) -> None:
    asset = root.child("asset")
    version = _version(asset, "version")
    if version[0] != 2:
        raise _unsupported("{}.{}".format(*version))
    if "minVersion" in asset and (least := _version(asset, "minVersion")) > (2, 0):
        raise _unsupported("{}.{}".format(*least))


def _version(asset: Fields, key: str) -> tuple[int, int]:
    value = asset.raw(key)
    found = re.match(r"(\d{1,4})(?:\.(\d{1,4}))?", str(value)) if isinstance(value, str | int | float) else None
    if not found:
        raise asset.error('expected a version such as "2.0"', key)
    return int(found[1]), int(found[2] or 0)


def _unsupported(version: str) -> ModelError:
    return ModelError(f"glTF {version} is not supported; convert or export the model as glTF 2.0")
