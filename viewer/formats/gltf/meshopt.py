"""Buffer views compressed by meshoptimizer."""

from typing import Any

import numpy as np

from viewer.formats.fields import Fields

# The element sizes that each mode and filter takes. The native decoder is given no others.
_ANY_SIZE = range(4, 257, 4)
_MODES = {"ATTRIBUTES": _ANY_SIZE, "TRIANGLES": (2, 4), "INDICES": (2, 4)}
_FILTERS = {"NONE": range(257), "OCTAHEDRAL": (4, 8), "QUATERNION": (8,), "EXPONENTIAL": _ANY_SIZE, "COLOR": (4, 8)}
_BEST_RATIO = 1024  # a block of 256 elements takes at least two bits for each byte of an element


def unpacked_size(packing: Fields) -> int:
    return packing.integer("count") * packing.integer("byteStride")


def unpack(packing: Fields, data: memoryview) -> memoryview:
    """`packing` is the view's extension, and `data` the bytes it points to."""
    from meshopt import decode_gltf_buffer

    count, size = packing.integer("count"), packing.integer("byteStride")
    if size not in packing.choice("mode", _MODES) or size not in packing.choice("filter", _FILTERS, "NONE"):
        raise packing.error(f"elements of {size} bytes do not suit its mode and filter", "byteStride")
    mode: Any = packing.text("mode")
    after: Any = packing.text("filter", "NONE")
    if mode == "TRIANGLES" and count % 3:
        raise packing.error(f"{count:,} indices do not make whole triangles", "count")
    if count * size > len(data) * _BEST_RATIO:
        raise packing.error(f"{len(data):,} bytes of meshopt data cannot hold {count:,} elements", "count")
    if count == 0:
        return memoryview(b"")
    try:
        rows = decode_gltf_buffer(bytes(data), count, size, mode, None if after == "NONE" else after)
    except ValueError as error:
        raise packing.error(f"the meshopt data is damaged ({error})") from error
    if mode != "ATTRIBUTES":
        rows = rows.astype(f"<u{size}", copy=False)
    return np.ascontiguousarray(rows).data.cast("B").toreadonly()
