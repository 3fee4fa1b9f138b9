"""Takes as clips, whose curves are read and baked on first use."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from viewer.formats.fbx import transforms
from viewer.formats.fbx.baking import Baker
from viewer.formats.fbx.curves import TICKS_PER_SECOND
from viewer.formats.fbx.document import Document, Object
from viewer.formats.fbx.takes import Slot, Take, frame_rate, read_takes
from viewer.model import ModelBuilder, ModelError, Report, Track

VISIBILITY = "Visibility"


class Morph(NamedTuple):
    """A morph channel, and the property that drives it in per cent."""

    slot: Slot
    percent: float  # at rest


@dataclass(eq=False)
class Target:
    """A model as animation sees it."""

    model: Object
    node: int
    chain: transforms.Chain
    hidden_with: "Target | None"  # the parent, if hiding that hides this
    morphs: list[Morph] = field(default_factory=list)  # one for each channel of its mesh

    @property
    def shown(self) -> bool:
        """By its own switch, at rest."""
        return self.model.properties.number(VISIBILITY, 1) > 0


def add_clips(document: Document, targets: Sequence[Target], builder: ModelBuilder) -> None:
    """`targets` has parents first."""
    fps = frame_rate(document)
    for take in read_takes(document):
        baker = Baker(take, fps)
        _report_omissions(take, targets, builder.report)
        builder.add_clip(
            take.name,
            partial(_tracks, baker, targets),
            duration=(baker.stop - baker.start) / TICKS_PER_SECOND,
            fps=fps,
            first_frame=round(baker.start / TICKS_PER_SECOND * fps),
            moved_nodes=[target.node for target in targets if _transform_slots(baker, target)],
        )


def _tracks(baker: Baker, targets: Sequence[Target]) -> list[Track | ModelError]:
    baker.read_ahead()
    tracks: list[Track | ModelError] = []
    switches = _switches(baker, targets)
    for target in targets:
        bakers: list[Callable[[], Iterator[Track]]] = [
            partial(_transform_tracks, baker, target),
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


def _transform_tracks(baker: Baker, target: Target) -> Iterator[Track]:
    chain = target.chain
    if not (slots := _transform_slots(baker, target)):
        return
    timeline = baker.timeline(slots)
    animated = {slot.name: baker.sample(slot, chain.rest[slot.name], timeline.ticks, chain.order) for slot in slots}
    for name, values in zip(("translation", "rotation", "scale"), chain.fold(animated), strict=True):
        if values.ndim == 2:
            keys = slice(1 if (values == values[0]).all() else None)
            track = Track(target.node, name, timeline.times[keys], values[keys], authored_times=timeline.authored)
            degrees = animated.get(transforms.ROTATION) if name == "rotation" else None
            yield track if degrees is None else replace(track, authored_degrees=degrees[keys])


def _morph_tracks(baker: Baker, target: Target) -> Iterator[Track]:
    for channel, (slot, percent) in enumerate(target.morphs):
        if slot in baker.slots:
            ticks, times, authored = baker.timeline([slot])
            weights = baker.sample(slot, np.array([percent], np.float64), ticks) / 100
            yield Track(target.node, "weights", times, weights, first_channel=channel, authored_times=authored)


def _switches(baker: Baker, targets: Sequence[Target]) -> dict[Target | None, list[Slot] | None]:
    """For each target, the animated visibilities that must all be on; None if a still one is off."""
    switches: dict[Target | None, list[Slot] | None] = {None: []}
    for target in targets:
        above, own = switches[target.hidden_with], Slot(target.model, VISIBILITY)
        if above is not None and own in baker.slots:
            switches[target] = [*above, own]
        else:
            switches[target] = above if target.shown else None
    return switches


def _visibility_tracks(baker: Baker, target: Target, switches: list[Slot] | None) -> Iterator[Track]:
    if switches and target.model.sources("Geometry"):
        ticks, times, authored = baker.timeline(switches)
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
                report.info("channel-ignored", where, "this animated property is not shown")
            elif channel.extrapolates:
                report.info("extrapolation-ignored", where, "the curve goes on past its keys; here its end keys hold")
