"""TXI files: how the texture of the same name is drawn."""

import math
from dataclasses import dataclass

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
        try:
            value = float(values.get(key, default))
        except ValueError:
            return default
        return value if math.isfinite(value) else default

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
