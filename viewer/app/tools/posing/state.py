"""What the user has done to the skeleton: values held over the clip, their history, and hidden branches."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from viewer.animation import ModelInstance
from viewer.maths import Floats, quaternions
from viewer.model import Authoring

Channel = Literal["translation", "rotation", "scale"]
Edits = Mapping[int, Mapping[Channel, tuple[float, ...]]]  # by node; replaced, never changed


@dataclass
class Posing:
    tool: Channel | None = None  # what the gizmo changes
    names: bool = False
    axes: bool = False
    bind: bool = False  # with no clip, the bind pose stands in for the rest pose
    left_clip: tuple[int, float] | None = None  # the clip and time to go back to from either
    hidden: frozenset[int] = frozenset()
    edits: Edits = field(default_factory=dict)
    past: list[Edits] = field(default_factory=list)
    future: list[Edits] = field(default_factory=list)
    clipboard: str | None = None  # waiting to be copied

    def hold(self, node: int, values: Mapping[Channel, Floats], *, same_step: bool = False) -> None:
        """With `same_step`, one undo takes back this change and the one before, as within a drag."""
        if all(np.isfinite(value).all() for value in values.values()):
            held = {**self.edits.get(node, {}), **{name: tuple(value.tolist()) for name, value in values.items()}}
            self._change({**self.edits, node: held}, same_step)

    def reset(self, nodes: Iterable[int]) -> None:
        dropped = set(nodes)
        self._change({node: held for node, held in self.edits.items() if node not in dropped})

    def undo(self) -> None:
        self.future.append(self.edits)
        self.edits = self.past.pop()

    def redo(self) -> None:
        self.past.append(self.edits)
        self.edits = self.future.pop()

    def move_to(self, nodes: Mapping[int, int]) -> None:
        """Carry over to another model, given where each node that it still has now lies."""
        self.edits = {nodes[node]: held for node, held in self.edits.items() if node in nodes}
        self.hidden = frozenset(nodes[node] for node in self.hidden if node in nodes)
        self.past, self.future, self.left_clip = [], [], None

    def _change(self, edits: Edits, same_step: bool = False) -> None:
        if edits != self.edits:
            if not same_step:
                self.past.append(self.edits)
            self.edits, self.future = edits, []


def local_values(instance: ModelInstance, node: int) -> dict[Channel, Floats]:
    pose = instance.pose
    return {"translation": pose.translations[node], "rotation": pose.rotations[node], "scale": pose.scales[node]}


def from_degrees(degrees: Floats, authoring: Authoring) -> Floats:
    """A node's rotation, from the artist's angles about X, Y and Z."""
    turns = quaternions.from_axis_angle(np.eye(3), np.radians(degrees))
    rotation: Floats = np.array(authoring.post_rotation)
    for letter in authoring.order:
        rotation = quaternions.multiply(turns["xyz".index(letter)], rotation)
    return quaternions.multiply(np.array(authoring.pre_rotation), rotation)


def about_pivots(
    before: Mapping[Channel, Floats], channel: Channel, value: Floats, authoring: Authoring | None
) -> dict[Channel, Floats]:
    """What to hold for a new value. Turning or scaling about a pivot moves the node's origin too."""
    changes = {channel: value}
    if authoring is not None and channel != "translation":
        old, new = (
            authoring.artist_translation(np.zeros(3), values["rotation"], values["scale"])
            for values in (before, {**before, **changes})
        )
        if (old != new).any():
            changes["translation"] = before["translation"] + old - new
    return changes
