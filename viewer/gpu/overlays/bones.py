"""The skeleton, drawn over everything: a ball at each joint and an octahedron to each of its children."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from viewer.animation import ModelInstance
from viewer.gpu.camera import View, world_in
from viewer.gpu.device.render_device import RenderDevice
from viewer.gpu.overlays.shapes import LINES, TRIANGLE_STRIP, TRIANGLES, Colour, draw_shape, rgb
from viewer.gpu.overlays.skeleton import Skeleton
from viewer.gpu.passes.overlay import Layer
from viewer.maths import Floats, Ints

PLAIN, HOVERED, SELECTED = rgb(0x9FC4E8), rgb(0xF2F8FF), rgb(0xFFB454)
OVER_MESH = 0.45  # the opacity that lets a mesh show through
_FADING = (0.1, 0.4)  # distances from the selection, over the skeleton's size, where fading starts and ends
_FAINTEST = 0.3  # of the opacity

# Sizes are logical pixels.
_WIDTH = 0.08  # of the length: one side of the waist
_WIDTHS = (2.0, 10.0)
_STUBBIEST = 0.25  # width to length, for a short link that would otherwise be a hair
_JOINT_RADII = (2.0, 4.5)
_SHORTEST = 0.5
_AXIS_LENGTH = 16.0
_AXIS_COLOURS = rgb(0xFF5A5C), rgb(0x8BE050), rgb(0x4A9FFF)


class _Look(NamedTuple):
    colour: tuple[float, ...]  # with alpha
    width: float = 4.0  # that a short link keeps while it can
    radius: float = _JOINT_RADII[0]  # the least of a joint
    outline: float = 1.0


def _marked(colour: Colour) -> _Look:
    """Stout and strongly outlined, to stand out on a mesh of its own colour."""
    return _Look((*colour, 1.0), width=9.0, radius=5.0, outline=1.4)


@dataclass(frozen=True)
class Bones:
    instance: ModelInstance
    opacity: float = 1.0
    selected: int | None = None  # node indices; these two are opaque, and drawn last
    hovered: int | None = None
    scale: float = 1.0  # real pixels to a logical one
    axes: bool = False  # every joint's own X, Y and Z, in red, green and blue
    others: tuple[int, ...] = ()  # selected too
    as_lines: bool = False  # all but the marked ones, which is quicker
    layer: ClassVar[Layer] = "over"

    def draw(self, device: RenderDevice, view: View) -> None:
        skeleton = Skeleton.shown(self.instance)
        frames = self.instance.pose.world @ (world_in(view.space, self.instance) @ view.view)
        selection = [node for node in (*self.others, self.selected) if node is not None]
        drawing = _Drawing(device, view, frames, self.scale)
        fades = _fades(frames[:, 3, :3], skeleton.joints, selection if self.opacity > 0 else [])
        if self.as_lines:
            drawing.add_cords(skeleton.heads, skeleton.tails, (*PLAIN, self.opacity), fades)
        elif self.opacity > 0:
            drawing.add(skeleton, _Look((*PLAIN, self.opacity)), fades)
        if self.axes:
            drawing.add_axes(skeleton.joints)
        marks = {} if self.hovered is None else {self.hovered: HOVERED}
        for node, colour in (marks | dict.fromkeys(selection, SELECTED)).items():
            drawing.add(skeleton.only(node), _marked(colour), np.ones_like(fades))


def _fades(places: Floats, joints: Ints, selection: list[int]) -> Floats:
    """(nodes, 1) shares of the opacity: whole near the selection, and everywhere if there is none."""
    if not selection or not len(joints):
        return np.ones((len(places), 1))
    size = 2 * np.linalg.norm(places[joints] - places[joints].mean(axis=0), axis=1).max() or 1.0
    distances = np.full(len(places), np.inf)
    for node in selection:
        distances = np.minimum(distances, np.linalg.norm(places - places[node], axis=1))
    fades: Floats = np.interp(distances / size, _FADING, (1.0, _FAINTEST))[:, None]
    return fades


class _Drawing:
    """`frames` are the nodes' matrices in eye space. There is no depth test, so far shapes go first."""

    def __init__(self, device: RenderDevice, view: View, frames: Floats, scale: float) -> None:
        self._device, self._view, self._frames, self._scale = device, view, frames, scale
        self._seen = frames[:, 3, :3]
        self._clip = self._seen @ view.projection[:3] + view.projection[3]
        depths = np.abs(self._clip[:, 3]) + (0 if view.orthographic else view.near * 1e-3)
        self._pixel = 2 * scale * depths / (view.size[1] * abs(view.projection[1, 1]))  # its size at each node
        self._unit = view.far  # keeps the shader's numbers in range at any scale of model
        self._projection = view.projection / [[1], [1], [1], [view.far]] * (view.far if view.orthographic else 1)

    def add(self, skeleton: Skeleton, look: _Look, fades: Floats) -> None:
        heads, tails = skeleton.heads, skeleton.tails
        lengths = np.linalg.norm(self._seen[tails] - self._seen[heads], axis=1) / self._pixel[heads]
        widths = np.maximum(lengths * _WIDTH, np.minimum(lengths * _STUBBIEST, look.width)).clip(*_WIDTHS)
        widths[skeleton.tethers | (lengths < _SHORTEST)] = 0
        style = {"colour": look.colour, "thickness": look.outline * self._scale}
        self.add_cords(heads, tails, look.colour, fades)
        self._add_links(heads, tails, widths, style, fades)

        radii = np.zeros(len(self._seen))  # to suit its stoutest link; a joint with none is as large as any
        np.maximum.at(radii, np.concatenate([heads, tails]), np.tile(widths * 0.6, 2))
        radii = np.where(radii > 0, radii, np.inf).clip(max=_JOINT_RADII[1]).clip(min=look.radius)
        radii[skeleton.details] = look.radius
        self._add_joints(skeleton.joints, radii, style, fades)

    def add_cords(self, heads: Ints, tails: Ints, colour: tuple[float, ...], fades: Floats) -> None:
        self._add_lines(self._seen[heads], self._seen[tails], colour, np.maximum(fades[heads], fades[tails]))

    def add_axes(self, joints: Ints) -> None:
        axes, heads = self._frames[joints, :3, :3], self._seen[joints]
        lengths = np.linalg.norm(axes, axis=2, keepdims=True)
        reaches = axes / np.where(lengths > 0, lengths, 1) * self._pixel[joints, None, None] * _AXIS_LENGTH
        for axis, colour in enumerate(_AXIS_COLOURS):
            self._add_lines(heads, heads + reaches[:, axis], (*colour, 1), np.ones((len(joints), 1)))

    def _add_lines(self, starts: Floats, ends: Floats, colour: tuple[float, ...], fades: Floats) -> None:
        lines = {"head": starts / self._unit, "tail": ends / self._unit, "fade": fades}
        draw_shape(self._device, "cord", LINES, 2, {"projection": self._projection, "colour": colour}, lines)

    def _add_links(self, heads: Ints, tails: Ints, widths: Floats, style: dict[str, object], fades: Floats) -> None:
        seen, unit, projection = self._seen, self._unit, self._projection
        order = np.argsort(seen[heads, 2] + seen[tails, 2])
        order = order[widths[order] > 0]
        reach = widths[order] * self._pixel[heads[order]] * np.sqrt(0.5) / unit
        sides = _sides(self._frames, heads[order], tails[order]) * reach[:, None]
        links = {"head": seen[heads[order]] / unit, "tail": seen[tails[order]] / unit, "side": sides}
        links["fade"] = np.maximum(fades[heads[order]], fades[tails[order]])
        draw_shape(self._device, "link", TRIANGLES, 24, {"projection": projection, **style}, links)

    def _add_joints(self, joints: Ints, radii: Floats, style: dict[str, object], fades: Floats) -> None:
        joints = joints[self._clip[joints, 3] > 0]
        joints = joints[np.argsort(self._seen[joints, 2])]
        clip, size = self._clip[joints], self._view.size
        balls = {"centre": (clip[:, :2] / clip[:, 3:] + 1) / 2 * size, "radius": radii[joints, None] * self._scale}
        balls["fade"] = fades[joints]
        draw_shape(self._device, "joint", TRIANGLE_STRIP, 4, {"size": size, **style}, balls)


def _sides(frames: Floats, heads: Ints, tails: Ints) -> Floats:
    """Unit vectors square to each link. They turn with its joint, so that a twist shows."""
    along = frames[tails, 3, :3] - frames[heads, 3, :3]
    along /= np.linalg.norm(along, axis=1, keepdims=True)
    axes = frames[heads, :3, :3]
    sizes = np.linalg.norm(axes, axis=2, keepdims=True)
    axes = np.where(sizes > 0, axes / np.where(sizes > 0, sizes, 1), np.eye(3))
    # The first axis that is well off the link; the eye's own serve a joint that is squashed flat.
    choices = np.cross(along[:, None], np.concatenate([axes, np.broadcast_to(np.eye(3), axes.shape)], axis=1))
    spreads = np.linalg.norm(choices, axis=2)
    chosen = np.arange(len(heads)), (spreads > 0.6).argmax(axis=1)
    sides: Floats = choices[chosen] / spreads[chosen][:, None]
    return sides
