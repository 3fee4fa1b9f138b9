"""Paths through space, with a dot at each frame: close dots are slow, and a planted foot makes just one."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from viewer.analysis.motion import frame_times, in_place, paths_of, root_motion
from viewer.animation import ModelInstance
from viewer.animation.evaluation import PoseSource
from viewer.gpu.camera import View, world_in
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.overlays.shapes import TRIANGLE_STRIP, draw_shape, rgb
from viewer.gpu.passes.overlay import Layer
from viewer.maths import Floats
from viewer.maths.transforms import transform_points

PAST, FUTURE, PRESENT, ROOT = 0x5AA9FF, 0x7EE08A, 0xFFFFFF, 0xF2CC60
_REACH = 2.0  # seconds of trail on each side of the playhead; all of a long capture would be a tangle
_FADE = 0.5  # seconds at each end of that
_MOST_DOTS = 300  # on the root's path

_HAIR, _LINE, _SMALL_DOT, _DOT, _MARK, _RIM = 0.6, 0.9, 1.8, 2.4, 4.0, 1.0  # radii, in logical pixels
_RIM_SHADE = (0.0, 0.0, 0.0, 0.6)


@dataclass(frozen=True)
class Trails:
    """Where some nodes go as the instance plays, by index: blue before the playhead and green after it."""

    instance: ModelInstance
    nodes: tuple[int, ...]
    scale: float = 1.0  # real pixels to a logical one

    @property
    def layer(self) -> Layer:
        return "over"

    def points(self) -> tuple[Floats, Floats]:
        """The frames shown: their seconds from the playhead, and (nodes, frames, 3) places in model space."""
        instance = self.instance
        times = frame_times(instance.model, instance.clip)
        near = np.abs(times - instance.time) <= _REACH
        return times[near] - instance.time, _paths(instance, "trails", instance.source, self.nodes)[:, near]

    def draw(self, device: RenderDevice, view: View) -> None:
        offsets, points = self.points()
        if len(offsets) < 2:
            return
        colours = np.ones((len(offsets), 4))
        colours[:, :3] = np.where(offsets[:, None] <= 0, rgb(PAST), rgb(FUTURE))
        colours[:, 3] = np.minimum((_REACH - np.abs(offsets)) / _FADE, 1)
        strokes = Strokes(view, self.instance, self.scale)
        strokes.add(points[:, :-1], points[:, 1:], _LINE, colours[1:])
        strokes.add(points, points, _DOT, colours)
        strokes.draw(device)


@dataclass(frozen=True)
class RootPath:
    """The root's path on the ground, with a plumb line from where it is now. In place, the path slides by."""

    instance: ModelInstance
    ground: float = 0.0  # its height in upright space
    scale: float = 1.0

    @property
    def layer(self) -> Layer:
        return "over"

    def points(self) -> Floats:
        """(frames, 3) in model space; empty for the rest pose."""
        instance = self.instance
        if (motion := root_motion(instance.model, instance.clip)) is None:
            return np.empty((0, 3))
        # The path that the root would take if it were not held in place.
        points = _paths(instance, "root", PoseSource(instance.model, instance.source.blend), (motion.node,))[0]
        if instance.adjustment is in_place:
            now = np.array([np.interp(instance.time, motion.times, axis) for axis in points.T])
            points = points - motion.travelled(now)
        return self._grounded(points)

    def plumb_line(self) -> "Floats | None":
        """(2, 3): the root, and the ground under it."""
        if (motion := root_motion(self.instance.model, self.instance.clip)) is None:
            return None
        root = self.instance.pose.world[[motion.node], 3, :3]
        return np.concatenate([root, self._grounded(root)])

    def draw(self, device: RenderDevice, view: View) -> None:
        if (plumb := self.plumb_line()) is None:
            return
        points = self.points()
        spaced = np.concatenate([points[: -1 : len(points) // _MOST_DOTS + 1], points[-1:]])
        strokes, colour = Strokes(view, self.instance, self.scale), rgb(ROOT)
        strokes.add(spaced[:-1], spaced[1:], _LINE, np.array([*colour, 1.0]))
        strokes.add(spaced, spaced, _SMALL_DOT, np.array([*colour, 1.0]))
        strokes.add(plumb[:1], plumb[1:], _HAIR, np.array([*colour, 0.6]))
        strokes.add(plumb[1:], plumb[1:], _MARK, np.array([*rgb(PRESENT), 1.0]))
        strokes.draw(device)

    def _grounded(self, points: Floats) -> Floats:
        up = self.instance.space.upright()[:3, 1]
        grounded: Floats = points - np.outer(points @ up - self.ground, up)
        return grounded


class Strokes:
    """Lines and dots in an instance's model space, drawn in one call. Those behind the eye are left out."""

    def __init__(self, view: View, instance: ModelInstance, scale: float) -> None:
        self._view, self._world, self._scale = view, world_in(view.space, instance), scale
        self._rows: list[Floats] = []

    def add(self, heads: Floats, tails: Floats, radius: float, colours: Floats) -> None:
        view = self._view
        head, tail = (view.project(transform_points(ends.reshape(-1, 3), self._world)) for ends in (heads, tails))
        colours = np.broadcast_to(colours, (*heads.shape[:-1], 4)).reshape(-1, 4)
        sizes = np.full((len(head), 1), radius * self._scale)
        rows = np.concatenate([head[:, :2], tail[:, :2], sizes, colours], axis=1)
        self._rows.append(rows[np.minimum(head[:, 2], tail[:, 2]) > view.near])

    def draw(self, device: RenderDevice) -> None:
        rows = np.concatenate(self._rows)
        rims = rows.copy()  # all under the colours, or close dots would blacken each other
        rims[:, 4] += _RIM * self._scale
        rims[:, 5:] *= _RIM_SHADE
        columns = np.split(np.concatenate([rims, rows]), [2, 4, 5], axis=1)
        named = dict(zip(("head", "tail", "radius", "colour"), columns, strict=True))
        draw_shape(device, "stroke", TRIANGLE_STRIP, 4, {"size": self._view.size}, named)


def _paths(instance: ModelInstance, purpose: str, source: PoseSource, nodes: tuple[int, ...]) -> Floats:
    """Kept from frame to frame."""
    latest = _latest.setdefault(instance, {})
    if purpose not in latest or latest[purpose][0] != (source, nodes):
        latest[purpose] = (source, nodes), paths_of(source, nodes)
    return latest[purpose][1]


_latest: WeakKeyDictionary[ModelInstance, dict[str, tuple[object, Floats]]] = WeakKeyDictionary()
