import io
import random
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

from tests.support.gltf import encoded
from viewer.model import ModelError
from viewer.resources.images import decode_image

KINDS = ["PNG", "JPEG", "WEBP", "DDS", "BMP", "GIF", "TGA"]
LIGHT_OVER_DARK = np.repeat([200, 40], 16 * 8 * 3).reshape(32, 8, 3)


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_gives_rgba_with_the_top_row_first(kind):
    pixels = decode_image(memoryview(encoded(LIGHT_OVER_DARK, kind)))
    assert (pixels.shape, pixels.dtype) == ((32, 8, 4), np.uint8)
    np.testing.assert_allclose(pixels[[0, -1], 0], [[200, 200, 200, 255], [40, 40, 40, 255]], atol=3)


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("PNG", "RGB", {}),
        ("PNG", "RGBA", {}),
        ("PNG", "RGB", {"transparency": (0, 0, 0)}),
        ("PNG", "LA", {}),
        ("JPEG", "RGB", {"progressive": True}),
        ("JPEG", "CMYK", {}),
    ],
)
@pytest.mark.parametrize("mapped_from", [1, 10**6])
def test_the_pixels_are_those_that_pillow_reads(kind, mode, options, mapped_from, monkeypatch):
    monkeypatch.setattr("viewer.resources.images._MAPPED_PIXELS", mapped_from)
    noise, file = np.random.default_rng(1).integers(0, 2, (9, 13, 4), np.uint8) * 200, io.BytesIO()
    Image.fromarray(noise).convert(mode).save(file, kind, **options)
    np.testing.assert_array_equal(decode_image(file.getvalue()), Image.open(file).convert("RGBA"))


def test_sixteen_bit_grey_is_scaled():
    file = io.BytesIO()
    Image.fromarray(np.array([[0x8000]], np.uint16)).save(file, "PNG")
    assert decode_image(file.getvalue()).tolist() == [[[128, 128, 128, 255]]]


def test_the_size_is_checked_before_decoding(monkeypatch):
    monkeypatch.setenv("RIGSCOPE_MAX_IMAGE_PIXELS", "255")
    with pytest.raises(ModelError, match="RIGSCOPE_MAX_IMAGE_PIXELS"):
        decode_image(encoded(LIGHT_OVER_DARK)[:50])


@pytest.mark.parametrize(
    ("data", "cause"), [(b"", "known kind"), (b"<html>" * 9, "known kind"), (b"\x89PNG\r\n", "damaged PNG")]
)
def test_a_bad_image_names_the_cause(data, cause):
    with pytest.raises(ModelError, match=cause):
        decode_image(data)


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_image_decodes_or_raises_a_model_error(kind, monkeypatch):
    monkeypatch.setenv("RIGSCOPE_MAX_IMAGE_PIXELS", "100000")
    whole, rng = encoded(LIGHT_OVER_DARK, kind), random.Random(1)
    for _ in range(60):
        at = int(len(whole) * rng.random() ** 3)
        with suppress(ModelError):
            data = rng.choice([whole[:at], whole[:at] + rng.randbytes(2) + whole[at + 2 :]])
            assert decode_image(data).shape[2] == 4
