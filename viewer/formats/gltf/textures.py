"""Textures, and the images they use."""

from functools import partial

from viewer.formats.fields import Fields
from viewer.formats.gltf import extensions
from viewer.formats.gltf.buffers import Buffers, decode_data_uri, file_name, is_data_uri
from viewer.formats.gltf.document import Document
from viewer.model import Image, ModelError, Report, Texture
from viewer.model.materials import Wrap
from viewer.resources import images
from viewer.resources.resolver import Resolver
from viewer.words import without_root

_REPEAT, _NEAREST, _LINEAR = 10497, 9728, 9729
_PART_MIPMAPPED = (9984, 9985, 9986)  # minification filters that are drawn as trilinear
_WRAPS: dict[int, Wrap] = {_REPEAT: "repeat", 33071: "clamp", 33648: "mirror"}


class Textures:
    def __init__(self, document: Document, buffers: Buffers, resolver: Resolver, report: Report) -> None:
        self.fuller: dict[Texture, int] = {}  # the file's textures that say more than a `Texture` can
        # These two are by the path of the material's field.
        self.left_out: set[str] = set()
        self.later_uv_sets: dict[str, int] = {}
        self._document = document
        self._buffers = buffers
        self._resolver = resolver
        self._report = report
        self._images: dict[int, Image] = {}

    def read(self, use: Fields, material: str) -> Texture | None:
        """The texture that a material's field names, if any. A damaged one costs a finding, not the model."""
        if "index" not in use:
            return None
        try:
            texture = self._texture(use, material)
        except ModelError as error:
            self._report.add("texture-unreadable", material, str(error))
            texture = None
        if texture is None:
            self.left_out.add(use.where)
        return texture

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
            message = f"a texture wants UV set {uv_set}; only sets 0 and 1 are drawn, so it gets set 0"
            self.later_uv_sets[use.where] = uv_set
            self._report.add("uv-set-unsupported", material, message)
        read = Texture(
            self.image(self._document.index(source, "source", "images"), material),
            uv_set=uv_set if uv_set <= 1 else 0,
            wrap=(sampler.choice("wrapS", _WRAPS, _REPEAT), sampler.choice("wrapT", _WRAPS, _REPEAT)),
            smooth=sampler.raw("magFilter") != _NEAREST,
            mipmaps=sampler.raw("minFilter") not in (_NEAREST, _LINEAR),
            offset=(offset[0], offset[1]),
            rotation=transform.number("rotation", 0.0),
            scale=(scale[0], scale[1]),
        )
        records = (texture, sampler, self._document.follow(source, "source", "images"))
        filters = (sampler.raw("magFilter"), sampler.raw("minFilter"))
        other_filter = filters[1] in _PART_MIPMAPPED or filters in ((_NEAREST, _LINEAR), (_LINEAR, _NEAREST))
        if other_filter or "name" in texture or any("extras" in each or "extensions" in each for each in records):
            self.fuller.setdefault(read, use.integer("index"))
        return read

    def _source(self, texture: Fields) -> Fields | None:
        """Whichever of the texture and its extensions names the best image that can be decoded."""
        for name in extensions.PICTURES:
            if picture := texture.extension(name):
                return picture
        basis = texture.extension(extensions.BASIS)
        if basis is None or images.reads_ktx2():
            return basis or texture
        outcome = "its fallback image is used" if "source" in texture else "the texture is left out"
        self._report.add("ktx2-unavailable", texture.where, f"{outcome}, as {images.KTX2_ADVICE}")
        return texture if "source" in texture else None

    def image(self, index: int, material: str) -> Image:
        if index not in self._images:
            self._images[index] = self._find_image(index, material)
        return self._images[index]

    def _find_image(self, index: int, material: str) -> Image:
        source = self._document.table("images")[index]
        name = without_root(source.name(f"image {index}"))
        if "bufferView" in source:
            data = self._buffers.view(self._document.follow(source, "bufferView", "bufferViews"))
            return images.embedded(name, lambda: data)
        if is_data_uri(uri := source.text("uri")):
            return images.embedded(name, partial(decode_data_uri, source))
        return self._resolver.image(file_name(uri), material, literal=uri)
