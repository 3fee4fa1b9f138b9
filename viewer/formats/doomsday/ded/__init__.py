"""Doomsday's DED definitions. Each actor of a pack is an entry, and its runs of states are clips."""

from collections.abc import Callable, Sequence

from viewer.formats.contract import Request
from viewer.formats.doomsday.ded.files import STATES_FILE, PackFiles, game_of
from viewer.formats.doomsday.ded.lowering import ActorLowering
from viewer.formats.doomsday.ded.parser import read_definitions
from viewer.formats.doomsday.ded.records import Definitions
from viewer.formats.doomsday.ded.states import DEFAULT_TICS, State, actors_of, first_definition, shown_states
from viewer.formats.frames import QUAKE_SPACE
from viewer.model import ModelError, Report
from viewer.model.errors import NotAModel
from viewer.resources.archives.archive import Inside
from viewer.resources.archives.packs import loads_by_itself
from viewer.resources.locations import Location, Resource
from viewer.resources.resolver import Resolver

__all__ = ["entries", "file_definitions", "load", "pack_definitions", "top_files"]


def load(request: Request) -> None:
    pack, builder = _Pack(request), request.builder
    if not pack.actors:
        raise NotAModel("it has no Model definition with a State or an ID; open the .ded file that has the models")
    names = list(pack.actors)
    chosen = request.chosen(names, "actor")
    name = pack.first_showable() if chosen is None else names[chosen]
    builder.space = QUAKE_SPACE
    if len(names) > 1:
        builder.name = builder.entry = name
    pack.report_guesses(pack.actors[name])
    ActorLowering(builder, pack.definitions, pack.files, pack.actors[name]).lower()


def entries(request: Request) -> list[str]:
    return list(_Pack(request).actors)


def file_definitions(
    file: Resource, places: Sequence[Location], report: Report, is_ded: Callable[[Resource], bool]
) -> Definitions:
    """Those of one file and all it includes. Its name counts first: `is_ded` knows only files that concern models."""
    if not file.size:
        raise ModelError("the file is empty; copy it again")
    if not (file.name.lower().endswith(".ded") or is_ded(file)):
        raise ModelError(f"{file.name} is not a Doomsday .ded file, so it has no definitions")
    return read_definitions([file], Resolver(places, report), report)


def top_files(members: Sequence[str]) -> list[str]:
    """The DED files of a pack that the game reads unasked, or else all of them."""
    names = [name for name in members if name.endswith(".ded")]
    if not names:
        raise ModelError("holds no Doomsday .ded file, so it has no definitions")
    return list(filter(loads_by_itself, names)) or names


def pack_definitions(names: Sequence[str], places: Sequence[Location], report: Report) -> Definitions:
    """Those of the named members of a pack, and of all they include."""
    pack = Resolver([place for place in places if not isinstance(place, Inside)], report)
    return read_definitions(filter(None, map(pack.at, names)), Resolver(places, report), report)


class _Pack:
    def __init__(self, request: Request) -> None:
        self._request, self._report = request, request.builder.report
        self.definitions: Definitions = read_definitions([request.resource], request.resolver, self._report)
        self.files = PackFiles(request, self.definitions.model_paths)
        places = (place.location for place in request.resolver.places)
        self._game = game_of([*self.definitions.model_paths, request.resource.location, *places])
        states = shown_states(self.definitions.models, self.definitions.states)
        if any(state.guessed for state in states):
            states = self._with_game_states() or states
        self.actors = actors_of(states)

    def first_showable(self) -> str:
        def showable(name: str) -> bool:
            subs = first_definition(self.actors[name]).sub
            return any(sub.filename and self.files.has_model(sub.filename) for sub in subs)

        return next(filter(showable, self.actors), next(iter(self.actors)))

    def report_guesses(self, states: list[State]) -> None:
        if guessed := [state for state in states if state.guessed]:
            file = f"Defs/{self._game or '<game>'}/{STATES_FILE}"
            named = guessed[0].name + (f" and {len(guessed) - 1} more" if len(guessed) > 1 else "")
            self._report.add(
                "states-missing",
                str(first_definition(guessed).source),
                f"no State definition times {named}, so each lasts {DEFAULT_TICS} tics, in the order of their names; "
                f"the game's {file} has the real ones: name its folder with --search",
            )

    def _with_game_states(self) -> list[State] | None:
        """Packs leave their states to the game, which reads its own file first."""
        file = self.files.states_file(self._game)
        if file is None or file in self.definitions.files.values():
            return None
        aside = Report()  # the pack's own findings are in already
        try:
            both = read_definitions([file, self._request.resource], self._request.resolver.guessing([], aside), aside)
        except ModelError as error:
            self._report.add("states-missing", file.where, f"its states cannot be used: {error}")
            return None
        self._report.add("states-borrowed", file.where, "the states' times and order come from this file")
        return shown_states(self.definitions.models, both.states)
