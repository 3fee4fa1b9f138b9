import numpy as np
import pytest
from PIL import Image


def test_the_picture_holds_every_copy_in_one_draw(rigscope, gltf):
    words = ["--count", 2, "--spacing", 5, "--view", "0,0", "--resolution", "128,64", "-o", "out.png"]
    result = rigscope("combine", gltf(), gltf("low.gltf"), "--distances", 1, *words)
    assert result.out.splitlines() == ["stage 0: 0", "stage 1: 2", "hidden: 0", "draws: 1"]
    with Image.open("out.png") as picture:
        covered = (np.asarray(picture)[..., 3] > 128).any(axis=0)
    assert (np.diff(covered.astype(int), prepend=0) == 1).sum() == 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "--distances takes a number for each stage"),
        (["--distances", "9,3"], "rising order"),
        (["--distances", "3,9", "--count", 10**10], "count"),
        (["--distances", "3,9"], "add -o FILE"),
    ],
)
def test_mistakes_are_named(rigscope, gltf, words, cause):
    assert cause in rigscope("combine", *[gltf()] * 3, *words).error()


def test_render_draws_the_level_asked_for(rigscope, corpus):
    head = corpus / "idtech/darkmod/models/lod"
    pictures = []
    for words in ([head / "head.md3"], [head / "head.md3", "--level", 2], [head / "head_2.md3"]):
        assert rigscope("render", *words, "--resolution", "64,64", "-o", "out.png").status == 0
        with Image.open("out.png") as picture:
            pictures.append(np.asarray(picture)[..., 3].tolist())
    assert pictures[0] != pictures[1] == pictures[2]


def test_render_refuses_a_level_that_is_not_there(rigscope, gltf):
    assert "detail level" in rigscope("render", gltf(), "--level", 1, "-o", "out.png").error()


def test_the_window_gets_the_borrowed_clips(rigscope, gltf, monkeypatch):
    given, clips = {}, gltf("clips.gltf")
    monkeypatch.setattr("viewer.app.run", lambda paths, **options: given.update(options) or 0)
    rigscope("combine", gltf(), "--clips-from", clips, "--own-translations")
    assert (given["clips_from"], given["own_translations"]) == ([clips], True)
