"""Compile the shaders with Khronos's glslangValidator, which refuses much that Mesa lets through.

The model shaders have millions of combinations of switches, so a seeded sample of those that parts can ask for is
compiled. Every other shader is compiled in each of its variants.
"""

import argparse
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from viewer import Geometry, Image, Material, ModelBuilder, Primitive, Texture
from viewer.gpu import features
from viewer.gpu.blending import BLEND_DEFINES, BLEND_NUMBERS
from viewer.gpu.heat import HEAT_DEFINES
from viewer.gpu.look import MODES
from viewer.gpu.programs import shader_source
from viewer.gpu.studio import studio_defines
from viewer.model import Part
from viewer.model.materials import AlphaMode, Wrap
from viewer.resources.bundled import bundled

VALIDATOR = "glslangValidator"
_FILES_AT_ONCE = 200  # keeps a command line within what Windows takes
_DIRECTIVE = re.compile(r"^\s*#\s*(\w+)[ \t]*(.*?)\s*(?://.*)?$", re.MULTILINE)

Defines = Mapping[str, int | str]


class Variant(NamedTuple):
    name: str  # under `shaders`
    defines: Defines


def variants(samples: int) -> Iterator[Variant]:
    """Every stage in the folder, the model's `samples` times each."""
    folder = bundled("shaders")
    parts, chance = _parts(), random.Random(0)
    switched: dict[str, list[Defines]] = {
        "model": [_model_defines(chance.choice(parts), chance) for _ in range(samples)],
        "particles": [{"BLENDING": number, **BLEND_DEFINES} for number in BLEND_NUMBERS.values()],
        "shadow_blur": [{"SECOND": 0}, {"SECOND": 1}],
    }
    for path in sorted([*folder.rglob("*.vert"), *folder.rglob("*.frag")]):
        for defines in switched.get(path.stem, [{}]):
            yield Variant(path.relative_to(folder).as_posix(), defines)


def _parts() -> list[Part]:
    """Triangles and points, from bare positions to every vertex stream."""
    uvs = np.eye(3)[:, :2]
    geometries = [
        Geometry(np.eye(3)),
        Geometry(np.eye(3), np.eye(3)),
        Geometry(np.eye(3), uvs=[uvs]),
        Geometry(np.eye(3), np.eye(3), uvs=[uvs]),
        Geometry(np.eye(3), np.eye(3), uvs=[uvs, uvs], colors=np.ones((3, 4)), tangents=np.ones((3, 4))),
    ]
    builder = ModelBuilder()
    primitives = [Primitive(one, None, mode=mode) for one in geometries for mode in ("triangles", "points")]
    builder.add_node("all", mesh=builder.add_mesh("all", primitives))
    return list(builder.build().placements[0].mesh.parts)


def _material(chance: random.Random) -> Material:
    pick, image = chance.choice, Image("any", None)
    wraps = get_args(Wrap)
    return Material(
        unlit=chance.random() < 0.2,
        metallic=pick((0, 1)),
        emissive=(pick((0, 1)), 0, 0),
        specular=pick((0.5, 1)),
        transmission=pick((0, 1)),
        alpha_mode=pick(get_args(AlphaMode)),
        blend=pick(list(BLEND_NUMBERS)),
        double_sided=pick((False, True)),
        shine_added=pick((False, True)),
        textures={
            slot: Texture(image, uv_set=pick((0, 1)), wrap=(pick(wraps), pick(wraps)), rotation=pick((0, 1)))
            for slot in features.SLOTS
            if chance.random() < 0.6
        },
    )


def _model_defines(part: Part, chance: random.Random) -> Defines:
    pick, either = chance.choice, (False, True)
    mode = pick((pick(MODES), "lit"))  # "lit" has most of the switches
    style = features.Style(mode, punctual=pick(either), studio=pick(either), tinted=pick(either), adjusted=pick(either))
    influences = pick((0, 0, 0, 1, 2, 3, 4, 8, 12, 16))
    used = {
        "INFLUENCES": influences,
        "LOOSE_WEIGHTS": influences > 0 and pick(either),
        "MORPH_TEXELS": pick((0, 1, 2)),
        "SWAYS": pick(either),
        "INSTANCED": not influences and pick(either),
        **pick(({}, {"CAP": chance.randint(1, 4)})),
        **pick(({}, {"CROWD": 1})),
    }
    if not influences and chance.random() < 0.3:
        used = {"COMBINED": 1} | {name: 0 for name in used if name not in ("CAP", "CROWD")}
    constants: Defines = {**features.MODE_NUMBERS, **BLEND_DEFINES, **studio_defines(), **HEAT_DEFINES}
    return {**used, **features.surface_features(part, _material(chance), style), **constants, "DATA_ROW": 8192}


def preprocessor_faults(source: str) -> list[str]:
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


def faults(sources: Mapping[str, str]) -> list[str]:
    """A line for each, from sources by file name. The name's ending gives the stage."""
    found = [f"{name}: {fault}" for name, source in sources.items() for fault in preprocessor_faults(source)]
    names = list(sources)
    with tempfile.TemporaryDirectory() as folder:
        for name, source in sources.items():
            Path(folder, name).write_text(source, encoding="utf-8")
        for first in range(0, len(names), _FILES_AT_ONCE):
            command = [VALIDATOR, *names[first : first + _FILES_AT_ONCE]]
            result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            name, said = "", []
            for line in result.stdout.splitlines():
                if line in sources:
                    name = line
                elif line.startswith(("ERROR", "WARNING")):
                    said.append(f"{name}: {line}")
            found += said or ([f"{VALIDATOR} failed: {result.stderr}"] if result.returncode else [])
    return found


def sources_of(samples: int) -> dict[str, str]:
    return {
        f"{number}-{Path(variant.name).name}": shader_source(*variant)
        for number, variant in enumerate(variants(samples))
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=2000, help="variants of the model shaders")
    arguments = parser.parse_args()
    if shutil.which(VALIDATOR) is None:
        sys.exit(f"{VALIDATOR} is not installed (on Debian or Ubuntu: sudo apt install glslang-tools)")
    sources = sources_of(arguments.samples)
    found = faults(sources)
    print(*found, f"{len(sources)} shaders compiled, {len(found)} faults", sep="\n")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
