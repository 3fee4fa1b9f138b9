"""MToon, VRM's toon material. VRM 0.x's properties are converted to 1.0's as UniVRM does it."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from viewer.formats.fields import Fields
from viewer.formats.gltf import extensions
from viewer.formats.gltf.document import Document
from viewer.maths.colors import srgb_to_linear
from viewer.maths.surfaces import offset_from_top
from viewer.model import Material, ModelError, Texture
from viewer.model.materials import AlphaMode, OutlineMode, Slot

_OUTLINES: dict[str, OutlineMode] = {"none": "none", "worldCoordinates": "world", "screenCoordinates": "screen"}

_OLD_OUTLINES: dict[int, OutlineMode] = {0: "none", 1: "world", 2: "screen"}
_OLD_WIDTH_UNITS = {"none": 0.0, "world": 0.01, "screen": 0.005}  # centimetres, and per cent of half the height
_OLD_ALPHA_MODES: dict[int, AlphaMode] = {0: "opaque", 1: "mask", 2: "blend", 3: "blend"}
_OLD_QUEUES = {2: 3000, 3: 2501}  # Unity's, by blend mode
_WITH_DEPTH, _CULL_BACK = 3, 2
_OLD_SLOTS: dict[Slot, str] = {
    "base_color": "_MainTex",
    "shade": "_ShadeTexture",
    "normal": "_BumpMap",
    "emissive": "_EmissionMap",
    "matcap": "_SphereAdd",
    "rim": "_RimTexture",
    "outline_width": "_OutlineWidthTexture",
    "uv_animation_mask": "_UvAnimMaskTexture",
}


def with_settings(material: Material, toon: Fields) -> Material:
    """Add what MToon 1.0 says beside its numbers and textures."""
    with_depth = toon.flag("transparentWithZWrite")
    return replace(
        material,
        toon=True,
        outline_mode=toon.choice("outlineWidthMode", _OUTLINES, "none"),
        blends_with_depth=with_depth,
        render_queue=_within_queue(toon.number("renderQueueOffsetNumber", 0), with_depth),
    )


class OldMaterials:
    """The MToon entries among VRM 0.x's `materialProperties`, which run parallel to the materials."""

    def __init__(self, document: Document) -> None:
        self._entries: dict[int, Fields] = {}
        self._queues: dict[int, set[float]] = {mode: set() for mode in _OLD_QUEUES}
        with suppress(ModelError):  # damage here leaves plain glTF materials
            listed = document.extension(extensions.VRM_0).children("materialProperties")
            self._entries = {index: entry for index, entry in enumerate(listed) if entry.raw("shader") == "VRM/MToon"}
        for entry in self._entries.values():
            with suppress(ModelError):  # `convert` reports it
                if (mode := _blend_mode(entry)) in _OLD_QUEUES:
                    self._queues[mode].add(_queue(entry))

    def __contains__(self, index: int) -> bool:
        return index in self._entries

    def convert(self, index: int, fallback: Material, read: Callable[[Fields], Texture | None]) -> Material:
        """`fallback` is the glTF material, which gives what the entry leaves out."""
        entry = self._entries[index]
        number, vectors = entry.child("floatProperties").number, entry.child("vectorProperties")
        mode = _blend_mode(entry)
        textures = {**fallback.textures, **_textures(entry, read)}
        if "base_color" in textures:
            textures.setdefault("shade", textures["base_color"])
        # The ramp ran from the shift up to an end that "toony" drew towards it.
        start = number("_ShadeShift", 0.0)
        end = 1 + (start - 1) * min(max(number("_ShadeToony", 0.9), 0.0), 1.0)
        outline = entry.child("floatProperties").choice("_OutlineWidthMode", _OLD_OUTLINES, 0)
        values: dict[str, Any] = {
            "shade_color": _color(vectors, "_ShadeColor", (0.97, 0.81, 0.86))[:3],
            "shading_shift": min(max(-(start + end) / 2, -1.0), 1.0),
            "shading_toony": min(max(1 - (end - start) / 2, 0.0), 1.0),
            "gi_equalization": min(max(1 - number("_IndirectLightIntensity", 0.1), 0.0), 1.0),
            "normal_scale": number("_BumpScale", fallback.normal_scale),
            "alpha_cutoff": number("_Cutoff", fallback.alpha_cutoff),
            "rim_color": _color(vectors, "_RimColor")[:3],
            "rim_power": number("_RimFresnelPower", 1.0),
            "rim_lift": number("_RimLift", 0.0),
            "outline_mode": outline,
            "outline_width": number("_OutlineWidth", 0.5) * _OLD_WIDTH_UNITS[outline],
            "outline_color": _color(vectors, "_OutlineColor")[:3],
            "outline_lighting": number("_OutlineLightingMix", 1.0) if number("_OutlineColorMode", 0) else 0.0,
            "scroll_u": number("_UvAnimScrollX", 0.0),
            "scroll_v": -number("_UvAnimScrollY", 0.0),
            "uv_spin": number("_UvAnimRotation", 0.0) * math.tau,
        }
        if "_Color" in vectors:
            values["base_color"] = _color(vectors, "_Color")
        if "_EmissionColor" in vectors:  # linear already
            values["emissive"] = vectors.numbers("_EmissionColor", (0.0,) * 4)[:3]
            values["emissive_strength"] = 1.0
        if "_BlendMode" in entry.child("floatProperties"):
            values["alpha_mode"] = _OLD_ALPHA_MODES[mode]
        if "_CullMode" in entry.child("floatProperties"):
            values["double_sided"] = number("_CullMode", _CULL_BACK) != _CULL_BACK
        if mode in _OLD_QUEUES:  # only the order of the queues is kept
            queues = sorted(self._queues[mode])
            rank = queues.index(_queue(entry)) - (0 if mode == _WITH_DEPTH else len(queues) - 1)
            values["blends_with_depth"] = mode == _WITH_DEPTH
            values["render_queue"] = _within_queue(rank, mode == _WITH_DEPTH)
        return replace(fallback, toon=True, textures=textures, **values)


def _within_queue(offset: float, with_depth: bool) -> int:
    least, most = (0, 9) if with_depth else (-9, 0)
    return round(min(most, max(least, offset)))


def _blend_mode(entry: Fields) -> int:
    return entry.child("floatProperties").choice("_BlendMode", {mode: mode for mode in _OLD_ALPHA_MODES}, 0)


def _queue(entry: Fields) -> float:
    queue = entry.number("renderQueue", -1)
    return queue if queue >= 0 else _OLD_QUEUES[_blend_mode(entry)]


def _color(vectors: Fields, key: str, default: tuple[float, ...] = (0.0, 0.0, 0.0)) -> tuple[float, ...]:
    *encoded, alpha = vectors.numbers(key, (*default, 1.0))
    return (*srgb_to_linear(encoded).tolist(), alpha)


def _textures(entry: Fields, read: Callable[[Fields], Texture | None]) -> dict[Slot, Texture]:
    """All but the matcap share the main texture's transform, which has V running up."""
    indices = entry.child("textureProperties")
    left, bottom, across, up = entry.child("vectorProperties").numbers("_MainTex", (0.0, 0.0, 1.0, 1.0))
    transform = {extensions.TEXTURE_TRANSFORM: {"offset": [*offset_from_top(left, bottom, up)], "scale": [across, up]}}
    textures: dict[Slot, Texture] = {}
    for slot, key in _OLD_SLOTS.items():
        use = {"index": indices.raw(key), "extensions": {} if slot == "matcap" else transform}
        if indices.number(key, -1) >= 0 and (texture := read(Fields(use, f"{indices.where}.{key}"))):
            textures[slot] = texture
    return textures
