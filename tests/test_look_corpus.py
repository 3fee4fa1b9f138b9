"""Material swatches against three.js's pictures of the same files."""

import json

import numpy as np
from PIL import Image

from viewer.cli import main


def test_each_swatch_is_within_its_limit(corpus, tmp_path):
    folder, output, over = corpus / "look", tmp_path / "swatch.png", {}
    swatches = json.loads((folder / "swatches.json").read_text("utf-8"))
    for name, swatch in swatches.items():
        options = ["--camera", "0", "--resolution", "192,192", "--background", "000000", "-o", str(output)]
        assert not main(
            ["render", str(folder / f"{name}.glb"), "--environment", str(folder / swatch["environment"]), *options]
        )
        ours, theirs = (np.asarray(Image.open(path).convert("RGB")) for path in (output, folder / f"{name}.png"))
        error = np.abs(ours.astype(int) - theirs)[(ours | theirs).any(-1)].mean()  # in sRGB levels
        if error > swatch["limit"]:
            over[name] = error
    assert swatches
    assert over == {}
