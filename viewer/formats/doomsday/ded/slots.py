"""The nodes and tracks of one submodel slot. It has a mesh for each file and look, and clips show one at a time."""

import math
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from viewer.formats.doomsday.ded.files import ModelFile
from viewer.formats.doomsday.ded.flags import ModelFlag
from viewer.formats.doomsday.ded.looks import Look
from viewer.formats.doomsday.ded.runtime import Figure
from viewer.formats.doomsday.ded.timeline import LONGEST_STATE, TICS_PER_SECOND
from viewer.formats.doomsday.md2 import LEVEL_STEP
from viewer.formats.frames import frame_channels
from viewer.maths import Floats
from viewer.model import ModelBuilder, Primitive, Track, limits
from viewer.model.scene import DetailLevel


class Key(NamedTuple):
    time: float
    figure: Figure
    target: Figure | None
    blend: float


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
        for level in range(self._level_count if self._level_count > 1 else 0):
            builder.add_level(DetailLevel(f"level {level}", level * LEVEL_STEP))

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
        self._nodes: dict[tuple[ModelFile, Look], list[int]] = {}
        draws = [figure.draws[index] for figure in figures if index in figure.draws]
        for draw, look in ((each, look) for each in draws for look in each.looks):
            if (draw.file, look) in self._nodes:
                continue
            channels = self._channels[draw.file]
            weights = np.arange(len(channels)) == channels[draw.frame]
            earlier = sum(file == draw.file for file, _ in self._nodes)
            name = draw.file.name + (f", look {earlier + 1}" if earlier else "")
            self._nodes[draw.file, look] = [
                builder.add_node(
                    name + (f", level {level}" if level else ""),
                    self.node,
                    translation=draw.offset,
                    mesh=meshes.mesh(draw.file, look, level),
                    weights=weights.astype(float) if len(channels) > 1 else None,
                    only_in=only_in,
                    level=level,
                    visible=draw is resting and look == draw.looks[0],
                )
                for level in meshes.levels(draw.file)
            ]

    def tracks(self, keys: Sequence[Key]) -> Iterator[Track]:
        """`keys` come in pairs, for the start and end of each span."""
        limits.check("keys", len(keys) * len(self._nodes))
        times = np.array([key.time for key in keys])
        blends = [self._blend(key) for key in keys]
        offsets = [figure.offset + (target.offset - figure.offset) * t for figure, target, t in blends]
        scales = [figure.scale + (target.scale - figure.scale) * t for figure, target, t in blends]
        yield Track(self.node, "translation", times, offsets)
        yield Track(self.node, "scale", times, scales)
        changes, shown = zip(*self._showing(keys), strict=True)
        for (file, look), nodes in self._nodes.items():
            visible = np.array([showing == (file, look) for showing in shown], float)
            yield from (Track(node, "visible", changes, visible, "step") for node in nodes)
            if visible.any():
                yield from self._poses(file, nodes, times, blends)

    def _blend(self, key: Key) -> tuple[Figure, Figure, float]:
        """A submodel holds its own pose unless the next one is of the same file."""
        own = key.figure.draws.get(self._index)
        if own and key.target and not own.flags & ModelFlag.NOINTERPOL:
            other = key.target.draws.get(self._index)
            if other and other.file.model is own.file.model:
                return key.figure, key.target, key.blend
        return key.figure, key.figure, 0.0

    def _poses(
        self, file: ModelFile, nodes: list[int], times: Floats, blends: Sequence[tuple[Figure, Figure, float]]
    ) -> Iterator[Track]:
        channels = self._channels[file]
        weights, offsets = np.zeros((len(blends), len(channels))), np.zeros((len(blends), 3))
        for row, (figure, target, t) in enumerate(blends):
            if (draw := figure.draws.get(self._index)) and draw.file == file:
                weights[row, channels[draw.frame]] += 1 - t
                weights[row, channels[target.draws[self._index].frame]] += t
                offsets[row] = draw.offset
        for node in nodes:
            yield Track(node, "translation", times, offsets, "step")
            if len(channels) > 1:
                yield Track(node, "weights", times, weights)

    def _showing(self, keys: Sequence[Key]) -> Iterator[tuple[float, tuple[ModelFile, Look] | None]]:
        """When each file and look takes over."""
        for start, end in zip(keys[::2], keys[1::2], strict=True):
            draw = start.figure.draws.get(self._index)
            if draw is None or len(draw.looks) == 1:
                yield start.time, (draw.file, draw.looks[0]) if draw else None
                continue
            step = start.figure.skin_tics / TICS_PER_SECOND
            first = math.floor(start.time / step + 1e-6)
            last = math.ceil(min(end.time, start.time + LONGEST_STATE) / step - 1e-6)
            for turn in range(first, max(last, first + 1)):
                yield max(turn * step, start.time), (draw.file, draw.looks[turn % len(draw.looks)])
