"""What the catalog knows of one model."""

from dataclasses import dataclass
from typing import Literal

from viewer.maths import Pixels

PICTURE_SIZE = 192  # pixels square
Kind = Literal["card", "strip"]


@dataclass(frozen=True)
class Card:
    """A model's summary. With an `error`, it could not be read and the rest is empty."""

    triangles: int = 0
    bones: int = 0  # none for a model that is neither skinned nor animated
    clip_names: tuple[str, ...] = ()
    bone_names: tuple[str, ...] = ()
    severity: str | None = None  # of the worst finding
    finding: str = ""  # its title
    findings: int = 0
    error: str = ""
    only_clips: bool = False

    @property
    def clips(self) -> int:
        return len(self.clip_names)


@dataclass(frozen=True)
class Strip:
    """Frames of a model's default clip, evenly spread over `seconds`. Empty if nothing moves."""

    frames: tuple[Pixels, ...] = ()
    seconds: float = 0.0
