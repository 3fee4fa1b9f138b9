"""What the Scene tab says about one mesh, material, skin, light or camera, as lines of plain values."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import NamedTuple

import numpy as np

from viewer.animation import ModelInstance
from viewer.app.tools.outliner.outline import Row
from viewer.app.ui.wording import name_or_number
from viewer.maths import Pixels
from viewer.maths.colors import srgb_to_linear
from viewer.model import Emitter, Image, Lens, Light, Material, Mesh, Placement, RenderModel, Texture
from viewer.model.dyes import Dye, DyedImage
from viewer.model.geometry import CORNERS
from viewer.model.material_parameters import TEXTURE_SLOTS, stated_parameters
from viewer.model.materials import AlphaMode
from viewer.words import counted

_STREAMS = {
    "normals": "normals",
    "tangents": "tangents",
    "uv0": "UV",
    "uv1": "UV 1",
    "colors": "colours",
    "weights": "weights",
}
_SWATCH_SHADE = 176  # of a dye's 256: light, but short of the highlights
ALPHA_WORDS: dict[AlphaMode, str] = {"opaque": "opaque", "mask": "mask (cut-out)", "blend": "blend"}


class AlphaChoice(NamedTuple):
    material: int


class Line(NamedTuple):
    label: str = ""
    value: str = ""
    heading: bool = False
    colour: Sequence[float] = ()  # linear, for a swatch
    material: int | None = None  # the line leads to this one
    image: Image | None = None  # its thumbnail covers this line and the next two
    beside_image: bool = False
    path: bool = False  # the value's end matters most, and a click copies it
    choice: AlphaChoice | Dye | None = None  # what a click offers to change


def describe(instance: ModelInstance, row: Row) -> list[Line]:
    model = instance.model
    match row.kind:
        case "piece":
            return _piece(instance, row.item)
        case "mesh":
            placed = model.placements[row.item]
            return _placement(model, placed) + _mesh(model, placed.mesh, instance.variant)
        case "unplaced":
            return _mesh(model, model.meshes[row.item], instance.variant)
        case "material":
            return _material(instance, row.item)
        case "light":
            return _light(instance.light(row.item))
        case "emitter":
            return _emitter(instance.emitter(row.item))
        case "camera":
            return _camera(instance.camera(row.item))
    skin = model.skins[row.item]
    root = "none" if skin.root is None else name_or_number(model.nodes[skin.root].name, "node", skin.root)
    return [Line("Joints", f"{len(skin.joints):,}"), Line("Root", root)]


def _numbers(*values: float) -> str:
    return "  ".join(f"{value:z.3f}" if abs(value) < 100 else f"{value:z.5g}" for value in values)


def _colour(label: str, values: Sequence[float]) -> Line:
    return Line(label, _numbers(*values[:3]), colour=values[:3])


def _placement(model: RenderModel, placed: Placement) -> list[Line]:
    lines = [Line("Mesh", name_or_number(placed.mesh.name, "mesh", placed.mesh.index))]
    if not model.rest.visible[placed.node]:
        lines.append(Line("At rest", "hidden"))
    if role := model.nodes[placed.node].role:
        lines.append(Line("Role", role))
    if placed.copies is not None:
        lines.append(Line("Instances", f"{placed.copy_count:,}"))
    if skin := placed.skin:
        name = name_or_number(skin.name, "skin", skin.index)
        lines.append(Line("Skin", f"{name} · {counted(len(skin.joints), 'joint')}"))
    return lines


def _mesh(model: RenderModel, mesh: Mesh, variant: int | None) -> list[Line]:
    streams = {stream for block in mesh.blocks for stream in block.streams}
    low, high = mesh.box.tolist()
    parts = list(_parts(model, mesh, variant))
    return [
        Line("Triangles", f"{mesh.triangle_count:,}"),
        Line("Vertices", f"{mesh.vertex_count:,}"),
        Line("Data", ", ".join(word for stream, word in _STREAMS.items() if stream in streams) or "positions only"),
        *([Line("Morphs", f"{len(mesh.channels):,}")] if mesh.channels else []),
        *_sways(mesh),
        Line("Parts", f"{len(parts):,}", heading=True),
        *parts,
        Line("Bounds", "as stored", heading=True),
        Line("Size", _numbers(*(mesh.box[1] - mesh.box[0]).tolist())),
        Line("Minimum", _numbers(*low)),
        Line("Maximum", _numbers(*high)),
    ]


def _sways(mesh: Mesh) -> Iterable[Line]:
    for sway in (block.sway for block in mesh.blocks if block.sway is not None):
        constraints = np.asarray(sway.constraints)
        yield Line("Sway", heading=True)
        yield Line("Reach", _numbers(sway.displacement))
        yield Line("Tightness", _numbers(sway.tightness))
        yield Line("Period", _numbers(sway.period))
        yield Line("Free vertices", f"{np.count_nonzero(constraints):,} of {len(constraints):,}")


def _emitter(emitter: Emitter) -> list[Line]:
    """A line for each field that holds a plain value, and then the textures."""
    lines, textures = [], []
    for field in fields(emitter):
        label, value = (
            field.name.replace("color", "colour").replace("_", " ").capitalize(),
            getattr(emitter, field.name),
        )
        match value:
            case Texture():
                textures += _texture(label, value)
            case bool():
                lines.append(Line(label, "yes" if value else "no"))
            case int() | str() if field.name != "name":
                lines.append(Line(label, str(value)))
            case float():
                lines.append(Line(label, _numbers(value)))
            case (int() | float(), *_):
                lines.append(_colour(label, value) if "color" in field.name else Line(label, _numbers(*value)))
    return lines + textures


def _parts(model: RenderModel, mesh: Mesh, variant: int | None) -> Iterable[Line]:
    """A line for each of the file's primitives, however many draws it was split into."""
    corners: dict[int, int] = {}
    for part in mesh.parts:
        corners[part.primitive] = corners.get(part.primitive, 0) + part.count
    for primitive, part in {part.primitive: part for part in mesh.parts}.items():
        index = part.material_in(variant)
        material = model.materials[index]
        count = counted(corners[primitive] // CORNERS[part.mode], part.mode.removesuffix("s"))
        yield Line(name_or_number(material.name, "material", index), count, colour=material.base_color, material=index)


def dye_colours(dye: Dye) -> Pixels:
    """(choices, 3) in sRGB."""
    return dye.ramps[:, _SWATCH_SHADE, :3]


def _piece(instance: ModelInstance, holder: int) -> list[Line]:
    model = instance.model
    drawn = (model.nodes[node].mesh for node in model.pieces[holder] if model.rest.visible[node])
    meshes = [mesh for mesh in drawn if mesh]
    materials = [model.materials[part.material_in(instance.variant)] for mesh in meshes for part in mesh.parts]
    return [Line("Triangles", f"{sum(mesh.triangle_count for mesh in meshes):,}"), *_dyes(instance, materials)]


def _dyes(instance: ModelInstance, materials: list[Material]) -> list[Line]:
    images = (texture.image for material in materials for texture in material.textures.values())
    dyes = {dye.name: dye for image in images if isinstance(image, DyedImage) for dye in image.used_dyes()}
    lines = [Line("Colours", "for the whole model", heading=True)] if dyes else []
    for name, dye in dyes.items():
        number = instance.dye(name)
        colour = srgb_to_linear(dye_colours(dye)[number % len(dye.ramps)] / 255).tolist()
        lines.append(Line(name.capitalize(), str(number), colour=colour, choice=dye))
    return lines


def _material(instance: ModelInstance, index: int) -> list[Line]:
    material = instance.material(index)
    alpha = f"mask at {material.alpha_cutoff:.3f}" if material.alpha_mode == "mask" else material.alpha_mode
    if material.alpha_mode == "blend" and material.blend != "normal":
        alpha = "additive" if material.blend == "add" else material.blend.replace("_", " ")
    lines = [
        Line("Shading", f"{material.shading.replace('pbr', 'lit')}, {'two' if material.double_sided else 'one'}-sided"),
        _colour("Base colour", material.base_color),
        Line("Alpha", f"{_numbers(material.base_color[3])}  {alpha}", choice=AlphaChoice(index)),
    ]
    for row in stated_parameters(material):
        if row.feature not in ("base", "shine"):  # these have lines of their own
            value = getattr(material, row.name)
            lines.append(_colour(row.label, value) if row.color else Line(row.label, _numbers(*np.ravel(value))))
    if "shine" in material.textures:
        joined = "added" if material.shine_added else "mixed"
        joined += " by 1 - alpha" * material.shine_mirrors
        lines += [
            Line("Shine", f"{_numbers(material.shine_strength)}  {joined}"),
            _colour("Shine tint", material.shine_color),
        ]
    if not material.writes_depth:
        lines.append(Line("Writes depth", "no"))
    if not material.casts_shadow:
        lines.append(Line("Casts shadow", "no"))
    lines += _dyes(instance, [material])
    if material.textures:
        lines.append(Line("Textures", str(len(material.textures)), heading=True))
    for slot, texture in material.textures.items():
        lines += _texture(TEXTURE_SLOTS[slot].label, texture)
    return lines


def _texture(title: str, texture: Texture) -> list[Line]:
    image = texture.image
    sampling = [f"UV {texture.uv_set}", "/".join(dict.fromkeys(texture.wrap)), *([] if texture.smooth else ["nearest"])]
    lines = [
        Line(title, image=image, beside_image=True),
        Line("", image.name, beside_image=True, path=True),
        Line("", " · ".join([*sampling, *([image.origin] if image.origin == "embedded" else [])]), beside_image=True),
    ]
    if image.origin not in ("", "embedded"):
        lines.append(Line("Found at", image.origin, path=True))
    lines += [Line("" if n else "Sought in", place, path=True) for n, place in enumerate(image.sought)]
    if (texture.offset, texture.rotation, texture.scale) != ((0, 0), 0, (1, 1)):
        lines += [
            Line("Offset", _numbers(*texture.offset)),
            Line("Rotation", f"{math.degrees(texture.rotation):z.1f}°"),
            Line("Scale", _numbers(*texture.scale)),
        ]
    return lines


def _light(light: Light) -> list[Line]:
    lines = [
        Line("Kind", light.kind),
        _colour("Colour", light.color),
        Line("Intensity", f"{_numbers(light.intensity)} {'lux' if light.kind == 'directional' else 'candela'}"),
        Line("Range", _numbers(light.range) if light.range else "unlimited"),
    ]
    if light.kind == "spot":
        lines.append(Line("Cone", f"{math.degrees(light.inner_cone):.1f}° to {math.degrees(light.outer_cone):.1f}°"))
    return lines


def _camera(lens: Lens) -> list[Line]:
    if lens.orthographic:
        return [Line("Kind", "orthographic"), Line("Height", _numbers(2 * lens.half_height))]
    return [Line("Kind", "perspective"), Line("Field of view", f"{math.degrees(lens.fov):.1f}° vertical")]
