"""Blend shapes: channels, their in-betweens, and the offsets of each shape."""

from typing import NamedTuple

import numpy as np

from viewer.formats.fbx.document import Object
from viewer.formats.fbx.layers import rows
from viewer.formats.fbx.records import Record
from viewer.maths import Floats, Ints
from viewer.maths.arrays import concatenated_ranges
from viewer.model import ModelError, MorphChannel, MorphTarget


class Shape(NamedTuple):
    record: Record
    stop: float = 1.0  # the channel's weight at which it is whole
    mask: "Floats | None" = None  # scales each of its offsets


class Channel(NamedTuple):
    name: str
    owner: Object  # its `property` is the weight in percent, which curves drive
    property: str
    percent: float  # at rest
    shapes: list[Shape]  # by rising stops

    def lowered(self) -> MorphChannel:
        return MorphChannel(self.name, self.percent / 100, stops=tuple(shape.stop for shape in self.shapes))


def read_channels(geometry: Object, model: Object) -> list[Channel]:
    channels = []
    # Up to version 7.1 the shapes are inside the geometry, and each weight is a property named after its shape:
    # the model's in version 6, and the geometry's after it.
    for shape in geometry.record.all("Shape"):
        name = str(shape.values[0]) if shape.values else ""
        owner = geometry if _holds(geometry, name) else model
        channels.append(Channel(name, owner, name, owner.properties.number(name), [Shape(shape)]))
    for deformer in geometry.sources("Deformer", "BlendShape"):
        for channel in deformer.sources("Deformer", "BlendShapeChannel"):
            if records := [shape.record for shape in channel.sources("Geometry", "Shape")]:
                percent = channel.record.number("DeformPercent")
                if "DeformPercent" in channel.properties.own:
                    percent = channel.properties.number("DeformPercent")
                shapes = _shapes(records, channel.record.floats("FullWeights"))
                name = channel.name.removeprefix(f"{deformer.name}.")  # Maya says "blendShape1.smile"
                channels.append(Channel(name, channel, "DeformPercent", percent, shapes))
    return channels


def _holds(geometry: Object, name: str) -> bool:
    """Whether it has a weight of that name. In version 6 an instance has its own, though it shares a geometry."""
    driven = any(link.property == name for link in geometry.incoming)
    return geometry.record.name == "Geometry" and (driven or name in geometry.properties)


def _shapes(records: list[Record], full_weights: Floats) -> list[Shape]:
    # Blender has no in-betweens. It keeps the shape key's vertex group here: a percentage for each vertex.
    if len(records) == 1 and len(full_weights) > 1:
        return [Shape(records[0], mask=full_weights / 100)]
    if len(full_weights) != len(records) or not full_weights.any():
        full_weights = np.linspace(0, 100, len(records) + 1)[1:]
    return sorted(map(Shape, records, (full_weights / 100).tolist()), key=lambda shape: shape.stop)


def read_target(shape: Shape, starts: Ints, linear: Floats, normal_matrix: Floats) -> MorphTarget:
    """The vertices made from point p run from `starts[p]` to `starts[p + 1]`."""
    record = shape.record
    points, offsets, normals = record.ints("Indexes"), rows(record, "Vertices", 3), rows(record, "Normals", 3)
    if len(points) != len(offsets):
        raise ModelError(f"it has {len(offsets)} offsets for {len(points)} vertices")
    if len(points) and not 0 <= points.min() <= points.max() < len(starts) - 1:
        raise ModelError(f"it moves a vertex that is not among the {len(starts) - 1}")
    points, row = np.unique(points, return_index=True)
    counts = starts[points + 1] - starts[points]
    vertices = concatenated_ranges(starts[points], counts)
    row = row.repeat(counts)
    mask = shape.mask[row, None] if shape.mask is not None and len(shape.mask) == len(offsets) else 1.0
    turned = (normals[row] * mask) @ normal_matrix if len(normals) == len(offsets) and normals.any() else None
    return MorphTarget((offsets[row] * mask) @ linear, turned, vertices=vertices)
