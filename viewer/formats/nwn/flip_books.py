"""Flip-book animation, of textures whose TXI cuts them into cells."""

from dataclasses import replace

import numpy as np

from viewer.formats.nwn.txi import Txi
from viewer.maths import Floats
from viewer.model import Material, ModelBuilder, Texture, Track


def first_cell(texture: Texture, txi: Txi) -> Texture:
    across, down = txi.cells
    return replace(texture, scale=(1 / across, 1 / down), offset=(0.0, 1 - 1 / down))


class FlipBooks:
    """The game plays them whatever else plays. Here each is a clip, as long as one pass through its cells."""

    def __init__(self) -> None:
        self._books: dict[str, tuple[Txi, list[tuple[int, str]]]] = {}  # by texture: its materials and slots

    def note(self, index: int, material: Material, name: str, txi: Txi) -> None:
        """The builder's material `index` has the texture `name` as its colour, and perhaps as its glow."""
        if txi.fps:
            slots = [slot for slot, texture in material.textures.items() if texture is material.textures["base_color"]]
            self._books.setdefault(name.lower(), (txi, []))[1].extend((index, slot) for slot in slots)

    def add_clips(self, builder: ModelBuilder) -> None:
        for name, (txi, uses) in self._books.items():
            offsets = _offsets(*txi.cells)
            times = np.arange(len(offsets)) / txi.fps
            tracks = [Track(index, f"{slot}.offset", times, offsets, "step", "material") for index, slot in uses]
            builder.add_clip(f"{name} (flip-book)", tracks, duration=len(offsets) / txi.fps, fps=txi.fps)


def _offsets(across: int, down: int) -> Floats:
    """Of each cell. Rows are counted from the game's V = 0, which is the picture's bottom."""
    rows, columns = np.divmod(np.arange(across * down), across)
    return np.stack([columns / across, 1 - (rows + 1) / down], axis=1)
