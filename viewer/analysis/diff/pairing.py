"""Two models side by side: one space, one tolerance, and how far apart their nodes are."""

import numpy as np

from viewer.analysis.diff.matching import pair_nodes
from viewer.animation.rig import bounds_of, pose_at
from viewer.maths import Floats
from viewer.model import RenderModel

_DEFAULT_TOLERANCE = 1e-4  # of the model's size
_ROUNDING = 1e-9  # likewise
_LEVER = 0.1  # a turn or a scale counts by how far it would move a point this share of the model's size away
_UNITS = {1.0: "m", 0.01: "cm", 0.001: "mm", 0.0254: "in"}


def gaps(a: Floats, b: Floats) -> Floats:
    """(..., 3) between (..., 4, 4) matrices: distance, radians, and change of scale as a share of the larger."""
    lengths = [np.linalg.norm(matrices[..., :3, :3], axis=-1).clip(min=1e-30) for matrices in (a, b)]
    axes = a[..., :3, :3] / lengths[0][..., None] - b[..., :3, :3] / lengths[1][..., None]
    angles = 2 * np.arcsin(np.sqrt((axes * axes).sum(axis=(-1, -2)) / 8).clip(max=1))
    scales = (np.abs(lengths[0] - lengths[1]) / np.maximum(*lengths)).max(axis=-1)
    found: Floats = np.stack([np.linalg.norm(a[..., 3, :3] - b[..., 3, :3], axis=-1), angles, scales], axis=-1)
    return np.nan_to_num(found)


class Pairing:
    def __init__(self, a: RenderModel, b: RenderModel, tolerance: float | None) -> None:
        self.a, self.b = a, b
        self.to_a = b.space.conversion_to(a.space)
        self.rest_a, self.rest_b = (pose_at(model, None, np.array(0.0)) for model in (a, b))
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

    def in_a(self, world_b: Floats) -> Floats:
        """Model-space matrices of B's nodes, as A would have them."""
        converted: Floats = self._frame @ world_b @ self.to_a
        return converted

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
