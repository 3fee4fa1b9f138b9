"""The options that choose what a picture shows."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.support.gltf import Gltf
from viewer.gpu.look import MODES
from viewer.gpu.overlays import BACKGROUNDS

SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, -1, 0), (1, 1, 0), (-1, 1, 0)])


@pytest.fixture
def poster(tmp_path):
    """A grey square two units wide that faces +Z, with a red variant and a morph that moves it right by 1."""
    gltf = Gltf()
    for colour in ([0.2, 0.2, 0.2, 1], [0.5, 0, 0, 1]):
        gltf.add("materials", pbrMetallicRoughness={"baseColorFactor": colour, "metallicFactor": 0})
    mapping = {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}}
    mesh = gltf.mesh(SQUARE, material=0, targets=[{"POSITION": gltf.accessor([(1, 0, 0)] * 6)}], extensions=mapping)
    gltf.json["meshes"][mesh]["extras"] = {"targetNames": ["slide"]}
    gltf.add("cameras", name="Plan", type="orthographic", orthographic={"xmag": 2, "ymag": 2, "znear": 0, "zfar": 9})
    gltf.add("cameras", name="Wide", type="perspective", perspective={"yfov": np.pi / 2, "znear": 0.1})
    gltf.add("nodes", name="poster", mesh=mesh)
    gltf.add("nodes", name="flat", camera=0, translation=[0, 0, 4])
    gltf.add("nodes", name="deep", camera=1, translation=[0, 0, 4])
    gltf.add("nodes", name="lamp", translation=[0, 0, 1], extensions={"KHR_lights_punctual": {"light": 0}})
    gltf.add("scenes", name="Shown", nodes=[0, 1, 2, 3])
    gltf.add("scenes", name="Bare", nodes=[0])
    gltf.json["extensions"] = {
        "KHR_materials_variants": {"variants": [{"name": "Crimson"}]},
        "KHR_lights_punctual": {"lights": [{"name": "Bulb", "type": "point", "intensity": 3, "color": [0, 1, 0]}]},
    }
    return gltf.write(tmp_path / "poster.glb")


@pytest.fixture
def render(rigscope, poster):
    return lambda *words: rigscope("render", poster, "-o", "out.png", "--resolution", "64,64", *words)


@pytest.fixture
def picture(render):
    def run(*words):
        assert render(*words) == (0, "", "")
        with Image.open("out.png") as image:
            return np.asarray(image).astype(int)

    return run


def box(pixels):
    rows, columns = np.nonzero(pixels[..., 3] > 127)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


@pytest.mark.parametrize(("names", "edges"), [("flat Plan 0", (16, 16, 48, 48)), ("deep Wide 1", (24, 24, 40, 40))])
def test_a_camera_by_node_lens_or_number(picture, names, edges):
    for name in names.split():
        assert box(picture("--camera", name)) == edges


def test_a_morph_is_held(picture):
    assert box(picture("--camera", "flat", "--morph", "slide=-0.5")) == (8, 16, 40, 48)


def test_a_variant(picture):
    red, green, _, _ = picture("--variant", "Crimson", "--no-scene-lights")[32, 32]
    assert red > 2 * green


def test_view_and_up_axis(picture):
    left, top, right, bottom = box(picture("--view", "-60,0"))
    assert right - left < 0.7 * (bottom - top)
    # The square is one-sided, and faces +Z.
    assert box(picture("--up", "z", "--view", "0,90")) == box(picture("--view", "0,0"))
    assert not picture("--up", "-z", "--view", "0,90")[..., 3].any()


def test_lights(picture):
    plain = picture("--no-scene-lights")[32, 32]
    red, green, _, _ = picture()[32, 32]
    assert green - red > plain[1] - plain[0] + 10
    assert picture("--no-scene-lights", "--exposure", "-1")[32, 32, 0] < plain[0] - 10
    assert picture("--no-scene-lights", "--light-turn", "180")[32, 32, 0] < plain[0]


def test_a_mode(picture):
    np.testing.assert_allclose(picture("--mode", "base-color")[32, 32], (124, 124, 124, 255), atol=1)  # 0.2 in sRGB


def test_an_environment_lights_the_model_and_can_be_its_background(picture, render):
    Path("blue.hdr").write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + bytes([0, 0, 128, 129]) * 8)
    pixels = picture("--environment", "blue.hdr", "--background", "environment", "--no-scene-lights")
    for red, _, blue, alpha in (pixels[0, 0], pixels[32, 32]):
        assert (blue > red + 30, alpha) == (True, 255)
    Path("blue.hdr").write_text("not a picture")
    assert "blue.hdr" in render("--environment", "blue.hdr").error()


def test_backgrounds(picture, render):
    for colour in ("#336699", "336699"):
        np.testing.assert_allclose(picture("--background", colour)[0, 0], (0x33, 0x66, 0x99, 255), atol=1)
    corners = {tuple(picture("--background", name)[0, 0]) for name in BACKGROUNDS}
    assert len(corners) == len(BACKGROUNDS)
    assert "cannot be transparent" in render("--background", "transparent", "-o", "out.jpg").error()


@pytest.mark.parametrize("option", ["--grid", "--shadow", "--bones"])
def test_overlays_add_to_the_picture(picture, option):
    assert picture(option)[..., 3].sum() > picture()[..., 3].sum()


@pytest.mark.parametrize(
    ("option", "typo", "nearest", "status"),
    [
        ("--camera", "wid", "Wide", 1),
        ("--variant", "crimsn", "Crimson", 1),
        ("--morph", "slid=1", "slide", 1),
        ("--mode", "wire", "wireframe", 2),
        ("--background", "transparant", "transparent", 2),
    ],
)
def test_unknown_names_give_the_nearest(render, option, typo, nearest, status):
    result = render(option, typo)
    assert (result.status, Path("out.png").exists()) == (status, False)
    assert f"nearest: {nearest!r}" in result.err


@pytest.mark.parametrize(
    "words", ["--view 30", "--view 0,91", "--view 0,0 --camera 0", "--up w", "--morph slide", "--exposure 1e9"]
)
def test_usage_errors(render, words):
    result = render(*words.split())
    assert result.status == 2
    assert words.split()[0] in result.err.splitlines()[-1]


def test_help_names_every_mode_and_background(rigscope, monkeypatch):
    monkeypatch.setenv("COLUMNS", "500")
    words = rigscope("render", "--help").out.replace(",", " ").split()
    assert {*MODES, *BACKGROUNDS} <= set(words)


def test_report_lists_what_can_be_chosen(rigscope, poster):
    lines = {" ".join(line.split()) for line in rigscope("report", poster).out.splitlines()}
    assert lines >= {
        "1 Bare",
        "0 flat / Plan orthographic, 4 high",
        "1 deep / Wide perspective, 90 degrees high",
        "lamp / Bulb point 3 cd color 0 1 0",
        "0 Crimson",
        "base color 0.5 0 0 1, metallic 0, roughness 1",
    }
    report = json.loads(rigscope("report", poster, "--json").out)
    assert (report["entries"], report["variants"]) == (["Shown", "Bare"], ["Crimson"])
    assert [camera["fov"] for camera in report["cameras"]] == [None, pytest.approx(90)]
    assert (report["lights"][0]["color"], report["materials"][0]["ior"]) == ([0, 1, 0], 1.5)
