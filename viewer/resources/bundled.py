"""Finding the files that ship with the package."""

from pathlib import Path
from typing import Literal

_PACKAGE = Path(__file__).resolve().parent.parent


def bundled(folder: Literal["shaders", "assets"]) -> Path:
    """The folder itself: inside the package in a wheel, beside it in a checkout."""
    packaged = _PACKAGE / folder
    return packaged if packaged.is_dir() else _PACKAGE.parent / folder
