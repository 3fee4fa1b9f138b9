"""Checks node constraints and spring bones, and puts the constraints in dependency order."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter

from viewer.maths.hierarchy import Hierarchy
from viewer.model.dynamics import Constraint, Dynamics
from viewer.model.report import Report
from viewer.model.scene_graph import Node

_LARGEST = 1e9  # past this a setting is damage, and a step could overflow


def check_dynamics(dynamics: Dynamics, nodes: Sequence[Node], hierarchy: Hierarchy, report: Report) -> Dynamics:
    """Leaves out, and reports, what cannot be evaluated. A node that is listed twice keeps its first listing."""
    if not dynamics:
        return Dynamics()
    sound = {each.node: each for each in reversed(dynamics.constraints) if _usable(*each.axis, each.weight)}
    ordered = [each for batch in constraint_batches(list(sound.values()), hierarchy) for each in batch]
    for node in sorted({each.node for each in dynamics.constraints} - {each.node for each in ordered}):
        report.add("constraint-ignored", nodes[node].name, "its constraint depends on a loop, or has a broken number")

    colliders, broken = list(dynamics.colliders), set()
    for row, shape in enumerate(colliders):
        if not _usable(*shape.head, *shape.tail, shape.radius, *shape.normal or ()):
            report.add("spring-bone-invalid", nodes[shape.node].name, "its collider has a broken number")
            colliders[row] = shape._replace(head=(0.0,) * 3, tail=(0.0,) * 3, radius=0.0, normal=None)
            broken.add(row)
    joints = {}
    for joint in dynamics.joints:
        if not _usable(*joint.tip, joint.stiffness, joint.drag, *joint.gravity, joint.radius):
            report.add("spring-bone-invalid", nodes[joint.node].name, "its spring has a broken number")
        elif joint.node not in joints:
            rows = tuple(row for row in joint.colliders if row not in broken)
            joints[joint.node] = joint._replace(drag=_share(joint.drag), colliders=rows)
    constraints = tuple(each._replace(weight=_share(each.weight)) for each in ordered)
    return Dynamics(constraints, tuple(joints.values()), tuple(colliders))


def constraint_batches(constraints: Sequence[Constraint], hierarchy: Hierarchy) -> list[list[Constraint]]:
    """Each batch depends only on those before it. Constraints in a loop, or behind one, are left out."""
    by_node = {each.node: each for each in constraints}
    above: list[int] = hierarchy.nearest_ancestors(hierarchy.mask(by_node)).tolist()

    def ancestors(node: int) -> Iterable[int]:
        while (node := above[node]) >= 0:
            yield node

    def needs(each: Constraint) -> Iterable[int]:
        if each.kind == "aim":  # it reads places, which any rotation above them moves
            return {*ancestors(each.node), *ancestors(each.source)}
        return [each.source] if each.source in by_node else []

    sorter, batches = TopologicalSorter({node: needs(each) for node, each in by_node.items()}), []
    with suppress(CycleError):  # the sorter still gives all that no loop holds up
        sorter.prepare()
    while ready := sorter.get_ready():
        batches.append([by_node[node] for node in sorted(ready)])
        sorter.done(*ready)
    return batches


def _usable(*numbers: float) -> bool:
    return all(abs(number) < _LARGEST for number in numbers)


def _share(number: float) -> float:
    return min(max(number, 0.0), 1.0)
