import ctypes
import re

import numpy as np
import pytest

from tests.support.scenes import srgb
from viewer import Image, Texture
from viewer.gpu.device.context import gl_function, headless
from viewer.gpu.resources.mipmaps import shrink
from viewer.gpu.resources.textures import Textures
from viewer.model import Report
from viewer.model.material_parameters import TEXTURE_SLOTS
from viewer.resources.bundled import bundled

TEXTURE_2D, RED, UNSIGNED_BYTE = 0x0DE1, 0x1903, 0x1401
NOISE = np.random.default_rng(1).integers(0, 256, (6, 10, 4), np.uint8)  # its second level has rows of odd length


@pytest.fixture
def textures():
    with headless as ctx:
        made = Textures(ctx, Report())
        yield made
        made.release()
        assert ctx.error == "GL_NO_ERROR"


@pytest.mark.parametrize("mipmaps", [True, False])
@pytest.mark.parametrize(
    ("slots", "stored", "swizzle"),
    [
        (["occlusion"], [0], "R111"),
        (["specular"], [3], "111R"),
        (["metallic_roughness"], [1, 2], "1RG1"),
        (["occlusion", "thickness"], [0, 1], "RG11"),
        (["occlusion", "metallic_roughness"], [0, 1, 2, 3], "RGBA"),
    ],
)
def test_an_image_goes_up_once_with_the_channels_that_are_read(textures, slots, stored, swizzle, mipmaps):
    texture = Texture(Image("data", NOISE), mipmaps=mipmaps)
    textures.upload((slot, texture) for slot in slots)
    (uploaded,) = {textures.get(slot, texture) for slot in slots}
    assert uploaded.swizzle == swizzle
    assert uploaded.read() == NOISE[..., stored].tobytes()


def test_a_narrow_texture_has_mipmaps(textures):
    texture = Texture(Image("data", NOISE))
    textures.upload([("thickness", texture)])
    uploaded, level = textures.get("thickness", texture), np.zeros((3, 5), np.uint8)
    uploaded.read()  # which binds it, and packs rows tightly; moderngl reads only the levels that it made
    read = gl_function(uploaded.ctx, "glGetTexImage", *[ctypes.c_int] * 4, ctypes.c_void_p)
    read(TEXTURE_2D, 1, RED, UNSIGNED_BYTE, level.ctypes.data)
    np.testing.assert_allclose(level, NOISE[..., 1].reshape(3, 2, 5, 2).mean(axis=(1, 3)), atol=1)


def test_a_later_use_gets_the_channels_that_an_earlier_one_left_out(textures):
    texture = Texture(Image("data", NOISE))
    textures.upload([("occlusion", texture)])
    textures.upload([("thickness", texture)])
    assert textures.get("thickness", texture).read() == NOISE[..., 1].tobytes()


def test_shaders_read_only_the_channels_that_a_slot_declares():
    source = "".join(path.read_text(encoding="utf-8") for path in bundled("shaders").rglob("*.*"))
    for slot in TEXTURE_SLOTS.values():
        if len(slot.channels) <= 2:
            read = re.findall(rf"\b(?:{slot.name.upper()}_TEXEL|texture\w*\({slot.name}_map.*\))\.(\w+)", source)
            assert set("".join(read)) == set(slot.channels), slot.name


def test_halving_in_strips_averages_light(monkeypatch):
    monkeypatch.setattr("viewer.gpu.resources.mipmaps._STRIP_PIXELS", 20)
    levels = NOISE[..., :3] / 255
    light = np.where(levels <= 0.04045, levels / 12.92, ((levels + 0.055) / 1.055) ** 2.4)
    (half,) = shrink(NOISE, [(5, 3)], srgb=True)
    np.testing.assert_allclose(half[..., :3], srgb(light.reshape(3, 2, 5, 2, 3).mean(axis=(1, 3))), atol=1)
