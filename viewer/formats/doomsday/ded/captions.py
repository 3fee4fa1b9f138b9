"""Describing definitions: the inspector's captions, and findings for the features that are not drawn."""

from collections.abc import Iterable

from viewer.formats.doomsday.ded.flags import BlendMode, ModelFlag, flag_names
from viewer.formats.doomsday.ded.records import MODELS_SCHEME, Definitions, Header, ModelDefinition
from viewer.formats.doomsday.ded.states import State
from viewer.formats.doomsday.ded.timeline import Span
from viewer.model import Report
from viewer.model.clips import Caption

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


def caption_of(span: Span, definitions: Definitions, variant: int | None) -> Caption:
    model = span.current
    facts = [("Defined at", str(model.source))]
    if model.copied is not None:
        facts.append(("Copy of", f"Model {model.copied}, {definitions.models[model.copied].source}"))
    facts += [("ID", model.id)] if model.id else [("State", _timing(span.state)), ("Inter", f"{model.inter_mark:g}")]
    if model.selector:
        facts.append(("Selector", str(model.selector)))
    if model.flags:
        facts.append(("Flags", " | ".join(flag_names(model.flags, "df_"))))
    for slot, sub in enumerate(model.sub):
        if sub.filename:
            name = sub.filename.removeprefix(MODELS_SCHEME).rpartition("/")[2]
            facts.append((f"Sub {slot}", ", ".join(filter(None, (name, sub.frame)))))
    return Caption(span.start, f"Model {model.ordinal}", tuple(facts), variant)


def _timing(state: State) -> str:
    if state.guessed:
        return f"{state.name}, default time"
    return f"{state.name}, " + ("for ever" if state.tics < 0 else f"{state.tics} tics")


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
