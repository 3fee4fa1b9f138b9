"""`rigscope tree`: the hierarchy."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from viewer.cli.options import common
from viewer.cli.output import terminal
from viewer.words import counted

if TYPE_CHECKING:
    from viewer.model import Node, RenderModel

# Deeper rows show their depth as a number, or a long chain's output would grow with its square.
MAX_INDENT = 32


class Row(NamedTuple):
    node: Node
    parent: int | None  # the nearest ancestor that is shown
    depth: int
    last: bool  # among its siblings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    common.add_model(parser)
    parser.add_argument("--bones", action="store_true", help="leave out the nodes that are not bones")
    common.add_json(parser)


def run(args: argparse.Namespace) -> int:
    model = common.load(args.model, args)
    if args.json:
        terminal.write_json({"file": str(args.model), "nodes": _records(model, bones_only=args.bones)})
    else:
        terminal.write(lines(model, bones_only=args.bones))
    return 0


def lines(model: RenderModel, *, bones_only: bool) -> Iterator[str]:
    fork, corner, rail = ("├─ ", "└─ ", "│  ") if terminal.can_show("├└─│") else ("|- ", "`- ", "|  ")
    joints = _joints(model)
    rails: list[str] = []  # what each ancestor below the root puts in front of its descendants
    for node, _, depth, last in _rows(model, bones_only=bones_only):
        prefix = ""
        if depth > MAX_INDENT:
            prefix = "".join(rails) + f"({depth}) "
        elif depth:
            del rails[depth - 1 :]
            prefix = "".join(rails) + (corner if last else fork)
            rails.append("   " if last else rail)
        tags = ", ".join(_tags(model.mesh_holder(node.index), is_joint=node.index in joints and not bones_only))
        yield prefix + (node.name or f"(node {node.index})") + (f"  [{tags}]" if tags else "")


def _rows(model: RenderModel, *, bones_only: bool) -> Iterator[Row]:
    """Depth first, without recursion: a chain may be thousands of nodes long."""
    import numpy as np

    if bones_only:
        shown = np.zeros(len(model.nodes), bool)
        shown[model.bones] = True
    else:
        shown = np.array([not node.synthetic for node in model.nodes], bool)
    parents = model.hierarchy.nearest_ancestors(shown).tolist()
    children: dict[int, list[int]] = {}
    for index in np.flatnonzero(shown).tolist():
        children.setdefault(parents[index], []).append(index)

    waiting = [(root, 0) for root in reversed(children.get(-1, []))]
    while waiting:
        index, depth = waiting.pop()
        parent = parents[index]
        yield Row(model.nodes[index], parent if depth else None, depth, index == children[parent][-1])
        waiting.extend((child, depth + 1) for child in reversed(children.get(index, [])))


def _joints(model: RenderModel) -> set[int]:
    return {joint for skin in model.skins for joint in skin.joints.tolist()}


def _tags(node: Node, *, is_joint: bool) -> Iterator[str]:
    if is_joint:
        yield "joint"
    if node.mesh is not None:
        yield ("mesh" if node.skin is None else "skinned mesh") + f" {node.mesh.name}".rstrip()
        if node.mesh.triangle_count:
            yield counted(node.mesh.triangle_count, "triangle")
        if node.mesh.channels:
            yield counted(len(node.mesh.channels), "morph")


def _records(model: RenderModel, *, bones_only: bool) -> list[dict[str, Any]]:
    bones, joints = set(model.bones.tolist()), _joints(model)
    return [
        {
            "index": node.index,
            "name": node.name,
            "parent": parent,
            "depth": depth,
            "bone": node.index in bones,
            "joint": node.index in joints,
            "mesh": None if holder.mesh is None else holder.mesh.index,
            "skin": None if holder.skin is None else holder.skin.index,
        }
        for node, parent, depth, _ in _rows(model, bones_only=bones_only)
        for holder in [model.mesh_holder(node.index)]
    ]
