"""The edits, as plain data that a description can hold. They name things by `model.name_matching.Labels`.

Frames are the author's numbers, as the timeline shows them.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class CloseLoop:
    clip: str


@dataclass(frozen=True)
class PinFeet:
    clip: str


@dataclass(frozen=True)
class SmoothJumps:
    clip: str


@dataclass(frozen=True)
class ReweightStrays:
    pass


@dataclass(frozen=True)
class FillWeights:
    pass


@dataclass(frozen=True)
class NormalizeWeights:
    pass


@dataclass(frozen=True)
class LimitInfluences:
    most: int = 4


@dataclass(frozen=True)
class RemoveWeight:
    mesh: str  # its node
    vertex: int
    bone: str


@dataclass(frozen=True)
class RemoveDegenerates:
    pass


@dataclass(frozen=True)
class RenameDuplicates:
    pass


@dataclass(frozen=True)
class RenameClip:
    clip: str
    name: str


@dataclass(frozen=True)
class DeleteClip:
    clip: str


@dataclass(frozen=True)
class TrimClip:
    clip: str
    first: int
    last: int


@dataclass(frozen=True)
class SplitClip:
    clip: str
    frame: int


@dataclass(frozen=True)
class MirrorClip:
    clip: str


@dataclass(frozen=True)
class BakeInPlace:
    clip: str


Edit = (
    (CloseLoop | PinFeet | SmoothJumps)
    | (ReweightStrays | FillWeights | NormalizeWeights | LimitInfluences | RemoveWeight)
    | (RemoveDegenerates | RenameDuplicates)
    | (RenameClip | DeleteClip | TrimClip | SplitClip | MirrorClip | BakeInPlace)
)
