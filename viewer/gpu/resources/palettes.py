"""Matrix palettes: where each draw's joint matrices lie in the frame's one uniform buffer."""

from collections.abc import Iterable

import numpy as np

from viewer.animation import Pose
from viewer.maths import Floats, Ints
from viewer.model import Part, Placement
from viewer.model.meshes import PALETTE_SIZE

ALIGNMENT = 256  # bytes: the most that a driver may ask of a uniform block's offset
JOINT_BYTES = 48  # a mat3x4
PALETTE_BYTES = PALETTE_SIZE * JOINT_BYTES
_ROW_BYTES = 16
# Each column names the three entries of a 3 x 3 matrix that make one term of its determinant.
_DIAGONALS = np.array([[0, 1, 2, 0, 1, 2], [4, 5, 3, 5, 3, 4], [8, 6, 7, 7, 8, 6]])
_PARITIES = np.array([1, 1, 1, -1, -1, -1], np.float32)

Sources = tuple[int, ...]  # of one palette: rows of `Pose.matrices`


def is_skinned(placement: Placement, part: Part) -> bool:
    return placement.skin is not None and len(part.joints) > 0


def sources_of(node_count: int, placement: Placement, part: Part) -> Sources:
    """A part without a skin has a palette of one matrix, its node's."""
    if placement.skin is None or not is_skinned(placement, part):
        return (placement.node,)
    return tuple((part.joints + (node_count + placement.skin.first_joint)).tolist())


class PaletteLayout:
    """Palettes lie end to end, each only as long as its joints; a bound block may run on into the next.

    Equal palettes are stored once.
    """

    def __init__(self, palettes: Iterable[Sources]) -> None:
        self._known = {sources: index for index, sources in enumerate(dict.fromkeys(palettes))}
        counts = np.array([len(sources) for sources in self._known], np.intp)
        sizes = -(-counts * JOINT_BYTES // ALIGNMENT) * ALIGNMENT
        offsets, self._starts = sizes.cumsum() - sizes, counts.cumsum() - counts
        self.size = int(sizes.sum())
        self.offsets: list[int] = offsets.tolist()  # of each palette, in bytes
        # Of each palette, in what `matrices` returns.
        self.spans: list[slice] = list(map(slice, self._starts.tolist(), counts.cumsum().tolist()))
        self.sources = np.array([source for sources in self._known for source in sources], np.intp)
        first_rows = offsets // _ROW_BYTES - 3 * self._starts
        self._rows = np.arange(3 * len(self.sources)).reshape(-1, 3) + first_rows.repeat(counts)[:, None]

    def index(self, sources: Sources) -> int:
        return self._known[sources]

    def matrices(self, pose: Pose, to_eye: Floats) -> Floats:
        """Every palette's matrices end to end, as (n, 4, 3) from stored vertices to eye space."""
        posed = pose.matrices.take(self.sources, 0)
        matrices: Floats = posed.reshape(-1, 4).dot(to_eye[:, :3]).reshape(-1, 4, 3)
        return matrices

    @np.errstate(over="ignore")
    def pack(self, matrices: Floats, into: Floats) -> None:
        """Write `matrices` to float32 (n, 4) rows, as std140 lays them out."""
        into[self._rows] = matrices.transpose(0, 2, 1)

    def windings(self, matrices: Floats) -> list[int]:
        """For each palette: 1, or -1 if it mirrors, or 0 if only some of its joints do."""
        signs = determinant_signs(matrices.transpose(1, 2, 0))
        return [1] * len(self.spans) if set(signs.tolist()) == {1} else self.shared_signs(signs).tolist()

    def shared_signs(self, signs: Floats) -> Ints:
        """From a row of signs for each matrix, one for each palette: 0 where its matrices differ."""
        shared: Ints = np.sign(
            np.maximum.reduceat(signs, self._starts) + np.minimum.reduceat(signs, self._starts)
        ).astype(np.intp)
        return shared


def determinant_signs(components: Floats) -> Floats:
    """Of matrices laid out as (row, 3, ...). Sarrus' rule takes a fraction of the time of `np.linalg.det`."""
    factors = components[:3].reshape(9, -1).take(_DIAGONALS, 0)
    signs: Floats = np.sign(_PARITIES.dot(factors[0] * factors[1] * factors[2]))
    return signs.reshape(components.shape[2:])
