"""Skin declarations, which swap one material for another."""

from dataclasses import dataclass

from viewer.formats.idtech.declarations import Declaration, Declarations, canonical
from viewer.resources.locations import Resource


@dataclass(frozen=True)
class Skin:
    name: str
    models: tuple[str, ...]  # canonical paths of those it was made for
    swaps: tuple[tuple[str, str], ...]  # a canonical name or `*`, and its replacement

    def replacement(self, material: str) -> str:
        matching = ("*", canonical(material))
        return next((new for old, new in self.swaps if old in matching), material)


def read_skin(declaration: Declaration) -> Skin:
    words = declaration.words
    pairs = [(canonical(first), second) for first, second in zip(words[::2], words[1::2], strict=False)]
    models = tuple(canonical(second) for first, second in pairs if first == "model")
    return Skin(declaration.name, models, tuple(pair for pair in pairs if pair[0] != "model"))


def skins_for(model: Resource, declarations: Declarations) -> list[str]:
    """The names of the skins whose `model` lines name this file."""
    path = "/" + canonical(model.location)
    skins = map(read_skin, declarations.skins(path.rpartition("/")[2]))
    if "/models/" not in path:  # shared outside the game's folders, so only its name is left to go by
        return [skin.name for skin in skins]
    return [skin.name for skin in skins if any(path.endswith(f"/{named}") for named in skin.models)]
