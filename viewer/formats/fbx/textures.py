"""Textures: embedded or external pictures, their placement, and maps packed into the channels our material has."""

import base64
import math
import re
from collections.abc import Sequence
from functools import partial
from pathlib import PurePath

from viewer.formats.contract import REMEDY, Request
from viewer.formats.fbx.document import Document, Object
from viewer.formats.fbx.records import Value
from viewer.formats.packing import Channel, packed
from viewer.maths.surfaces import offset_from_top
from viewer.model import Image, ModelError, Texture
from viewer.model.materials import Wrap
from viewer.resources import images

APPROXIMATED = "material-approximated"
_TYPES = ("Texture", "LayeredTexture")
_FILE_NAMES = ("RelativeFilename", "FileName", "Filename")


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
            self._report.add(APPROXIMATED, self._material.where, f"{obj.where}: {outcome}")
        return self._placed(files[0]) if files else None

    def packed(self, base: Texture | None, channels: dict[int, Channel]) -> Texture | None:
        """`base`, or white, with some channels replaced. Maps that were not found are left out."""
        return packed(base, channels, self._report, self._material.where)

    def _placed(self, texture: Object) -> Texture:
        properties = texture.properties
        left, bottom = properties.vector("Translation", _pair(texture, "ModelUVTranslation", 0.0)).tolist()
        across, up = properties.vector("Scaling", _pair(texture, "ModelUVScaling", 1.0)).tolist()
        turn = math.radians(properties.vector("Rotation")[2])
        wrap_u: Wrap = "clamp" if properties.flag("WrapModeU") else "repeat"
        wrap_v: Wrap = "clamp" if properties.flag("WrapModeV") else "repeat"
        return Texture(
            self._image(texture),
            uv_set=self._uv_set(properties.text("UVSet")),
            wrap=(wrap_u, wrap_v),
            offset=offset_from_top(left, bottom, up, turn),
            rotation=turn,
            scale=(across, up),
        )

    def _uv_set(self, name: str) -> int:
        index = self._uv_sets.index(name) if name in self._uv_sets else 0
        if index > 1:
            message = f"a texture wants UV set {name!r}; only the first two are kept, so it gets the first"
            self._report.add("uv-set-unsupported", self._material.where, message)
        return index if index <= 1 else 0

    def _image(self, texture: Object) -> Image:
        names = _file_names(texture)
        # A picture that several videos use is embedded in only one of them.
        twins = (video for video in self._document.of_type("Video") if set(_file_names(video)) & set(names))
        for video in (*texture.sources("Video"), *twins):
            if pieces := _embedded(video):
                if video not in self._document.images:
                    name = re.split(r"[\\/]", names[0])[-1] if names else video.name
                    self._document.images[video] = images.embedded(name, partial(_content, pieces))
                return self._document.images[video]
        # An absolute path is the author's; the resolver tries its endings beside the model.
        unpacked = PurePath(self._request.resource.name).stem + ".fbm"  # where the FBX SDK puts embedded pictures
        return self._request.resolver.image(names[0].replace("\\", "/"), self._material.where, folder=unpacked)


def _file_names(obj: Object) -> list[str]:
    holders = (obj, *obj.sources("Video"))
    return list(filter(None, (holder.record.text(field) for field in _FILE_NAMES for holder in holders)))


def _files(top: Object) -> list[Object]:
    """The file textures under a layered texture or a network of shading nodes, the lowest layer first."""
    files, seen, waiting = [], {top}, [top]
    while waiting:
        obj = waiting.pop()
        below = [other for other, _ in obj.incoming if other.type in _TYPES and other not in seen]
        if not below and (any(map(_embedded, obj.sources("Video"))) or _file_names(obj)):
            files.append(obj)
        seen.update(below)
        waiting += reversed(below)
    return files


def _pair(texture: Object, name: str, default: float) -> list[float]:
    """Older files keep placement outside the properties. Some write a scale of zero there, meaning none."""
    record = texture.record.find(name)
    values = [value or default for value in record.values if isinstance(value, int | float)] if record else []
    return values if len(values) == 2 else [default, default]


def _embedded(video: Object) -> Sequence[Value]:
    """The pieces of its picture; none if that is in a file of its own."""
    content = video.record.find("Content")
    return content.values if content and any(content.values) else ()


def _content(pieces: Sequence[Value]) -> bytes:
    """Binary files embed bytes, and text files lines of base 64."""
    try:
        chunks = [base64.b64decode(piece) if isinstance(piece, str) else piece for piece in pieces]
    except ValueError as error:
        raise ModelError(f"the embedded picture is not base 64 ({error}); {REMEDY}") from error
    return b"".join(chunk for chunk in chunks if isinstance(chunk, bytes))
