"""Materials, and the textures and images they use."""

from collections.abc import Callable
from functools import partial

from viewer.formats.gltf import extensions
from viewer.formats.gltf.buffers import Buffers, decode_data_uri, file_name, is_data_uri
from viewer.formats.gltf.document import Document
from viewer.formats.gltf.fields import Fields
from viewer.maths import Pixels
from viewer.model import Image, Material, ModelBuilder, ModelError, Texture
from viewer.model.materials import AlphaMode, Slot, Wrap
from viewer.resources.images import decode_image
from viewer.resources.resolver import Resolver

_ALPHA_MODES: dict[str, AlphaMode] = {"OPAQUE": "opaque", "MASK": "mask", "BLEND": "blend"}
_REPEAT, _NEAREST, _LINEAR = 10497, 9728, 9729
_WRAPS: dict[int, Wrap] = {_REPEAT: "repeat", 33071: "clamp", 33648: "mirror"}


class Materials:
    def __init__(self, document: Document, buffers: Buffers, resolver: Resolver, builder: ModelBuilder) -> None:
        self._document = document
        self._buffers = buffers
        self._resolver = resolver
        self._builder = builder
        self._images: dict[int, Image] = {}

    def add(self, indices: list[int]) -> dict[int, int]:
        """Add these materials. Returns the builder's index for each."""
        return {index: self._builder.add_material(self._material(index)) for index in indices}

    def _material(self, index: int) -> Material:
        source = self._document.table("materials")[index]
        name = source.name(f"material {index}")
        pbr = source.child("pbrMetallicRoughness")
        uses: dict[Slot, Fields] = {
            "base_color": pbr.child("baseColorTexture"),
            "metallic_roughness": pbr.child("metallicRoughnessTexture"),
            "normal": source.child("normalTexture"),
            "occlusion": source.child("occlusionTexture"),
            "emissive": source.child("emissiveTexture"),
        }
        red, green, blue, alpha = pbr.numbers("baseColorFactor", (1.0, 1.0, 1.0, 1.0))
        glow = source.numbers("emissiveFactor", (0.0, 0.0, 0.0))
        return Material(
            name=name,
            unlit=source.extension(extensions.UNLIT) is not None,
            base_color=(red, green, blue, alpha),
            metallic=pbr.number("metallicFactor", 1.0),
            roughness=pbr.number("roughnessFactor", 1.0),
            emissive=(glow[0], glow[1], glow[2]),
            normal_scale=uses["normal"].number("scale", 1.0),
            occlusion_strength=uses["occlusion"].number("strength", 1.0),
            alpha_mode=source.choice("alphaMode", _ALPHA_MODES, "OPAQUE"),
            alpha_cutoff=source.number("alphaCutoff", 0.5),
            double_sided=source.flag("doubleSided"),
            textures=self._textures(uses, name),
        )

    def _textures(self, uses: dict[Slot, Fields], material: str) -> dict[Slot, Texture]:
        """A damaged texture costs a finding, not the model."""
        textures = {}
        for slot, use in uses.items():
            if "index" in use:
                try:
                    textures[slot] = self._texture(use, material)
                except ModelError as error:
                    self._builder.report.warn("texture-unreadable", material, str(error))
        return textures

    def _texture(self, use: Fields, material: str) -> Texture:
        texture = self._document.follow(use, "index", "textures")
        sampler = self._document.follow(texture, "sampler", "samplers") if "sampler" in texture else Fields({})
        uv_set = use.integer("texCoord", 0)
        if uv_set > 1:
            message = f"a texture wants UV set {uv_set}; only sets 0 and 1 are kept, so it gets set 0"
            self._builder.report.warn("uv-set-unsupported", material, message)
        return Texture(
            self._image(self._document.index(texture, "source", "images"), material),
            uv_set=uv_set if uv_set <= 1 else 0,
            wrap=(sampler.choice("wrapS", _WRAPS, _REPEAT), sampler.choice("wrapT", _WRAPS, _REPEAT)),
            smooth=sampler.raw("magFilter") != _NEAREST,
            mipmaps=sampler.raw("minFilter") not in (_NEAREST, _LINEAR),
        )

    def _image(self, index: int, material: str) -> Image:
        if index not in self._images:
            self._images[index] = self._find_image(index, material)
        return self._images[index]

    def _find_image(self, index: int, material: str) -> Image:
        source = self._document.table("images")[index]
        decode: Callable[[], Pixels]
        if "bufferView" in source:
            view = self._document.follow(source, "bufferView", "bufferViews")
            decode = partial(decode_image, self._buffers.view(view))
        elif is_data_uri(uri := source.text("uri")):
            decode = partial(_decode_inline, source)
        else:
            return self._resolver.image(file_name(uri), material, literal=uri)
        return Image(source.name(f"image {index}"), decode, origin="embedded")


def _decode_inline(image: Fields) -> Pixels:
    return decode_image(decode_data_uri(image))
