"""The effective values of materials, textures, lights, cameras and emitters: those that can change a picture."""

import hashlib
from collections.abc import Container, Iterator
from dataclasses import fields
from typing import Any, get_args
from weakref import WeakKeyDictionary

import numpy as np

from viewer.maths import Pixels, normal_maps
from viewer.model import Emitter, Image, Lens, Light, Material, Texture
from viewer.model.dyes import DyedImage
from viewer.model.materials import Slot

Record = Material | Light | Lens | Emitter
Values = dict[str, Any]  # by field; a texture's are keyed as in tracks, such as "normal.offset"

LEAST_VALUE = 1e-3

_FRACTIONS = ("metallic", "roughness", "specular", "transmission", "shine_strength")  # the shader clamps these
_LIT_ONLY = ("metallic", "roughness", "emissive", "specular", "specular_color", "ior", "transmission")
_NEEDS_TEXTURE = {
    "normal_scale": "normal",
    "occlusion_strength": "occlusion",
    "shine_strength": "shine",
    "shine_color": "shine",
    "shine_added": "shine",
}
_CHANNELS = {"metallic_roughness": (1, 2), "occlusion": (0,), "transmission": (0,), "specular": (3,)}
_RGB, _RGBA = (0, 1, 2), (0, 1, 2, 3)
_RELATIVE = ("intensity", "range", "core", "half_height", "near", "far")  # their sizes depend on the unit

_digests: WeakKeyDictionary[Image, dict[bool, tuple[bytes, ...]]] = WeakKeyDictionary()


def effective_values(record: Record, unit: float = 1.0, driven: Container[str] = ()) -> Values:
    """`unit` multiplies lengths. `driven` names the fields that clips animate, which may not stay at zero."""
    values = _fields(record, "name")
    if isinstance(record, Material):
        return _of_material(record, values, driven)
    if isinstance(record, Light):
        return _of_light(record, values, unit)
    if isinstance(record, Lens):
        return _of_lens(record, values, unit)
    return _of_emitter(record, values)


def differing(old: Values, new: Values) -> list[str]:
    """A value that has an effect on one side only is left out: whatever switched it on or off differs too."""
    return [name for name in old if name in new and not same_value(name, old[name], new[name])]


def same_value(name: str, old: Any, new: Any) -> bool:
    if old == new:
        return True
    if not (_numeric(old) and _numeric(new) and np.shape(old) == np.shape(new)):
        return False
    relative, absolute = (LEAST_VALUE, 0.0) if name in _RELATIVE else (1e-6, LEAST_VALUE)
    return bool(np.allclose(old, new, rtol=relative, atol=absolute))


def value_changes(old: Values, new: Values) -> Iterator[str]:
    for name in differing(old, new):
        slot, _, field = name.rpartition(".")
        texture = f"{slot} texture".removeprefix("texture ")
        if field == "used":
            yield f"{texture} {'added' if new[name] else 'removed'}"
        elif field == "image":
            yield f"{texture} has another picture"
        elif field == "dyes":
            yield f"{texture} has other dyes"
        else:
            label = f"{texture}'s {field}" if slot else field
            yield f"{label} {_shown(old[name])}, now {_shown(new[name])}"


def _of_material(material: Material, values: Values, driven: Container[str]) -> Values:
    # Vertex colours are compared on the meshes that have them.
    values = _without(values, "textures", "vertex_colors", "emissive_strength")
    values["emissive"] = tuple(channel * material.emissive_strength for channel in material.emissive)
    values |= {name: min(max(values[name], 0.0), 1.0) for name in _FRACTIONS}
    opaque = material.alpha_mode == "opaque"
    if opaque:
        values["base_color"] = (*material.base_color[:3], 1.0)
    unused = [*_LIT_ONLY, "normal", "occlusion", "metallic_roughness"] if material.unlit else []
    idle = {name for name in ("emissive", "transmission") if not np.any(values[name]) and name not in driven}
    if "emissive_strength" in driven:
        idle.discard("emissive")
    slots = {slot: texture for slot, texture in material.textures.items() if slot not in {*unused, *idle}}
    unused += [name for name, slot in _NEEDS_TEXTURE.items() if slot not in slots]
    unused += ["alpha_cutoff"] * (material.alpha_mode != "mask") + ["blend"] * (material.alpha_mode != "blend")
    uses_alpha = not opaque or material.shine_mirrors
    for slot in get_args(Slot):
        if slot not in unused:
            channels = _RGBA if slot == "base_color" and uses_alpha else _CHANNELS.get(slot, _RGB)
            values |= _of_texture(slot, slots.get(slot), channels)
    return _without(values, *unused)


def _of_texture(slot: str, texture: Texture | None, channels: tuple[int, ...]) -> Values:
    values: Values = {"used": texture is not None}
    if texture is not None:
        digests = _digest(texture.image, slot == "normal")
        values |= _fields(texture) | {"image": tuple(digests[channel] for channel in channels), "dyes": digests[4]}
        if slot == "shine":  # looked up by the normal
            values = _without(values, "uv_set", "offset", "rotation", "scale")
    return {f"{slot}.{name}": value for name, value in values.items()}


def _digest(image: Image, normals: bool) -> tuple[bytes, ...]:
    """A hash of each channel, then of the dyes. A picture that cannot be read is known by its name."""
    known = _digests.setdefault(image, {})
    if normals not in known:
        pixels = image.pixels()
        image.forget()
        if pixels is None:
            known[normals] = (*[image.name.encode(errors="replace")] * 4, b"")
        else:
            dyes = b""
            if isinstance(image, DyedImage):
                ramps = (dye.name.encode(errors="replace") + _hash(dye.ramps) for dye in image.used_dyes())
                others = {dye.name: dye.default + 1 + layer for layer, dye in enumerate(image.dyes)}
                dyes = b"".join(ramps) + _hash(image.dyed(others))
            pixels = normal_maps.as_xyz(pixels) if normals else pixels
            known[normals] = (*(_hash(pixels[..., channel]) for channel in _RGBA), dyes)
    return known[normals]


def _hash(pixels: Pixels) -> bytes:
    return hashlib.sha256(np.ascontiguousarray(pixels).data).digest() + repr(pixels.shape).encode()


def _of_light(light: Light, values: Values, unit: float) -> Values:
    peak = max(light.color)
    values["color"] = tuple(channel / (peak or 1.0) for channel in light.color)
    values["intensity"] *= peak * (1.0 if light.kind == "directional" else unit**2)
    values |= {"range": max(light.range, 0.0) * unit, "core": light.core * unit}
    unused = ["range", "core"] * (light.kind == "directional") + ["inner_cone", "outer_cone"] * (light.kind != "spot")
    return _without(values, "forward", *unused)


def _of_lens(lens: Lens, values: Values, unit: float) -> Values:
    values |= {name: values[name] * unit for name in ("half_height", "near", "far")}
    unstated = (name for name in ("near", "far", "aspect") if not values[name])
    return _without(values, "forward", "fov" if lens.orthographic else "half_height", *unstated)


def _of_emitter(emitter: Emitter, values: Values) -> Values:
    values |= _of_texture("texture", emitter.texture, _RGBA) | {"event": emitter.event.casefold()}
    needs = {
        "event": emitter.release == "explosion",
        "loop": emitter.release == "single",
        "target": emitter.homing,
        "stretch": emitter.facing == "velocity",
        **{name: emitter.has_mid for name in values if name.endswith("_mid") and name != "has_mid"},
    }
    return _without(values, "texture", "trigger", *(name for name, met in needs.items() if not met))


def _fields(record: Record | Texture, *left_out: str) -> Values:
    return {field.name: getattr(record, field.name) for field in fields(record) if field.name not in left_out}


def _without(values: Values, *names: str) -> Values:
    return {name: value for name, value in values.items() if name not in names}


def _numeric(value: Any) -> bool:
    return all(isinstance(one, float) for one in (value if isinstance(value, tuple) else (value,)))


def _shown(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_shown, value))})"
    return f"{value:.4g}" if isinstance(value, float) else str(value)
