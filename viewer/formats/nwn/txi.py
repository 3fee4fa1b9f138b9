"""TXI files: how the texture of the same name is drawn, and the flip-books of those that they cut into cells."""

from dataclasses import dataclass, replace

import numpy as np

from viewer.maths import Floats
from viewer.model import Material, ModelBuilder, Texture, Track
from viewer.resources.number_text import finite_or
from viewer.resources.text import decode_text

_CLAMP_U, _CLAMP_V = 1, 2
_MOST_CELLS = 256  # along a side


@dataclass(frozen=True)
class Txi:
    blending: str = ""  # "additive", "punchthrough", or anything else for neither
    decal: bool = False  # unlit
    environment: str = ""  # the map that it mirrors, by 1 - alpha
    cube: bool = False  # it is a cube map, in six files whose names end in 0 to 5
    mipmaps: bool = True
    clamp: tuple[bool, bool] = (False, False)
    procedure: str = ""
    cells: tuple[int, int] = (1, 1)  # of a flip-book, across and down
    fps: float = 0.0  # cells in a second; 0 if it does not play


def parse_txi(data: bytes) -> Txi:
    """Never fails: what is not understood is skipped."""
    rows = (line.partition("#")[0].split() for line in decode_text(data).replace("\0", " ").lower().splitlines())
    values = {row[0]: row[1] for row in rows if len(row) > 1}

    def number(key: str, default: float) -> float:
        return finite_or(values.get(key, ""), default)

    procedure, clamp = values.get("proceduretype", ""), int(number("clamp", 0))
    across, down = (min(max(int(number(key, 1)), 1), _MOST_CELLS) for key in ("numx", "numy"))
    flips = procedure == "cycle" and across * down > 1
    maps = (values.get(key, "null") for key in ("envmaptexture", "bumpyshinytexture"))
    return Txi(
        blending=values.get("blending", "").replace("-", ""),
        decal=bool(number("decal", 0)),
        environment=next((name for name in maps if name != "null"), ""),
        cube=bool(number("cube", 0)),
        mipmaps=bool(number("mipmap", 1)),
        clamp=(bool(clamp & _CLAMP_U), bool(clamp & _CLAMP_V)),
        procedure=procedure,
        cells=(across, down) if flips else (1, 1),
        fps=max(number("fps", 0), 0) if flips else 0,
    )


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
