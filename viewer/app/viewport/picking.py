"""Which bone is under the pointer. Distances are logical pixels."""

import math

import numpy as np

from viewer.gpu.overlays.skeleton import Skeleton
from viewer.maths import Floats

REACH = 10.0
CLOSE_REACH = 3.0  # where a click beside a bone means the mesh
CLICK_TRAVEL = 4.0  # a press that moves this far is a drag
_JOINT_RADIUS = 4.0  # within it a joint beats the parent's bone, which ends at the same place


def bones_near(skeleton: Skeleton, places: Floats, pointer: tuple[float, float], reach: float = REACH) -> list[int]:
    """The nodes within reach, nearest first. `places` is (nodes, 2), with NaN for what is behind the eye."""
    offsets = places - pointer
    to_joints = np.linalg.norm(offsets[skeleton.joints], axis=1)
    heads = offsets[skeleton.heads]
    spans = offsets[skeleton.tails] - heads
    along = -(heads * spans).sum(axis=1) / np.maximum((spans * spans).sum(axis=1), 1e-9)
    to_links = np.linalg.norm(heads + spans * along.clip(0, 1)[:, None], axis=1)

    nodes = np.concatenate([skeleton.joints, skeleton.heads])
    near = np.concatenate([to_joints, to_links]) <= reach
    ranks = np.concatenate([to_joints - _JOINT_RADIUS, to_links])
    return list(dict.fromkeys(nodes[near][np.argsort(ranks[near], kind="stable")].tolist()))


class Picker:
    """Clicking again in the same place goes on to the next of the bones that overlap there."""

    def __init__(self) -> None:
        self._last_click = (math.inf, math.inf)

    def rests_at(self, pointer: tuple[float, float]) -> bool:
        return math.dist(pointer, self._last_click) < CLICK_TRAVEL

    def click(self, near: list[int], pointer: tuple[float, float], selected: int | None) -> int | None:
        again = self.rests_at(pointer)
        self._last_click = pointer
        if again and selected is not None and selected in near:
            return near[(near.index(selected) + 1) % len(near)]
        return near[0] if near else None
