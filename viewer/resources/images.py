"""Decoding pictures, which are told by their content."""

import io
import mmap
import struct
import zlib
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from viewer.maths import Pixels
from viewer.model import Image, ModelError, limits
from viewer.resources.dds import decode_dds
from viewer.resources.tga import decode_tga

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile


class _Codec(NamedTuple):
    plugin: str  # Pillow's name for it
    signature: bytes | tuple[bytes, ...]
    extensions: tuple[str, ...]
    decode: Callable[[bytes | memoryview], Pixels] | None = None  # where Pillow's reader refuses valid files


_CODECS = (
    _Codec("Png", b"\x89PNG", (".png",)),
    _Codec("Jpeg", b"\xff\xd8\xff", (".jpg", ".jpeg")),
    _Codec("WebP", b"RIFF", (".webp",)),
    _Codec("Dds", b"DDS ", (".dds",), decode_dds),
    _Codec("Bmp", b"BM", (".bmp",)),
    _Codec("Gif", b"GIF8", (".gif",)),
    _Codec("Tiff", (b"II*\0", b"MM\0*"), (".tif", ".tiff")),
    _Codec("Qoi", b"qoif", (".qoi",)),
    _Codec("Pcx", (b"\x0a\x05\x01", b"\x0a\x03\x01"), (".pcx",)),
    _Codec("Tga", b"", (".tga",), decode_tga),  # has no signature, so it comes last
)
EXTENSIONS = (*(extension for codec in _CODECS for extension in codec.extensions), ".ktx2")

KTX2_ADVICE = 'KTX2 images need an extra: pip install "rigscope[ktx2]"'
_KTX2_SIGNATURE = b"\xabKTX 20\xbb"
_KTX2_HEADER = struct.Struct("<20xII68xQ")  # width, height, and the first level's size once inflated

_STRIP_PIXELS = 1 << 18
_MAPPED_PIXELS = 1 << 21  # from here up, an image has pages of its own

_PILLOW_ERRORS = (
    OSError,
    SyntaxError,
    ValueError,
    EOFError,
    LookupError,
    TypeError,
    RuntimeError,
    struct.error,
    zlib.error,
)


def decode_image(data: bytes | memoryview) -> Pixels:
    """(height, width, 4) uint8, top row first. Raises `ModelError`; the size is checked before decoding."""
    from PIL.Image import DecompressionBombError

    if data[: len(_KTX2_SIGNATURE)] == _KTX2_SIGNATURE:
        return _decode_ktx2(data)
    codec = _codec(data)
    try:
        if codec.decode:
            return codec.decode(data)
        with _open(codec, _without_metadata(data) if codec.plugin == "Png" else data) as picture:
            limits.check("image_pixels", picture.width * picture.height)
            return _rgba(picture)
    except (*_PILLOW_ERRORS, DecompressionBombError) as error:
        if codec.signature:
            raise ModelError(f"a damaged {codec.plugin.upper()} image ({error}); save it again") from error
        known = ", ".join(codec.plugin.upper() for codec in _CODECS)
        raise ModelError(f"damaged, or not an image of a known kind; save it as one of {known}") from error


def embedded(name: str, read: Callable[[], bytes | memoryview]) -> Image:
    """The image whose file lies inside a model's. `read` gives that file's bytes, or raises `ModelError`."""
    return Image(name, lambda: decode_image(read()), origin="embedded", original=read)


def media_type(data: bytes) -> str:
    """Such as "image/jpeg", by the signature alone."""
    return "image/ktx2" if data.startswith(_KTX2_SIGNATURE) else f"image/{_codec(data).plugin.lower()}"


def _codec(data: bytes | memoryview) -> _Codec:
    return next(codec for codec in _CODECS if bytes(data[:8]).startswith(codec.signature))


def reads_ktx2() -> bool:
    return find_spec("opengl_basisu") is not None


def _decode_ktx2(data: bytes | memoryview) -> Pixels:
    if not reads_ktx2():
        raise ModelError(KTX2_ADVICE)
    import opengl_basisu

    try:
        width, height, inflated = _KTX2_HEADER.unpack_from(data)
        limits.check("image_pixels", width * height)
        limits.check("unpacked_bytes", inflated)
        picture = opengl_basisu.open(bytes(data)).transcode(opengl_basisu.Target.RGBA8)
        return np.asarray(picture.data, np.uint8).reshape(picture.height, picture.width, 4)
    except (opengl_basisu.BasisuError, struct.error, ValueError) as error:
        raise ModelError(f"a damaged KTX2 image, or not Basis Universal ({error}); save it again") from error


def _without_metadata(png: bytes | memoryview) -> bytes:
    """Only the chunks that make the pixels. Pillow refuses a file over a long text or profile, or a bad sum in one."""
    view, at = memoryview(png), 8
    kept = [view[:at]]
    while at + 8 <= len(view):
        size, kind = struct.unpack_from(">I4s", view, at)
        if kind in (b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"IEND"):
            kept.append(view[at : at + size + 12])
        if kind == b"IEND" or not kind.isalpha():
            break
        at += size + 12
    return b"".join(kept)


def _open(codec: _Codec, data: bytes | memoryview) -> "ImageFile":
    # `Image.open` would import plugins that are not needed, and apply Pillow's size limit in place of ours.
    plugin = import_module(f"PIL.{codec.plugin}ImagePlugin")
    picture: ImageFile = getattr(plugin, f"{codec.plugin}ImageFile")(io.BytesIO(data))
    return picture


def _rgba(picture: "ImageFile") -> Pixels:
    if picture.mode.startswith("I"):  # 16-bit grey, which Pillow would clip instead of scaling
        grey = (np.asarray(picture) >> 8).astype(np.uint8)
        return np.dstack([grey, grey, grey, np.full_like(grey, 255)])
    width, height = picture.size
    pixels = _allocate(width, height)
    if _decoded_into(pixels, picture):
        return pixels
    # In strips: converting the whole picture and handing it to numpy would copy it three times.
    rows = max(1, _STRIP_PIXELS // max(width, 1))
    for top in range(0, height, rows):
        pixels[top : top + rows] = np.asarray(picture.crop((0, top, width, min(top + rows, height))).convert("RGBA"))
    return pixels


def _allocate(width: int, height: int) -> Pixels:
    """A large image is mapped, so that the system gets it back: malloc would keep two for each thread that decodes."""
    if width * height < _MAPPED_PIXELS:
        return np.zeros((height, width, 4), np.uint8)
    try:
        pages = mmap.mmap(-1, width * height * 4, access=mmap.ACCESS_COPY)
    except OSError as error:
        raise MemoryError from error
    return np.ndarray((height, width, 4), np.uint8, pages)


def _decoded_into(pixels: Pixels, picture: "ImageFile") -> bool:
    """Pillow holds RGB and RGBA at four bytes a pixel, so its PNG and JPEG decoders can write straight into ours."""
    from PIL.Image import core  # type: ignore[attr-defined]

    if picture.format not in ("PNG", "JPEG") or picture.mode not in ("RGB", "RGBA") or "transparency" in picture.info:
        return False
    picture.im = ours = core.map_buffer(pixels, picture.size, "raw", 0, (picture.mode, 0, 1))
    picture.load()
    if picture.mode == "RGB":
        pixels[..., 3] = 255  # libjpeg leaves it undefined
    return picture.im is ours and "transparency" not in picture.info
