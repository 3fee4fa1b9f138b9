"""Submodel slots as meshes, nodes and tracks. Each has a mesh for each file and look; clips show one at a time."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from viewer.formats.doomsday.ded.files import ModelFile
from viewer.formats.doomsday.ded.flags import ModelFlag
from viewer.formats.doomsday.ded.looks import Look
from viewer.formats.doomsday.ded.runtime import Figure
from viewer.formats.doomsday.ded.timeline import LONGEST_STATE, TICS_PER_SECOND
from viewer.formats.frames import add_levels, blend_tracks, frame_channels
from viewer.model import ModelBuilder, Primitive, Track, limits

_Guise = tuple[ModelFile, Look]  # one way for the slot to appear


class Meshes:
    """Shares geometry, materials and meshes between slots. A file keeps only the frames that are shown."""

    def __init__(self, builder: ModelBuilder, figures: Sequence[Figure]) -> None:
        self._builder = builder
        self.channels: dict[ModelFile, dict[int, int]] = {}  # by frame
        for draw in (draw for figure in figures for draw in figure.draws.values()):
            channels = self.channels.setdefault(draw.file, {})
            channels.setdefault(draw.frame, len(channels))
        self._geometry = {file: file.model.geometry(list(frames)) for file, frames in self.channels.items()}
        self._materials: dict[Look, int] = {}
        self._meshes: dict[tuple[ModelFile, Look, int], int] = {}
        self._level_count = max((len(file.model.levels) for file in self.channels), default=1)
        add_levels(builder, self._level_count)

    def levels(self, file: ModelFile) -> Sequence[int | None]:
        """The detail levels that need a node each."""
        return range(self._level_count) if len(file.model.levels) > 1 else [None]

    def mesh(self, file: ModelFile, look: Look, level: int | None) -> int:
        if look not in self._materials:
            name = PurePosixPath(look.skin.name if look.skin else file.name).stem
            self._materials[look] = self._builder.add_material(look.material(name))
        own = min(level or 0, len(file.model.levels) - 1)
        if (file, look, own) not in self._meshes:
            primitive = Primitive(self._geometry[file], file.model.levels[own], self._materials[look])
            channels = frame_channels([file.model.frame_names[frame] for frame in self.channels[file]])
            self._meshes[file, look, own] = self._builder.add_mesh(file.name, [primitive], channels)
        return self._meshes[file, look, own]


class Key(NamedTuple):
    time: float
    figure: Figure
    target: Figure  # the figure itself, if there is nothing to blend towards
    blend: float


class _Nodes(NamedTuple):
    """Those of one guise."""

    levels: list[int]
    rest_channel: int


class Slot:
    """`figures` are all that it will show, with the one at rest first."""

    def __init__(
        self,
        builder: ModelBuilder,
        meshes: Meshes,
        index: int,
        figures: Sequence[Figure],
        parent: int,
        only_in: Sequence[int | None] | None,
    ) -> None:
        self._index, self._channels = index, meshes.channels
        rest, resting = figures[0], figures[0].draws.get(index)
        self.node = builder.add_node(f"submodel {index}", parent, translation=rest.offset, scale=rest.scale)
        self._at_rest = (resting.file, resting.looks[0]) if resting else None
        self._nodes: dict[_Guise, _Nodes] = {}
        looks: Counter[ModelFile] = Counter()
        draws = [figure.draws[index] for figure in figures if index in figure.draws]
        for draw, look in ((each, look) for each in draws for look in each.looks):
            if (draw.file, look) in self._nodes:
                continue
            channels = self._channels[draw.file]
            weights = np.arange(len(channels)) == channels[draw.frame]
            looks[draw.file] += 1
            name = draw.file.name + (f", look {looks[draw.file]}" if looks[draw.file] > 1 else "")
            levels = [
                builder.add_node(
                    name + (f", level {level}" if level else ""),
                    self.node,
                    translation=draw.offset,
                    mesh=meshes.mesh(draw.file, look, level),
                    weights=weights.astype(float) if len(channels) > 1 else None,
                    only_in=only_in,
                    level=level,
                    visible=(draw.file, look) == self._at_rest,
                )
                for level in meshes.levels(draw.file)
            ]
            self._nodes[draw.file, look] = _Nodes(levels, channels[draw.frame])

    def tracks(self, keys: Sequence[Key]) -> Iterator[Track]:
        """`keys` come in pairs, for the start and end of each span. A guise has keys only where it shows."""
        keys = [self._own(key) for key in keys]
        times = np.array([key.time for key in keys])
        offsets = [figure.offset + (target.offset - figure.offset) * blend for _, figure, target, blend in keys]
        scales = [figure.scale + (target.scale - figure.scale) * blend for _, figure, target, blend in keys]
        yield Track(self.node, "translation", times, offsets)
        yield Track(self.node, "scale", times, scales)
        yield from self._switches(keys)

        shown: dict[_Guise, list[Key]] = {}
        for key in keys:
            if draw := key.figure.draws.get(self._index):
                for look in dict.fromkeys(draw.looks):
                    shown.setdefault((draw.file, look), []).append(key)
        limits.check("keys", sum(map(len, shown.values())))
        for guise, own in shown.items():
            yield from self._poses(guise, own)

    def _own(self, key: Key) -> Key:
        """A submodel holds its own pose unless the next one is of the same file."""
        own, other = key.figure.draws.get(self._index), key.target.draws.get(self._index)
        if own and other and other.file.model is own.file.model and not own.flags & ModelFlag.NOINTERPOL:
            return key
        return Key(key.time, key.figure, key.figure, 0.0)

    def _poses(self, guise: _Guise, keys: Sequence[Key]) -> Iterator[Track]:
        channels, (nodes, rest_channel) = self._channels[guise[0]], self._nodes[guise]
        times = np.array([key.time for key in keys])
        draws = [(key.figure.draws[self._index], key.target.draws[self._index]) for key in keys]
        frames = np.array([[channels[draw.frame] for draw in (own, target, own)] for own, target in draws])
        frames[0, 2] = rest_channel  # with no weight: a frame that no track names would keep its weight at rest
        weights = np.array([(1 - key.blend, key.blend, 0) for key in keys])
        for node in nodes:
            yield Track(node, "translation", times, [own.offset for own, _ in draws], "step")
            if len(channels) > 1:
                yield from blend_tracks(node, frames, weights, times)

    def _switches(self, keys: Sequence[Key]) -> Iterator[Track]:
        """The visibility of the guise at rest, and of each other that is shown."""
        start, previous = keys[0].time, self._at_rest
        switches: dict[_Guise, list[tuple[float, bool]]] = {}
        for guise, turns in groupby(self._showing(keys), itemgetter(1)):
            time = next(turns)[0]
            for switched, on in ((previous, False), (guise, True)):
                if switched:
                    switches.setdefault(switched, [(start, False)]).append((time, on))
            previous = guise
        for guise, changes in switches.items():
            times, visible = np.array(list(dict(changes).items()), float).T  # of those at one time, the last holds
            yield from (Track(node, "visible", times, visible, "step") for node in self._nodes[guise].levels)

    def _showing(self, keys: Sequence[Key]) -> Iterator[tuple[float, _Guise | None]]:
        """When each guise takes over."""
        for start, end in zip(keys[::2], keys[1::2], strict=True):
            draw = start.figure.draws.get(self._index)
            if draw is None or len(draw.looks) == 1:
                yield start.time, (draw.file, draw.looks[0]) if draw else None
                continue
            step = start.figure.skin_tics / TICS_PER_SECOND
            first = math.floor(start.time / step + 1e-6)
            last = math.ceil(min(end.time, start.time + LONGEST_STATE) / step - 1e-6)
            for turn in range(first, max(last, first + 1)):
                yield min(max(turn * step, start.time), end.time), (draw.file, draw.looks[turn % len(draw.looks)])
