"""How a picture is shaded."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from viewer.gpu.environment import Environment

Mode = Literal[
    "lit",
    "unlit",
    "clay",
    "wireframe",  # over the lit model
    "normals",
    "uv-checker",
    "vertex-colors",
    "base-color",
    "alpha",
    "metallic",
    "roughness",
    "normal-map",
    "occlusion",
    "emissive",
]
MODES: tuple[Mode, ...] = get_args(Mode)


@dataclass(frozen=True)
class Look:
    mode: Mode = "lit"
    exposure: float = 0.0  # in stops
    light_turn: float = 0.0  # degrees about the picture's up axis, for the key light and the environment
    environment: Environment | None = None  # None is the studio
    scene_lights: bool = True  # whether the model's own lights shine as well

    def __post_init__(self) -> None:
        if self.mode not in MODES:
            raise ValueError(f"unknown mode {self.mode!r}; choose from {', '.join(MODES)}")
        if not math.isfinite(self.exposure) or not math.isfinite(self.light_turn):
            raise ValueError("the exposure and the light's turn must be finite")


DEFAULT_LOOK = Look()
