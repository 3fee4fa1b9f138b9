"""Finding an OBJ file's MTL libraries, and lowering their materials. Bump maps become normal maps on first use."""

from dataclasses import replace
from pathlib import PurePath, PurePosixPath

import numpy as np

from viewer.formats.contract import Request
from viewer.formats.obj.mtl import Definition, read_library
from viewer.formats.packing import ALPHA, METALLIC, ROUGHNESS, Channel, borrowed_pixels, color_under, found, packed
from viewer.maths import Pixels
from viewer.maths.colors import srgb_to_linear
from viewer.maths.normal_maps import as_xyz
from viewer.maths.surfaces import offset_from_top, unit
from viewer.model import Image, Material, ModelError, Texture
from viewer.model.materials import DEFAULT_MATERIAL, Slot, Wrap, phong_roughness
from viewer.resources.images import EXTENSIONS
from viewer.resources.locations import fold
from viewer.words import spelled_as

_WHITE = (1.0, 1.0, 1.0)
_NO_MATERIAL = ("", "(null)", "None", "default")  # what exporters write for none
_IGNORED_MAPS = ("map_ns", "disp", "map_disp", "decal", "refl", "map_refl", "map_ps")

_BUMP_HEIGHT = 4.0  # texels from black to white


class Library:
    """Every material is two-sided, as the format has no rule on winding. `tinted` says that vertices have colours."""

    def __init__(self, request: Request, names: list[str], *, tinted: bool) -> None:
        self._request, self._report = request, request.builder.report
        self._plain = replace(DEFAULT_MATERIAL, double_sided=True)
        if tinted:
            self._plain = replace(self._plain, base_color=(*_WHITE, 1.0))
        self._definitions: dict[str, tuple[Definition, str]] = {}  # each with its library's folder
        self._indices: dict[str, int] = {}
        self._whole = False not in [self._read(name) for name in dict.fromkeys(names) if name]
        namesake = PurePath(request.resource.name).stem + ".mtl"
        if not self._definitions and request.resolver.at(namesake):
            self._read(namesake)
        # Cube engines name every mesh "tris", and dress it in the "skin" beside it.
        cube = not self._definitions and fold(request.resource.name) == "tris.obj"
        if cube and (skin := request.resolver.find("skin", EXTENSIONS)):
            textures: dict[Slot, Texture] = {"base_color": Texture(request.resolver.image(skin.name, "skin"))}
            self._plain = replace(self._plain, base_color=(*_WHITE, 1.0), vertex_colors=False, textures=textures)

    def index(self, name: str) -> int:
        if name not in self._indices:
            if defined := self._definitions.get(spelled_as(name, self._definitions)):
                material = self._material(*defined)
            else:
                material = replace(self._plain, name=name or self._plain.name)
                if self._whole and name not in _NO_MATERIAL:
                    self._report.add("material-missing", name, "no MTL library defines it; the default is used")
            self._indices[name] = self._request.builder.add_material(material)
        return self._indices[name]

    def _read(self, name: str) -> bool:
        """`name` is one path, which may have spaces, or several."""
        path = name.strip('"').replace("\\", "/")
        try:
            data = self._request.resolver.read(path, "mtllib")
        except ModelError as error:
            if len(words := name.split()) > 1 and all(word.strip('"').lower().endswith(".mtl") for word in words):
                return sum(map(self._read, words)) == len(words)
            self._report.add("material-missing", name, str(error))
            return False
        folder = str(PurePosixPath(path).parent)
        self._definitions |= {definition.name: (definition, folder) for definition in read_library(data)}
        return True

    def _material(self, source: Definition, folder: str) -> Material:
        textures = self._textures(source, folder)
        painted = {slot for slot, texture in textures.items() if found(texture)}
        opacity, cutout = self._opacity(source), self._found(source, folder, "map_d")
        roughness_map, metal_map = (self._found(source, folder, keyword) for keyword in ("map_pr", "map_pm"))
        diffuse = color_under(textures.get("base_color"), _color(source, "kd", 0.8))
        color = textures["base_color"] if "base_color" in painted else None
        mask = {ALPHA: Channel(cutout, alpha=True)} if cutout and not (color and color.image is cutout.image) else {}
        if mask and (masked := packed(color, mask, self._report, source.name)):
            textures["base_color"] = masked
        channels = {index: Channel(grey) for index, grey in ((ROUGHNESS, roughness_map), (METALLIC, metal_map)) if grey}
        if finish := packed(None, channels, self._report, source.name):
            textures["metallic_roughness"] = finish
        if ignored := [keyword for keyword in _IGNORED_MAPS if source.map(keyword)]:
            self._report.add("image-map-ignored", source.name, f"not applied: {', '.join(ignored)}")
        bump, lighting = source.map("norm", "map_bump", "bump"), source.number("illum", 2)
        matte = "pr" not in source.statements and "specular_color" not in painted and not any(source.color("ks", 0))
        return Material(
            name=source.name,
            unlit=lighting == 0 and "ns" not in source.statements,
            base_color=(*diffuse, opacity),
            metallic=1.0 if metal_map else source.number("pm", 0.0),
            roughness=1.0 if roughness_map else source.number("pr", _roughness(source)),
            emissive=_WHITE if "emissive" in painted else _color(source, "ke", 0.0),
            specular=0.0 if matte else 1.0,
            normal_scale=bump.numbers("bm", (1.0,))[0] if bump else 1.0,
            alpha_mode="blend" if cutout or opacity < 1 else "opaque",
            double_sided=True,
            vertex_colors="base_color" not in painted,  # a scan has the same colours in both
            textures=textures,
        )

    def _opacity(self, source: Definition) -> float:
        opacity = source.number("d", 1 - source.number("tr", 0.0))
        if opacity > 0:
            return min(opacity, 1.0)
        if not source.map("map_d"):
            self._report.add("material-repaired", source.name, "its opacity of 0 would hide it; it is drawn opaque")
        return 1.0

    def _textures(self, source: Definition, folder: str) -> dict[Slot, Texture]:
        textures: dict[Slot, Texture | None] = {
            "base_color": self._texture(source, folder, "map_kd"),
            "emissive": self._texture(source, folder, "map_ke"),
            "specular_color": self._texture(source, folder, "map_ks"),
            "normal": self._texture(source, folder, "norm"),
        }
        if not textures["normal"] and (bump := self._texture(source, folder, "map_bump", "bump")):
            textures["normal"] = replace(bump, image=_bump_as_normals(bump.image))
        return {slot: texture for slot, texture in textures.items() if texture}

    def _found(self, source: Definition, folder: str, keyword: str) -> Texture | None:
        texture = self._texture(source, folder, keyword)
        return texture if found(texture) else None

    def _texture(self, source: Definition, folder: str, *keywords: str) -> Texture | None:
        if (given := source.map(*keywords)) is None:
            return None
        resolver, path = self._request.resolver, given.path.replace("\\", "/")
        beside = str(PurePosixPath(folder, path))
        image = resolver.image(beside if resolver.at(beside) else path, source.name)
        (u, v), (across, up) = given.numbers("o", (0.0, 0.0)), given.numbers("s", (1.0, 1.0))
        wrap: Wrap = "clamp" if given.options.get("clamp") == "on" else "repeat"
        return Texture(image, wrap=(wrap, wrap), offset=offset_from_top(u, v, up), scale=(across, up))


def _color(source: Definition, keyword: str, default: float) -> tuple[float, float, float]:
    given = source.color(keyword, default)
    red, green, blue = given if source.linear else srgb_to_linear(given).tolist()
    return red, green, blue


def _roughness(source: Definition) -> float:
    """From the Phong exponent: by Blender's own rule for its files, else that of a highlight of the same width."""
    if "ns" not in source.statements:
        return DEFAULT_MATERIAL.roughness
    exponent = min(max(source.number("ns", 0.0), 0.0), 1000.0)
    return float(1 - (exponent / 1000) ** 0.5 if source.linear else phong_roughness(exponent))


def _bump_as_normals(image: Image) -> Image:
    """Exporters put both kinds of map under `bump`: a grey one holds heights, and any other already holds normals."""

    def decode() -> Pixels:
        if (stored := borrowed_pixels(image)) is None:
            raise ModelError(f"{image.name!r} is not a picture that can be read")
        pixels = as_xyz(stored)
        if pixels is not stored or pixels[..., 2].mean() - pixels[..., 0].mean() > 32:
            return pixels
        heights = pixels[..., 0] * np.float32(_BUMP_HEIGHT / 255)
        down, right = ((np.roll(heights, -1, axis) - np.roll(heights, 1, axis)) / 2 for axis in (0, 1))
        normals = unit(np.stack([-right, down, np.ones_like(right)], axis=2).reshape(-1, 3))
        result = np.full_like(pixels, 255)
        result[..., :3] = np.rint(normals * 127.5 + 127.5).reshape(*heights.shape, 3)
        return result

    return Image(image.name, decode, origin=image.origin, original=image.original) if image.origin else image
