"""Spring bones as a pose modifier: stepped from the clip's start with checkpoints, or run freely for the window."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from viewer.animation.evaluation import PoseSource
from viewer.animation.modifiers.spring_solver import RATE, SpringSolver, Tips
from viewer.animation.pose import Pose
from viewer.maths import Floats, Ints, quaternions

SPAN = 30  # steps from one checkpoint to the next
_KEPT_SPANS = 240  # whose swings are kept; any other is run again from its checkpoint
_RUN_UP = 60  # steps that stand in for all that came before
_LONGEST_STRIDE = 20  # steps; a playhead that moves further has jumped


class Simulation:
    """The springs of one motion, from its start. Step 0 is the rest rotations, and span `n` follows step `n * SPAN`."""

    def __init__(self, solver: SpringSolver, motion: PoseSource) -> None:
        self.solver, self.motion = solver, motion
        self._checkpoints: list[Tips] = []
        self._swings: dict[int, Floats] = {}  # by span, the oldest first

    @property
    def reached(self) -> int:
        """The last step that has been run."""
        return max(len(self._checkpoints) - 1, 0) * SPAN

    def extend(self) -> None:
        """Run one more span."""
        self._span(self.reached // SPAN)

    def at_rest(self, step: int) -> Tips:
        return self.solver.at_rest(self.motion.pose(np.array(step / RATE)))

    def run(self, step: int, count: int, tips: Tips) -> tuple[Floats, Tips]:
        """The `count` steps after one that left `tips`."""
        return self.solver.run(self.motion.pose((step + 1 + np.arange(count)) / RATE), tips)

    def checkpoint(self, step: int) -> tuple[int, Tips]:
        """The last at or before a step that has been reached."""
        if not self._checkpoints:
            self._checkpoints.append(self.at_rest(0))
        return step // SPAN * SPAN, self._checkpoints[step // SPAN]

    def swings(self, steps: Ints, *, wait: bool = True) -> Floats:
        """(..., joints, 4). Without `wait`, the joints rest at steps that would have to be run."""
        swings = np.tile(quaternions.IDENTITY, (*steps.shape, len(self.solver.nodes), 1))
        spans, rows = np.divmod(steps - 1, SPAN)
        for span in np.unique(spans[spans >= 0]).tolist():
            if wait or span in self._swings:
                while self.reached < span * SPAN:
                    self.extend()
                swings[spans == span] = self._span(span)[rows[spans == span]]
        return swings

    def _span(self, span: int) -> Floats:
        if span not in self._swings:
            step, tips = self.checkpoint(span * SPAN)
            swings, tips = self.run(step, SPAN, tips)
            if span + 1 == len(self._checkpoints):
                self._checkpoints.append(tips)
            if len(self._swings) >= _KEPT_SPANS:
                del self._swings[next(iter(self._swings))]
            self._swings[span] = swings.astype(np.float32)
        return self._swings[span]


class _Run(NamedTuple):
    """Where a free run stands."""

    simulation: Simulation
    step: int
    tips: Tips
    swings: Floats  # (2, joints, 4): of the step before, and of this one


class Preview:
    """Springs for a playhead that cannot wait. They run on from what was last shown until the simulation catches up."""

    def __init__(self) -> None:
        self.time = 0.0  # the playhead's
        self.playing = False  # forwards; the springs then swing on where the clip loops
        self.provisional = False  # whether what was last shown is not the simulation's
        self._run: _Run | None = None
        self._exact: tuple[Simulation, int] | None = None  # what was last shown, if it was

    def swings(self, simulation: Simulation, steps: Ints) -> Floats:
        """At the two steps round the playhead."""
        step = int(steps[1])
        last = self._exact or self._run
        swings_on = self.playing and last is not None and (self.provisional or step < last[1])
        self.provisional = swings_on or step > simulation.reached
        if not self.provisional:
            self._exact, self._run = (simulation, step), None
            return simulation.swings(steps)
        run = self._run if self._exact is None else _resumed(*self._exact)
        self._exact, self._run = None, self._moved_on(run, simulation, step)
        return self._run.swings[[int(steps[0] == step), 1]]

    def _moved_on(self, run: _Run | None, simulation: Simulation, step: int) -> _Run:
        if run is None or run.simulation.solver is not simulation.solver:
            return _run_up(simulation, step)
        other_clip = run.simulation.motion.blend.clip is not simulation.motion.blend.clip
        if self.playing and (step < run.step or other_clip):
            # The body may be elsewhere now. The tips go with it, or they would whip across the gap.
            shift = simulation.at_rest(step - 1).current - run.simulation.at_rest(run.step).current
            run = run._replace(step=step - 1, tips=Tips(run.tips.current + shift, run.tips.previous + shift))
        elif other_clip or not 0 <= step - run.step <= _LONGEST_STRIDE:
            return _run_up(simulation, step)
        if step == run.step:
            return run
        swings, tips = simulation.run(run.step, step - run.step, run.tips)
        return _Run(simulation, step, tips, np.concatenate([run.swings, swings])[-2:])


def _run_up(simulation: Simulation, step: int) -> _Run:
    start = max(step - _RUN_UP, 0)
    return _run_from(simulation, start, simulation.at_rest(start), step)


def _resumed(simulation: Simulation, step: int) -> _Run:
    return _run_from(simulation, *simulation.checkpoint(max(step - 2, 0)), step)


def _run_from(simulation: Simulation, start: int, tips: Tips, step: int) -> _Run:
    swings = simulation.swings(np.zeros(2, np.intp))
    if step > start:
        later, tips = simulation.run(start, step - start, tips)
        swings = np.concatenate([swings, later])[-2:]
    return _Run(simulation, step, tips, swings)


@dataclass(frozen=True, eq=False)
class Springs:
    """Swings the spring joints. Between two steps it blends them."""

    simulation: Simulation
    preview: Preview | None = None

    def __call__(self, source: PoseSource, times: Floats) -> Pose:
        simulation, preview, clip = self.simulation, self.preview, source.blend.clip
        exact = np.round(np.clip(times, 0, clip.duration if clip else 0) * RATE, 4)
        steps = np.array([np.floor(exact), np.ceil(exact)], np.intp)
        if preview is not None and not times.ndim and math.isclose(times, preview.time):
            before, after = preview.swings(simulation, steps)
        else:
            before, after = simulation.swings(steps, wait=preview is None)
        swings = quaternions.normalize(before + (after - before) * np.asarray(exact - steps[0])[..., None, None])
        return simulation.solver.swung(source.pose(times), swings)
