"""The top level of a DED file: includes, copying, and the kinds of definition that concern models."""

from collections.abc import Iterable
from dataclasses import replace

from viewer.formats.doomsday.ded.blocks import BlockReader
from viewer.formats.doomsday.ded.files import pack_root
from viewer.formats.doomsday.ded.flags import built_in_flags
from viewer.formats.doomsday.ded.includes import Includes
from viewer.formats.doomsday.ded.records import Definitions, Flag, ModelDefinition, Source, StateDefinition
from viewer.formats.doomsday.ded.tokens import Token, Tokens
from viewer.model import Report
from viewer.model.errors import unknown_name
from viewer.resources.locations import Resource
from viewer.resources.resolver import Resolver
from viewer.resources.text import decode_text


def read_definitions(files: Iterable[Resource], resolver: Resolver, report: Report) -> Definitions:
    """Read `files` in turn, with what they include. Raises `ModelError`, naming the file and line."""
    reader = _Reader(Includes(resolver, report), report)
    for file in files:
        resolver.widen(pack_root(file))
        reader.read(file)
    return reader.definitions


class _Reader:
    """What lasts from one file to the next."""

    def __init__(self, includes: Includes, report: Report) -> None:
        self.includes, self.report = includes, report
        self.definitions = Definitions()
        self.flags = built_in_flags()
        self.state_ordinals: dict[str, int] = {}  # of the first with each id, in lower case

    def read(self, file: Resource) -> None:
        if self.includes.is_new(file):
            with self.includes.reading(file) as name:
                self.definitions.files[name] = file
                _FileParser(self, file, Tokens(decode_text(file.read()), name)).parse()


class _FileParser:
    def __init__(self, reader: _Reader, file: Resource, tokens: Tokens) -> None:
        self._reader, self._file, self._tokens = reader, file, tokens
        self._definitions = reader.definitions
        self._blocks = BlockReader(tokens, reader.flags, reader.report)
        # A copy is of the previous definition in the same file.
        self._last_model: ModelDefinition | None = None
        self._last_state: StateDefinition | None = None

    def parse(self) -> None:
        copying = False
        while (token := self._tokens.take()).kind != "end":
            if token.kind == "*" or token.keyword == "copy":
                copying = True
            elif token.keyword == "skipif":
                if self._condition_holds():
                    return
                copying = False
            elif token.kind != ";":
                self._statement(token, copying)
                copying = False

    def _statement(self, token: Token, copying: bool) -> None:
        """Any other word is dropped by itself, since packs have bare banners, and any other block is skipped."""
        tokens, source = self._tokens, self._tokens.source(token)
        match token.keyword or token.kind:
            case "model" if tokens.peek().kind == "{":
                self._model(source, copying)
            case "state" if tokens.accept("mods"):
                self._modify_state(source)
            case "state" if tokens.peek().kind == "{":
                self._state(source, copying)
            case "header" if tokens.peek().kind == "{":
                self._definitions.header = self._blocks.edited(self._definitions.header)
            case "flag" if tokens.peek().kind == "{":
                flag = self._blocks.edited(Flag())
                self._reader.flags[flag.id.lower()] = flag.value % 2**32
            case "modelpath":
                self._definitions.model_paths.append(tokens.string().replace("\\", "/"))
            case "include":
                self._include(tokens.string(), source)
            case "includeif":
                holds, path = self._condition_holds(), tokens.string()
                if holds:
                    self._include(path, source)
            case "{":
                tokens.skip_block(token)

    def _condition_holds(self) -> bool:
        """No game is running and no option was given, so only `Not` holds."""
        negated = self._tokens.accept("not")
        if (condition := self._tokens.take()).kind not in ("word", "string"):
            raise self._tokens.error(condition, f"expected a game's id or an option, not {condition}")
        return negated

    def _include(self, path: str, source: Source) -> None:
        for file in self._reader.includes.find(path, self._file, source):
            self._reader.read(file)

    def _model(self, source: Source, copying: bool) -> None:
        models, last = self._definitions.models, self._last_model
        start = replace(last, id="", copied=last.ordinal) if copying and last else ModelDefinition()
        self._last_model = self._blocks.edited(replace(start, ordinal=len(models), source=source), last)
        models.append(self._last_model)

    def _state(self, source: Source, copying: bool) -> None:
        states, last = self._definitions.states, self._last_state
        start = replace(last, id="", copied=last.ordinal) if copying and last else StateDefinition()
        self._last_state = self._blocks.edited(replace(start, ordinal=len(states), source=source), last)
        self._reader.state_ordinals.setdefault(self._last_state.id.lower(), len(states))
        states.append(self._last_state)

    def _modify_state(self, source: Source) -> None:
        states, name = self._definitions.states, self._tokens.string()
        ordinal = self._reader.state_ordinals.get(name.lower())
        if ordinal is None:
            self._blocks.edited(StateDefinition())
            message = f"{unknown_name('state', name[:60], (state.id for state in states))}; the change is ignored"
            self._reader.report.add("ded-mods-unknown", str(source), message)
        else:
            changed = replace(self._blocks.edited(states[ordinal]), id=states[ordinal].id)
            states[ordinal] = self._last_state = changed
