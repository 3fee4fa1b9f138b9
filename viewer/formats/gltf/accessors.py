"""Accessors as numpy arrays: views of the file's bytes, unless they are sparse or need converting."""

from typing import Any, TypeAlias

import numpy as np

from viewer.formats.fields import Fields
from viewer.formats.gltf.buffers import Buffers
from viewer.formats.gltf.document import Document
from viewer.maths import Floats, Ints
from viewer.maths.arrays import frozen
from viewer.model import limits

Array: TypeAlias = "np.ndarray[Any, Any]"

_INDEX_TYPES = {5121: "u1", 5123: "<u2", 5125: "<u4"}
_COMPONENTS = {5120: "i1", 5122: "<i2", 5126: "<f4", **_INDEX_TYPES}
# MAT2 and MAT3 are left out: nothing in a model can use them.
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}
_NEARLY_WHOLE = 0.1  # a file that was once compressed keeps the error


class Accessors:
    """Each method reads the accessor that the field `key` of `owner` points to, as (count, width).

    `types` are those the field allows, and `limit` is the one its count is held to.
    """

    def __init__(self, document: Document, buffers: Buffers) -> None:
        self._document = document
        self._buffers = buffers
        self._arrays: dict[int, Array] = {}
        self._lossy: set[int] = set()  # the accessors that Draco supplied
        self._views: dict[int, tuple[memoryview, int]] = {}

    def floats(
        self, owner: Fields, key: str, *types: str, limit: limits.Limit = "vertices", fractions: bool = False
    ) -> Floats:
        """With `fractions`, whole numbers count as normalised even if the exporter forgot to say so."""
        accessor, array = self._read(owner, key, types, limit)
        if array.dtype.kind == "f":
            return array
        self._buffers.reserve(array.size * 4, accessor)
        values = array.astype(np.float32)
        if fractions or accessor.flag("normalized"):
            values /= np.iinfo(array.dtype).max
            np.maximum(values, -1, out=values)
        return values

    def integers(self, owner: Fields, key: str, *types: str, limit: limits.Limit = "vertices") -> Ints:
        accessor, array = self._read(owner, key, types, limit)
        if array.dtype.kind != "f":
            return array
        # Older exporters wrote joint numbers as floats, which Draco then quantised.
        whole = array.round()
        lossy = self._document.index(owner, key, "accessors") in self._lossy
        if not ((np.abs(array) < 2**31).all() and (lossy or (np.abs(array - whole) < _NEARLY_WHOLE).all())):
            raise owner.error(f"expected whole numbers in {accessor.where}", key)
        self._buffers.reserve(array.nbytes, accessor)
        return whole.astype(np.int32)

    def elements(self, index: int, *, floats: bool) -> Array:
        """An accessor of any type, as it is stored unless `floats` are asked for."""
        owner = Fields({"accessor": index})
        if floats:
            return self.floats(owner, "accessor", *_WIDTHS)
        return self._read(owner, "accessor", tuple(_WIDTHS), "indices")[1]

    def supply(self, owner: Fields, key: str, values: Array) -> None:
        """Give an accessor the elements that were decompressed for it. Their count overrules its own."""
        index = self._document.index(owner, key, "accessors")
        accessor = self._document.table("accessors")[index]
        if values.shape[1:] != (accessor.choice("type", _WIDTHS),):
            raise accessor.error(f"does not fit its compressed data, whose shape is {values.shape}", "type")
        dtype = "<f4" if values.dtype.kind == "f" else accessor.choice("componentType", _COMPONENTS)
        array = values.astype(dtype, copy="sparse" in accessor)
        if "sparse" in accessor:
            self._substitute(array, accessor.child("sparse"))
        self._arrays[index] = frozen(array)
        self._lossy.add(index)

    def _read(self, owner: Fields, key: str, types: tuple[str, ...], limit: limits.Limit) -> tuple[Fields, Array]:
        index = self._document.index(owner, key, "accessors")
        accessor = self._document.table("accessors")[index]
        kind = accessor.text("type")
        if kind not in types:
            raise owner.error(f"expected {' or '.join(types)}, but {accessor.where} is {kind[:20]!r}", key)
        if index not in self._arrays:
            count = accessor.integer("count")
            limits.check(limit, count, accessor.where)
            self._arrays[index] = self._decode(accessor, (count, _WIDTHS[kind]))
        return accessor, self._arrays[index]

    def _decode(self, accessor: Fields, shape: tuple[int, int]) -> Array:
        dtype = np.dtype(accessor.choice("componentType", _COMPONENTS))
        stored = self._stored(accessor, shape, dtype) if "bufferView" in accessor else None
        if stored is not None and "sparse" not in accessor:
            return stored
        self._buffers.reserve(shape[0] * shape[1] * dtype.itemsize, accessor)
        array = np.zeros(shape, dtype) if stored is None else stored.copy()
        if "sparse" in accessor:
            self._substitute(array, accessor.child("sparse"))
        return frozen(array)

    def _substitute(self, array: Array, sparse: Fields) -> None:
        count, indices = sparse.integer("count"), sparse.child("indices")
        dtype = np.dtype(indices.choice("componentType", _INDEX_TYPES))
        rows = self._stored(indices, (count, 1), dtype)[:, 0]
        if count and rows.max() >= len(array):
            raise indices.error(f"refers to element {rows.max():,}, but the accessor has {len(array):,}")
        array[rows] = self._stored(sparse.child("values"), (count, array.shape[1]), array.dtype)

    def _stored(self, owner: Fields, shape: tuple[int, int], dtype: np.dtype[Any]) -> Array:
        """The elements at `owner`'s buffer view and offset."""
        index = self._document.index(owner, "bufferView", "bufferViews")
        if index not in self._views:
            view = self._document.table("bufferViews")[index]
            self._views[index] = self._buffers.view(view), view.integer("byteStride", 0)
        data, stride = self._views[index]
        count, size = shape[0], shape[1] * dtype.itemsize
        if count == 0:
            return np.empty(shape, dtype)
        offset, stride = owner.integer("byteOffset", 0), stride or size
        if stride < size:
            raise owner.error(f"has elements of {size} bytes, but bufferViews[{index}] steps by {stride}")
        end = offset + (count - 1) * stride + size
        if end > len(data):
            raise owner.error(f"needs {end:,} bytes, but bufferViews[{index}] has {len(data):,}")
        return np.ndarray(shape, dtype, data, offset, (stride, dtype.itemsize))
