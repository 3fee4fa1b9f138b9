"""Resolving a surface's material name to a material, a role and a shadow flag."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from viewer.formats.contract import Request
from viewer.formats.idtech import cube
from viewer.formats.idtech.declarations import Declarations, canonical
from viewer.formats.idtech.skins import Skin, read_skin
from viewer.formats.idtech.stages import LIT, MaterialDeclaration, Stage, read_material
from viewer.formats.packing import found
from viewer.maths import Pixels
from viewer.maths.normal_maps import as_xyz
from viewer.model.materials import DEFAULT_MATERIAL, Blend, Image, Material, Slot, Texture
from viewer.resources import images
from viewer.resources.locations import Resource
from viewer.resources.resolver import decode_file, file_image

Fallback = Material | Callable[[], Material] | None

# The game's own materials without a stage, known by name for when its declarations are not at hand.
_SHADOW = re.compile(r"textures/common/shadow(2|caulk)?")
_UNDRAWN = re.compile(r"textures/common/(nodraw.*|caulk|collision|.*clip.*|tdm_collision.*)")

_BLENDS: dict[str, Blend] = {
    "add": "add",
    "gl_one,gl_one": "add",
    "gl_src_alpha,gl_one": "add",
    "filter": "multiply",
    "modulate": "multiply",
    "gl_dst_color,gl_zero": "multiply",
    "gl_zero,gl_src_color": "multiply",
}
_INVISIBLE = ("none", "gl_zero,gl_one")
_SUFFIXES = tuple(dict.fromkeys((".tga", ".dds", ".jpg", ".png", *images.EXTENSIONS)))
_TINTS = {"shadow": (0.12, 0.10, 0.30, 1.0), "collision": (0.80, 0.30, 0.05, 1.0)}


@dataclass(frozen=True)
class Surface:
    material: int  # its index in the builder
    drawn: bool
    casts: bool
    role: str  # "shadow" or "collision" if it is not drawn, else empty
    vertex_colors: bool = True  # whether the mesh's colours show


class MaterialLibrary:
    """Adds each material to the builder once, when a surface first names it."""

    def __init__(self, request: Request, declarations: Declarations) -> None:
        self.declarations = declarations
        self._request, self._builder = request, request.builder
        self._cube_skin = cube.skin_beside(request)
        self._resolver = request.resolver
        self._surfaces: dict[tuple[str, Material | None], Surface] = {}
        self._skins: dict[str, Skin | None] = {}
        self._images: dict[tuple[str, bool], Image] = {}

    def surface(self, name: str, skin: str | None = None, fallback: Fallback = None) -> Surface:
        """`fallback` is the mesh file's own material, for a name with neither a declaration nor an image."""
        swaps = self._skin(skin) if skin else None
        if swaps and (new := swaps.replacement(name)) != name and self._is_drawn(name):
            name, fallback = new, None
        if fallback is None and self._cube_skin:
            fallback = partial(cube.skin_material, self._request, self._cube_skin, name)
        own = None
        if fallback and self._declared(name) is None and self._locate(name) is None:
            own = fallback if isinstance(fallback, Material) else fallback()
        key = canonical(name), None if name else own  # without a name, only the fallback tells two apart
        if key not in self._surfaces:
            self._surfaces[key] = self._add(name, own)
        return self._surfaces[key]

    def _skin(self, name: str) -> Skin | None:
        if name not in self._skins:
            declaration = self.declarations.find("skin", name)
            self._skins[name] = read_skin(declaration) if declaration else None
            if declaration is None:
                self._resolver.warn_absent("declaration-missing", name, "skin")
        return self._skins[name]

    def _declared(self, name: str) -> MaterialDeclaration | None:
        if declaration := self.declarations.find("material", name):
            return read_material(declaration.words)
        if _SHADOW.fullmatch(canonical(name)):
            return MaterialDeclaration({"forceshadows"})
        return MaterialDeclaration() if _UNDRAWN.fullmatch(canonical(name)) else None

    def _is_drawn(self, name: str) -> bool:
        declared = self._declared(name)
        return declared is None or declared.drawn

    def _add(self, name: str, own: Material | None) -> Surface:
        declared = self._declared(name)
        if declared is None:
            material = self._undeclared(name, own)
            pictured = found(material.textures.get("base_color"))
            return Surface(self._builder.add_material(material), True, True, "", not pictured)
        plain = Material(name, double_sided=declared.two_sided, casts_shadow=declared.casts)
        if not declared.drawn:
            role = "shadow" if declared.casts else "collision"
            index = self._builder.add_material(replace(plain, base_color=_TINTS[role]))
            return Surface(index, False, declared.casts, role, vertex_colors=False)
        stages = [stage for stage in declared.stages if not stage.conditional and stage.blend not in _INVISIBLE]
        lit = any(stage.blend in LIT for stage in stages)
        material = self._lit(plain, stages, declared) if lit else self._unlit(plain, stages, declared)
        # Two diffuse stages are mixed by the vertex colour, which then is no tint.
        diffuse = [stage for stage in stages if stage.blend == "diffusemap"] or stages[:1]
        tinted = len(diffuse) == 1 and diffuse[0].vertex_color
        return Surface(self._builder.add_material(material), True, declared.casts, "", tinted)

    def _undeclared(self, name: str, own: Material | None) -> Material:
        if own is None:
            textures: dict[Slot, Texture] = {"base_color": Texture(self._image(name, name))} if name else {}
            return Material(name, specular=0.0, textures=textures) if name else DEFAULT_MATERIAL
        if name and not own.textures and (is_path(name) or is_black(own)):
            self._resolver.warn_absent("declaration-missing", name, "material")
        return own

    def _lit(self, material: Material, stages: list[Stage], declared: MaterialDeclaration) -> Material:
        first = {stage.blend: stage for stage in reversed(stages)}
        diffuse = first.get("diffusemap") or self._for_diffuse(material.name, stages, declared)
        glow = next((stage for stage in stages if _BLENDS.get(stage.blend) == "add" and _is_file(stage.image)), None)
        glow = glow if glow and any(glow.color[:3]) and not glow.vertex_color else None
        specular = first.get("specularmap", Stage(image="_black"))
        material = self._coloured(material, diffuse, declared)
        slots: dict[Slot, Stage | None] = {"normal": first.get("bumpmap"), "specular_color": specular, "emissive": glow}
        textures = {
            slot: self._texture(stage, material.name, bump=slot == "normal")
            for slot, stage in slots.items()
            if stage and _is_file(stage.image)
        }
        if glow and found(textures.get("emissive")):
            material = replace(material, emissive=_linear(glow))
        if "translucent" in declared.flags and diffuse.alpha_test is None:
            material = replace(material, alpha_mode="blend", blend="add")  # the game adds each light's share
        shine = 0.0 if specular.image.lower() == "_black" else 1.0
        return replace(material, specular=shine, roughness=0.5, textures={**material.textures, **textures})

    def _for_diffuse(self, name: str, stages: list[Stage], declared: MaterialDeclaration) -> Stage:
        """With no diffuse stage the game's lights add no colour, and a plain stage's picture stands in."""
        painted = (
            stage for stage in stages if stage.blend in ("", "blend", "gl_one,gl_zero") and _is_file(stage.image)
        )
        if stage := next(painted, None):
            return stage
        if "translucent" not in declared.flags:
            self._builder.report.add("material-approximated", name, "it has no diffuse stage, so it is black")
        return Stage(image="_black")

    def _unlit(self, material: Material, stages: list[Stage], declared: MaterialDeclaration) -> Material:
        stage = next((stage for stage in stages if _is_file(stage.image)), stages[0] if stages else None)
        if stage is None:
            return replace(material, unlit=True, alpha_mode="blend", base_color=(1.0, 1.0, 1.0, 0.0))
        material = replace(self._coloured(material, stage, declared), unlit=True)
        if not stages[0].blends:
            return material
        return replace(material, alpha_mode="blend", blend=_BLENDS.get(stage.blend, "normal"))

    def _coloured(self, material: Material, stage: Stage, declared: MaterialDeclaration) -> Material:
        material = replace(material, base_color=(*_linear(stage), stage.color[3]))
        if stage.alpha_test is not None:
            material = replace(material, alpha_mode="mask", alpha_cutoff=stage.alpha_test)
        if stage.image.startswith("_"):
            return material
        texture = self._texture(stage, material.name) if stage.image else None
        if not found(texture) and self._locate(declared.editor_image):
            texture = Texture(self._image(declared.editor_image, material.name))
        return replace(material, textures={"base_color": texture}) if texture else material

    def _texture(self, stage: Stage, asked_by: str, *, bump: bool = False) -> Texture:
        image = self._image(stage.image, asked_by, bump=bump)
        return Texture(image, wrap=("clamp", "clamp")) if stage.clamp else Texture(image)

    def _image(self, name: str, asked_by: str, *, bump: bool = False) -> Image:
        key = canonical(name), bump
        if key not in self._images:
            decode = _decode_bump if bump else decode_file
            if resource := self._at_home(name):
                self._images[key] = file_image(name, resource, decode)
            else:
                self._images[key] = self._elsewhere(name, asked_by, decode)
        return self._images[key]

    def _elsewhere(self, name: str, asked_by: str, decode: Callable[[Resource], Pixels]) -> Image:
        if self._resolver.asset(_stem(name), _SUFFIXES):
            return self._resolver.asset_image(_stem(name), asked_by, _SUFFIXES, decode)
        return self._resolver.image(name, asked_by, extension=".tga")

    def _locate(self, name: str) -> Resource | None:
        return (self._at_home(name) or self._resolver.asset(_stem(name), _SUFFIXES)) if name else None

    def _at_home(self, name: str) -> Resource | None:
        """The image at one of the paths where the game would look."""
        stem = _stem(name)
        paths = [name] if stem != name else []
        paths += [f"{stem}.tga", f"dds/{stem}.dds", f"{stem}.jpg", f"{stem}.png"]
        return next(filter(None, map(self._resolver.at, paths)), None)


def is_path(name: str) -> bool:
    """Whether a material is named as only a game's are."""
    return "/" in canonical(name)


def is_black(material: Material) -> bool:
    return max(material.base_color[:3]) < 1e-3


def _stem(name: str) -> str:
    return name.rpartition(".")[0] if name.lower().endswith(_SUFFIXES) else name


def _is_file(image: str) -> bool:
    return bool(image) and not image.startswith("_")


def _linear(stage: Stage) -> tuple[float, float, float]:
    """The game multiplies colours as they are stored, so a tint is in the images' encoding."""
    red, green, blue = (0.0 if stage.image.lower() == "_black" else value**2.2 for value in stage.color[:3])
    return red, green, blue


def _decode_bump(resource: Resource) -> Pixels:
    pixels = as_xyz(decode_file(resource)).copy()
    pixels[..., 1] = 255 - pixels[..., 1]  # the game's green points down the image, and ours up
    return pixels
