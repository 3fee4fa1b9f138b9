"""What a VRM file says of its avatar: who made it, its expressions, and how its eyes follow a target."""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from typing import Literal, NamedTuple

import numpy as np

from viewer.maths import Floats
from viewer.model.clips import Target
from viewer.model.lean_dataclass import dataclass
from viewer.model.materials import Material
from viewer.model.properties import width_of

GAZE_EXPRESSIONS = ("lookLeft", "lookRight", "lookDown", "lookUp")
# The presets that a program drives, in the groups by which other expressions override them.
PROCEDURAL = {
    "Blink": ("blink", "blinkLeft", "blinkRight"),
    "LookAt": GAZE_EXPRESSIONS,
    "Mouth": ("aa", "ih", "ou", "ee", "oh"),
}


class MorphBind(NamedTuple):
    node: int
    channel: int
    weight: float


@dataclass(frozen=True, eq=False)
class Expression:
    name: str  # a preset has VRM 1.0's
    morphs: tuple[MorphBind, ...] = ()
    materials: Mapping[Target, tuple[float, ...]] = field(default_factory=dict)  # each value at full weight
    binary: bool = False
    overrides: Mapping[str, Literal["block", "blend"]] = field(default_factory=dict)  # by group of `PROCEDURAL`
    weight: float = 0.0  # at rest; a track may drive it


class RangeMap(NamedTuple):
    input_max: float  # degrees
    output_scale: float  # degrees, or an expression's weight

    def of(self, degrees: Floats) -> Floats:
        """0 for an angle of 0 or less."""
        most = max(self.input_max, 1e-3)  # 0 is allowed, and makes a step
        return np.clip(degrees, 0, most) / most * self.output_scale


@dataclass(frozen=True)
class LookAt:
    kind: Literal["bone", "expression"]
    head: int
    eyes: Mapping[str, int]  # "leftEye" and "rightEye", if it has them
    offset: tuple[float, ...]  # of the point between the eyes, in the head's space
    inner: RangeMap
    outer: RangeMap
    down: RangeMap
    up: RangeMap
    backward: bool = False  # the face looks along -Z at rest, as in VRM 0.x


@dataclass(frozen=True, eq=False)
class Avatar:
    version: str  # such as "VRM 1.0"
    title: str = ""
    author: str = ""
    licence: str = ""
    expressions: tuple[Expression, ...] = ()
    look_at: LookAt | None = None
    # In a VRM animation: the nodes whose X translations are expressions' weights, and the one that turns as the gaze.
    expression_nodes: Mapping[str, int] = field(default_factory=dict)
    gaze_node: int | None = None

    @property
    def credits(self) -> list[tuple[str, str]]:
        """Label and text, for those that the file gives."""
        rows = (("Title", self.title), ("Author", self.author), ("Licence", self.licence))
        return [(label, text) for label, text in rows if text]

    def checked(self, nodes: Mapping[int, int], materials: Sequence[Material]) -> "Avatar":
        """With the final indices that `nodes` gives, and without binds to what the model lacks."""

        def kept(expression: Expression) -> Expression:
            morphs = tuple(bind._replace(node=nodes[bind.node]) for bind in expression.morphs if bind.node in nodes)
            values = {
                target: value[:width]
                for target, value in expression.materials.items()
                if target.item < len(materials) and (width := width_of(materials[target.item], target.name))
            }
            return replace(expression, morphs=morphs, materials=values)

        look = self.look_at
        return replace(
            self,
            expressions=tuple(map(kept, self.expressions)),
            look_at=look and replace(look, head=nodes[look.head], eyes={k: nodes[n] for k, n in look.eyes.items()}),
            expression_nodes={name: nodes[node] for name, node in self.expression_nodes.items()},
            gaze_node=None if self.gaze_node is None else nodes[self.gaze_node],
        )
