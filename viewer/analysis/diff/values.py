"""The effective values of materials, textures, lights, cameras and emitters: those that can change a picture."""

import hashlib
from collections.abc import Collection, Iterator
from dataclasses import fields, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from viewer.maths import Pixels, normal_maps
from viewer.model import Emitter, Image, Lens, Light, Material, Texture
from viewer.model.dyes import DyedImage
from viewer.model.material_parameters import FEATURES, PARAMETERS, TEXTURE_SLOTS, active_features, active_parameters

Record = Material | Light | Lens | Emitter
Values = dict[str, Any]  # by field; a texture's are keyed as in tracks, such as "normal.offset"

LEAST_VALUE = 1e-3

_RGBA = (0, 1, 2, 3)
_LENGTHS = [row.name for row in PARAMETERS.values() if row.length]
_RELATIVE = ("intensity", "range", "core", "half_height", "near", "far", *_LENGTHS)  # their sizes depend on the unit

_digests: WeakKeyDictionary[Image, dict[bool, tuple[bytes, ...]]] = WeakKeyDictionary()


def effective_values(record: Record, unit: float = 1.0, driven: Collection[str] = ()) -> Values:
    """`unit` multiplies lengths. `driven` names the fields that clips animate, which may not stay at zero."""
    values = _fields(record, "name")
    if isinstance(record, Material):
        return _of_material(record, values, unit, driven)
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


def _of_material(material: Material, values: Values, unit: float, driven: Collection[str]) -> Values:
    red, green, blue = (channel * material.emissive_strength for channel in material.emissive)
    material = replace(material, emissive=(red, green, blue))
    driven = {"emissive" if name == "emissive_strength" else name for name in driven}
    features = active_features(material, driven)
    # Vertex colours are compared on the meshes that have them.
    unused = ["textures", "vertex_colors", "emissive_strength"]
    unused += ["blend"] * (material.alpha_mode != "blend") + ["shine_added"] * ("shine" not in material.textures)
    unused += ["outline_mode"] * (not material.toon)
    unused += ["blends_with_depth", "render_queue"] * (not material.toon or material.alpha_mode != "blend")
    effective = {row.name for row in active_parameters(material, driven)}
    for name, feature in FEATURES.items():
        if name in active_features(material, {*driven, feature.switch}):
            effective.add(feature.switch)  # even at zero, to tell that the feature was switched on
    for name, row in PARAMETERS.items():
        value = getattr(material, name)
        if name not in effective:
            unused.append(name)
        elif row.width == 1:  # clamped, as for the shaders
            value = min(max(value, row.range[0]), row.range[1]) * (unit if row.length else 1.0)
        values[name] = value
    opaque = material.alpha_mode == "opaque"
    if opaque:
        values["base_color"] = (*material.base_color[:3], 1.0)
    for slot in TEXTURE_SLOTS.values():
        if slot.feature in features:
            read = "rgb" if slot.name == "base_color" and opaque and not material.shine_mirrors else slot.channels
            channels = tuple(map("rgba".index, read))
            values |= _of_texture(slot.name, material.textures.get(slot.name), channels, slot.normals)
    return _without(values, *unused)


def _of_texture(slot: str, texture: Texture | None, channels: tuple[int, ...], normals: bool = False) -> Values:
    values: Values = {"used": texture is not None}
    if texture is not None:
        digests = _digest(texture.image, normals)
        values |= _fields(texture) | {"image": tuple(digests[channel] for channel in channels), "dyes": digests[4]}
        if slot in ("shine", "matcap"):  # looked up by the normal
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
