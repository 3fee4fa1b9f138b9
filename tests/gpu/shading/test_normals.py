"""Where deforming a surface leaves its normals, read back from the `normals` mode."""

import numpy as np
import pytest

from tests.support.scenes import FRONT, NORMALS, middle, square
from viewer import Image, Look, Material, MorphTarget, Texture


def assert_normal(renderer, instance, direction):
    shown = middle(renderer.render(instance, FRONT, look=Look("normals")))[:3] / 127.5 - 1
    np.testing.assert_allclose(shown, direction / np.linalg.norm(direction), atol=0.015)


@pytest.mark.parametrize("scale", [(2, 1, 0.5), (-1, 0.5, 2)])
def test_a_scale_divides_a_normal(renderer, scale):
    leaning = np.array([0.48, 0.6, 0.64])
    assert_normal(renderer, square(normals=np.tile(leaning, (4, 1)), node={"scale": scale}), leaning / scale)


def test_a_morph_turns_a_normal_by_its_weight(renderer):
    lean = MorphTarget(normals=np.tile((1.0, 0.0, 0.0), (4, 1)))
    assert_normal(renderer, square(normals=NORMALS, morphs=[lean], node={"weights": [0.5]}), np.array([0.5, 0, 1]))


@pytest.mark.parametrize("handedness", [1, -1])
@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1), (1, -1, 1)])
def test_a_mirror_image_has_mirrored_bumps(renderer, scale, handedness):
    texel = np.array([189, 204, 209, 255], np.uint8)
    material = Material(textures={"normal": Texture(Image("bumps", texel.reshape(1, 1, 4)))})
    tangents = np.tile((1.0, 0.0, 0.0, handedness), (4, 1))
    instance = square(material, normals=NORMALS, tangents=tangents, node={"scale": scale})
    shown = middle(renderer.render(instance, FRONT))
    bump = (texel[:3] / 127.5 - 1) * (1, handedness, 1) * scale
    np.testing.assert_allclose(shown, middle(renderer.render(square(normals=np.tile(bump, (4, 1))), FRONT)), atol=1)
