"""Checking clips and their tracks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from viewer.maths import Floats, Ints, quaternions
from viewer.maths.arrays import frozen
from viewer.model import limits
from viewer.model.clips import LONG_TRACK, Clip, Event, Interpolation, Owner, Target, Track, infer_fps
from viewer.model.drafts import ClipDraft
from viewer.model.errors import NO_MEMORY, ModelError
from viewer.model.properties import width_of
from viewer.model.report import Finding, Report
from viewer.model.scene_graph import Node
from viewer.model.validation.arrays import MalformedError, floats, is_index, sound, unchangeable, unsound_rows

LONGEST_SECONDS = 1e7
NODE_WIDTHS = {"translation": 3, "rotation": 4, "scale": 3, "visible": 1}
_UNIT_ROUNDING = 1e-5  # of a rotation's squared length. Sampling takes out what is left

# The times of a track as given, and once checked. Holding the former keeps its id from being reused.
_Timelines = dict[int, tuple[Any, Floats, "Ints | None"]]


class ClipChecker:
    """`records` holds, for each owner but nodes, the things whose numeric fields a track may drive."""

    def __init__(
        self,
        nodes: Sequence[Node],
        index_of_draft: Ints,
        records: Mapping[Owner, Sequence[Any]],
        report: Report,
    ) -> None:
        self._nodes = nodes
        self._index_of_draft: list[int] = index_of_draft.tolist()
        self._records = records
        self._report = report

    def check_all(self, drafts: Sequence[ClipDraft]) -> dict[int | None, Clip]:
        """Those that can be kept, by the index of their draft."""
        clips: dict[int | None, Clip] = {}
        for source, draft in enumerate(drafts):
            if clip := self.check(draft, len(clips)):
                clips[source] = clip
        return clips

    def check(self, draft: ClipDraft, index: int) -> Clip | None:
        duration = draft.duration
        if callable(draft.tracks):
            lower = self._deferred(draft.name, draft.tracks)
        else:
            try:
                tracks = self._tracks(draft.name, draft.tracks)
            except ModelError as error:
                self._report.add("clip-dropped", draft.name, error.message)
                return None
            if duration is None:
                if (start := min((float(track.times[0]) for track in tracks), default=0.0)) < 0:
                    draft, tracks = _started_at(start, draft, tracks)
                duration = max([0.0, *(float(track.times[-1]) for track in tracks)])
            lower = tracks.copy
        if duration is None or not 0 <= duration <= LONGEST_SECONDS:
            self._report.add("clip-dropped", draft.name, f"its duration is {duration} seconds")
            return None
        events = sorted(Event(float(time), name) for time, name in draft.events if abs(time) <= LONGEST_SECONDS)
        return Clip(
            draft.name,
            index,
            float(duration),
            lower,
            fps=_usable_fps(draft),
            first_frame=draft.first_frame,
            events=tuple(events),
            captions=tuple(sorted(draft.captions, key=lambda caption: caption.time)),
            lender=draft.lender,
            borrowed=draft.borrowed,
            origin=draft.origin,
            unmatched_bones=tuple(draft.unmatched_bones),
            moved_nodes=None if draft.moved_nodes is None else self._final_nodes(draft.moved_nodes),
        )

    def _final_nodes(self, nodes: Sequence[int]) -> tuple[int, ...]:
        return tuple(self._index_of_draft[node] for node in nodes if is_index(node, len(self._index_of_draft)))

    def _deferred(
        self, clip: str, read: Callable[[], Sequence[Track | ModelError | Finding]]
    ) -> Callable[[], list[Track]]:
        def lower() -> list[Track]:
            try:
                with np.errstate(all="ignore"):
                    return self._tracks(clip, read())
            except ModelError as error:
                self._report.add("clip-dropped", clip, f"{error}; it shows the rest pose")
            except MemoryError:
                self._report.add("clip-dropped", clip, NO_MEMORY)
            return []

        return lower

    def _tracks(self, clip: str, given: Sequence[Track | ModelError | Finding]) -> list[Track]:
        tracks: dict[tuple[Target, int], Track] = {}
        timelines: _Timelines = {}
        keys, most_keys = 0, limits.value("keys")
        for number, track in enumerate(given):
            if isinstance(track, Finding):
                self._report.include(track)
                continue
            where = f"{clip}, track {number}"
            try:
                if isinstance(track, ModelError):
                    raise MalformedError(str(track))
                item, label, width = self._target(track)
                where = f"{clip}, {label} {track.name}"
                checked = self._track(track, item, width, timelines, where)
            except MalformedError as error:
                self._report.add("track-dropped", where, str(error))
                continue
            if checked and tracks.setdefault((checked.target, checked.first_channel), checked) is not checked:
                self._report.add("track-duplicate", where, "two tracks drive this property; the first is used")
            # As they are copied, since any number of tracks may share one array of the file.
            if checked and (keys := keys + len(checked.times)) > most_keys:
                limits.check("keys", keys, clip)
        return list(tracks.values())

    def _target(self, track: Track) -> tuple[int, str, int | None]:
        """The final index and name of what the track drives, and its width; None for any run of morph channels."""
        if track.owner == "node":
            if not is_index(track.item, len(self._index_of_draft)):
                raise MalformedError(f"there is no node {track.item!r}")
            node = self._nodes[self._index_of_draft[track.item]]
            if track.name == "weights" or track.name in NODE_WIDTHS:
                return node.index, node.name, NODE_WIDTHS.get(track.name)
        else:
            records = self._records.get(track.owner, ())
            if not is_index(track.item, len(records)):
                raise MalformedError(f"there is no {track.owner} {track.item!r}")
            record = records[track.item]
            if width := width_of(record, track.name):
                return int(track.item), record.name, width
        raise MalformedError(f"a {track.owner} has no property {track.name!r} that can be animated")

    def _track(self, track: Track, item: int, width: int | None, timelines: _Timelines, where: str) -> Track | None:
        if track.interpolation not in get_args(Interpolation):
            raise MalformedError(f"unknown interpolation {track.interpolation!r}")
        for given in (track.times, track.authored_times):
            if id(given) not in timelines and (given is track.times or given is not None):
                timelines[id(given)] = (given, *(_equal_timeline(given, timelines) or self._timeline(given, where)))
        authored = None if track.authored_times is None else timelines[id(track.authored_times)][1]
        _, times, order = timelines[id(track.times)]
        if not len(times):
            return None
        keys = (len(track.times), 3) if track.interpolation == "cubic" else (len(track.times),)
        values = _key_values(track.values, keys, width)
        if track.name == "weights":
            self._check_channels(item, track.first_channel, values.shape[-1])

        degrees = None
        if track.turns_node and track.authored_degrees is not None:
            degrees = floats(track.authored_degrees, (len(track.times), 3), "authored degrees", np.float64)

        if order is not None:
            values = values[order]
        if not sound(values):
            kept = ~unsound_rows(values)
            self._report.add("key-not-finite", where, f"{(~kept).sum()} keys are not finite, and are skipped")
            times, values = frozen(times[kept]), values[kept]
            if not len(times):
                return None
        if (
            track.turns_node
            and track.interpolation != "cubic"
            and (values is not track.values or not _unit_length(values))
        ):
            values = quaternions.normalize(values)
        # They only say how to spell the rotations, so they are not worth mending.
        untouched = order is None and len(times) == len(track.times)
        degrees = frozen(degrees) if degrees is not None and untouched and sound(degrees) else None
        checked = replace(
            track, item=item, times=times, values=frozen(values), authored_times=authored, authored_degrees=degrees
        )
        if track.owner == "node" and track.name == "scale" and not checked.key_values.all():
            self._report.add("scale-zero", where, "a key scales this node to nothing", severity="info")
        return checked

    def _timeline(self, given: Any, where: str) -> tuple[Floats, "Ints | None"]:
        """Usable times in order, and which of the given keys they are if that is not simply all."""
        times = floats(given, (None,), "times", np.float64)
        usable = np.abs(times) <= LONGEST_SECONDS
        if usable.all() and not (times[1:] < times[:-1]).any():
            return frozen(times), None
        order = np.flatnonzero(usable)
        if len(order) < len(times):
            self._report.add("key-not-finite", where, f"{len(times) - len(order)} key times are unusable; skipped")
        if (np.diff(times[order]) < 0).any():
            self._report.add("keys-out-of-order", where, "key times go backwards, and were sorted")
            order = order[np.argsort(times[order], kind="stable")]
        return frozen(times[order]), order

    def _check_channels(self, node: int, first: int, width: int) -> None:
        mesh = self._nodes[node].mesh
        channels = len(mesh.channels) if mesh else 0
        if not (is_index(first, channels) and 0 < width <= channels - first):
            raise MalformedError(f"it drives {width} morph channels from number {first}, but there are {channels}")


def _key_values(given: Any, keys: tuple[int, ...], width: int | None) -> Floats:
    """A private copy in 64 bits, unless the track is long and its array can be shared."""
    if keys[0] > LONG_TRACK and unchangeable(given) and given.ndim and given.shape == (*keys, width or given.shape[-1]):
        shared: Floats = given
        return shared
    try:
        return floats(given, (*keys, width), "values", np.float64)
    except MalformedError:
        if width not in (1, None):
            raise
        return floats(given, keys, "values", np.float64)[..., None]


def _unit_length(rotations: Floats) -> bool:
    return bool(np.abs(np.vecdot(rotations, rotations) - 1).max() < _UNIT_ROUNDING)


def _equal_timeline(given: Any, timelines: _Timelines) -> tuple[Floats, None] | None:
    """Some exporters write the same times again for each track. Long ones are kept once."""
    if not isinstance(given, np.ndarray) or given.size <= LONG_TRACK or not timelines:
        return None
    _, times, order = next(reversed(timelines.values()))
    return (times, None) if order is None and np.array_equal(times, given) else None


def _usable_fps(draft: ClipDraft) -> float | None:
    return float(draft.fps) if draft.fps is not None and 0.01 <= draft.fps <= 10_000 else None


def _started_at(start: float, draft: ClipDraft, tracks: Sequence[Track]) -> tuple[ClipDraft, list[Track]]:
    """With every time counted from `start`. Frames keep the author's numbers, and shared times stay shared."""
    timelines = {id(times): times for track in tracks for times in (track.times, track.key_times)}
    later = {key: frozen(times - start) for key, times in timelines.items()}
    tracks = [
        replace(track, times=later[id(track.times)], authored_times=later.get(id(track.authored_times)))
        for track in tracks
    ]
    fps = _usable_fps(draft) or infer_fps(np.unique(np.concatenate([track.key_times for track in tracks])))
    draft = replace(
        draft,
        fps=fps,
        first_frame=draft.first_frame + round(start * fps),
        events=[Event(time - start, name) for time, name in draft.events],
        captions=[caption._replace(time=caption.time - start) for caption in draft.captions],
    )
    return draft, tracks
