import sys

import pytest

from tests.support.absurd import PAST_A_LIMIT, REFUSED, SIZED, load_all

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    return load_all(tmp_path_factory.mktemp("absurd"))


@pytest.mark.parametrize("name", SIZED)
def test_a_count_is_not_believed_beyond_what_the_file_holds(outcomes, name):
    kind, said, _ = outcomes[name]
    assert kind == "ModelError" or (kind == "loaded" and said), said
    assert "memory" not in said


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_told_how_to_raise_it(outcomes, name):
    kind, said, _ = outcomes[name]
    assert kind == "ModelError", said
    assert f"RIGSCOPE_MAX_{PAST_A_LIMIT[name][1]}" in said


@pytest.mark.parametrize("name", REFUSED)
def test_what_grows_without_end_is_refused(outcomes, name):
    kind, said, _ = outcomes[name]
    assert kind == "ModelError", said
