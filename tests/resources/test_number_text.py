import numpy as np
import pytest

from viewer.resources.number_text import parse_integers, parse_numbers


def test_no_number_is_cut_where_chunks_meet():
    numbers = np.random.default_rng(1).normal(size=20_000).tolist()
    assert parse_numbers("\r\n".join(map(repr, numbers)).encode(), "").tolist() == numbers


def test_exporters_spellings():
    assert np.array_equal(parse_numbers(b" 1,5\t-1.#IND00 +2E1\0", ""), [1.5, np.nan, 20], equal_nan=True)


def test_integers_are_exact():
    assert parse_integers(b" 9007199254740993\r\n-4 ").tolist() == [2**53 + 1, -4]
    assert parse_integers(b" \n").tolist() == []


@pytest.mark.parametrize("text", [b"1 2.5", b"1e3", b"1 - 2", b"1 -", b"9" * 20, b"-" + b"9" * 20])
def test_anything_else_is_not_integers(text):
    assert parse_integers(text) is None
