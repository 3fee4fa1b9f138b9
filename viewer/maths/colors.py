"""Colour spaces."""

import numpy as np
from numpy.typing import ArrayLike

from viewer.maths import Floats


def srgb_to_linear(encoded: ArrayLike) -> Floats:
    """Values outside 0 to 1 are clamped first."""
    values = np.clip(np.asarray(encoded, np.float64), 0, 1)
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)
