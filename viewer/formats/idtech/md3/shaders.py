"""Quake III's shader scripts, as far as they say what a surface looks like."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from viewer.formats.idtech.tokens import Tokens
from viewer.model.materials import AlphaMode, Blend

_BLENDS: dict[str, Blend] = {
    "add": "add",
    "gl_one gl_one": "add",
    "gl_src_alpha gl_one": "add",
    "blend": "normal",
    "gl_src_alpha gl_one_minus_src_alpha": "normal",
    "filter": "multiply",
    "gl_dst_color gl_zero": "multiply",
    "gl_zero gl_src_color": "multiply",
}

Settings = dict[str, list[str]]


@dataclass(frozen=True)
class Shader:
    image: str
    two_sided: bool = False
    alpha_mode: AlphaMode = "opaque"
    blend: Blend = "normal"
    cutoff: float = 0.5
    clamped: bool = False


def shader_key(name: str) -> str:
    """Names match in any letter case, with either slash and any extension."""
    name = name.replace("\\", "/").lower()
    return name.removesuffix(PurePosixPath(name).suffix)


def blocks(script: str) -> Iterator[tuple[str, str]]:
    """The key and body of each shader in turn. Raises `ModelError` on reaching damage."""
    tokens, name = Tokens(script), ""
    while tokens:
        if tokens.peek() == "{":
            yield shader_key(name), tokens.block()
        else:
            name = tokens.take()


def parse_shader(name: str, body: str) -> Shader:
    """The first stage with a picture of its own stands for them all; a reflection only if there is no other."""
    general, bodies = _settings(body)
    stages = [_settings(stage)[0] for stage in bodies]
    pictured = sorted(filter(_image, stages), key=lambda stage: stage.get("tcgen") == ["environment"])
    two_sided = general.get("cull") in (["none"], ["disable"], ["twosided"])
    if not pictured:
        return Shader(name, two_sided)
    # Later stages blend with earlier ones; only the first meets what lies behind the surface.
    blend, test = _BLENDS.get(" ".join(stages[0].get("blendfunc", []))), stages[0].get("alphafunc")
    mode: AlphaMode = "mask" if test in (["ge128"], ["gt0"]) else "blend" if blend else "opaque"
    cutoff = 1 / 255 if test == ["gt0"] else 0.5
    return Shader(_image(pictured[0]), two_sided, mode, blend or "normal", cutoff, "clampmap" in pictured[0])


def _settings(body: str) -> tuple[Settings, list[str]]:
    """A block's lines by their first word, and the blocks inside it."""
    # A stage may open on the line of the setting before it.
    tokens, settings, inner = Tokens(re.sub(r"(?m)^((?:(?!//).)*?)\{", r"\1\n{", body.lower())), {}, []
    while tokens:
        if tokens.peek() == "{":
            inner.append(tokens.block())
        else:
            keyword = tokens.take()
            settings[keyword] = tokens.rest_of_line()
    return settings, inner


def _image(stage: Settings) -> str:
    names = stage.get("map") or stage.get("clampmap") or stage.get("animmap", [])[1:]
    return names[0] if names and not names[0].startswith("$") else ""
