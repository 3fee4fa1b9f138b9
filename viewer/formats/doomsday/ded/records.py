"""What DED files define. The records are frozen throughout, so editing a copy can never reach its source."""

from dataclasses import dataclass, field
from typing import NamedTuple

from viewer.resources.locations import Resource

Vector = tuple[float, float, float]  # Y up, where the model files are Z up

MODELS_SCHEME = "Models:"


class Source(NamedTuple):
    """Where something was written."""

    file: str = ""  # with forward slashes, from the folder of the file that was opened
    line: int = 0

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


_NOWHERE = Source()


@dataclass(frozen=True)
class Submodel:
    """Paths have forward slashes and a scheme, as in `Models:items/bottle.md2`, or are empty."""

    filename: str = ""
    frame: str = ""
    frame_range: int = 0
    skin: int = 0
    skin_filename: str = ""
    skin_range: int = 0
    offset: Vector = (0.0, 0.0, 0.0)
    flags: int = 0  # `ModelFlag`s, which toggle the model's
    alpha: float = 0.0  # transparency: 0 is opaque
    blend_mode: int = 0  # a `BlendMode`, unless a Flag definition made up another
    parm: int = 0
    sel_skin_mask: int = 0
    sel_skin_shift: int = 0
    sel_skins: tuple[int, ...] = (0,) * 8
    shiny_skin: str = ""
    shiny: float = 0.0
    shiny_color: Vector = (1.0, 1.0, 1.0)
    shiny_react: float = 1.0


@dataclass(frozen=True)
class ModelDefinition:
    ordinal: int = 0  # its index among all Model definitions, across includes
    source: Source = _NOWHERE
    copied: int | None = None  # the ordinal of the definition that it began as a copy of
    id: str = ""
    state: str = ""
    off: int = 0
    sprite: str = ""
    sprite_frame: int = 0
    group: int = 0
    selector: int = 0
    flags: int = 0  # `ModelFlag`s as written, without the header's common ones
    inter_mark: float = 0.0
    inter_range: tuple[float, float] = (0.0, 1.0)
    skin_tics: int = 0
    scale: Vector = (1.0, 1.0, 1.0)
    resize: float = 0.0
    offset: Vector = (0.0, 0.0, 0.0)
    shadow_radius: float = 0.0
    sub: tuple[Submodel, ...] = ()


@dataclass(frozen=True)
class StateDefinition:
    ordinal: int = 0  # its index among all State definitions
    source: Source = _NOWHERE
    copied: int | None = None
    id: str = ""
    flags: int = 0
    sprite: str = ""
    frame: int = 0
    tics: int = 0  # 35 to the second; -1 is for ever
    next_state: str = ""
    action: str = ""
    misc1: int = 0
    misc2: int = 0
    misc3: int = 0
    execute: str = ""


@dataclass(frozen=True)
class Header:
    """What all Header blocks have set."""

    version: int = 6
    common_flags: int = 0
    default_scale: float = 1.0  # vertical
    default_offset: float = 0.0  # vertical


@dataclass(frozen=True)
class Flag:
    id: str = ""
    value: int = 0


@dataclass
class Definitions:
    """Everything that some DED files, and those they include, define."""

    models: list[ModelDefinition] = field(default_factory=list)
    states: list[StateDefinition] = field(default_factory=list)
    header: Header = Header()
    model_paths: list[str] = field(default_factory=list)  # with forward slashes, from the engine's base folder
    files: dict[str, Resource] = field(default_factory=dict)  # by `Source.file`, in reading order
