"""The skeleton, drawn over everything: a ball at each joint and an octahedron to each of its children."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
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

# The columns of a drawing's table of nodes. The first `_ENDS` are all that the end of a line needs.
_PLACE, _FADE, _ENDS, _AXES, _SIZE = slice(0, 3), slice(3, 4), 4, slice(4, 13), 13
_ONES = np.ones(3)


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
        if selection and self.opacity > 0 and len(skeleton.joints):
            drawing.fade(_fades(frames[:, 3, :3], skeleton.joints, selection))
        if self.as_lines:
            drawing.add_cords(skeleton.heads, skeleton.tails, (*PLAIN, self.opacity))
        elif self.opacity > 0:
            drawing.add(skeleton, _Look((*PLAIN, self.opacity)))
        drawing.fade(1.0)
        if self.axes:
            drawing.add_axes(skeleton.joints)
        marks = {} if self.hovered is None else {self.hovered: HOVERED}
        for node, colour in (marks | dict.fromkeys(selection, SELECTED)).items():
            drawing.add(skeleton.only(node), _marked(colour))


def _fades(places: Floats, joints: Ints, selection: list[int]) -> Floats:
    """Each node's share of the opacity, which is whole near the selection."""
    spread = places.take(joints, 0)
    size = 2 * _lengths(spread - spread.sum(axis=0) / len(spread)).max() or 1.0
    distances = reduce(np.minimum, (_lengths(places - places[node]) for node in selection))
    fades: Floats = np.interp(distances / size, _FADING, (1.0, _FAINTEST))
    return fades


def _lengths(vectors: Floats) -> Floats:
    lengths: Floats = np.sqrt((vectors * vectors) @ _ONES)
    return lengths


class _Drawing:
    """`frames` are the nodes' matrices in eye space. There is no depth test, so far shapes go first."""

    def __init__(self, device: RenderDevice, view: View, frames: Floats, scale: float) -> None:
        self._device, self._view, self._scale = device, view, scale
        # Lengths are in units of the far distance, which keeps the shaders' numbers in range at any scale of model.
        projection = view.projection * (view.far if view.orthographic else 1)
        projection[3] /= view.far
        self._uniforms = {"projection": projection.astype(np.float32).tobytes()}
        self._nodes = nodes = np.empty((len(frames), _SIZE + 1))
        nodes[:, _PLACE], nodes[:, _FADE] = frames[:, 3, :3] / view.far, 1.0
        nodes[:, _AXES] = frames[:, :3, :3].reshape(-1, 9)
        depths = nodes[:, _PLACE] @ projection[:3, 3] + projection[3, 3]
        margin = 0 if view.orthographic else view.near * 1e-3 / view.far
        self._pixel = (np.abs(depths) + margin) * (2 * scale / (view.size[1] * abs(projection[1, 1])))  # at each node

    def fade(self, shares: "Floats | float") -> None:
        self._nodes[:, _FADE.start] = shares

    def add(self, skeleton: Skeleton, look: _Look) -> None:
        style = {**self._uniforms, "colour": look.colour, "thickness": look.outline * self._scale}
        widths = self._add_links(skeleton, look, style) if len(skeleton.heads) else np.empty(0)
        balls = self._nodes.take(skeleton.joints, 0)
        if look.radius >= _JOINT_RADII[1]:
            balls[:, _SIZE] = look.radius * self._scale
        else:
            balls[:, _SIZE] = np.maximum(self._radii(skeleton, widths), look.radius) * self._scale
        balls = balls.take(balls[:, 2].argsort(), 0)
        instances = {"centre": balls[:, _PLACE], "fade": balls[:, _FADE], "radius": balls[:, _SIZE:]}
        draw_shape(self._device, "joint", TRIANGLE_STRIP, 4, {**style, "size": self._view.size}, instances)

    def _radii(self, skeleton: Skeleton, widths: Floats) -> Floats:
        """Of the joints: each suits its stoutest link, and one with none is as large as any."""
        radii, wanted = np.zeros(len(self._nodes)), np.minimum(widths * 0.6, _JOINT_RADII[1])
        np.maximum.at(radii, skeleton.heads, wanted)
        np.maximum.at(radii, skeleton.tails, wanted)
        radii[radii == 0] = _JOINT_RADII[1]
        radii[skeleton.details] = 0
        return radii.take(skeleton.joints)

    def add_cords(self, heads: Ints, tails: Ints, colour: tuple[float, ...]) -> None:
        self._add_lines(self._nodes[heads, :_ENDS], self._nodes[tails, :_ENDS], colour)

    def add_axes(self, joints: Ints) -> None:
        heads = self._nodes[joints]
        axes = heads[:, _AXES].reshape(-1, 3, 3)
        lengths = _lengths(axes)[..., None]
        reaches = axes / np.where(lengths > 0, lengths, 1) * self._pixel[joints, None, None] * _AXIS_LENGTH
        for axis, colour in enumerate(_AXIS_COLOURS):
            tails = heads[:, :_ENDS].copy()
            tails[:, _PLACE] += reaches[:, axis]
            self._add_lines(heads[:, :_ENDS], tails, (*colour, 1))

    def _add_lines(self, heads: Floats, tails: Floats, colour: tuple[float, ...]) -> None:
        uniforms = {**self._uniforms, "colour": colour}
        draw_shape(self._device, "cord", LINES, 2, uniforms, {"head": heads, "tail": tails})

    def _add_links(self, skeleton: Skeleton, look: _Look, style: Mapping[str, object]) -> Floats:
        """Returns their widths."""
        heads, tails = self._nodes.take(skeleton.heads, 0), self._nodes[:, :_ENDS].take(skeleton.tails, 0)
        self._add_lines(heads[:, :_ENDS], tails, look.colour)
        pixel = self._pixel.take(skeleton.heads)
        lengths = _lengths(tails[:, _PLACE] - heads[:, _PLACE]) / pixel
        widths: Floats = np.maximum(lengths * _WIDTH, np.minimum(lengths * _STUBBIEST, look.width))
        widths = np.minimum(np.maximum(widths, _WIDTHS[0]), _WIDTHS[1])
        widths[skeleton.tethers | (lengths < _SHORTEST)] = 0
        heads[:, _SIZE] = widths * pixel * math.sqrt(0.5)
        order = (heads[:, 2] + tails[:, 2]).argsort()
        order = order[widths.take(order) > 0]
        heads, tails = heads.take(order, 0), tails.take(order, 0)
        links = {"head": heads[:, :_ENDS], "axes": heads[:, _AXES], "reach": heads[:, _SIZE:], "tail": tails}
        draw_shape(self._device, "link", TRIANGLES, 24, style, links)
        return widths
