"""The common profile's constant, Lambert, Phong and Blinn shading, as our one material."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np

from viewer.formats.collada.document import Document, damaged, floats, name, number, text
from viewer.formats.contract import Request
from viewer.formats.packing import ALPHA, LUMINANCE, Channel, found, packed
from viewer.maths import Floats
from viewer.maths.colors import srgb_to_linear
from viewer.maths.surfaces import offset_from_top
from viewer.model import Image, Material, ModelError, Texture
from viewer.model.materials import Slot, Wrap, phong_roughness
from viewer.resources.images import embedded

_SHADERS = ("phong", "blinn", "lambert", "constant")
_WRAPS: dict[str, Wrap] = {"MIRROR": "mirror", "CLAMP": "clamp", "BORDER": "clamp", "NONE": "clamp"}
_NORMAL_MAP = ".//bump[@bumptype='NORMALMAP']/texture"
_MAPPED = ("diffuse", "emission", "specular", "transparent")


class Materials:
    def __init__(self, document: Document, request: Request) -> None:
        self._document, self._resolver = document, request.resolver
        self._builder, self._report = request.builder, request.builder.report
        self._image = cache(self._read_image)
        self._add = cache(self._read)

    def bind(self, symbol: str, use: Element | None, uv_sets: tuple[int, ...], two_sided: bool) -> int | None:
        """The material that an <instance_material> gives to faces with these sets of UVs."""
        url = symbol if use is None else use.get("target", "")
        material = self._document.find(url, "material")
        if material is None:
            if url:
                self._report.add("material-missing", symbol, f"{url!r} names no material in this file")
            return None
        inputs = [] if use is None else use.findall("bind_vertex_input")
        second = (given for given in inputs if uv_sets[1:] and given.get("input_set") == str(uv_sets[1]))
        return self._add(material, frozenset(given.get("semantic", "") for given in second), two_sided)

    def _read(self, material: Element, on_second_set: frozenset[str], two_sided: bool) -> int | None:
        label = name(material)
        try:
            instance = material.find("instance_effect")
            effect = self._document.follow(material if instance is None else instance, "url", "effect")
            shaders = [found for found in effect.iterfind("profile_COMMON/technique/*") if found.tag in _SHADERS]
            if not shaders:
                raise ModelError("its effect has only custom shaders, which are not run")
            texture = partial(self._texture, effect, on_second_set, label)
            shaded = _shade(effect, shaders[0], texture)
            if (use := shaders[0].find("transparent/texture")) is not None and (mask := texture(use)):
                shaded = self._masked(shaded, mask, effect, shaders[0], label)
            for loss in _losses(effect, shaders[0]):
                self._report.add("material-approximated", label, loss)
        except ModelError as error:
            self._report.add("material-repaired", label, str(error))
            shaded = Material(base_color=(0.5, 0.5, 0.5, 1.0))
        return self._builder.add_material(replace(shaded, name=label, double_sided=shaded.double_sided or two_sided))

    def _masked(self, shaded: Material, mask: Texture, effect: Element, shader: Element, label: str) -> Material:
        """With its opacity map in the alpha of its base colour."""
        base, mode = shaded.textures.get("base_color"), _opaque_mode(shader)
        # Exporters that name the colour map here mean its alpha, whichever RGB mode they write.
        if base and base.image is mask.image and mode != "A_ZERO":
            return shaded
        strength = 1.0 if mode.endswith("ONE") else _transparency(effect, shader) or 1.0
        channel = Channel(mask, inverted=mode.endswith("ZERO"), alpha="RGB" not in mode, strength=strength)
        masked = packed(base, {ALPHA: channel}, self._report, label)
        return replace(shaded, textures={**shaded.textures, "base_color": masked}) if masked else shaded

    def _texture(self, effect: Element, on_second_set: frozenset[str], label: str, use: Element) -> Texture | None:
        # 1.4 goes from sampler to surface to image, 1.5 from sampler to image, and some exporters straight there.
        key = use.get("texture", "")
        sampler = _parameter(effect, key)
        link = sampler.find(".//instance_image")
        surface = _parameter(effect, text(sampler, "*/source"))
        url = text(surface, "*/init_from") or key if link is None else link.get("url", "")
        image = self._document.find(url, "image")
        if image is None:
            self._report.add("texture-unreadable", label, f"{url!r} names no image in this file")
            return None
        repeat_u, repeat_v = (number(text(use, f".//repeat{axis}"), 1.0) for axis in "UV")
        offset_u, offset_v = (number(text(use, f".//offset{axis}"), 0.0) for axis in "UV")
        wrap_s, wrap_t = (_WRAPS.get(text(sampler, f"*/wrap_{axis}"), "repeat") for axis in "st")
        return Texture(
            self._image(image, label),
            uv_set=int(use.get("texcoord") in on_second_set),
            wrap=(wrap_s, wrap_t),
            smooth=text(sampler, "*/magfilter") != "NEAREST",
            offset=offset_from_top(offset_u, offset_v, repeat_v),
            scale=(repeat_u, repeat_v),
        )

    def _read_image(self, image: Element, label: str) -> Image:
        if digits := text(image, "data") or text(image, "init_from/hex"):
            try:
                return embedded(name(image), partial(bytes, bytes.fromhex(digits)))
            except ValueError:
                raise damaged(image, "its data is not hexadecimal") from None
        url = text(image, "init_from/ref") or text(image, "init_from")
        path = unquote(url).removeprefix("file://")
        return self._resolver.image(path[1:] if path[:3:2] == "/:" else path, label, literal=url)


def _parameter(effect: Element, sid: str) -> Element:
    return next((found for found in effect.iter("newparam") if found.get("sid") == sid), Element("newparam"))


def _value(effect: Element, shader: Element, field: str, default: tuple[float, ...]) -> Floats:
    """A colour or a number, given in place or by a parameter. The default supplies any part that is left out."""
    reference = shader.find(f"{field}/param")
    holder = shader.find(field) if reference is None else _parameter(effect, reference.get("ref", ""))
    given = [] if holder is None else [floats(item) for item in holder if item.tag.startswith(("color", "float"))]
    values = given[0][: len(default)] if given else np.empty(0)
    return np.concatenate([values, default[len(values) :]])


def _opaque_mode(shader: Element) -> str:
    """Which part of <transparent> counts, and which end of it is solid: A_ONE, A_ZERO, RGB_ONE or RGB_ZERO."""
    transparent = shader.find("transparent")
    return "A_ONE" if transparent is None else transparent.get("opaque", "A_ONE")


def _transparency(effect: Element, shader: Element) -> float:
    return float(np.nan_to_num(_value(effect, shader, "transparency", (1,))[0], nan=1).clip(0, 1))


def _opacity(effect: Element, shader: Element) -> float:
    """Apart from an opacity map, which it multiplies."""
    mode = _opaque_mode(shader)
    if shader.find("transparent/texture") is not None:
        return (mode.endswith("ONE") and _transparency(effect, shader)) or 1.0
    color = _value(effect, shader, "transparent", (1, 1, 1, 1))
    amount = (color[:3] @ LUMINANCE if "RGB" in mode else color[3]) * _transparency(effect, shader)
    return float(np.clip(amount if mode.endswith("ONE") else 1 - amount, 0, 1))


def _losses(effect: Element, shader: Element) -> Iterator[str]:
    drawn = {effect.find(_NORMAL_MAP), *(shader.find(f"{field}/texture") for field in _MAPPED)}
    holders = (
        holder for holder in effect.iterfind("profile_COMMON//texture/..") if holder.find("texture") not in drawn
    )
    if undrawn := ", ".join(dict.fromkeys(holder.tag for holder in holders)):
        yield f"maps on {undrawn} are not drawn"
    if _opacity(effect, shader) == 0:
        yield "it is wholly transparent, which is how some exporters spell solid; it is drawn solid"


def _shade(effect: Element, shader: Element, texture: Callable[[Element], Texture | None]) -> Material:
    unlit = shader.tag == "constant"
    main = "emission" if unlit else "diffuse"
    uses: dict[Slot, Element | None] = {
        "base_color": shader.find(f"{main}/texture"),
        "emissive": None if unlit else shader.find("emission/texture"),
        "specular_color": shader.find("specular/texture"),
        "normal": effect.find(_NORMAL_MAP),
    }
    textures = {slot: given for slot, use in uses.items() if use is not None and (given := texture(use))}
    base = srgb_to_linear(_value(effect, shader, main, (1, 1, 1))).tolist()
    glow = srgb_to_linear(_value(effect, shader, "emission", (float("emissive" in textures),) * 3)) * (not unlit)
    gloss = _value(effect, shader, "specular", (float("specular_color" in textures),) * 3).max()
    exponent = max(float(_value(effect, shader, "shininess", (20,))[0]), 0)
    opacity = _opacity(effect, shader) or 1.0  # old exporters invert the scale
    cut_out = shader.find("transparent/texture") is not None
    return Material(
        unlit=unlit,
        base_color=(base[0], base[1], base[2], opacity),
        # Blinn's shininess of 1 or less is a width of highlight, and any other an exponent.
        roughness=max(exponent, 0.3) if shader.tag == "blinn" and exponent <= 1 else phong_roughness(exponent),
        specular=float(np.clip(2 * gloss, 0, 1)),
        emissive=tuple(glow.tolist()),
        alpha_mode="blend" if opacity < 1 or cut_out else "opaque",
        double_sided=text(effect, ".//double_sided") in ("1", "true"),
        textures=textures,
        vertex_colors=not found(textures.get("base_color")),  # scans carry the same colours in both
    )
