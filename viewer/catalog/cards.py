"""What the catalog knows of one model."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:  # the worker lowers its priority before numpy starts its threads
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

    @property
    def clips(self) -> int:
        return len(self.clip_names)


@dataclass(frozen=True)
class Strip:
    """Frames of a model's default clip, evenly spread over `seconds`. Empty if nothing moves."""

    frames: "tuple[Pixels, ...]" = ()
    seconds: float = 0.0


@dataclass(frozen=True)
class Order:
    """What to make, and the arguments of `load`."""

    kind: Kind
    path: Path
    entry: str | None = None
    search_paths: tuple[Path, ...] = ()
    encoding: str | None = None
    allowed_folders: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Result:
    card: Card
    png: bytes = b""  # the thumbnail, or a strip's frames one below the other
    seconds: float = 0.0  # of a strip

    def frames(self) -> "tuple[Pixels, ...]":
        if not self.png:
            return ()
        from viewer.resources.images import decode_image

        return tuple(decode_image(self.png).reshape(-1, PICTURE_SIZE, PICTURE_SIZE, 4))
