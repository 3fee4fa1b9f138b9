"""Quake II's MD2 and Doomsday's DMD. `ded` reads the definitions that make actors of them."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

import numpy as np

from viewer.formats.contract import Request
from viewer.formats.doomsday.md2 import Md2, parse
from viewer.formats.doomsday.runs import frame_runs
from viewer.formats.doomsday.skins import Skins
from viewer.formats.frames import FPS, QUAKE_SPACE, add_levels, frame_channels, frame_tracks
from viewer.model import Material, ModelBuilder, Primitive, Texture

__all__ = ["load"]


def load(request: Request) -> None:
    builder = request.builder
    builder.space = QUAKE_SPACE
    model = parse(request.data)
    nodes = _add_nodes(builder, model, _add_skins(request, model))
    if len(model.frame_names) > 1:
        for name, frames in frame_runs(model.frame_names):
            times = np.arange(len(frames)) / FPS
            builder.add_clip(name, [track for node in nodes for track in frame_tracks(node, frames, times)], fps=FPS)


def _add_skins(request: Request, model: Md2) -> list[tuple[str, int]]:
    """The name and material of each skin, with those that were found first."""
    images = Skins(request.resolver).listed(list(dict.fromkeys(filter(None, model.skins))), request.resource.name)
    skins = []
    for image in sorted(images, key=lambda image: not image.origin):
        name = PureWindowsPath(image.name).stem
        material = Material(name, roughness=0.9, textures={"base_color": Texture(image)})
        skins.append((name, request.builder.add_material(material)))
    return skins


def _add_nodes(builder: ModelBuilder, model: Md2, skins: Sequence[tuple[str, int]]) -> list[int]:
    """A node for each detail level. They share their vertices."""
    geometry, channels = model.geometry(range(len(model.frame_names))), frame_channels(model.frame_names)
    default = skins[0][1] if skins else None
    variants = {builder.add_variant(name): material for name, material in skins} if len(skins) > 1 else {}

    def mesh(name: str, level: int) -> int:
        return builder.add_mesh(name, [Primitive(geometry, model.levels[level], default, variants=variants)], channels)

    if len(model.levels) == 1:
        return [builder.add_node(builder.name, mesh=mesh(builder.name, 0))]
    add_levels(builder, len(model.levels))
    root, nodes = builder.add_node(builder.name), []
    for level in range(len(model.levels)):
        name = f"level {level}"
        nodes.append(builder.add_node(name, root, mesh=mesh(name, level), level=level))
    return nodes
