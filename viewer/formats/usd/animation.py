"""A stage's time samples as one clip: transforms, visibility, joints and blend shape weights."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from pxr import Usd, UsdGeom

from viewer.formats.usd.instancers import Moving
from viewer.formats.usd.skeletons import Skeleton, Skeletons
from viewer.formats.usd.stage import Stage
from viewer.maths import Floats, quaternions, transforms
from viewer.model import Track, limits

_DEGREES_PER_KEY = 10.0
_TOLERANCE = 1e-5  # of a transform between keys, relative to its size
_SHEAR = 1e-3
_PARTS = ("translation", "rotation", "scale")


def add_clip(stage: Stage, skeletons: Skeletons, scattered: Sequence[Moving]) -> None:
    prims = [stage.usd.GetPrimAtPath(path) for path in stage.nodes]
    moving = {prim: codes for prim in prims if (codes := _time_codes(_op_attributes(prim)))}
    blinking = {prim.GetPath(): codes for prim in prims if (codes := _time_codes([prim.GetAttribute("visibility")]))}
    played = [skeleton for skeleton in skeletons.by_path.values() if skeleton.animation]
    authored = [*moving.values(), *blinking.values(), *(each.instancer.times for each in scattered)]
    authored += [np.asarray(track.times).tolist() for track in stage.tracks]
    for skeleton in played:
        query = skeleton.animation
        authored += [query.GetJointTransformTimeSamples(), query.GetBlendShapeWeightTimeSamples()]
    codes = [code for each in authored for code in each]
    _report_unplayed(stage, prims)
    if not codes and not any(map(_leaves_rest, played)):
        return

    start, end = min(codes, default=0.0), max(codes, default=0.0)
    if codes and stage.usd.HasAuthoredTimeCodeRange():
        start, end = sorted((stage.usd.GetStartTimeCode(), stage.usd.GetEndTimeCode()))
    if not math.isfinite(end - start):
        stage.report.add("clip-dropped", stage.builder.name, "its range of time codes is not finite")
        return
    sampler = _Sampler(stage, start, end)
    tracks = [track for prim, own in moving.items() for track in sampler.transform(prim, own)]
    tracks += [track for each in scattered for track in sampler.instances(each)]
    tracks += [replace(track, times=sampler.seconds(np.asarray(track.times))) for track in stage.tracks]
    if blinking:
        tracks += [track for prim in prims for track in sampler.visibility(prim, blinking)]
    for skeleton in played:
        tracks += [*sampler.joints(skeleton), *sampler.weights(skeleton)]
    fps = _rate(stage.usd.GetFramesPerSecond())
    duration, first_frame = (end - start) / sampler.rate, round(start / sampler.rate * fps)
    stage.builder.add_clip(stage.builder.name, tracks, duration=duration, fps=fps, first_frame=first_frame)


class _Sampler:
    """Makes tracks from the time codes between `start` and `end`."""

    def __init__(self, stage: Stage, start: float, end: float) -> None:
        self._stage, self._start, self._end = stage, start, end
        self.rate = _rate(stage.usd.GetTimeCodesPerSecond())

    def transform(self, prim: Usd.Prim, authored: Sequence[float]) -> Iterator[Track]:
        xformable = UsdGeom.Xformable(prim)
        ops = xformable.GetOrderedXformOps()
        matrices: dict[float, Floats] = {}

        def sample(codes: Floats) -> Floats:
            limits.check("keys", len(codes), str(prim.GetPath()))
            for code in codes.tolist():
                if code not in matrices:
                    matrices[code] = np.nan_to_num(xformable.GetLocalTransformation(ops, code), posinf=0, neginf=0)
            return np.array([matrices[code] for code in codes.tolist()]).reshape(-1, 4, 4)

        keys = self._within(authored)
        codes = _split_turns(keys, ops)
        # USD interpolates each op, and a track only the result. Halve the spans where the two differ, down to one code.
        while True:
            parts = _decomposed(sample(codes))
            spans = np.flatnonzero(np.diff(codes) > 1.5)
            middles = np.round((codes[spans] + codes[spans + 1]) / 2)
            inside = (middles > codes[spans]) & (middles < codes[spans + 1])
            spans, middles = spans[inside], middles[inside]
            share = ((middles - codes[spans]) / (codes[spans + 1] - codes[spans]))[:, None]
            moved, scaled = (part[spans] * (1 - share) + part[spans + 1] * share for part in parts[::2])
            guess = transforms.compose(moved, quaternions.slerp(parts[1][spans], parts[1][spans + 1], share), scaled)
            exact = transforms.compose(*_decomposed(sample(middles)))
            size = np.abs(exact[..., :3]).max(axis=2, keepdims=True)
            wrong = (np.abs(guess - exact) > _TOLERANCE * size + 1e-9).any(axis=(1, 2))
            if not wrong.any():
                break
            codes = np.union1d(codes, middles[wrong])
        at_keys = sample(keys)
        if np.abs(transforms.compose(*_decomposed(at_keys)) - at_keys).max() > _SHEAR * np.abs(parts[2]).max():
            self._stage.report.add("shear-dropped", prim.GetName(), "an animated node cannot keep its shear")
        times, key_times = self.seconds(codes), self.seconds(keys)
        for node in self._stage.nodes[prim.GetPath()]:
            for name, values in zip(_PARTS, parts, strict=True):
                yield Track(node, name, times, values, authored_times=key_times)

    def instances(self, moving: Moving) -> Iterator[Track]:
        instancer = moving.instancer
        codes = self._within(list(instancer.times))
        limits.check("keys", len(codes) * len(moving.nodes))
        count = len(instancer.matrices(self._stage.time))
        samples = {code: instancer.matrices(Usd.TimeCode(code)) for code in codes.tolist()}
        kept = {code: matrices[instancer.shown] for code, matrices in samples.items() if len(matrices) == count}
        if len(kept) < len(samples):
            message = "samples with another number of instances than the first are skipped"
            self._stage.report.add("channel-ignored", self._stage.builder.nodes[moving.nodes[0]].name, message)
        if kept:
            times, matrices = self.seconds(np.array(list(kept))), np.nan_to_num(list(kept.values()), posinf=0, neginf=0)
            for column, node in enumerate(moving.nodes):
                for name, values in zip(_PARTS, _decomposed(matrices[:, column]), strict=True):
                    yield Track(node, name, times, values)

    def visibility(self, prim: Usd.Prim, blinking: dict[Any, list[float]]) -> Iterator[Track]:
        """A prim inherits visibility and a node does not, so each that draws gets the keys of all above it."""
        drafts = self._stage.builder.nodes
        nodes = [
            node for node in self._stage.nodes[prim.GetPath()] if (drafts[node].mesh, drafts[node].light) != (None,) * 2
        ]
        if nodes and (authored := [code for path in prim.GetPath().GetPrefixes() for code in blinking.get(path, ())]):
            codes, imageable = self._within(authored), UsdGeom.Imageable(prim)
            shown = np.array([[imageable.ComputeVisibility(code) != "invisible"] for code in codes.tolist()], float)
            yield from (Track(node, "visible", self.seconds(codes), shown, "step") for node in nodes)

    def joints(self, skeleton: Skeleton) -> Iterator[Track]:
        query = skeleton.animation
        order = list(query.GetJointOrder())
        if not order:
            return
        codes = self._within(query.GetJointTransformTimeSamples())
        limits.check("keys", len(codes) * len(order), str(query.GetPrim().GetPath()))
        parts = []
        for name, width in (("translations", 3), ("rotations", 4), ("scales", 3)):
            attribute = query.GetPrim().GetAttribute(name)
            rows = [np.array(attribute.Get(code) or (), np.float64) for code in codes.tolist()]
            if any(row.shape != (len(order), width) for row in rows):
                message = f"its {name} are not one for each of its {len(order)} joints, so the joints stay at rest"
                self._stage.report.add("track-dropped", str(query.GetPrim().GetPath()), message)
                return
            parts.append(np.array(rows))  # a quaternion's memory is xyzw
        times, nodes = self.seconds(codes), dict(zip(skeleton.joints, skeleton.nodes, strict=True))
        for column, joint in enumerate(order):
            if joint in nodes:
                for name, values in zip(_PARTS, parts, strict=True):
                    yield Track(nodes[joint], name, times, values[:, column])

    def weights(self, skeleton: Skeleton) -> Iterator[Track]:
        query = skeleton.animation
        order = list(query.GetBlendShapeOrder())
        if not order or not skeleton.shaped:
            return
        codes = self._within(query.GetBlendShapeWeightTimeSamples())
        rows = [np.array(query.ComputeBlendShapeWeights(code) or ()) for code in codes.tolist()]
        if any(len(row) != len(order) for row in rows):
            message = f"its weights are not one for each of its {len(order)} blend shapes"
            self._stage.report.add("track-dropped", str(query.GetPrim().GetPath()), message)
            return
        weights = np.pad(np.array(rows), ((0, 0), (0, 1)))  # the last column serves the shapes that it does not name
        columns = {name: column for column, name in enumerate(order)}
        for path, names in skeleton.shaped.items():
            if not columns.keys().isdisjoint(names):
                values = weights[:, [columns.get(name, -1) for name in names]]
                yield from (Track(node, "weights", self.seconds(codes), values) for node in self._stage.nodes[path])

    def _within(self, codes: Sequence[float]) -> Floats:
        """Samples outside the clip become keys at its ends."""
        return np.unique(np.clip(np.array(codes or [self._start], np.float64), self._start, self._end))

    def seconds(self, codes: Floats) -> Floats:
        return (codes - self._start) / self.rate


def _rate(stated: float) -> float:
    return stated if 0 < stated < math.inf else 24.0


def _op_attributes(prim: Usd.Prim) -> list[Usd.Attribute]:
    ops = UsdGeom.Xformable(prim).GetOrderedXformOps() if prim.IsA(UsdGeom.Xformable) else ()
    return [op.GetAttr() for op in ops]


def _time_codes(attributes: Sequence[Usd.Attribute]) -> list[float]:
    """Those of the samples, and every whole one along a spline."""
    codes: list[float] = []
    for attribute in filter(None, attributes):
        codes += attribute.GetTimeSamples()
        if attribute.HasSpline() and (knots := list(attribute.GetSpline().GetKnots().keys())):
            limits.check("keys", int(max(knots) - min(knots)), str(attribute.GetPath()))
            codes += [*knots, *range(math.ceil(min(knots)), math.ceil(max(knots)))]
    return codes


def _split_turns(codes: Floats, ops: Sequence[Any]) -> Floats:
    """With more codes where angles change fast: a quaternion would take the short way round."""
    turned = np.zeros(len(codes) - 1)
    for op in ops:
        if op.GetOpName().startswith("xformOp:rotate") and op.MightBeTimeVarying():
            angles = [np.ravel(op.Get(code) or 0.0) for code in codes.tolist()]
            turned += np.abs(np.diff(np.broadcast_arrays(*angles), axis=0)).sum(axis=1)
    pieces = np.ceil(np.nan_to_num(turned / _DEGREES_PER_KEY, posinf=1)).clip(1)
    pieces = np.minimum(pieces, np.ceil(np.diff(codes) * 180 / _DEGREES_PER_KEY))  # faster than this cannot be seen
    limits.check("keys", int(pieces.sum()))
    marks = np.concatenate([[0], pieces.cumsum()])
    split: Floats = np.interp(np.arange(marks[-1] + 1), marks, codes)
    return split


def _decomposed(matrices: Floats) -> tuple[Floats, Floats, Floats]:
    """A mirror stays on one axis throughout, as a change of axis would flatten the node between two keys."""
    mirrored = np.linalg.det(matrices[:, :3, :3]) < 0
    signs = np.ones((len(matrices), 4))
    if mirrored.any():
        signs[mirrored, :3] = np.sign(transforms.decompose(matrices[mirrored][:1])[2])
    translations, rotations, scales = transforms.decompose(matrices * signs[..., None])
    return translations, rotations, scales * signs[:, :3]


def _leaves_rest(skeleton: Skeleton) -> bool:
    """Whether an animation with no time samples holds a pose of its own."""
    query = skeleton.animation
    rest = dict(zip(skeleton.joints, skeleton.rest, strict=True))
    posed = zip(query.GetJointOrder(), query.ComputeJointLocalTransforms(Usd.TimeCode.Default()) or (), strict=False)
    moved = any(joint in rest and not np.allclose(matrix, rest[joint], 1e-3, 1e-3) for joint, matrix in posed)
    return moved or any(query.ComputeBlendShapeWeights(Usd.TimeCode.Default()) or ())


def _report_unplayed(stage: Stage, prims: Sequence[Usd.Prim]) -> None:
    for prim in prims:
        if prim.IsA(UsdGeom.Camera) or prim.HasAPI("LightAPI"):
            varying = (each.GetName() for each in prim.GetAuthoredAttributes() if each.ValueMightBeTimeVarying())
            if names := [name for name in varying if not name.startswith(("xformOp:", "visibility"))]:
                stage.report.add("channel-ignored", str(prim.GetPath()), f"{', '.join(names)}: the first value is held")
