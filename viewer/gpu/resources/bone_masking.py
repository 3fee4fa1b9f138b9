"""Bone masking: triangles that follow hidden bones are collapsed in the model's index buffer."""

import numpy as np

from viewer.gpu.resources.buffers import Buffers
from viewer.gpu.resources.draws import Draw, GpuPart
from viewer.maths import Bools, Ints
from viewer.model import Skin, Vertices
from viewer.model.geometry import CORNERS


class BoneMask:
    """Instances share the buffer, so each draw first asks for its own state. Only a change is written."""

    def __init__(self) -> None:
        self._written: dict[tuple[Buffers, int], tuple[Skin, frozenset[int]]] = {}  # by where the indices start

    def prepare(self, draw: Draw, hidden: frozenset[int]) -> None:
        gpu_part, skin = draw.gpu_part, draw.placement.skin
        buffers, first = gpu_part.buffers, gpu_part.part.first
        wanted = (skin, hidden) if hidden and skin and gpu_part.skinned else None
        if wanted == self._written.get((buffers, first)):
            return
        if wanted is None:
            self.forget(gpu_part)
            buffers.write(first, gpu_part.indices)
        else:
            self._written[buffers, first] = wanted
            buffers.write(first, _collapsed(gpu_part, *wanted))

    def forget(self, gpu_part: GpuPart) -> None:
        """Call when all of a part's indices are written afresh."""
        self._written.pop((gpu_part.buffers, gpu_part.part.first), None)


def follow_hidden(vertices: Vertices, corners: Ints, skin: Skin, hidden: frozenset[int]) -> Bools:
    """For each triangle, line or point: whether hidden bones hold most of its weight."""
    if vertices.weights is None or vertices.joints is None:
        return np.zeros(len(corners), bool)
    gone = np.isin(skin.joints, list(hidden)).take(vertices.joints[corners], mode="clip")
    lost: Bools = (vertices.weights[corners] * gone).sum(axis=2).mean(axis=1) > 0.5
    return lost


def _collapsed(gpu_part: GpuPart, skin: Skin, hidden: frozenset[int]) -> Ints:
    corners = gpu_part.indices.reshape(-1, CORNERS[gpu_part.part.mode])
    lost = follow_hidden(gpu_part.buffers.vertices, corners, skin, hidden)
    # Onto a vertex that stays, since a collapsed line or point may still light a pixel.
    collapsed: Ints = np.where(lost[:, None], corners[lost.argmin(), 0], corners)
    return collapsed
