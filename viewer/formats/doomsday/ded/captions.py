"""What the inspector says of the definition in force."""

from viewer.formats.doomsday.ded.flags import flag_names
from viewer.formats.doomsday.ded.records import MODELS_SCHEME, Definitions
from viewer.formats.doomsday.ded.states import State
from viewer.formats.doomsday.ded.timeline import Span
from viewer.model.clips import Caption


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
