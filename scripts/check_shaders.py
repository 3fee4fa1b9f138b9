"""Compile and link the shaders with Khronos's glslangValidator, which refuses much that Mesa lets through.

A define either is a switch, which some `#if` tests, or only stands for a number in an expression, where one value
compiles like another. So a stage has as many texts as its switches have settings, and each of them is compiled.
Stages meet only in what they declare, so each deformation, surface and set of streams is linked once or more.
"""

import argparse
import itertools
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from viewer import Geometry, Image, Material, ModelBuilder, Primitive, Texture
from viewer.gpu.device.programs import shader_source
from viewer.gpu.look import MODES
from viewer.gpu.shading import features
from viewer.gpu.shading.blending import BLEND_DEFINES, BLEND_NUMBERS
from viewer.gpu.shading.environment import studio_defines
from viewer.gpu.shading.material_layout import material_defines
from viewer.gpu.shading.weight_colormap import RAMP_DEFINES
from viewer.model.material_parameters import FEATURES, TEXTURE_SLOTS
from viewer.resources.bundled import bundled

VALIDATOR = "glslangValidator"
_FILES_AT_ONCE = 1000  # keeps a command line within what Windows takes
_DIRECTIVE = re.compile(r"^\s*#\s*(\w+)[ \t]*(.*?)\s*(?://.*)?$", re.MULTILINE)
_VARYING = re.compile(r"'(?!gl_)(\w+)' \( *(smooth|flat|noperspective) (in|out) ")  # in the validator's syntax tree
_EITHER = (False, True)

Defines = dict[str, Any]
Item = TypeVar("Item")


class Variant(NamedTuple):
    name: str  # under `shaders`
    defines: Defines

    @property
    def source(self) -> str:
        constants = {**features.MODE_NUMBERS, **BLEND_DEFINES, **studio_defines(), **RAMP_DEFINES, "DATA_ROW": 8192}
        return shader_source(self.name, self.defines | constants | material_defines(self.defines))

    @property
    def settings(self) -> tuple[int | None, ...]:
        """Of its switches. Variants of a stage that agree in these have the same text."""
        return tuple(map(self.defines.get, switches(self.name)))

    def __str__(self) -> str:
        return " ".join([self.name, *(f"{name}={int(value)}" for name, value in self.defines.items() if value)])


@cache
def switches(name: str) -> list[str]:
    directives = _DIRECTIVE.findall(shader_source(name, {}))
    conditions = " ".join(rest for directive, rest in directives if directive in ("if", "elif", "ifdef", "ifndef"))
    return sorted(set(re.findall(r"\b[A-Z]\w*", conditions)))


def _combinations(**choices: Iterable[Any]) -> list[Defines]:
    """A choice of None leaves its name out."""
    rows = itertools.product(*choices.values())
    return [{name: value for name, value in zip(choices, row, strict=True) if value is not None} for row in rows]


def _distinct(name: str, settings: Iterable[Defines]) -> list[Defines]:
    return list({Variant(name, defines).settings: defines for defines in settings}.values())


def _deformations() -> list[Defines]:
    """What decides where a vertex goes. Influences come in fours."""
    shared: Defines = {"MORPH_TEXELS": (0, 1, 2, 3), "SWAYS": _EITHER, "CROWD": (None, 1), "CAP": (None, 2)}
    rigid = _combinations(INFLUENCES=[0], LOOSE_WEIGHTS=[0], INSTANCED=_EITHER, **shared)
    skinned = _combinations(INFLUENCES=(4, 8, 12, 16), LOOSE_WEIGHTS=_EITHER, INSTANCED=[0], **shared)
    dual = [one | {"DUAL_QUATERNION": 1, "DQ_WEIGHTS": shares} for one in skinned for shares in _EITHER]
    return [*rigid, *skinned, *dual, rigid[0] | {"COMBINED": 1}, rigid[0] | {"BATCHED": 1}]


def _streams() -> list[Defines]:
    """What passes from stage to stage."""
    names = ("NORMALS", "TANGENTS", "TWO_SIDED", "UV0", "UV1", "COLORS", "TINTED")
    every = _combinations(**dict.fromkeys(names, _EITHER))
    return [one for one in every if one["NORMALS"] or not (one["TANGENTS"] or one["TWO_SIDED"])]


@cache
def _surfaces() -> list[Defines]:
    """What decides a pixel's colour, streams apart: all that `surface_features` makes of any material and style."""
    builder = ModelBuilder()
    primitives = [Primitive(Geometry(np.eye(3)), None, mode=mode) for mode in ("triangles", "points")]
    builder.add_node("both", mesh=builder.add_mesh("both", primitives))
    parts = builder.build().placements[0].mesh.parts
    alphas = [*_combinations(alpha_mode=("opaque", "mask")), *_combinations(alpha_mode=["blend"], blend=BLEND_NUMBERS)]
    textures = ({}, {"shine": Texture(Image("any", None))})
    finishes = _combinations(
        unlit=_EITHER, metallic=(0, 1), transmission=(0, 1), writes_depth=_EITHER, textures=textures
    )
    materials = [Material(**alpha, **finish) for alpha in alphas for finish in finishes]
    styles = [
        features.ShaderOptions(**one)
        for one in _combinations(mode=MODES, punctual=_EITHER, studio=_EITHER, adjusted=_EITHER, shadowed=_EITHER)
    ]
    bare = _streams()[0]
    surfaces = itertools.starmap(features.surface_features, itertools.product(parts, materials, styles))
    return _distinct("model.frag", (surface | bare for surface in surfaces))


def _toons() -> list[Defines]:
    """MToon's own switches, each setting with normals and with some deformation and streams."""
    plain = next(one for one in _surfaces() if one["PHYSICAL"] and one["SHOW"] == MODES.index("lit"))
    maps = dict.fromkeys(("SHADE_MAP", "RIM_MAP", "OUTLINE_WIDTH_MAP", "UV_ANIMATION_MASK_MAP"), 31)
    own = ("UV_ANIMATED", "MATCAP_MAP", "SHADING_SHIFT_MAP", "STUDIO", "PUNCTUAL", "SHADOWED")
    settings = _combinations(TOON=[1], PHYSICAL=[0], OUTLINE=(0, 1, 2), **dict.fromkeys(own, _EITHER))
    streams = itertools.cycle(one for one in _streams() if one["NORMALS"])
    rows = zip(itertools.cycle(_deformations()[::-1]), streams, settings, strict=False)
    return [deformation | plain | maps | passed | toon for deformation, passed, toon in rows]


def _layers() -> list[Defines]:
    """Each set of glTF's layers under each lighting, with all the maps or none, and some deformation and streams."""
    plain = next(one for one in _surfaces() if one["PHYSICAL"] and one["SHOW"] == MODES.index("lit"))
    maps = [f"{slot.name.upper()}_MAP" for slot in TEXTURE_SLOTS.values() if slot.feature in features.LOBES]
    lobes = [name.upper() for name in features.LOBES if "pbr" in FEATURES[name].shadings]
    settings = _combinations(**dict.fromkeys((*lobes, "STUDIO", "PUNCTUAL"), _EITHER))
    flags = itertools.cycle(dict.fromkeys(maps, value) for value in (0, 1, 31))
    rows = zip(itertools.cycle(_deformations()), itertools.cycle(_streams()[1:]), flags, settings, strict=False)
    return [deformation | plain | streams | mapped | own for deformation, streams, mapped, own in rows]


def model_stages() -> list[Variant]:
    """Every text of the model's two stages; of a batch's fragment stage, each surface with some streams."""
    passed = _distinct("model.vert", (one | {"WEIGHT_VIEW": shown} for one in _streams() for shown in _EITHER))
    halves = {"model.vert": (_deformations(), passed), "model.frag": (_surfaces(), _streams())}
    plain = [Variant(name, own | shared) for name, lists in halves.items() for own, shared in itertools.product(*lists)]
    outlines = _distinct("model.vert", (toon for toon in _toons() if toon["OUTLINE"]))
    pairs = zip(_surfaces(), itertools.cycle(_streams()), strict=False)
    plain += [Variant("model.frag", surface | streams | {"BATCHED": 1}) for surface, streams in pairs]
    return plain + [
        Variant("model.vert", outline | deformation) for outline in outlines for deformation in _deformations()
    ]


def model_programs() -> list[Variant]:
    """Each given by its vertex stage, as in `other_programs`."""
    lists = (_deformations(), _surfaces(), _streams())
    rows = itertools.islice(zip(*map(itertools.cycle, lists), strict=True), max(map(len, lists)))
    programs = [deformation | surface | streams for deformation, surface, streams in rows]
    return [Variant("model.vert", defines) for defines in programs + _toons() + _layers()]


def other_programs() -> list[Variant]:
    switched = {
        "model": [],
        "particles": _combinations(BLENDING=BLEND_NUMBERS.values()),
        "mask": _combinations(SHADOWS=_EITHER, OCCLUSION=_EITHER),
        "shadow_blur": _combinations(SECOND=(0, 1)),
        "copy": _combinations(SAMPLES=(0, 4)),
    }
    folder = bundled("shaders")
    return [
        Variant(path.relative_to(folder).as_posix(), defines)
        for path in sorted(folder.rglob("*.vert"))
        for defines in switched.get(path.stem, [{}])
    ]


def _validate(sources: Mapping[str, str], *options: str) -> subprocess.CompletedProcess[str]:
    """From sources by file name. The name's ending gives the stage."""
    with tempfile.TemporaryDirectory() as folder:
        for name, source in sources.items():
            Path(folder, name).write_text(source, encoding="utf-8")
        return subprocess.run([VALIDATOR, *options, *sources], cwd=folder, capture_output=True, text=True, check=False)


def _complaints(result: subprocess.CompletedProcess[str]) -> list[str]:
    said = [line for line in result.stdout.splitlines() if line.startswith(("ERROR", "WARNING"))]
    return said or ([f"{VALIDATOR} failed: {result.stderr}"] if result.returncode else [])


def compiling_faults(stages: Sequence[Variant]) -> Iterator[str]:
    """Of each batch, only the first stage at fault: one mistake shows in thousands."""

    def complaints(some: Sequence[Variant]) -> list[str]:
        return _complaints(_validate({f"{n}{Path(one.name).suffix}": one.source for n, one in enumerate(some)}))

    for first in range(0, len(stages), _FILES_AT_ONCE):
        if complaints(batch := stages[first : first + _FILES_AT_ONCE]):
            while half := len(batch) // 2:
                batch = batch[:half] if complaints(batch[:half]) else batch[half:]
            yield from (f"{batch[0]}: {complaint}" for complaint in complaints(batch))


def linking_faults(programs: Iterable[Variant]) -> Iterator[str]:
    for vertex in programs:
        fragment = vertex._replace(name=vertex.name.removesuffix("vert") + "frag")
        yield from (f"{vertex}: {fault}" for fault in program_faults(vertex.source, fragment.source))


def program_faults(vertex: str, fragment: str) -> list[str]:
    """The validator compares the stages' types, but not whether each input is written, or how it is interpolated."""
    result = _validate({"program.vert": vertex, "program.frag": fragment}, "-l", "-i")
    varyings = set(_VARYING.findall(result.stdout))
    unmatched = [
        f"the vertex stage has no {kind} output {name}"
        for name, kind, way in sorted(varyings)
        if way == "in" and (name, kind, "out") not in varyings
    ]
    return [*_preprocessor_faults(vertex), *_preprocessor_faults(fragment), *(_complaints(result) or unmatched)]


def _preprocessor_faults(source: str) -> list[str]:
    """What GLSL 3.30 forbids and the validator allows, as Mesa does."""
    faults = [] if source.isascii() else ["a character is not ASCII"]
    defined: set[str] = set()
    for directive, rest in _DIRECTIVE.findall(source):
        if directive == "define":
            defined.update(re.findall(r"^\w+", rest))
        elif directive in ("if", "elif"):
            # Unlike in C, an undefined name is not 0.
            names = re.findall(r"\b[A-Za-z_]\w*", re.sub(r"\bdefined\s*\(?\s*\w+", "", rest))
            faults += [f"#{directive} uses {name}, which is not defined" for name in names if name not in defined]
    return faults


def sample(items: list[Item], count: int | None) -> list[Item]:
    return items if count is None else random.Random(0).sample(items, min(count, len(items)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, help="take only so many of the model's stages, and of its programs")
    samples = parser.parse_args().samples
    if shutil.which(VALIDATOR) is None:
        sys.exit(f"{VALIDATOR} is not installed (on Debian or Ubuntu: sudo apt install glslang-tools)")
    stages, programs = sample(model_stages(), samples), other_programs() + sample(model_programs(), samples)
    found = [*linking_faults(programs), *compiling_faults(stages)]
    print(*found, f"{len(stages):,} stages compiled, {len(programs):,} programs linked, {len(found)} faults", sep="\n")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
