"""Shading, lighting, what a file offers to choose from, and what is remembered, in the real window."""

import numpy as np
import pytest

from tests.support.gltf import Gltf
from tests.support.window import Window, needs_display

pytestmark = needs_display

SQUARE = [[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, -1, 0], [1, 1, 0], [-1, 1, 0]]


def shop(folder):
    """A red square that has a green variant, a camera that slides along X in front of it, and 40 scenes."""
    gltf = Gltf()
    for colour in ([1, 0, 0, 1], [0, 1, 0, 1]):
        gltf.add("materials", pbrMetallicRoughness={"baseColorFactor": colour, "metallicFactor": 0})
    mapping = {"KHR_materials_variants": {"mappings": [{"material": 1, "variants": [0]}]}}
    gltf.json["extensions"] = {"KHR_materials_variants": {"variants": [{"name": "100% ##green"}]}}
    square = gltf.add("nodes", name="square", mesh=gltf.mesh(SQUARE, material=0, extensions=mapping))
    lens = gltf.add("cameras", type="perspective", perspective={"yfov": np.pi / 2, "znear": 0.1})
    camera = gltf.add("nodes", name="dolly", camera=lens, translation=[0, 0, 4])
    gltf.clip("slide", camera, "translation", [0, 1], [[0, 0, 4], [2, 0, 4]])
    for index in range(40):
        gltf.add("scenes", name=f"room {index}", nodes=[square] if index else [square, camera])
    gltf.write(folder / "shop.glb")
    return folder / "shop.glb"


def colour_at(window, across=0.45, down=0.45):
    return np.array(window.screenshot().getpixel(window.point("viewport", across, down))[:3])


@pytest.fixture
def window(tmp_path):
    with Window(tmp_path, shop(tmp_path)) as opened:
        opened.key("Right", "Home", "b")
        yield opened
        assert "Traceback" not in opened.output


def test_shading_variant_and_lighting_change_the_picture(window):
    lit = colour_at(window)
    window.choose("toolbar:lighting")
    window.click(window.point("slider:exposure", 0.2))
    window.key("Escape")
    assert colour_at(window)[0] < lit[0] - 40
    window.choose("toolbar:lighting")
    assert window.click("slider:exposure", button=3)["display"]["exposure"] == 0
    window.choose("menu:background", "background:white")
    assert colour_at(window, 0.5, 0.1).min() > 240

    orbit, (x, y) = window.state["orbit"], window.point("viewport")
    window.xdotool("keydown", "ctrl")
    state = window.drag((x, y), (x + 200, y))
    window.xdotool("keyup", "ctrl")
    assert (state["display"]["light_turn"], state["orbit"]) == (pytest.approx(80, abs=1), orbit)
    assert (colour_at(window) != lit).any()

    window.choose("toolbar:shading", "mode:base-color")
    assert colour_at(window) == pytest.approx([255, 0, 0], abs=2)
    window.choose("menu:View", "menu:variant", "variant:0")
    assert colour_at(window) == pytest.approx([0, 255, 0], abs=2)


def test_a_camera_is_followed_until_a_drag_and_scenes_are_searched(window):
    window.choose("toolbar:camera", "camera:0")
    _, top, _, bottom = window.rectangle("viewport")
    x, y = window.point("viewport")
    window.key("End")
    # Two units aside at four away, with a right angle of view, is a quarter of the height.
    window.choose("toolbar:shading", "mode:base-color")
    assert window.screenshot().getpixel((x - (bottom - top) / 4, y + 5))[:3] == pytest.approx((255, 0, 0), abs=2)
    assert window.screenshot().getpixel((x, y + 5))[0] < 128
    assert window.drag((x, y), (x + 30, y))["camera"] is None

    assert window.choose("menu:View", "menu:up", "up:+z")["up"] == "+z"
    window.choose("entries:filter")
    window.type("m 37")
    window.wait_for(lambda state: state["entry"] == "room 37")
    window.key("F5")
    state = window.wait_for(lambda state: state["idle"] and not state["loading"])
    assert (state["entry"], state["up"], "toolbar:camera" in state["rectangles"]) == ("room 37", "+z", False)
    assert window.choose("menu:View", "menu:up", "up:file")["up"] == "+y"


def test_a_panorama_lights_the_model_and_a_bad_one_changes_nothing(tmp_path):
    blue, bad = tmp_path / "blue sky.HDR", tmp_path / "bad.hdr"
    blue.write_bytes(b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n" + bytes([4, 4, 128, 129]) * 8)
    bad.write_text("no picture")
    with Window(tmp_path, shop(tmp_path), blue) as window:
        window.key("space")
        window.choose("toolbar:lighting", "menu:background", "background:environment")
        red, _, blueness = colour_at(window, 0.5, 0.1)
        assert blueness > red + 50
        window.choose("toolbar:lighting", "environment:open")
        window.wait_for(lambda state: state["typing"])
        window.key("ctrl+a")
        window.type(str(bad))
        state = window.wait_for(lambda state: state["banners"])
        assert "bad.hdr" in state["banners"][0]["text"]
        assert (state["environment"], state["file"]) == (blue.name, "shop.glb")
        window.choose("toolbar:lighting", "environment:studio")
        assert np.ptp(colour_at(window, 0.5, 0.1)) < 30


def test_the_next_window_is_as_the_last_was_left(tmp_path):
    (tmp_path / "settings.json").write_text("{ damaged")
    with Window(tmp_path, shop(tmp_path), size=(1180, 640), config=tmp_path) as window:
        assert "settings.damaged-1.json" in window.state["banners"][0]["text"]
        window.key("space", "v", "s")
        window.drag("splitter:left", (340, 300))
        assert window.quit() == 0
    with Window(tmp_path, size=None, config=tmp_path) as window:
        window.choose("menu:File", "menu:recent", "recent:0")
        state = window.wait_for(lambda state: state["file"] == "shop.glb")
        assert (state["size"], state["banners"], window.rectangle("skeleton")[2]) == ([1180, 640], [], 340)
        assert (state["display"]["mode"], state["display"]["shadow"]) == ("unlit", False)
