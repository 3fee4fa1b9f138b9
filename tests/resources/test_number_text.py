import numpy as np
import pytest

from viewer import ModelError
from viewer.resources.number_text import finite_or, parse_integers, parse_numbers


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


def test_a_long_run_of_decimals_is_read_to_the_last_bit():
    random = np.random.default_rng(0)
    words = [f"{value:.{random.integers(10)}f}" for value in random.normal(size=2000) * 1000]
    words += ["-0.000", "+1.5", "7.", "-0"]
    assert parse_numbers(" ".join(words).encode(), "here").tobytes() == np.array(list(map(float, words))).tobytes()


@pytest.mark.parametrize("odd", [".5", "-.5", "1e-3", "0.12345678901234567", "0." + "0" * 25 + "1", "9" * 30 + ".0"])
def test_other_numbers_among_plain_decimals_are_read(odd):
    assert parse_numbers(b"1.25 " * 1000 + odd.encode(), "here").tolist() == [1.25] * 1000 + [float(odd)]


@pytest.mark.parametrize("odd", ["1.2.3", "1.2.3 4", "4 1.2.3", ".", "-.", ".-5", "5.-3", "5-3 .", "1.5-", "--1.0"])
def test_a_bad_word_among_plain_decimals_is_refused(odd):
    with pytest.raises(ModelError, match="expected a number"):
        parse_numbers(b"1.25 " * 1000 + odd.encode() + b" 2.5", "here")


@pytest.mark.parametrize(("word", "value"), [(" -2.5e1", -25), ("", 7), ("one", 7), ("nan", 7), ("1e999", 7)])
def test_a_word_that_is_no_finite_number_gives_the_default(word, value):
    assert finite_or(word, 7) == value
