"""Retargeting by name, for rigs that have the same bones but other axes, lengths or rest poses."""

from collections.abc import Mapping

import numpy as np

from viewer.animation.retarget.skeleton import NO_TURN, ClipMotion, Keys, Motion, Skeleton
from viewer.maths import Floats, quaternions
from viewer.maths.surfaces import unit
from viewer.model import Clip, RenderModel, Track


class CreatureSolver:
    """Each bone points as its namesake does. The character keeps its bone lengths, and travel is scaled by size."""

    def __init__(
        self, source: RenderModel, model: RenderModel, namesakes: Mapping[int, int], *, own_translations: bool
    ) -> None:
        self._own_translations = own_translations
        self._skeleton = Skeleton(model, model.space.upright()[:3, :3])
        declared = Skeleton(source, source.space.upright()[:3, :3])
        bones = set(source.bones.tolist())
        self._leads = dict(sorted((ours, theirs) for theirs, ours in namesakes.items() if theirs in bones))
        self._parents = {
            node: next((other for other in self._skeleton.lineage(node)[1:] if other in self._leads), -1)
            for node in self._leads
        }
        below = [node for node, parent in self._parents.items() if parent >= 0]
        above = [self._parents[node] for node in below]
        ours = self._skeleton.rest[below] - self._skeleton.rest[above]
        theirs = declared.rest[[self._leads[n] for n in below]] - declared.rest[[self._leads[n] for n in above]]
        facing = _facing(theirs, ours)
        self._source, theirs = Skeleton(source, declared.axes @ facing), theirs @ facing
        our_size, their_size = (float(np.linalg.norm(offsets, axis=1).sum()) for offsets in (ours, theirs))
        self._scale = our_size / their_size if our_size and their_size else 1.0

        self._fixes = {-1: NO_TURN}  # the turns that give the character the source's rest pose
        for node, parent in self._parents.items():
            children = np.equal(above, node)
            # A root on the ground is no bone: it does not point at the body.
            aims = children if parent >= 0 or children.sum() > 1 else np.zeros_like(children)
            self._fixes[node] = _fitted(self._fixes[parent], ours[aims], theirs[aims])

    def moved_nodes(self, clip: Clip) -> tuple[int, ...]:
        return tuple(self._leads)

    def tracks(self, clip: Clip) -> list[Track]:
        played = ClipMotion(self._source, clip, self._leads.values())
        sliding = set(self._leads)
        if self._own_translations:  # only the topmost of those that ever slide
            shifted = {node for _, motion in played for node in self._shifts(motion, sliding)}
            sliding = {node for node in shifted if shifted.isdisjoint(self._skeleton.lineage(node)[1:])}
        chunks = ((self._turns(motion), self._shifts(motion, sliding)) for _, motion in played)
        return self._skeleton.tracks(played.times, chunks)

    def _turns(self, motion: Motion) -> Keys:
        return {node: quaternions.multiply(motion.turns[lead], self._fixes[node]) for node, lead in self._leads.items()}

    def _shifts(self, motion: Motion, nodes: set[int]) -> Keys:
        shifts = {}
        for node in sorted(nodes):
            parent = self._parents[node]
            shift = self._source.shift(motion, self._leads[node], self._leads.get(parent, -1)) * self._scale
            if np.abs(shift).max() > 1e-6 * np.abs(self._skeleton.rest).max():
                shifts[node] = quaternions.rotate(quaternions.conjugate(self._fixes[parent]), shift)
        return shifts


def _facing(theirs: Floats, ours: Floats) -> Floats:
    """(3, 3): the quarter turns that make the source's bones lie as ours do, if any is clearly better than none."""
    theirs, ours = unit(theirs), unit(ours)
    yaws, tips = (
        quaternions.to_matrices(quaternions.from_axis_angle(np.tile(axis, (len(quarters), 1)), quarters * np.pi / 2))
        for axis, quarters in (((0.0, 1.0, 0.0), np.arange(4)), ((1.0, 0.0, 0.0), np.array([0, 1, -1])))
    )
    choices = (tips[:, None] @ yaws).reshape(-1, 3, 3).round()
    errors = np.square(theirs @ choices - ours).sum(axis=(1, 2)) + 1e-6
    facing: Floats = choices[(errors * ([1] + [2] * 3 + [20] * 8)).argmin()]
    return facing


def _fitted(start: Floats, ours: Floats, theirs: Floats) -> Floats:
    """Kabsch's rotation from our offsets to theirs. Where they leave the roll open, it is `start`'s."""
    turned = quaternions.rotate(start, ours)
    before, spread, after = np.linalg.svd(turned.T @ theirs)
    if spread[0] == 0:
        return start
    if spread[1] < 0.02 * spread[0]:
        return quaternions.multiply(quaternions.between(before[:, 0], after[0]), start)
    before[:, 2] *= np.sign(np.linalg.det(before @ after))
    return quaternions.multiply(quaternions.from_matrices(before @ after), start)
