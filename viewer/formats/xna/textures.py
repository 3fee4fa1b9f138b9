"""The textures of XNA models: other assets that a model names, and those stored inside it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from viewer.formats.fields import parse_json
from viewer.formats.xna.container import SIGNATURE, Container, unpack
from viewer.formats.xna.stream import Stream, TypeName
from viewer.formats.xna.surfaces import decode_surface
from viewer.maths import Pixels
from viewer.model import Image, ModelError
from viewer.resources.images import decode_image
from viewer.resources.locations import Resource, file_at
from viewer.resources.resolver import Resolver
from viewer.words import without_root

_SUFFIXES = (".xnb", "", ".cnj", ".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tga", ".tif", ".tiff", ".qoi")


def external(resolver: Resolver, name: str, asked_by: str) -> Image:
    """The texture asset `name`, read and decoded when first wanted. One that is missing is a warning."""
    resource = resolver.asset(name, _SUFFIXES, asked_by)
    if resource and _is_document(resource):
        with suppress(ModelError):  # sought now, so that a refusal is among the model's findings
            _source_file(resolver, resource, parse_json(resource.read()).text("sourceFile"))
    return resolver.asset_image(name, asked_by, _SUFFIXES, partial(_decode_asset, resolver))


def embedded(stream: Stream, _: TypeName) -> Image:
    """The type reader of a Texture2D."""
    return Image(f"texture at {stream.position}", _texture(stream), origin="embedded")


def _texture(stream: Stream) -> Callable[[], Pixels]:
    """Reads every level, and gives what decodes the largest."""
    surface, width, height = stream.values("iII")
    levels = [stream.take(stream.count()) for _ in range(stream.count(4))]
    # A copy, so that the image does not keep the whole body alive.
    largest = memoryview(bytes(levels[0]) if levels else b"")
    return partial(decode_surface, largest, surface, width, height, Container(stream.version, stream.xbox, b""))


def _decode_asset(resolver: Resolver, resource: Resource) -> Pixels:
    data = resource.read()
    if data.startswith(SIGNATURE):
        stream = Stream(unpack(data), {})
        stream.root("Texture2D", "build the texture again")
        return _texture(stream)()
    if _is_document(resource):
        return _decode_document(resolver, resource, data)
    return decode_image(data)


def _is_document(resource: Resource) -> bool:
    return resource.name.lower().endswith(".cnj")


def _source_file(resolver: Resolver, document: Resource, name: str) -> Resource:
    beside = file_at(document.path.parent / name.replace("\\", "/").rpartition("/")[2]) if document.path else None
    picture = resolver.asset(name, ("",), document.name) or resolver.first_allowed([beside], document.name)
    if picture is None:
        raise ModelError(f"{without_root(name)!r} was not found; name its folder with --search", remedy="locate")
    return picture


def _decode_document(resolver: Resolver, resource: Resource, data: bytes) -> Pixels:
    """A CNJ Texture2D names a picture, and perhaps a colour of it that is transparent."""
    document = parse_json(data)
    if document.text("type", "") != "Texture2D":
        raise ModelError(f"{resource.name} is not a Texture2D document; name a texture instead")
    pixels = decode_image(_source_file(resolver, resource, document.text("sourceFile")).read())
    if "colorKey" in document:
        pixels = pixels.copy()
        pixels[(pixels[..., :3] == document.numbers("colorKey", (0, 0, 0))).all(axis=-1)] = 0
    return pixels
