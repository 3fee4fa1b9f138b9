"""The choices of an instance that time does not change."""

from abc import ABC, abstractmethod
from typing import get_args

from viewer.animation.deform import SKINNINGS, Skinning, checked_cap
from viewer.model import RenderModel
from viewer.model.materials import AlphaMode


class Appearance(ABC):
    """The base of `ModelInstance`: its variant, detail level, influence cap, skinning, alpha modes and dyes."""

    def __init__(self, model: RenderModel) -> None:
        self.model = model
        self._variant: int | None = None
        self._level = 0
        self._influence_cap: int | None = None
        self._skinning: Skinning | None = None
        self._dyes: dict[str, int] = {}
        self._alpha_modes: dict[int, AlphaMode] = {}

    @abstractmethod
    def _changed(self) -> None:
        """Forget whatever was worked out from the old choices."""

    @property
    def variant(self) -> int | None:
        """The set of materials in use. Set it by name or index; None is the default set."""
        return self._variant

    @variant.setter
    def variant(self, variant: str | int | None) -> None:
        self._variant = None if variant is None else self.model.variants.index(variant)
        self._changed()

    @property
    def level(self) -> int:
        """The detail level in use, 0 being the fullest. Set it by name or index."""
        return self._level

    @level.setter
    def level(self, level: str | int) -> None:
        index = 0 if level == 0 else self.model.levels.index(level)
        if index != self._level:
            self._level = index
            self._changed()

    @property
    def influence_cap(self) -> int | None:
        """From 1 to 4: each vertex keeps so many of its strongest weights, rescaled, as in a game engine."""
        return self._influence_cap

    @influence_cap.setter
    def influence_cap(self, cap: int | None) -> None:
        if cap != self._influence_cap:
            self._influence_cap = None if cap is None else checked_cap(cap)
            self._changed()

    @property
    def skinning(self) -> Skinning | None:
        """Set it to "linear" or "dual-quaternion" to deform every skin so, as an engine would. None is the file's."""
        return self._skinning

    @skinning.setter
    def skinning(self, skinning: Skinning | None) -> None:
        if skinning not in (None, *SKINNINGS):
            raise ValueError(f"the skinning must be {' or '.join(SKINNINGS)}, not {skinning!r}")
        if skinning != self._skinning:
            self._skinning = skinning
            self._changed()

    def set_alpha_mode(self, material: str | int, mode: AlphaMode | None) -> None:
        """Draw a material as "opaque", "mask" or "blend", whatever the file says. None hands it back to the file."""
        index = self.model.materials.index(material)
        if mode is None:
            self._alpha_modes.pop(index, None)
        elif mode in get_args(AlphaMode):
            self._alpha_modes[index] = mode
        else:
            raise ValueError(f"the alpha mode must be one of {', '.join(get_args(AlphaMode))}, not {mode!r}")
        self._changed()

    @property
    def dyes(self) -> dict[str, int]:
        """The choices that `set_dye` has made, by name."""
        return dict(self._dyes)

    def dye(self, dye: str | int) -> int:
        """The number of the colour that one of `model.dyes` has."""
        found = self.model.dyes[dye]
        return self._dyes.get(found.name, found.default)

    def set_dye(self, dye: str | int, choice: int | None) -> None:
        """Give one of `model.dyes` a colour by its number, in every texture. None is the default colour."""
        found = self.model.dyes[dye]
        if choice is None:
            self._dyes.pop(found.name, None)
        elif choice in range(len(found.ramps)):
            self._dyes[found.name] = int(choice)
        else:
            raise ValueError(f"{found.name} has colours 0 to {len(found.ramps) - 1}, not {choice}")
        self._changed()
