"""`rigscope report --definitions`: the records of a Doomsday pack, as text or JSON."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from viewer.cli.output.terminal import table
from viewer.formats.doomsday.ded import labels
from viewer.formats.doomsday.ded.flags import flag_names
from viewer.formats.doomsday.ded.records import Definitions, ModelDefinition, StateDefinition, Submodel
from viewer.words import counted


def definitions_record(definitions: Definitions) -> dict[str, Any]:
    return {
        "definitions": [_record(model) for model in definitions.models],
        "states": [_record(state) for state in definitions.states],
        "files": list(definitions.files),
        "model_paths": definitions.model_paths,
    }


def definition_lines(definitions: Definitions) -> Iterator[str]:
    """Each record in DED's own words, without the values that are at their defaults."""
    models, states = definitions.models, definitions.states
    yield (
        f"  {counted(len(models), 'Model definition')}, {counted(len(states), 'State definition')}, "
        f"{counted(len(definitions.files), 'file')}"
    )
    for model in models:
        copied = "" if model.copied is None else f", a copy of {model.copied}"
        yield from ("", f"Model {model.ordinal}, {model.source}{copied}", f"  {_settings(model, labels.MODEL)}")
        yield from (f"  Sub {number}: {_settings(sub, labels.SUBMODEL)}" for number, sub in enumerate(model.sub))
    if states:
        rows = [(str(s.ordinal), s.id, counted(s.tics, "tic"), f"next {s.next_state}", str(s.source)) for s in states]
        yield from ("", "States", *table(rows, "><><<"))


def _record(definition: ModelDefinition | StateDefinition | Submodel) -> dict[str, Any]:
    """Under the engine's names for the fields, which are in camel case."""
    record: dict[str, Any] = {}
    for field in fields(definition):
        value = getattr(definition, field.name)
        if field.name == "source":
            record |= value._asdict()
        else:
            first, *others = field.name.split("_")
            record[first + "".join(map(str.title, others))] = (
                [_record(sub) for sub in value] if field.name == "sub" else value
            )
    return record


def _settings(record: ModelDefinition | Submodel, known: dict[str, labels.Label]) -> str:
    default = type(record)()
    whole = (label for label in known.values() if label.syntax not in ("sub", "uniform", "height"))
    changed = (label for label in whole if getattr(record, label.field) != getattr(default, label.field))
    return "; ".join(_setting(label, getattr(record, label.field)) for label in changed) or "(defaults)"


def _setting(label: labels.Label, value: Any) -> str:
    if isinstance(value, tuple):
        return f"{label.name} {{ {' '.join(f'{number:g}' for number in value)} }}"
    if label.syntax == "flags":
        return f"{label.name} = {' | '.join(flag_names(value, label.prefix))}"
    return f'{label.name} = "{value}"' if isinstance(value, str) else f"{label.name} = {value:.10g}"
