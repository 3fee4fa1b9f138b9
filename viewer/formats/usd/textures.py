"""UsdUVTexture: where a picture is placed, and what a shader's input takes from it."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pxr import Sdf, UsdShade

from viewer.formats.packing import borrowed_pixels
from viewer.formats.usd.stage import Stage
from viewer.maths import Floats, Pixels
from viewer.maths.colors import srgb_to_linear
from viewer.maths.surfaces import offset_from_top
from viewer.model import Image, ModelError, Report, Texture
from viewer.model.materials import Wrap

APPROXIMATED = "material-approximated"
_WRAPS: dict[str, Wrap] = {"clamp": "clamp", "black": "clamp", "mirror": "mirror"}
_OUTPUTS = {"r": (0, 0, 0), "g": (1, 1, 1), "b": (2, 2, 2), "a": (3, 3, 3)}
_LEVELS = np.arange(256) / 255
_RGB = (0, 1, 2)


class Shader:
    """A node of a shading network. Connections are followed through node graphs and a material's own inputs."""

    def __init__(self, prim: Any, time: Any, output: str = "") -> None:
        self._schema, self._time = UsdShade.Shader(prim), time
        self.id = str(self._schema.GetShaderId() or "")
        self.output = output  # the one that it was reached by

    def source(self, name: str) -> "Shader | None":
        attribute = self._producer(name)
        if attribute and UsdShade.Output.IsOutput(attribute):
            return Shader(attribute.GetPrim(), self._time, attribute.GetBaseName())
        return None

    def value(self, name: str) -> Any:
        attribute = self._producer(name)
        if attribute and UsdShade.Output.IsOutput(attribute):
            attribute = self._schema.GetInput(name).GetAttr()
        return attribute.Get(self._time) if attribute else None

    def numbers(self, name: str, *default: float) -> Floats:
        try:
            value = np.array(self.value(name), np.float64).ravel()
            value = np.broadcast_to(value[: len(default)], len(default))
        except (TypeError, ValueError):  # of another type than the specification's
            return np.array(default)
        return value if np.isfinite(value).all() else np.array(default)

    def number(self, name: str, default: float) -> float:
        return float(self.numbers(name, default)[0])

    def _producer(self, name: str) -> Any:
        socket = self._schema.GetInput(name)
        return next(iter(socket.GetValueProducingAttributes()), None) if socket else None


@dataclass(frozen=True)
class Map:
    """A texture, and how its texels become an input's red, green and blue."""

    texture: Texture
    channels: tuple[int, int, int]
    scale: tuple[float, ...]
    bias: tuple[float, ...]
    color_space: str

    def levels(self, *, srgb: bool) -> Floats:
        """(3, 256): the input's value at each stored level. `srgb` says what a colour space of "auto" means."""
        srgb = {"sRGB": True, "raw": False}.get(self.color_space, srgb)
        stored = [srgb_to_linear(_LEVELS) if srgb and channel < 3 else _LEVELS for channel in self.channels]
        levels: Floats = np.array(stored) * np.array(self.scale)[:, None] + np.array(self.bias)[:, None]
        return levels


class Textures:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._remapped: dict[tuple[Image, tuple[int, ...], bytes, bool], Image] = {}

    def read(self, shader: Shader, uv_names: list[str], where: str) -> Map | None:
        """The primvar that it reads is added to `uv_names`."""
        asset = shader.value("file")
        asset = Sdf.AssetPath(asset) if isinstance(asset, str) else asset
        if not isinstance(asset, Sdf.AssetPath) or not asset.path:
            return None
        report = self._stage.report
        wraps = [str(shader.value(name)) for name in ("wrapS", "wrapT")]
        if "black" in wraps:
            report.add(APPROXIMATED, where, "a texture's black border is drawn as its edge")
        reader, turn = shader.source("st"), 0.0
        scale: Floats = np.ones(2)
        shift: Floats = np.zeros(2)
        if reader and reader.id == "UsdTransform2d":
            turn = math.radians(reader.number("rotation", 0.0))
            scale, shift = reader.numbers("scale", 1.0, 1.0), reader.numbers("translation", 0.0, 0.0)
            reader = reader.source("in")
        if reader and not reader.id.startswith("UsdPrimvarReader"):
            report.add(APPROXIMATED, where, f"a texture's coordinates pass through a {reader.id}, which is ignored")
        name = str((reader and reader.value("varname")) or "st")
        if name not in uv_names and len(uv_names) < 2:
            uv_names.append(name)
        elif name not in uv_names:
            report.add("uv-set-unsupported", where, f"a texture wants a third UV set, {name!r}, and gets the first")
        (across, up), (left, bottom) = scale.tolist(), shift.tolist()
        texture = Texture(
            self._stage.layers.image(asset.path, where),
            uv_set=uv_names.index(name) if name in uv_names else 0,
            wrap=(_WRAPS.get(wraps[0], "repeat"), _WRAPS.get(wraps[1], "repeat")),
            offset=offset_from_top(left, bottom, up, turn),
            rotation=turn,
            scale=(across, up),
        )
        channels = _OUTPUTS.get(shader.output, _RGB)
        gain, bias = (
            tuple(shader.numbers(n, *[d] * 4)[list(channels)].tolist()) for n, d in (("scale", 1), ("bias", 0))
        )
        return Map(texture, channels, gain, bias, str(shader.value("sourceColorSpace")))

    def color(self, source: Map, *, opaque: bool = False) -> tuple[Texture, Floats]:
        """An sRGB texture, and the factor to multiply it by."""
        factor = np.ones(3)
        if not any(source.bias) and all(0 <= gain <= 1 for gain in source.scale):
            source, factor = replace(source, scale=(1.0, 1.0, 1.0)), np.array(source.scale)
        encoded = np.interp(source.levels(srgb=True), srgb_to_linear(_LEVELS), _LEVELS)
        return self._remap(source, encoded, opaque=opaque), factor

    def grey(self, source: Map) -> Texture:
        return self._remap(source, source.levels(srgb=False))

    def normals(self, source: Map) -> Texture:
        """Many writers leave out the scale and bias that an 8-bit normal map needs, or call it sRGB."""
        if source.scale == (1, 1, 1) and not any(source.bias):
            return source.texture
        return self._remap(source, (replace(source, color_space="raw").levels(srgb=False) + 1) / 2)

    def _remap(self, source: Map, levels: Floats, *, opaque: bool = False) -> Texture:
        image, tables = source.texture.image, np.rint(levels.clip(0, 1) * 255).astype(np.uint8)
        if image.missing or (source.channels == _RGB and not opaque and (tables == np.arange(256)).all()):
            return source.texture
        key = (image, source.channels, tables.tobytes(), opaque)
        if key not in self._remapped:
            report = self._stage.report
            self._remapped[key] = Image(
                image.name,
                lambda: _remapped(image, source.channels, tables, report, opaque=opaque),
                origin=image.origin,
                original=image.original,
            )
        return replace(source.texture, image=self._remapped[key])


def _remapped(image: Image, channels: tuple[int, ...], tables: Pixels, report: Report, *, opaque: bool) -> Pixels:
    if (pixels := borrowed_pixels(image, report)) is None:
        raise ModelError("the picture cannot be decoded")
    planes = [table[pixels[..., channel]] for channel, table in zip(channels, tables, strict=True)]
    return np.stack([*planes, np.full_like(planes[0], 255) if opaque else pixels[..., 3]], axis=-1)
