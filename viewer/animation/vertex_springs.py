"""Vertices on springs, which lag behind their nodes while a clip plays."""

import math

import numpy as np

from viewer.animation.instance import ModelInstance
from viewer.maths import Floats
from viewer.maths.arrays import frozen
from viewer.model import RenderModel, VertexBlock

STEP = 1 / 60  # seconds
_LONGEST_ADVANCE = 0.25  # seconds; the rest of a stalled frame is dropped
_MOST_SUBSTEPS = 8
_JUMP_METRES = 1.0  # a node that moves further in one step has been placed, not moved
_FLAT = 1e-18  # a determinant below this leaves a node no space of its own


class VertexSpringSolver:
    """Runs the `Sway` deformers of an instance. It changes only pictures, through `instance.sway_offsets`."""

    def __init__(self, instance: ModelInstance) -> None:
        self.instance = instance
        model = instance.model
        self._jump = _JUMP_METRES / (model.space.metres_per_unit or 1.0)
        swaying = {(p.node, block.index): block for p in model.placements for block in p.mesh.blocks if block.sway}
        counts = np.array([block.count for block in swaying.values()], np.intp)
        ends = counts.cumsum().tolist()
        self._spans = dict(zip(swaying, map(slice, [0, *ends], ends), strict=True))  # of the vertices below
        self._nodes = np.array([node for node, _ in swaying], np.intp)
        self._owners = np.arange(len(swaying)).repeat(counts)  # for each vertex, its place in `_nodes`
        table = np.concatenate([np.empty((0, 6)), *(_springs(model, block) for block in swaying.values())])
        self._rest, self._reach, stiffness, damping = (part.copy() for part in np.split(table, [3, 4, 5], axis=1))

        # A stiff or heavily damped spring needs shorter steps. Past the shortest, it is softened instead.
        quickest = _MOST_SUBSTEPS / STEP
        self._stiffness, self._damping = stiffness.clip(0, quickest**2), damping.clip(0, quickest)
        rate = max(math.sqrt(self._stiffness.max(initial=0)), self._damping.max(initial=0))
        self._substeps = max(math.ceil(rate * STEP), 1)
        self._settle()

    @staticmethod
    def wanted(model: RenderModel) -> bool:
        """Whether the model has anything that sways."""
        return any(block.sway is not None for block in model.blocks)

    def rest(self) -> None:
        """Put every vertex back at rest. Call it after a seek, and to turn the sway off."""
        self._settle()
        if self.instance.sway_offsets:
            self.instance.sway_offsets = {}

    def _settle(self) -> None:
        self._offsets, self._velocities = np.zeros_like(self._rest), np.zeros_like(self._rest)
        self._frames: Floats | None = None  # the nodes' matrices at the last step
        self._unspent = 0.0  # seconds since then

    def advance(self, seconds: float) -> None:
        """Call once the instance has been posed `seconds` further on, in either direction."""
        if not math.isfinite(seconds):
            raise ValueError(f"the time must be finite, not {seconds}")
        if not self._spans:
            return
        now = self.instance.pose.world[self._nodes]
        if (start := self._frames) is None:
            self._frames = now
            return
        elapsed = min(self._unspent + abs(seconds), _LONGEST_ADVANCE)
        steps = int(elapsed / STEP + 1e-6)
        self._unspent = elapsed - steps * STEP
        if not steps:
            return
        jumped = np.linalg.norm(now[:, 3, :3] - start[:, 3, :3], axis=1) > self._jump * elapsed / STEP
        before = start
        with np.errstate(all="ignore"):
            for step in range(1, steps + 1):
                self._frames = start + (now - start) * (step * STEP / elapsed)
                self._carry(before, self._frames)
                self._swing()
                before = self._frames
        still = jumped[self._owners] | ~np.isfinite(self._offsets + self._velocities).all(axis=1)
        self._offsets[still] = self._velocities[still] = 0
        offsets = frozen(self._offsets.astype(np.float32))
        self.instance.sway_offsets = {key: offsets[span] for key, span in self._spans.items()}

    def _carry(self, before: Floats, after: Floats) -> None:
        """Restate the vertices in their nodes' new spaces, so that they stay put in the world."""
        usable = np.abs(np.linalg.det(after)) > _FLAT
        changes = np.tile(np.eye(4), (len(after), 1, 1))
        changes[usable] = before[usable] @ np.linalg.inv(after[usable])
        turns, shifts = changes[:, :3, :3].take(self._owners, 0), changes[:, 3, :3].take(self._owners, 0)
        self._offsets = np.einsum("ni,nij->nj", self._rest + self._offsets, turns) + shifts - self._rest
        self._velocities = np.einsum("ni,nij->nj", self._velocities, turns)

    def _swing(self) -> None:
        seconds = STEP / self._substeps
        for _ in range(self._substeps):
            self._velocities -= (self._stiffness * self._offsets + self._damping * self._velocities) * seconds
            self._offsets = (self._offsets + self._velocities * seconds).clip(-self._reach, self._reach)


def _springs(model: RenderModel, block: VertexBlock) -> Floats:
    """(n, 6): each vertex's place at rest, how far it may stray from there, its stiffness and its damping."""
    assert block.sway is not None
    return np.column_stack([model.vertices.positions[block.rows], block.sway.springs()])
