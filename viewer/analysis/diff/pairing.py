"""Two models side by side: one space, one tolerance, and how far apart their nodes are."""

from collections.abc import Container, Iterator
from functools import cached_property

import numpy as np

from viewer.analysis.diff.matching import pair_nodes, real_parent
from viewer.analysis.diff.materials import MaterialPairs
from viewer.animation.pose import Pose
from viewer.animation.rig import bounds_of, layout_of, rest_pose
from viewer.maths import Bools, Floats, Ints
from viewer.model import Node, RenderModel

_DEFAULT_TOLERANCE = 1e-4  # of the model's size
_ROUNDING = 1e-9  # likewise
_LEVER = 0.1  # a turn or a scale counts by how far it would move a point this share of the model's size away
ATTACHMENTS = ("mesh", "camera", "light", "emitter")
_UNITS = {1.0: "m", 0.01: "cm", 0.001: "mm", 0.0254: "in"}


def gaps(a: Floats, b: Floats) -> Floats:
    """(..., 3) between (..., 4, 4) matrices: distance, radians, and change of scale as a share of the larger."""
    # Components go first, since numpy is slow to reduce a short last axis.
    old, new = (np.moveaxis(matrices[..., :3], (-2, -1), (0, 1)).copy() for matrices in np.broadcast_arrays(a, b))
    lengths = [np.sqrt(np.square(rows[:3]).sum(axis=1)).clip(min=1e-30) for rows in (old, new)]
    longer = np.maximum(*lengths)
    # An axis that both scale to nothing, as on the way to a mirror, holds only rounding: no direction, and no ratio.
    solid = longer > 1e-5 * longer.max(axis=0)
    axes = np.square(old[:3] / lengths[0][:, None] - new[:3] / lengths[1][:, None]).sum(axis=1) * solid
    angles = 2 * np.arcsin(np.sqrt(axes.sum(axis=0) / 8).clip(max=1))
    scales = (solid * np.abs(lengths[0] - lengths[1]) / longer).max(axis=0)
    found: Floats = np.stack([np.sqrt(np.square(old[3] - new[3]).sum(axis=0)), angles, scales], axis=-1)
    return np.nan_to_num(found)


class Pairing:
    def __init__(self, a: RenderModel, b: RenderModel, tolerance: float | None) -> None:
        self.a, self.b = a, b
        self.to_a = b.space.conversion_to(a.space)
        self.rest_a, self.rest_b = rest_pose(a), rest_pose(b)
        size = float(np.ptp(bounds_of(a, self.rest_a), axis=0).max()) or 1.0
        self.tolerance = size * _DEFAULT_TOLERANCE if tolerance is None else tolerance
        self.reach = max(self.tolerance, size * _ROUNDING)  # the tolerance, but never zero
        self.limits = self.reach / np.array([1, size * _LEVER, size * _LEVER])  # for `gaps`
        self.unit = _UNITS.get(round(a.space.metres_per_unit or 0, 6), "units")
        places = self.rest_a.world[:, 3, :3], (self.rest_b.world[:, 3] @ self.to_a)[:, :3]
        self.nodes = pair_nodes(a, b, *places, near=size * _DEFAULT_TOLERANCE)  # from A's to B's
        self.rows_a = np.array([node.index for node in self.nodes], np.intp)
        self.rows_b = np.array([node.index for node in self.nodes.values()], np.intp)
        self._frame = self._likeliest_frame()
        self._same_space = np.array_equal([self.to_a, self._frame], [np.eye(4)] * 2)
        self.unit_ratio = float(np.linalg.norm(self.to_a[0, :3]))  # A's units in one of B's
        self.anchors_a, self.anchors_b = _anchors(a, self.nodes), _anchors(b, set(self.nodes.values()))
        self.materials = MaterialPairs(a, b)
        # For each kind of attachment and each pair of nodes, the two nodes that hold it.
        self.holders = {kind: list(self._holders(kind)) for kind in ATTACHMENTS}

    def _holders(self, kind: str) -> Iterator[tuple[Node, Node, Node]]:
        """A's node, then the holders. A leaf that only one model has may hold what its parent holds in the other."""
        kept = set(self.nodes.values())
        spare = [
            {
                real_parent(node): node
                for node in model.nodes
                if node not in paired and not node.child_indices and getattr(node, kind) is not None
            }
            for model, paired in ((self.a, self.nodes), (self.b, kept))
        ]
        for old, new in self.nodes.items():
            first = old if getattr(old, kind) is not None else spare[0].get(old, old)
            second = new if getattr(new, kind) is not None else spare[1].get(new, new)
            held = getattr(old, kind) is not None or getattr(new, kind) is not None
            if held or first.synthetic or second.synthetic:
                yield old, first, second

    @cached_property
    def bones(self) -> tuple[Ints, Ints]:
        """A number for each node of each model, equal for counterparts: A's index, or past A's for B's own.

        A synthetic node or a holder counts as its parent. -1, which is no node, stays -1.
        """
        in_a, in_b = np.arange(len(self.a.nodes) + 1), np.arange(len(self.b.nodes) + 1) + len(self.a.nodes)
        in_b[self.rows_b], in_a[-1], in_b[-1] = self.rows_a, -1, -1
        for numbers, model in ((in_a, self.a), (in_b, self.b)):
            for node in model.nodes:
                if node.synthetic:
                    numbers[node.index] = numbers[node.parent.index] if node.parent else -1
        for node, old, new in self.holders["mesh"]:
            in_a[old.index] = in_b[new.index] = node.index
        return in_a, in_b

    @cached_property
    def world_a(self) -> Floats:
        """The matrices that attachments are compared under."""
        return _unfolded(self.a).world

    @cached_property
    def worlds_b(self) -> tuple[Floats, Floats]:
        """From B's nodes to A's space: as B rests, and as it would in A's rest pose.

        What matches in the second is only carried along by a node, which has its own change.
        """
        rest = _unfolded(self.b)
        own = rest.world @ self.to_a
        posed = own.copy()
        posed[self.rows_b] = np.linalg.inv(self._frame) @ self.world_a[self.rows_a]
        kept = set(self.nodes.values())
        for node in self.b.nodes:
            if node.parent and node not in kept:
                posed[node.index] = rest.local[node.index] @ posed[node.parent.index]
        return own, posed

    def in_a(self, world_b: Floats) -> Floats:
        """Model-space matrices of B's nodes, as A would have them."""
        converted: Floats = world_b if self._same_space else self._frame @ world_b @ self.to_a
        return converted

    def paired_worlds(self, old: Floats, new: Floats) -> tuple[Floats, Floats]:
        """From the values of each model's poses: (..., pairs, 4, 4) each, in A's space."""
        world_a, world_b = Pose(layout_of(self.a), old).world, Pose(layout_of(self.b), new).world
        return world_a.take(self.rows_a, -3), self.in_a(world_b.take(self.rows_b, -3))

    def posed_alike(self, old: Pose, new: Pose) -> Bools:
        """(times,): where the models are sure to have the same matrices, which then need not be worked out."""
        alike = np.full(len(old.values), self._same_skeleton)
        if self._same_skeleton:
            for name in ("translations", "rotations", "scales"):
                alike &= (getattr(old, name) == getattr(new, name)).all(axis=(1, 2))
        return alike

    @cached_property
    def _same_skeleton(self) -> bool:
        """Whether equal local transforms give equal matrices."""
        modes = [model.inheritance and model.inheritance.modes for model in (self.a, self.b)]
        return (
            np.array_equal(self.a.hierarchy.parents, self.b.hierarchy.parents)
            and np.array_equal(self.rows_a, self.rows_b)
            and modes[0] == modes[1]
            and self._same_space
        )

    def describe(self, gap: Floats) -> str:
        distance, radians, scale = gap
        words = (f"moved {distance:.4g} {self.unit}", f"turned {np.degrees(radians):.3g}°", f"scaled by {scale:.2%}")
        return ", ".join(word for word, counts in zip(words, gap > self.limits, strict=True) if counts)

    def _likeliest_frame(self) -> Floats:
        """A converter either puts the change of axes and unit on a root, or works it into every node."""
        back = np.linalg.inv(self.to_a)
        factor = np.linalg.norm(back[0, :3])
        scaling = np.diag([factor, factor, factor, 1.0])
        old, new = self.rest_a.world[self.rows_a], self.rest_b.world[self.rows_b] @ self.to_a
        frames = (np.eye(4), back, scaling, back @ np.linalg.inv(scaling))
        return min(frames, key=lambda frame: float(gaps(old, frame @ new)[:, 1:].sum()))


def _unfolded(model: RenderModel) -> Pose:
    """The rest pose with each scale of zero made 1, since a clip may grow a mesh that rests as a point."""
    layout = layout_of(model)
    values: Floats = layout.rest.astype(np.float64)
    scales = layout.per_node(values, "scale")
    scales[scales == 0] = 1
    return Pose(layout, values)


def _anchors(model: RenderModel, shared: Container[Node]) -> list[Node | None]:
    """Each node's nearest ancestor that both models have, so that an inserted node is one change."""
    anchors: list[Node | None] = []
    for node in model.nodes:
        anchors.append(node.parent if node.parent is None or node.parent in shared else anchors[node.parent.index])
    return anchors
