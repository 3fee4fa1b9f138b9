import numpy as np
from PIL import Image

from tests.support.banner import banner


def test_render_draws_weights_and_the_cap(rigscope, tmp_path):
    model, output = banner(tmp_path), tmp_path / "out.png"

    def render(words):
        return rigscope("render", model, "--output", output, "--resolution", "64,64", "--view", "0,0", *words.split())

    def red_pixels(words):
        assert render(words).status == 0
        red, green, _, _ = np.asarray(Image.open(output)).T
        return np.count_nonzero((red > 200) & (green < 80))

    assert red_pixels("--weights c") == 0 < red_pixels("--weights a") < red_pixels("--weights a --weights b")
    capped = "--clip lift --mode cap-distance --max-influences"
    assert red_pixels(f"{capped} 4") == 0 < red_pixels(f"{capped} 1")
    assert "elbow" in render("--weights elbow").err
    assert "--weights" in render("--mode weights").err
    assert "--max-influences" in render("--mode cap-distance").err
