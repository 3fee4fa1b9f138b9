"""The material uniform: where each row of the parameter table lies in it, and the GLSL macros that read it.

A shader reads a parameter as `M_<NAME>`, and a texture as `<SLOT>_TEXEL`, which is white where there is none.
"""

import math
import struct
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from viewer.model import Material, Texture
from viewer.model.material_parameters import FEATURES, PARAMETERS, TEXTURE_SLOTS, Parameter, active_features
from viewer.model.materials import Slot

_LARGEST = 1e30


class _Layout(NamedTuple):
    parameters: dict[str, list[tuple[Parameter, int]]]  # by feature, each with its first float
    transforms: dict[Slot, int]  # the first of the two vec4 rows of each slot's UV transform
    rows: int


@cache
def _layout() -> _Layout:
    """Feature by feature, so that a plain material's program reads only the start."""
    parameters: dict[str, list[tuple[Parameter, int]]] = {name: [] for name in FEATURES}
    transforms: dict[Slot, int] = {}
    end = 0
    for feature, placed in parameters.items():
        for parameter in (one for one in PARAMETERS.values() if one.feature == feature):
            if end % 4 + parameter.width > 4:
                end += -end % 4
            placed.append((parameter, end))
            end += parameter.width
        end += -end % 4
        for slot in (one for one in TEXTURE_SLOTS.values() if one.feature == feature):
            transforms[slot.name] = end // 4
            end += 8
    return _Layout(parameters, transforms, end // 4)


def material_defines(used: Mapping[str, int]) -> dict[str, str]:
    """For a program with these features. It declares only the samplers that it reads."""
    layout = _layout()
    defines = {"MATERIAL_ROWS": str(layout.rows), "MATERIAL_SAMPLERS": ""}
    for placed in layout.parameters.values():
        for parameter, first in placed:
            defines[f"M_{parameter.name.upper()}"] = f"material[{first // 4}].{'xyzw'[first % 4 :][: parameter.width]}"
    for slot, row in layout.transforms.items():
        name = slot.upper()
        defines[f"{name}_TEXEL"] = "vec4(1.0)"
        if used.get(f"{name}_MAP"):
            defines["MATERIAL_SAMPLERS"] += f"uniform sampler2D {slot}_map; "
            defines[f"{name}_TEXEL"] = f"look_up({slot}_map, {name}_MAP, {row})"
    return defines


def material_uniform(material: Material) -> bytes:
    """The value of `material` in `shaders/material.glsl`. An extension that is off is left at zero."""
    layout, active = _layout(), active_features(material)
    packed = bytearray(16 * layout.rows)
    for feature, placed in layout.parameters.items():
        if feature in active or not FEATURES[feature].extension:
            for parameter, first in placed:
                value, (least, most) = getattr(material, parameter.name), parameter.range
                # Only single numbers are kept in range: some formats have colours brighter than white.
                _put(packed, first, value if parameter.width > 1 else (min(max(value, least), most),))
    for slot, texture in material.textures.items():
        _put(packed, 4 * layout.transforms[slot], _uv_rows(texture))
    return bytes(packed)


def _put(packed: bytearray, first: int, values: tuple[float, ...]) -> None:
    if max(values) > _LARGEST or min(values) < -_LARGEST:
        values = tuple(min(max(value, -_LARGEST), _LARGEST) for value in values)
    struct.pack_into(f"{len(values)}f", packed, 4 * first, *values)


def _uv_rows(texture: Texture) -> tuple[float, ...]:
    cos, sin = math.cos(texture.rotation), math.sin(texture.rotation)
    (across, down), (left, top) = texture.scale, texture.offset
    return cos * across, sin * down, left, 0, -sin * across, cos * down, top, 0
