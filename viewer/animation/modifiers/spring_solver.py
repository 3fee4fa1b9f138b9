"""The Verlet solver of VRM's spring bones.

A joint's step needs its parent's same step and its own step before. So the joints go as a wavefront: each runs one step
behind its parent, and a round moves them all. `n` steps take `n + depth` rounds, not `n * depth`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from viewer.animation.pose import Pose
from viewer.maths import Floats, Ints, quaternions, transforms
from viewer.model import RenderModel
from viewer.model.dynamics import Collider

RATE = 60  # steps a second
_TINY = 1e-30
_NEXT, _LAST = np.array([1, 2, 0]), np.array([2, 0, 1])


class Tips(NamedTuple):
    """All that the springs remember: (joints, 3) places, each in the space of its joint's centre."""

    current: Floats
    previous: Floats


class SpringSolver:
    """Steps a model's spring joints, but for the `held` nodes. It keeps no state."""

    def __init__(self, model: RenderModel, held: frozenset[int]) -> None:
        joints = sorted((each for each in model.dynamics.joints if each.node not in held), key=lambda each: each.node)
        marked = model.hierarchy.mask(each.node for each in joints)
        above, depths = model.hierarchy.nearest_ancestors(marked).tolist(), {-1: -1}
        for each in joints:
            depths[each.node] = depths[above[each.node]] + 1
        joints.sort(key=lambda each: depths[each.node])
        rows = {each.node: row for row, each in enumerate(joints)} | {-1: len(joints)}  # a last row never moves

        self.nodes = np.array([each.node for each in joints], np.intp)
        self._depths = np.array([depths[each.node] for each in joints], np.intp)
        self._parents = np.array([rows[above[each.node]] for each in joints], np.intp)
        self._rest = model.rest.rotations[self.nodes]
        self._tip_nodes = np.array([each.tip_node for each in joints], np.intp)
        self._tips = np.array([each.tip for each in joints])
        self._stiffness = np.array([[each.stiffness / RATE] for each in joints])
        self._inertia = np.array([[1 - each.drag] for each in joints])
        self._gravity = np.array([each.gravity for each in joints]) / RATE
        centers = [-1 if each.center is None else each.center for each in joints]
        self._centers, self._center_rows = np.unique(np.array(centers, np.intp), return_inverse=True)
        lists, radii = [each.colliders for each in joints], [each.radius for each in joints]
        self._colliders = _Colliders(model.dynamics.colliders, lists, radii) if any(lists) else None

    def swung(self, pose: Pose, swings: Floats) -> Pose:
        """With each joint turned from its rest rotation by a quaternion, as `run` gives them."""
        return pose.with_rotations(self.nodes, quaternions.multiply(self._rest, swings))

    def at_rest(self, pose: Pose) -> Tips:
        """Still, with each joint at its rest rotation."""
        world = pose.with_rotations(self.nodes, self._rest).world
        from_world = transforms.invert(self._center_matrices(world))[self._center_rows]
        tips = _moved(_moved(self._tips, world[self._tip_nodes]), from_world)
        return Tips(tips, tips)

    def run(self, poses: Pose, tips: Tips) -> tuple[Floats, Tips]:
        """A step for each of some poses: the (steps, joints, 4) swings, and where the last leaves the tips."""
        world = poses.with_rotations(self.nodes, self._rest).world
        steps, count = len(world), len(self.nodes)
        frames = world[:, self.nodes]
        origins = frames[:, :, 3, :3]
        bones = _moved(self._tips, world[:, self._tip_nodes]) - origins
        lengths = np.sqrt(np.vecdot(bones, bones))[..., None]
        directions = bones / np.maximum(lengths, _TINY)
        offsets = origins - np.concatenate([origins, np.zeros((steps, 1, 3))], axis=1)[:, self._parents]
        if centered := bool((self._centers >= 0).any()):
            to_world = self._center_matrices(world)
            from_world = transforms.invert(to_world)
        shapes = self._colliders.placed(world) if self._colliders else None

        current, previous = tips.current.copy(), tips.previous.copy()
        # What each joint's latest step did to all below it: a turn in model space, about its head.
        turns, heads = np.tile(np.eye(3), (count + 1, 1, 1)), np.zeros((count + 1, 3))
        arcs, every = np.empty((steps, count, 4)), np.arange(count)
        rounds = np.arange(steps + self._depths[-1])
        firsts, ends = np.searchsorted(self._depths, [rounds - steps, rounds], side="right").tolist()
        for number, rows in enumerate(map(slice, firsts, ends)):
            step, parents = number - self._depths[rows], self._parents[rows]
            at, above = (step, every[rows]), turns[parents]
            direction, length = directions[at], lengths[at]
            head = heads[parents] + _turned(offsets[at], above)
            tip = current[rows] + (current[rows] - previous[rows]) * self._inertia[rows]
            if centered:
                tip = _moved(tip, to_world[step, self._center_rows[rows]])
            tip += _turned(direction, above) * self._stiffness[rows] + self._gravity[rows]
            tip = head + _unit(tip - head) * length
            if self._colliders and shapes is not None:
                self._colliders.push(tip, head, length, every[rows], step, shapes)
            previous[rows] = current[rows]
            current[rows] = _moved(tip, from_world[step, self._center_rows[rows]]) if centered else tip
            arcs[at] = arc = _arc(direction, _unit(np.vecdot(above, (tip - head)[:, None])))
            turns[rows], heads[rows] = quaternions.to_matrices(arc) @ above, head

        axes = _unit(frames[..., :3, :3])
        handedness = np.sign(np.vecdot(_cross(axes[..., 0, :], axes[..., 1, :]), axes[..., 2, :]))[..., None]
        arcs[..., :3] = np.vecdot(axes, arcs[..., None, :3]) * handedness
        return arcs, Tips(current, previous)

    def _center_matrices(self, world: Floats) -> Floats:
        return np.where(self._centers[:, None, None] < 0, np.eye(4), world[..., self._centers, :, :])


class _Colliders:
    """Each joint's colliders, as the rows of a padded table."""

    def __init__(self, colliders: Sequence[Collider], lists: Sequence[Sequence[int]], radii: Sequence[float]) -> None:
        self._nodes = np.array([each.node for each in colliders])
        self._heads = np.array([each.head for each in colliders])
        self._tails = np.array([each.tail for each in colliders])
        self._normals = np.array([each.normal or (0.0, 0.0, 0.0) for each in colliders])
        width = max(map(len, lists))
        self._table = np.array([[*rows, *[-1] * (width - len(rows))] for rows in lists])
        self._slots = np.arange(width)
        self._planes = np.array([each.normal is not None for each in colliders])[self._table]
        self._any_planes = bool(self._planes.any())
        self._sides = np.array([-1.0 if each.inside else 1.0 for each in colliders])[self._table]
        sizes = np.array([each.radius for each in colliders])[self._table]
        self._margins = np.where(self._table < 0, -np.inf, self._sides * sizes + np.array(radii)[:, None])

    def placed(self, world: Floats) -> Floats:
        """(4, 3, steps, colliders): the heads, the spans to the tails, those over their squares, and the normals."""
        frames = world[:, self._nodes]
        heads = _moved(self._heads, frames)
        spans = _moved(self._tails, frames) - heads
        measures = spans / np.maximum(np.vecdot(spans, spans), _TINY)[..., None]
        normals = _unit(_turned(self._normals, frames[..., :3, :3]))
        return np.ascontiguousarray(np.moveaxis(np.array([heads, spans, measures, normals]), -1, 1))

    def push(self, tips: Floats, heads: Floats, lengths: Floats, joints: Ints, steps: Ints, shapes: Floats) -> None:
        """Moves `tips` out of their colliders, in order. A round resolves every joint's next hit."""
        rows, done = np.arange(len(joints)), np.full(len(joints), -1)
        flat = shapes[: 3 + self._any_planes].reshape(-1, 3, shapes[0, 0].size)
        while len(rows):
            own = joints[rows]
            near = flat.take(steps[rows, None] * shapes.shape[-1] + self._table[own], axis=-1)
            away = tips[rows].T[:, :, None] - near[0]
            away -= near[1] * np.minimum(np.maximum((away * near[2]).sum(axis=0), 0), 1)
            distances = np.sqrt((away * away).sum(axis=0))
            if self._any_planes:
                distances = np.where(self._planes[own], (away * near[3]).sum(axis=0), distances)
                away = np.where(self._planes[own], near[3], away)
            depths = self._margins[own] - self._sides[own] * distances
            hits = (depths > 0) & (self._slots > done[:, None])
            if not len(hit := np.flatnonzero(hits.any(axis=1))):
                return
            rows, done = rows[hit], hits[hit].argmax(axis=1)
            out = _unit(away[:, hit, done].T) * (depths[hit, done] * self._sides[own[hit], done])[:, None]
            tips[rows] = heads[rows] + _unit(tips[rows] + out - heads[rows]) * lengths[rows]


def _turned(vectors: Floats, matrices: Floats) -> Floats:
    turned: Floats = (vectors[..., None, :] @ matrices)[..., 0, :]
    return turned


def _moved(points: Floats, matrices: Floats) -> Floats:
    return _turned(points, matrices[..., :3, :3]) + matrices[..., 3, :3]


def _unit(vectors: Floats) -> Floats:
    unit: Floats = vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), _TINY)[..., None]
    return unit


def _cross(a: Floats, b: Floats) -> Floats:
    """`np.cross` without its overhead, which would be a third of a round."""
    return a.take(_NEXT, -1) * b.take(_LAST, -1) - a.take(_LAST, -1) * b.take(_NEXT, -1)


def _arc(start: Floats, end: Floats) -> Floats:
    """`quaternions.between` for unit or zero vectors."""
    scalar = 1 + np.vecdot(start, end)[:, None]
    if scalar.min(initial=1.0) < 1e-9:
        return quaternions.between(start, end)
    return _unit(np.concatenate([_cross(start, end), scalar], axis=1))
