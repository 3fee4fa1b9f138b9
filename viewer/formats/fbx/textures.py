"""Textures: embedded or external pictures, their placement, and maps packed into the channels our material has."""

import base64
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from viewer.formats.contract import REMEDY, Request
from viewer.formats.fbx.document import Document, Object
from viewer.formats.fbx.records import Value
from viewer.maths import Pixels
from viewer.model import Image, ModelError, Report, Texture
from viewer.model.materials import Wrap
from viewer.resources import images

APPROXIMATED = "material-approximated"
_TYPES = ("Texture", "LayeredTexture")
_FILE_NAMES = ("RelativeFilename", "FileName", "Filename")
_ALPHA = 3


class Channel(NamedTuple):
    """One channel of a packed picture, taken from a grey map or, where `alpha` is set and it has one, its alpha."""

    texture: Texture
    inverted: bool = False
    alpha: bool = False


class Textures:
    """Reads the textures of one material. `uv_sets` names the UV sets of the mesh that wears it."""

    def __init__(self, document: Document, material: Object, request: Request, uv_sets: Sequence[str]) -> None:
        self._document = document
        self._material = material
        self._request = request
        self._report = request.builder.report
        self._uv_sets = uv_sets
        self._asked: set[str] = set()

    def on(self, *properties: str) -> Texture | None:
        """The texture that drives the first of these properties to have one."""
        self._asked.update(properties)
        for name in properties:
            for other, driven in self._material.incoming:
                if driven == name and other.type in _TYPES:
                    return self.read(other)
        return None

    def unasked(self) -> list[str]:
        """The properties that have a texture which `on` was never asked for."""
        driven = (name for other, name in self._material.incoming if other.type in _TYPES)
        return [name for name in dict.fromkeys(driven) if name not in self._asked]

    def read(self, obj: Object) -> Texture | None:
        files = _files(obj)
        if len(files) != 1:
            outcome = f"only the base of its {len(files)} pictures is drawn" if files else "it names no picture"
            self._report.info(APPROXIMATED, self._material.where, f"{obj.where}: {outcome}")
        return self._placed(files[0]) if files else None

    def packed(self, base: Texture | None, channels: dict[int, Channel]) -> Texture | None:
        """`base`, or white, with some channels replaced. Maps that were not found are left out."""
        channels = {index: channel for index, channel in channels.items() if found(channel.texture)}
        if not channels:
            return base
        sources = [base] if base and found(base) else []
        picture = sources[0].image if sources else None
        sources += [channel.texture for channel in channels.values()]
        if len({replace(source, image=sources[0].image) for source in sources}) > 1:
            message = "maps that share a picture here are placed differently; all are placed as the first is"
            self._report.info(APPROXIMATED, self._material.where, message)
        name = " + ".join(dict.fromkeys(source.image.name for source in sources))
        first = sources[0].image
        image = Image(
            name, partial(_pack, picture, channels, self._report), origin=first.origin, original=first.original
        )
        return replace(sources[0], image=image)

    def _placed(self, texture: Object) -> Texture:
        properties = texture.properties
        left, bottom = properties.vector("Translation", _pair(texture, "ModelUVTranslation", 0.0)).tolist()
        across, up = properties.vector("Scaling", _pair(texture, "ModelUVScaling", 1.0)).tolist()
        turn = math.radians(properties.vector("Rotation")[2])
        wrap_u: Wrap = "clamp" if properties.flag("WrapModeU") else "repeat"
        wrap_v: Wrap = "clamp" if properties.flag("WrapModeV") else "repeat"
        # The file's V runs upwards and ours downwards, so its transform is about our (0, 1).
        return Texture(
            self._image(texture),
            uv_set=self._uv_set(properties.text("UVSet")),
            wrap=(wrap_u, wrap_v),
            offset=(left - math.sin(turn) * up, 1 - bottom - math.cos(turn) * up),
            rotation=turn,
            scale=(across, up),
        )

    def _uv_set(self, name: str) -> int:
        index = self._uv_sets.index(name) if name in self._uv_sets else 0
        if index > 1:
            message = f"a texture wants UV set {name!r}; only the first two are kept, so it gets the first"
            self._report.warn("uv-set-unsupported", self._material.where, message)
        return index if index <= 1 else 0

    def _image(self, texture: Object) -> Image:
        names = _file_names(texture)
        # A picture that several videos use is embedded in only one of them.
        twins = (video for video in self._document.of_type("Video") if set(_file_names(video)) & set(names))
        for video in (*texture.sources("Video"), *twins):
            content = video.record.find("Content")
            if content and any(content.values):
                if video not in self._document.images:
                    name = re.split(r"[\\/]", names[0])[-1] if names else video.name
                    self._document.images[video] = images.embedded(name, partial(_content, content.values))
                return self._document.images[video]
        # An absolute path is the author's; the resolver tries its endings beside the model.
        return self._request.resolver.image(names[0].replace("\\", "/"), self._material.where)


def found(texture: Texture | None) -> bool:
    return texture is not None and bool(texture.image.origin)


def _file_names(obj: Object) -> list[str]:
    holders = (obj, *obj.sources("Video"))
    return list(filter(None, (holder.record.text(field) for field in _FILE_NAMES for holder in holders)))


def _files(top: Object) -> list[Object]:
    """The file textures under a layered texture or a network of shading nodes, the lowest layer first."""
    files, seen, waiting = [], {top}, [top]
    while waiting:
        obj = waiting.pop()
        below = [other for other, _ in obj.incoming if other.type in _TYPES and other not in seen]
        embedded = any((c := video.record.find("Content")) and any(c.values) for video in obj.sources("Video"))
        if not below and (embedded or _file_names(obj)):
            files.append(obj)
        seen.update(below)
        waiting += reversed(below)
    return files


def _pair(texture: Object, name: str, default: float) -> list[float]:
    """Older files keep placement outside the properties. Some write a scale of zero there, meaning none."""
    record = texture.record.find(name)
    values = [value or default for value in record.values if isinstance(value, int | float)] if record else []
    return values if len(values) == 2 else [default, default]


def _content(pieces: Sequence[Value]) -> bytes:
    """Binary files embed bytes, and text files lines of base 64."""
    try:
        chunks = [base64.b64decode(piece) if isinstance(piece, str) else piece for piece in pieces]
    except ValueError as error:
        raise ModelError(f"the embedded picture is not base 64 ({error}); {REMEDY}") from error
    return b"".join(chunk for chunk in chunks if isinstance(chunk, bytes))


def _pack(base: Image | None, channels: dict[int, Channel], report: Report) -> Pixels:
    under = _borrowed(base, report) if base else None
    planes = {}
    for index, channel in channels.items():
        if (pixels := _borrowed(channel.texture.image, report)) is None:
            continue
        if channel.alpha and pixels[..., _ALPHA].min() < 255:
            planes[index] = pixels[..., _ALPHA]
        elif not (channel.alpha and channel.texture.image is base):  # a colour map with no alpha is opaque
            planes[index] = 255 - pixels[..., 0] if channel.inverted else pixels[..., 0]
    shapes = [plane.shape for plane in planes.values()] + ([] if under is None else [under.shape[:2]])
    height, width = max(shapes, key=math.prod, default=(1, 1))
    result = np.full((height, width, 4), 255, np.uint8) if under is None else _stretched(under, height, width)
    for index, plane in planes.items():
        result[..., index] = _stretched(plane, height, width)
    return result


def _borrowed(image: Image, report: Report) -> "Pixels | None":
    pixels = image.pixels(report)
    image.forget()
    return pixels


def _stretched(pixels: Pixels, height: int, width: int) -> Pixels:
    rows, columns = np.arange(height) * pixels.shape[0] // height, np.arange(width) * pixels.shape[1] // width
    return np.asarray(pixels.take(rows, axis=0).take(columns, axis=1))
