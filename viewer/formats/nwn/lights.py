"""Light nodes, which the game gives a colour and a reach but no unit."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from viewer.formats.nwn.records import Controller, Node
from viewer.maths import Floats
from viewer.maths.colors import srgb_to_linear
from viewer.model import Light, Track

# The game's lights are even up close. This core keeps a flame from burning out the torch that holds it.
_CORE = 3.0  # metres
_LUX = 1.5  # in the core, for a multiplier of 1
_MOST_MULTIPLIER = 2.0
_LEAST_RANGE = 1e-3  # a range of 0 would reach everywhere


def _intensity(multiplier: ArrayLike) -> Floats:
    return np.asarray(np.asarray(multiplier, np.float64).clip(0, _MOST_MULTIPLIER) * _LUX * _CORE**2)


def _range(radius: ArrayLike) -> Floats:
    return np.asarray(radius, np.float64).clip(_LEAST_RANGE)


_KEYED = {"color": ("color", srgb_to_linear), "multiplier": ("intensity", _intensity), "radius": ("range", _range)}


def light(node: Node) -> Light:
    return Light(
        node.name,
        color=tuple(srgb_to_linear(node.numbers("color", (1.0, 1.0, 1.0))).tolist()),
        intensity=float(_intensity(node.number("multiplier", 1.0))),
        range=float(_range(node.number("radius", 5.0))),
        core=_CORE,
    )


def tracks(index: int, controllers: Mapping[str, Controller]) -> list[Track]:
    """What a clip's node does to the light at `index`."""
    return [
        Track(index, name, keys.times, convert(keys.values), owner="light")
        for keyword, (name, convert) in _KEYED.items()
        if (keys := controllers.get(keyword))
    ]
