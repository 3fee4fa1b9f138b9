"""A whole model as one GLB file."""

import os
from typing import Protocol

from viewer.model import Finding, RenderModel


class Composed(Protocol):
    def to_model(self) -> RenderModel: ...


def export_glb(model: RenderModel | Composed, path: str | os.PathLike[str]) -> list[Finding]:
    """Write a model or a `Combiner` to `path`, all or nothing. Returns what glTF could not hold."""
    raise NotImplementedError
