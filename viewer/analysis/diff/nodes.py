"""Changes to the hierarchy and the rest pose."""

import math
from collections.abc import Iterator
from itertools import zip_longest

import numpy as np

from viewer.analysis.diff.matching import given_name, real_parent
from viewer.analysis.diff.pairing import ATTACHMENTS, Pairing, gaps
from viewer.analysis.diff.records import Change
from viewer.maths import Floats
from viewer.model import Node
from viewer.model.scene_graph import SHADOW_ROLE


def node_changes(pairing: Pairing) -> Iterator[Change]:
    a, b, pairs = pairing.a, pairing.b, pairing.nodes
    held = [holders for of_kind in pairing.holders.values() for holders in of_kind]
    kept = {*pairs, *pairs.values(), *(node for holders in held for node in holders)}
    for node in a.nodes:
        if not (node in kept or _only_stores(node) or _only_converts(pairing, node, pairing.rest_a.world)):
            yield Change("node-removed", node.name, f"was {_under(real_parent(node))}", node_a=node.index)
    converted = pairing.rest_b.world @ pairing.to_a
    for node in b.nodes:
        if not (node in kept or _only_stores(node) or _only_converts(pairing, node, converted)):
            yield Change("node-added", node.name, _under(real_parent(node)), node_b=node.index)

    anchors_a, anchors_b = pairing.anchors_a, pairing.anchors_b
    for old, new in pairs.items():
        if given_name(old.name) != given_name(new.name):
            yield Change("node-renamed", old.name, f"now {new.name}", old.index, new.index)
        anchor = anchors_a[old.index]
        if (pairs[anchor] if anchor else None) is not anchors_b[new.index]:
            detail = f"was {_under(real_parent(old))}, now {_under(real_parent(new))}"
            yield Change("node-reparented", old.name, detail, old.index, new.index)
    for node, old, new in pairing.holders["mesh"]:
        if old.mesh and new.mesh:
            for kind, detail in _visibility_changes(pairing, old, new):
                yield Change(kind, node.name, detail, old.index, new.index)
    yield from _rest_changes(pairing, anchors_a)


def level_changes(pairing: Pairing) -> Iterator[Change]:
    """Detail levels pair by number."""
    for old, new in zip_longest(pairing.a.levels, pairing.b.levels):
        if old is None or new is None:
            yield Change("level-removed" if old else "level-added", (old or new).name, "")
            continue
        distance = new.distance * pairing.unit_ratio
        if not math.isclose(old.distance, distance, rel_tol=1e-6, abs_tol=pairing.reach):
            yield Change("level-changed", old.name, f"began at {old.distance:.4g} {pairing.unit}, now {distance:.4g}")
        if old.casts_shadow != new.casts_shadow:
            yield Change("level-changed", old.name, "now casts a shadow" if new.casts_shadow else "now casts no shadow")


def _visibility_changes(pairing: Pairing, old: Node, new: Node) -> Iterator[tuple[str, str]]:
    """In when a node's mesh is drawn."""
    shown = pairing.b.rest.visible[new.index]
    if pairing.a.rest.visible[old.index] != shown:
        yield "rest-changed", "now shown" if shown else "now hidden"
    elif not shown and (old.role == SHADOW_ROLE) != (new.role == SHADOW_ROLE):
        yield "mesh-changed", "now casts a shadow" if new.role == SHADOW_ROLE else "now casts no shadow"
    if old.level != new.level:
        before, after = ("every detail level" if n.level is None else f"detail level {n.level}" for n in (old, new))
        yield "mesh-changed", f"was in {before}, now {after}"
    for first, second in pairing.materials.variants.items():
        present = new.only_in is None or second in new.only_in
        if present != (old.only_in is None or first in old.only_in):
            variant = "the default set" if first is None else f"variant {pairing.a.variants[first].name}"
            yield "mesh-changed", f"{'now' if present else 'no longer'} in {variant}"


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


def _only_stores(node: Node) -> bool:
    return node.synthetic and all(getattr(node, kind) is None for kind in ATTACHMENTS)


def _only_converts(pairing: Pairing, node: Node, world: Floats) -> bool:
    """Whether it is the root that another exporter adds to change axes or unit."""
    if node.parent or node.mesh or not node.child_indices or pairing.a.space == pairing.b.space:
        return False
    return any(np.allclose(world[node.index], matrix, atol=1e-5) for matrix in (np.eye(4), pairing.to_a))


def _under(parent: Node | None) -> str:
    return f"under {parent.name}" if parent else "a root"
