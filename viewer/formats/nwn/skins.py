"""Binding a skin's weights to at most 64 joints, or rejecting it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from viewer.formats.nwn.records import Integers, Mesh, Numbers, SkinRows
from viewer.maths import Floats, transforms
from viewer.model import IDENTITY_JOINT

MOST_JOINTS = 64


class RejectedSkinError(Exception):
    def __init__(self, stage: str, reason: str, row: int | None = None) -> None:
        place = "" if row is None else f", row {row}"
        super().__init__(f"rejected at the {stage} stage{place}: {reason}")


class Binding(NamedTuple):
    joints: Integers  # the model's node indices, or IDENTITY_JOINT
    lanes: Integers  # (positions, 4), into `joints`
    weights: Numbers  # (positions, 4), each from 0 to 1; their sum is whatever the file says

    def inverse_binds(self, rest_world: Floats, mesh_node: int) -> Floats:
        """From the rest hierarchy, never from the file. The identity joint leaves a vertex as it is stored."""
        matrices: Floats = rest_world[mesh_node] @ transforms.invert(rest_world[self.joints])
        matrices[self.joints == IDENTITY_JOINT] = np.eye(4)
        return matrices


def bind(mesh: Mesh, nodes_by_name: Mapping[str, int], node_count: int) -> Binding:
    """Raises `RejectedSkinError`. A row is a vertex, counted from 0."""
    rows = mesh.skin
    given = 0 if rows is None else len(rows.weights)
    if rows is None or given < len(mesh.positions):
        raise RejectedSkinError("parse", f"{len(mesh.positions)} vertices have only {given} rows of weights", given)
    weights, slots = rows.weights[: len(mesh.positions)], rows.slots[: len(mesh.positions)]
    used = weights > 0
    if len(wild := np.argwhere(used & ((slots < 0) | (slots >= len(rows.table))))):
        row, lane = wild[0]
        reason = f"lane {lane} gives weight {weights[row, lane]:g} to slot {slots[row, lane]}, outside 0 to 63"
        raise RejectedSkinError("lane", reason, row)

    kept, first_uses = np.unique(slots[used], return_index=True)
    first_rows = np.nonzero(used)[0][first_uses]
    if not len(kept):
        raise RejectedSkinError("compaction", "no row gives a positive weight to any slot")
    if len(kept) > MOST_JOINTS:
        reason = f"it uses {len(kept)} joints, and the game allows {MOST_JOINTS}"
        raise RejectedSkinError("compaction", reason, np.sort(first_rows)[MOST_JOINTS])
    joints = [_joint(rows, slot, row, nodes_by_name, node_count) for slot, row in zip(kept, first_rows, strict=True)]
    return Binding(np.array(joints), np.where(used, np.searchsorted(kept, slots), 0), weights.clip(0, 1))


def _joint(rows: SkinRows, slot: int, row: int, nodes_by_name: Mapping[str, int], node_count: int) -> int:
    entry = rows.table[slot]
    if isinstance(entry, str):
        if entry.lower() not in nodes_by_name:
            raise RejectedSkinError("slot table", f"no node is named {entry!r}", row)
        return nodes_by_name[entry.lower()]
    if not IDENTITY_JOINT <= entry < node_count:
        raise RejectedSkinError("slot table", f"slot {slot} names node {entry}, but there are {node_count} nodes", row)
    return entry
