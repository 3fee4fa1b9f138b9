"""Procedural geometry: draws shapes whose corners the vertex shader generates."""

from collections.abc import Mapping

import moderngl
import numpy as np

from viewer.gpu.device.render_device import RenderDevice
from viewer.maths import Floats

Colour = tuple[float, float, float]

LINES, TRIANGLES, TRIANGLE_STRIP = moderngl.LINES, moderngl.TRIANGLES, moderngl.TRIANGLE_STRIP


def rgb(code: int) -> Colour:
    return (code >> 16) / 255, (code >> 8 & 0xFF) / 255, (code & 0xFF) / 255


def draw_shape(
    device: RenderDevice,
    name: str,
    mode: int,
    corners: int,
    uniforms: Mapping[str, object],
    instances: Mapping[str, Floats] | None = None,
    defines: Mapping[str, int] | None = None,
) -> None:
    """Run the shaders `overlays/NAME`: once, or for each row of the (n, width) arrays in `instances`."""
    key = (_Shape, name, *(defines or {}).items())
    shape = device.keep(key, lambda: _Shape(device, name, instances or {}, defines))
    shape.set(uniforms)
    count = shape.fill(instances) if instances else 1
    if count:
        shape.array.render(mode, vertices=corners, instances=count)


def draw_copy(device: RenderDevice, source: moderngl.Texture) -> None:
    """Replace the bound framebuffer's pixels, where it and the texture differ in their number of samples.

    For such a blit llvmpipe compiles a shader for 40 ms in every process, whereas it keeps ours on disk.
    """
    device.ctx.enable_only(moderngl.NOTHING)
    source.use(0)
    draw_shape(device, "copy", TRIANGLES, 3, {}, defines={"SAMPLES": source.samples})


class _Shape:
    def __init__(
        self, device: RenderDevice, name: str, instances: Mapping[str, Floats], defines: Mapping[str, int] | None
    ) -> None:
        self._program = device.programs.get(f"overlays/{name}.vert", f"overlays/{name}.frag", defines)
        self._rows = device.ctx.buffer(reserve=4, dynamic=True)
        layout = " ".join(f"{column.shape[1]}f" for column in instances.values())
        content = [(self._rows, f"{layout} /i", *instances)] if instances else []
        self.array = device.ctx.vertex_array(self._program, content)
        self._values: dict[str, object] = {}  # those that the program holds

    def set(self, uniforms: Mapping[str, object]) -> None:
        """An array is of floats. Bytes are written as they are."""
        for name, given in uniforms.items():
            value = given.astype(np.float32).tobytes() if isinstance(given, np.ndarray) else given
            if value != self._values.get(name):
                if isinstance(value, bytes):
                    self._program[name].write(value)  # type: ignore[union-attr]
                else:
                    self._program[name] = value
                self._values[name] = value

    def fill(self, instances: Mapping[str, Floats]) -> int:
        rows = np.ascontiguousarray(np.concatenate([*instances.values()], axis=1, dtype=np.float32))
        if len(rows):
            self._rows.orphan(rows.nbytes)
            self._rows.write(rows)
        return len(rows)

    def release(self) -> None:
        self.array.release()
        self._rows.release()
