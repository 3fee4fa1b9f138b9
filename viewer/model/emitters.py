"""Sources of particles."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Emitter:
    name: str = ""
