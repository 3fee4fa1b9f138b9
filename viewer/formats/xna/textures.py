"""The textures of XNA models: other assets that a model names, and those stored inside it."""

import json
import struct
from functools import partial

from viewer.formats.xna.container import SIGNATURE, Container, unpack
from viewer.formats.xna.surfaces import decode_surface
from viewer.maths import Pixels
from viewer.model import Image, ModelError
from viewer.resources.images import decode_image
from viewer.resources.places import Resource, file_at
from viewer.resources.resolver import Resolver
from viewer.resources.text import decode_text

_SUFFIXES = (".xnb", "", ".cnj", ".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tga", ".tif", ".tiff", ".qoi")
_TEXTURE = struct.Struct("<iIII")  # surface format, width, height, levels
_CUT_SHORT = "the texture is cut short; build it again"


def external(resolver: Resolver, name: str, asked_by: str) -> Image:
    """The texture asset `name`, read and decoded when first wanted. One that is missing is a warning."""
    return resolver.asset_image(name, asked_by, _SUFFIXES, partial(_decode_asset, resolver))


def embedded(container: Container, at: int, name: str) -> tuple[Image, int]:
    """The Texture2D whose data starts `at` a place in the body, and the place where it ends."""
    surface, width, height, level, end = _texture(container.body, at)
    # A copy, so that the image does not keep the whole body alive.
    decode = partial(decode_surface, memoryview(bytes(level)), surface, width, height, container._replace(body=b""))
    return Image(name, decode, origin="embedded"), end


def _texture(body: bytes, at: int) -> tuple[int, int, int, memoryview, int]:
    """Surface format, width, height, the largest level, and where the last level ends."""
    if at + _TEXTURE.size > len(body):
        raise ModelError(_CUT_SHORT)
    surface, width, height, levels = _TEXTURE.unpack_from(body, at)
    at += _TEXTURE.size
    largest = memoryview(b"")
    for level in range(levels):
        start = at + 4
        at = start + int.from_bytes(body[at:start], "little")
        if at > len(body):
            raise ModelError(_CUT_SHORT)
        if level == 0:
            largest = memoryview(body)[start:at]
    return surface, width, height, largest, at


def _decode_asset(resolver: Resolver, resource: Resource) -> Pixels:
    data = resource.read()
    if data.startswith(SIGNATURE):
        container = unpack(data)
        surface, width, height, level, _ = _texture(container.body, _texture_start(container.body))
        return decode_surface(level, surface, width, height, container)
    if resource.name.lower().endswith(".cnj"):
        return _decode_document(resolver, resource, data)
    return decode_image(data)


def _texture_start(body: bytes) -> int:
    """Where the root object's data starts, if that object is a Texture2D."""
    count, at = _varint(body, 0)
    readers = []
    for _ in range(count):
        length, at = _varint(body, at)
        readers.append(body[at : at + length])
        at += length + 4  # and the reader's version
    _, at = _varint(body, at)  # shared resources
    root, at = _varint(body, at)
    reader = readers[root - 1].decode(errors="replace") if 0 < root <= count else "nothing"
    held = reader.partition("`")[0].partition(",")[0].rpartition(".")[2].removesuffix("Reader")
    if held != "Texture2D":
        raise ModelError(f"this XNB holds {held[:80]!r}, not a Texture2D; build the texture again")
    return at


def _varint(body: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(body[at : at + 5]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, at + index + 1
    raise ModelError(_CUT_SHORT)


def _decode_document(resolver: Resolver, resource: Resource, data: bytes) -> Pixels:
    """A CNJ Texture2D names a picture, and perhaps a colour of it that is transparent."""
    try:
        document = json.loads(decode_text(data))
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{resource.name} is not valid JSON ({error}); convert it again") from error
    if not isinstance(document, dict) or document.get("type") != "Texture2D":
        raise ModelError(f"{resource.name} is not a Texture2D document; name a texture instead")
    source, key = document.get("sourceFile"), document.get("colorKey")
    if not isinstance(source, str) or "\0" in source:
        raise ModelError(f"{resource.name} has no sourceFile; name its picture there")
    beside = file_at(resource.path.parent / source.replace("\\", "/").rpartition("/")[2]) if resource.path else None
    picture = resolver.asset(source, ("",)) or beside
    if picture is None:
        raise ModelError(f"{source!r} was not found; name its folder with --search")
    pixels = decode_image(picture.read())
    if key is not None:
        if not (isinstance(key, list) and len(key) == 3 and all(value in range(256) for value in key)):
            raise ModelError(f"the colorKey of {resource.name} must be three whole numbers from 0 to 255")
        pixels = pixels.copy()
        pixels[(pixels[..., :3] == key).all(axis=-1)] = 0
    return pixels
