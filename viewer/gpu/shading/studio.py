"""The default lighting, which is compiled into the shaders: software GL pays at each pixel for each uniform."""

import math
from collections.abc import Iterable
from functools import cache

import numpy as np

from viewer.gpu.shading.environment import Environment

KEY_DIRECTION = np.array([-0.50, 0.62, 0.60]) / math.hypot(0.50, 0.62, 0.60)  # towards the light
_KEY_COLOR = (0.70, 0.67, 0.63)  # what it makes of a white matt face
_STRENGTH = 0.65  # of the environment, which leaves room for the key light


@cache
def studio_defines() -> dict[str, str]:
    """What `shaders/lighting.glsl` needs when STUDIO is set."""
    return {
        "STUDIO_SH": ", ".join(map(_vec3, Environment.studio().irradiance)),
        "STUDIO_STRENGTH": str(_STRENGTH),
        "KEY_DIRECTION": _vec3(KEY_DIRECTION),
        "KEY_COLOR": _vec3(_KEY_COLOR),
    }


def _vec3(values: Iterable[float]) -> str:
    return "vec3({:.7f}, {:.7f}, {:.7f})".format(*values)
