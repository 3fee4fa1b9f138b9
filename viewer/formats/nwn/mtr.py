"""MTR files: the Enhanced Edition's materials."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from viewer.resources.text import decode_text

_ROLES = {
    "texture0": "color",
    "texture1": "normal",
    "texture2": "specular",
    "texture3": "roughness",
    "texture5": "glow",
}


@dataclass(frozen=True)
class Mtr:
    textures: Mapping[str, str] = field(default_factory=dict)  # by role
    parameters: Mapping[str, float] = field(default_factory=dict)  # each one's first value, by its lower-case name
    transparent: bool = False
    two_sided: bool = False


def parse_mtr(data: bytes) -> Mtr:
    """Never fails: what is not understood is skipped."""
    textures, parameters, flags = {}, {}, {}
    for line in decode_text(data).replace("\0", " ").splitlines():
        words = line.partition("//")[0].split()
        match [word.lower() for word in words]:
            case [key, name, *_] if key in _ROLES and name != "null":
                textures[_ROLES[key]] = words[1]
            case ["parameter", _, name, value, *_]:
                with suppress(ValueError):
                    if math.isfinite(float(value)):
                        parameters[name] = float(value)
            case [key, value, *_]:
                flags[key] = value in ("1", "true")
    return Mtr(textures, parameters, flags.get("transparency", False), flags.get("twosided", False))
