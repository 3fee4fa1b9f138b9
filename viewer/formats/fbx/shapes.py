"""Blend shapes: channels, their in-betweens, and the offsets of each shape."""

from typing import NamedTuple

import numpy as np

from viewer.formats.fbx.document import Object
from viewer.formats.fbx.layers import rows
from viewer.formats.fbx.records import Record
from viewer.maths import Floats, Ints
from viewer.model import ModelError, MorphChannel, MorphTarget


class Channel(NamedTuple):
    name: str
    owner: Object  # its `property` is the weight in percent, which curves drive
    property: str
    percent: float  # at rest
    shapes: list[tuple[float, Record]]  # each with the percentage at which it is whole, rising

    def lowered(self) -> MorphChannel:
        return MorphChannel(self.name, self.percent / 100, stops=tuple(full / 100 for full, _ in self.shapes))


def read_channels(geometry: Object, model: Object) -> list[Channel]:
    channels = []
    # Version 6 keeps the shapes inside the geometry, and each weight in a property of the model named after it.
    for shape in geometry.record.all("Shape"):
        name = str(shape.values[0]) if shape.values else ""
        channels.append(Channel(name, model, name, model.properties.number(name), [(100.0, shape)]))
    for deformer in geometry.sources("Deformer", "BlendShape"):
        for channel in deformer.sources("Deformer", "BlendShapeChannel"):
            if shapes := [shape.record for shape in channel.sources("Geometry", "Shape")]:
                percent = channel.record.number("DeformPercent")
                if "DeformPercent" in channel.properties.own:
                    percent = channel.properties.number("DeformPercent")
                stops = sorted(zip(_full_weights(channel, len(shapes)), shapes, strict=True), key=lambda stop: stop[0])
                name = channel.name.removeprefix(f"{deformer.name}.")  # Maya says "blendShape1.smile"
                channels.append(Channel(name, channel, "DeformPercent", percent, stops))
    return channels


def _full_weights(channel: Object, count: int) -> list[float]:
    # Blender writes a number for each vertex of the shape here instead.
    given = channel.record.floats("FullWeights")
    full: list[float] = (given if len(given) == count and given.any() else np.linspace(0, 100, count + 1)[1:]).tolist()
    return full


def read_target(shape: Record, starts: Ints, linear: Floats, normal_matrix: Floats) -> MorphTarget:
    """The vertices made from point p run from `starts[p]` to `starts[p + 1]`."""
    points, offsets, normals = shape.ints("Indexes"), rows(shape, "Vertices", 3), rows(shape, "Normals", 3)
    if len(points) != len(offsets):
        raise ModelError(f"it has {len(offsets)} offsets for {len(points)} vertices")
    if len(points) and not 0 <= points.min() <= points.max() < len(starts) - 1:
        raise ModelError(f"it moves a vertex that is not among the {len(starts) - 1}")
    points, row = np.unique(points, return_index=True)
    counts = starts[points + 1] - starts[points]
    vertices = np.repeat(starts[points] - (counts.cumsum() - counts), counts) + np.arange(counts.sum())
    row = row.repeat(counts)
    turned = normals[row] @ normal_matrix if len(normals) == len(offsets) and normals.any() else None
    return MorphTarget(offsets[row] @ linear, turned, vertices=vertices)
