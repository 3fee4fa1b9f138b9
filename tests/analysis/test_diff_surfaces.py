"""What a comparison says of textures and UVs."""

import numpy as np
import pytest

import viewer
from tests.support.scenes import UVS, square
from viewer import Image, Material, Texture


def painted(level=200, name="paint.png", slot="base_color", uvs=UVS, **sampling):
    """A `level` of None is a picture that was not found."""
    image = Image(name, None if level is None else np.full((2, 2, 4), level, np.uint8))
    return square(Material("coat", textures={slot: Texture(image, **sampling)}), uvs=[uvs]).model


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({}, {"name": "renamed.png"}, []),
        ({}, {"level": 201}, ["base_color texture has another picture"]),
        ({}, {"level": None}, ["base_color texture has another picture"]),
        ({"level": None}, {"level": None}, []),
        ({"level": None}, {"level": None, "name": "other.png"}, ["base_color texture has another picture"]),
        ({}, {"slot": "occlusion"}, ["base_color texture removed; occlusion texture added"]),
        ({}, {"offset": (0.5, 0.0)}, ["base_color texture's offset (0, 0), now (0.5, 0)"]),
        ({}, {"offset": (1e-5, 0.0)}, []),
        ({}, {"uvs": UVS * (0.5, 1)}, ["the UVs of 2 vertices changed"]),
    ],
)
def test_changes(old, new, expected):
    assert [change.detail for change in viewer.diff(painted(**old), painted(**new)).changes] == expected
