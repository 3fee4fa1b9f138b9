"""A whole model as one GLB file."""

import os
from dataclasses import replace
from typing import Protocol

from viewer.export.carried import Carrier
from viewer.export.clips import Clips
from viewer.export.document import Document
from viewer.export.nodes import GLTF_SPACE, Nodes
from viewer.model import Finding, RenderModel
from viewer.resources.output import replacing


class Composed(Protocol):
    def to_model(self) -> RenderModel: ...


def export_glb(model: RenderModel | Composed, path: str | os.PathLike[str]) -> list[Finding]:
    """Write a model or a `Combiner` to `path`, all or nothing. Returns what glTF could not hold.

    It is Y up, and in metres if its unit is known. A root node is added if that needs one.
    """
    whole = model if isinstance(model, RenderModel) else model.to_model()
    document = Document()
    scene = Nodes(document, whole, replace(GLTF_SPACE, front=whole.carried.front))
    clips = Clips(document, whole, scene)
    Carrier(document, whole, scene, {clip.index: clips.write(clip) for clip in whole.clips}).write()
    with replacing(path) as file:
        document.write(file)
    return document.report.findings
