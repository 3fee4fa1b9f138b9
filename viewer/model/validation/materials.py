"""Checking materials, lights and lenses."""

from dataclasses import replace
from types import MappingProxyType
from typing import Any, get_args

import numpy as np

from viewer.model.material_parameters import TEXTURE_SLOTS
from viewer.model.materials import AlphaMode, Blend, Material, Texture, Wrap
from viewer.model.optics import Lens, Light, LightKind
from viewer.model.properties import numeric_fields
from viewer.model.report import Report
from viewer.model.validation.arrays import MalformedError, floats, sound

UV_SETS = 2


def check_numbers(record: Any, code: str, where: str, report: Report) -> dict[str, Any]:
    """A record's numeric fields as plain floats and tuples, with the default in place of an unusable one."""
    checked = {}
    kind: type = type(record)
    for name, default in numeric_fields(kind).items():
        if getattr(record, name) is default:  # as most of a material's are
            checked[name] = default
            continue
        try:
            value = floats(getattr(record, name), np.shape(default), name, np.float64)
            if not sound(value):
                raise MalformedError(f"{name} is not finite")
            checked[name] = tuple(value.tolist()) if value.ndim else float(value)
        except MalformedError as error:
            report.add(code, where, f"{error}; the default is used")
            checked[name] = default
    return checked


def check_material(material: Material, report: Report) -> Material:
    changes = check_numbers(material, "material-repaired", material.name, report)
    if material.alpha_mode not in get_args(AlphaMode):
        report.add("material-repaired", material.name, f"unknown alpha mode {material.alpha_mode!r}; drawn opaque")
        changes["alpha_mode"] = "opaque"
    if material.blend not in get_args(Blend):
        report.add("material-repaired", material.name, f"unknown blend {material.blend!r}; it blends normally")
        changes["blend"] = "normal"
    textures = {}
    for slot, texture in material.textures.items():
        if slot in TEXTURE_SLOTS:
            textures[slot] = _check_texture(texture, f"{material.name} ({slot})", report)
        else:
            report.add("material-repaired", material.name, f"unknown texture slot {slot!r}; left out")
    return replace(material, **changes, textures=MappingProxyType(textures))


def _check_texture(texture: Texture, where: str, report: Report) -> Texture:
    changes = check_numbers(texture, "material-repaired", where, report)
    if texture.uv_set not in range(UV_SETS):
        report.add("material-repaired", where, f"UV set {texture.uv_set} is not kept; the first is used")
        changes["uv_set"] = 0
    if len(texture.wrap) != 2 or not set(texture.wrap) <= set(get_args(Wrap)):
        report.add("material-repaired", where, f"unknown wrapping {texture.wrap!r}; it repeats")
        changes["wrap"] = ("repeat", "repeat")
    return replace(texture, **changes)


def check_light(light: Light, report: Report) -> Light:
    changes = check_numbers(light, "light-repaired", light.name, report)
    if light.kind not in get_args(LightKind):
        report.add("light-repaired", light.name, f"unknown kind {light.kind!r}; it is a point light")
        changes["kind"] = "point"
    return replace(light, **changes)


def check_lens(lens: Lens, report: Report) -> Lens:
    lens = replace(lens, **check_numbers(lens, "camera-repaired", lens.name, report))
    if 0 < lens.fov < np.pi and lens.half_height > 0:
        return lens
    report.add("camera-repaired", lens.name, "its field of view is impossible; the default is used")
    return replace(lens, fov=Lens.fov, half_height=Lens.half_height)
