"""How a picture is shaded."""

import math
from collections.abc import Sequence

from viewer.gpu.shading.environment import Environment
from viewer.gpu.shading.features import MODES, WEIGHT_MODES, Mode
from viewer.maths import Ints
from viewer.model.lean_dataclass import dataclass

__all__ = ["DEFAULT_LOOK", "MODES", "WEIGHT_MODES", "Look", "Mode", "Tint"]


@dataclass(frozen=True, eq=False)
class Tint:
    """A colour over some vertices of a mesh, in any mode. It fades towards their neighbours."""

    node: int  # the index of the one that places the mesh
    vertices: "Sequence[int] | Ints"  # in the file's order
    color: tuple[float, float, float] = (1.0, 0.2, 0.7)  # sRGB, from 0 to 1


@dataclass(frozen=True)
class Look:
    mode: Mode = "lit"
    exposure: float = 0.0  # in stops
    light_turn: float = 0.0  # degrees about the picture's up axis, for the key light and the environment
    environment: Environment | None = None  # None is the studio
    scene_lights: bool = True  # whether the model's own lights shine as well
    bones: tuple[int, ...] = ()  # node indices; these and the tints are of the picture's first model
    tints: tuple[Tint, ...] = ()
    self_shadows: bool = False  # whether the studio's key light casts shadows on the models
    ambient_occlusion: bool = False

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise ValueError(f"unknown mode {self.mode!r}; choose from {', '.join(MODES)}")
        if not math.isfinite(self.exposure) or not math.isfinite(self.light_turn):
            raise ValueError("the exposure and the light's turn must be finite")


DEFAULT_LOOK = Look()
