"""PLT files: a shade and a layer for each pixel, and the ten dyes that colour them."""

import struct
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np

from viewer.maths import Pixels
from viewer.model import ModelError, limits
from viewer.model.dyes import SHADES, Dye

_HEADER = struct.Struct("<4s12xII")
_SOLID = np.array([0, 0, 0, 255], np.uint8)
_METAL_ALPHA = 170  # of the tints that stand in for metals, which so mirror by a third

# Each layer's name, its palette, and its choice among the tints.
_LAYERS = (
    ("skin", "pal_skin01", 0),
    ("hair", "pal_hair01", 0),
    ("metal 1", "pal_armor01", 0),
    ("metal 2", "pal_armor02", 1),
    ("cloth 1", "pal_cloth01", 0),
    ("cloth 2", "pal_cloth01", 1),
    ("leather 1", "pal_leath01", 0),
    ("leather 2", "pal_leath01", 1),
    ("tattoo 1", "pal_tattoo01", 0),
    ("tattoo 2", "pal_tattoo01", 1),
)
_METALS = "e4e8f0 f0c860 d89060 a0a8b8 686c78 a8c8f0 b0d8b0 d87070"
_BRIGHTS = "5078c8 c84840 509858 e0b848 9060b8 48a8b0 e08840 e088a8 f4f0e4 a0a0a0 484850 907050"
# What stands in for each of the game's palettes, as the sRGB colour of the lightest shade.
_TINTS = {
    "pal_skin01": "ffcfae f0b890 d8a070 b07848 805438 f8e4d8 a0b880 9098b8",
    "pal_hair01": "986038 504038 f0d080 c86030 b8b8b8 f8f8f0 383840 6078b0",
    "pal_armor01": _METALS,
    "pal_armor02": _METALS,
    "pal_cloth01": _BRIGHTS,
    "pal_leath01": "b07c50 785438 d8b080 a05040 504844 708058 607090 e8dcc8",
    "pal_tattoo01": _BRIGHTS,
}


def decode_plt(data: bytes) -> Pixels:
    """(height, width, 2) uint8 as shade and layer, top row first."""
    if len(data) < _HEADER.size or not data.startswith(b"PLT "):
        raise ModelError("not a PLT image: its header is missing; save it again")
    _, width, height = _HEADER.unpack_from(data)
    limits.check("image_pixels", width * height)
    if not 0 < 2 * width * height <= len(data) - _HEADER.size:
        raise ModelError(f"a damaged PLT image: {len(data):,} bytes cannot hold {width}x{height}; save it again")
    return np.frombuffer(data, np.uint8, 2 * width * height, _HEADER.size).reshape(height, width, 2)[::-1].copy()


def dyes(palette: Callable[[str], "Pixels | None"]) -> list[Dye]:
    """The ten layers. `palette` gives one of the game's palettes by name, or None to have tints stand in."""
    found = cache(palette)
    return [
        Dye(name, _tints(source), tint) if (pixels := found(source)) is None else Dye(name, _ramps(pixels))
        for name, source, tint in _LAYERS
    ]


def without_mirroring(layers: list[Dye]) -> list[Dye]:
    """For a surface with no environment map. A metal's alpha is how little it mirrors, and must not cut it out."""
    return [
        replace(dye, ramps=dye.ramps | _SOLID) if _TINTS[source] is _METALS else dye
        for dye, (_, source, _) in zip(layers, _LAYERS, strict=True)
    ]


def _ramps(palette: Pixels) -> Pixels:
    return palette[:, np.arange(SHADES) * palette.shape[1] // SHADES]


def _tints(source: str) -> Pixels:
    tints = np.frombuffer(bytes.fromhex(_TINTS[source]), np.uint8).reshape(-1, 1, 3)
    ramps = np.full((len(tints), SHADES, 4), 255, np.uint8)
    ramps[..., :3] = np.rint(tints * np.linspace(0, 1, SHADES)[:, None])
    if _TINTS[source] is _METALS:
        ramps[..., 3] = _METAL_ALPHA
    return ramps
