"""The words arrive as cmd.exe and PowerShell pass them: with their wildcards."""

import sys
from pathlib import Path

import pytest

import viewer.app


@pytest.fixture
def opened(rigscope, monkeypatch):
    """What the window would be asked to open."""

    def run(*words):
        asked = {}
        monkeypatch.setattr(viewer.app, "run", lambda paths, **options: asked.update(options, paths=paths) or 0)
        assert rigscope(*words).status == 0
        return asked

    return run


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["*.gltf"], ["-c.gltf", "a.gltf", "b.gltf"]),
        (["?.gltf"], ["a.gltf", "b.gltf"]),
        (["b.gltf", "old [2]/*"], ["b.gltf", "old [2]/d.gltf"]),
        (["**/d.*"], ["old [2]/d.gltf"]),
    ],
)
def test_a_pattern_opens_its_matches_in_order(opened, gltf, words, expected):
    for name in ("b.gltf", "a.gltf", "-c.gltf", "._a.gltf", "old [2]/d.gltf"):
        gltf(name)
    assert list(opened(*words)["paths"]) == [Path(name) for name in expected]


def test_a_pattern_may_give_several_operands(rigscope, gltf):
    gltf("v1.gltf"), gltf("v2.gltf")
    result = rigscope("diff", "v*.gltf")
    assert (result.status, "No differences" in result.out) == (0, True)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such name")
def test_a_file_named_with_wildcards_is_that_file(opened, gltf):
    gltf("a*.gltf"), gltf("ab.gltf")
    assert list(opened("a*.gltf")["paths"]) == [Path("a*.gltf")]


def test_a_pattern_without_matches_is_named_in_the_error(rigscope):
    assert "*.fbx" in rigscope("tree", "*.fbx").error()


@pytest.mark.parametrize("words", [["--clips-from", "clips/*"], ["--clips-from=clips/*"]])
def test_a_repeatable_path_option_takes_every_match(opened, gltf, words):
    gltf("clips/run.gltf"), gltf("clips/walk.gltf")
    assert list(opened(gltf(), *words)["clips_from"]) == [Path("clips/run.gltf"), Path("clips/walk.gltf")]


def test_a_name_is_no_pattern(opened, gltf):
    assert opened(gltf(), "--entry", "*")["entry"] == "*"


def test_an_output_is_no_pattern(rigscope, gltf):
    Path("mine.glb").write_bytes(b"mine")
    rigscope("export", gltf(), "-o", "*.glb")
    assert Path("mine.glb").read_bytes() == b"mine"
