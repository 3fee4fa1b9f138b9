"""One MD3 file, with its lower details, as nodes: a mesh for each level and a child for each tag."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from viewer.formats.contract import Request
from viewer.formats.frames import frame_channels, frame_tracks
from viewer.formats.idtech.md3.parser import Md3, Tag, parse
from viewer.formats.idtech.md3.wardrobe import Wardrobe
from viewer.maths import Floats, quaternions
from viewer.maths.surfaces import unit
from viewer.model import ModelBuilder, ModelError, Track


@dataclass(frozen=True)
class Part:
    frame_count: int
    meshes: list[int]  # nodes
    tags: list[tuple[int, Tag]]  # each with its node

    def tag(self, name: str) -> int | None:
        return next((node for node, tag in self.tags if tag.name.lower() == name), None)

    def tracks(self, frames: Sequence[int], fps: float) -> list[Track]:
        """Those that take it through `frames` in turn."""
        if self.frame_count == 1:
            return []
        times = np.arange(len(frames)) / fps
        tracks = [track for node in self.meshes for track in frame_tracks(node, frames, times)]
        for node, tag in self.tags:
            tracks.append(Track(node, "translation", times, tag.origins[list(frames)]))
            tracks.append(Track(node, "rotation", times, _rotations(tag.axes[list(frames)])))
        return tracks


def read_beside(request: Request, stem: str) -> Md3 | None:
    """Another MD3 file, if it is there. A damaged one is reported and passed over."""
    file = request.resolver.find(stem, [".md3"])
    try:
        return parse(file.read()) if file else None
    except ModelError as error:
        request.builder.report.add("companion-unreadable", f"{stem}.md3", str(error))
        return None


def with_details(request: Request, stem: str, model: Md3) -> list[Md3]:
    """`model`, then whichever of `<stem>_1.md3` and `<stem>_2.md3` have as many frames."""
    lower = (read_beside(request, f"{stem}_{level}") for level in (1, 2))
    return [model, *(other for other in lower if other and len(other.frame_names) == len(model.frame_names))]


def add_part(
    builder: ModelBuilder, name: str, levels: Sequence[Md3], wardrobe: Wardrobe, parent: int | None, own_tag: str = ""
) -> Part:
    """`levels` is a file for each of the model's levels, or one for all. `own_tag`, which it hangs by, gets no node."""

    def mesh(label: str, model: Md3) -> int | None:
        primitives = [wardrobe.primitive(name, surface) for surface in model.surfaces]
        return builder.add_mesh(label, primitives, frame_channels(model.frame_names)) if primitives else None

    if len(levels) == 1:
        root = builder.add_node(name, parent, mesh=mesh(name, levels[0]))
        meshes = [root] if levels[0].surfaces else []
    else:
        root, meshes = builder.add_node(name, parent), []
        for level, model in enumerate(levels):
            if model.surfaces:
                label = f"{name} level {level}"
                meshes.append(builder.add_node(label, root, mesh=mesh(label, model), level=level))
    tags = [(_add_tag(builder, tag, root), tag) for tag in levels[0].tags if not own_tag or tag.name.lower() != own_tag]
    return Part(len(levels[0].frame_names), meshes, tags)


def _add_tag(builder: ModelBuilder, tag: Tag, parent: int) -> int:
    rest = tag.axes[:1]
    scale = np.repeat(_handedness(rest), 3)
    return builder.add_node(tag.name, parent, translation=tag.origins[0], rotation=_rotations(rest)[0], scale=scale)


def _rotations(axes: Floats) -> Floats:
    """The game ignores how long a tag's axes are."""
    return quaternions.from_matrices(unit(axes, np.eye(3)) * _handedness(axes)[:, None, None])


def _handedness(axes: Floats) -> Floats:
    return np.where(np.linalg.det(axes) < 0, -1.0, 1.0)
