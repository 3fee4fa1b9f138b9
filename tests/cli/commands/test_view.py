from pathlib import Path

import pytest
from PIL import Image

from viewer import app


@pytest.fixture
def no_window(monkeypatch):
    def refuse(*paths, **options):
        raise app.NoDisplayError("there is no display")

    monkeypatch.setattr(app, "run", refuse)


def test_the_window_gets_the_arguments(rigscope, gltf, monkeypatch):
    calls = []
    monkeypatch.setattr(app, "run", lambda paths, **options: calls.append((paths, options)) or 0)
    first, second = gltf("a.gltf"), gltf("b.gltf")
    assert rigscope(first, "--entry", "x", second, "--search", ".", "--clips-from", first) == (0, "", "")
    options = {"entry": "x", "search_paths": [Path()], "parts": [], "clips_from": [first], "own_translations": False}
    assert calls == [([first, second], options | {"many": None, "encoding": None, "bone_map": None})]


def test_without_a_display_the_sample_is_described_and_drawn(rigscope, no_window):
    result = rigscope()
    assert result.status == 0
    assert "no display" in result.err
    assert all(part in result.out for part in ("sample.glb", "Clips", "Bones", "└─ ", "sample-preview.png"))
    with Image.open("sample-preview.png") as picture:
        assert len(picture.getcolors(1 << 24)) > 1000


def test_a_folder_goes_on_past_a_bad_file(rigscope, gltf, no_window):
    gltf("one/a.gltf").write_text("{")
    gltf("one/b.gltf")
    result = rigscope("one", gltf("two/b.gltf"))
    assert result.status == 1
    assert "a.gltf" in result.err
    assert {path.name for path in Path().glob("*.png")} == {"b-preview.png", "b-2-preview.png"}


def test_an_empty_folder(rigscope, no_window):
    assert "no models" in rigscope(".").error()


def test_an_unwritable_preview_costs_only_itself(rigscope, gltf, no_window):
    Path("rig-preview.png").mkdir()
    result = rigscope(gltf())
    assert result.status == 0
    assert "no preview: cannot write" in result.err


def test_without_opengl_the_summary_and_tree_still_print(spawn, finish, gltf, no_driver):
    result = finish(spawn(gltf(), **no_driver))
    assert result.status == 0
    assert "3 bones" in result.out
    assert "├─ Spine" in result.out
    assert "no preview: no OpenGL" in result.err
