"""Lowering an actor's states to nodes, variants and clips. Nothing reads a definition after this."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from viewer.formats.doomsday.ded.captions import caption_of, report_unshown
from viewer.formats.doomsday.ded.clock import spin_track, whole_cycles
from viewer.formats.doomsday.ded.files import PackFiles
from viewer.formats.doomsday.ded.records import Definitions, ModelDefinition
from viewer.formats.doomsday.ded.runtime import Figure, Figures
from viewer.formats.doomsday.ded.slots import Key, Meshes, Slot
from viewer.formats.doomsday.ded.states import State, first_definition, runs_of
from viewer.formats.doomsday.ded.timeline import TICS_PER_SECOND, Timed, Timeline
from viewer.model import ModelBuilder, ModelError, Track
from viewer.model.clips import Event


class _Object(NamedTuple):
    """One way in which the game can show the actor. Each has nodes of its own, and all but the first are variants."""

    selector: int
    number: int  # its id, colour and skin selector


class ActorLowering:
    def __init__(
        self, builder: ModelBuilder, definitions: Definitions, files: PackFiles, states: Sequence[State]
    ) -> None:
        self._builder, self._definitions, self._states = builder, definitions, states
        self._flags = definitions.header.common_flags
        self._figures = Figures(files, self._flags, builder.report)
        self._slots: dict[_Object, list[Slot]] = {}
        self._variants: dict[_Object, int | None] = {}

    def lower(self) -> None:
        objects = self._objects()
        shown = {thing: self._shown_by(thing) for thing in objects}
        figures = [figure for own in shown.values() for figure in own]
        if not any(figure.draws for figure in figures):
            raise self._nothing_to_show()
        models = (model for state in self._states for model in state.definitions)
        report_unshown(models, self._definitions.header, self._builder.report)
        meshes = Meshes(self._builder, figures)
        root = self._builder.add_node(self._builder.name)
        for thing, own in shown.items():
            name = f"skin {thing.number}" if thing.number else f"selector {thing.selector}"
            variant = self._variants[thing] = None if thing == objects[0] else self._builder.add_variant(name)
            parent, only_in = (self._builder.add_node(name, root), [variant]) if len(objects) > 1 else (root, None)
            indices = sorted({index for figure in own for index in figure.draws})
            self._slots[thing] = [Slot(self._builder, meshes, index, own, parent, only_in) for index in indices]
        self._add_clips(objects[0])

    def _objects(self) -> list[_Object]:
        selectors = sorted({selector for state in self._states for selector in state.marks})
        for state in self._states:
            for model in state.definitions:
                self._figures.of(model, 0)
        numbered = [_Object(selectors[0], number) for number in sorted(self._figures.numbers - {0})]
        return [*(_Object(selector, 0) for selector in selectors), *numbered]

    def _shown_by(self, thing: _Object) -> list[Figure]:
        """In the order of definition, so the first is the rest pose. Then come other actors' that it blends towards."""
        timeline = Timeline(thing.selector, self._flags)
        models = sorted((model for state in self._states for model in state.chain(thing.selector)), key=_ordinal)
        spans = timeline.spans([(state, 1.0) for state in self._states])
        known = set(map(_ordinal, models))
        models += [span.target for span in spans if span.target and span.target.ordinal not in known]
        return [self._figures.of(model, thing.number) for model in models]

    def _nothing_to_show(self) -> ModelError:
        for finding in self._builder.report.findings:
            if finding.code.startswith("submodel-"):
                advice = ", or list the records with `rigscope report --definitions`"
                message = f"no model file can be shown: {finding.message}{advice}"
                return ModelError(message, where=finding.where, remedy=finding.remedy)
        where = str(first_definition(self._states).source)
        return ModelError("no Model definition names a file; add one in a Sub block", where=where)

    def _add_clips(self, default: _Object) -> None:
        timeline = Timeline(default.selector, self._flags)
        runs = runs_of(self._states)
        for run in runs:
            self._add_clip(run[0].name, timeline.timed(run), spinning=False)
        for run in runs:
            for timed in whole_cycles(run, timeline, self._figures_in):
                self._add_clip(f"{timed[0][0].name} (clock)", timed, spinning=True)

    def _figures_in(self, state: State) -> list[Figure]:
        """Those of every variant."""
        return [self._figures.of(model, thing.number) for thing in self._slots for model in state.chain(thing.selector)]

    def _add_clip(self, name: str, timed: Timed, *, spinning: bool) -> None:
        keys, captions = {}, []
        for thing, variant in self._variants.items():
            spans = Timeline(thing.selector, self._flags).spans(timed)
            figure = partial(self._figures.of, number=thing.number)
            keys[thing] = [
                Key(time, figure(span.current), figure(span.target or span.current), blend)
                for span in spans
                for time, blend in zip((span.start, span.end), span.blends, strict=True)
            ]
            changes = (span for at, span in enumerate(spans) if not at or span.current is not spans[at - 1].current)
            captions += [caption_of(span, self._definitions, variant) for span in changes]
        starts = np.cumsum([0.0, *(seconds for _, seconds in timed)]).tolist()
        events = [Event(start, state.name) for start, (state, _) in zip(starts, timed, strict=False)]
        tracks = partial(_tracks, [(self._slots[thing], own) for thing, own in keys.items()], spinning)
        self._builder.add_clip(name, tracks, duration=starts[-1], fps=TICS_PER_SECOND, events=events, captions=captions)


def _ordinal(model: ModelDefinition) -> int:
    return model.ordinal


def _tracks(objects: list[tuple[list[Slot], list[Key]]], spinning: bool) -> list[Track]:
    tracks: list[Track] = []
    for slots, keys in objects:
        for slot in slots if keys else ():
            tracks += slot.tracks(keys)
            if spinning and any(key.figure.spins for key in keys):
                tracks.append(spin_track(slot.node, keys))
    return tracks
