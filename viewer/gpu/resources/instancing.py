"""What an instanced draw repeats a part for: each member is a rigid copy, with its matrix in a texture."""

from typing import NamedTuple

import moderngl
import numpy as np

from viewer.gpu.resources.data_textures import DataTexture
from viewer.maths import Floats


class Members(NamedTuple):
    """A stretch of a `MemberTexture`."""

    first: int  # in matrices
    number: int
    windings: tuple[int, ...]  # those among them: 1, and -1 for mirrored ones


class MemberTexture:
    """`add` every set of copies, then `upload` them. `shaders/data.glsl` reads three texels to a matrix."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._matrices: list[Floats] = []
        self._total = 0
        self.texture = DataTexture(ctx, np.float32)

    def add(self, matrices: Floats) -> Members:
        """Take (members, 4, 4) matrices."""
        windings = set(np.where(np.linalg.det(matrices[:, :3, :3]) < 0, -1, 1).tolist())
        members = Members(self._total, len(matrices), tuple(windings))
        self._matrices.append(matrices)
        self._total += len(matrices)
        return members

    def upload(self) -> None:
        if self._total:
            self.texture.fill([np.concatenate(self._matrices)[:, :, :3].transpose(0, 2, 1).reshape(-1, 4)])
        self._matrices = []
