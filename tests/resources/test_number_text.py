import numpy as np

from viewer.resources.number_text import parse_numbers


def test_no_number_is_cut_where_chunks_meet():
    numbers = np.random.default_rng(1).normal(size=20_000).tolist()
    assert parse_numbers("\r\n".join(map(repr, numbers)).encode(), "").tolist() == numbers


def test_exporters_spellings():
    assert np.array_equal(parse_numbers(b" 1,5\t-1.#IND00 +2E1\0", ""), [1.5, np.nan, 20], equal_nan=True)
