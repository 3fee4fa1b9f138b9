"""What `ModelBuilder` has been given, before any of it is checked."""

from collections.abc import Callable, Collection, Sequence

from viewer.maths.inheritance import ScaleInheritance
from viewer.model.authoring import Authoring
from viewer.model.clips import Caption, ClipOrigin, Event, Track
from viewer.model.errors import ModelError
from viewer.model.geometry import ArrayLike, Primitive
from viewer.model.lean_dataclass import dataclass
from viewer.model.meshes import MorphChannel
from viewer.model.report import Finding


@dataclass
class NodeDraft:
    name: str
    parent: int | None
    translation: ArrayLike = (0.0, 0.0, 0.0)
    rotation: ArrayLike = (0.0, 0.0, 0.0, 1.0)
    scale: ArrayLike = (1.0, 1.0, 1.0)
    matrix: ArrayLike | None = None
    mesh: int | None = None
    skin: int | None = None
    weights: ArrayLike | None = None
    copies: ArrayLike | None = None
    camera: int | None = None
    light: int | None = None
    emitter: int | None = None
    role: str = ""
    only_in: Collection[int | None] | None = None
    level: int | None = None
    visible: bool = True
    source_index: int | None = None
    inherits_scale: ScaleInheritance = "full"
    authoring: Authoring | None = None
    synthetic: bool = False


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
    origin: tuple[float, ...] = (0.0, 0.0, 0.0)  # the local origin of its meshes


@dataclass
class ClipDraft:
    name: str
    tracks: Sequence[Track | ModelError] | Callable[[], Sequence[Track | ModelError | Finding]]
    duration: float | None
    fps: float | None
    first_frame: int
    events: Sequence[Event]
    lender: str
    captions: Sequence[Caption]
    moved_nodes: Sequence[int] | None = None
    unmatched_bones: Sequence[str] = ()
    borrowed: bool = False  # from a file that the user named
    origin: ClipOrigin | None = None
