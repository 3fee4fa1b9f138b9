"""Faults in the hierarchy. They harm a skeleton; among props they are common, and only worth knowing."""

from collections.abc import Iterator

import numpy as np

from viewer.analysis.checks.places import graded
from viewer.model import Finding, Node, RenderModel
from viewer.model.report import Place


def node_faults(model: RenderModel) -> Iterator[Finding]:
    yield from _mirrored(model)
    yield from graded("node-name-duplicate", *duplicates(model))


def _mirrored(model: RenderModel) -> Iterator[Finding]:
    carries_joints = model.hierarchy.with_ancestors(model.is_joint)
    volumes = model.rest.scales.prod(axis=1)
    harmful: list[Place] = []
    harmless: list[Place] = []
    for index in np.flatnonzero(volumes < 0).tolist():
        scale = ", ".join(f"{factor:.4g}" for factor in model.rest.scales[index])
        message = f"its scale ({scale}) mirrors it and all below it"
        place = Place(model.nodes[index].name, message, index, value=float(volumes[index]))
        (harmful if carries_joints[index] else harmless).append(place)
    return graded("scale-mirrored", harmful, harmless)


def duplicates(model: RenderModel) -> tuple[list[Place], list[Place]]:
    """The nodes that repeat another's name: those among bones, and the rest."""
    driven = model.is_joint.copy()
    for clip in model.clips:
        driven[list(clip.moved_nodes)] = True
    namesakes: dict[object, list[Node]] = {}
    for node in model.nodes:
        # Detail levels and variants repeat names on purpose, and nodes that loading added are not the file's.
        if node.name and node.source_index is not None:
            namesakes.setdefault((node.name, node.level, node.only_in), []).append(node)
    harmful: list[Place] = []
    harmless: list[Place] = []
    for nodes in namesakes.values():
        bones = [node for node in nodes if driven[node.index]]
        for node in bones[1:] or [node for node in nodes[1:] if not _named_after_holder(node)]:
            under = f"under {node.parent.name!r}" if node.parent else "a root"
            place = Place(node.name, f"{len(nodes):,} nodes have this name; this one is {under}", node.index)
            (harmful if len(bones) > 1 else harmless).append(place._replace(value=len(nodes)))
    return harmful, harmless


def _named_after_holder(node: Node) -> bool:
    """Exporters often hang a mesh under an empty node of the same name."""
    return bool(node.mesh and node.parent and not node.parent.mesh and node.parent.name == node.name)
