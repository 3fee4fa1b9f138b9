"""Records of a parsed static model (ASE, LWO2 or OBJ), in the file's axes."""

from dataclasses import dataclass

from viewer.maths import Floats, Ints
from viewer.model import Material


@dataclass(frozen=True, eq=False)
class Paint:
    """A surface's material, as the game names it and as the modelling program would show it."""

    declaration: str  # the name to look up in the game; empty for none
    plain: Material  # without its picture
    picture: str = ""  # the path of the colour map


@dataclass(frozen=True, eq=False)
class Faces:
    """Triangles, with attributes for each corner: three rows to a triangle."""

    positions: Floats  # (points, 3)
    corners: Ints  # rows of `positions`
    normals: Floats
    uvs: "Floats | None"  # (0, 0) is the image's top left
    colors: "Floats | None"  # linear
    paints: Ints  # for each triangle, a position in `Prop.paints`


@dataclass(frozen=True, eq=False)
class Piece:
    """An object or a layer. Its points are already in the model's space."""

    name: str
    parent: int | None  # a position in `Prop.pieces`
    faces: Faces | None


@dataclass(frozen=True, eq=False)
class Prop:
    pieces: list[Piece]
    paints: list[Paint]
