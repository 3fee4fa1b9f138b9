"""Grouping Model definitions into states, and states into actors, which the definitions never name."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from viewer.formats.doomsday.ded.records import ModelDefinition, StateDefinition

DEFAULT_TICS = 8
_DYING = re.compile(r"DIE|DEATH|DEAD", re.IGNORECASE)


@dataclass(eq=False)
class State:
    name: str
    tics: int  # -1 is for ever
    guessed: bool = False  # no State definition gives its time and successor
    named_model: bool = False  # stands for a Model that goes by its ID
    next: "State | None" = field(default=None, repr=False)
    marks: dict[int, dict[float, ModelDefinition]] = field(default_factory=dict)  # by selector, then inter mark

    @property
    def definitions(self) -> list[ModelDefinition]:
        return [definition for marks in self.marks.values() for definition in marks.values()]

    def chain(self, selector: int) -> list[ModelDefinition]:
        """What an object with this selector shows, by rising mark. Empty if the state has no model."""
        marks = self.marks.get(selector) or (self.marks[min(self.marks)] if self.marks else {})
        return [marks[mark] for mark in sorted(marks)]


def shown_states(models: Sequence[ModelDefinition], defined: Sequence[StateDefinition]) -> list[State]:
    """The states that have a model: the defined ones in order, then those that are only mentioned."""
    states = [State(state.id, state.tics) for state in defined]
    positions = {state.name.upper(): position for position, state in reversed(list(enumerate(states)))}
    for state, definition in zip(states, defined, strict=True):
        following = definition.next_state.upper()
        state.next = states[positions[following]] if following in positions and following != "NULL" else None

    others: dict[tuple[bool, str], State] = {}
    for model in models:
        position = positions.get(model.state.upper())
        if model.id:
            home = others.setdefault((True, model.id.upper()), State(model.id, -1, named_model=True))
        elif position is not None and 0 <= position + model.off < len(states):
            home = states[position + model.off]
        elif model.state:
            name = _counted_on(model.state, model.off)
            home = others.setdefault((False, name.upper()), State(name, DEFAULT_TICS, guessed=True))
        else:
            continue
        home.marks.setdefault(model.selector, {})[model.inter_mark] = model
    _link_by_name([state for state in others.values() if state.guessed])
    return [state for state in (*states, *others.values()) if state.marks]


def _numbered(name: str) -> tuple[str, int]:
    stem = name.rstrip("0123456789")
    return stem, int(name[len(stem) :][:9] or 1)


def _counted_on(name: str, off: int) -> str:
    """Games number the states of a run, so two on from RUN1 is RUN3."""
    stem, number = _numbered(name)
    return f"{stem}{number + off}" if off else name


def _link_by_name(states: list[State]) -> None:
    """States that differ only in their number follow one another, and go round unless they are a death."""
    runs: dict[str, list[State]] = {}
    for state in states:
        runs.setdefault(_numbered(state.name)[0].upper(), []).append(state)
    for stem, run in runs.items():
        run.sort(key=lambda state: _numbered(state.name)[1])
        for state, following in zip(run, [*run[1:], None if _DYING.search(stem) else run[0]], strict=True):
            state.next = following


def runs_of(states: Sequence[State]) -> list[list[State]]:
    """A run for each clip: it follows `next` until a state that is used or has no model, or through a lasting one."""
    unused = set(states)
    led_to = {state.next for state in states if state.guessed and state.next and _later(state.next, state)}
    runs = []
    for first in states:
        run: list[State] = []
        state = None if first in led_to else first
        while state is not None and state in unused:
            unused.remove(state)
            run.append(state)
            state = None if state.tics < 0 else state.next
        if run:
            runs.append(run)
    return runs


def _later(state: State, other: State) -> bool:
    return _numbered(state.name)[1] > _numbered(other.name)[1]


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
