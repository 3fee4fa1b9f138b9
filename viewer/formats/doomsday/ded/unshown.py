"""Saying what an actor's definitions ask for that is not drawn."""

from collections.abc import Iterable

from viewer.formats.doomsday.ded.flags import BlendMode, ModelFlag, flag_names
from viewer.formats.doomsday.ded.records import Header, ModelDefinition
from viewer.model import Report

# They need what only the game has: an object's movement and id, a viewer at eye level, a room's light, particles.
_NEED_THE_GAME = (
    ModelFlag.MOVPITCH
    | ModelFlag.MOVYAW
    | ModelFlag.ALIGNYAW
    | ModelFlag.ALIGNPITCH
    | ModelFlag.IDANGLE
    | ModelFlag.LITSHINY
    | ModelFlag.PTOFFSUB1
)
_UNKNOWN_FLAGS = ~sum(ModelFlag)  # a Flag definition can make up others


def report_unshown(models: Iterable[ModelDefinition], header: Header, report: Report) -> None:
    """Each feature once, at the first definition that uses it."""
    first: dict[str, str] = {}
    for model in models:
        for feature in _unshown(model, header):
            first.setdefault(feature, str(model.source))
    for feature, where in first.items():
        report.add("definition-ignored", where, f"{feature} is not shown; see its effect in the game")


def _unshown(model: ModelDefinition, header: Header) -> list[str]:
    flags = 0
    for sub in model.sub:
        flags |= (model.flags | header.common_flags) ^ sub.flags
    used = {
        "a Blending mode that is not the engine's": any(sub.blend_mode not in set(BlendMode) for sub in model.sub),
        "Shiny reaction": any(sub.shiny > 0 and sub.shiny_react != 1 for sub in model.sub),
        "Shadow radius": model.shadow_radius != 0,
        "the Header's Default model scale": header.default_scale != 1,
        "the Header's Default model offset": header.default_offset != 0,
    }
    names = flag_names(flags & (int(_NEED_THE_GAME) | _UNKNOWN_FLAGS), "df_")
    return [*(f"the flag {name}" for name in names), *filter(used.get, used)]
