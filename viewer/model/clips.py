"""Clips, and the tracks they are made of."""

import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from viewer.maths import Floats
from viewer.model.geometry import ArrayLike
from viewer.model.lean_dataclass import dataclass

if TYPE_CHECKING:
    from viewer.model.render_model import RenderModel

Interpolation = Literal["step", "linear", "cubic"]
Owner = Literal["node", "material", "light", "camera", "emitter", "expression"]

DEFAULT_FPS = 30.0
LONG_TRACK = 1 << 14  # keys. Those of a longer track are shared rather than copied, and may stay in 32 bits
_SAME_TIME = 1e-6  # seconds
_USUAL_FPS = (30, 24, 25, 60, 48, 50, 30000 / 1001, 24000 / 1001, 60000 / 1001)


class Target(NamedTuple):
    """A property that a track drives."""

    owner: Owner
    item: int
    name: str


@dataclass(frozen=True, eq=False)
class Track:
    """Keys for one property. End keys hold, and two keys at one time are a jump.

    A node has `translation`, `rotation` (xyzw), `scale`, `visible` (above 0.5) and morph `weights`.
    A material, light, camera or emitter has its numeric fields, such as `base_color`; a material also has those of its
    textures, such as `normal.offset`. An expression has its `weight`, which other tracks have already applied.
    """

    item: int  # the index of the thing of that `owner` kind
    name: str
    times: ArrayLike  # (keys,) seconds
    values: ArrayLike  # (keys, width); cubic: (keys, 3, width) as in-tangent, value, out-tangent, per second
    interpolation: Interpolation = "linear"
    owner: Owner = "node"
    first_channel: int = 0  # for `weights`: the channel that the first column drives
    authored_times: "ArrayLike | None" = None  # where the artist set keys, if `times` are samples of a curve
    authored_degrees: "ArrayLike | None" = None  # (keys, 3) for a rotation: the artist's angles, whole turns included

    @property
    def target(self) -> Target:
        return Target(self.owner, self.item, self.name)

    @property
    def moves_node(self) -> bool:
        return self.owner == "node" and self.name in ("translation", "rotation", "scale")

    @property
    def turns_node(self) -> bool:
        """Whether its values are quaternions: a texture's `rotation` is an angle."""
        return self.owner == "node" and self.name == "rotation"

    @property
    def key_times(self) -> Floats:
        times: Floats = self.times if self.authored_times is None else self.authored_times
        return times

    @property
    def key_values(self) -> Floats:
        """The values without any tangents: (keys, width)."""
        values: Floats = self.values[:, 1] if self.interpolation == "cubic" else self.values
        return values

    @property
    def constant(self) -> bool:
        if self.interpolation == "cubic" and len(self.values) > 1 and self.values[:, ::2].any():
            return False
        return bool((self.key_values == self.key_values[0]).all())


class Event(NamedTuple):
    time: float
    name: str


class Caption(NamedTuple):
    """What the source file says about a clip from `time` until the next caption."""

    time: float
    title: str
    facts: tuple[tuple[str, str], ...] = ()  # label, text
    variant: int | None = None  # the variant it speaks of; None for any that has no captions of its own


@dataclass(frozen=True, eq=False)
class ClipOrigin:
    """Where an added clip came from, and how the two skeletons were paired."""

    path: Path
    source: "Callable[[], RenderModel]"  # may read the file again, and raise `ModelError`
    clip: int  # in the source's clips
    rig: str  # the source's key in a bone map
    kind: str  # the retargeter's
    source_bones: Mapping[str, int]  # the source's node in each humanoid slot; empty for no humanoid
    bones: Mapping[str, int]  # the character's
    source_doubtful: frozenset[str]  # slots
    doubtful: frozenset[str]
    doubts: tuple[str, ...]  # why the result may look wrong


class Clip:
    """A named stretch of animation. Its keys are checked, and perhaps read, when first wanted."""

    def __init__(
        self,
        name: str,
        index: int,
        duration: float,
        lower: Callable[[], Sequence[Track]],
        *,
        fps: float | None,
        first_frame: int,
        events: tuple[Event, ...],
        captions: tuple[Caption, ...],
        lender: str,
        unmatched_bones: tuple[str, ...],
        moved_nodes: tuple[int, ...] | None,
        borrowed: bool,
        origin: ClipOrigin | None = None,
    ) -> None:
        self._name, self._index, self._duration = name, index, duration
        self._fps, self._first_frame, self._events = fps, first_frame, events
        self._captions, self._lender, self._unmatched_bones = captions, lender, unmatched_bones
        self._moved_nodes, self._borrowed, self._origin = moved_nodes, borrowed, origin
        self._tracks: tuple[Track, ...] | Callable[[], Sequence[Track]] = lower
        self._lock = threading.Lock()

    @property
    def name(self) -> str:
        return self._name

    @property
    def index(self) -> int:
        return self._index

    @property
    def duration(self) -> float:
        """Seconds. Zero is a still pose."""
        return self._duration

    @property
    def first_frame(self) -> int:
        """The author's number for the frame at time 0."""
        return self._first_frame

    @property
    def events(self) -> tuple[Event, ...]:
        return self._events

    @property
    def captions(self) -> tuple[Caption, ...]:
        """In order of time."""
        return self._captions

    @property
    def lender(self) -> str:
        """The other model or file that the clip came from; empty if it is the model's own."""
        return self._lender

    @property
    def origin(self) -> ClipOrigin | None:
        """For a clip that `load` added from another file."""
        return self._origin

    @property
    def ready(self) -> bool:
        """Whether `tracks` answers at once, with no reading or retargeting left to do."""
        return not callable(self._tracks)

    @property
    def inherited(self) -> bool:
        """Whether the model's file takes it from another model, such as a supermodel, and no user asked for it."""
        return bool(self._lender) and not self._borrowed

    @property
    def unmatched_bones(self) -> tuple[str, ...]:
        """Those that the lending file has, and the model lacks."""
        return self._unmatched_bones

    @property
    def fps(self) -> float:
        """The file's frame rate, else the one its keys fall on, else 30."""
        if self._fps is None:
            self._fps = infer_fps(self.key_times())
        return self._fps

    @property
    def frame_count(self) -> int:
        """Frame steps from start to end."""
        return int(np.ceil(self.duration * self.fps - 0.01))

    @property
    def last_frame(self) -> int:
        return self.first_frame + self.frame_count

    @property
    def tracks(self) -> tuple[Track, ...]:
        with self._lock:
            if callable(self._tracks):
                self._tracks = tuple(self._tracks())
            return self._tracks

    @property
    def moved_nodes(self) -> tuple[int, ...]:
        """The nodes whose translation, rotation or scale it drives."""
        if self._moved_nodes is None:
            self._moved_nodes = tuple({track.item: None for track in self.tracks if track.moves_node})
        return self._moved_nodes

    @property
    def known_fps(self) -> float | None:
        """`fps`, or None if only reading the keys would tell."""
        return self.fps if self.ready else self._fps

    @property
    def known_moved_nodes(self) -> tuple[int, ...] | None:
        """`moved_nodes`, or None if only reading the keys would tell."""
        return self.moved_nodes if self.ready else self._moved_nodes

    @property
    def moves(self) -> bool:
        """Whether anything changes while it plays."""
        return self.duration > 0 and not all(track.constant for track in self.tracks)

    def caption_at(self, time: float, variant: int | None = None) -> Caption | None:
        """The caption in force. A variant with none takes those of no variant, else those of the first that has any."""
        variants = {caption.variant for caption in self._captions}
        if variant not in variants:
            variant = min(variants, key=lambda other: -1 if other is None else other, default=None)
        begun = (caption for caption in reversed(self._captions) if caption.time <= time + _SAME_TIME)
        return next((caption for caption in begun if caption.variant == variant), None)

    def authored_degrees(self, node: int, times: "Floats | float") -> "Floats | None":
        """(..., 3): the artist's angles, in straight lines between the keys; None if the file gives none."""
        if (track := self._authored_turns.get(node)) is None:
            return None
        axes = np.asarray(track.authored_degrees).T
        return np.stack([np.interp(times, track.times, axis) for axis in axes], axis=-1)

    @cached_property
    def _authored_turns(self) -> dict[int, Track]:
        return {track.item: track for track in self.tracks if track.authored_degrees is not None}

    def key_times(self, node: int | None = None) -> Floats:
        """The distinct times of the authored keys of one node, or of the whole clip, in order."""
        times = {
            id(track.key_times): track.key_times
            for track in self.tracks
            if node is None or (track.owner, track.item) == ("node", node)
        }
        ordered = np.sort(np.concatenate([np.empty(0), *times.values()]))
        distinct: Floats = ordered[np.diff(ordered, prepend=-np.inf) > 0]
        return distinct

    def __repr__(self) -> str:
        return f"<Clip {self.name!r}, {self.duration:g} s>"


def key_dtype(name: str, keys: int) -> type[np.float32 | np.float64]:
    """For a track's values. 32 bits hold a rotation to 0.00001°, but a position may lie far from the origin."""
    return np.float32 if name == "rotation" and keys > LONG_TRACK else np.float64


def timelines(tracks: Iterable[Track]) -> list[Floats]:
    """The tracks' arrays of times, each once: the tracks of a baked clip all share one."""
    return list({id(track.times): track.times for track in tracks}.values())


def infer_fps(times: Floats) -> float:
    """The usual frame rate that the keys fall on, preferring the one that they are spaced at."""
    if len(times) < 2:
        return DEFAULT_FPS
    gaps = np.sort(np.diff(times)).clip(1e-6)
    closest, typical = round(1 / float(gaps[0])), 1 / float(gaps[len(gaps) // 2])
    baked = (closest,) if 10 <= closest <= 240 and len(times) > 4 else ()
    for rate in (*baked, *_USUAL_FPS):
        frames = (times - times[0]) * rate
        if np.abs(frames - frames.round()).max() < 0.03:
            return float(rate)
    # Exporters often leave a baked clip with one key off the grid.
    return float(next((rate for rate in _USUAL_FPS if abs(rate - typical) < 0.01 * rate), DEFAULT_FPS))
