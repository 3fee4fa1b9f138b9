"""Parsing a material declaration's flags and stages."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

LIT = ("diffusemap", "bumpmap", "specularmap")

_MACROS = ("decal_macro", "twosided_decal_macro", "particle_macro", "glass_macro")
_SHADOWLESS = frozenset(("noshadows", "twosided", "backsided", "translucent", *_MACROS))
_TWO_SIDED = frozenset(("twosided", "backsided", "twosided_decal_macro"))
_CHANNELS = {"red": (0,), "green": (1,), "blue": (2,), "alpha": (3,), "rgb": (0, 1, 2), "rgba": (0, 1, 2, 3)}
_OPAQUE = ("", "gl_one,gl_zero")


@dataclass
class Stage:
    blend: str = ""  # in lower case; two factors are joined by a comma
    image: str = ""
    color: list[float] = field(default_factory=lambda: [1.0, 1.0, 1.0, 1.0])
    alpha_test: float | None = None
    vertex_color: bool = False
    clamp: bool = False
    conditional: bool = False  # off until the game turns it on, as its highlight is

    @property
    def blends(self) -> bool:
        return self.blend not in (*LIT, *_OPAQUE)


@dataclass
class MaterialDeclaration:
    flags: set[str] = field(default_factory=set)  # in lower case
    stages: list[Stage] = field(default_factory=list)
    editor_image: str = ""

    @property
    def drawn(self) -> bool:
        return bool(self.stages)

    @property
    def two_sided(self) -> bool:
        return bool(self.flags & _TWO_SIDED)

    @property
    def casts(self) -> bool:
        if "forceshadows" in self.flags:
            return True
        if self.flags & _SHADOWLESS:
            return False
        if "forceopaque" in self.flags:
            return True
        return self.drawn and (any(stage.blend in LIT for stage in self.stages) or not self.stages[0].blends)


class _Words:
    """Past the end every word is empty."""

    def __init__(self, words: Sequence[str]) -> None:
        self._left = list(reversed(words))

    def __bool__(self) -> bool:
        return bool(self._left)

    def peek(self) -> str:
        return self._left[-1] if self._left else ""

    def take(self) -> str:
        return self._left.pop() if self._left and self.peek() != "}" else ""

    def keyword(self) -> str:
        return self._left.pop().lower()

    def bracketed(self) -> list[str]:
        """The words of the `( ... )` that comes next, if one does."""
        words: list[str] = []
        depth = 0
        while (depth or (not words and self.peek() == "(")) and (word := self.take()):
            depth += (word == "(") - (word == ")")
            words.append(word)
        return words

    def value(self, default: float) -> float:
        """A number. An expression, which depends on the running game, gives `default`."""
        words = self._term()
        while self.peek() in ("*", "+", "-", "/", "%"):
            words += [self.take(), *self._term()]
        try:
            number = float("".join(words).strip("()"))
        except ValueError:
            return default
        return min(max(number, 0.0), 1.0) if math.isfinite(number) else default

    def image(self) -> str:
        """The first path in an image program, leaving out height maps."""
        words = [self.take(), *self.bracketed()]
        for before, word, after in zip(["", "", *words], words, [*words[1:], ""], strict=False):
            is_path = after != "(" and word not in ("(", ")", ",") and word.strip("-.0123456789")
            if is_path and before.lower() != "heightmap":
                return word
        return ""

    def _term(self) -> list[str]:
        return self.bracketed() or [self.take()]


def read_material(body: Sequence[str]) -> MaterialDeclaration:
    material, words = MaterialDeclaration(), _Words(body)
    while words:
        keyword = words.keyword()
        if keyword == "{":
            material.stages.append(_stage(words))
        elif keyword in LIT:
            material.stages.append(Stage(keyword, words.image()))
        elif keyword == "qer_editorimage":
            material.editor_image = words.image()
        elif keyword == "description":
            words.take()
        else:
            material.flags.add(keyword)
    return material


def _stage(words: _Words) -> Stage:
    stage = Stage()
    while words and (keyword := words.keyword()) != "}":
        if keyword == "blend":
            stage.blend = words.take().lower()
            if words.peek() == ",":
                stage.blend += words.take() + words.take().lower()
        elif keyword == "map":
            stage.image = words.image()
        elif keyword == "if":
            condition = "".join(words.bracketed() or [words.take()])
            stage.conditional = not ("==0" in condition or "<" in condition)  # the game's parameters start at 0
        elif keyword == "alphatest":
            stage.alpha_test = words.value(0.5)
        elif keyword in _CHANNELS:
            value = words.value(1.0)
            stage.color = [value if at in _CHANNELS[keyword] else old for at, old in enumerate(stage.color)]
        elif keyword == "color":
            stage.color = _color(words)
        stage.vertex_color |= keyword == "vertexcolor"
        stage.clamp |= keyword.endswith("clamp")
    return stage


def _color(words: _Words) -> list[float]:
    color = [words.value(1.0)]
    while words.peek() == ",":
        words.take()
        color.append(words.value(1.0))
    return [*color, 1.0, 1.0, 1.0][:4]
