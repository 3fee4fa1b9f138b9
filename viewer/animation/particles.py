"""Particles as a pure function of model, clip and time. Nothing is stepped, so a time always looks the same."""

import math
from collections.abc import Sequence

import numpy as np

from viewer.animation.emission import Emission, emissions_of
from viewer.animation.pose import Pose
from viewer.animation.rig import mesh_bounds
from viewer.maths import Bools, Floats, Ints
from viewer.model import Clip, Emitter, RenderModel
from viewer.model.lean_dataclass import dataclass

_FARTHEST = 1e12  # a particle beyond this comes of damaged numbers
_FRAME_RANGE = ("first_frame", "last_frame")
_RANDOMS = 6  # for each particle: two for its place, two for its direction, its speed, its frame

# How far a particle may fly from its birthplace and still be framed.
_RANGE_ALONE = 150.0  # in its own widths, with no mesh: it is then a few pixels wide
_RANGE_BESIDE_MESH = 15.0  # in its own widths, so that the mesh is not lost
_RANGE_IN_MESHES = 2.0  # in the meshes' diagonal, however small it is


@dataclass(frozen=True, eq=False)
class Particles:
    """Those of one emitter that are alive, oldest first, in model space."""

    emitter: Emitter
    positions: Floats  # (n, 3)
    velocities: Floats  # (n, 3)
    axes: Floats  # (n, 2, 3): the plane of a particle that lies flat, on the ground or its emitter
    sizes: Floats  # (n, 2) width and height
    turns: Floats  # (n,) radians
    colors: Floats  # (n, 4) linear, with straight alpha
    frames: Ints  # (n,) cells of the flip-book
    strays: Bools  # (n,): flown so far that a picture which held them would show nothing

    def extremes(self, *, strays: bool = False) -> Floats:
        """(m, 3) points whose box holds every particle that can be seen, strays only if asked."""
        seen = (self.colors[:, 3] > 0) & (strays | ~self.strays)
        reach = np.hypot(*self.sizes[seen].T)[:, None] / 2
        if self.emitter.facing in ("emitter", "ground"):
            lengths = np.linalg.norm(self.axes[seen], axis=2, keepdims=True)
            reach = reach * np.linalg.norm(self.axes[seen] / lengths.clip(1e-300), axis=1)
        return np.concatenate([self.positions[seen] - reach, self.positions[seen] + reach])


def adrift(model: RenderModel, pose: Pose, batches: Sequence[Particles]) -> bool:
    """Whether there is nothing but strays to see."""
    if not any(batch.strays.any() for batch in batches):
        return False
    return not any(len(batch.extremes()) for batch in batches) and mesh_bounds(model, pose) is None


def framed_points(model: RenderModel, pose: Pose, batches: Sequence[Particles]) -> list[Floats]:
    """The extremes of each batch that a picture should hold. Strays count only if they are all there is."""
    strays = adrift(model, pose, batches)
    return [batch.extremes(strays=strays) for batch in batches]


def particles_at(model: RenderModel, clip: Clip | None, time: float, pose: Pose) -> tuple[Particles, ...]:
    """A batch for each visible emitter that has any alive. `pose` is the model's at that time."""
    if not model.emitters:
        return ()
    directions = model.space.upright()[:3, :3].T
    box = mesh_bounds(model, pose)
    mesh_size = 0.0 if box is None else math.dist(*box)
    with np.errstate(all="ignore"):
        batches = [
            _particles(emission, time, pose.world[emission.node], directions, mesh_size)
            for emission in emissions_of(model, clip)
            if pose.visible[emission.node]
        ]
    return tuple(batch for batch in batches if batch is not None)


def _particles(emission: Emission, time: float, now: Floats, directions: Floats, mesh_size: float) -> Particles | None:
    side, up, front = directions
    serials, births = emission.births(time)
    ages, lives = time - births, emission.value("life", births)
    alive = (ages < lives) | (lives < 0)
    if not alive.any():
        return None
    births, ages, lives = births[alive], ages[alive], lives[alive]
    emitter, chance = emission.emitter, _randoms(emission.node, serials[alive])
    shares = np.where(lives > 0, ages / lives, 0)

    matrices = emission.matrices(births)
    if emitter.follow == "all":
        matrices[:] = now
    elif emitter.follow == "position":
        matrices[:, 3] = now[3]
    starts, velocities = _launch(emission, births, matrices, chance)
    pull = emission.value("gravity", births)[:, None] * -up * ages[:, None]
    positions, velocities = starts + (velocities + pull / 2) * ages[:, None], velocities + pull
    if emitter.homing:
        to_target = emission.value("target", births) @ now[:3, :3] + now[3, :3] - positions
        positions = positions + to_target * shares[:, None]
        velocities = velocities * (1 - shares[:, None]) + to_target / lives[:, None].clip(1e-6)

    colors, sizes = _looks(emission, time, shares)
    sizes *= np.linalg.norm(matrices[:, 0, :3], axis=1, keepdims=True)
    widths = sizes.max(axis=1)  # before any stretch, which makes a streak no easier to see
    ranges = (
        np.maximum(_RANGE_BESIDE_MESH * widths, _RANGE_IN_MESHES * mesh_size) if mesh_size else _RANGE_ALONE * widths
    )
    strays = np.linalg.norm(positions - starts, axis=1) > ranges
    if emitter.facing == "velocity":
        sizes[:, 1] += np.linalg.norm(velocities, axis=1) * emission.value("stretch", births).clip(0)
    if not (np.abs(positions).max() < _FARTHEST and sizes.max() < _FARTHEST):
        return None
    turns, frames = emission.value("spin", births) * ages, _frames(emission, births, ages, chance[5])
    axes = np.broadcast_to([side, -front], (len(ages), 2, 3)) if emitter.facing == "ground" else matrices[:, :2, :3]
    return Particles(emitter, positions, velocities, axes, sizes, turns, colors, frames, strays)


def _randoms(seed: int, serials: Ints) -> Floats:
    """(_RANDOMS, n) in [0, 1): SplitMix64, which gives any particle's numbers without drawing those before it."""
    counters = serials * _RANDOMS + np.arange(_RANDOMS)[:, None] + ((seed + 1) << 40)
    bits = counters.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> np.uint64(shift))) * np.uint64(factor)
    randoms: Floats = (bits >> np.uint64(11)) / 2.0**53
    return randoms


def _launch(emission: Emission, births: Floats, matrices: Floats, chance: Floats) -> tuple[Floats, Floats]:
    """Where each particle starts, and its velocity then. Directions are even over the cone."""
    offsets = (chance[:2].T - 0.5) * emission.value("area", births)
    rise = 1 - chance[2] * (1 - np.cos(emission.value("spread", births).clip(0, 2 * np.pi) / 2))
    out, around = np.sqrt(1 - rise**2), chance[3] * 2 * np.pi
    speeds = emission.value("speed", births) + (2 * chance[4] - 1) * emission.value("speed_range", births)
    local = np.stack([out * np.cos(around), out * np.sin(around), rise]) * speeds
    velocities = np.einsum("in,nij->nj", local, matrices[:, :3, :3])
    if emission.emitter.inherits_velocity:
        velocities += emission.velocities(births)
    return matrices[:, 3, :3] + np.einsum("ni,nij->nj", offsets, matrices[:, :2, :3]), velocities


def _looks(emission: Emission, time: float, shares: Floats) -> tuple[Floats, Floats]:
    """(n, 4) colours and (n, 2) sizes at these shares of a life."""
    now, used = np.array([time]), slice(None, None, 1 if emission.emitter.has_mid else 2)
    stops = np.maximum.accumulate(emission.value("stops", now)[0])[used]
    table = np.array(
        [
            np.hstack([emission.value(f"{name}_{stop}", now)[0] for name in ("color", "alpha", "width", "height")])
            for stop in ("start", "mid", "end")[used]
        ]
    )
    if not table[:, 5].any():
        table[:, 5] = table[:, 4]
    values = np.stack([np.interp(shares, stops, column) for column in table.T], axis=1)
    return values[:, :4].clip(0, 1), np.abs(values[:, 4:])


def _frames(emission: Emission, births: Floats, ages: Floats, chance: Floats) -> Ints:
    columns, rows = emission.emitter.grid
    first, last = (emission.value(name, births).round().clip(0, columns * rows - 1) for name in _FRAME_RANGE)
    count = np.abs(last - first) + 1
    played = ages * np.abs(emission.value("fps", births)) + chance * count * emission.emitter.random_frame
    frames: Ints = (first + np.sign(last - first) * (np.floor(played) % count)).astype(np.intp)
    return frames
