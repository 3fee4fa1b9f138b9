"""Primitives compressed by Draco."""

from typing import Any, NamedTuple

import numpy as np

from viewer.formats.contract import REMEDY
from viewer.formats.cursor import Cursor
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
    points, faces = _Header(stream, f"the Draco data of {packing.where}").counts()
    limits.check("vertices", points, packing.where)
    limits.check("indices", faces * 3, packing.where)
    limits.check("unpacked_bytes", (points + faces) * 12, packing.where)
    try:
        mesh = DracoPy.decode(stream)
        attributes = {each["unique_id"]: each["data"] for each in mesh.attributes if each["data"] is not None}
        indices = np.asarray(mesh.faces, np.uint32).ravel() if hasattr(mesh, "faces") else None
    except (DracoPy.FileTypeException, EOFError, ValueError, TypeError, RuntimeError, MemoryError) as error:
        raise packing.error(f"the Draco data is damaged ({error})") from error
    return DracoMesh(attributes, indices)


class _Header(Cursor):
    """The start of a Draco stream, which says how much the decoder is going to allocate."""

    def counts(self) -> tuple[int, int]:
        """Points and faces."""
        if self.value("5s") != b"DRACO":
            raise self.error(f"it does not start with DRACO; {REMEDY}")
        major, minor, kind, method, flags = self.values("4BH")
        if flags & _HAS_METADATA:
            self._skip_metadata()
        if kind == _POINT_CLOUD:
            return self.value("I"), 0
        if method == _SEQUENTIAL:
            faces, points = (self._number((major, minor) >= (2, 2)) for _ in range(2))
            return points, faces
        self.take(1)  # the kind of traversal
        if (major, minor) < (2, 2):
            self._number(major >= 2)  # vertices added at seams
        return self._number(major >= 2), self._number(major >= 2)

    def _skip_metadata(self) -> None:
        for _ in range(self.varint()):
            self.varint()  # the attribute it belongs to
            self._skip_tree()
        self._skip_tree()

    def _skip_tree(self) -> None:
        pending = self._skip_entries()
        while pending:
            self.take(self.value("B"))  # a branch's name
            pending += self._skip_entries() - 1

    def _skip_entries(self) -> int:
        """Returns how many branches follow them."""
        for _ in range(self.varint()):
            self.take(self.value("B"))
            self.take(self.varint())
        return self.varint()

    def _number(self, variable: bool) -> int:
        return self.varint() if variable else int(self.value("I"))
