"""Environment maps, each as the sphere map that a material's "shine" slot takes."""

from collections.abc import Sequence

import numpy as np

from viewer.formats.contract import Request
from viewer.formats.nwn import textures
from viewer.maths import Floats, Pixels
from viewer.model import Image, Report, Texture

_DEFAULT = "chrome1"  # what the game mirrors where no area names a map
_SIZE = 128  # of the sphere maps that are made here

# A cube map's faces in OpenGL's order: the directions of each one's centre, its right and its top.
_FACES = np.array([
    [(1, 0, 0), (0, 0, -1), (0, -1, 0)],
    [(-1, 0, 0), (0, 0, 1), (0, -1, 0)],
    [(0, 1, 0), (1, 0, 0), (0, 0, 1)],
    [(0, -1, 0), (1, 0, 0), (0, 0, -1)],
    [(0, 0, 1), (1, 0, 0), (0, -1, 0)],
    [(0, 0, -1), (-1, 0, 0), (0, -1, 0)],
])  # fmt: skip


class EnvironmentMaps:
    """One for each load, so that materials share their maps."""

    def __init__(self, request: Request, finder: textures.TextureFinder) -> None:
        self._finder, self._report = finder, request.builder.report
        self._maps: dict[str, Texture] = {}

    def sphere_map(self, name: str, asked_by: str) -> Texture:
        """A map that is missing or unreadable is a warning, and a grey sky stands in."""
        name = _DEFAULT if name.lower() == "default" else name
        if name.lower() not in self._maps:
            files = [f"{name}{face}" for face in range(len(_FACES))] if self._finder.txi(name).cube else [name]
            images = [self._finder.texture(file, asked_by, textures.as_opaque).image for file in files]
            origin = images[0].origin if all(image.origin for image in images) else "a stand-in"
            image = Image(name, _sphere_map(images, self._report), origin=origin)
            self._maps[name.lower()] = Texture(image, wrap=("clamp", "clamp"))
        return self._maps[name.lower()]


def _sphere_map(images: Sequence[Image], report: Report) -> Pixels:
    faces = [pixels for image in images if (pixels := image.pixels(report)) is not None]
    if len(faces) < len(images):
        return _grey_sky()
    return faces[0] if len(faces) == 1 else _from_cube(faces)


def _reflections() -> Floats:
    """For each texel, where a ray that travels along +Y leaves a mirror ball. Z is up, as in the game."""
    steps = (np.arange(_SIZE) + 0.5) * 2 / _SIZE - 1
    right, up = np.meshgrid(steps, -steps)
    facing = np.sqrt(np.maximum(1 - right**2 - up**2, 0))
    return np.stack([2 * facing * right, 1 - 2 * facing**2, 2 * facing * up], axis=-1)


def _from_cube(faces: Sequence[Pixels]) -> Pixels:
    rays = _reflections()
    nearest = (rays @ _FACES[:, 0].T).argmax(axis=-1)
    pixels = np.empty((_SIZE, _SIZE, 4), np.uint8)
    for index, (face, axes) in enumerate(zip(faces, _FACES, strict=True)):
        depth, right, up = axes @ rays[nearest == index].T
        height, width = face.shape[:2]
        rows = ((1 - up / depth) / 2 * height).astype(int).clip(0, height - 1)
        columns = ((1 + right / depth) / 2 * width).astype(int).clip(0, width - 1)
        pixels[nearest == index] = face[rows, columns]
    return pixels


def _grey_sky() -> Pixels:
    """Bright above the horizon and dark below it, which is what makes a surface read as metal."""
    levels = np.interp(_reflections()[..., 2], (-1, -0.3, 0.15, 0.5, 1), (105, 60, 170, 235, 175))
    return textures.as_opaque(np.repeat(levels[..., None], 4, axis=-1).astype(np.uint8))
