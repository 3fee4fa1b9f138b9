"""One material's share of a combined model, kept so that a change costs no more than its size."""

from collections import deque
from collections.abc import Sequence
from itertools import islice

import numpy as np

from viewer.compose.stages import Piece, joined
from viewer.maths import Ints
from viewer.model import Material

_MOST_CHUNKS = 64  # to a stage, which bounds the bookkeeping for each placement
_REMEMBERED = 64  # changes; a reader that has missed more starts afresh


class Surface:
    """Each stage's triangles are cut into chunks of one size, and the surface is a packed list of slots.

    A slot holds one chunk for one placement. Freed slots are filled by new chunks or from the list's end.
    Vertices are stored once for each stage, not for each placement.
    """

    def __init__(self, material: Material, pieces: Sequence[Piece], stage_count: int, placement_count: int) -> None:
        self.material = material
        self.streams, triangles, stages = joined(pieces)
        self.vertex_count = len(self.streams["positions"])
        self.stage_triangles: list[Ints] = [triangles[stages == stage] for stage in range(stage_count)]
        sizes = np.array([*map(len, self.stage_triangles), 0])  # the last is stage -1, hidden
        self.chunk_size = int(max(sizes[sizes > 0].min(), -(-sizes.max() // _MOST_CHUNKS)))
        counts = -(-sizes // self.chunk_size)
        self._first_chunk = np.cumsum(counts) - counts
        self._has_chunk = np.arange(counts.max()) < counts[:, None]
        # A stage's last chunk is filled up with triangles of no area.
        padded = [np.pad(one, ((0, -len(one) % self.chunk_size), (0, 0))) for one in self.stage_triangles]
        chunks = np.concatenate(padded).reshape(-1, self.chunk_size, 3)
        self._corners = np.stack([chunks, chunks[..., ::-1]]).reshape(2, len(chunks), -1).astype(np.uint32)
        self._rank = np.nonzero(self._has_chunk)[1]  # of each chunk within its stage

        self.capacity = placement_count * int(counts.max())
        self.slot_count = 0
        self._owners = np.empty(self.capacity, np.intp)
        self._chunks = np.empty(self.capacity, np.intp)
        self._slot_of = np.empty((placement_count, counts.max()), np.intp)
        self.revision = 0
        self._journal: deque[Ints] = deque(maxlen=_REMEMBERED)

    def restage(self, placements: Ints, old: Ints, new: Ints) -> None:
        freed = self._slot_of[placements][self._has_chunk[old]]
        rows, ranks = self._has_chunk[new].nonzero()
        if not len(freed) and not len(rows):
            return
        owners, chunks = placements[rows], self._first_chunk[new[rows]] + ranks
        end = self.slot_count + len(rows) - len(freed)
        if end >= self.slot_count:
            slots = np.concatenate([freed, np.arange(self.slot_count, end)])
        else:
            self._owners[freed] = -1
            stranded = end + (self._owners[end : self.slot_count] >= 0).nonzero()[0]
            owners = np.concatenate([owners, self._owners[stranded]])
            chunks = np.concatenate([chunks, self._chunks[stranded]])
            slots = freed[freed < end]
        self._owners[slots], self._chunks[slots] = owners, chunks
        self._slot_of[owners, self._rank[chunks]] = slots
        self.slot_count = end
        self.revision += 1
        self._journal.append(slots)

    def changed_since(self, revision: int) -> Ints:
        """The slots in use that have been written since then, in rising order."""
        missed = self.revision - revision
        if missed > len(self._journal):
            return np.arange(self.slot_count)
        if missed == 1:
            return np.sort(self._journal[-1])
        slots = np.unique(np.concatenate([np.empty(0, np.intp), *islice(reversed(self._journal), missed)]))
        return slots[slots < self.slot_count]

    def indices(self, slots: Ints, mirrored: Ints) -> Ints:
        """(slots, 3 * chunk_size) uint32: placement * `vertex_count` + vertex. `mirrored` is 0 or 1 by placement."""
        owners = self._owners[slots]
        corners: Ints = self._corners[mirrored[owners], self._chunks[slots]]
        corners += (owners * self.vertex_count).astype(np.uint32)[:, None]
        return corners
