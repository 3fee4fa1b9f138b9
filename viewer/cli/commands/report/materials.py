"""Materials and their images, as `report` gives them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from viewer.model import Image, Material, Texture

_SWITCHES = ("toon", "double_sided", "writes_depth", "casts_shadow", "shine_added", "shine_mirrors")


def material_lines(material: Material) -> Iterator[str]:
    """What goes under the material's row."""
    from viewer.model.material_parameters import stated_parameters

    if told := [f"{_words(row.name)} {numbers(getattr(material, row.name))}" for row in stated_parameters(material)]:
        yield ", ".join(told)
    for slot, texture in material.textures.items():
        size = _size(texture.image)
        described = f"{size[0]}x{size[1]}" if size else "unavailable"
        yield ", ".join([f"{_words(slot)}: {texture.image.name} ({described})", *_mapping(texture)])


def material_row(material: Material) -> tuple[str, ...]:
    traits = [material.shading.replace("pbr", "lit"), material.alpha_mode]
    traits += [_words(material.blend)] * (material.alpha_mode == "blend" and material.blend != "normal")
    traits += ["double-sided"] * material.double_sided
    traits += ["no depth writes"] * (not material.writes_depth) + ["no shadow"] * (not material.casts_shadow)
    traits += ["shine added" if material.shine_added else "shine mixed"] * ("shine" in material.textures)
    traits += ["mirrors by alpha"] * material.shine_mirrors
    return material.name or "(unnamed)", ", ".join(traits)


def image_row(image: Image) -> tuple[str, ...]:
    if image.sought:
        return image.name, "not found; sought in " + ", ".join(image.sought)
    return image.name, image.origin + ("" if _size(image) else " (unreadable)")


def material_record(material: Material) -> dict[str, Any]:
    from viewer.model.material_parameters import PARAMETERS

    return {
        "name": material.name,
        "unlit": bool(material.unlit),
        "alpha_mode": material.alpha_mode,
        "blend": material.blend,
        **{name: bool(getattr(material, name)) for name in _SWITCHES},
        **{name: plain(getattr(material, name)) for name in PARAMETERS},
        "textures": {slot: _texture_record(texture) for slot, texture in material.textures.items()},
    }


def numbers(value: float | tuple[float, ...]) -> str:
    return " ".join(f"{number:.4g}" for number in (value if isinstance(value, tuple) else [value]))


def plain(value: float | tuple[float, ...]) -> float | list[float]:
    """As JSON can hold it."""
    return [float(number) for number in value] if isinstance(value, tuple) else float(value)


def _texture_record(texture: Texture) -> dict[str, Any]:
    return {
        "image": texture.image.name,
        "size": _size(texture.image),
        "origin": texture.image.origin or None,
        "sought": texture.image.sought,
        "uv_set": int(texture.uv_set),
        "offset": plain(texture.offset),
        "rotation": plain(texture.rotation),
        "scale": plain(texture.scale),
    }


def _mapping(texture: Texture) -> Iterator[str]:
    if texture.uv_set:
        yield f"UV set {texture.uv_set}"
    for name, neutral in (("offset", (0, 0)), ("rotation", 0), ("scale", (1, 1))):
        if (value := getattr(texture, name)) != neutral:
            yield f"{name} {numbers(value)}"


def _size(image: Image) -> tuple[int, int] | None:
    pixels = image.pixels()
    return None if pixels is None else (pixels.shape[1], pixels.shape[0])


def _words(name: str) -> str:
    return name.replace("_", " ")
