"""The cameras and lights that a file's nodes carry. Each points along its node's `forward` axis."""

from typing import Literal

from viewer.model.lean_dataclass import dataclass
from viewer.model.scene_graph import Axis

LightKind = Literal["directional", "point", "spot"]


@dataclass(frozen=True, eq=False)
class Light:
    name: str = ""
    kind: LightKind = "point"
    color: tuple[float, float, float] = (1.0, 1.0, 1.0)  # linear
    intensity: float = 1.0  # lux if directional, else candela
    range: float = 0.0  # 0 reaches everywhere
    inner_cone: float = 0.0  # radians from a spot's axis
    outer_cone: float = 0.7853982
    core: float = 0.0  # it falls off as 1 / (distance² + core²), so that what is near is not burnt out
    forward: Axis = "-z"


@dataclass(frozen=True, eq=False)
class Lens:
    """A camera stored in a file. Its planes and aspect are for export: the posed bounds and the picture give better."""

    name: str = ""
    orthographic: bool = False
    fov: float = 0.7853982  # vertical, in radians
    half_height: float = 1.0  # of an orthographic view
    forward: Axis = "-z"  # the node's +Y is up
    near: float = 0.0  # the clipping planes' distances; 0 if the file gives none
    far: float = 0.0
    aspect: float = 0.0  # width over height; 0 takes the picture's
