"""An actor's meshes: one for each file, look and detail level."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from viewer.formats.doomsday.ded.files import ModelFile
from viewer.formats.doomsday.ded.looks import Look
from viewer.formats.doomsday.ded.runtime import Figure
from viewer.formats.doomsday.md2 import LEVEL_STEP
from viewer.formats.frames import frame_channels
from viewer.model import ModelBuilder, Primitive
from viewer.model.scene_graph import DetailLevel


class Meshes:
    """Shares geometry, materials and meshes between slots. A file keeps only the frames that are shown."""

    def __init__(self, builder: ModelBuilder, figures: Sequence[Figure]) -> None:
        self._builder = builder
        self.channels: dict[ModelFile, dict[int, int]] = {}  # by frame
        for draw in (draw for figure in figures for draw in figure.draws.values()):
            channels = self.channels.setdefault(draw.file, {})
            channels.setdefault(draw.frame, len(channels))
        self._geometry = {file: file.model.geometry(list(frames)) for file, frames in self.channels.items()}
        self._materials: dict[Look, int] = {}
        self._meshes: dict[tuple[ModelFile, Look, int], int] = {}
        self._level_count = max((len(file.model.levels) for file in self.channels), default=1)
        for level in range(self._level_count if self._level_count > 1 else 0):
            builder.add_level(DetailLevel(f"level {level}", level * LEVEL_STEP))

    def levels(self, file: ModelFile) -> Sequence[int | None]:
        """The detail levels that need a node each."""
        return range(self._level_count) if len(file.model.levels) > 1 else [None]

    def mesh(self, file: ModelFile, look: Look, level: int | None) -> int:
        if look not in self._materials:
            name = PurePosixPath(look.skin.name if look.skin else file.name).stem
            self._materials[look] = self._builder.add_material(look.material(name))
        own = min(level or 0, len(file.model.levels) - 1)
        if (file, look, own) not in self._meshes:
            primitive = Primitive(self._geometry[file], file.model.levels[own], self._materials[look])
            channels = frame_channels([file.model.frame_names[frame] for frame in self.channels[file]])
            self._meshes[file, look, own] = self._builder.add_mesh(file.name, [primitive], channels)
        return self._meshes[file, look, own]
