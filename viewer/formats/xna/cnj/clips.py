"""Binary clips, AnimationClip documents and morph weight tracks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from viewer.formats.fields import Fields
from viewer.formats.xna.cnj.documents import Sidecar, check_envelope, read_document
from viewer.model import ModelBuilder, ModelError, Track
from viewer.model.geometry import ArrayLike
from viewer.resources.resolver import Resolver

_IDENTITY = {"translation": (0.0, 0.0, 0.0), "rotation": (0.0, 0.0, 0.0, 1.0), "scale": (1.0, 1.0, 1.0)}
_KEY = np.dtype([("time", "<f8"), *((name, "<f4", (len(value),)) for name, value in _IDENTITY.items())])


class _Stored(NamedTuple):
    duration: float
    tracks: list[tuple[int, ArrayLike]]  # a joint or bone, and its keys
    of_bones: bool = False


def add_clips(
    root: Fields, resolver: Resolver, builder: ModelBuilder, rigs: Sequence[Sequence[int]], bone_count: int
) -> None:
    """`rigs` has the nodes of each copy of the skeleton. With one, every clip drives joints."""
    for number, entry in enumerate(root.children("animations")):
        name = entry.name(f"clip {number}")
        try:
            clip = _read(entry, resolver)
        except ModelError as error:
            builder.report.add("clip-dropped", name, str(error))
            continue
        if not rigs and not clip.of_bones:
            builder.report.add("clip-dropped", name, "it drives joints, but the model has no skeleton")
            continue
        tracks = [track for nodes in rigs or [range(bone_count)] for track in _tracks(clip, nodes)]
        builder.add_clip(name, tracks, duration=clip.duration)


def weight_track(source: Fields, node: int, width: int) -> Track:
    keys = source.children("keys")
    zeros = (0.0,) * width
    times = [key.number("time", 0.0) for key in keys]
    step = source.flag("stepInterpolation")
    if source.flag("cubicSpline") and not step and all(k.raw("inTangent") and k.raw("outTangent") for k in keys):
        rows = [[key.numbers(name, zeros) for name in ("inTangent", "weights", "outTangent")] for key in keys]
        return Track(node, "weights", times, rows, "cubic")
    return Track(node, "weights", times, [key.numbers("weights", zeros) for key in keys], "step" if step else "linear")


def _tracks(clip: _Stored, nodes: Sequence[int]) -> list[Track | ModelError]:
    tracks: list[Track | ModelError] = []
    for index, keys in clip.tracks:
        if not 0 <= index < len(nodes):
            tracks.append(ModelError(f"it drives bone {index}, but there are {len(nodes)}"))
            continue
        times = keys["time"]
        tracks += [Track(nodes[index], name, times, keys[name]) for name in _IDENTITY]
    return tracks


def _read(entry: Fields, resolver: Resolver) -> _Stored:
    name = entry.text("clip")
    if not name.lower().endswith(".cnj"):
        return _binary(Sidecar(resolver, entry, "clip"))
    document = read_document(resolver, name, entry.where)
    check_envelope(document, "AnimationClip", (1,))
    if ("clipFile" in document) == ("tracks" in document):
        raise document.error("expected either clipFile or tracks")
    clip = _binary(Sidecar(resolver, document, "clipFile")) if "clipFile" in document else _written(document)
    return clip._replace(of_bones=document.text("targetSpace", "") == "SceneNode")


def _binary(sidecar: Sidecar) -> _Stored:
    duration = sidecar.value("d")
    tracks = [(sidecar.integer(), sidecar.array(_KEY, sidecar.integer())) for _ in range(sidecar.count(8))]
    return _Stored(duration, tracks)


def _written(document: Fields) -> _Stored:
    if "duration" not in document:
        raise document.error("expected a duration")
    tracks = []
    for track in document.children("tracks"):
        rows = [
            (key.number("time", 0.0), *(key.numbers(name, value) for name, value in _IDENTITY.items()))
            for key in track.children("keys")
        ]
        tracks.append((track.integer("boneIndex"), np.array(rows, _KEY)))
    return _Stored(document.number("duration", 0.0), tracks)
