"""Emitter nodes and their keys, as the core's emitters."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from viewer.formats.nwn.materials import MaterialMaker
from viewer.formats.nwn.records import Controller, Node, Numbers
from viewer.maths import Floats
from viewer.maths.colors import srgb_to_linear
from viewer.model import Emitter, ModelBuilder, Track
from viewer.model.emitters import Facing, Follow, Release

_RELEASES: dict[str, Release] = {"fountain": "fountain", "explosion": "explosion", "single": "single"}
_FACINGS: dict[str, Facing] = {
    "normal": "camera",
    "billboard_to_local_z": "emitter",
    "billboard_to_world_z": "ground",
    "aligned_to_world_z": "upright",
    "aligned_to_particle_dir": "velocity",
    "motion_blur": "velocity",
    "linked": "ribbon",
}
_STOPS = ("start", "mid", "end")
_COLORS = {f"color{stop}": f"color_{stop}" for stop in _STOPS}
_METRES_PER_CENTIMETRE = 0.01
# Each controller's field, and the factor to that field's unit. Those of mass and blurlength are estimates.
_SCALARS = {
    "birthrate": ("rate", 1.0),
    "lifeexp": ("life", 1.0),
    "velocity": ("speed", 1.0),
    "randvel": ("speed_range", 1.0),
    "spread": ("spread", 1.0),
    "mass": ("gravity", 9.81),
    "particlerot": ("spin", 1.0),
    "blurlength": ("stretch", 0.01),
    "framestart": ("first_frame", 1.0),
    "frameend": ("last_frame", 1.0),
    "fps": ("fps", 1.0),
    **{f"alpha{stop}": (f"alpha_{stop}", 1.0) for stop in _STOPS},
    **{f"size{stop}": (f"width_{stop}", 1.0) for stop in _STOPS},
    **{f"size{stop}_y": (f"height_{stop}", 1.0) for stop in _STOPS},
}
_APPROXIMATED = {
    "p2p": "particles fly straight to their target",
    "bounce": "particles do not bounce",
    "splat": "particles do not splat",
}


def emitter(node: Node, maker: MaterialMaker, builder: ModelBuilder, nodes: Sequence[Node]) -> Emitter | None:
    """None for a kind that is not drawn. `nodes` is the list that holds the node, and its target if it has one."""
    update, render, blend = (node.word(key).lower() for key in ("update", "render", "blend"))
    if chunk := node.word("chunkname"):
        builder.report.add("emitter-not-drawn", node.name, f"it throws copies of the model {chunk}")
        return None
    if (release := _RELEASES.get(update or "fountain")) is None:
        builder.report.add("emitter-not-drawn", node.name, f"{node.word('update')} emitters are not drawn")
        return None
    for flag, message in _APPROXIMATED.items():
        if node.number(flag):
            builder.report.add("emitter-approximated", node.name, f"{flag}: {message}")
    if render and render not in _FACINGS:
        builder.report.add("emitter-approximated", node.name, f"render {render}: particles face the camera")

    return Emitter(
        name=node.name,
        release="trail" if release == "fountain" and node.number("spawntype") == 1 else release,
        event="detonate",
        loop=bool(node.number("loop")),
        follow=_follow(node),
        inherits_velocity=bool(node.number("inheritvel")),
        facing=_FACINGS.get(render, "camera"),
        blend="add" if blend == "lighten" else "normal",
        cutout=blend.startswith("punch"),
        order=_whole(node, "renderorder"),
        texture=maker.texture(node.word("texture"), node.name),
        grid=(_whole(node, "xgrid") or 1, _whole(node, "ygrid") or 1),
        random_frame=bool(node.number("random")),
        **_numbers(node),
        **_stops(node),
        **_target(node, nodes),
    )


def tracks(index: int, node: Node, rest: Node) -> list[Track]:
    """What a clip's node keys of emitter `index`, whose own node is `rest`."""
    found, keyed = [], node.controllers
    for key, controller in keyed.items():
        times, values = controller.times, controller.values
        if key in _COLORS:
            found.append(Track(index, _COLORS[key], times, srgb_to_linear(values), owner="emitter"))
        elif key in _SCALARS and _applies(key, rest):
            found.append(Track(index, _SCALARS[key][0], times, values * _SCALARS[key][1], owner="emitter"))
        elif key == "detonate":
            found.append(Track(index, "trigger", times, np.zeros((len(times), 1)), owner="emitter"))
    if sides := [keyed[key].times for key in ("xsize", "ysize") if key in keyed]:
        times = np.unique(np.concatenate(sides))
        area = np.stack([_sampled(keyed.get(key), rest.number(key), times) for key in ("xsize", "ysize")], axis=1)
        found.append(Track(index, "area", times, area * _METRES_PER_CENTIMETRE, owner="emitter"))
    return found


def _numbers(node: Node) -> dict[str, Any]:
    numbers: dict[str, Any] = {"area": tuple(node.number(key) * _METRES_PER_CENTIMETRE for key in ("xsize", "ysize"))}
    for key, (field, factor) in _SCALARS.items():
        default = 0.0 if key == "birthrate" else getattr(Emitter, field)
        numbers[field] = node.number(key, default) * factor if _applies(key, node) else default
    for key, field in _COLORS.items():
        numbers[field] = srgb_to_linear(np.array(node.numbers(key, (1.0, 1.0, 1.0))))
    return numbers


def _applies(key: str, node: Node) -> bool:
    # Exporters write a blur length on every emitter.
    return key != "blurlength" or node.word("render").lower() == "motion_blur"


def _stops(node: Node) -> dict[str, Any]:
    """Mid values count only where the file puts their stop between the other two."""
    start, mid, end = (node.number(f"percent{stop}", float(stop == "end")) for stop in _STOPS)
    if not start < mid < end:
        return {}
    whole = 100 if end > 1 else 1
    return {"has_mid": True, "stops": (start / whole, mid / whole, end / whole)}


def _target(node: Node, nodes: Sequence[Node]) -> dict[str, Any]:
    children = (child for child in nodes if child.parent is not None and nodes[child.parent] is node)
    if not node.number("p2p") or (child := next(children, None)) is None:
        return {}
    return {"homing": True, "target": child.numbers("position", (0.0, 0.0, 0.0))}


def _follow(node: Node) -> Follow:
    return "all" if node.number("inherit") else "position" if node.number("inherit_local") else "none"


def _whole(node: Node, key: str) -> int:
    return int(value) if np.isfinite(value := node.number(key)) else 0


def _sampled(controller: Controller | None, rest: float, times: Numbers) -> Floats:
    if controller is None:
        return np.full(len(times), rest)
    return np.asarray(np.interp(times, controller.times, controller.values[:, 0]))
