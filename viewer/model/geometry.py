"""Geometry as a loader or a script hands it to `ModelBuilder`: unchecked, and of any array type."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from typing import Any, Literal, TypeAlias

import numpy as np

from viewer.maths import Floats, Ints, topology
from viewer.model.lean_dataclass import dataclass

ArrayLike: TypeAlias = Any
Mode = Literal["triangles", "lines", "points"]
CORNERS: dict[Mode, int] = {"triangles": 3, "lines": 2, "points": 1}
# OpenGL's, in the order of their numbers: how each is drawn, and what turns its indices into a plain list.
TOPOLOGIES: dict[str, tuple[Mode, Callable[[Ints], Ints] | None]] = {
    "POINTS": ("points", None),
    "LINES": ("lines", None),
    "LINE_LOOP": ("lines", topology.line_loop),
    "LINE_STRIP": ("lines", topology.line_strip),
    "TRIANGLES": ("triangles", None),
    "TRIANGLE_STRIP": ("triangles", topology.triangle_strip),
    "TRIANGLE_FAN": ("triangles", topology.triangle_fan),
}


@dataclass(frozen=True, eq=False)
class MorphTarget:
    """Offsets from the base vertices: a row for each of `vertices`, or for every vertex if that is None."""

    positions: ArrayLike | None = None  # (n, 3)
    normals: ArrayLike | None = None  # (n, 3)
    uvs: ArrayLike | None = None  # (n, 2), of the first set
    vertices: ArrayLike | None = None  # (n,)
    tangents: ArrayLike | None = None  # (n, 3); generated where the geometry's own are


@dataclass(frozen=True, eq=False)
class Sway:
    """A deformer: each vertex hangs on a spring, and lags behind its node. At rest it changes nothing."""

    RIGID = 255  # the constraint that leaves a vertex no reach

    constraints: ArrayLike  # (n,) from 0 to `RIGID`: 0 is pinned; higher is stiffer, and reaches less far
    displacement: float = 0.0  # the reach along each axis, in the node's units
    tightness: float = 1.0
    period: float = 1.0  # acts as damping

    def springs(self) -> Floats:
        """(n, 3): each vertex's reach in the node's units, its stiffness in 1/s² and its damping in 1/s."""
        held = np.asarray(self.constraints, np.float64)
        reach = np.where(held > 0, self.displacement * (1 - held / self.RIGID), 0)
        return np.column_stack([reach, 0.5 * held * self.tightness, np.full(len(held), 1.5 * self.period)])


@dataclass(frozen=True, eq=False)
class Geometry:
    """Vertices. Primitives that hold the same `Geometry` share one stored copy, in any mesh."""

    positions: ArrayLike  # (n, 3)
    normals: ArrayLike | None = None  # (n, 3); None shades flat
    tangents: ArrayLike | None = None  # (n, 4), as in glTF; generated if a normal map needs them; ignored if flat
    uvs: Sequence[ArrayLike] = ()  # each (n, 2); (0, 0) is the image's top left. Two are drawn; all are exported
    colors: ArrayLike | None = None  # (n, 3) or (n, 4), linear
    joints: ArrayLike | None = None  # (n, any), positions in the skin of the node that places the mesh
    weights: ArrayLike | None = None  # the same shape; a lane of zero or less is ignored
    normalize_weights: bool = True  # rescale each vertex's weights to sum to 1
    morphs: Sequence[MorphTarget] = ()  # one for each of the mesh's targets, or none
    sway: Sway | None = None
    further_colors: Sequence[ArrayLike] = ()  # more sets such as `colors`, which are only exported
    tangents_follow: bool = False  # turn given tangents with the surface, for a format whose morphs hold none
    dq_weights: ArrayLike | None = None  # (n,): 0 skins a vertex linearly, as None does, and 1 by dual quaternions


@dataclass(frozen=True, eq=False)
class Primitive:
    """Geometry drawn with one material. Front faces are counter-clockwise."""

    geometry: Geometry
    indices: ArrayLike | None = None  # None takes the vertices in order
    material: int | None = None
    mode: Mode = "triangles"
    variants: Mapping[int, int] = field(default_factory=dict)  # the material to use instead, by variant
    draw_range: tuple[int, int] | None = None  # the first of `indices` to draw, and how many; None is all
