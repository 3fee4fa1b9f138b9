from pathlib import Path

import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def render(rigscope, gltf):
    def run(*words, output="out.png", model=None):
        return rigscope("render", model or gltf(), "-o", output, "--resolution", "96,64", *words)

    return run


def pixels(path="out.png"):
    with Image.open(path) as picture:
        return np.asarray(picture.convert("RGBA")).astype(int)


def points_up(path="out.png"):
    red, green, _, alpha = pixels(path).transpose(2, 0, 1)
    widths = ((red > 150) & (green < 100) & (alpha > 128)).sum(axis=1)
    top, bottom = np.array_split(widths[widths > 0], 2)
    assert len(bottom) > 10
    return top.sum() < bottom.sum()


@pytest.mark.parametrize(
    ("name", "kind", "corner_alpha"), [("a é.png", "PNG", 0), ("a.JPG", "JPEG", 255), ("a.webp", "WEBP", 0)]
)
def test_formats(render, name, kind, corner_alpha):
    assert render(output=name).status == 0
    with Image.open(name) as picture:
        assert (picture.format, picture.size) == (kind, (96, 64))
    assert pixels(name)[0, 0, 3] == corner_alpha
    assert points_up(name)


@pytest.mark.parametrize("words", [["--time", "2"], ["--frame", "20"], ["--clip", "Hold"], ["--clip", "1"]])
def test_the_pose_follows_clip_and_time(render, words):
    assert render(*words) == (0, "", "")
    assert not points_up()


def test_a_frame_is_a_time(render):
    render("--frame", "10", output="frame.png")
    render("--time", "1", output="time.png")
    np.testing.assert_array_equal(pixels("frame.png"), pixels("time.png"))


def test_a_time_past_the_end_draws_the_end_and_says_so(render):
    result = render("--time", "4.1")
    assert result.status == 0
    assert "lasts 2.000 s" in result.err
    assert not points_up()


def test_a_file_with_no_mesh_shows_its_bones(render, skeleton):
    model = skeleton([{"name": "a", "children": [1]}, {"name": "b", "translation": [0, 1, 0]}])
    assert render(model=model).status == 0
    rows = (pixels()[..., 3] > 0).any(axis=1)
    assert 20 < rows.sum() < 64


def test_a_missing_texture_is_mentioned(render, textured):
    result = render(model=textured)
    assert result.status == 0
    assert "texture-missing" in result.err


def test_an_unknown_clip_gives_the_nearest(render):
    assert "nearest: 'Hold'" in render("--clip", "hodl").error()
    assert "from 0 to 1" in render("--clip", "2").error()
    assert not Path("out.png").exists()


def test_unwritable_output(render):
    assert "folder does not exist" in render(output="nowhere/out.png").error()
    Path("taken.png").mkdir()
    assert "cannot write taken.png" in render(output="taken.png").error()


def test_a_picture_too_large_leaves_the_old_one(render):
    Path("out.png").write_text("old")
    assert "at most" in render("--resolution", "1000000,8").error()
    assert Path("out.png").read_text() == "old"


@pytest.mark.parametrize(
    "words",
    [
        ["--resolution", "0,10"],
        ["--resolution", "10"],
        ["--time", "nan"],
        ["--time", "1", "--frame", "1"],
        ["-o", "out.txt"],
        ["--search", "nowhere"],
    ],
)
def test_usage_errors(render, words):
    result = render(*words)
    assert result.status == 2
    assert words[0] in result.err.splitlines()[-1]


def test_no_driver(spawn, finish, gltf, no_driver):
    assert "libegl1" in finish(spawn("render", gltf(), "-o", "out.png", **no_driver)).error()
