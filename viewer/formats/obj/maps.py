"""MTL's separate images, packed into the channels that a material reads. All of it happens on first use."""

import numpy as np

from viewer.maths import Pixels
from viewer.maths.surfaces import unit
from viewer.model import Image, ModelError

_BUMP_HEIGHT = 4.0  # texels from black to white


def packed(base: Image | None, channels: dict[int, Image]) -> Image:
    """`base`, or white, with channels replaced by grey images. For alpha, an image's own is used if it has any."""

    def decode() -> Pixels:
        layers = {channel: _pixels(image) for channel, image in channels.items()}
        under = _pixels(base) if base else np.full((1, 1, 4), 255, np.uint8)
        height, width = np.max([pixels.shape[:2] for pixels in (under, *layers.values())], axis=0)
        result = _resized(under, height, width)
        for channel, pixels in layers.items():
            source = 3 if channel == 3 and pixels[..., 3].min() < 255 else 0
            result[..., channel] = _resized(pixels[..., source], height, width)
        return result

    sources = [*filter(None, [base]), *channels.values()]
    return Image(
        " + ".join(image.name for image in sources), decode, origin=sources[0].origin, original=sources[0].original
    )


def bump_as_normals(image: Image) -> Image:
    """Exporters put both kinds of map under `bump`: a grey one holds heights, and any other already holds normals."""

    def decode() -> Pixels:
        pixels = _pixels(image)
        if pixels[..., 2].mean() - pixels[..., 0].mean() > 32:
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


def _resized(pixels: Pixels, height: int, width: int) -> Pixels:
    rows, columns = np.arange(height) * pixels.shape[0] // height, np.arange(width) * pixels.shape[1] // width
    resized: Pixels = pixels.take(rows, axis=0).take(columns, axis=1)
    return resized
