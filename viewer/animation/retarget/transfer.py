"""Copying tracks from one model to another with the same skeleton."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from viewer.animation.rig import rest_pose
from viewer.maths import Bools, Floats, quaternions, transforms
from viewer.maths.arrays import frozen
from viewer.model import Clip, RenderModel, Track
from viewer.model.clips import key_dtype
from viewer.model.name_matching import match_nodes
from viewer.words import composed

# Declared units that make the rigs differ by more than this factor are taken to be wrong.
_UNBELIEVABLE = 5.0
_OFFSET_TOLERANCE, _POSE_TOLERANCE = 0.01, 0.05  # of the mean bone length
_TURN_TOLERANCE = 5.0  # degrees


class Transfer:
    """Reconciles the two files' units and axes, and whatever stands above the skeleton in each."""

    def __init__(self, source: RenderModel, model: RenderModel) -> None:
        self.pairs = _with_namesakes(match_nodes(source, model), source, model)
        self._source, self._model = source, model
        self._their_parents, self._our_parents = _parent_matrices(source), _parent_matrices(model)
        bones = set(source.bones.tolist())

        # The bones that hang from another matched bone: their offsets show the rigs' sizes and axes.
        self._theirs = [
            n for n in self.pairs if n in bones and source.hierarchy.parents[n] in bones & self.pairs.keys()
        ]
        self._ours = [self.pairs[node] for node in self._theirs]
        axes = source.space.axes_to(model.space)
        self._unit = self._unit_ratio()
        self._across = np.diag([self._unit] * 3 + [1.0]) @ axes
        # Some exporters turn only the root to change the up axis; others turn every bone's own axes.
        same_hand = source.space.left_handed == model.space.left_handed
        choices = [np.eye(3), axes[:3, :3]] if same_hand else [axes[:3, :3]]
        self._bone_axes = min(choices, key=lambda choice: float(self._offset_errors(choice).sum()))

    def _unit_ratio(self) -> float:
        theirs = _lengths(self._source, self._their_parents, self._theirs)
        ours = _lengths(self._model, self._our_parents, self._ours)
        measured = float(np.median(ours[both] / theirs[both])) if (both := (theirs > 0) & (ours > 0)).any() else None
        their_unit, our_unit = self._source.space.metres_per_unit, self._model.space.metres_per_unit
        if their_unit and our_unit:
            declared = their_unit / our_unit
            if measured is None or 1 / _UNBELIEVABLE < measured / declared < _UNBELIEVABLE:
                return declared
        return measured or 1.0

    def _stretch(self, theirs: list[int] | int, ours: list[int] | int) -> Floats:
        """From the units of a source bone's parent to those of ours."""
        return self._unit * _size(self._their_parents[theirs]) / _size(self._our_parents[ours])

    def _offset_errors(self, bone_axes: Floats) -> Floats:
        """How far each bone's rest offset is from ours, in mean bone lengths."""
        ours, size = self._model.rest.translations[self._ours], _size(self._our_parents[self._ours])
        stretch = self._stretch(self._theirs, self._ours)[:, None]
        theirs = self._source.rest.translations[self._theirs] @ bone_axes * stretch
        mean_length = float(_lengths(self._model, self._our_parents, self._ours).sum()) / max(len(ours), 1)
        errors: Floats = np.linalg.norm(theirs - ours, axis=1) * size / (mean_length or 1.0)
        return errors

    def reparented(self) -> list[tuple[str, str]]:
        """The names of our bones that do not hang below the bone that is their parent there, and of that one."""
        marked = self._model.hierarchy.mask(self.pairs.values())
        ours = self._model.hierarchy.nearest_ancestors(marked)[self._ours].tolist()
        nodes = self._model.nodes
        rows = zip(self._ours, ours, self._parents_there(), strict=True)
        return [(nodes[node].name, nodes[theirs].name) for node, parent, theirs in rows if parent != theirs]

    def _parents_there(self) -> list[int]:
        return [self.pairs[parent] for parent in self._source.hierarchy.parents[self._theirs].tolist()]

    def fits(self, rigid: Iterable[int] = ()) -> bool:
        """Whether it is the very same skeleton, perhaps resting in another pose.

        A bone that the clips slide may rest anywhere, unless it is among the source's `rigid` ones.
        """
        if not self._ours:
            return True
        parents = self._parents_there()
        if (self._model.hierarchy.parents[self._ours] != parents).any():
            return False
        apart = self._offset_errors(self._bone_axes) > _OFFSET_TOLERANCE
        rigid = set(rigid)
        moved_away = set(np.compress(apart, self._theirs).tolist()) - {min(rigid, default=None)}  # hips always slide
        if 2 * apart.sum() > len(apart) or moved_away & rigid or (moved_away and moved_away - self._sliding()):
            return False
        theirs = self._turned(self._source.rest.rotations[self._theirs])
        cosines = np.abs(np.vecdot(theirs, self._model.rest.rotations[self._ours]))
        if cosines.min() > np.cos(np.radians(_TURN_TOLERANCE) / 2):
            return True
        # Other rest rotations are another pose if they move the joints, and else bones that are rolled.
        their_bones = _offsets(self._source, self._their_parents, self._theirs) @ self._across[:3, :3]
        our_bones = _offsets(self._model, self._our_parents, self._ours)
        moved = np.linalg.norm(their_bones - our_bones, axis=1)[~apart]
        return bool(moved.max() > _POSE_TOLERANCE * np.linalg.norm(our_bones, axis=1).mean())

    def _sliding(self) -> set[int]:
        tracks = (track for clip in self._source.clips for track in clip.tracks)
        return {
            track.item for track in tracks if track.moves_node and track.name == "translation" and not track.constant
        }

    def morph_tracks(self, clip: Clip) -> list[Track]:
        """For the nodes whose meshes have the same channels."""
        return [
            replace(track, item=self.pairs[track.item])
            for track in self._matched(clip)
            if track.name == "weights"
            and _channels(self._source, track.item) == _channels(self._model, self.pairs[track.item])
        ]

    def scale_tracks(self, clip: Clip) -> list[Track]:
        """Those that differ from the rest pose."""
        return [
            replace(track, item=(node := self.pairs[track.item]), values=self._values(track, node, topmost=False))
            for track in self._matched(clip)
            if track.name == "scale" and not np.allclose(track.key_values, self._source.rest.scales[track.item], 1e-3)
        ]

    def _matched(self, clip: Clip) -> list[Track]:
        return [track for track in clip.tracks if track.owner == "node" and track.item in self.pairs]

    def tracks(self, clip: Clip, *, own_translations: bool = False) -> list[Track]:
        """Those that move nodes. With `own_translations`, only the top joint that moves and those above it slide."""
        matched = self._matched(clip)
        under_turning = self._below([track for track in matched if track.name == "rotation"])
        under_moving = self._below([t for t in matched if t.moves_node and not t.constant])
        tracks = []
        for track in matched:
            node = self.pairs[track.item]
            stays_ours = own_translations and track.name == "translation" and under_moving[track.item]
            if track.moves_node and not stays_ours:
                values = self._values(track, node, topmost=not under_turning[track.item])
                values = frozen(values.astype(key_dtype(track.name, len(values))))
                tracks.append(replace(track, item=node, values=values, authored_degrees=None))
        return tracks

    def _below(self, tracks: list[Track]) -> Bools:
        """For each node of the source, whether one of these tracks drives an ancestor."""
        driven = self._source.hierarchy.mask(track.item for track in tracks)
        return self._source.hierarchy.nearest_ancestors(driven) >= 0

    def _values(self, track: Track, node: int, *, topmost: bool) -> Floats:
        values: Floats = track.values
        if track.name == "scale":
            swap = np.abs(self._bone_axes)
            theirs = self._source.rest.scales[track.item] @ swap
            ratio = np.divide(self._model.rest.scales[node], theirs, out=np.ones(3), where=theirs != 0)
            return np.asarray(values @ swap * ratio)
        if not topmost:
            if track.name == "rotation":
                return self._turned(values)
            return values @ self._bone_axes * self._stretch(track.item, node)

        # No track turns its parent, so its values go from that parent's rest space to ours.
        change = self._their_parents[track.item] @ self._across @ transforms.invert(self._our_parents[node])
        if track.name == "rotation":
            change[:3, :3] = self._bone_axes.T @ change[:3, :3]
            return quaternions.multiply(transforms.decompose(change)[1], self._turned(values))
        moved: Floats = values @ change[:3, :3]
        (moved[:, 1] if track.interpolation == "cubic" else moved)[...] += change[3, :3]
        return moved

    def _turned(self, rotations: Floats) -> Floats:
        """The same turns, in our bones' axes."""
        axes = rotations[..., :3] @ self._bone_axes * np.linalg.det(self._bone_axes)
        return np.concatenate([axes, rotations[..., 3:]], axis=-1)


def _with_namesakes(pairs: dict[int, int], source: RenderModel, model: RenderModel) -> dict[int, int]:
    """Nodes that share a name, as the fingers of both hands may, are told apart by their parents, and then by order."""
    pairs, taken = dict(pairs), set(pairs.values())
    for parent in source.nodes:
        if parent.index not in pairs:
            continue
        free: dict[str, list[int]] = {}
        for child in reversed(model.nodes[pairs[parent.index]].child_indices):
            if child not in taken:
                free.setdefault(model.nodes[child].name, []).append(child)
        for child in parent.child_indices:
            if child not in pairs and (name := source.nodes[child].name) and free.get(name):
                pairs[child] = free[name].pop()
    return pairs


def _parent_matrices(model: RenderModel) -> Floats:
    return np.concatenate([rest_pose(model).world, np.eye(4)[None]])[model.hierarchy.parents]


def _offsets(model: RenderModel, parents: Floats, nodes: list[int]) -> Floats:
    """From the nodes' parents at rest, in model space."""
    offsets: Floats = (model.rest.translations[nodes, None] @ parents[nodes, :3, :3])[:, 0]
    return offsets


def _lengths(model: RenderModel, parents: Floats, nodes: list[int]) -> Floats:
    """Of the nodes' rest offsets, in model space."""
    lengths: Floats = np.linalg.norm(model.rest.translations[nodes], axis=1) * _size(parents[nodes])
    return lengths


def _size(matrices: Floats) -> Floats:
    size = np.cbrt(np.abs(np.linalg.det(matrices[..., :3, :3])))
    return np.where(size > 0, size, 1.0)


def _channels(model: RenderModel, node: int) -> list[str]:
    mesh = model.nodes[node].mesh
    return [composed(channel.name) for channel in mesh.channels] if mesh else []
