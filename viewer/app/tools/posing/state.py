"""The posing tool's switches, and the local values that a bone is held at."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from viewer.animation import ModelInstance
from viewer.app.state.state import State
from viewer.maths import Floats, quaternions
from viewer.model import Authoring
from viewer.model.name_matching import labels
from viewer.scene.description import Channel as Channel
from viewer.scene.description import Numbers


@dataclass
class Posing:
    tool: Channel | None = None  # what the gizmo changes
    names: bool = False
    axes: bool = False
    left_clip: tuple[int, float] | None = None  # the clip and time to go back to from the rest or the bind pose


def held_bones(state: State) -> dict[int, Mapping[Channel, Numbers]]:
    """The subject's, by node."""
    if state.document is None:
        return {}
    known = labels(state.document.model.nodes)
    return {node: held for label, held in state.subject.bones.items() if (node := known.find(label)) is not None}


def hold_bone(state: State, node: int, values: Mapping[Channel, Floats]) -> None:
    """Hold some local values of one of the subject's nodes over its clip. Any that is not finite voids them all."""
    if state.document is not None and all(np.isfinite(value).all() for value in values.values()):
        label = labels(state.document.model.nodes)[node]
        numbers = {channel: tuple(value.tolist()) for channel, value in values.items()}
        state.hold("bones", {label: {**state.subject.bones.get(label, {}), **numbers}})


def release_bones(state: State, nodes: Iterable[int]) -> None:
    if state.document is not None:
        state.hold("bones", {labels(state.document.model.nodes)[node]: None for node in nodes})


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
