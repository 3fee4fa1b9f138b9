"""What `ModelBuilder` has been given, before any of it is checked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from viewer.model.clips import Event, Track
from viewer.model.errors import ModelError
from viewer.model.geometry import ArrayLike, Primitive
from viewer.model.meshes import MorphChannel


@dataclass
class NodeDraft:
    name: str
    parent: int | None
    translation: ArrayLike
    rotation: ArrayLike
    scale: ArrayLike
    matrix: ArrayLike | None
    mesh: int | None
    skin: int | None
    weights: ArrayLike | None
    copies: ArrayLike | None
    camera: int | None
    light: int | None
    emitter: int | None
    role: str
    visible: bool
    source_index: int


@dataclass
class MeshDraft:
    name: str
    primitives: Sequence[Primitive]
    channels: Sequence[MorphChannel]


@dataclass
class SkinDraft:
    name: str
    joints: ArrayLike
    inverse_binds: ArrayLike | None
    root: int | None


@dataclass
class ClipDraft:
    name: str
    tracks: Sequence[Track | ModelError] | Callable[[], Sequence[Track | ModelError]]
    duration: float | None
    fps: float | None
    first_frame: int
    events: Sequence[Event]
    lender: str
