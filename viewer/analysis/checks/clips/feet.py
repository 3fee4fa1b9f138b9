"""Feet that move over the ground while they stand on it.

A foot is the end of a limb that comes down to the floor and lifts off it again, whatever its name.
A hand or a tentacle that the figure holds high when at rest is none, though it may touch the floor.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from viewer.analysis.checks.clips.sampling import Fault, Frames
from viewer.animation.rig import rest_pose
from viewer.maths import Bools, Floats
from viewer.maths.arrays import runs
from viewer.model import RenderModel
from viewer.words import length_in_words

# Lengths are fractions of the figure's height.
_LOW = 0.1  # a foot's bones come this near the floor
_PLANTED = 0.006  # above a bone's own lowest
_LIFT = 0.02
_FROZEN = 1e-5
_SLIDE = 0.06  # of its whole size, since some figures are long and low
_UPRIGHT = 0.75  # a figure that sinks below this is falling or lying down, and drags its feet
_FALL = 0.25  # and so is one whose root changes height by this much
_TOPPLED = 0.7  # or tilts until the cosine is below this
_HELD_HIGH = 0.3  # at rest
_BRIEFEST = 0.15  # seconds on the ground that make a stance
_TURN = np.radians(20)  # the least that is a turn on the spot


class Stance(NamedTuple):
    column: int
    start: int  # frames
    end: int
    places: Floats  # (steps, 2) on the ground, halfway through each step
    velocities: Floats  # (steps, 2)


class Contact(NamedTuple):
    """A stance, judged against the ground that suits the clip best."""

    stance: Stance  # its velocities are relative to that ground
    distance: float  # slid, in the model's units
    slides: bool  # whether that is far enough to be a fault


def foot_slides(model: RenderModel, frames: Frames) -> Iterator[Fault]:
    """The worst stance of each foot. The value is the distance slid, in the model's units."""
    for stance, distance, slides in map(_worst, contacts(model, frames)):
        if slides:
            start, end = frames.times[[stance.start, stance.end]]
            slid = length_in_words(distance, model.space.metres_per_unit)
            message = f"slides {slid} in {end - start:.2f} s on the ground"
            middle = float(frames.times[(stance.start + stance.end) // 2])
            yield Fault(int(model.bones[stance.column]), middle, distance, message)


def contacts(model: RenderModel, frames: Frames) -> list[list[Contact]]:
    """Those of each foot, in order of time. Empty unless the figure stays upright and steps with two feet or more."""
    heights = frames.positions[..., 1]
    heights = heights - heights.min()
    tall = float(heights.max())
    hips = heights[:, frames.root]
    if heights.max(axis=1).min() <= _UPRIGHT * tall or np.ptp(hips) > _FALL * tall:
        return []
    ups = frames.root_ups
    if (ups @ ups[0] < _TOPPLED * np.linalg.norm(ups, axis=1) * np.linalg.norm(ups[0])).any():
        return []
    feet = [stances for foot in _feet(model, frames, heights / tall) if (stances := _stances(frames, foot, tall))]
    if len(feet) < 2:
        return []

    def judged(stance: Stance) -> Contact:
        distance = float(np.linalg.norm(np.diff(frames.times[stance.start : stance.end + 1]) @ stance.velocities))
        return Contact(stance, distance, distance > _SLIDE * max(tall, frames.size))

    readings = ([[judged(stance) for stance in foot] for foot in reading] for reading in _readings(frames, feet))
    return min(readings, key=lambda reading: sum(_worst(foot).distance for foot in reading))


def _readings(frames: Frames, feet: list[list[Stance]]) -> Iterator[list[list[Stance]]]:
    """The stances as seen from each ground that the clip may be meant for."""
    yield feet
    if frames.travels:
        return
    # Under a clip that plays in place the ground may run backwards, as fast as most planted feet do.
    run = np.median(np.concatenate([stance.velocities for foot in feet for stance in foot]), axis=0)
    yield [[stance._replace(velocities=stance.velocities - run) for stance in foot] for foot in feet]

    # Or it may turn: planted feet swing round with the body, or against a turn that the game will add.
    middles = [np.concatenate([stance.places for stance in foot]).mean(axis=0) for foot in feet]
    body_turns = abs(frames.turn) > _TURN
    pivots = [frames.positions[:, frames.root, ::2].mean(axis=0), np.mean(middles, axis=0)]
    for pivot in pivots + middles if body_turns else pivots:
        sweeps = np.array([sum(_sweep(frames, stance, pivot) for stance in foot) for foot in feet])
        if body_turns or (sweeps > _TURN / 2).all() or (sweeps < -_TURN / 2).all():
            yield _on_turning_ground(frames, feet, pivot, np.sign(sweeps.sum()))


def _tangents(stance: Stance, pivot: Floats) -> Floats:
    """(steps, 2): the velocity of the ground under a stance, if it turns about `pivot` by a radian a second."""
    tangents: Floats = (stance.places - pivot)[:, ::-1] * (1, -1)
    return tangents


def _sweep(frames: Frames, stance: Stance, pivot: Floats) -> float:
    """The radians that a stance goes round `pivot`."""
    tangents = _tangents(stance, pivot)
    rates = (tangents * stance.velocities).sum(axis=1) / (tangents**2).sum(axis=1).clip(1e-300)
    return float(np.diff(frames.times[stance.start : stance.end + 1]) @ rates)


def _on_turning_ground(frames: Frames, feet: list[list[Stance]], pivot: Floats, way: float) -> list[list[Stance]]:
    """The ground turns only one way, at each step by the rate that best fits all the feet on it."""
    moments, weights = np.zeros((2, len(frames.times)))
    for stance in chain(*feet):
        tangents = _tangents(stance, pivot)
        moments[stance.start : stance.end] += (tangents * stance.velocities).sum(axis=1)
        weights[stance.start : stance.end] += (tangents**2).sum(axis=1)
    rates = way * (way * moments / weights.clip(1e-300)).clip(0)

    def relative(stance: Stance) -> Stance:
        ground = rates[stance.start : stance.end, None] * _tangents(stance, pivot)
        return stance._replace(velocities=stance.velocities - ground)

    return [[relative(stance) for stance in foot] for foot in feet]


def takes_steps(model: RenderModel, frames: Frames) -> bool:
    """Whether two feet lift by turns, as in a gait."""
    heights = frames.positions[..., 1]
    heights = (heights - heights.min()) / (np.ptp(heights) or 1)
    lifts = [heights[:, foot].mean(axis=1) for foot in _feet(model, frames, heights)]
    return any((a - b).max() > _LIFT and (b - a).max() > _LIFT for a, b in combinations(lifts, 2))


def _feet(model: RenderModel, frames: Frames, heights: Floats) -> list[list[int]]:
    """The columns of each foot's bones: those that get low, under one leg that does not."""
    lowest, parents = heights.min(axis=0), model.hierarchy.parents
    columns = {int(node): column for column, node in enumerate(model.bones)}
    lifted = (lowest < _LOW) & (np.ptp(heights, axis=0) > _LIFT) & frames.seen
    lifted &= ~_held_high(model, float(np.ptp(frames.positions[..., 1])))
    feet = defaultdict(list)
    for column in np.flatnonzero(lifted).tolist():
        top = int(model.bones[column])
        while (parent := columns.get(int(parents[top]))) is not None and lowest[parent] < _LOW:
            top = int(parents[top])
        if parent is not None:
            feet[top].append(column)
    return list(feet.values())


def _held_high(model: RenderModel, tall: float) -> Bools:
    """For each bone, at rest. None is, if the rest pose is not about as tall as the clip's, and so is no stance."""
    heights = rest_pose(model).world[model.bones, 3, :3] @ model.space.upright()[:3, 1]
    high: Bools = (heights - heights.min() > _HELD_HIGH * tall) & (np.ptp(heights) > _UPRIGHT * tall)
    return high


def _stances(frames: Frames, foot: list[int], tall: float) -> list[Stance]:
    """A foot rolls from heel to toe, so at each step its stillest planted bone speaks for it."""
    positions = frames.positions[:, foot]
    heights = positions[..., 1]
    down = heights < heights.min(axis=0) + _PLANTED * tall
    # While the whole figure holds still, so does the ground under a clip that plays in place.
    going = np.abs(np.diff(frames.positions, axis=0)).max(axis=(1, 2)) > _FROZEN * tall
    planted = down[:-1] & down[1:] & going[:, None]
    velocities = np.diff(positions[..., ::2], axis=0) / np.diff(frames.times)[:, None, None]
    stillest = np.where(planted, np.linalg.norm(velocities, axis=-1), np.inf).argmin(axis=1)
    steps = np.arange(len(stillest))
    places, chosen = (positions[:-1] + positions[1:])[steps, stillest, ::2] / 2, velocities[steps, stillest]
    return [
        Stance(foot[int(np.bincount(stillest[start:end]).argmax())], start, end, places[start:end], chosen[start:end])
        for start, end in runs(np.asarray(planted.any(axis=1)))
        if frames.times[end] - frames.times[start] >= _BRIEFEST
    ]


def _worst(foot: list[Contact]) -> Contact:
    return max(foot, key=lambda contact: contact.distance)
