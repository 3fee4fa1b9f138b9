import numpy as np
import pytest
from PIL import Image

from tests.support.strider import write_strider


@pytest.fixture
def render(rigscope, tmp_path):
    model = write_strider(tmp_path)
    return lambda *words: rigscope("render", model, "-o", "out.png", "--resolution", "96,64", "--time", 0.5, *words)


@pytest.mark.parametrize("words", [("--trail", "Foot"), ("--onion", 2), ("--root-path",)])
def test_each_overlay_shows_and_playing_in_place_changes_it(render, words):
    pictures = []
    for given in ((), words, (*words, "--in-place")):
        assert render("--grid", *given).status == 0
        with Image.open("out.png") as picture:
            pictures.append(np.asarray(picture))
    assert (pictures[0] != pictures[1]).any()
    assert (pictures[1] != pictures[2]).any()


def test_mistakes_are_named(render):
    assert "Foot" in render("--trail", "Fot").error()
    assert "whole number" in render("--onion", "0").err
