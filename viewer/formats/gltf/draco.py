"""Primitives compressed by Draco."""

import io
from typing import Any, NamedTuple

import numpy as np

from viewer.formats.fields import Fields
from viewer.maths import Ints
from viewer.model import limits

_HAS_METADATA = 0x8000
_POINT_CLOUD, _SEQUENTIAL = 0, 0


class DracoMesh(NamedTuple):
    attributes: dict[int, "np.ndarray[Any, Any]"]  # by Draco's unique id
    indices: "Ints | None"  # of triangles; None for a point cloud

    @property
    def size(self) -> int:
        return sum(array.nbytes for array in (*self.attributes.values(), self.indices) if array is not None)


def unpack(packing: Fields, data: memoryview) -> DracoMesh:
    """`packing` is the primitive's extension, and `data` its buffer view."""
    import DracoPy

    stream = bytes(data)
    try:
        points, faces = _Header(stream).counts()
        limits.check("vertices", points, packing.where)
        limits.check("indices", faces * 3, packing.where)
        limits.check("unpacked_bytes", (points + faces) * 12, packing.where)
        mesh = DracoPy.decode(stream)
        attributes = {each["unique_id"]: each["data"] for each in mesh.attributes if each["data"] is not None}
        indices = np.asarray(mesh.faces, np.uint32).ravel() if hasattr(mesh, "faces") else None
    except (DracoPy.FileTypeException, EOFError, ValueError, TypeError, RuntimeError, MemoryError) as error:
        raise packing.error(f"the Draco data is damaged ({error})") from error
    return DracoMesh(attributes, indices)


class _Header:
    """The start of a Draco stream, which says how much the decoder is going to allocate."""

    def __init__(self, data: bytes) -> None:
        self._stream = io.BytesIO(data)

    def counts(self) -> tuple[int, int]:
        """Points and faces."""
        if self._stream.read(5) != b"DRACO":
            raise ValueError("it does not start with DRACO")
        major, minor, kind, method = (self._fixed(1) for _ in range(4))
        if self._fixed(2) & _HAS_METADATA:
            self._skip_metadata()
        if kind == _POINT_CLOUD:
            return self._fixed(4), 0
        if method == _SEQUENTIAL:
            faces, points = (self._count((major, minor) >= (2, 2)) for _ in range(2))
            return points, faces
        self._fixed(1)  # the kind of traversal
        if (major, minor) < (2, 2):
            self._count(major >= 2)  # vertices added at seams
        return self._count(major >= 2), self._count(major >= 2)

    def _skip_metadata(self) -> None:
        for _ in range(self._varint()):
            self._varint()  # the attribute it belongs to
            self._skip_tree()
        self._skip_tree()

    def _skip_tree(self) -> None:
        pending = self._skip_entries()
        while pending:
            self._skip(self._fixed(1))  # a branch's name
            pending += self._skip_entries() - 1

    def _skip_entries(self) -> int:
        """Returns how many branches follow them."""
        for _ in range(self._varint()):
            self._skip(self._fixed(1))
            self._skip(self._varint())
        return self._varint()

    def _skip(self, size: int) -> None:
        self._stream.seek(size, io.SEEK_CUR)

    def _count(self, variable: bool) -> int:
        return self._varint() if variable else self._fixed(4)

    def _fixed(self, size: int) -> int:
        data = self._stream.read(size)
        if len(data) < size:
            raise EOFError("it is cut off")
        return int.from_bytes(data, "little")

    def _varint(self) -> int:
        value = 0
        for shift in range(0, 35, 7):
            byte = self._fixed(1)
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value
        raise ValueError("a number does not end")
