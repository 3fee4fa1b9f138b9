"""The materials of MD3 surfaces: named by `.skin` files or by the model, and described by shader scripts."""

import re
from collections.abc import Sequence
from functools import cached_property

from viewer.formats.contract import Request
from viewer.formats.idtech import cube
from viewer.formats.idtech.md3.parser import Surface
from viewer.formats.idtech.md3.shaders import Shader, blocks, parse_shader, shader_key
from viewer.model import Material, ModelError, Primitive, Texture
from viewer.model.materials import Wrap
from viewer.resources.locations import Resource, fold
from viewer.resources.resolver import decode_file
from viewer.resources.text import decode_text

_DEFAULT = "default"
_PICTURES = (".tga", ".jpg", ".png")

Skin = dict[str, str]  # shader names, by surface


class Wardrobe:
    """Dresses the parts of one model. Each `<part>_<name>.skin` beside them makes a variant, `name`."""

    def __init__(self, request: Request, parts: Sequence[str]) -> None:
        self._request, self._resolver, self._builder = request, request.resolver, request.builder
        self._cube_skin = cube.skin_beside(request)
        self._skins = {part: self._read_skins(part) for part in parts}
        names = sorted({name for skins in self._skins.values() for name in skins}, key=lambda n: (n != _DEFAULT, n))
        self._variants = {name: self._builder.add_variant(name) for name in names} if len(names) > 1 else {}
        self._materials: dict[str, int] = {}

    def primitive(self, part: str, surface: Surface) -> Primitive:
        key = _surface_key(surface.name)
        shaders = {name: skin[key] for name, skin in self._skins[part].items() if key in skin}
        default = shaders.get(_DEFAULT) or next(iter(shaders.values()), surface.shader)
        variants = {
            variant: self._material(shaders[name], surface.name)
            for name, variant in self._variants.items()
            if name in shaders
        }
        material = self._material(default, surface.name) if default or self._cube_skin else None
        return Primitive(surface.geometry, surface.triangles, material, variants=variants)

    def _read_skins(self, part: str) -> dict[str, Skin]:
        prefix = fold(part) + "_"
        files = {stem: self._resolver.find(stem, [".skin"]) for stem in self._resolver.names(prefix, ".skin")}
        return {stem.removeprefix(prefix): parse_skin(self._text(file)) for stem, file in files.items() if file}

    def _material(self, name: str, asked_by: str) -> int:
        key = shader_key(name)
        if key not in self._materials:
            shader = parse_shader(name, self._scripts[key]) if key in self._scripts else Shader(name)
            self._materials[key] = self._builder.add_material(self._lower(key, shader, asked_by))
        return self._materials[key]

    def _lower(self, name: str, shader: Shader, asked_by: str) -> Material:
        stem = shader_key(shader.image)
        suffixes = _PICTURES if stem == shader.image.lower() else (shader.image[len(stem) :], *_PICTURES)
        if self._cube_skin and name not in self._scripts and not self._resolver.asset(stem, suffixes):
            return cube.skin_material(self._request, self._cube_skin, name)
        image = self._resolver.asset_image(stem, asked_by, suffixes, decode_file)
        wrap: Wrap = "clamp" if shader.clamped else "repeat"
        return Material(
            name,
            unlit=shader.blend != "normal",
            roughness=0.9,
            alpha_mode=shader.alpha_mode,
            blend=shader.blend,
            alpha_cutoff=shader.cutoff,
            double_sided=shader.two_sided,
            textures={"base_color": Texture(image, wrap=(wrap, wrap))},
        )

    @cached_property
    def _scripts(self) -> dict[str, str]:
        bodies: dict[str, str] = {}
        for file in self._resolver.files("scripts", ".shader"):
            try:
                for key, body in blocks(self._text(file)):
                    bodies.setdefault(key, body)
            except ModelError as error:
                self._builder.report.add("companion-unreadable", file.name, f"{error}; the rest is passed over")
        return bodies

    def _text(self, file: Resource) -> str:
        try:
            return decode_text(file.read())
        except ModelError as error:
            self._builder.report.add("companion-unreadable", file.name, str(error))
            return ""


def parse_skin(text: str) -> Skin:
    rows = (line.partition("//")[0].replace('"', "").partition(",") for line in text.splitlines())
    return {_surface_key(surface): shader.strip() for surface, _, shader in rows if shader.strip()}


def _surface_key(name: str) -> str:
    """The surfaces of lower detail levels may end in the level's number."""
    return re.sub(r"_[12]$", "", name.strip().lower())
