"""Lowering a submodel's flags and skins to a material."""

from typing import NamedTuple

import numpy as np

from viewer.formats.doomsday.ded.flags import BlendMode, ModelFlag
from viewer.formats.doomsday.ded.records import Submodel, Vector
from viewer.maths.colors import srgb_to_linear
from viewer.model import Image, Material, Texture
from viewer.model.materials import Blend, Slot

MOST_SKINS = 32  # of one range
_BLENDS: dict[int, Blend] = {
    BlendMode.ADD: "add",
    BlendMode.DARK: "darken",
    BlendMode.SUB: "subtract",
    BlendMode.REVSUB: "reverse_subtract",
    BlendMode.MUL: "multiply",
    BlendMode.INVMUL: "exclusion",
    BlendMode.INV: "inverse_multiply",
}
# Only the first that is present acts. Each gives a mode and an opacity, or None to leave the submodel's own.
_SHADOWS: tuple[tuple[ModelFlag, int | None, float | None], ...] = (
    (ModelFlag.BRIGHTSHADOW, BlendMode.ADD, 0.8),
    (ModelFlag.BRIGHTSHADOW2, BlendMode.ADD, None),
    (ModelFlag.DARKSHADOW, BlendMode.DARK, None),
    (ModelFlag.SHADOW2, None, 0.2),
    (ModelFlag.SHADOW1, None, 0.62),
)


class Look(NamedTuple):
    """All that a material is made from; equal looks share one."""

    skin: Image | None
    blend: Blend
    opacity: float
    unlit: bool
    two_sided: bool
    writes_depth: bool
    shiny_skin: Image | None
    shiny: float
    shiny_color: Vector
    shine_added: bool

    def material(self, name: str) -> Material:
        images: dict[Slot, Image | None] = {"base_color": self.skin, "shine": self.shiny_skin}
        red, green, blue = srgb_to_linear(np.clip(self.shiny_color, 0, 1)).tolist()
        # Skins in formats that have alpha use it, and nothing in a definition says so.
        has_alpha = self.skin is not None and self.skin.origin.lower().endswith((".png", ".tga"))
        return Material(
            name,
            unlit=self.unlit,
            base_color=(1.0, 1.0, 1.0, self.opacity),
            roughness=0.9,
            alpha_mode="blend" if self.blend != "normal" or self.opacity < 1 or has_alpha else "opaque",
            blend=self.blend,
            double_sided=self.two_sided,
            writes_depth=self.writes_depth,
            casts_shadow=self.blend == "normal",
            shine_strength=self.shiny,
            shine_color=(red, green, blue),
            shine_added=self.shine_added,
            textures={slot: Texture(image) for slot, image in images.items() if image},
        )


def look_of(sub: Submodel, flags: int, skin: Image | None, shiny_skin: Image | None) -> Look:
    """`flags` are the submodel's final ones."""
    mode, opacity = next(((mode, opacity) for flag, mode, opacity in _SHADOWS if flags & flag), (None, None))
    if flags & (ModelFlag.REVSUBTRACT | ModelFlag.SUBTRACT):
        mode = BlendMode.REVSUB if flags & ModelFlag.REVSUBTRACT else BlendMode.SUB
    return Look(
        skin,
        _BLENDS.get(sub.blend_mode if mode is None else mode, "normal"),
        min(max(1 - sub.alpha, 0.0), 1.0) if opacity is None else opacity,
        unlit=bool(flags & ModelFlag.FULLBRIGHT and not flags & ModelFlag.DIM),
        two_sided=bool(flags & ModelFlag.TWOSIDED),
        writes_depth=not flags & ModelFlag.NOZ,
        shiny_skin=shiny_skin,
        shiny=min(max(sub.shiny, 0.0), 1.0),
        shiny_color=sub.shiny_color,
        shine_added=bool(flags & ModelFlag.SPECULAR),
    )


def skin_cycle(sub: Submodel, flags: int, first: int, number: int) -> list[int]:
    """The skins shown in turn, from skin `first`. `number` is the object's id, colour and skin selector at once."""
    if flags & ModelFlag.SKINTRANS:
        return [number]
    if flags & ModelFlag.SELSKIN:
        first = sub.sel_skins[_selected(sub, number)]
    count = min(max(sub.skin_range, 1), MOST_SKINS)
    return [first + number % count] if flags & ModelFlag.IDSKIN else list(range(first, first + count))


def numbers_shown(sub: Submodel, flags: int, skin_count: int) -> list[int]:
    """The least object numbers that between them show every skin which `skin_cycle` picks by number."""
    if flags & ModelFlag.SKINTRANS:
        return list(range(min(skin_count, MOST_SKINS)))
    numbers = list(range(min(sub.skin_range, MOST_SKINS))) if flags & ModelFlag.IDSKIN else []
    if flags & ModelFlag.SELSKIN:
        numbers += {sub.sel_skins[_selected(sub, number)]: number for number in range(255, -1, -1)}.values()
    return numbers


def _selected(sub: Submodel, number: int) -> int:
    bits, shift = number & sub.sel_skin_mask, sub.sel_skin_shift
    return min(bits >> shift if shift >= 0 else bits << min(-shift, 8), len(sub.sel_skins) - 1)
