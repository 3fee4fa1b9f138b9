"""Typed access to a JSON object. Anything unexpected raises a `ModelError` that says where it is."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

from viewer.formats.contract import REMEDY
from viewer.model import ModelError
from viewer.resources.text import decode_text

Choice = TypeVar("Choice")

_LARGEST = 2**53  # JSON's whole numbers are exact up to here


class Fields:
    """A JSON object and its path. A null counts as absent; a field with no default must be there."""

    __slots__ = ("values", "where")

    def __init__(self, values: dict[str, Any], where: str = "") -> None:
        self.values = values  # unchecked
        self.where = where

    def __contains__(self, key: str) -> bool:
        return self.values.get(key) is not None

    def present(self) -> list[str]:
        return [key for key in self.values if key in self]

    def raw(self, key: str) -> object:
        """The unchecked value, for free-form fields such as `extras`."""
        return self.values.get(key)

    def error(self, message: str, key: str = "") -> ModelError:
        return ModelError(f"{message}; {REMEDY}", where=self._path(key) if key else self.where)

    def name(self, fallback: str) -> str:
        return label(self.values.get("name"), fallback)

    def integer(self, key: str, default: int | None = None) -> int:
        """A whole number, zero or more."""
        return self._whole(self._get(key, default), key)

    def integers(self, key: str) -> list[int]:
        return [self._whole(value, key) for value in self._list(key)]

    def number(self, key: str, default: float) -> float:
        return self._real(self._get(key, default), key)

    def numbers(self, key: str, default: tuple[float, ...] = ()) -> tuple[float, ...]:
        """As many numbers as `default` has, or any number of them if it is empty."""
        if key not in self:
            return default
        values = self._list(key)
        if default and len(values) != len(default):
            raise self._unexpected(key, f"{len(default)} numbers", values)
        return tuple([self._real(value, key) for value in values])

    def flag(self, key: str, default: bool = False) -> bool:
        value = self._get(key, default)
        if value not in (True, False):
            raise self._unexpected(key, "true or false", value)
        return bool(value)

    def text(self, key: str, default: str | None = None) -> str:
        return self._string(self._get(key, default), key)

    def texts(self, key: str) -> list[str]:
        return [self._string(value, key) for value in self._list(key)]

    def choice(self, key: str, choices: Mapping[Any, Choice], default: str | int | None = None) -> Choice:
        value = self._get(key, default)
        if not isinstance(value, str | int | float) or value not in choices:
            raise self._unexpected(key, "one of " + ", ".join(map(str, choices)), value)
        return choices[value]

    def child(self, key: str) -> "Fields":
        """A nested object; an empty one if it is absent."""
        return self._object(self._get(key, {}), key)

    def children(self, key: str) -> list["Fields"]:
        return [self._object(value, f"{key}[{index}]") for index, value in enumerate(self._list(key))]

    def extension(self, name: str) -> "Fields | None":
        extensions = self.child("extensions")
        return extensions.child(name) if name in extensions else None

    def _path(self, key: str) -> str:
        key = key if key.isprintable() else repr(key)
        return f"{self.where}.{key}" if self.where else key

    def _get(self, key: str, default: object) -> Any:
        value = self.values.get(key)
        return default if value is None else value

    def _list(self, key: str) -> list[Any]:
        value = self._get(key, [])
        if not isinstance(value, list):
            raise self._unexpected(key, "a list", value)
        return value

    def _object(self, value: Any, key: str) -> "Fields":
        if not isinstance(value, dict):
            raise self._unexpected(key, "an object", value)
        return Fields(value, self._path(key))

    def _whole(self, value: Any, key: str) -> int:
        if type(value) not in (int, float) or not 0 <= value <= _LARGEST or value % 1:
            raise self._unexpected(key, "a whole number, zero or more", value)
        return int(value)

    def _real(self, value: Any, key: str) -> float:
        if type(value) is float or (type(value) is int and value.bit_length() < 1024):
            return float(value)
        raise self._unexpected(key, "a number", value)

    def _string(self, value: Any, key: str) -> str:
        if not isinstance(value, str):
            raise self._unexpected(key, "text", value)
        return _encodable(value)

    def _unexpected(self, key: str, expected: str, value: object) -> ModelError:
        return self.error(f"expected {expected}, found {_describe(value)}", key)


def parse_json(data: bytes | memoryview) -> Fields:
    text = decode_text(data, "utf-8").rstrip("\0\x1a \t\r\n")  # some exporters pad with zeros
    try:
        values = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        ended = error.pos >= len(text) or error.msg.startswith("Unterminated") or not text.endswith("}")
        cause = "the JSON is cut off" if ended else f"the JSON is damaged ({error.msg.lower()})"
        raise ModelError(f"{cause}; {REMEDY}", where=f"line {error.lineno}, column {error.colno}") from error
    except (RecursionError, ValueError) as error:
        raise ModelError(f"the JSON nests too deeply or holds an endless number; {REMEDY}") from error
    if not isinstance(values, dict):
        raise ModelError(f"expected a JSON object, found {_describe(values)}; {REMEDY}")
    return Fields(values)


def label(value: object, fallback: str) -> str:
    """A name from the file. A poor one is no reason to refuse a model."""
    return _encodable(str(value)) if type(value) in (str, int) and value != "" else fallback


def _encodable(text: str) -> str:
    """JSON can spell half a surrogate pair, which no terminal or font would take."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def _describe(value: object) -> str:
    if value is None:
        return "nothing"
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return "an object" if isinstance(value, dict) else json.dumps(value)[:40]
