"""Animations as clips."""

from viewer.formats.gltf.accessors import Accessors
from viewer.formats.gltf.document import Document
from viewer.formats.gltf.fields import Fields
from viewer.model import ModelBuilder, Track
from viewer.model.clips import Interpolation

_INTERPOLATIONS: dict[str, Interpolation] = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}
# The accessor type of each node property, whose names are the model's too.
_PATHS = {"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3", "weights": "SCALAR"}


def add_clips(document: Document, accessors: Accessors, nodes: dict[int, int], builder: ModelBuilder) -> None:
    """Add every animation, with its channels for `nodes`: the builder's index for each node of the scene."""
    for index, animation in enumerate(document.table("animations")):
        name = animation.name(f"clip {index}")
        samplers = animation.children("samplers")
        tracks = []
        for channel in animation.children("channels"):
            target = channel.child("target")
            path = target.text("path")
            if path not in _PATHS or "node" not in target:
                builder.report.info("channel-ignored", name, f"a {path!r} channel drives no node property")
            elif (node := nodes.get(document.index(target, "node", "nodes"))) is not None:
                tracks.append(_track(_sampler(channel, samplers), node, path, accessors))
        builder.add_clip(name, tracks)


def _sampler(channel: Fields, samplers: list[Fields]) -> Fields:
    index = channel.integer("sampler")
    if index >= len(samplers):
        raise channel.error(f"refers to sampler {index}, but the animation has {len(samplers)}", "sampler")
    return samplers[index]


def _track(sampler: Fields, node: int, path: str, accessors: Accessors) -> Track:
    interpolation = sampler.choice("interpolation", _INTERPOLATIONS, "LINEAR")
    times = accessors.floats(sampler, "input", "SCALAR", limit="keys")[:, 0]
    values = accessors.floats(
        sampler, "output", _PATHS[path], limit="keys", fractions=path in ("rotation", "weights")
    )
    # Values that do not fit the times are passed on as they are, for the builder to report.
    rows = len(times) * (3 if interpolation == "cubic" else 1)
    if path == "weights" and rows and len(values) % rows == 0:
        values = values.reshape(rows, len(values) // rows)
    if interpolation == "cubic" and len(values) == rows:
        values = values.reshape(len(times), 3, values.shape[1])
    return Track(node, path, times, values, interpolation)
