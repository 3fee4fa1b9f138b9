"""A `dataclass` decorator that is quick to apply, for the modules that every picture imports.

The standard one compiles up to six methods for each class, which for our records takes as long as importing numpy.
Here it only collects the fields, so `fields` and `replace` work as ever. `__init__` is compiled on first use, and
the other methods need no compiling. `InitVar`, slots and ordering need the standard decorator.
"""

import dataclasses
from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, field, fields
from operator import attrgetter
from reprlib import recursive_repr
from typing import Any, TypeVar, dataclass_transform, overload

Class = TypeVar("Class", bound=type)


@overload
def dataclass(cls: Class, /) -> Class: ...
@overload
def dataclass(*, frozen: bool = False, eq: bool = True, repr: bool = True) -> Callable[[Class], Class]: ...
@dataclass_transform(field_specifiers=(field,))
def dataclass(cls: Any = None, /, *, frozen: bool = False, eq: bool = True, repr: bool = True) -> Any:
    def apply(cls: Any) -> Any:
        if hasattr(cls, "__dataclass_fields__"):  # by inheritance, which has rules of its own
            return dataclasses.dataclass(cls, frozen=frozen, eq=eq, repr=repr)
        cls.__doc__ = cls.__doc__ or cls.__name__  # or one would be made from its signature
        dataclasses.dataclass(cls, init=False, eq=False, repr=False)
        options = cls.__dataclass_params__
        options.init, options.frozen, options.eq, options.repr = True, frozen, eq, repr
        methods: dict[str, Any] = {"__init__": _LazyInit(cls)}
        if repr:
            methods["__repr__"] = _repr
        if eq:
            methods |= _by_value(cls, hashable=frozen)
        if frozen:
            methods |= _read_only(cls)
        for name, method in methods.items():
            if vars(cls).get(name) is None:
                setattr(cls, name, method)
        return cls

    return apply if cls is None else apply(cls)


class _Factory:
    """The default of an argument whose field has a `default_factory`."""

    def __repr__(self) -> str:
        return "<factory>"


class _LazyInit:
    """Stands in for a class's `__init__` until it is first looked up."""

    def __init__(self, cls: Any) -> None:
        self._cls = cls

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        self._cls.__init__ = init = _compile_init(self._cls)
        return init.__get__(instance, owner)


def _compile_init(cls: Any) -> Any:
    names: dict[str, Any] = {"__name__": cls.__module__, "_set": object.__setattr__, "_factory": _Factory()}
    positional: list[str] = []
    keywords: list[str] = []
    lines = []
    for one in fields(cls):
        name = argument = value = one.name
        if one.default_factory is not MISSING:
            names[f"_new_{name}"], argument = one.default_factory, f"{name}=_factory"
            value = f"_new_{name}() if {name} is _factory else {name}" if one.init else f"_new_{name}()"
        elif not one.init:
            continue
        elif one.default is not MISSING:
            names[f"_default_{name}"], argument = one.default, f"{name}=_default_{name}"
        if one.init:
            (keywords if one.kw_only else positional).append(argument)
        lines.append(f"_set(self, {name!r}, {value})" if cls.__dataclass_params__.frozen else f"self.{name} = {value}")
    lines.append("self.__post_init__()" if hasattr(cls, "__post_init__") else "pass")
    arguments = ["self", *positional, *(["*", *keywords] if keywords else [])]
    exec(f"def __init__({', '.join(arguments)}): {'; '.join(lines)}", names)
    init = names["__init__"]
    init.__qualname__ = f"{cls.__qualname__}.__init__"
    init.__annotations__ = {one.name: one.type for one in fields(cls) if one.init} | {"return": None}
    return init


@recursive_repr()
def _repr(self: Any) -> str:
    shown = ", ".join(f"{one.name}={getattr(self, one.name)!r}" for one in fields(self) if one.repr)
    return f"{type(self).__qualname__}({shown})"


def _by_value(cls: Any, *, hashable: bool) -> dict[str, Any]:
    compared = _getter([one.name for one in fields(cls) if one.compare])
    hashed = _getter([one.name for one in fields(cls) if (one.compare if one.hash is None else one.hash)])

    def equal(self: object, other: object) -> Any:
        return compared(self) == compared(other) if type(other) is type(self) else NotImplemented

    return {"__eq__": equal, "__hash__": (lambda self: hash(hashed(self))) if hashable else None}


def _getter(names: list[str]) -> Callable[[object], tuple[Any, ...]]:
    return attrgetter(*names) if len(names) > 1 else lambda record: tuple(getattr(record, name) for name in names)


def _read_only(cls: Any) -> dict[str, Any]:
    """A plain subclass may still have attributes of its own."""

    def assign(self: object, name: str, value: object) -> None:
        if type(self) is cls or name in cls.__dataclass_fields__:
            raise FrozenInstanceError(f"cannot assign to field {name!r}")
        super(cls, self).__setattr__(name, value)

    def delete(self: object, name: str) -> None:
        if type(self) is cls or name in cls.__dataclass_fields__:
            raise FrozenInstanceError(f"cannot delete field {name!r}")
        super(cls, self).__delattr__(name)

    return {"__setattr__": assign, "__delattr__": delete}
