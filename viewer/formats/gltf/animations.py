"""Animations as clips. A damaged channel costs a finding, not its clip."""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from viewer.formats.fields import Fields
from viewer.formats.gltf import notes
from viewer.formats.gltf.accessors import Accessors
from viewer.formats.gltf.document import Document
from viewer.formats.gltf.targets import Driven, Targets, describe
from viewer.maths import Floats
from viewer.model import ModelBuilder, ModelError, Report, Track
from viewer.model.clips import Interpolation
from viewer.model.validation.clips import LONGEST_SECONDS

_INTERPOLATIONS: dict[str, Interpolation] = {"STEP": "step", "LINEAR": "linear", "CUBICSPLINE": "cubic"}

# In a file with many clips, reading them takes longer than everything else. The clips that end past this
# many channels are read when first wanted; a small file has its whole report at once.
_CHANNELS_READ_AT_LOAD = 256


class _Channel(NamedTuple):
    driven: Driven
    sampler: Fields
    times: Floats


class Unplayed(NamedTuple):
    """A channel that drives nothing in the model."""

    animation: int
    name: str  # the animation's
    target: dict[str, Any]
    sampler: dict[str, Any]
    elsewhere: bool  # what it drives is outside the scene


def add_clips(document: Document, accessors: Accessors, targets: Targets, builder: ModelBuilder) -> list[Unplayed]:
    """Add every animation, with those of its channels that drive something in the scene. Returns the others."""
    total = 0
    unplayed: list[Unplayed] = []
    for index, animation in enumerate(document.table("animations")):
        name = animation.name(f"clip {index}")
        channels, others = _channels(name, animation, accessors, targets, builder.report)
        unplayed += [Unplayed(index, name, *other) for other in others]
        total += len(channels)
        tracks = partial(_tracks, channels, accessors, targets)
        options = notes.clip_options(animation)
        if total > _CHANNELS_READ_AT_LOAD and (duration := _duration(channels)) is not None:
            added = builder.add_clip(name, tracks, duration=duration, **options)
        else:
            added = builder.add_clip(name, tracks(), **options)
        if notes.is_default(animation):
            builder.default_clip = added
    return unplayed


def _channels(
    name: str, animation: Fields, accessors: Accessors, targets: Targets, report: Report
) -> tuple[list[_Channel], list[tuple[dict[str, Any], dict[str, Any], bool]]]:
    """Those that are played, and the last three fields of an `Unplayed` for each of the others."""
    samplers = animation.children("samplers")
    timelines: dict[int, Floats] = {}  # one array for each accessor, so that the builder checks it once
    channels, others = [], []
    for number, channel in enumerate(animation.children("channels")):
        try:
            target = channel.child("target")
            driven = targets.resolve(target)
            if driven is None:
                report.add("channel-ignored", name, f"{describe(target)!r} is not something that can be played")
            if not driven:
                with suppress(ModelError):  # it is not played, so its damage is no fault of the model's
                    others.append((target.values, _sampler(channel, samplers).values, driven is not None))
            else:
                sampler = _sampler(channel, samplers)
                source = sampler.integer("input")
                if source not in timelines:
                    timelines[source] = accessors.floats(sampler, "input", "SCALAR", limit="keys")[:, 0]
                channels += [_Channel(each, sampler, timelines[source]) for each in driven]
        except ModelError as error:
            report.add("track-dropped", f"{name}, channel {number}", str(error))
    return channels, others


def _sampler(channel: Fields, samplers: list[Fields]) -> Fields:
    index = channel.integer("sampler")
    if index >= len(samplers):
        raise channel.error(f"refers to sampler {index}, but the animation has {len(samplers)}", "sampler")
    return samplers[index]


def _duration(channels: list[_Channel]) -> float | None:
    """The last key's time, or None if the times need the builder's repair, or start before 0."""
    timelines = {id(channel.times): channel.times for channel in channels}
    if any(len(times) and not times.min() >= 0 for times in timelines.values()):
        return None
    ends = [float(times.max(initial=0)) for times in timelines.values()]
    return max(ends, default=0.0) if all(end <= LONGEST_SECONDS for end in ends) else None


def _tracks(channels: list[_Channel], accessors: Accessors, targets: Targets) -> list[Track | ModelError]:
    tracks: list[Track | ModelError] = []
    for channel in channels:
        try:
            tracks.append(_track(channel, accessors))
        except ModelError as error:
            tracks.append(error)
    return targets.with_inherited(tracks)


def _track(channel: _Channel, accessors: Accessors) -> Track:
    (owner, item, (name, kind, first_channel)), sampler, times = channel
    interpolation = sampler.choice("interpolation", _INTERPOLATIONS, "LINEAR")
    values = accessors.floats(sampler, "output", kind, limit="keys", fractions=name in ("rotation", "weights"))
    # Values that do not fit the times are passed on as they are, for the builder to report.
    rows = len(times) * (3 if interpolation == "cubic" else 1)
    if name == "weights" and rows and len(values) % rows == 0:
        values = values.reshape(rows, len(values) // rows)
    if interpolation == "cubic" and len(values) == rows:
        values = values.reshape(len(times), 3, values.shape[1])
    return Track(item, name, times, values, interpolation, owner, first_channel)
