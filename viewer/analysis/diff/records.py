"""The result of a comparison. Names are those of model A, unless only B has the thing."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Change:
    kind: str  # stable, such as "node-renamed"
    name: str  # of the node, material or clip
    detail: str  # for people
    node_a: int | None = None  # the node concerned, by its index in each model
    node_b: int | None = None
    clip_a: int | None = None
    clip_b: int | None = None
    time: float | None = None  # seconds
    value: float | None = None  # a distance, or a difference in weight
    changed_bones: tuple[str, ...] = ()  # in a clip, those whose own tracks changed, the most changed first


class Detail(NamedTuple):
    """A change to a mesh, before it is given its node."""

    text: str
    value: float | None = None
    kind: str = "mesh-changed"


@dataclass(frozen=True)
class PoseGap:
    """The bone that is furthest from its counterpart, or if none has moved, the one most turned or scaled."""

    bone: str
    clip: str | None  # None is the rest pose
    time: float
    distance: float
    degrees: float
    scale: float  # as a share of the larger

    def __str__(self) -> str:
        return f"{self.bone}, " + ("at rest" if self.clip is None else f"in {self.clip} at {self.time:.3f} s")


@dataclass(frozen=True)
class Diff:
    changes: tuple[Change, ...]  # empty if the models are the same
    largest: PoseGap | None  # None if no pose differs
    tolerance: float
    unit: str  # of distances, for people


def listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")
