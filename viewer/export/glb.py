"""A whole model as one GLB file."""

import os
from typing import Protocol

from viewer.export.clips import Clips
from viewer.export.document import Document
from viewer.export.scene import Scene
from viewer.model import Finding, RenderModel
from viewer.resources.output import replacing


class Composed(Protocol):
    def to_model(self) -> RenderModel: ...


def export_glb(model: RenderModel | Composed, path: str | os.PathLike[str]) -> list[Finding]:
    """Write a model or a `Combiner` to `path`, all or nothing. Returns what glTF could not hold.

    One added root node makes it Y up, and in metres if its unit is known.
    """
    whole = model if isinstance(model, RenderModel) else model.to_model()
    document = Document()
    clips = Clips(document, whole, Scene(document, whole))
    for clip in whole.clips:
        clips.write(clip)
    with replacing(path) as file:
        document.write(file)
    return document.report.findings
