"""One instance's constraint and spring modifiers, kept for as long as the motion that drives them stays the same."""

import math
import time

from viewer.animation.blending import Blend
from viewer.animation.evaluation import Modifier, PoseSource
from viewer.animation.modifiers.basic import Adjust, Adjustment, Override
from viewer.animation.modifiers.constraints import Constrain
from viewer.animation.modifiers.overrides import Overrides
from viewer.animation.modifiers.spring_solver import RATE, SpringSolver
from viewer.animation.modifiers.springs import Preview, Simulation, Springs
from viewer.animation.rig import layout_of
from viewer.model import RenderModel

_KEPT_MOTIONS = 3
_AHEAD = 10.0  # seconds; a preview's simulation runs this far past the playhead, or twice as far, for trails


class DynamicsState:
    def __init__(self, model: RenderModel) -> None:
        self._model = model
        self._driven = {each.node for each in model.dynamics.constraints} | {
            each.node for each in model.dynamics.joints
        }
        self._held: frozenset[int] | None = None
        self._simulations: list[tuple[object, Simulation]] = []  # the latest last
        self._active: Simulation | None = None
        self._waited: Simulation | None = None  # the active one at the last `catch_up`
        self.preview: Preview | None = None

    def modifiers(
        self, blend: Blend, adjustment: Adjustment | None, overrides: Overrides, *, springs: bool
    ) -> list[Modifier]:
        """None for the untouched rest pose, which stays the file's. A held node is neither constrained nor swung."""
        model, moved = self._model, frozenset(overrides.moved_nodes())
        self._active = None
        if blend.clip is None and not moved:
            return []
        if (held := moved & self._driven) != self._held:
            self._held, self._solver = held, SpringSolver(model, held)
            self._constrain: list[Modifier] = [Constrain(model, held)] if model.dynamics.constraints else []
        if not (springs and len(self._solver.nodes) and blend.clip and blend.clip.duration):
            return self._constrain

        # Morphs, visibility and gaze move no spring, so a change to them costs no new run.
        layout = layout_of(model)
        wanted = (column for node in moved for column in layout.transform_columns(node))
        columns = {column: overrides.columns[column] for column in wanted if column in overrides.columns}
        key = (blend, adjustment, columns, {node: matrix.tobytes() for node, matrix in overrides.sheared.items()})
        found = next((kept for kept in self._simulations if kept[0] == key), None)
        if found is None:
            before: list[Modifier] = [Adjust(adjustment)] if adjustment else []
            before += [Override(columns, dict(overrides.sheared))] if moved else []
            found = key, Simulation(self._solver, PoseSource(model, blend, (*before, *self._constrain)))
        self._simulations = [*(kept for kept in self._simulations if kept is not found), found][-_KEPT_MOTIONS:]
        self._active = found[1]
        return [*self._constrain, Springs(self._active, self.preview)]

    @staticmethod
    def without_springs(modifiers: tuple[Modifier, ...]) -> tuple[Modifier, ...]:
        return tuple(each for each in modifiers if not isinstance(each, Springs))

    def start_preview(self, *, playing: bool) -> bool:
        """Returns whether there was none."""
        before, self.preview = self.preview, self.preview or Preview()
        self.preview.playing = playing
        return before is None

    def catch_up(self, seconds: float) -> tuple[bool, bool]:
        """Run a preview's simulation for about so long. Returns whether more is to do, and whether to pose again.

        A motion that is new since the last call is left alone: in a drag or a cross-fade it is gone by the next.
        """
        simulation, preview, waited = self._active, self.preview, self._waited
        self._waited = simulation
        if simulation is None or preview is None or (clip := simulation.motion.blend.clip) is None:
            return False, False
        goal = min((math.ceil(preview.time / _AHEAD) + 1) * _AHEAD, clip.duration) * RATE
        behind, deadline = simulation.reached < goal, time.perf_counter() + seconds
        while simulation is waited and simulation.reached < goal:
            simulation.extend()
            if time.perf_counter() > deadline:
                break
        settles = preview.provisional and not preview.playing and simulation.reached >= preview.time * RATE
        return simulation.reached < goal, settles or (behind and simulation.reached >= goal)
