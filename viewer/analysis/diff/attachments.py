"""Changes to the cameras, lights and emitters that nodes carry. One that no node carries has no effect."""

from collections.abc import Iterator

import numpy as np

from viewer.analysis.diff.pairing import Pairing
from viewer.analysis.diff.records import Change
from viewer.analysis.diff.values import effective_values, value_changes
from viewer.maths import Floats, surfaces
from viewer.model import Emitter, Lens, Light, Node
from viewer.model.scene_graph import axis_vector

_Attached = Lens | Light | Emitter
_KINDS = ("camera", "light", "emitter")


def attachment_changes(pairing: Pairing) -> Iterator[Change]:
    for kind in _KINDS:
        olds, news = getattr(pairing.a, f"{kind}s"), getattr(pairing.b, f"{kind}s")
        for node, old, new in pairing.holders[kind]:
            first, second = getattr(old, kind), getattr(new, kind)
            if first is None or second is None:
                yield Change(f"{kind}-{'added' if first is None else 'removed'}", node.name, "", old.index, new.index)
                continue
            before, after = olds[first], news[second]
            details = [*value_changes(effective_values(before), effective_values(after, pairing.unit_ratio))]
            details += _aim_changes(pairing, old, new, before, after)
            if details:
                yield Change(f"{kind}-changed", node.name, "; ".join(details), old.index, new.index)


def paired_records(pairing: Pairing) -> Iterator[tuple[str, int, int]]:
    """All that tracks can drive besides nodes: its kind, and its index in each model."""
    materials = pairing.materials
    for first, second in materials.pairs.items():
        if first in materials.old.users and second in materials.new.users:
            yield "material", first, second
    for kind in _KINDS:
        pairs = dict.fromkeys((getattr(old, kind), getattr(new, kind)) for _, old, new in pairing.holders[kind])
        yield from ((kind, first, second) for first, second in pairs if first is not None and second is not None)


def _aim_changes(pairing: Pairing, old: Node, new: Node, before: _Attached, after: _Attached) -> Iterator[str]:
    """Apart from what it owes to a node that rests otherwise."""
    world, worlds = pairing.world_a[old.index], [world[new.index] for world in pairing.worlds_b]
    if min(np.linalg.norm(world[3] - other[3]) for other in worlds) > pairing.reach:
        yield "is in another place"
    aim = _aim(before, world)
    if aim.size and _aim(after, world).size:
        chord = min(float(np.linalg.norm(aim - _aim(after, other), axis=1).max()) for other in worlds)
        if chord > pairing.limits[1]:
            yield f"turned {np.degrees(2 * np.arcsin(min(chord / 2, 1))):.3g}°"


def _aim(record: _Attached, world: Floats) -> Floats:
    """(axes, 3): the directions that matter, in A's space."""
    if isinstance(record, Lens):
        axes = [axis_vector(record.forward), axis_vector("+z" if record.forward[1] == "y" else "+y")]
    elif isinstance(record, Emitter):
        axes = [axis_vector("+z")]
    else:
        axes = [] if record.kind == "point" else [axis_vector(record.forward)]
    return surfaces.unit(np.reshape(axes, (-1, 3)) @ world[:3, :3])
