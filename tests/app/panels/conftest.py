import pytest

from tests.app.panels.driver import Panels


@pytest.fixture
def panels():
    with Panels() as driver:
        yield driver
