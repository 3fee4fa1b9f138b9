"""Retargeting: one model's clips, as tracks for another."""

from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from viewer.animation.retarget.body import Body
from viewer.animation.retarget.creature_solver import CreatureSolver
from viewer.animation.retarget.face import face_nodes, face_tracks
from viewer.animation.retarget.humanoid_solver import HumanoidSolver
from viewer.animation.retarget.sides import mirrored_morphs
from viewer.animation.retarget.transfer import Transfer
from viewer.animation.rig import rest_pose
from viewer.model import Clip, ModelError, RenderModel, Track
from viewer.model.humanoid.bones import LEG, REQUIRED, SIDES
from viewer.model.name_matching import morph_channels

Bones = dict[str, int]  # a node for each of VRM's bone names


class Retargeter:
    """Copies clips for the very same skeleton, and retargets others. Cheap to make: `tracks` does the work."""

    def __init__(
        self,
        source: RenderModel,
        model: RenderModel,
        *,
        source_bones: Bones | None,
        bones: Bones | None,
        plant_feet: bool = True,
        mirror: bool = False,
        arm_spread: float = 0.0,  # degrees
        own_translations: bool = False,
    ) -> None:
        self._source, self._model, self._transfer = source, model, Transfer(source, model)
        self._source_bones, self._bones = source_bones or {}, bones or {}
        self._plant_feet, self._mirror, self._arm_spread = plant_feet, mirror, arm_spread
        self._own_translations = own_translations
        self.kind = self._kind()
        self._led = self._led_nodes()
        if not self._led and not self._transfer.pairs and not self._morphs:
            raise ModelError(f"none of the bones it moves is named like one of {model.name}")
        # Between humanoids the whole body moves, whatever fingers or helpers one of them lacks.
        used = self._led | face_nodes(source, model)
        lost = [] if self.kind == "humanoid" else [bone for bone in source.bones.tolist() if bone not in used]
        self.unmatched: list[str] = [source.nodes[bone].name for bone in lost]
        self.doubts: list[tuple[str, str]] = self._doubts()  # bone, reason

    def tracks(self, clip: Clip) -> list[Track]:
        """Any thread may call it."""
        if self.kind == "copied":
            moves = self._transfer.tracks(clip, own_translations=self._own_translations)
        elif self._leads_any(clip):
            moves = self._solver.tracks(clip)
            solved = set(self._solver.moved_nodes(clip)) - set(self._bones.values() if self.kind == "humanoid" else ())
            moves += [track for track in self._transfer.scale_tracks(clip) if track.item in solved]
        else:
            moves = []
        mirror = self._mirror and self.kind == "humanoid"
        face = face_tracks(self._source, clip, self._model, mirror=mirror)
        morphs = mirrored_morphs(self._model, self._morph_tracks(clip)) if mirror else self._morph_tracks(clip)
        eyes = {track.target for track in face if track.moves_node}
        return [track for track in moves if track.target not in eyes] + face + morphs

    def plays(self, clip: Clip) -> bool:
        """Whether a clip that moves none of the character's bones still does something, as to its face."""
        return not face_nodes(self._source, self._model).isdisjoint(clip.moved_nodes) or bool(self.tracks(clip))

    def moved_nodes(self, clip: Clip) -> tuple[int, ...]:
        """The nodes that `tracks` drives, without baking them."""
        if self.kind == "copied":
            return tuple(self._transfer.pairs[node] for node in clip.moved_nodes if node in self._transfer.pairs)
        return self._solver.moved_nodes(clip) if self._leads_any(clip) else ()

    def _kind(self) -> Literal["copied", "creature", "humanoid"]:
        theirs, ours, pairs = self._source_bones, self._bones, self._transfer.pairs
        if not (_has_body(self._source, theirs) and _has_body(self._model, ours)):
            return "copied" if self._transfer.fits() else "creature"
        by_name = all(pairs.get(theirs[bone]) == ours[bone] for bone in theirs.keys() & ours.keys())
        as_it_is = by_name and not self._mirror and not self._arm_spread
        return "copied" if as_it_is and self._transfer.fits(rigid=theirs.values()) else "humanoid"

    def _led_nodes(self) -> set[int]:
        """The source's nodes whose motion reaches the character."""
        marked = self._source.hierarchy.mask(self._transfer.pairs)
        if self.kind == "humanoid":
            marked[[node for bone, node in self._source_bones.items() if bone in self._bones]] = True
        if self.kind != "copied":
            marked = self._source.hierarchy.with_ancestors(marked)
        return set(np.flatnonzero(marked).tolist())

    def _leads_any(self, clip: Clip) -> bool:
        return not self._led.isdisjoint(clip.moved_nodes)

    def _doubts(self) -> list[tuple[str, str]]:
        if self.kind != "creature":
            return []
        return [(bone, f"has another parent there, {parent}") for bone, parent in self._transfer.reparented()]

    @cached_property
    def _solver(self) -> HumanoidSolver | CreatureSolver:
        pairs = self._transfer.pairs
        if self.kind == "creature":
            return CreatureSolver(self._source, self._model, pairs, own_translations=self._own_translations)
        source, body = Body(self._source, self._source_bones), Body(self._model, self._bones)
        return HumanoidSolver(
            source, body, pairs, plant_feet=self._plant_feet, mirror=self._mirror, arm_spread=self._arm_spread
        )

    @cached_property
    def _morphs(self) -> dict[tuple[int, int], list[tuple[int, int]]]:
        """For a node and channel of the source, those of the character that have its name."""
        ours = morph_channels(self._model)
        return {
            channel: ours[label]
            for label, channels in morph_channels(self._source).items()
            if label in ours
            for channel in channels
        }

    def _morph_tracks(self, clip: Clip) -> list[Track]:
        """A mesh with the same name and channels takes a track whole; other channels go one by one, by name."""
        tracks = self._transfer.morph_tracks(clip)
        taken = {(t.item, t.first_channel + column) for t in tracks for column in range(t.values.shape[-1])}
        for track in clip.tracks:
            for column in range(track.values.shape[-1]) if (track.owner, track.name) == ("node", "weights") else ():
                for node, channel in self._morphs.get((track.item, track.first_channel + column), ()):
                    if (node, channel) not in taken:
                        taken.add((node, channel))
                        values = track.values[..., column : column + 1]
                        tracks.append(replace(track, item=node, first_channel=channel, values=values))
        return tracks


def _has_body(model: RenderModel, bones: Bones) -> bool:
    if not bones.keys() >= set(REQUIRED):
        return False
    joints = rest_pose(model).world[:, 3, :3]
    return any((joints[bones[side + a]] != joints[bones[side + b]]).any() for side in SIDES for a, b in pairwise(LEG))
