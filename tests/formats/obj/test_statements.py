import math
import random

import numpy as np
import pytest

from viewer.formats.obj.statements import Statements


def read(words):
    statements = Statements("".join(f"v {word}\n" for word in words).encode())
    return statements.numbers("v", statements.lines("v"), np.float64).values


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("most_places", [6, 11, 22])
def test_decimals_are_read_exactly_as_python_reads_them(seed, most_places):
    chance = random.Random(seed)
    words = [
        f"{chance.uniform(-999, 999) / 10 ** chance.randrange(6):#.{chance.randint(0, most_places)}f}"
        for _ in range(500)
    ]
    assert read(words).tolist() == [float(word) for word in words]


@pytest.mark.parametrize(
    ("word", "value"),
    [
        *((word, float(word)) for word in ("7", "-.5", "+1.5", "1.5e3", "007.50", "99999999999999999999.5")),
        *((word, math.nan) for word in ("1.2.3", "-", "+", ".", "-.", "1.-5", "1-2.5", "--1.5", "1.5-")),
    ],
)
@pytest.mark.parametrize("place", range(3))
def test_an_odd_word_among_decimals_is_read_alone(word, value, place):
    words, values = ["1.25", "-3.5"], [1.25, -3.5]
    words.insert(place, word)
    values.insert(place, value)
    np.testing.assert_array_equal(read(words), values)
