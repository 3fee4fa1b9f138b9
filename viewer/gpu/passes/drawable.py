"""Drawables (instances, crowds and combiners), and how each becomes a draw list."""

from collections.abc import Sequence
from typing import Protocol

from viewer.animation import Crowd, ModelInstance
from viewer.gpu.camera import Placed
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.resources.crowds import CrowdDrawList, GpuCrowd
from viewer.gpu.resources.draw_list import DrawList
from viewer.gpu.resources.gpu_model import GpuModel
from viewer.maths import Floats


class Drawable(Placed, Protocol):
    @property
    def revision(self) -> int:
        """Unique in the process, and the same for as long as it casts the same shadow, `world` apart."""

    def bounds(self) -> Floats:
        """(2, 3), before `world`."""


def listed(drawables: Drawable | Sequence[Drawable]) -> list[Drawable]:
    found = list(drawables) if isinstance(drawables, Sequence) else [drawables]
    for drawable in found:
        if not hasattr(drawable, "revision"):
            raise TypeError(
                f"expected a ModelInstance, a Crowd, a Combiner or a list of them, not {type(drawable).__name__}"
            )
    return found


def draw_list_of(
    device: RenderDevice,
    drawable: Drawable,
    to_eye: Floats,
    *,
    casting: bool = False,
    proxy_lod: bool = False,
    coarse: bool = False,
    batching: bool = False,
) -> DrawList:
    """Bring a drawable's GPU copy up to date, and list its draws; with `casting`, its shadow's."""
    if isinstance(drawable, ModelInstance):
        gpu_model = GpuModel.of(device, drawable.model)
        plan = gpu_model.plan(drawable, proxy_lod=proxy_lod, coarse=coarse, batching=batching)
        return DrawList(gpu_model, drawable, to_eye, plan, casting=casting)
    if isinstance(drawable, Crowd):
        gpu_crowd = device.attached(drawable, GpuCrowd, lambda: GpuCrowd(device.ctx))
        return CrowdDrawList(GpuModel.of(device, drawable.model), gpu_crowd, drawable, to_eye, casting=casting)
    from viewer.compose import Combiner
    from viewer.gpu.resources.combined import CombinerDrawList, GpuCombiner

    if isinstance(drawable, Combiner):
        uploaded = device.attached(drawable, GpuCombiner, lambda: GpuCombiner(device.ctx, drawable))
        return CombinerDrawList(GpuModel.of(device, drawable.model), uploaded, drawable, to_eye, casting=casting)
    raise TypeError(f"a {type(drawable).__name__} cannot be drawn")
