"""Stray weights: patches of a bone's weight that lie far from the bone, on a surface that follows other bones.

A patch is a connected set of vertices that have some weight of one bone, and its hosts are the strongest bones of the
vertices around it. A cape or a skirt is no stray: its patches reach their bone, or fade out at their rim.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from viewer.analysis.surface import SkinnedSurface
from viewer.animation.pose import Pose
from viewer.animation.rig import rest_pose
from viewer.maths import Bools, Floats, Ints
from viewer.maths.topology import connected_components
from viewer.model import RenderModel

_FEWEST_STEPS = 2  # from a host to the bone: a parent or a child is never far
_FAR = 0.25  # along the skeleton, as a share of its size
_FARTHER = 1.5  # the patch is this many times as far from the bone as from its hosts
_BEYOND = 0.075  # and farther by this share of the skeleton's size: a strap may follow the pack beside it
_FAINTEST = 0.08  # mean weight at the rim; painted and computed weights fade out below it
_FOREIGN = 0.8  # of the rim has far hosts; the rest may be other strays
_SHARED = 1 / 3  # the weight that makes a neighbour's second bone a host too
_LARGEST = 0.25  # of the mesh's vertices


class Stray(NamedTuple):
    joint: int  # its position in the skin
    vertices: Ints  # the mesh's
    weight: float  # the greatest


class Skeleton:
    """Distances in the rest pose, in model space."""

    def __init__(self, model: RenderModel) -> None:
        self._model = model

    @cached_property
    def _rest(self) -> Pose:
        return rest_pose(self._model)

    @cached_property
    def _heads(self) -> Floats:
        return self._rest.world[:, 3, :3]

    @cached_property
    def _tails(self) -> Floats:
        """Amid a bone's children; a last bone has no length."""
        bones, parents = self._model.bones, self._model.hierarchy.parents
        children = bones[parents[bones] >= 0]
        reach = np.zeros_like(self._heads)
        np.add.at(reach, parents[children], self._heads[children] - self._heads[parents[children]])
        tails: Floats = self._heads + reach / np.bincount(parents[children], minlength=len(reach)).clip(1)[:, None]
        return tails

    @cached_property
    def size(self) -> float:
        return float(np.ptp(self._heads[self._model.bones], axis=0).max())

    def far_apart(self, surface: SkinnedSurface, joints: Ints, others: Ints) -> Bools:
        """Whether the way along the skeleton is long, for pairs of the skin's joints."""
        nodes, parents = surface.skin.joints, self._model.hierarchy.parents
        pairs, pair_of = np.unique(joints.astype(np.int64) * len(nodes) + others, return_inverse=True)
        ends = np.sort(nodes[np.stack(np.divmod(pairs, len(nodes)))], axis=0)
        steps, lengths = np.zeros(len(pairs), int), np.zeros(len(pairs))
        # Parents come first, so the later end is never the common ancestor.
        while len(apart := np.flatnonzero((ends[0] != ends[1]) & (ends[0] >= 0))):
            later = ends[1, apart]
            steps[apart] += 1
            lengths[apart] += np.linalg.norm(self._heads[later] - self._heads[parents[later]], axis=1)
            ends[:, apart] = np.sort([ends[0, apart], parents[later]], axis=0)
        far: Bools = ((ends[0] >= 0) & (steps >= _FEWEST_STEPS) & (lengths > _FAR * self.size))[pair_of]
        return far

    def distances(self, surface: SkinnedSurface, vertices: Ints, joints: Ints) -> Floats:
        """From each vertex to a bone, as the two were bound."""
        matrices, nodes = self._rest.palette[surface.skin.rows][joints], surface.skin.joints[joints]
        offsets = np.einsum("ni,nij->nj", surface.positions[vertices], matrices[:, :3, :3])
        offsets += matrices[:, 3, :3] - self._heads[nodes]
        bones = self._tails[nodes] - self._heads[nodes]
        along = ((offsets * bones).sum(axis=1) / (bones * bones).sum(axis=1).clip(1e-30)).clip(0, 1)
        distances: Floats = np.linalg.norm(offsets - along[:, None] * bones, axis=1)
        return distances


def find_strays(surface: SkinnedSurface, skeleton: Skeleton) -> list[Stray]:
    """One for each bone that has any."""
    joints, weights = surface.joints, surface.weights
    if len(surface.skin.joints) < 2:
        return []
    inner, outer = surface.edges
    hosts = joints[:, 0]
    # Few bones are anywhere beside a far host that is much nearer; only their patches are traced.
    pulling = np.where((weights >= _FAINTEST) & (weights[:, :1] > 0), joints, -1)
    pulls = pulling.take(inner, axis=0)
    edge, lane = np.nonzero((pulls >= 0) & (pulls != hosts[outer][:, None]))
    joint, host = pulls[edge, lane], hosts[outer[edge]]
    far = skeleton.far_apart(surface, joint, host)
    vertex, joint, host = inner[edge[far]], joint[far], host[far]
    remote = skeleton.distances(surface, vertex, joint) > _FARTHER * skeleton.distances(surface, vertex, host)
    found = (_stray(surface, skeleton, suspect) for suspect in np.unique(joint[remote]).tolist())
    return [stray for stray in found if stray]


def _stray(surface: SkinnedSurface, skeleton: Skeleton, joint: int) -> Stray | None:
    pull = np.einsum("ij,ij->i", surface.weights, surface.joints == joint)
    pulled, count = pull > 0, len(pull)
    inner, outer = surface.edges[:, pulled[surface.edges[0]]]
    patch = connected_components(count, inner[pulled[outer]], outer[pulled[outer]])
    rim = ~pulled[outer] & (surface.weights[outer, 0] > 0)
    inner, outer = inner[rim], outer[rim]
    hosts = surface.joints[outer, 0]
    seconds = np.where(surface.weights[outer, 1] >= _SHARED, surface.joints[outer, 1], hosts)
    own = np.full(len(hosts), joint)
    foreign = skeleton.far_apart(surface, own, hosts) & skeleton.far_apart(surface, own, seconds)

    def rim_mean(values: "Floats | Bools") -> Floats:
        means: Floats = np.bincount(patch[inner], values, count) / np.bincount(patch[inner], minlength=count).clip(1)
        return means

    members = np.flatnonzero(pulled)
    nearest = np.full(count, np.inf)
    np.minimum.at(nearest, patch[members], skeleton.distances(surface, members, np.full(len(members), joint)))
    from_hosts = rim_mean(skeleton.distances(surface, inner, hosts))
    stray = (
        (rim_mean(foreign) >= _FOREIGN)
        & (rim_mean(pull[inner]) >= _FAINTEST)
        & (nearest > np.maximum(_FARTHER * from_hosts, from_hosts + _BEYOND * skeleton.size))
        & (np.bincount(patch[members], minlength=count) <= _LARGEST * count)
    )
    vertices = members[stray[patch[members]]]
    return Stray(joint, vertices, float(pull[vertices].max())) if len(vertices) else None
