"""The flags and blend modes that definitions name."""

from collections.abc import Mapping
from enum import IntEnum, IntFlag


class ModelFlag(IntFlag):
    """Written with the prefix `df_`."""

    FULLBRIGHT = 1 << 0
    SHADOW1 = 1 << 1
    SHADOW2 = 1 << 2
    BRIGHTSHADOW = 1 << 3
    MOVPITCH = 1 << 4
    SPIN = 1 << 5
    SKINTRANS = 1 << 6
    AUTOSCALE = 1 << 7
    MOVYAW = 1 << 8
    NOINTERPOL = 1 << 9
    BRIGHTSHADOW2 = 1 << 10
    ALIGNYAW = 1 << 11
    ALIGNPITCH = 1 << 12
    DARKSHADOW = 1 << 13
    IDSKIN = 1 << 14
    NOZ = 1 << 15
    NOMAXZ = 1 << 16
    SELSKIN = 1 << 17
    PTOFFSUB1 = 1 << 18
    NOPTC = 1 << 19
    SPECULAR = 1 << 20
    LITSHINY = 1 << 21
    IDFRAME = 1 << 22
    IDANGLE = 1 << 23
    DIM = 1 << 24
    SUBTRACT = 1 << 25
    REVSUBTRACT = 1 << 26
    TWOSIDED = 1 << 27
    NOTEXCOMP = 1 << 28
    WORLDTIME = 1 << 29


class Group(IntFlag):
    """Written with the prefix `mg_`."""

    HUD = 0x2
    PLAYER = 0x4
    MONSTER = 0x8
    WEAPON = 0x10
    AMMO = 0x20
    BONUS = 0x40
    LIGHT = 0x80
    DECOR = 0x100
    MISC = 0x200


class BlendMode(IntEnum):
    """Written with the prefix `bm_`."""

    NORMAL = 0
    ADD = 1
    DARK = 2
    SUB = 3
    REVSUB = 4
    MUL = 5
    INVMUL = 6
    INV = 7
    SUB2 = 7


class StateFlag(IntFlag):
    """Written with the prefix `statef_`."""

    FULLBRIGHT = 0x1
    NOAUTOLIGHT = 0x2


def built_in_flags() -> dict[str, int]:
    """The value of each name that needs no Flag definition, under its prefixed name in lower case."""
    families: dict[str, Mapping[str, int]] = {
        "df_": ModelFlag.__members__,
        "mg_": Group.__members__,
        "bm_": BlendMode.__members__,
        "statef_": StateFlag.__members__,
    }
    return {prefix + name.lower(): int(flag) for prefix, flags in families.items() for name, flag in flags.items()}


def flag_names(value: int, prefix: str) -> list[str]:
    """The bare names that make up `value`. What no built-in name covers is given in hexadecimal."""
    known = {name.removeprefix(prefix): flag for name, flag in built_in_flags().items() if name.startswith(prefix)}
    if prefix == "bm_":
        return [next((name for name, mode in known.items() if mode == value), hex(value))]
    rest = value & ~sum(known.values())
    return [name for name, flag in known.items() if value & flag] + ([hex(rest)] if rest else [])
