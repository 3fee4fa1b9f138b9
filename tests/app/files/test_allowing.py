"""Allowing a folder outside a model's own, in the real window."""

import json

import pytest

from tests.app.files.test_finding import settled
from tests.loading.test_outside_files import GREEN, gltf
from tests.support.gltf import triangle
from tests.support.quake import write
from tests.support.window import Window, needs_display

pytestmark = needs_display


@pytest.fixture
def model(tmp_path):
    return write(tmp_path / "download", gltf("../private/photo.png") | {"../private/photo.png": GREEN})


@pytest.mark.parametrize("clicks", [["banner:0:allow"], ["tab:findings", "finding:file-outside:allow:0"]])
def test_one_click_allows_a_folder_for_good(tmp_path, model, clicks):
    with Window(tmp_path, model, config=tmp_path) as window:
        settled(window, lambda state: state["file"] and "file-outside" in state["findings"])
        window.choose(*clicks)
        assert settled(window, lambda state: "file-outside" not in state["findings"])["banners"] == []
        assert window.quit() == 0
    assert json.loads((tmp_path / "settings.json").read_text())["files"]["search_paths"] == [str(tmp_path / "private")]


def test_a_model_that_could_not_open_does_after_the_click(tmp_path):
    files = {"m.gltf": triangle().text("../data/m.bin"), "../data/m.bin": bytes(36)}
    with Window(tmp_path, write(tmp_path / "download", files)) as window:
        window.choose("banner:0:allow")
        assert settled(window, lambda state: state["file"])["file"] == "m.gltf"


def test_a_folder_that_was_opened_may_be_read(tmp_path, model):
    with Window(tmp_path, model.parent, tmp_path / "private") as window:
        window.wait_for(lambda state: state["typing"], "the grid's search field")
        window.type(model.stem)
        state = settled(window, lambda state: state["file"])
        assert (state["banners"], state["search_paths"]) == ([], [])
