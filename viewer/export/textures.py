"""Textures and their images. A file that glTF can hold is written as it came; any other picture becomes a PNG."""

import io
import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from viewer.export.document import Document, Json
from viewer.maths import Pixels, normal_maps
from viewer.model import Image, ModelError, RenderModel, Texture
from viewer.model.carried import Reference
from viewer.model.dyes import DyedImage
from viewer.resources import images

_WRAPS = {"repeat": 10497, "clamp": 33071, "mirror": 33648}
_NEAREST, _LINEAR, _TRILINEAR = 9728, 9729, 9987
# The kinds of image that glTF holds, and the extension that a texture needs for each.
_EXTENSIONS = {"image/png": "", "image/jpeg": "", "image/webp": "EXT_texture_webp", "image/ktx2": "KHR_texture_basisu"}


class _Written(NamedTuple):
    image: int
    extension: str


class Textures:
    """Writes each texture and image when it is first asked for. One that cannot be read is None, and reported."""

    def __init__(self, document: Document, model: RenderModel) -> None:
        self._document, self._model = document, model
        self._images: dict[tuple[Image, bool], _Written | None] = {}
        self._shared: dict[str, int] = {}
        self._normal_maps: dict[Image, Image] = {}
        self._solids: dict[Image, Image] = {}

    def solid(self, texture: Texture) -> Texture:
        """The texture without its alpha, which glTF would take for opacity."""
        image = texture.image
        if image not in self._solids:
            pixels = image.pixels()
            if pixels is None or pixels[..., 3].min() == 255:
                self._solids[image] = image
            else:
                self._solids[image] = Image(image.name, pixels | np.array([0, 0, 0, 255], np.uint8))
                self._report_dyes(image, image.name)
        return replace(texture, image=self._solids[image])

    def normal_map(self, texture: Texture) -> Texture:
        """The texture with all three channels, which glTF asks for."""
        image = texture.image
        if image not in self._normal_maps:
            stored = image.pixels()
            pixels = None if stored is None else normal_maps.as_xyz(stored)
            self._normal_maps[image] = image if pixels is stored else Image(image.name, pixels)
        return replace(texture, image=self._normal_maps[image])

    def index(self, texture: Texture, glows: bool) -> int | None:
        """`glows` makes its dark parts clear."""
        if (source := self._image(texture.image, glows)) is None:
            return None
        if not glows and (reference := self._model.carried.textures.get(texture)):
            return self.carried(reference)
        near = _LINEAR if texture.smooth else _NEAREST
        sampler = {"magFilter": near, "minFilter": _TRILINEAR if texture.mipmaps else near}
        sampler |= {"wrapS": _WRAPS[texture.wrap[0]], "wrapT": _WRAPS[texture.wrap[1]]}
        return self._texture({"sampler": self._once("samplers", sampler)}, [source])

    def carried(self, reference: Reference) -> int | None:
        """A texture as its file had it, with its picture in each encoding. Raises `ModelError`."""
        record = self._model.carried.record(reference)
        holders = [record, *(each for each in record.get("extensions", {}).values() if isinstance(each, dict))]
        named = [holder["source"] for holder in holders if isinstance(holder.get("source"), Reference)]
        sources = [source for image in named if (source := self._carried_image(image))]
        if not sources:
            return None
        written = self._said(record, reference, "name")
        if isinstance(sampler := record.get("sampler"), Reference):
            fields = ("name", "magFilter", "minFilter", "wrapS", "wrapT")
            written["sampler"] = self._once(
                "samplers", self._said(self._model.carried.record(sampler), sampler, *fields)
            )
        return self._texture(written, sources)

    def carried_image(self, reference: Reference) -> int | None:
        """Raises `ModelError`."""
        written = self._carried_image(reference)
        return None if written is None else written.image

    def _carried_image(self, reference: Reference) -> _Written | None:
        record = self._model.carried.record(reference)
        if written := self._image(record["image"], glows=False):
            self._document.json["images"][written.image] |= self._said(record, reference)
        return written

    def _said(self, record: Json, reference: Reference, *keys: str) -> Json:
        """Those of a record's fields that hold no index."""
        where = f"{reference.table}[{reference.item}]"
        said = {key: record[key] for key in (*keys, "extras") if key in record}
        said = {key: value for key, value in said.items() if self._document.can_hold(value, where, key)}
        for name, extension in record.get("extensions", {}).items():
            if name == "KHR_xmp_json_ld" and self._document.can_hold(extension, where, name):
                self._document.extension(said, name).update(extension)
        return said

    def _texture(self, written: Json, sources: list[_Written]) -> int:
        for image, extension in sources:
            (self._document.extension(written, extension) if extension else written).setdefault("source", image)
        if "source" not in written:
            self._document.require(sources[0].extension)
        return self._once("textures", written)

    def _once(self, table: str, item: Json) -> int:
        if (key := f"{table} {item}") not in self._shared:
            self._shared[key] = self._document.add(table, item)
        return self._shared[key]

    def _image(self, image: Image, glows: bool) -> _Written | None:
        if (image, glows) not in self._images:
            self._images[image, glows] = self._write_image(image, glows)
        return self._images[image, glows]

    def _write_image(self, image: Image, glows: bool) -> _Written | None:
        name = " + ".join(re.split(r"[\\/]", piece)[-1] for piece in image.name.split(" + "))
        if (data := self._encoded(image, glows)) is None:
            self._document.report.add("export-texture-absent", name, "is missing or unreadable, so is left out")
            return None
        self._report_dyes(image, name)
        kind = images.media_type(data)
        written = {"name": name, "mimeType": kind, "bufferView": self._document.view(data)}
        return _Written(self._document.add("images", written), _EXTENSIONS[kind])

    def _report_dyes(self, image: Image, name: str) -> None:
        if isinstance(image, DyedImage):
            self._document.report.add("export-dyes-baked", name, "is painted in its default colours")

    def _encoded(self, image: Image, glows: bool) -> bytes | None:
        original = _original(image)
        if original and images.media_type(original) == "image/ktx2" and not images.reads_ktx2():
            return original
        if (pixels := image.pixels(self._model.report)) is None:
            return None
        pixels = _dark_as_clear(pixels) if glows else pixels
        return original if original and _decodes_to(original, pixels) else _png(pixels)


def _original(image: Image) -> bytes | None:
    """The file that it was made from, if that can be read and glTF can hold it."""
    try:
        data = bytes(image.original()) if image.original else b""
    except ModelError:
        return None
    return data if images.media_type(data) in _EXTENSIONS else None


def _decodes_to(data: bytes, pixels: Pixels) -> bool:
    """A loader may have changed the picture, as when it turns heights into normals."""
    try:
        return np.array_equal(images.decode_image(data), pixels)
    except ModelError:
        return False


def _dark_as_clear(pixels: Pixels) -> Pixels:
    """Blended normally over black, the result looks as `pixels` do when added to it."""
    peak = pixels[..., :3].max(axis=-1, keepdims=True) / np.float32(255)
    levels = np.concatenate([pixels[..., :3] / peak.clip(min=1 / 255), pixels[..., 3:] * peak], axis=-1)
    clear: Pixels = levels.round().astype(np.uint8)
    return clear


def _png(pixels: Pixels) -> bytes:
    from PIL.Image import fromarray

    file = io.BytesIO()
    fromarray(pixels[..., :3] if pixels[..., 3].min() == 255 else pixels).save(file, "PNG", compress_level=2)
    return file.getvalue()
