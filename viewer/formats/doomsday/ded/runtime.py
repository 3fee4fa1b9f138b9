"""Resolving a Model definition into its files, frames, looks and placement."""

from typing import NamedTuple

import numpy as np

from viewer.formats.doomsday.ded.files import ModelFile, PackFiles
from viewer.formats.doomsday.ded.flags import ModelFlag
from viewer.formats.doomsday.ded.looks import MOST_SKINS, Look, look_of, numbers_shown, skin_cycle
from viewer.formats.doomsday.ded.records import ModelDefinition, Submodel, Vector
from viewer.maths import Floats
from viewer.model import Image, Report
from viewer.model.errors import unknown_name


class Draw(NamedTuple):
    """One submodel."""

    file: ModelFile
    frame: int
    looks: tuple[Look, ...]  # shown in turn
    offset: Floats  # before scaling
    flags: int


class Figure(NamedTuple):
    """One definition, in the axes of the model files."""

    draws: dict[int, Draw]  # by slot; one that draws nothing is absent
    scale: Floats
    offset: Floats
    skin_tics: int

    @property
    def spins(self) -> bool:
        return 0 in self.draws and bool(self.draws[0].flags & ModelFlag.SPIN)


class Figures:
    """Lowers each definition once for each object number, which picks skins and frames."""

    def __init__(self, files: PackFiles, common_flags: int, report: Report) -> None:
        self._files, self._common_flags, self._report = files, common_flags, report
        self._lowered: dict[tuple[int, int], Figure] = {}
        self._images: dict[tuple[str, ModelFile], Image] = {}
        self._misnamed: set[ModelFile] = set()
        self.numbers = {0}  # those that look different in the definitions lowered so far

    def of(self, model: ModelDefinition, number: int) -> Figure:
        if (model.ordinal, number) not in self._lowered:
            self._lowered[model.ordinal, number] = self._lower(model, number)
        return self._lowered[model.ordinal, number]

    def _lower(self, model: ModelDefinition, number: int) -> Figure:
        draws = {slot: draw for slot, sub in enumerate(model.sub) if (draw := self._draw(model, sub, number))}
        scale, offset = _z_up(model.scale), _z_up(model.offset)
        if body := draws.get(0):
            if model.resize:
                heights = body.file.model.positions([body.frame])[0, :, 2].astype(float)
                scale[:] = model.resize / (np.ptp(heights) or 1.0)
                offset[2] -= heights.min() * scale[2]
            elif body.flags & ModelFlag.AUTOSCALE:
                message = "autoscale needs the height of the game's sprite; Scale is used instead"
                self._report.add("autoscale-ignored", body.file.name, message)
        return Figure(draws, scale, offset, max(model.skin_tics, 1))

    def _draw(self, model: ModelDefinition, sub: Submodel, number: int) -> Draw | None:
        where = str(model.source)
        file = self._files.model(sub.filename, where) if sub.filename else None
        if file is None:
            return None
        shared = model.flags | self._common_flags
        flags = shared ^ sub.flags
        frame = self._frame(file, sub.frame, where)
        if shared & ModelFlag.IDFRAME and sub.frame_range > 1:
            self.numbers.update(range(min(sub.frame_range, MOST_SKINS)))
            frame = (frame + number % sub.frame_range) % len(file.model.frame_names)
        shiny = self._image(sub.shiny_skin, file, where) if sub.shiny_skin and sub.shiny > 0 else None
        looks = tuple(look_of(sub, flags, skin, shiny) for skin in self._skins(file, sub, flags, number, where))
        return Draw(file, frame, looks, _z_up(sub.offset), flags)

    def _frame(self, file: ModelFile, name: str, where: str) -> int:
        frame = file.model.frame_index(name)
        if frame is None and name:
            # Finding the nearest names reads them all, and a pack with the wrong file misses in every definition.
            known = file.model.frame_names
            fault = f"no frame is named {name!r}" if file in self._misnamed else unknown_name("frame", name, known)
            self._misnamed.add(file)
            self._report.add("frame-unknown", where, f"in {file.name}, {fault}; the first is shown")
        return frame or 0

    def _skins(self, file: ModelFile, sub: Submodel, flags: int, number: int, where: str) -> list[Image | None]:
        listed = len(file.model.skins)
        self.numbers.update(numbers_shown(sub, flags, listed + bool(sub.skin_filename)))

        def skin(index: int) -> Image | None:
            # A Skin file comes after the listed ones, which are not even sought unless they are shown.
            if sub.skin_filename and (index == listed or not listed):
                return self._image(sub.skin_filename, file, where)
            images = self._files.skins(file)
            return images[index if 0 <= index < len(images) else 0] if images else None

        return [skin(index) for index in skin_cycle(sub, flags, listed if sub.skin_filename else sub.skin, number)]

    def _image(self, name: str, file: ModelFile, where: str) -> Image:
        if (name, file) not in self._images:
            self._images[name, file] = self._files.image(name, file, where)
        return self._images[name, file]


def _z_up(vector: Vector) -> Floats:
    return np.array(vector, float)[[0, 2, 1]]
