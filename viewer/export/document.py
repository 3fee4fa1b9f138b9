"""A glTF document being written: its JSON, its one buffer, and what it could not hold."""

import json
import math
import struct
from typing import Any, BinaryIO

import numpy as np

from viewer.export.local_paths import without_local_paths
from viewer.maths import Floats, Ints
from viewer.model import ModelError, Report

Json = dict[str, Any]

VERTICES, INDICES = 34962, 34963
_COMPONENTS = {"int8": 5120, "uint8": 5121, "int16": 5122, "uint16": 5123, "uint32": 5125, "float32": 5126}
_KINDS = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
_DEEPEST = 100  # levels of JSON


class Document:
    def __init__(self) -> None:
        self.json: Json = {"asset": {"version": "2.0", "generator": "rigscope"}}
        self.report = Report()
        self._binary: list[bytes | memoryview] = []  # not joined, so that a model's own arrays need no copy
        self._length = 0

    def add(self, table: str, item: Json) -> int:
        items = self.json.setdefault(table, [])
        items.append(item)
        return len(items) - 1

    def extension(self, owner: Json, name: str) -> Json:
        """An object's extension, made and declared if need be."""
        self.use(name)
        extension: Json = owner.setdefault("extensions", {}).setdefault(name, {})
        return extension

    def use(self, extension: str) -> None:
        if extension not in (used := self.json.setdefault("extensionsUsed", [])):
            used.append(extension)

    def require(self, extension: str) -> None:
        if extension not in (required := self.json.setdefault("extensionsRequired", [])):
            required.append(extension)

    def can_hold(self, value: Any, where: str, key: str) -> bool:
        """Whether something from a file is JSON that any reader takes. If not, it is reported as lost."""
        level = [value]
        for _ in range(_DEEPEST):
            if any(isinstance(item, float) and not math.isfinite(item) for item in level):
                break
            holders = (
                item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list)
            )
            if not (level := [item for holder in holders for item in holder]):
                return True
        self.report.add("export-data-lost", where, f"{key!r} is left out: it is not finite, or nests too deeply")
        return False

    def view(self, data: bytes | memoryview, target: int | None = None) -> int:
        view = {"buffer": 0, "byteOffset": self._length, "byteLength": len(data)}
        self._binary += [data, padding := bytes(-len(data) % 4)]
        self._length += len(data) + len(padding)
        return self.add("bufferViews", view | ({"target": target} if target else {}))

    def accessor(
        self, rows: "Floats | Ints", target: int | None = None, *, bounded: bool = False, normalized: bool = False
    ) -> int:
        """Of (n,) or (n, ...) values. Floats are stored in 32 bits."""
        stored = rows.astype(np.float32, copy=False) if rows.dtype.kind == "f" else rows
        described = _described(stored, bounded) | ({"normalized": True} if normalized else {})
        if target == VERTICES and (spare := -stored[:1].nbytes % 4):  # each vertex starts at a multiple of 4 bytes
            padded = np.pad(stored.reshape(len(stored), -1), ((0, 0), (0, spare // stored.itemsize)))
            view = self.view(padded.tobytes(), target)
            self.json["bufferViews"][view]["byteStride"] = padded[0].nbytes
        else:
            shared = not stored.flags.writeable and stored.flags.c_contiguous and stored.size
            view = self.view(stored.reshape(-1).view(np.uint8).data if shared else stored.tobytes(), target)
        return self.add("accessors", described | {"bufferView": view})

    def sparse_accessor(self, rows: Floats, *, bounded: bool = False) -> int:
        """Of (n, width) vertex values, leaving out the rows of zeros if that is smaller."""
        rows = rows.astype(np.float32)
        # An accessor with no data at all is valid, but some importers refuse it.
        kept = np.flatnonzero(rows.any(axis=1)) if rows.any() else np.zeros(1, np.intp)
        if len(kept) > len(rows) / 2:
            return self.accessor(rows, VERTICES, bounded=bounded)
        indices = {"bufferView": self.view(kept.astype(np.uint32).tobytes()), "componentType": _COMPONENTS["uint32"]}
        sparse = {"count": len(kept), "indices": indices, "values": {"bufferView": self.view(rows[kept].tobytes())}}
        return self.add("accessors", _described(rows, bounded) | {"sparse": sparse})

    def write(self, file: BinaryIO) -> None:
        buffers = {"buffers": [{"byteLength": self._length}]} if self._length else {}
        text = json.dumps(
            without_local_paths(self.json, self.report) | buffers, separators=(",", ":"), allow_nan=False
        ).encode()
        text += b" " * (-len(text) % 4)
        size = 20 + len(text) + (8 + self._length if self._length else 0)
        if size >= 1 << 32:
            raise ModelError(f"it would take {size:,} bytes, and a GLB file holds at most 4 GiB")
        file.write(struct.pack("<4sII", b"glTF", 2, size))
        file.write(struct.pack("<I4s", len(text), b"JSON") + text)
        if self._length:
            file.write(struct.pack("<I4s", self._length, b"BIN\0"))
            for data in self._binary:
                file.write(data)


def _described(rows: "Floats | Ints", bounded: bool) -> Json:
    rows = rows.reshape(len(rows), -1)
    accessor = {"componentType": _COMPONENTS[rows.dtype.name], "count": len(rows), "type": _KINDS[rows.shape[1]]}
    return accessor | ({"min": rows.min(axis=0).tolist(), "max": rows.max(axis=0).tolist()} if bounded else {})
