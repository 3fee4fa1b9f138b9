"""MD5 animations as clips. Only a file's header is read until its clip is played."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewer.formats.idtech.md5_text import AnimHeader, Skeleton, parse_frames, parse_header, rotations_of
from viewer.formats.idtech.tokens import Tokens
from viewer.maths import Floats
from viewer.model import ModelBuilder, ModelError
from viewer.model.clips import Event, Track
from viewer.resources.locations import Resource
from viewer.resources.text import decode_text

_HEADER_BYTES = 1 << 15  # enough for several hundred joints


@dataclass(frozen=True)
class Rig:
    """A skeleton that is in the builder."""

    skeleton: Skeleton
    nodes: tuple[int, ...]


@dataclass(frozen=True)
class Animation:
    resource: Resource
    header: AnimHeader

    @classmethod
    def at(cls, resource: Resource) -> "Animation":
        try:
            return cls(resource, parse_header(Tokens(decode_text(resource.read(_HEADER_BYTES)))))
        except ModelError:
            return cls(resource, parse_header(Tokens(decode_text(resource.read()))))

    def frames(self) -> Floats:
        tokens = Tokens(decode_text(self.resource.read()))
        header = parse_header(tokens)
        if not header.skeleton.matches(self.header.skeleton):
            raise ModelError("its joints have changed; open the model again")
        return parse_frames(tokens, header)


def add_clip(
    builder: ModelBuilder,
    name: str,
    played: Sequence[tuple[Animation, Rig]],
    events: Sequence[tuple[int, str]] = (),
    lender: str = "",
) -> None:
    """A clip as long as the first animation. An event is a frame, counted from 1, and a name."""
    header = played[0][0].header

    def tracks() -> list[Track | ModelError]:
        with np.errstate(all="ignore"):
            return [track for animation, rig in played for track in _tracks(animation, rig)]

    timed = [Event((frame - 1) / header.fps, event) for frame, event in events]
    builder.add_clip(name, tracks, duration=header.duration, fps=header.fps, events=timed, lender=lender)


def _tracks(animation: Animation, rig: Rig) -> list[Track]:
    """Every joint gets both tracks, since the base frame is not the bind pose."""
    frames = animation.frames()
    times = np.arange(len(frames)) / animation.header.fps
    rotations = rotations_of(frames[..., 3:])
    tracks = []
    for joint, (node, flags) in enumerate(zip(rig.nodes, animation.header.flags, strict=True)):
        for name, values, bits in (("translation", frames[..., :3], 0o07), ("rotation", rotations, 0o70)):
            keys = slice(None if flags & bits else 1)
            tracks.append(Track(node, name, times[keys], values[keys, joint]))
    return tracks
