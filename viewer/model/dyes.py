"""Pictures with layers that each instance of a model colours as it likes."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np

from viewer.maths import Pixels
from viewer.model.errors import ModelError
from viewer.model.lean_dataclass import dataclass
from viewer.model.materials import Image

SHADES = 256


@dataclass(frozen=True, eq=False)
class Dye:
    """A layer such as "skin" or "hair". In one model, layers of the same name are coloured together."""

    name: str
    ramps: Pixels  # (choices, SHADES, 4) uint8 sRGB: for each choice, the colour of every shade
    default: int = 0


class DyedImage(Image):
    """`layers` returns (height, width, 2) uint8: a shade, and an index into `dyes`. Past the last dye is clear.

    `pixels` shows the default choices.
    """

    def __init__(self, name: str, layers: Callable[[], Pixels], dyes: Sequence[Dye], *, origin: str = "") -> None:
        self.dyes = tuple(dyes)
        self._layers = cache(layers)
        self._used: tuple[Dye, ...] | None = None
        super().__init__(name, _Painting(self._layers, self.dyes), origin=origin)

    def with_dyes(self, dyes: Sequence[Dye]) -> "DyedImage":
        """The same layers, each with another dye."""
        return DyedImage(self.name, self._layers, dyes, origin=self.origin)

    def used_dyes(self) -> tuple[Dye, ...]:
        """Those that colour at least one pixel; none if the picture is unreadable."""
        if self._used is None:
            try:
                counts = np.bincount(self._layers()[..., 1].ravel())
            except ModelError:
                counts = np.zeros(0, np.intp)
            self._used = tuple(dye for dye, count in zip(self.dyes, counts, strict=False) if count)
        return self._used

    def dyed(self, choices: Mapping[str, int]) -> Pixels:
        """The picture with these choices, by dye name. Raises `ModelError` if it is unreadable."""
        return _Painting(self._layers, self.dyes)(choices)


@dataclass(frozen=True)
class _Painting:
    layers: Callable[[], Pixels]
    dyes: tuple[Dye, ...]

    def __call__(self, choices: Mapping[str, int] | None = None) -> Pixels:
        table = np.zeros((256, SHADES, 4), np.uint8)
        for layer, dye in enumerate(self.dyes):
            table[layer] = dye.ramps[(choices or {}).get(dye.name, dye.default) % len(dye.ramps)]
        # A shade and its layer, read as one little-endian number, are a row of the table.
        rows = np.ascontiguousarray(self.layers()).view("<u2")[..., 0]
        return table.reshape(-1, 4).take(rows, axis=0)
