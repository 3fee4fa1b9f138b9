"""A model with fewer triangles, for pictures in motion that software GL could not keep up with."""

import math
from collections import Counter
from dataclasses import replace

from viewer.gpu.passes.draws import Plan
from viewer.gpu.resources.buffers import Buffers
from viewer.gpu.software.clustering import clustered
from viewer.maths import Ints
from viewer.model import Part, Vertices
from viewer.model.geometry import CORNERS

_HEAVY = 900_000  # indices in a picture, from which it is sketched
_BUDGET = 300_000  # indices in a sketch
_FEWEST = 72  # that a part is asked to get by with


def sketch(plan: Plan, buffers: Buffers) -> Plan:
    """The same plan, unless it is heavy."""
    repeats: Counter[Part] = Counter()
    for draw in plan.draws:
        repeats[draw.gpu_part.part] += draw.instances
    if sum(part.count * times for part, times in repeats.items()) < _HEAVY:
        return plan
    gpu_parts = dict.fromkeys(draw.gpu_part for draw in plan.draws)
    lighter = _lightened(buffers.vertices, {one.part: one.indices for one in gpu_parts}, _allowance(repeats))
    if not lighter:
        return plan

    derived, firsts = buffers.derive(list(lighter.values()))
    first_of = dict(zip(lighter, firsts, strict=True))
    sketches = {
        one: one.moved(derived, first_of[one.part], lighter[one.part], sketched=True)
        for one in gpu_parts
        if one.part in lighter
    }
    draws = [replace(draw, gpu_part=sketches.get(draw.gpu_part, draw.gpu_part)) for draw in plan.draws]
    return Plan(draws, plan.palettes)


def _allowance(repeats: Counter[Part]) -> int:
    """The most indices that one part may have. Light parts keep all of theirs, which leaves more for the rest."""
    left, sharers = _BUDGET, sum(repeats.values())
    for part in sorted(repeats, key=lambda part: part.count):
        if part.count * sharers > left:
            break
        left, sharers = left - part.count * repeats[part], sharers - repeats[part]
    return max(left // sharers, _FEWEST)


def _lightened(vertices: Vertices, indices: dict[Part, Ints], allowance: int) -> dict[Part, Ints]:
    """Fewer indices for the parts that have too many. A part that would vanish is left as it is."""
    heavy = [part for part in indices if part.count > allowance]
    lighter = {part: _thinned(indices[part], part, allowance) for part in heavy if part.mode != "triangles"}
    if meshes := [part for part in heavy if part.mode == "triangles"]:
        lighter |= zip(meshes, clustered(vertices, [indices[part] for part in meshes], allowance), strict=True)
    return {part: fewer for part, fewer in lighter.items() if len(fewer)}


def _thinned(indices: Ints, part: Part, allowance: int) -> Ints:
    """Lines or points, evenly picked."""
    return indices.reshape(-1, CORNERS[part.mode])[:: math.ceil(part.count / allowance)].ravel()
