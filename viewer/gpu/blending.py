"""How each blend mode joins a fragment, premultiplied, to the picture."""

from typing import NamedTuple

import moderngl

from viewer.model.materials import Blend


class BlendMode(NamedTuple):
    factors: tuple[int, int]  # of the fragment and of the picture
    hides: bool  # whether a solid texel hides what is behind it, so that order matters and it casts a shadow
    glows: bool  # whether its alpha is its brightness, so that it survives on a transparent background


BLEND_MODES: dict[Blend, BlendMode] = {
    "normal": BlendMode((moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA), hides=True, glows=False),
    "add": BlendMode((moderngl.ONE, moderngl.ONE), hides=False, glows=True),
}
