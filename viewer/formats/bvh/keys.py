"""From rows of channel values to the keys of tracks, some rows at a time."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from viewer.formats.bvh.hierarchy import Channel, Joint
from viewer.maths import Floats, quaternions
from viewer.maths.arrays import frozen
from viewer.model import Track
from viewer.model.clips import key_dtype

Channels = tuple[Channel, ...]  # those of one track, in the file's order

_TRUST = 32  # a header may promise any number of frames, so room is made for at most this many times those seen
# For each axis, the matrix that multiplies quaternions on their right by a half turn about it.
_HALF_TURNS = [quaternions.multiply(np.eye(4), np.eye(4)[axis]) for axis in range(3)]


class Take:
    """A track for each kind of channel that each joint has. `promised` is the header's number of frames."""

    def __init__(self, joints: Sequence[Joint], promised: int) -> None:
        self.frames = 0
        self._tracks: list[tuple[int, str, Channels, int]] = []  # node, name, group, and place in the group
        columns: dict[Channels, list[list[int]]] = defaultdict(list)
        rests: dict[Channels, list[Sequence[float]]] = defaultdict(list)
        first = 0
        for node, joint in enumerate(joints):
            for kind in dict.fromkeys(kind for kind, _ in joint.channels):
                own = {at: channel for at, channel in enumerate(joint.channels, first) if channel.kind == kind}
                group = tuple(own.values())
                self._tracks.append((node, "translation" if kind == "position" else kind, group, len(rests[group])))
                columns[group].append(list(own))
                rests[group].append({"position": joint.offset, "rotation": quaternions.IDENTITY}.get(kind, (1.0,) * 3))
            first += len(joint.channels)
        self._groups = {group: _Group(group, columns[group], rests[group], promised) for group in columns}

    def add(self, rows: Floats) -> None:
        with np.errstate(all="ignore"):  # the builder reports keys that are not finite
            for group in self._groups.values():
                group.add(rows, self.frames)
        self.frames += len(rows)

    def tracks(self, step: float) -> list[Track]:
        times = np.arange(self.frames) * step
        return [
            Track(node, name, times, self._groups[group].keys(place, self.frames))
            for node, name, group, place in self._tracks
        ]


class _Group:
    """Tracks with the same channels, such as all that turn about Z, X and Y. Their keys are found together."""

    def __init__(self, channels: Channels, columns: list[list[int]], rests: list[Sequence[float]], room: int) -> None:
        self._channels, self._columns, self._rests = channels, np.array(columns).T, np.array(rests)
        self._turns, self._room = channels[0].kind == "rotation", room
        self._dtype = key_dtype(channels[0].kind, room)
        self._firsts: Floats = self._rests
        self._moving: dict[int, Floats] = {}  # by place; a track that never changes takes no room

    def add(self, rows: Floats, start: int) -> None:
        keys, end = self._keys_of(rows).astype(self._dtype), start + len(rows)
        if not start:
            self._firsts = frozen(keys[0].copy())
        if end > self._room:
            self._room = 2 * end
        for place in np.flatnonzero((keys != self._firsts).any(axis=0).any(axis=-1)).tolist():
            if place not in self._moving:
                self._moving[place] = self.keys(place, start)
        for place, earlier in self._moving.items():
            if len(earlier) < end:
                room = min(self._room, _TRUST * end)
                self._moving[place] = np.empty((room, keys.shape[-1]), self._dtype)
                self._moving[place][:start] = earlier[:start]
            self._moving[place][start:end] = keys[:, place]

    def keys(self, place: int, frames: int) -> Floats:
        """Read-only, so that the builder need not copy a long track."""
        if place in self._moving:
            return frozen(self._moving[place])[:frames]
        return np.broadcast_to(self._firsts[place], (frames, self._firsts.shape[-1]))

    def _keys_of(self, rows: Floats) -> Floats:
        """(rows, tracks, width). A position replaces the offset, and the rotation named first is the outermost."""
        keys = np.tile(self._rests, (len(rows), 1, 1))
        for (_, axis), columns in zip(self._channels, self._columns, strict=True):
            if self._turns:
                half = np.radians(rows[:, columns, None]) / 2
                keys = keys * np.cos(half) + (keys @ _HALF_TURNS[axis]) * np.sin(half)
            else:
                keys[..., axis] = rows[:, columns]
        return keys
