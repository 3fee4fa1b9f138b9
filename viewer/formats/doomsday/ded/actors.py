"""Telling a pack's actors apart. Definitions never say which states belong to one monster or item."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from pathlib import PurePosixPath

from viewer.formats.doomsday.ded.records import ModelDefinition
from viewer.formats.doomsday.ded.states import State


def actors_of(states: Sequence[State]) -> dict[str, list[State]]:
    """The states of each actor under its name, such as `Golem (MUMMY)`, in the order of definition."""
    leaders: dict[Hashable, Hashable] = {}

    def leader(item: Hashable) -> Hashable:
        while (above := leaders.setdefault(item, item)) != item:
            leaders[item] = leaders[above]
            item = above
        return item

    for state in states:
        for tie in _ties(state):
            leaders[leader(state)] = leader(tie)
    groups: dict[Hashable, list[State]] = {}
    for state in states:
        groups.setdefault(leader(state), []).append(state)

    uses: Counter[str] = Counter()
    actors = {}
    for group in sorted(groups.values(), key=lambda group: first_definition(group).ordinal):
        name = _name(group)
        uses[name.casefold()] += 1
        actors[name if uses[name.casefold()] == 1 else f"{name} #{uses[name.casefold()]}"] = group
    return actors


def first_definition(states: Sequence[State]) -> ModelDefinition:
    return min((model for state in states for model in state.definitions), key=lambda model: model.ordinal)


def _ties(state: State) -> Iterator[Hashable]:
    """What a state shares with others of its actor, within one DED file: the start of its name, or its body."""
    if state.named_model:
        return
    for model in state.definitions:
        yield model.source.file, _family(state.name)
        if body := _body(model):
            yield model.source.file, body.casefold()


def _family(state: str) -> str:
    stem = state.upper().rstrip("0123456789")
    return stem.rpartition("_")[0].partition("_")[0] or stem.rstrip("_")


def _body(model: ModelDefinition) -> str:
    return next((sub.filename for sub in model.sub if sub.filename), "")


def _name(states: Sequence[State]) -> str:
    first = first_definition(states)
    if first.id:
        return first.id
    body, family = PurePosixPath(_body(first).rpartition(":")[2]).stem, _family(first.state)
    return f"{body} ({family})" if body and body.upper() != family else body or family
