"""Reading the labelled values between a pair of braces into a record."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from viewer.formats.doomsday.ded import labels
from viewer.formats.doomsday.ded.labels import Label
from viewer.formats.doomsday.ded.records import MODELS_SCHEME, Flag, Header, ModelDefinition, StateDefinition, Submodel
from viewer.formats.doomsday.ded.tokens import Token, Tokens
from viewer.model import Report
from viewer.model.errors import unknown_name

Record = TypeVar("Record", ModelDefinition, Submodel, StateDefinition, Header, Flag)

_KINDS: dict[type, tuple[str, dict[str, Label]]] = {
    ModelDefinition: ("Model", labels.MODEL),
    Submodel: ("Sub", labels.SUBMODEL),
    StateDefinition: ("State", labels.STATE),
    Header: ("Header", labels.HEADER),
    Flag: ("Flag", labels.FLAG),
}
_SCHEME = re.compile(r"[A-Za-z]\w+:")  # a single letter is a drive
_AS_BEFORE = "-"


class BlockReader:
    def __init__(self, tokens: Tokens, flags: Mapping[str, int], report: Report) -> None:
        self._tokens, self._flags, self._report = tokens, flags, report

    def edited(self, record: Record, previous: Record | None = None) -> Record:
        """`record` with the values of the next block. A text of "-" is that of `previous`."""
        tokens = self._tokens
        kind, table = _KINDS[type(record)]
        opening = tokens.expect("{", f"'{{' after {kind}")
        values: dict[str, Any] = {}
        value: Any
        submodels = 0
        while not tokens.accept("}"):
            if tokens.accept(";"):
                continue
            label = self._label(kind, table, opening)
            current: Any = values.get(label.field, getattr(record, label.field, None))
            if label.syntax == "sub":
                value = self._with_submodel(current, submodels, getattr(previous, label.field, ()))
                submodels += 1
            elif (value := self._value(label, current)) == _AS_BEFORE:
                value = getattr(previous, label.field, "")
            if label.field:
                values[label.field] = value
        return replace(record, **values)

    def _label(self, kind: str, table: dict[str, Label], opening: Token) -> Label:
        tokens = self._tokens
        if tokens.peek().kind == "end":
            raise tokens.unclosed(opening)
        first = tokens.expect("word", f"a {kind} label or '}}'")
        words = [first.text]
        while tokens.peek().kind == "word":
            words.append(tokens.take().text)
        name = " ".join(words)
        if not tokens.accept("=") and tokens.peek().kind != "{":
            raise tokens.error(first, f"expected '=' or '{{' after {name[:60]!r}, not {tokens.peek()}")
        if name.lower() not in table:
            raise tokens.error(first, unknown_name(f"{kind} label", name[:60], (row.name for row in table.values())))
        return table[name.lower()]

    def _with_submodel(
        self, current: tuple[Submodel, ...], index: int, previous: tuple[Submodel, ...]
    ) -> tuple[Submodel, ...]:
        start = current[index] if index < len(current) else Submodel()
        edited = self.edited(start, previous[index] if index < len(previous) else None)
        return (*current[:index], edited, *current[index + 1 :])

    def _value(self, label: Label, current: Any) -> Any:
        tokens = self._tokens
        match label.syntax:
            case "string":
                return tokens.string()
            case "path":
                return _in_scheme(tokens.string())
            case "integer":
                return tokens.integer()
            case "number":
                return tokens.number()
            case "pair":
                return tokens.vector(2)
            case "vector":
                return tokens.vector(3)
            case "uniform":
                return (tokens.number(),) * 3
            case "height":
                return (current[0], tokens.number(), current[2])
            case "skins":
                return self._skins(current)
            case _:
                return self._flag_set(label.prefix)

    def _skins(self, current: tuple[int, ...]) -> tuple[int, ...]:
        self._tokens.expect("{", "skin numbers in braces")
        given = []
        while not self._tokens.accept("}"):
            given.append(self._tokens.integer())
        return (*given[: len(current)], *current[len(given) :])

    def _flag_set(self, prefix: str) -> int:
        value = 0
        while True:
            if self._tokens.peek().kind == "string":
                token = self._tokens.take()
                for name in token.text.split():
                    value |= self._flag(name, "", token)
            else:
                token = self._tokens.expect("word", "a flag's name")
                value |= self._flag(token.text, prefix, token)
            if not self._tokens.accept("|"):
                return value

    def _flag(self, name: str, prefix: str, token: Token) -> int:
        if (value := self._flags.get(prefix + name.lower())) is not None:
            return value
        if name != "0":
            known = (flag.removeprefix(prefix) for flag in self._flags if flag.startswith(prefix))
            message = f"{unknown_name('flag', name[:60], known)}; it counts as 0"
            self._report.add("ded-flag-unknown", str(self._tokens.source(token)), message)
        return 0


def _in_scheme(path: str) -> str:
    path = path.replace("\\", "/")
    return path if path in ("", _AS_BEFORE) or _SCHEME.match(path) else MODELS_SCHEME + path
