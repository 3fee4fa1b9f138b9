"""Batched maths. Quaternions are xyzw; matrices are for row vectors, so `a @ b` applies `a` first."""

from typing import Any, TypeAlias

import numpy as np

Floats: TypeAlias = "np.ndarray[Any, np.dtype[np.floating[Any]]]"
Ints: TypeAlias = "np.ndarray[Any, np.dtype[np.integer[Any]]]"
Bools: TypeAlias = "np.ndarray[Any, np.dtype[np.bool_]]"
Pixels: TypeAlias = "np.ndarray[Any, np.dtype[np.uint8]]"
