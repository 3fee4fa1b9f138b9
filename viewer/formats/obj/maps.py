"""MTL's bump maps, turned into normal maps on first use."""

import numpy as np

from viewer.maths import Pixels
from viewer.maths.normal_maps import as_xyz
from viewer.maths.surfaces import unit
from viewer.model import Image, ModelError

_BUMP_HEIGHT = 4.0  # texels from black to white


def bump_as_normals(image: Image) -> Image:
    """Exporters put both kinds of map under `bump`: a grey one holds heights, and any other already holds normals."""

    def decode() -> Pixels:
        stored = _pixels(image)
        pixels = as_xyz(stored)
        if pixels is not stored or pixels[..., 2].mean() - pixels[..., 0].mean() > 32:
            return pixels
        heights = pixels[..., 0] * np.float32(_BUMP_HEIGHT / 255)
        down, right = ((np.roll(heights, -1, axis) - np.roll(heights, 1, axis)) / 2 for axis in (0, 1))
        normals = unit(np.stack([-right, down, np.ones_like(right)], axis=2).reshape(-1, 3))
        result = np.full_like(pixels, 255)
        result[..., :3] = np.rint(normals * 127.5 + 127.5).reshape(*heights.shape, 3)
        return result

    return Image(image.name, decode, origin=image.origin, original=image.original) if image.origin else image


def _pixels(image: Image) -> Pixels:
    pixels = image.pixels()
    image.forget()
    if pixels is None:
        raise ModelError(f"{image.name!r} is not a picture that can be read")
    return pixels
