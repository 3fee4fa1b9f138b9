"""The skeleton sidecar, and where its nameless joints belong among a model's bones."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from viewer.formats.xna.cnj.documents import Sidecar
from viewer.maths import Floats
from viewer.model import ModelBuilder, limits

_MOST_MATCHED = 512  # bones; matching is quadratic at worst
_ROOTS_TRIED = 32


@dataclass
class Bone:
    """A node that is still being put together."""

    name: str
    parent: int | None
    matrix: Floats = field(default_factory=lambda: np.eye(4))
    mesh: int | None = None
    skin: int | None = None
    light: int | None = None
    only_in: list[int | None] | None = None


def append(bones: list[Bone], bone: Bone) -> int:
    limits.check("nodes", len(bones) + 1)
    bones.append(bone)
    return len(bones) - 1


def add_nodes(bones: list[Bone], builder: ModelBuilder) -> None:
    for bone in bones:
        builder.add_node(**vars(bone))


class Skeleton:
    def __init__(self, sidecar: Sidecar) -> None:
        count = sidecar.count(4 + 2 * 64)
        limits.check("nodes", count)
        self.parents: list[int] = sidecar.array("<i4", count).tolist()
        for joint, parent in enumerate(self.parents):
            if parent >= joint:
                raise sidecar.error(f"joint {joint} has parent {parent}, but parents must come first")
        self.binds = sidecar.array("(4,4)<f4", count)
        self.inverse_binds = sidecar.array("(4,4)<f4", count)
        has_prefixes = sidecar.left >= 64 * count
        self._prefixes = sidecar.array("(4,4)<f4", count) if has_prefixes else np.tile(np.eye(4), (count, 1, 1))

    def hang(self, bones: list[Bone], under: int) -> list[int]:
        """Add the joints as new bones. Returns the bone of each."""
        joints: list[int] = []
        for joint, parent in enumerate(self.parents):
            above = joints[parent] if parent >= 0 else self._prefix(bones, joint, under)
            joints.append(append(bones, Bone(f"joint {joint}", above, self.binds[joint])))
        return joints

    def adopt(self, bones: list[Bone]) -> list[int] | None:
        """Take as joints the bones with the same hierarchy and bind pose, which have names. None if there are none."""
        joints = self._match(bones) if len(bones) <= _MOST_MATCHED else None
        if joints is None:
            return None
        for joint, index in enumerate(joints):
            bone = bones[index]
            bone.matrix = self.binds[joint]  # the JSON's copy is rounded
            if self.parents[joint] < 0 and not self._stands_right(bones, joint, index, joints):
                bone.parent = self._prefix(bones, joint, 0)
        return joints

    def _stands_right(self, bones: list[Bone], joint: int, index: int, joints: list[int]) -> bool:
        """Whether the bones above a root joint are still, and amount to its prefix."""
        world = np.eye(4)
        while (parent := bones[index].parent) is not None:
            if parent in joints:
                return False
            world, index = world @ bones[parent].matrix, parent
        return bool(np.allclose(world, self._prefixes[joint], rtol=1e-5, atol=1e-6))

    def _prefix(self, bones: list[Bone], joint: int, under: int) -> int:
        if np.array_equal(self._prefixes[joint], np.eye(4)):
            return under
        return append(bones, Bone(f"joint {joint} prefix", under, self._prefixes[joint]))

    def _match(self, bones: list[Bone]) -> list[int] | None:
        if not 0 < len(self.parents) < len(bones):
            return None
        gaps = np.array([np.abs(self.binds - bone.matrix).max(axis=(1, 2)) for bone in bones]).T
        alike = gaps <= 1e-5 * np.abs(self.binds).max(axis=(1, 2))[:, None]
        children: dict[int | None, list[int]] = defaultdict(list)
        for index, bone in enumerate(bones):
            children[bone.parent].append(index)

        found: dict[int, int] = {}
        for root in (joint for joint, parent in enumerate(self.parents) if parent < 0):
            taken = set(found.values())
            starts = (index for index in range(1, len(bones)) if alike[root, index] and index not in taken)
            trees = (self._follow(root, start, alike, children, taken) for start in islice(starts, _ROOTS_TRIED))
            tree = next(filter(None, trees), None)
            if tree is None:
                return None
            found |= tree
        return [found[joint] for joint in range(len(self.parents))]

    def _follow(
        self, root: int, start: int, alike: Floats, children: dict[int | None, list[int]], taken: set[int]
    ) -> dict[int, int] | None:
        tree, used = {root: start}, taken | {start}
        for joint, parent in enumerate(self.parents):
            if parent in tree:
                bone = next((b for b in children[tree[parent]] if alike[joint, b] and b not in used), None)
                if bone is None:
                    return None
                tree[joint] = bone
                used.add(bone)
        return tree
