"""Clips."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from viewer.export import keys, notes, optics
from viewer.export.document import Document, Json
from viewer.export.nodes import VISIBILITY, Nodes
from viewer.maths import Floats
from viewer.model import Clip, RenderModel, Track

# What a track drives: a glTF node's own property of the track's name, or a JSON pointer.
Channel = tuple[int | str, Track]

_INTERPOLATIONS = {"step": "STEP", "linear": "LINEAR", "cubic": "CUBICSPLINE"}


class Clips:
    def __init__(self, document: Document, model: RenderModel, scene: Nodes) -> None:
        self._document, self._model, self._scene = document, model, scene
        self._placements = {placement.node: placement for placement in model.placements}
        self._times: dict[bytes, int] = {}
        self._any_moved = False

    def write(self, clip: Clip) -> int:
        found = (*self._transforms(clip), *self._weights(clip), *self._visibility(clip), *self._properties(clip))
        channels = [(target, keys.trimmed(track, clip.duration)) for target, track in found]
        # A glTF clip must drive something.
        channels = channels or [(0, Track(0, "translation", np.zeros(1), self._model.rest.translations[:1]))]
        if max(track.times[-1] for _, track in channels) < clip.duration * (1 - 1e-6):
            channels[0] = (channels[0][0], keys.held(channels[0][1], clip.duration))
        written: Json = {"name": clip.name, "samplers": [self._sampler(clip, *channel) for channel in channels]}
        written["channels"] = [{"sampler": n, "target": self._target(*channel)} for n, channel in enumerate(channels)]
        distinct = {keys.rising(track)[0].times.tobytes() for _, track in channels}
        times = np.unique(np.frombuffer(b"".join(distinct), np.float32)).astype(float)
        # With no note, the first clip that moves is the default.
        moves = clip.duration > 0 and not all(track.constant for _, track in channels)
        is_default = clip is self._model.default_clip
        notes.describe_clip(written, clip, times, default=is_default and (self._any_moved or not moves))
        self._any_moved |= moves
        if clip.events:
            self._document.report.add("export-events-noted", clip.name, "its events are kept only as extras")
        return self._document.add("animations", written)

    def _target(self, target: int | str, track: Track) -> Json:
        if not isinstance(target, str):
            return {"node": int(target), "path": track.name}
        written: Json = {"path": "pointer"}
        self._document.extension(written, "KHR_animation_pointer")["pointer"] = target
        return written

    def _sampler(self, clip: Clip, target: int | str, track: Track) -> Json:
        track, spread = keys.rising(track)
        if spread:
            self._document.report.add("export-jumps-spread", clip.name, "its jumps now take about 0.01 ms")
        if track.interpolation == "cubic" and len(track.times) == 1:
            track = replace(track, values=track.key_values, interpolation="step")
        turns = track.name == "rotation" and not isinstance(target, str)
        values = keys.unit_rotations(track) if turns else track.values
        rows = values.reshape(-1, 1 if track.name == "weights" else values.shape[-1])
        if (times := track.times.tobytes()) not in self._times:
            self._times[times] = self._document.accessor(track.times, bounded=True)
        stored = rows.astype(np.uint8) if track.name == "visible" else rows.astype(np.float32, copy=False)
        output = self._document.accessor(stored)
        return {"input": self._times[times], "output": output, "interpolation": _INTERPOLATIONS[track.interpolation]}

    def _transforms(self, clip: Clip) -> Iterator[Channel]:
        scaling, offsets = self._scene.scaling, self._scene.offsets
        tracks = {track.target: track for track in clip.tracks if track.moves_node}.values()
        scales = {track.item: track for track in tracks if track.name == "scale"}
        for track in tracks:
            if track.name != "scale":
                yield offsets.get(track.item, track.item) if track.name == "translation" else track.item, track
            elif track.item not in offsets:
                yield track.item, replace(track, values=scaling.invertible(track.item, track.values))
        for node, parent in scaling.undone.items():
            yield from self._whole_scale(clip, node, node, scales, power=1)
            yield from self._whole_scale(clip, offsets[node], parent, scales, power=-1)

    def _whole_scale(
        self, clip: Clip, target: int, node: int, scales: dict[int, Track], power: int
    ) -> Iterator[Channel]:
        scaling, rest = self._scene.scaling, self._model.rest.scales
        sources = [scales[source] for source in scaling.sources(node) if source in scales]
        curves = {track.item: keys.curve(track) for track in sources}

        def values_at(times: Floats) -> Floats:
            return scaling.product(node, lambda n: curves[n](times) if n in curves else rest[n]) ** power

        if sources:
            yield target, keys.baked("scale", values_at, sources, clip.duration)

    def _weights(self, clip: Clip) -> Iterator[Channel]:
        by_node = defaultdict(list)
        for track in clip.tracks:
            if (track.owner, track.name) == ("node", "weights") and track.item in self._scene.wearers:
                by_node[track.item].append(track)
        for node, tracks in by_node.items():
            whole = self._all_weights(clip, node, tracks)
            yield from ((wearer, whole) for wearer in self._scene.wearers[node])

    def _all_weights(self, clip: Clip, node: int, tracks: list[Track]) -> Track:
        """glTF drives every target of a mesh with one track."""
        mesh, rest = self._placements[node].mesh, self._model.rest.weights[self._placements[node].weight_rows]
        splits = mesh.channels_with_stops and self._scene.has_mesh  # a stand-in has a target for each channel
        if len(tracks) == 1 and tracks[0].values.shape[-1] == len(rest) and not splits:
            return tracks[0]
        curves = [keys.curve(track) for track in tracks]

        def values_at(times: Floats) -> Floats:
            weights = np.tile(rest, (len(times), 1))
            for track, curve in zip(tracks, curves, strict=True):
                weights[:, track.first_channel : track.first_channel + track.values.shape[-1]] = curve(times)
            return mesh.target_weights(weights) if splits else weights

        return keys.baked("weights", values_at, tracks, clip.duration)

    def _visibility(self, clip: Clip) -> Iterator[Channel]:
        for track in clip.tracks:
            if (track.owner, track.name) == ("node", "visible"):
                if (
                    not self._scene.has_mesh
                    and ((track.key_values > 0.5) != self._model.rest.visible[track.item]).any()
                ):
                    lost = f"no longer shows or hides {self._model.nodes[track.item].name}"
                    self._document.report.add("export-feature-lost", clip.name, lost)
                    continue
                for holder in self._scene.switches.get(track.item, ()):
                    yield f"/nodes/{holder}/extensions/{VISIBILITY}/visible", keys.switched(track, clip.duration)

    def _properties(self, clip: Clip) -> Iterator[Channel]:
        for track in clip.tracks:
            if track.owner in ("node", "expression"):  # what an expression does is in the other tracks
                continue
            pointer, factor = self._pointer(track) if self._scene.has_mesh else (None, 1)
            if pointer:
                yield pointer, replace(track, values=track.values * factor)
            else:
                owner = getattr(self._model, f"{track.owner}s")[track.item]
                lost = f"no longer drives {track.name} of {track.owner} {owner.name}"
                self._document.report.add("export-feature-lost", clip.name, lost)

    def _pointer(self, track: Track) -> tuple[str | None, float]:
        if track.owner == "emitter" or (track.owner == "material" and track.item not in self._scene.materials):
            return None, 1
        if track.owner == "material":
            materials = self._scene.materials
            return materials.pointer(track.item, track.name), materials.factor(track.item, track.name)
        is_light = track.owner == "light"
        record = self._model.lights[track.item] if is_light else self._model.cameras[track.item]
        path, factor = optics.animated(record, self._scene.metres).get(track.name, (None, 1))
        table = f"extensions/{optics.LIGHTS}/lights" if is_light else "cameras"
        return path and f"/{table}/{track.item}/{path}", factor
