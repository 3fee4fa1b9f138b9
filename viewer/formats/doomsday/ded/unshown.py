"""Saying what an actor's definitions ask for that is not drawn."""

from collections.abc import Iterable

from viewer.formats.doomsday.ded.flags import ModelFlag, flag_names
from viewer.formats.doomsday.ded.records import Header, ModelDefinition
from viewer.model import Report

_TURNING = ModelFlag.MOVPITCH | ModelFlag.MOVYAW | ModelFlag.ALIGNYAW | ModelFlag.ALIGNPITCH | ModelFlag.IDANGLE


def report_unshown(models: Iterable[ModelDefinition], header: Header, report: Report) -> None:
    """Each feature once, at the first definition that uses it."""
    first: dict[str, str] = {}
    for model in models:
        for feature in _unshown(model, header):
            first.setdefault(feature, str(model.source))
    for feature, where in first.items():
        report.info("definition-ignored", where, f"{feature} is not shown; see its effect in the game")


def _unshown(model: ModelDefinition, header: Header) -> list[str]:
    flags = 0
    for sub in model.sub:
        flags |= (model.flags | header.common_flags) ^ sub.flags
    used = {
        "Shiny reaction": any(sub.shiny > 0 and sub.shiny_react != 1 for sub in model.sub),
        "Shadow radius": model.shadow_radius != 0,
        "the Header's Default model scale": header.default_scale != 1,
        "the Header's Default model offset": header.default_offset != 0,
    }
    names = flag_names(flags & int(_TURNING | ModelFlag.LITSHINY), "df_")
    return [*(f"the flag {name}" for name in names), *filter(used.get, used)]
