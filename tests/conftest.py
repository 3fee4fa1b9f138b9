import os
from pathlib import Path

import pytest


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More than there are cores, since the window's tests spend much of their time waiting."""
    return min((os.cpu_count() or 1) + 1, 8)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "corpus" in item.fixturenames:
            item.add_marker("corpus")


@pytest.fixture(scope="session", autouse=True)
def private_settings(tmp_path_factory):
    """No test, nor any process it starts, sees the user's own settings, cache or games."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RIGSCOPE_CONFIG_DIR", str(tmp_path_factory.mktemp("config")))
        patch.setenv("RIGSCOPE_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        for variable in ("NWN_ROOT", "NWN_HOME"):
            patch.setenv(variable, str(tmp_path_factory.mktemp("no-game")))
        yield


@pytest.fixture(scope="session")
def corpus():
    """The folder of sample models that RIGSCOPE_CORPUS names."""
    folder = os.environ.get("RIGSCOPE_CORPUS")
    if not folder:
        pytest.skip("RIGSCOPE_CORPUS is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def renderer():
    """96 pixels square and without anti-aliasing, so that a pixel's value can be worked out."""
    from viewer.gpu import Renderer

    with Renderer(size=(96, 96), samples=1) as shared:
        yield shared
