"""A model as its file states it. Both parsers give these records, and neither repairs anything.

Names keep their spelling; `NULL` is "". Rotations are quaternions (x, y, z, w). V grows upwards.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[np.floating]
Integers: TypeAlias = NDArray[np.integer]

MESH_KINDS = ("trimesh", "skin", "danglymesh", "animmesh", "aabb")
KINDS = ("dummy", "light", "emitter", "camera", "reference", *MESH_KINDS)


@dataclass(frozen=True)
class Controller:
    times: Numbers  # (keys,), at least one
    values: Numbers  # (keys, width)
    handles: Numbers | None = None  # bezier keys: (keys, 2, width), in then out, as offsets from the value


@dataclass
class SkinRows:
    weights: Numbers  # (vertices, 4)
    slots: Integers  # (vertices, 4); -1 is an unused lane
    # What each slot stands for: a binary file gives node indices, an ASCII file names.
    table: list[int] | list[str]


@dataclass
class Mesh:
    """Every stream but the UVs is per position. Nothing here is checked against anything else."""

    positions: Numbers  # (n, 3)
    faces: Integers  # (faces, 3)
    uvs: Numbers | None = None  # (m, 2)
    uv_faces: Integers | None = None  # ASCII: (faces, 3). Binary UVs share the positions' numbering.
    smoothing: Integers | None = None  # ASCII: a mask per face
    index_list: Integers | None = None  # binary: (triangles, 3), drawn in place of the faces
    normals: Numbers | None = None
    tangents: Numbers | None = None  # (n, 4)
    colors: Numbers | None = None  # (n, 3 or 4), 0 to 1
    constraints: Numbers | None = None  # (n,)
    skin: SkinRows | None = None
    position_sets: Numbers | None = None  # an animmesh in a clip: (sets, n, 3)
    uv_sets: Numbers | None = None  # (sets, m, 2)


@dataclass
class Node:
    """`statements` and `controllers` go by lower-case ASCII keyword, whichever parser made them.

    Synonyms are folded: `texture0` is `bitmap`, `isdynamic` is `ndynamictype`. Each emitter flag is a statement.
    """

    kind: str  # one of KINDS
    name: str
    parent: int | None  # position in the same list, always an earlier one
    statements: dict[str, tuple[str | float, ...]] = field(default_factory=dict)
    controllers: dict[str, Controller] = field(default_factory=dict)
    mesh: Mesh | None = None

    @property
    def is_drawn(self) -> bool:
        has_faces = self.mesh is not None and len(self.mesh.faces) > 0
        return has_faces and self.kind != "aabb" and self.number("render", 1) != 0

    def word(self, key: str) -> str:
        """A statement's first word, as spelt. `NULL` is ""."""
        words = self.statements.get(key)
        return named(str(words[0])) if words else ""

    def number(self, key: str, default: float = 0.0) -> float:
        return self.numbers(key, (default,))[0]

    def numbers(self, key: str, default: tuple[float, ...]) -> tuple[float, ...]:
        """A controller's first key or a statement's numbers, which may not be finite; `default` gives the count."""
        given = self.controllers[key].values[0] if key in self.controllers else self.statements.get(key, ())
        try:
            found = tuple(float(value) for value in given[: len(default)])
        except ValueError:
            return default
        return found if len(found) == len(default) else default


@dataclass
class Animation:
    name: str
    length: float
    events: list[tuple[float, str]]  # (seconds, name)
    read_nodes: Callable[[], list[Node]]  # may raise ModelError
    may_shade: Callable[[], bool]  # False if a glance shows that no mesh fades or glows

    @cached_property
    def nodes(self) -> list[Node]:
        """Parsed on first use: a creature inherits hundreds of clips, and plays one at a time."""
        return self.read_nodes()


@dataclass
class Model:
    supermodel: str
    animation_scale: float
    nodes: list[Node]  # depth first, parents first, the root at 0
    animations: list[Animation]


def named(word: str) -> str:
    return "" if word.lower() == "null" else word
