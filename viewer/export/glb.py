"""A whole model as one GLB file."""

import os
from collections.abc import Iterable
from dataclasses import replace
from typing import Protocol

from viewer.export import excerpt
from viewer.export.carried import Carrier
from viewer.export.clips import Clips
from viewer.export.document import Document
from viewer.export.nodes import GLTF_SPACE, Nodes
from viewer.model import Clip, Finding, RenderModel
from viewer.resources.output import replacing


class Composed(Protocol):
    def to_model(self) -> RenderModel: ...


def export_glb(
    model: RenderModel | Composed,
    path: str | os.PathLike[str],
    *,
    clips: Iterable[Clip | str | int] | None = None,
    mesh: bool = True,
) -> list[Finding]:
    """Write a model or a `Combiner` to `path`, all or nothing. Returns what glTF could not hold.

    It is Y up, and in metres if its unit is known. A root node is added if that needs one.
    `clips` are the only ones to write. With `mesh=False` the file has the skeleton and the clips alone.
    """
    whole = model if isinstance(model, RenderModel) else model.to_model()
    if clips is not None:
        whole = excerpt.with_only(whole, [clips] if isinstance(clips, str) else clips)
    if not mesh:
        whole = excerpt.without_mesh_data(whole)
    document = Document()
    scene = Nodes(document, whole, replace(GLTF_SPACE, front=whole.carried.front), mesh=mesh)
    animations = Clips(document, whole, scene)
    Carrier(document, whole, scene, {clip.index: animations.write(clip) for clip in whole.clips}).write()
    with replacing(path) as file:
        document.write(file)
    return document.report.findings
