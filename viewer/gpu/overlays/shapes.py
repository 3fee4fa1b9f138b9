"""Procedural geometry: draws shapes whose corners the vertex shader generates."""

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
    uniforms: dict[str, object],
    instances: dict[str, Floats] | None = None,
    defines: dict[str, int] | None = None,
) -> None:
    """Run the shaders `overlays/NAME`: once, or for each row of the (n, width) arrays in `instances`."""
    ctx = device.ctx
    program = device.programs.get(f"overlays/{name}.vert", f"overlays/{name}.frag", defines)
    for key, value in uniforms.items():
        program[key] = value.ravel().tolist() if isinstance(value, np.ndarray) else value
    count, content = 1, []
    if instances:
        rows = np.concatenate(list(instances.values()), axis=1, dtype=np.float32)
        if not (count := len(rows)):
            return
        buffer = device.keep((name, "instances"), lambda: ctx.buffer(reserve=4, dynamic=True))
        buffer.orphan(rows.nbytes)
        buffer.write(np.ascontiguousarray(rows))
        layout = " ".join(f"{column.shape[1]}f" for column in instances.values())
        content = [(buffer, f"{layout} /i", *instances)]
    array = device.keep((program.glo, "array"), lambda: ctx.vertex_array(program, content))
    array.render(mode, vertices=corners, instances=count)
