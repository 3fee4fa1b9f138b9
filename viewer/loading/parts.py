"""Telling a part for the open model from a model of its own."""

import os
import re
from pathlib import Path

from viewer.model import RenderModel


def fits(model: RenderModel, path: str | os.PathLike[str]) -> bool:
    """Whether the file is one that `load(..., parts=[path])` would put on this model. It is not read."""
    return bool(model.part_pattern and re.fullmatch(model.part_pattern, Path(path).name, re.IGNORECASE))
