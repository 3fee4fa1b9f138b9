"""Finding what the command line names in a model."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from viewer.cli.output.failures import CommandError
from viewer.words import composed, spelled_as

if TYPE_CHECKING:
    from viewer.model import Node, RenderModel


def position(kind: str, wanted: str, names: Sequence[str]) -> int:
    """Where a name, or else a number, is among `names`."""
    from viewer.model.errors import unknown_name

    if (wanted := spelled_as(wanted, names)) in names:
        return names.index(wanted)
    if not (wanted.isdecimal() and names):
        raise CommandError(unknown_name(kind, wanted, names))
    if float(wanted) >= len(names):
        raise CommandError(f"there is no {kind} {wanted}; they are numbered from 0 to {len(names) - 1}")
    return int(wanted)


def clip(model: RenderModel, wanted: str) -> int:
    return position("clip", wanted, [known.name for known in model.clips])


def bones(model: RenderModel, wanted: Iterable[str]) -> tuple[int, ...]:
    names = [node.name for node in model.nodes]
    return tuple(position("bone", name, names) for name in wanted)


def camera_nodes(model: RenderModel) -> list[Node]:
    """The places to look from. Several may share a lens, so these are what `--camera` numbers."""
    return [node for node in model.nodes if node.camera is not None]


def camera_node(model: RenderModel, wanted: str) -> Node:
    """By the node's name, its lens's name, or its number."""
    from viewer.model.errors import unknown_name

    nodes = camera_nodes(model)
    names = [node.name for node in nodes]
    by_name = {model.cameras[node.camera or 0].name: node for node in reversed(nodes)}
    by_name |= {node.name: node for node in reversed(nodes)}
    if (wanted := spelled_as(wanted, by_name)) in by_name:
        return by_name[wanted]
    if wanted.isdecimal():
        return nodes[position("camera", wanted, names)]
    raise CommandError(unknown_name("camera", wanted, [*filter(None, by_name)] or map(str, range(len(nodes)))))


def morph_channels(model: RenderModel, wanted: str) -> list[tuple[int, int]]:
    """The node and channel of every morph of that name: a face, its teeth and its lashes often share one."""
    from viewer.model.errors import unknown_name

    by_name: dict[str, list[tuple[int, int]]] = {}
    for placed in model.placements:
        for number, channel in enumerate(placed.mesh.channels):
            by_name.setdefault(composed(channel.name), []).append((placed.node, number))
    if (wanted := composed(wanted)) not in by_name:
        raise CommandError(unknown_name("morph", wanted, by_name))
    return by_name[wanted]
