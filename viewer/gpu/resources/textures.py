"""A model's images as GL textures."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence

import moderngl
import numpy as np

from viewer.gpu.device.context import is_software
from viewer.gpu.resources.mipmaps import free_texture, make_texture, shrink
from viewer.gpu.software.tuning import TRILINEAR_SLOTS
from viewer.maths import Pixels, normal_maps
from viewer.model import Image, Report, Texture
from viewer.model.dyes import DyedImage
from viewer.model.material_parameters import TEXTURE_SLOTS
from viewer.model.materials import Slot

_DECODED_AHEAD = 2  # images in memory at once, however many the model has
_DYEINGS_KEPT = 16  # of each texture: more than a part binds at once, and enough for a small crowd


def _as_decoded(images: Sequence[Image]) -> Iterator[Image]:
    """Each image once it is decoded, while other threads get on with the next."""
    if len(images) < 2:
        yield from images
        return
    from concurrent.futures import ThreadPoolExecutor

    def decode(image: Image) -> Image:
        image.pixels()
        return image

    with ThreadPoolExecutor(max_workers=_DECODED_AHEAD) as pool:
        pending = deque(pool.submit(decode, image) for image in images[:_DECODED_AHEAD])
        for image in images[_DECODED_AHEAD:]:
            yield pending.popleft().result()
            pending.append(pool.submit(decode, image))
        yield from (future.result() for future in pending)


def _stored_channels(slots: Iterable[Slot]) -> str:
    """The channels that a texture needs to serve these slots. Drivers pad three to four, and sRGB needs all four."""
    read = {channel for slot in slots for channel in TEXTURE_SLOTS[slot].channels}
    return "".join(channel for channel in "rgba" if channel in read or len(read) > 2)


class Textures:
    """Each image goes up once for each way in which it is sampled."""

    def __init__(self, ctx: moderngl.Context, report: Report) -> None:
        self._ctx = ctx
        self.report = report
        self._uploaded: dict[tuple[object, ...], moderngl.Texture] = {}
        self._by_use: dict[tuple[Slot, Texture], moderngl.Texture] = {}
        # By the texture in its default colours, then by the choices, least recently used first.
        self._dyeings: dict[int, dict[tuple[int, ...], moderngl.Texture]] = {}

    def upload(self, uses: Iterable[tuple[Slot, Texture]]) -> None:
        """An image at a time, each giving up its pixels before the next takes the driver's memory."""
        by_image: dict[Image, list[tuple[Slot, Texture]]] = {}
        for slot, texture in uses:
            if (slot, texture) not in self._by_use:
                by_image.setdefault(texture.image, []).append((slot, texture))
        channels = {image: _stored_channels(slot for slot, _ in its_uses) for image, its_uses in by_image.items()}
        # The narrowest go last, when most memory is taken.
        for image in _as_decoded(sorted(by_image, key=lambda image: -len(channels[image]))):
            self._by_use.update({use: self._shared(*use, channels[image]) for use in by_image[image]})
            image.forget()

    def get(self, slot: Slot, texture: Texture) -> moderngl.Texture:
        return self._by_use[slot, texture]

    def dyed(self, slot: Slot, texture: Texture, choices: Mapping[str, int]) -> moderngl.Texture:
        """What `get` gives, in these colours. It is painted when first wanted."""
        plain, image = self.get(slot, texture), texture.image
        if not isinstance(image, DyedImage) or not (used := image.used_dyes()):
            return plain
        key = tuple(choices.get(dye.name, dye.default) for dye in used)
        if key == tuple(dye.default for dye in used):
            return plain
        kept = self._dyeings.setdefault(plain.glo, {})
        if key in kept:
            kept[key] = kept.pop(key)
        else:
            kept[key] = self._upload(image.dyed(choices), slot, texture, _stored_channels([slot]))
        if len(kept) > _DYEINGS_KEPT:
            free_texture(kept.pop(next(iter(kept))))
        return kept[key]

    def _shared(self, slot: Slot, texture: Texture, channels: str) -> moderngl.Texture:
        pixels = stored = texture.image.pixels(self.report)
        if TEXTURE_SLOTS[slot].normals and stored is not None:
            pixels = normal_maps.as_xyz(stored)
        key = (
            slot if pixels is None else texture.image,
            pixels is stored,
            channels,
            TEXTURE_SLOTS[slot].color,
            texture.wrap,
            texture.smooth,
            texture.mipmaps,
        )
        if key not in self._uploaded:
            if pixels is None:
                pixels = np.array([[TEXTURE_SLOTS[slot].stand_in]], np.uint8)
            self._uploaded[key] = self._upload(pixels, slot, texture, channels)
        elif slot in TRILINEAR_SLOTS and self._uploaded[key].filter[0] == moderngl.LINEAR_MIPMAP_NEAREST:
            self._uploaded[key].filter = (moderngl.LINEAR_MIPMAP_LINEAR, self._uploaded[key].filter[1])
        return self._uploaded[key]

    def _fitted(self, pixels: Pixels, name: str, srgb: bool) -> Pixels:
        largest = self._ctx.info["GL_MAX_TEXTURE_SIZE"]
        height, width = pixels.shape[:2]
        if max(width, height) <= largest:
            return np.ascontiguousarray(pixels)
        size = (min(width, largest), min(height, largest))
        self.report.add(
            "texture-oversized",
            name,
            f"{width}x{height} is more than this OpenGL driver takes, so it is drawn at {size[0]}x{size[1]}",
        )
        return shrink(pixels, [size], srgb)[0]

    def _upload(self, pixels: Pixels, slot: Slot, texture: Texture, channels: str) -> moderngl.Texture:
        srgb, software = TEXTURE_SLOTS[slot].color, is_software(self._ctx)
        pixels = self._fitted(pixels, texture.image.name, srgb)
        mipmaps = texture.mipmaps and max(pixels.shape[:2]) > 1
        uploaded = make_texture(self._ctx, pixels, channels, srgb=srgb, mipmaps=mipmaps)
        uploaded.repeat_x, uploaded.repeat_y = (wrap == "repeat" for wrap in texture.wrap)
        minify = magnify = moderngl.LINEAR if texture.smooth else moderngl.NEAREST
        if mipmaps:
            blends = slot in TRILINEAR_SLOTS or not software
            minify = moderngl.LINEAR_MIPMAP_LINEAR if blends else moderngl.LINEAR_MIPMAP_NEAREST
        uploaded.filter = (minify, magnify)
        return uploaded

    def release(self) -> None:
        dyeings = (texture for kept in self._dyeings.values() for texture in kept.values())
        for texture in (*self._uploaded.values(), *dyeings):
            free_texture(texture)
        self._dyeings.clear()
        self._uploaded.clear()


class TexturePool:
    """One context's `Textures`, shared by models with the same images, such as a model before and after a repair."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._by_images: dict[tuple[Image, ...], Textures] = {}
        self._users = Counter[Textures]()

    def take(self, images: tuple[Image, ...]) -> Textures:
        """Give them back when done. They have a report of their own."""
        if images not in self._by_images:
            self._by_images[images] = Textures(self._ctx, Report())
        self._users[self._by_images[images]] += 1
        return self._by_images[images]

    def give_back(self, images: tuple[Image, ...]) -> None:
        textures = self._by_images[images]
        self._users[textures] -= 1
        if not self._users[textures]:
            del self._users[textures], self._by_images[images]
            textures.release()

    def release(self) -> None:
        """Nothing is left once each user has given its own back."""
