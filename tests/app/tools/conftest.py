import pytest

from tests.app.driver import Panels


@pytest.fixture
def panels():
    with Panels() as driver:
        yield driver
