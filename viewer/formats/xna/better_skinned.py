"""The `ModelExtra` tag of the Better Skinned sample, whose joints and clips refer to the model's own bones."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from viewer.formats.xna.stream import Reader, Stream, TypeName
from viewer.model import ModelBuilder, Track, limits

_KEY = np.dtype([("time", "<f8"), ("rotation", "<f4", 4), ("translation", "<f4", 3)])


class BoneClip(NamedTuple):
    name: str
    duration: float  # seconds
    keys: list[tuple[str, Any]]  # a bone's name, and its rows of `_KEY`


class ModelExtra(NamedTuple):
    joints: list[int]  # the bone that each blend index means
    clips: list[BoneClip]


def _model_extra(stream: Stream, _: TypeName) -> ModelExtra:
    """Its clips' reader has the same name as the Skinned Model Sample's, so they are read here."""
    joints = stream.object(np.ndarray, "a list of joints")
    if joints is not None and (joints.ndim != 1 or joints.dtype.kind != "i"):
        raise stream.error("expected a list of joints; the game has its own layout for ModelExtra")
    count = stream.count() if stream.type() else 0
    clips = [_clip(stream) for _ in range(count) if stream.type()]
    return ModelExtra([] if joints is None else joints.tolist(), clips)


def _clip(stream: Stream) -> BoneClip:
    name, duration = stream.string(), stream.value("d")
    keys = [(stream.string(), stream.array(_KEY, stream.count())) for _ in range(stream.count(5))]
    limits.check("keys", sum(len(rows) for _, rows in keys))
    return BoneClip(name, duration, keys)


def add_clips(extra: ModelExtra, bone_names: Sequence[str], builder: ModelBuilder) -> None:
    """Keys are blended, and each bone keeps its scale. Of two bones with one name, the first is meant."""
    nodes = {name: index for index, name in reversed(list(enumerate(bone_names)))}
    for clip in extra.clips:
        keyed = {name: rows for name, rows in clip.keys if len(rows)}
        for name in keyed:
            if name not in nodes:
                builder.report.add("track-dropped", clip.name, f"the model has no bone named {name!r}")
        tracks = [
            Track(nodes[name], channel, rows["time"], rows[channel], "linear")
            for name, rows in keyed.items()
            if name in nodes
            for channel in ("translation", "rotation")
        ]
        if tracks:  # the sample writes an empty clip for a model that has none
            builder.add_clip(clip.name, tracks, duration=clip.duration)


READERS: dict[str, Reader] = {"ModelExtra": _model_extra}
