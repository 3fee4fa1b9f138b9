"""Frozen dataclasses as JSON values and back, driven by the types of their fields.

A field may be a bool, int, float, str, `Path`, `Literal`, tuple, mapping by strings, another record, or a union of
these. Where a union has several records, each is written with its class's name under `TAG`.
"""

import inspect
import sys
from collections.abc import Callable, Mapping
from dataclasses import MISSING, Field, fields, is_dataclass, replace
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from viewer.model.errors import ModelError, unknown_name
from viewer.scene.description import LARGEST_NUMBER

TAG = "$type"

Value = TypeVar("Value")

_WORDS = {NoneType: "null", bool: "true or false", int: "a whole number", str: "text in quotes"}
_WORDS[float] = f"a number within ±{LARGEST_NUMBER:g}"


def encode(value: Any, hint: Any, path_out: Callable[[Path], object]) -> Any:
    """Fields at their defaults are left out."""
    options = _options(hint)
    if is_dataclass(value):
        kind: type = type(value)
        hints = field_types(kind)
        tag = {TAG: kind.__name__} if sum(map(is_dataclass, options)) > 1 else {}
        stated = (field.name for field in fields(value) if getattr(value, field.name) != _default_of(field))
        return tag | {name: encode(getattr(value, name), hints[name], path_out) for name in stated}
    if isinstance(value, Path):
        return path_out(value)
    if isinstance(value, Mapping):
        inner = next(get_args(option)[1] for option in options if get_origin(option) in (Mapping, dict))
        return {key: encode(item, inner, path_out) for key, item in value.items()}
    if isinstance(value, tuple | list):
        inners = next(_item_types(option, len(value)) for option in options if get_origin(option) is tuple)
        return [encode(item, inner, path_out) for item, inner in zip(value, inners, strict=True)]
    return value.tolist() if hasattr(value, "tolist") else value  # numpy's numbers


def decode(data: Any, hint: Any, path_in: Callable[[Any], Path], where: str) -> Any:
    """Raises `ModelError`, whose `where` is like `scene.objects[0].clip`. `path_in` may raise `ValueError`."""
    options = _options(hint)
    fitting = [option for option in options if _fits(data, option)]
    if not fitting:
        raise ModelError("expected " + ", or ".join(dict.fromkeys(map(_in_words, options))), where=where)
    kind, origin = fitting[0], get_origin(fitting[0])
    if is_dataclass(kind):
        return _record(data, list(filter(is_dataclass, options)), path_in, where)
    if origin is tuple:
        items = enumerate(zip(data, _item_types(kind, len(data)), strict=True))
        return tuple(decode(item, inner, path_in, f"{where}[{at}]") for at, (item, inner) in items)
    if origin in (Mapping, dict):
        keys, inner = get_args(kind)
        places = ((key, item, f"{where}[{key!r}]") for key, item in data.items())
        return {decode(key, keys, path_in, at): decode(item, inner, path_in, at) for key, item, at in places}
    if kind is Path:
        try:
            return path_in(data)
        except ValueError as error:
            raise ModelError(str(error), where=where) from error
    return float(data) if kind is float else data


def with_paths(value: Value, change: Callable[[Path], Path]) -> Value:
    """A record with every path in it, at any depth, passed through `change`."""

    def changed(part: Any) -> Any:
        if is_dataclass(part) and not isinstance(part, type):
            return replace(part, **{field.name: changed(getattr(part, field.name)) for field in fields(part)})
        if isinstance(part, Mapping):
            return {key: changed(item) for key, item in part.items()}
        if isinstance(part, tuple):
            return tuple(map(changed, part))
        return change(part) if isinstance(part, Path) else part

    result: Value = changed(value)
    return result


def _default_of(field: Field[Any]) -> Any:
    """`MISSING` if it has none."""
    return field.default if field.default_factory is MISSING else field.default_factory()


@cache
def field_types(record: type) -> dict[str, Any]:
    try:
        return get_type_hints(record)
    except NameError:
        return get_type_hints(record, localns=_deferred_imports(record.__module__))


def _deferred_imports(module: str) -> dict[str, Any]:
    """What a module imports only under `TYPE_CHECKING`, as the description does so that it loads quickly."""
    import ast
    from importlib import import_module

    blocks = (node for node in ast.parse(inspect.getsource(sys.modules[module])).body if isinstance(node, ast.If))
    imports = (node for block in blocks for node in block.body if isinstance(node, ast.ImportFrom))
    return {
        alias.asname or alias.name: getattr(import_module(node.module or ""), alias.name)
        for node in imports
        for alias in node.names
    }


def _options(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)


def _item_types(hint: Any, count: int) -> tuple[Any, ...]:
    inner = get_args(hint)
    return inner[:1] * count if inner[-1] is Ellipsis else inner


def _fits(data: Any, kind: Any) -> bool:
    origin = get_origin(kind)
    if is_dataclass(kind) or origin in (Mapping, dict):
        return isinstance(data, dict)
    if origin is tuple:
        return isinstance(data, list) and len(_item_types(kind, len(data))) == len(data)
    if origin is Literal:
        return any(type(data) is type(choice) and data == choice for choice in get_args(kind))
    if kind is Path:
        return isinstance(data, str | dict)
    if kind is float:
        return type(data) in (int, float) and abs(data) <= LARGEST_NUMBER
    if kind not in _WORDS:
        raise TypeError(f"a field of type {kind} cannot be stored")
    return type(data) is kind


def _in_words(kind: Any) -> str:
    origin, inner = get_origin(kind), get_args(kind)
    if origin is Literal:
        return " or ".join(f'"{choice}"' if isinstance(choice, str) else str(choice) for choice in inner)
    if origin is tuple:
        return "a list" if inner[-1] is Ellipsis else f"a list of {len(inner)}"
    return "a path in quotes" if kind is Path else _WORDS.get(kind, "a JSON object")


def _record(data: dict[str, Any], kinds: list[Any], path_in: Callable[[Any], Path], where: str) -> Any:
    kind = kinds[0]
    if len(kinds) > 1:
        data, named = dict(data), {kind.__name__: kind for kind in kinds}
        if (tag := str(data.pop(TAG, ""))) not in named:
            raise ModelError(unknown_name(TAG, tag, named), where=where)
        kind = named[tag]
    hints, known = field_types(kind), {field.name: field for field in fields(kind)}
    for name in data:
        if name not in known:
            raise ModelError(unknown_name("field", name, known), where=where)
    for name, field in known.items():
        if name not in data and _default_of(field) is MISSING:
            raise ModelError(f'"{name}" is missing', where=where)
    values = {name: decode(item, hints[name], path_in, f"{where}.{name}") for name, item in data.items()}
    try:
        return kind(**values)
    except ValueError as error:  # a record may check its own values
        raise ModelError(str(error), where=where) from error
