"""Tuning for llvmpipe: early flushes, triangle order, mipmap filtering and memory reuse."""

from collections.abc import Iterator

import moderngl
import numpy as np

from viewer.gpu.device.context import gl_function, is_software
from viewer.gpu.shading.features import is_blended
from viewer.maths import Ints
from viewer.model import Part, RenderModel

# A software driver blends two mipmap levels for these alone: it doubles a look-up's cost, and shows in no other.
TRILINEAR_SLOTS = ("base_color", "normal")
_KEPT_BYTES = 20 << 20  # glibc keeps twice this, which holds llvmpipe's largest batch of triangles
# Fewer indices are shaded in one run anyway; more would take long enough to sort to delay the first picture.
_WORTH_SORTING = range(1024, 300_000)
_BATCH_INDICES = 8_000  # about a third of a millisecond of vertex work, which dwarfs a flush


class EarlyFlush:
    """llvmpipe's threads fill no pixel until a flush. Flushing as we go has them work while vertices are shaded."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._flush = gl_function(ctx, "glFlush") if is_software(ctx) else None
        self._waiting = 0

    def add(self, indices: int) -> None:
        """Call after each draw."""
        self._waiting += indices
        if self._waiting >= _BATCH_INDICES:
            self.now()

    def now(self) -> None:
        """Call after a picture's last draw, so that they also work while Python goes on."""
        if self._flush is not None:
            self._flush()
        self._waiting = 0


def keep_freed_memory() -> None:
    """Stop each frame from faulting in afresh the memory that the last one freed, which can be half its time.

    glibc gives freed memory back to the system only beyond twice the largest block it has seen freed. This block is
    never touched, so it costs nothing, there or with any other allocator. Call it after an upload: before one, the
    decoded images would be kept too.
    """
    np.empty(_KEPT_BYTES, np.uint8)


def neighbours_together(indices: Ints) -> Ints:
    """The same triangles, each moved up to the first one that shares a vertex with it.

    llvmpipe shades a vertex again in every run of 1,024 indices that uses it. Separate pieces keep their order, so
    one that lies flat on another still shows.
    """
    local = indices - indices.min()
    if (span := int(local.max()) + 1) > 16 * len(indices):  # many small parts of one huge block would add up
        return indices
    first_use = np.full(span, len(indices))
    np.minimum.at(first_use, local, np.arange(len(indices)))
    a, b, c = first_use.take(local).reshape(-1, 3).T
    order: Ints = np.minimum(np.minimum(a, b), c).argsort(kind="stable")
    return indices.reshape(-1, 3).take(order, 0).ravel()


def sorted_parts(model: RenderModel) -> Iterator[tuple[Part, Ints]]:
    """Quicker indices for the parts whose picture does not depend on the order of their triangles."""
    for mesh in {placement.mesh for placement in model.placements}:
        for part in mesh.parts:
            materials = (model.materials[index] for index in (part.material, *part.variants.values()))
            if (
                part.mode == "triangles"
                and part.count in _WORTH_SORTING
                and not any(is_blended(m, "lit") for m in materials)
            ):
                yield part, neighbours_together(model.indices[part.rows])
