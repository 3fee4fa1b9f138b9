"""Drawing a shape whose corners a vertex shader makes up."""

from typing import TYPE_CHECKING

import numpy as np

from viewer.maths import Floats

if TYPE_CHECKING:
    from viewer.gpu.device.render_device import RenderDevice

Colour = tuple[float, float, float]

LINES, TRIANGLES, TRIANGLE_STRIP = 1, 4, 5  # GL's numbers, so that importing an overlay does not load moderngl


def rgb(code: int) -> Colour:
    return (code >> 16) / 255, (code >> 8 & 0xFF) / 255, (code & 0xFF) / 255


def draw_shape(
    device: "RenderDevice",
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
