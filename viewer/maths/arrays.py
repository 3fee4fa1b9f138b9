"""Arrays that are shared."""

from typing import Any, TypeVar

import numpy as np

Array = TypeVar("Array", bound="np.ndarray[Any, Any]")


def frozen(array: Array) -> Array:
    """The same array, now read-only."""
    array.flags.writeable = False
    return array
