"""What a blueprint comes to: a list of pieces, the first of which holds the others."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from viewer.resources.locations import Resource


class Colour(NamedTuple):
    dye: str  # its name in the model; pieces that share a name are coloured together
    row: int  # of the palette


Colours: TypeAlias = Mapping[str, Colour]  # by PLT layer, such as "cloth 1"


@dataclass(frozen=True, eq=False)
class Piece:
    name: str  # plain, such as "Left forearm": the node that hides it
    file: Resource | None  # its MDL; None if that is missing, or if the first piece is only a holder
    node: str = ""  # of the first piece, to hang on; without one it stands at the origin
    worn: bool = False  # it follows the skeleton's bones by name
    aligned: bool = False  # its own node named `node` goes there, and not its root
    scale: float = 1.0
    within: "Piece | None" = None  # an earlier piece whose place it shares
    texture: str = ""  # in place of the model's own
    colours: Colours = field(default_factory=dict)
    environment: str = ""  # the environment map that its table names
    clip: str = ""  # what plays on opening, if it has that
