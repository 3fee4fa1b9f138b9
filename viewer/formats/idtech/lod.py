"""An entity's detail stages, from its LOD spawnargs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

Vector = tuple[float, float, float]
_NUMBERS = range(1, 6)


@dataclass(frozen=True)
class LodStage:
    number: int | None  # None: beyond the hide distance
    distance: float  # it starts beyond this
    model: str = ""
    skin: str = ""
    offset: Vector = (0.0, 0.0, 0.0)
    shadows: bool = False

    @property
    def name(self) -> str:
        return "hidden" if self.number is None else f"stage {self.number}"


def lod_stages(spawnargs: Mapping[str, str]) -> list[LodStage]:
    """The stages that some distance reaches, nearest first."""
    model, skin = spawnargs.get("model", ""), spawnargs.get("skin", "")
    shadows = not _number(spawnargs.get("noshadows", ""))
    stages = [LodStage(0, 0.0, model, skin, shadows=shadows)]
    if _number(spawnargs.get("no_lod", "")):
        return stages
    hide = _number(spawnargs.get("hide_distance", ""))
    own_shadows = any(f"noshadows_lod_{number}" in spawnargs for number in _NUMBERS)
    for number in _NUMBERS:
        distance = _number(spawnargs.get(f"lod_{number}_distance", ""))
        if distance <= 0:
            continue
        stage = LodStage(
            number,
            hide - 1 if 1 < hide < distance else distance,
            spawnargs.get(f"model_lod_{number}") or model,
            spawnargs.get(f"skin_lod_{number}", skin),
            vector(spawnargs.get(f"offset_lod_{number}", "")),
            not _number(spawnargs.get(f"noshadows_lod_{number}", "")) if own_shadows else shadows,
        )
        # The last stage whose distance is passed wins, so one that starts no further away covers those before it.
        stages = [earlier for earlier in stages if earlier.distance < stage.distance] + [stage]
    if hide > 0:
        stages = [stage for stage in stages if stage.distance < hide] + [LodStage(None, hide)]
    return stages


def vector(text: str) -> Vector:
    x, y, z = map(_number, [*text.split(), "", "", ""][:3])
    return x, y, z


def _number(text: str) -> float:
    """As in the game, what is not a number counts as 0."""
    try:
        value = float(text)
    except ValueError:
        return 0.0
    return value if math.isfinite(value) else 0.0
