"""A scene as frozen, plain data. It names things without holding them, so it outlasts a reload.

The command line parses its options into one, and the window's commands replace theirs. Mappings are replaced, never
changed. Nodes, clips and the like go by the labels of `model.name_matching.Labels`.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final, Literal

if TYPE_CHECKING:
    from viewer.animation.deform import Skinning
    from viewer.animation.retarget.bone_map import BoneMap
    from viewer.editing.edits import Edit
    from viewer.model.materials import AlphaMode
    from viewer.model.scene_graph import Axis

Channel = Literal["translation", "rotation", "scale"]
Numbers = tuple[float, ...]

CAMERA: Final = "camera"  # what an avatar may look at, in place of a point
TRANSPARENT = "transparent"
ENVIRONMENT = "environment"  # the background that shows the environment map
BACKGROUND_NAMES = (TRANSPARENT, "gradient", "black", "grey", "white", ENVIRONMENT)
LARGEST_NUMBER = 3.5e38  # just past what 32 bits hold, as in the window's fields; far more would overflow
MAX_EXPOSURE = 30  # stops
MAX_ONION = 99
CHANNEL_SIZES = {"translation": 3, "rotation": 4, "scale": 3}


@dataclass(frozen=True)
class Source:
    """What to read for a model. The fields are `load`'s arguments."""

    path: Path
    entry: str | None = None
    parts: tuple[Path, ...] = ()  # those that its own format puts on; any other is an object that is `worn`
    clips_from: tuple[Path, ...] = ()
    own_translations: bool = False
    encoding: str | None = None
    bone_map: BoneMap | None = None


@dataclass(frozen=True)
class Offset:
    """Along the axes of the bone that carries an object, or else the scene's, in the unit of either."""

    translation: Numbers = (0.0, 0.0, 0.0)
    rotation: Numbers = (0.0, 0.0, 0.0)  # degrees about X, then Y, then Z
    scale: float = 1.0


@dataclass(frozen=True)
class Mix:
    """The clips that play along with an object's own."""

    weights: Mapping[str, float] = field(default_factory=dict)  # its own clip gets what these leave of 1
    bones: tuple[str, ...] = ()  # the tops of the subtrees that `weights` mix; none is the whole model
    in_phase: bool = True
    layers: tuple[str, ...] = ()  # each at full weight on whatever it keys, over all before it


@dataclass(frozen=True)
class ObjectDescription:
    name: str  # no other object of the scene has it
    source: Source
    up: Axis | None = None  # in place of the file's
    edits: tuple[Edit, ...] = ()  # applied in order, once it stands up
    visible: bool = True

    # It is free, hangs on a `bone` of its `parent`, or is `worn`: its skin then follows the parent's skeleton.
    parent: str | None = None  # an object before it in the scene
    bone: str | None = None
    worn: bool = False
    offset: Offset = Offset()  # a worn object has none

    clip: str | None = None  # None is the model's default
    pose: Literal["clip", "rest", "bind"] = "clip"
    mix: Mix = field(default_factory=Mix)
    in_place: bool = False

    # Held over whatever the clip says.
    bones: Mapping[str, Mapping[Channel, Numbers]] = field(default_factory=dict)
    morphs: Mapping[str, float] = field(default_factory=dict)  # by the labels of `name_matching.morph_channels`
    expressions: Mapping[str, float] = field(default_factory=dict)
    look_at: Numbers | Literal["camera"] | None = None  # a point is in its model's space
    meshes: Mapping[str, bool] = field(default_factory=dict)  # whether each node's own is shown
    branches: Mapping[str, bool] = field(default_factory=dict)  # likewise a bone and all below it; the nearest counts
    isolated: bool = False  # what is in no such branch is hidden
    variant: str | None = None
    level: str | None = None  # None is the fullest
    dyes: Mapping[str, int] = field(default_factory=dict)
    alpha_modes: Mapping[str, AlphaMode] = field(default_factory=dict)  # by material
    influence_cap: int | None = None
    skinning: Skinning | None = None  # in place of the file's


@dataclass(frozen=True)
class CameraDescription:
    """An orbit in upright space, where +Y is up and the first object faces +Z; or one of its cameras."""

    yaw: float = 30.0  # degrees round from the front
    pitch: float = 12.0
    target: Numbers | None = None  # with `distance`; without them the picture frames what it shows
    distance: float | None = None
    orthographic: bool = False
    through: str | None = None  # by its node's name, its lens's, or its number among the nodes that carry one


@dataclass(frozen=True)
class LookDescription:
    mode: str = "lit"  # a `modes.Mode`
    weights: tuple[str, ...] = ()  # the subject's bones, for the mode "weights"
    exposure: float = 0.0
    light_turn: float = 0.0
    environment: Path | None = None
    scene_lights: bool = True
    self_shadows: bool = False
    ambient_occlusion: bool = False
    background: str | int = "gradient"  # a name or 0xRRGGBB


@dataclass(frozen=True)
class OverlayDescription:
    """Those of bones and motion are the subject's."""

    mesh: bool = True
    shadow: bool = False
    grid: bool = False
    bones: bool = False
    bone_names: bool = False
    bone_axes: bool = False
    trails: tuple[str, ...] = ()
    onion: int = 0  # skins on each side of the playhead
    onion_step: int | None = None  # frames
    root_path: bool = False
    spring_bones: bool = False
    ghost: Source | None = None  # another version of the first object


@dataclass(frozen=True)
class SceneDescription:
    """The first object is free, and gives the scene its axes and unit."""

    objects: tuple[ObjectDescription, ...] = ()
    subject: str | None = None  # the object that the user is looking into; None is the first
    time: float = 0.0  # seconds into the clip of the subject's performer
    springs: bool = True  # whether spring bones and vertex springs swing
    camera: CameraDescription = CameraDescription()
    look: LookDescription = LookDescription()
    overlays: OverlayDescription = OverlayDescription()

    def __getitem__(self, name: str) -> ObjectDescription:
        return {one.name: one for one in self.objects}[name]

    def changed(self, name: str, /, **changes: Any) -> SceneDescription:
        """With other values for some fields of one object."""
        return replace(
            self, objects=tuple(replace(one, **changes) if one.name == name else one for one in self.objects)
        )

    def with_overlays(self, **changes: Any) -> SceneDescription:
        """With other values for some overlays. It is quick if they are no change, as in most frames of the window."""
        same = changes.items() <= vars(self.overlays).items()
        return self if same else replace(self, overlays=replace(self.overlays, **changes))

    def added(self, source: Source, **fields: Any) -> SceneDescription:
        """With one more object, the last, named after its file."""
        stem, taken = Path(source.entry or source.path).stem or "model", {one.name for one in self.objects}
        name = next(name for number in count(1) if (name := f"{stem} {number}" if number > 1 else stem) not in taken)
        return replace(self, objects=(*self.objects, ObjectDescription(name, source, **fields)))

    def renamed(self, names: Mapping[Any, str]) -> SceneDescription:
        """With new names for some objects, by their old ones. What they carry and wear follows."""
        objects = tuple(
            replace(one, name=names.get(one.name, one.name), parent=names.get(one.parent, one.parent))
            for one in self.objects
        )
        return replace(self, objects=objects, subject=names.get(self.subject, self.subject))

    def removed(self, name: str) -> SceneDescription:
        """Without an object, nor those that it carries or wears."""
        gone = self.family(name)
        kept = tuple(one for one in self.objects if one.name not in gone)
        return replace(self, objects=kept, subject=None if self.subject in gone else self.subject)

    def family(self, name: str) -> set[str]:
        """An object's name, and those of all that depend on it."""
        names = {name}
        for one in self.objects:
            if one.parent in names:
                names.add(one.name)
        return names
