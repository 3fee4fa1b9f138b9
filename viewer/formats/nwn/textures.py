"""Finding and decoding the game's textures, whose files store the bottom row first."""

import struct
from collections.abc import Callable
from functools import cached_property

from viewer.formats.contract import Request
from viewer.formats.nwn import plt
from viewer.formats.nwn.txi import Txi, parse_txi
from viewer.maths import Pixels
from viewer.maths.normal_maps import from_xy
from viewer.model import Image, ModelError, Texture
from viewer.model.dyes import Dye, DyedImage
from viewer.model.materials import Wrap
from viewer.resources.blocks import decode_blocks
from viewer.resources.images import decode_image
from viewer.resources.locations import Resource

# Turns decoded pixels, which it may overwrite, into those that a material's slot wants.
Conversion = Callable[[Pixels], Pixels]

CUTOFF = 0.1  # low, because a creature's alpha often says how little it mirrors

_EXTENSIONS = (".dds", ".plt", ".tga")
_BIOWARE_HEADER = struct.Struct("<III8x")  # width, height, channels


class TextureFinder:
    """Looks each name up once, whatever its case."""

    def __init__(self, request: Request) -> None:
        self._resolver, self._report = request.resolver, request.builder.report
        self._images: dict[tuple[str, Conversion | None], Image] = {}
        self._txis: dict[str, Txi] = {}

    def texture(self, name: str, asked_by: str, convert: Conversion | None = None) -> Texture:
        """If there is no such file that is a warning, and the image has no `origin`."""
        key = (name.lower(), convert)
        if key not in self._images:
            self._images[key] = self._image(name, asked_by, convert)
        if not self._images[key].origin:
            self._resolver.miss("texture-missing", name, asked_by, ".tga")
        txi = self.txi(name)
        across, down = txi.clamp
        wrap: tuple[Wrap, Wrap] = ("clamp" if across else "repeat", "clamp" if down else "repeat")
        return Texture(self._images[key], wrap=wrap, mipmaps=txi.mipmaps)

    def txi(self, name: str) -> Txi:
        if name.lower() not in self._txis:
            self._txis[name.lower()] = parse_txi(self.side_file(name, ".txi"))
        return self._txis[name.lower()]

    def side_file(self, name: str, extension: str) -> bytes:
        """Empty if there is none, or if it cannot be read, which is a warning."""
        resource = self._resolver.find(name, (extension,)) if name else None
        try:
            return resource.read() if resource else b""
        except ModelError as error:
            self._report.add("texture-unreadable", name + extension, str(error))
            return b""

    def _image(self, name: str, asked_by: str, convert: Conversion | None) -> Image:
        resource = self._resolver.find(name, _EXTENSIONS)
        if resource is None:
            return Image(name, None, sought=self._resolver.sought)
        self._resolver.find(name, _EXTENSIONS, asked_by)  # lists who asked; a miss is listed with its warning
        if resource.name.lower().endswith(".plt"):
            dyes = self._dyes if convert is as_mirroring else self._solid_dyes
            return DyedImage(name, lambda: plt.decode_plt(resource.read()), dyes, origin=resource.where)
        return Image(name, lambda: convert(_decode(resource)) if convert else _decode(resource), origin=resource.where)

    @cached_property
    def _dyes(self) -> list[Dye]:
        return plt.dyes(self._palette)

    @cached_property
    def _solid_dyes(self) -> list[Dye]:
        return plt.without_mirroring(self._dyes)

    def _palette(self, name: str) -> "Pixels | None":
        if resource := self._resolver.find(name, (".tga", ".dds")):
            return Image(name, lambda: _decode(resource)).pixels(self._report)
        self._report.add("palette-missing", name, "tints stand in for the game's colours; name the game with --search")
        return None


def _decode(resource: Resource) -> Pixels:
    data = resource.read()
    if data.startswith(b"DDS "):
        return decode_image(data)[::-1]
    if resource.name.lower().endswith(".dds"):
        return _decode_bioware(data)[::-1]
    return decode_image(data)  # a TGA says which way up it is


def _decode_bioware(data: bytes) -> Pixels:
    if len(data) < _BIOWARE_HEADER.size:
        raise ModelError("a damaged DDS image: it ends inside its header; save it again")
    width, height, channels = _BIOWARE_HEADER.unpack_from(data)
    if channels not in (3, 4):
        raise ModelError(f"a damaged DDS image: it has {channels} channels, not 3 or 4; save it again")
    pixels = decode_blocks(memoryview(data)[_BIOWARE_HEADER.size :], width, height, "DXT1" if channels == 3 else "DXT5")
    return as_opaque(pixels) if channels == 3 else pixels


def as_opaque(pixels: Pixels) -> Pixels:
    pixels[..., 3] = 255
    return pixels


def as_mirroring(pixels: Pixels) -> Pixels:
    """Alpha stays, to say how little the surface mirrors. A PLT that is asked for so keeps its metals' alpha."""
    return pixels


def as_solid_unless_cut(pixels: Pixels) -> Pixels:
    """Alpha that clears no texel is taken to say how little the surface mirrors."""
    return pixels if pixels[..., 3].min() < 255 * CUTOFF else as_opaque(pixels)


def as_normals(pixels: Pixels) -> Pixels:
    """The game reads only x and y."""
    return from_xy(pixels[..., 0], pixels[..., 1])


def as_roughness(pixels: Pixels) -> Pixels:
    """From red into green, leaving metalness to the material."""
    pixels[..., 1], pixels[..., 2] = pixels[..., 0], 255
    return as_opaque(pixels)


def as_specular(pixels: Pixels) -> Pixels:
    """From red into alpha."""
    pixels[..., 3] = pixels[..., 0]
    return pixels
