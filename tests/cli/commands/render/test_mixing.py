import numpy as np
import pytest
from PIL import Image

from tests.support.gltf import triangle


@pytest.fixture
def draw(rigscope, gltf):
    def run(*words):
        assert rigscope("render", gltf(), "-o", "out.png", "--resolution", "48,48", *words).status == 0
        return np.asarray(Image.open("out.png")).astype(int)

    return run


def test_half_of_a_quarter_turn_and_half_of_a_half_turn(draw):
    mixed = draw("--clip", "Tip", "--time", "1", "--blend", "Hold=0.5")
    assert np.abs(mixed - draw("--clip", "Tip", "--time", "1.5")).mean() < 0.1
    assert np.abs(mixed - draw("--clip", "Tip", "--time", "1")).mean() > 1


def test_an_attached_model_is_drawn_and_framed(draw, tmp_path):
    prop = triangle()
    prop.json["nodes"][0]["translation"] = [5, 0, 0]

    def grey(pixels):
        return (pixels[..., 1] > 20).sum()

    assert grey(draw()) == 0 < grey(draw("--attach", f"Spine={prop.write(tmp_path / 'a=b.glb')}"))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--blend", "Hol=1"], "Hold"),
        (["--blend-from", "Spine"], "--blend CLIP"),
        (["--blend", "Hold=1", "--blend-from", "Spin"], "Spine"),
        (["--attach", "Spine=gone.glb"], "gone.glb"),
    ],
)
def test_a_wrong_name_is_explained(rigscope, gltf, words, cause):
    assert cause in rigscope("render", gltf(), "-o", "out.png", *words).error()


def test_an_attached_model_is_sought_in_the_search_paths(draw, tmp_path):
    (tmp_path / "props").mkdir()
    prop = triangle().write(tmp_path / "props" / "sword.glb")
    assert np.array_equal(
        draw("--attach", "Spine=sword.glb", "--search", prop.parent), draw("--attach", f"Spine={prop}")
    )
