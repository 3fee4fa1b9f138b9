"""TXI files: how the texture of the same name is drawn."""

from dataclasses import dataclass

from viewer.resources.text import decode_text

_CLAMP_U, _CLAMP_V = 1, 2


@dataclass(frozen=True)
class Txi:
    blending: str = ""  # "additive", "punchthrough", or anything else for neither
    decal: bool = False  # unlit
    mirrors: bool = False  # it has an environment map, so its alpha is not opacity
    mipmaps: bool = True
    clamp: tuple[bool, bool] = (False, False)
    procedure: str = ""
    cells: tuple[int, int] = (1, 1)  # of a flip-book, across and down


def parse_txi(data: bytes) -> Txi:
    """Never fails: what is not understood is skipped."""
    rows = (line.partition("#")[0].split() for line in decode_text(data).replace("\0", " ").lower().splitlines())
    values = {row[0]: row[1] for row in rows if len(row) > 1}

    def number(key: str, default: int) -> int:
        try:
            return int(float(values.get(key, default)))
        except (ValueError, OverflowError):
            return default

    procedure, clamp = values.get("proceduretype", ""), number("clamp", 0)
    return Txi(
        blending=values.get("blending", "").replace("-", ""),
        decal=bool(number("decal", 0)),
        mirrors=any(values.get(key, "null") != "null" for key in ("envmaptexture", "bumpyshinytexture")),
        mipmaps=bool(number("mipmap", 1)),
        clamp=(bool(clamp & _CLAMP_U), bool(clamp & _CLAMP_V)),
        procedure=procedure,
        cells=(max(number("numx", 1), 1), max(number("numy", 1), 1)) if procedure == "cycle" else (1, 1),
    )
