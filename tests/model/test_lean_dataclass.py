"""Each class is declared twice, and must behave as it does under the standard decorator."""

import copy
import dataclasses
import inspect
from dataclasses import KW_ONLY, field, replace
from itertools import product
from typing import ClassVar

import pytest

from viewer.model.lean_dataclass import dataclass

OPTIONS = [dict(zip(("frozen", "eq", "repr"), on, strict=True)) for on in product((True, False), repeat=3)]


def declare(decorate):
    @decorate
    class Full:
        limit: ClassVar[int] = 9
        name: str
        size: float = field(default=1.0, repr=False)
        note: str = field(default="", compare=False)
        tags: tuple = field(default_factory=tuple, hash=False)
        cache: dict = field(default_factory=dict, init=False, compare=False)
        double: float = field(init=False)
        _: KW_ONLY
        loop: bool = False

        def __post_init__(self):
            object.__setattr__(self, "double", 2 * self.size)

    @decorate
    class Single:
        value: float

    @decorate
    class Own:
        value: int

        def __repr__(self):
            return "own"

        def __hash__(self):
            return 7

    return Full, Single, Own


def outcome(action):
    try:
        return action()
    except (TypeError, AttributeError) as error:
        return type(error), str(error)


def behaviour(decorate, options):
    full, single, own = declare(decorate(**options))

    class Plain(full):
        pass

    @decorate(**options)
    class Longer(single):
        more: int = 0

    @dataclasses.dataclass(**options)
    class Standard(single):
        more: int = 0

    plain, one, nan = Plain("b"), full("a", 2.0, tags=(1,), loop=True), float("nan")
    actions = [
        lambda: (str(inspect.signature(full)), full.__match_args__, repr(full.__dataclass_params__)),
        lambda: (dict(vars(one)), dict(vars(plain)), vars(replace(one, size=4.0)), vars(copy.deepcopy(one))),
        lambda: (vars(Longer(1, 2)), vars(Standard(1, 2)), one.cache is plain.cache),
        lambda: [repr(each).partition(" at 0x")[0] for each in (one, plain, own(1), Longer(1))],
        lambda: [one == replace(one, **change) for change in ({}, {"note": "x"}, {"tags": ()}, {"loop": False})],
        lambda: (plain == full("b"), single(nan) == single(nan), single(1) == single(2), single(1) == (1,)),
        lambda: (hash(one) == hash(("a", 2.0, 4.0, True)), hash(single(3)) == hash((3,))),
        lambda: hash(own(1)),
        lambda: full(),
        lambda: full("a", 1.0, "", (), True),
        lambda: full("a", cache={}),
    ]
    for record, name in product((one, plain), ("name", "other")):
        actions += [lambda r=record, n=name: setattr(r, n, 1), lambda r=record, n=name: delattr(r, n)]
    return [outcome(action) for action in actions]


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_it_behaves_as_the_standard_decorator(options):
    assert behaviour(dataclass, options) == behaviour(dataclasses.dataclass, options)


def test_without_arguments():
    assert declare(dataclass)[1](1).__dict__ == {"value": 1}
