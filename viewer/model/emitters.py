"""Sources of particles."""

from typing import Literal

from viewer.model.lean_dataclass import dataclass
from viewer.model.materials import Blend, Texture

# fountain: `rate` a second. trail: `rate` for each unit moved. explosion: `rate` at once. single: one particle.
Release = Literal["fountain", "trail", "explosion", "single"]
# camera: faces it. emitter: lies in the emitter's XY plane. ground: lies flat. upright: stands, turned to the camera.
# velocity: points the way it moves. ribbon: reaches to the particle born next.
Facing = Literal["camera", "emitter", "ground", "upright", "velocity", "ribbon"]
# What a particle takes from its emitter's movement after birth: nothing, its position, or its turn and scale too.
Follow = Literal["none", "position", "all"]

Vector = tuple[float, float, float]
Pair = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Emitter:
    """Particles start on a rectangle in a node's XY plane and leave along its +Z. Colours are linear.

    Tracks can drive every number. A particle keeps the values of its birth for how it moves, and takes the present
    ones for how it looks.
    """

    name: str = ""
    release: Release = "fountain"
    rate: float = 10.0
    event: str = ""  # the clip event that sets off an explosion, in any case
    trigger: float = 0.0  # so does every key of a track on this, whatever its value
    loop: bool = False  # whether a single particle is renewed
    life: float = 1.0  # seconds; negative is for ever

    area: Pair = (0.0, 0.0)
    speed: float = 0.0
    speed_range: float = 0.0  # up to this much faster or slower
    spread: float = 0.0  # the cone's whole angle in radians: 2 pi is every direction
    gravity: float = 0.0  # downward acceleration
    follow: Follow = "none"
    inherits_velocity: bool = False
    homing: bool = False  # whether particles are drawn to `target`, to arrive as they die
    target: Vector = (0.0, 0.0, 0.0)  # in the node's space

    facing: Facing = "camera"
    spin: float = 0.0  # radians a second
    stretch: float = 0.0  # seconds of travel added to the height of a particle that faces its velocity
    blend: Blend = "normal"
    cutout: bool = False  # whether each texel is solid or absent
    order: int = 0  # higher ones are drawn later

    # Start, mid and end values stand at these shares of a particle's life. Without `has_mid`, mid values are unused.
    stops: Vector = (0.0, 0.5, 1.0)
    has_mid: bool = False
    color_start: Vector = (1.0, 1.0, 1.0)
    color_mid: Vector = (1.0, 1.0, 1.0)
    color_end: Vector = (1.0, 1.0, 1.0)
    alpha_start: float = 1.0
    alpha_mid: float = 1.0
    alpha_end: float = 1.0
    width_start: float = 1.0
    width_mid: float = 1.0
    width_end: float = 1.0
    height_start: float = 0.0  # with every height 0, particles are square
    height_mid: float = 0.0
    height_end: float = 0.0

    texture: Texture | None = None  # without one, a particle is a soft dot
    grid: tuple[int, int] = (1, 1)  # a flip-book's columns and rows, counted across from the top left
    first_frame: float = 0.0
    last_frame: float = 0.0
    fps: float = 0.0
    random_frame: bool = False  # whether each particle starts on a frame of its own
