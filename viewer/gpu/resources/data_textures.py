"""Data textures: long arrays wrapped into rows, as `shaders/data.glsl` reads them."""

from collections.abc import Sequence

import moderngl
import numpy as np

from viewer.gpu.device.context import GraphicsError
from viewer.maths import Floats, Ints


def row_length(ctx: moderngl.Context) -> int:
    return int(min(ctx.info["GL_MAX_TEXTURE_SIZE"], 8192))


def wrapped_shape(ctx: moderngl.Context, texels: int) -> tuple[int, int, int]:
    """The shape of an array that holds at least so many texels in wrapped rows."""
    width = row_length(ctx)
    height = -(-texels // width) or 1
    if height > ctx.info["GL_MAX_TEXTURE_SIZE"]:
        raise GraphicsError(
            "the morph targets, copies or members are more than this OpenGL driver takes; use fewer of them"
        )
    return height, min(width, texels) or 1, 4


def data_texture(ctx: moderngl.Context, texels: "Floats | Ints") -> moderngl.Texture:
    """From a float32 or int32 array of a `wrapped_shape`."""
    dtype = "f4" if texels.dtype == np.float32 else "i4"
    texture = ctx.texture((texels.shape[1], texels.shape[0]), 4, texels.data, dtype=dtype)
    texture.filter = (moderngl.NEAREST, moderngl.NEAREST)
    return texture


class DataTexture:
    """A data texture that can be refilled."""

    def __init__(self, ctx: moderngl.Context, dtype: type[np.float32 | np.int32]) -> None:
        self._ctx = ctx
        self._dtype = np.dtype(dtype).str
        self._texture: moderngl.Texture | None = None

    def fill(self, runs: "Sequence[Floats | Ints]") -> None:
        """With (n, channels) arrays, end to end. With none, it stays as it was."""
        if not runs:
            return
        total = sum(map(len, runs))
        texels: Floats | Ints = np.zeros(wrapped_shape(self._ctx, total), self._dtype)
        with np.errstate(over="ignore"):
            np.concatenate(runs, out=texels.reshape(-1, 4)[:total, : runs[0].shape[1]])
        self.release()
        self._texture = data_texture(self._ctx, texels)

    def use(self, unit: int) -> None:
        if self._texture is not None:
            self._texture.use(unit)

    def release(self) -> None:
        if self._texture is not None:
            self._texture.release()
            self._texture = None
