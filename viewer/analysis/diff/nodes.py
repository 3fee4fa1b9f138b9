"""Changes to the hierarchy and the rest pose."""

from collections.abc import Container, Iterator

import numpy as np

from viewer.analysis.diff.matching import real_parent
from viewer.analysis.diff.pairing import Pairing, gaps
from viewer.analysis.diff.records import Change
from viewer.maths import Floats
from viewer.model import Node, RenderModel


def node_changes(pairing: Pairing) -> Iterator[Change]:
    a, b, pairs = pairing.a, pairing.b, pairing.nodes
    kept = set(pairs.values())
    for node in a.nodes:
        if not (node in pairs or node.synthetic or _only_converts(pairing, node, pairing.rest_a.world)):
            yield Change("node-removed", node.name, f"was {_under(real_parent(node))}", node_a=node.index)
    converted = pairing.rest_b.world @ pairing.to_a
    for node in b.nodes:
        if not (node in kept or node.synthetic or _only_converts(pairing, node, converted)):
            yield Change("node-added", node.name, _under(real_parent(node)), node_b=node.index)

    anchors_a, anchors_b = _anchors(a, pairs), _anchors(b, kept)
    for old, new in pairs.items():
        if old.name != new.name:
            yield Change("node-renamed", old.name, f"now {new.name}", old.index, new.index)
        anchor = anchors_a[old.index]
        if (pairs[anchor] if anchor else None) is not anchors_b[new.index]:
            detail = f"was {_under(real_parent(old))}, now {_under(real_parent(new))}"
            yield Change("node-reparented", old.name, detail, old.index, new.index)
        if old.mesh and new.mesh and a.rest.visible[old.index] != b.rest.visible[new.index]:
            detail = "now shown" if b.rest.visible[new.index] else "now hidden"
            yield Change("rest-changed", old.name, detail, old.index, new.index)
    yield from _rest_changes(pairing, anchors_a)


def _rest_changes(pairing: Pairing, anchors: list[Node | None]) -> Iterator[Change]:
    """A node that is only carried along by its parent has not changed."""
    world_a, world_b = pairing.rest_a.world, pairing.in_a(pairing.rest_b.world)
    found = gaps(world_a[pairing.rows_a], world_b[pairing.rows_b])
    for (old, new), gap in zip(pairing.nodes.items(), found, strict=True):
        if (gap > pairing.limits).any() and (anchor := anchors[old.index]):
            carrying = np.linalg.pinv(world_a[anchor.index]) @ world_b[pairing.nodes[anchor].index]
            gap = gaps(world_a[old.index] @ carrying, world_b[new.index])
        if detail := pairing.describe(gap):
            yield Change("rest-changed", old.name, detail, old.index, new.index, value=float(gap[0]))


def _anchors(model: RenderModel, shared: Container[Node]) -> list[Node | None]:
    """Each node's nearest ancestor that both models have, so that an inserted node is one change."""
    anchors: list[Node | None] = []
    for node in model.nodes:
        anchors.append(node.parent if node.parent is None or node.parent in shared else anchors[node.parent.index])
    return anchors


def _only_converts(pairing: Pairing, node: Node, world: Floats) -> bool:
    """Whether it is the root that an exporter adds to change axes or unit."""
    if node.parent or node.mesh or not node.child_indices or pairing.a.space == pairing.b.space:
        return False
    return any(np.allclose(world[node.index], matrix, atol=1e-5) for matrix in (np.eye(4), pairing.to_a))


def _under(parent: Node | None) -> str:
    return f"under {parent.name}" if parent else "a root"
