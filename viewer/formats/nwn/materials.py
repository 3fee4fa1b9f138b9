"""A mesh's statements, its MTR and its TXI, as one material."""

from collections.abc import Mapping

import numpy as np

from viewer.formats.contract import Request
from viewer.formats.nwn import textures
from viewer.formats.nwn.environments import EnvironmentMaps
from viewer.formats.nwn.mtr import Mtr, parse_mtr
from viewer.formats.nwn.records import Controller, Node, Numbers
from viewer.formats.nwn.txi import FlipBooks, Txi, first_cell
from viewer.formats.packing import found
from viewer.maths.colors import srgb_to_linear
from viewer.model import Material, Texture, Track
from viewer.model.materials import AlphaMode, Slot

# The game's textures have their highlights painted in, so a surface is matt unless its MTR says otherwise.
_ROUGHNESS = 1.0
_PLAIN_REFLECTANCE = 0.04  # what `Material.specular` is a share of

_MAPS: dict[str, tuple[Slot, textures.Conversion | None]] = {
    "normal": ("normal", textures.as_normals),
    "specular": ("specular", textures.as_specular),
    "roughness": ("metallic_roughness", textures.as_roughness),
    "glow": ("emissive", None),
}


class MaterialMaker:
    """One for each load, so that meshes share their images."""

    def __init__(self, request: Request) -> None:
        self.flip_books = FlipBooks()
        self._finder = textures.TextureFinder(request)
        self._environments = EnvironmentMaps(request, self._finder)
        self._builder, self._report = request.builder, request.builder.report
        self._mtrs: dict[str, Mtr | None] = {}

    def texture(self, name: str, asked_by: str) -> Texture | None:
        """A whole picture, for particles. None if it is unnamed, or missing, which is a warning."""
        texture = self._finder.texture(name, asked_by) if name else None
        return texture if found(texture) else None

    def add(
        self, node: Node, asked_by: str, *, fades: bool, glows: bool, environment: str = ""
    ) -> tuple[int, Material]:
        """With its index in the builder. `fades` and `glows` say that a clip keys alpha, or self-illumination.

        `environment` is the map that one of the game's tables names for the model.
        """
        bitmap = node.word("bitmap")
        mtr = self._mtr(node.word("materialname")) or self._mtr(bitmap) or Mtr()
        name = mtr.textures.get("color", bitmap)
        txi = self._finder.txi(name)
        alpha = float(np.clip(node.number("alpha", 1.0), 0, 1))
        red, green, blue = srgb_to_linear(node.numbers("diffuse", (1.0, 1.0, 1.0))).tolist()
        glow = tuple(srgb_to_linear(node.numbers("selfillumcolor", (0.0, 0.0, 0.0))).tolist())
        environment = _environment(txi, mtr, environment) if name else ""
        mode, convert = _transparency(txi, mtr, alpha < 1 or fades, mirrors=bool(environment))

        maps = self._maps(node, mtr, asked_by)
        if "emissive" in maps and not any(glow):
            glow = (1.0, 1.0, 1.0)
        if name:
            maps = {"base_color": self._color(name, txi, asked_by, convert), **maps}
            if (glows or any(glow)) and found(maps["base_color"]):
                maps.setdefault("emissive", maps["base_color"])
        if environment:
            maps["shine"] = self._environments.sphere_map(environment, asked_by)
        additive = txi.blending == "additive"
        material = Material(
            name=f"{node.name} ({name})" if name else node.name,
            unlit=txi.decal or additive,
            base_color=(red, green, blue, alpha),
            metallic=mtr.parameters.get("metallicness", 0.0),
            roughness=1.0 if "metallic_roughness" in maps else mtr.parameters.get("roughness") or _ROUGHNESS,
            specular=1.0 if "specular" in maps else _specular(mtr),
            emissive=glow,
            alpha_mode=mode,
            blend="add" if additive else "normal",
            alpha_cutoff=0.5 if txi.blending == "punchthrough" else textures.CUTOFF,
            double_sided=mtr.two_sided,
            shine_mirrors=bool(environment),
            textures=maps,
        )
        index = self._builder.add_material(material)
        self.flip_books.note(index, material, name, txi)
        return index, material

    def _mtr(self, name: str) -> Mtr | None:
        if name.lower() not in self._mtrs:
            data = self._finder.side_file(name, ".mtr")
            self._mtrs[name.lower()] = parse_mtr(data) if data else None
        return self._mtrs[name.lower()]

    def _color(self, name: str, txi: Txi, asked_by: str, convert: textures.Conversion | None) -> Texture:
        if txi.procedure and not txi.fps:
            shown = "its first cell" if txi.procedure == "cycle" else "a still picture"
            self._report.add("texture-still", name, f"the game animates it ({txi.procedure}); {shown} is shown")
        return first_cell(self._finder.texture(name, asked_by, convert), txi)

    def _maps(self, node: Node, mtr: Mtr, asked_by: str) -> dict[Slot, Texture]:
        names = dict(mtr.textures)
        if node.word("renderhint").lower() in ("normalandspecmapped", "normaltangents"):
            names = {"normal": node.word("texture1"), "specular": node.word("texture2"), **names}
        return {
            slot: self._finder.texture(names[role], asked_by, convert)
            for role, (slot, convert) in _MAPS.items()
            if names.get(role)
        }


def _specular(mtr: Mtr) -> float:
    return min(mtr.parameters.get("specularity", 0.0) / _PLAIN_REFLECTANCE, 1.0) or 1.0


def _environment(txi: Txi, mtr: Mtr, from_table: str) -> str:
    """The map that the surface mirrors: none where its own files say that its alpha is opacity."""
    if txi.blending in ("additive", "punchthrough") or mtr.transparent:
        return ""
    return txi.environment or from_table.strip("*")


def _transparency(txi: Txi, mtr: Mtr, faint: bool, *, mirrors: bool) -> tuple[AlphaMode, textures.Conversion | None]:
    """The alpha mode, and what keeps the texture's alpha out of a blend that is the mesh's own."""
    if txi.blending == "additive" or mtr.transparent:
        return "blend", None
    if mirrors:
        return "blend" if faint else "opaque", textures.as_mirroring
    return ("blend", textures.as_solid_unless_cut) if faint else ("mask", None)


def tracks(index: int, material: Material, controllers: Mapping[str, Controller]) -> list[Track]:
    """What a clip's node does to the material at `index`."""

    def with_color(alpha: Numbers) -> Numbers:
        return np.where((False, False, False, True), alpha.clip(0, 1), material.base_color)

    keyed = {"alpha": ("base_color", with_color), "selfillumcolor": ("emissive", srgb_to_linear)}
    return [
        Track(index, name, keys.times, convert(keys.values), owner="material")
        for keyword, (name, convert) in keyed.items()
        if (keys := controllers.get(keyword))
    ]
