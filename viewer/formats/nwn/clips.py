"""A model's own clips and its supermodels', bound to its nodes by name."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np

from viewer.formats.contract import Request
from viewer.formats.nwn.controllers import TRANSFORM, straightened, track
from viewer.formats.nwn.records import Animation, Model, Node
from viewer.model import Event, ModelBuilder, ModelError, Track
from viewer.resources.locations import Resource

# What plays on opening, best first: creatures and players, placeables, doors, then effects.
_IDLES = ("pause1", "cpause1", "default", "closed", "duration", "impact")


@dataclass(frozen=True, eq=False)
class Clip:
    animation: Animation
    lender: str  # empty for the model's own
    position_scale: float

    @cached_property
    def nodes_if_readable(self) -> list[Node]:
        """For looking ahead. A damaged clip is reported when it is lowered."""
        try:
            return self.animation.nodes
        except ModelError:
            return []


Reader: TypeAlias = Callable[[Resource], Model]
Driver: TypeAlias = Callable[[Node], Iterable[Track]]  # from a clip's node


@dataclass
class Handle:
    """What a clip's node can drive."""

    node: int  # in the builder
    drivers: list[Driver] = field(default_factory=list)  # of its material, light or emitter
    frames: dict[Clip, list[Track]] = field(default_factory=dict)  # an animmesh's samples


Rig: TypeAlias = dict[str, Handle]  # by lower-case name: the first node that has it


def gather(model: Model, request: Request, read: Reader) -> list[Clip]:
    """The first usable clip of each name, along the chain of supermodels."""
    scale = model.animation_scale if 0 < model.animation_scale < math.inf else 1.0
    clips: dict[str, Clip] = {}
    for lender, owner in [("", model), *_supermodels(model, request, read)]:
        for animation in owner.animations:
            if animation.name.lower() in clips:
                continue
            if fault := _fault(animation):
                where = f"{animation.name} (from {lender})" if lender else animation.name
                request.builder.report.add("clip-dropped", where, fault)
            else:
                clips[animation.name.lower()] = Clip(animation, lender, scale if lender else 1.0)
    return list(clips.values())


def add(clips: Sequence[Clip], rig: Rig, builder: ModelBuilder) -> None:
    """The keys of a clip are read when it is first played."""
    indices = {
        clip.animation.name.lower(): builder.add_clip(
            clip.animation.name,
            partial(_tracks, clip, rig),
            duration=clip.animation.length,
            events=[Event(*event) for event in clip.animation.events],
            lender=clip.lender,
        )
        for clip in clips
    }
    builder.default_clip = next((indices[name] for name in _IDLES if name in indices), None)


def _supermodels(model: Model, request: Request, read: Reader) -> Iterator[tuple[str, Model]]:
    report, asked_by = request.builder.report, request.resource.name
    seen = {asked_by.lower()}
    while name := model.supermodel:
        file = f"{name}.mdl"
        if file.lower() in seen:
            report.add("supermodel-missing", asked_by, f"its supermodel {name!r} makes a loop; the chain ends here")
            return
        seen.add(file.lower())
        if (resource := request.resolver.find(name, (".mdl",), asked_by)) is None:
            request.resolver.miss("supermodel-missing", file, asked_by)
            return
        try:
            model = read(resource)
        except ModelError as error:
            report.add("supermodel-missing", asked_by, f"{resource.where} cannot be read: {error}")
            return
        yield name, model
        asked_by = resource.name


def _fault(animation: Animation) -> str:
    """Why a clip cannot be played; empty if it can. Only a still pose has its keys read for this."""
    if not 0 <= animation.length < math.inf:
        return f"its length is {animation.length} seconds"
    if animation.length:
        return ""
    try:
        nodes = animation.nodes
    except ModelError as error:
        return str(error)
    for node in nodes:
        for name in TRANSFORM.values():
            if (keys := node.controllers.get(name)) and keys.times.any():
                return f"its length is 0, but {node.name} has a {name} key at {keys.times[keys.times != 0][0]:g} s"
    return ""


def _tracks(clip: Clip, rig: Rig) -> list[Track]:
    # Names repeat, and then the first node to key a channel has it.
    keyed: dict[str, Node] = {}
    for node in clip.animation.nodes:
        if (first := keyed.setdefault(node.name.lower(), node)) is not node:
            keyed[node.name.lower()] = replace(first, controllers=node.controllers | first.controllers)
    return [found for name, node in keyed.items() if name in rig for found in _node_tracks(clip, rig[name], node)]


def _node_tracks(clip: Clip, handle: Handle, keyed: Node) -> Iterator[Track]:
    controllers = keyed.controllers
    if keys := controllers.get("position"):
        yield track(handle.node, "translation", keys, factor=clip.position_scale)
    if keys := controllers.get("orientation"):
        yield track(handle.node, "rotation", keys)
    if keys := controllers.get("scale"):
        yield track(handle.node, "scale", keys, factor=np.ones(3))
    for driver in handle.drivers:
        yield from driver(replace(keyed, controllers={name: straightened(keys) for name, keys in controllers.items()}))
    yield from handle.frames.get(clip, ())
