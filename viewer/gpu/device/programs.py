"""GLSL programs from the `shaders` folder, each compiled for the features it is asked for."""

import re
from collections.abc import Mapping
from functools import cache

import moderngl

from viewer.resources.bundled import bundled

_INCLUDE = re.compile(r'^#include "([^"]+)"$', re.MULTILINE)


@cache
def _expanded(name: str) -> str:
    text = (bundled("shaders") / name).read_text(encoding="utf-8")
    return _INCLUDE.sub(lambda match: _expanded(match[1]), text)


def shader_source(name: str, defines: Mapping[str, int | str]) -> str:
    """A file under `shaders`, with its version line, its defines and each `#include "name"` filled in."""
    lines = [f"#define {key} {value if isinstance(value, str) else int(value)}" for key, value in defines.items()]
    return "\n".join(["#version 330 core", *lines, _expanded(name)])


class Programs:
    """One context's programs."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self.compiled: dict[tuple[object, ...], moderngl.Program] = {}

    def get(
        self,
        vertex: str,
        fragment: str | None = None,
        defines: Mapping[str, int | str] | None = None,
        varyings: tuple[str, ...] = (),
    ) -> moderngl.Program:
        """Compiled on first use. `varyings` are captured by transform feedback."""
        defines = defines or {}
        key = (vertex, fragment, varyings, *sorted(defines.items()))
        if key not in self.compiled:
            self.compiled[key] = self._ctx.program(
                vertex_shader=shader_source(vertex, defines),
                fragment_shader=shader_source(fragment, defines) if fragment else None,
                varyings=varyings,
            )
        return self.compiled[key]

    def release(self) -> None:
        for program in self.compiled.values():
            program.release()
        self.compiled.clear()
