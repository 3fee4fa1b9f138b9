"""The evidence that a model gives of its body: hierarchy, poses, skin weights and names."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from viewer.maths import Bools, Floats, quaternions, transforms
from viewer.model.humanoid.names import hints

if TYPE_CHECKING:
    from viewer.model.render_model import RenderModel

_SAMPLED_VERTICES = 20_000  # of each block
_SAMPLED_CLIPS = 3


class Skeleton:
    """Poses are (nodes, 4, 4) matrices in model space."""

    def __init__(self, model: "RenderModel") -> None:
        self._model = model
        self.space, self.parents = model.space, model.hierarchy.parents
        self.hints = [hints(node.name) for node in model.nodes]
        # Borrowed clips are made from the humanoid, so they can be no evidence for it.
        self._clips = [clip for clip in model.clips if not clip.lender or clip.inherited][:_SAMPLED_CLIPS]
        self.rest = self._world(model.rest.translations, model.rest.rotations)
        self.is_bone = self._bones()
        self.is_prop = ~self.is_bone & [bool(node.mesh) and not node.child_indices for node in model.nodes]
        self.mass, self.centres = self._flesh()  # each node's share of the vertices, and their centre in its space
        self.skinned = bool(model.skins and self.mass.any())

    def hinted(self, role: str) -> Floats:
        """1 for each node whose name hints at it, else 0."""
        return np.array([role in found for found in self.hints], float)

    @cached_property
    def bind(self) -> Floats:
        """The pose that the skins were bound in. A joint whose parent is in no skin with it stays as at rest."""
        rest = self._model.rest
        local = transforms.compose(rest.translations, rest.rotations, rest.scales)
        if self._model.inheritance:
            local = self.rest @ transforms.invert(np.concatenate([self.rest, np.eye(4)[None]])[self.parents])
        for skin in sorted(self._model.skins, key=lambda skin: len(skin.joints)):
            rows = {node: row for row, node in enumerate(skin.joints.tolist()) if node >= 0}
            if nodes := [node for node in rows if self.parents[node] in rows]:
                own, above = (skin.inverse_binds[[rows[n] for n in each]] for each in (nodes, self.parents[nodes]))
                local[nodes] = transforms.invert(own) @ above
        return self._model.hierarchy.accumulate(local)

    def played(self, fraction: float) -> Iterator[Floats]:
        """The first clips, each at the keys that far through it."""
        rest = self._model.rest
        for clip in self._clips:
            values = {"translation": rest.translations.copy(), "rotation": rest.rotations.copy()}
            for track in clip.tracks:
                if track.owner == "node" and track.name in values:
                    values[track.name][track.item] = track.key_values[int(fraction * (len(track.key_values) - 1))]
            yield self._world(values["translation"], quaternions.normalize(values["rotation"]))

    def _world(self, translations: Floats, rotations: Floats) -> Floats:
        model, scales = self._model, self._model.rest.scales
        if model.inheritance:
            unscaled = transforms.compose(translations, rotations, np.ones_like(scales))
            return model.inheritance.accumulate(unscaled, scales)
        return model.hierarchy.accumulate(transforms.compose(translations, rotations, scales))

    def _bones(self) -> Bools:
        """Skin joints and animated nodes, as against end sites, props and the nodes that hold a rig."""
        marked = self._model.is_joint.copy()
        for clip in self._clips:
            marked[list(clip.moved_nodes)] = True
        if marked.sum() < 14:  # too few to be the body: its parts are rigid, or mostly still
            return ~np.zeros_like(marked)
        return self._model.hierarchy.with_descendants(marked) & self._model.hierarchy.with_ancestors(marked)

    def _flesh(self) -> tuple[Floats, Floats]:
        vertices = self._model.vertices
        sums = np.zeros((len(self.parents), 4))
        for placed in self._model.placements:
            for block in placed.mesh.blocks:
                step = 1 + block.count // _SAMPLED_VERTICES
                rows = slice(block.start, block.start + block.count, step)
                points = np.insert(vertices.positions[rows].astype(float), 3, 1, axis=1) * step
                if not (skin := placed.skin) or not block.influences:
                    bone = max(self.parents[placed.node], 0) if self.is_prop[placed.node] else placed.node
                    sums[bone] += points.sum(0) @ self.rest[placed.node] @ transforms.invert(self.rest[bone])
                elif vertices.joints is not None and vertices.weights is not None:
                    joints, weights, count = vertices.joints[rows].ravel(), vertices.weights[rows], len(skin.joints)
                    bound = [np.bincount(joints, (weights * axis[:, None]).ravel(), count)[:count] for axis in points.T]
                    local = np.einsum("ij,jik->jk", np.array(bound), skin.inverse_binds)
                    np.add.at(sums, skin.joints[skin.joints >= 0], local[skin.joints >= 0])
        counts = sums[:, 3].clip(1e-9)
        return sums[:, 3] / counts.sum(), sums[:, :3] / counts[:, None]
