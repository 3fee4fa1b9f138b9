"""How each blend mode joins what `shaders/blending.glsl` writes to the picture.

The formulas act on sRGB levels, as in the engines they come from.
"""

from typing import NamedTuple

import moderngl
from moderngl import DST_COLOR, ONE, ONE_MINUS_DST_COLOR, ONE_MINUS_SRC_ALPHA, ONE_MINUS_SRC_COLOR, SRC_COLOR, ZERO

from viewer.model.materials import Blend

_SECOND_ALPHA = 0x8589  # GL_SRC1_ALPHA, which moderngl does not name


class BlendMode(NamedTuple):
    factors: tuple[int, int]  # of the fragment's colour and of the picture's
    equation: int = moderngl.FUNC_ADD
    alpha_kept: int = ONE_MINUS_SRC_ALPHA  # the factor of the picture's alpha, to which the fragment's is added
    hides: bool = False  # whether a solid texel hides what is behind it, so that it casts a shadow

    def use(self, ctx: moderngl.Context) -> None:
        ctx.blend_func = (*self.factors, ONE, self.alpha_kept)  # type: ignore[assignment]  # its stub omits this form
        ctx.blend_equation = (self.equation, moderngl.FUNC_ADD)


BLEND_MODES: dict[Blend, BlendMode] = {
    "normal": BlendMode((ONE, ONE_MINUS_SRC_ALPHA), hides=True),
    "add": BlendMode((ONE, ONE), alpha_kept=ONE),
    "darken": BlendMode((DST_COLOR, SRC_COLOR)),
    "subtract": BlendMode((ONE, _SECOND_ALPHA), moderngl.FUNC_SUBTRACT),
    "reverse_subtract": BlendMode((ONE, ONE), moderngl.FUNC_REVERSE_SUBTRACT),
    "multiply": BlendMode((DST_COLOR, ZERO)),
    "exclusion": BlendMode((ONE_MINUS_DST_COLOR, ONE_MINUS_SRC_COLOR)),
    "inverse_multiply": BlendMode((DST_COLOR, ZERO)),
}
BLEND_NUMBERS: dict[Blend, int] = {blend: number for number, blend in enumerate(BLEND_MODES)}
BLEND_DEFINES = {f"BLEND_{blend.upper()}": number for blend, number in BLEND_NUMBERS.items()}
