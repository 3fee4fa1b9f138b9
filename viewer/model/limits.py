"""Sizes past which a file is refused. Check them before allocating."""

import os
from typing import Literal

from viewer.model.errors import ModelError, PastLimit

Limit = Literal[
    "file_bytes", "unpacked_bytes", "vertices", "indices", "nodes", "keys", "records", "nesting", "image_pixels"
]

DEFAULTS: dict[Limit, int] = {
    "file_bytes": 4 << 30,
    "unpacked_bytes": 2 << 30,
    "vertices": 50_000_000,
    "indices": 300_000_000,
    "nodes": 1_000_000,
    "keys": 50_000_000,
    "records": 1_000_000,  # fields of a GFF file, or lines of a 2DA table
    "nesting": 200,  # of a file's syntax and includes; a node hierarchy may be any depth
    "image_pixels": 16384 * 16384,
}


def _variable(limit: Limit) -> str:
    return f"RIGSCOPE_MAX_{limit.upper()}"


def value(limit: Limit) -> int:
    """The limit in force: its environment variable, else the default."""
    setting = os.environ.get(_variable(limit), "").strip()
    if not setting:
        return DEFAULTS[limit]
    if not setting.isdecimal():
        raise ModelError(f"{_variable(limit)} must be a whole number, not {setting!r}")
    return int(setting)


def check(limit: Limit, amount: int, where: str = "") -> None:
    """Raise `ModelError` if `amount` is past the limit."""
    most = value(limit)
    if amount > most:
        raise PastLimit(
            f"{amount:,} is past the limit of {most:,} on {limit.replace('_', ' ')}; "
            f"set {_variable(limit)} to raise it",
            where=where,
        )
