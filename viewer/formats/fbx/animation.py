"""Takes as clips, whose curves are read and baked on first use."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from viewer.formats.fbx import transforms
from viewer.formats.fbx.baking import Baker
from viewer.formats.fbx.curves import TICKS_PER_SECOND
from viewer.formats.fbx.document import Document
from viewer.formats.fbx.takes import Slot, Take, frame_rate, read_takes
from viewer.formats.fbx.targets import VISIBILITY, Extent, Target
from viewer.maths import Floats, quaternions
from viewer.model import ModelBuilder, ModelError, Report, Track
from viewer.model.report import Finding, Place

# Of the model's size, for each track: the errors of a chain of bones add up, and should stay within 0.1%.
_TOLERANCE = 3e-4


def add_clips(document: Document, targets: Sequence[Target], builder: ModelBuilder) -> None:
    """`targets` has parents first."""
    fps = frame_rate(document)
    takes, extent = read_takes(document), Extent(targets)
    bakers = [Baker(take, fps) for take in takes]

    def tracks(baker: Baker) -> list[Track | ModelError | Finding]:
        return [*_tracks(baker, targets, extent), *_unreached_keys(baker, bakers, targets)]

    for take, baker in zip(takes, bakers, strict=True):
        _report_omissions(take, targets, builder.report)
        builder.add_clip(
            take.name,
            partial(tracks, baker),
            duration=(baker.stop - baker.start) / TICKS_PER_SECOND,
            fps=fps,
            first_frame=round(baker.start / TICKS_PER_SECOND * fps),
            moved_nodes=[target.node for target in targets if _transform_slots(baker, target)],
        )


def _tracks(baker: Baker, targets: Sequence[Target], extent: Extent) -> list[Track | ModelError]:
    baker.read_ahead()
    tracks: list[Track | ModelError] = []
    switches = _switches(baker, targets)
    for target in targets:
        bakers: list[Callable[[], Iterator[Track]]] = [
            partial(_transform_tracks, baker, target, extent),
            partial(_morph_tracks, baker, target),
            partial(_visibility_tracks, baker, target, switches[target]),
        ]
        for bake in bakers:
            try:
                tracks.extend(bake())
            except ModelError as error:
                tracks.append(ModelError(str(error), where=target.model.where))
    return tracks


def _transform_slots(baker: Baker, target: Target) -> list[Slot]:
    return [slot for name in transforms.PROPERTIES if (slot := Slot(target.model, name)) in baker.slots]


def _transform_tracks(baker: Baker, target: Target, extent: Extent) -> Iterator[Track]:
    chain = target.chain
    if not (slots := _transform_slots(baker, target)):
        return
    moving = [slot for slot in slots if baker.moves(slot)]

    def sample(slot: Slot, ticks: Floats) -> Floats:
        return baker.sample(slot, chain.rest[slot.name], ticks, chain.order)

    # Exporters key whole transforms, though most bones only turn. What stands still is sampled once.
    still = {slot.name: sample(slot, np.array([baker.start], np.float64))[0] for slot in slots if slot not in moving}

    def straying(ends: Floats, probes: Floats, along: Floats) -> Floats:
        ticks = np.concatenate([ends, probes])
        translation, rotation, scale = chain.fold(still | {slot.name: sample(slot, ticks.ravel()) for slot in moving})
        errors, shape = np.zeros(ends.shape[1]), (*ticks.shape, -1)
        if translation.ndim == 2:
            errors += _off_line(translation.reshape(shape), along) * extent.unit(target.parent)
        if rotation.ndim == 2:
            errors += _off_arc(rotation.reshape(shape), along) * extent.reach(target)
        if scale.ndim == 2:
            size = np.abs(scale.reshape(shape)).max(axis=2).min(axis=0)
            size = size.clip(max(np.abs(chain.rest[transforms.SCALING]).max(), 1e-9))
            errors += _off_line(scale.reshape(shape), along) / size * extent.reach(target)
        return errors / (_TOLERANCE * extent.size)

    timeline = baker.refined(baker.timeline(slots), straying)
    animated = {name: values[None] for name, values in still.items()}
    animated |= {slot.name: sample(slot, timeline.ticks) for slot in moving}
    for name, values in zip(("translation", "rotation", "scale"), chain.fold(animated), strict=True):
        if values.ndim == 2:
            keys = slice(1 if (values == values[0]).all() else None)
            track = Track(target.node, name, timeline.times[keys], values[keys], authored_times=timeline.authored)
            degrees = animated.get(transforms.ROTATION) if name == "rotation" else None
            if degrees is not None:
                track = replace(track, authored_degrees=np.broadcast_to(degrees, (len(values), 3))[keys])
            yield track


def _morph_tracks(baker: Baker, target: Target) -> Iterator[Track]:
    for channel, (slot, percent) in enumerate(target.morphs):
        if slot in baker.slots:
            sample = partial(baker.sample, slot, np.array([percent], np.float64))
            ticks, times, authored, _ = baker.refined(baker.timeline([slot]), partial(_weight_straying, sample))
            weights = sample(ticks) / 100
            yield Track(target.node, "weights", times, weights, first_channel=channel, authored_times=authored)


def _weight_straying(percent: Callable[[Floats], Floats], ends: Floats, probes: Floats, along: Floats) -> Floats:
    ticks = np.concatenate([ends, probes])
    return _off_line(percent(ticks.ravel()).reshape(*ticks.shape, 1), along) / (100 * _TOLERANCE)


def _off_line(values: Floats, along: Floats) -> Floats:
    """How far the probes are from the line between the ends. `values` is (2 ends + probes, gaps, width)."""
    distances: Floats = np.linalg.norm(values[2:] - values[0] - along * (values[1] - values[0]), axis=-1).max(axis=0)
    return distances


def _off_arc(rotations: Floats, along: Floats) -> Floats:
    """As `_off_line`, for quaternions, in radians."""
    blend = quaternions.slerp(rotations[0], rotations[1], along)
    cosines = (np.vecdot(blend, rotations[2:]) ** 2 / np.vecdot(blend, blend)).min(axis=0)
    radians: Floats = 2 * np.sqrt(np.maximum(1 - cosines, 0))
    return radians


def _switches(baker: Baker, targets: Sequence[Target]) -> dict[Target | None, list[Slot] | None]:
    """For each target, the animated visibilities that must all be on; None if a still one is off."""
    switches: dict[Target | None, list[Slot] | None] = {None: []}
    for target in targets:
        above, own = switches[target.hidden_with], Slot(target.model, VISIBILITY)
        if above is not None and own in baker.slots and not target.is_level:
            switches[target] = [*above, own]
        else:
            switches[target] = above if target.shown else None
    return switches


def _visibility_tracks(baker: Baker, target: Target, switches: list[Slot] | None) -> Iterator[Track]:
    if switches and target.model.sources("Geometry"):
        ticks, times, authored, _ = baker.timeline(switches)
        rests = (np.array([slot.object.properties.number(VISIBILITY, 1)]) for slot in switches)
        shown = np.all(
            [baker.sample(slot, rest, ticks) > 0 for slot, rest in zip(switches, rests, strict=True)], axis=0
        )
        yield Track(target.node, "visible", times, shown.astype(np.float64), "step", authored_times=authored)


def _report_omissions(take: Take, targets: Sequence[Target], report: Report) -> None:
    morphs = {morph.slot for target in targets for morph in target.morphs}
    # Blender repeats each blend shape's curve on a property of the geometry.
    morphs |= {
        Slot(geometry, morph.slot.object.name)
        for target in targets
        for morph in target.morphs
        for geometry in target.model.sources("Geometry")
    }
    for layer in take.layers:
        for slot, channel in layer.channels.items():
            where = f"{take.name}, {slot.object.name} {slot.name}"
            followed = slot.object.type == "Model" and slot.name in (*transforms.PROPERTIES, VISIBILITY)
            if channel.records and not followed and slot not in morphs:
                report.add("channel-ignored", where, "this animated property is not shown")


def _unreached_keys(baker: Baker, bakers: Sequence[Baker], targets: Sequence[Target]) -> Iterator[Finding]:
    slots = [Slot(target.model, name) for target in targets for name in (*transforms.PROPERTIES, VISIBILITY)]
    slots += [morph.slot for target in targets for morph in target.morphs]
    if len(times := baker.unreached_keys((slot for slot in slots if slot in baker.slots), bakers)):
        start, stop = baker.start / TICKS_PER_SECOND, baker.stop / TICKS_PER_SECOND
        keys = f"{min(times[0], start):.4g} to {max(times[-1], stop):.4g} s"
        message = f"its keys run from {keys}, but the take plays only {start:.4g} to {stop:.4g} s"
        yield Finding.at("keys-outside-clip", [Place(baker.name, message)])
