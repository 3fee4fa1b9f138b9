"""Textures, and the images they use."""

from collections.abc import Callable
from functools import partial

from viewer.formats.fields import Fields
from viewer.formats.gltf import extensions
from viewer.formats.gltf.buffers import Buffers, decode_data_uri, file_name, is_data_uri
from viewer.formats.gltf.document import Document
from viewer.maths import Pixels
from viewer.model import Image, ModelError, Report, Texture
from viewer.model.materials import Wrap
from viewer.resources import images
from viewer.resources.resolver import Resolver

_REPEAT, _NEAREST, _LINEAR = 10497, 9728, 9729
_WRAPS: dict[int, Wrap] = {_REPEAT: "repeat", 33071: "clamp", 33648: "mirror"}


class Textures:
    def __init__(self, document: Document, buffers: Buffers, resolver: Resolver, report: Report) -> None:
        self._document = document
        self._buffers = buffers
        self._resolver = resolver
        self._report = report
        self._images: dict[int, Image] = {}

    def read(self, use: Fields, material: str) -> Texture | None:
        """The texture that a material's field names, if any. A damaged one costs a finding, not the model."""
        try:
            return self._texture(use, material) if "index" in use else None
        except ModelError as error:
            self._report.warn("texture-unreadable", material, str(error))
            return None

    def _texture(self, use: Fields, material: str) -> Texture | None:
        texture = self._document.follow(use, "index", "textures")
        source = self._source(texture)
        if source is None:
            return None
        sampler = self._document.follow(texture, "sampler", "samplers") if "sampler" in texture else Fields({})
        transform = use.extension(extensions.TEXTURE_TRANSFORM) or Fields({})
        offset, scale = transform.numbers("offset", (0.0, 0.0)), transform.numbers("scale", (1.0, 1.0))
        uv_set = transform.integer("texCoord", use.integer("texCoord", 0))
        if uv_set > 1:
            message = f"a texture wants UV set {uv_set}; only sets 0 and 1 are kept, so it gets set 0"
            self._report.warn("uv-set-unsupported", material, message)
        return Texture(
            self._image(self._document.index(source, "source", "images"), material),
            uv_set=uv_set if uv_set <= 1 else 0,
            wrap=(sampler.choice("wrapS", _WRAPS, _REPEAT), sampler.choice("wrapT", _WRAPS, _REPEAT)),
            smooth=sampler.raw("magFilter") != _NEAREST,
            mipmaps=sampler.raw("minFilter") not in (_NEAREST, _LINEAR),
            offset=(offset[0], offset[1]),
            rotation=transform.number("rotation", 0.0),
            scale=(scale[0], scale[1]),
        )

    def _source(self, texture: Fields) -> Fields | None:
        """Whichever of the texture and its extensions names the best image that can be decoded."""
        for name in extensions.PICTURES:
            if picture := texture.extension(name):
                return picture
        basis = texture.extension(extensions.BASIS)
        if basis is None or images.reads_ktx2():
            return basis or texture
        outcome = "its fallback image is used" if "source" in texture else "the texture is left out"
        self._report.warn("ktx2-unavailable", texture.where, f"{outcome}, as {images.KTX2_ADVICE}")
        return texture if "source" in texture else None

    def _image(self, index: int, material: str) -> Image:
        if index not in self._images:
            self._images[index] = self._find_image(index, material)
        return self._images[index]

    def _find_image(self, index: int, material: str) -> Image:
        source = self._document.table("images")[index]
        decode: Callable[[], Pixels]
        if "bufferView" in source:
            view = self._document.follow(source, "bufferView", "bufferViews")
            decode = partial(images.decode_image, self._buffers.view(view))
        elif is_data_uri(uri := source.text("uri")):
            decode = partial(_decode_inline, source)
        else:
            return self._resolver.image(file_name(uri), material, literal=uri)
        return Image(source.name(f"image {index}"), decode, origin="embedded")


def _decode_inline(image: Fields) -> Pixels:
    return images.decode_image(decode_data_uri(image))
