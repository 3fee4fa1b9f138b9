"""Channels and clips. Those of one node's transform elements are baked together into its three tracks."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from viewer.formats.collada.curves import Curve, read_curve
from viewer.formats.collada.document import Document, damaged, name, number
from viewer.formats.collada.scene import Scene
from viewer.formats.collada.stacks import product, read_stack
from viewer.maths import Floats, transforms
from viewer.model import ModelBuilder, ModelError, Report, Track, limits
from viewer.model.clips import infer_fps

_BAKES_PER_FRAME = 2
_MOST_BAKES = 120  # between two keys
_INSTANT = 1e-7  # seconds
_SHEAR = 1e-3  # of the scale; less is the rounding of a matrix written as text
_MEMBERS = {"X": 0, "Y": 1, "Z": 2, "ANGLE": 3}
_SELECTOR = re.compile(r"(\.(?:X|Y|Z|ANGLE)|(?:\(\d{1,6}\)){1,2})?$")


class Channel(NamedTuple):
    owner: Element  # a <node>, or a morph's <source> of weights
    step: int  # which of a node's transform elements
    columns: slice
    curve: Curve


def add_clips(document: Document, scene: Scene, builder: ModelBuilder) -> None:
    """Those of the library of clips; without any, all channels make one."""
    channels = dict(_channels(document, scene, builder.report))
    clips = document.all("animation_clip")
    for clip in clips:
        animations = (document.find(use.get("url", ""), "animation") for use in clip.iter("instance_animation"))
        used = (element for animation in animations if animation is not None for element in animation.iter("channel"))
        own = [channels[element] for element in dict.fromkeys(used) if element in channels]
        if own:
            start, end = number(clip.get("start", ""), _first_time(own)), number(clip.get("end", ""), -np.inf)
            _add_clip(name(clip), own, start, end, document, scene, builder)
        else:
            builder.report.add("clip-dropped", name(clip), "none of its animations drives anything in the scene")
    if channels and not clips:
        every = list(channels.values())
        _add_clip("animation", every, _first_time(every), -np.inf, document, scene, builder)


def _first_time(channels: list[Channel]) -> float:
    """0, or the time of the first key if that is earlier."""
    return min(0.0, *(float(channel.curve.times[0]) for channel in channels))


def _channels(document: Document, scene: Scene, report: Report) -> Iterator[tuple[Element, Channel]]:
    for element in document.all("channel"):
        target = element.get("target", "")
        try:
            if channel := _channel(document, scene, element, target):
                if kinds := " and ".join(channel.curve.straightened):
                    report.add("interpolation-approximated", target, f"its {kinds} keys are joined by straight lines")
                yield element, channel
            else:
                report.add("channel-ignored", target, "it drives no transform or morph weight of the scene")
        except ModelError as error:
            report.add("track-dropped", target, str(error))


def _channel(document: Document, scene: Scene, element: Element, target: str) -> Channel | None:
    path, selector, *_ = _SELECTOR.split(target, maxsplit=1)
    identifier, *sids = path.split("/")
    owner = document.find(identifier, "node" if sids else "source")
    for sid in sids[:-1]:
        owner = None if owner is None else next((node for node in owner.iter("node") if node.get("sid") == sid), None)
    if owner is None or owner not in scene.nodes_of:
        return None
    if sids:
        stack = read_stack(owner)
        step = next((index for index, step in enumerate(stack) if step.sid == sids[-1]), -1)
        if step < 0:
            return None
        size = stack[step].values.size
    else:
        step, size = 0, document.rows(owner).size
    curve = read_curve(document, document.follow(element, "source", "sampler"))
    first, width = (_column(selector), 1) if selector else (0, size)
    if curve.values.shape[1] != width or first + width > size:
        raise damaged(element, "its keys do not fit what it drives")
    return Channel(owner, step, slice(first, first + width), curve)


def _column(selector: str) -> int:
    if selector.startswith("."):
        return _MEMBERS[selector[1:]]
    # Exporters write a matrix's cell as (column)(row).
    column, row, *_ = (*map(int, re.findall(r"\d+", selector)), 0)
    return 4 * row + column


def _add_clip(
    label: str,
    channels: list[Channel],
    start: float,
    end: float,
    document: Document,
    scene: Scene,
    builder: ModelBuilder,
) -> None:
    keys = np.unique(np.concatenate([channel.curve.times for channel in channels]))
    end = end if end > start else max(float(keys[-1]), start)
    fps = infer_fps(keys)
    by_owner = defaultdict(list)
    for channel in channels:
        by_owner[channel.owner].append(channel)
    tracks = []
    for owner, own in by_owner.items():
        times, probes = _times(own, start, end, fps)
        values = (
            _pose(owner, own, probes, builder.report)
            if owner.tag == "node"
            else _weights(document.rows(owner), own, probes)
        )
        times -= start
        keyed = np.unique(np.concatenate([channel.curve.times for channel in own]).clip(start, end)) - start
        for node in scene.nodes_of[owner]:
            tracks += [Track(node, field, times, rows, authored_times=keyed) for field, rows in values.items()]
    builder.add_clip(label, tracks, duration=end - start, fps=fps, first_frame=round(min(max(start, -1e6), 1e6) * fps))


def _times(channels: list[Channel], start: float, end: float, fps: float) -> tuple[Floats, Floats]:
    """The times of the baked keys, and when to read the curves for each: a jump is read just before it, too."""
    curves = [channel.curve for channel in channels]
    keys = np.unique(np.concatenate([[start, end], *(curve.times for curve in curves)]).clip(start, end))
    # A blend of poses is no blend of angles, so turns are baked as curves are.
    turns = any(c.owner.tag == "node" and read_stack(c.owner)[c.step].kind == "rotate" for c in channels)
    if len(keys) > 1 and (turns or any(curve.curved.any() for curve in curves)):
        pieces = (np.diff(keys) * fps * _BAKES_PER_FRAME).round().clip(1, _MOST_BAKES).astype(int)
        limits.check("keys", int(pieces.sum()))
        keys = np.interp(np.arange(pieces.sum() + 1), np.append(0, pieces.cumsum()), keys)
    jumps = np.unique(np.concatenate([c.times[1:][c.stepped[:-1] | (np.diff(c.times) == 0)] for c in curves]))
    jumps = jumps[(jumps > start) & (jumps <= end)]
    times, probes = np.append(jumps, keys), np.append(jumps - _INSTANT, keys)
    order = np.lexsort((probes, times))
    return times[order], probes[order]


def _driven(rest: Floats, channels: list[Channel], times: Floats) -> Floats:
    values = np.tile(rest.ravel(), (len(times), 1))
    for channel in channels:
        values[:, channel.columns] = channel.curve.at(times)
    return values


def _weights(rest: Floats, channels: list[Channel], times: Floats) -> dict[str, Floats]:
    limits.check("keys", len(times) * rest.size)
    return {"weights": _driven(rest, channels, times)}


def _pose(node: Element, channels: list[Channel], times: Floats, report: Report) -> dict[str, Floats]:
    stack = read_stack(node)
    for index in {channel.step for channel in channels}:
        own = [channel for channel in channels if channel.step == index]
        stack[index] = stack[index]._replace(values=_driven(stack[index].values, own, times))
    matrices = product(stack)
    sound = np.abs(matrices).max(axis=(1, 2)) < 1e30
    matrices[~sound] = np.eye(4)
    translations, rotations, scales = transforms.decompose(matrices)
    lost = np.abs(transforms.compose(translations, rotations, scales) - matrices)[:, :3, :3].max(axis=(1, 2))
    if (lost > _SHEAR * np.abs(scales).max(axis=1)).any():
        report.add("shear-dropped", name(node), "its keys have shear, which is lost")
    translations[~sound] = np.nan  # for the builder to report
    return {"translation": translations, "rotation": rotations, "scale": scales}
