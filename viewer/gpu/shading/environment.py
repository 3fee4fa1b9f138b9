"""Image-based lighting: environment maps, and the default studio with its key light."""

import math
from collections.abc import Iterable
from dataclasses import field
from functools import cache
from os import PathLike
from pathlib import Path

import moderngl
import numpy as np

from viewer.gpu.shading.prefilter import prefilter
from viewer.maths import Floats
from viewer.model.lean_dataclass import dataclass
from viewer.resources.bundled import bundled

MEAN_RADIANCE = 0.6  # of all but the darkest environments, so that changing one for another keeps the exposure
_RGB9_E5 = 0x8C3D  # a shared exponent: the range of float16 in 32 bits a texel, which software GL reads in one go

# The studio, which is the default lighting.
KEY_DIRECTION = np.array([-0.50, 0.62, 0.60]) / math.hypot(0.50, 0.62, 0.60)  # towards the light
_KEY_COLOR = (0.70, 0.67, 0.63)  # what it makes of a white matt face
_STRENGTH = 0.65  # of the environment, which leaves room for the key light


@dataclass(frozen=True, eq=False)
class Environment:
    """Prefiltered light from all round, in a frame with +Y up and +Z towards the viewer.

    `irradiance` is (9, 3) float32: spherical harmonics, convolved with the cosine and divided by pi.
    `texels` is a (height, width, 4) float16 column of octahedral maps, each for a rougher mirror.
    """

    name: str
    irradiance: Floats = field(repr=False)
    texels: Floats = field(repr=False)

    @staticmethod
    @cache
    def studio() -> "Environment":
        """The default: soft boxes in a grey room, made by `scripts/make_environment.py`."""
        stored = np.load(bundled("assets") / "studio.npy")
        return Environment("Studio", stored["irradiance"], stored["texels"])

    @staticmethod
    def from_hdr(path: str | PathLike[str]) -> "Environment":
        """From an equirectangular Radiance picture, whose middle goes behind the model. Raises `ModelError`."""
        from viewer.resources.radiance import read_radiance

        return Environment(Path(path).stem, *prefilter(read_radiance(Path(path)), MEAN_RADIANCE))


class EnvironmentTexture:
    """Holds the texels of the last environment asked for, and no other's."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._held: tuple[Environment, moderngl.Texture] | None = None

    def of(self, environment: Environment) -> moderngl.Texture:
        if self._held is None or self._held[0] is not environment:
            self.release()
            height, width, channels = environment.texels.shape
            texture = self._ctx.texture(
                (width, height), channels, environment.texels.tobytes(), dtype="f2", internal_format=_RGB9_E5
            )
            texture.repeat_x = texture.repeat_y = False
            self._held = environment, texture
        return self._held[1]

    def release(self) -> None:
        if self._held is not None:
            self._held[1].release()
            self._held = None


@cache
def studio_defines() -> dict[str, str]:
    """The studio's light as constants of `shaders/lighting.glsl`, which are cheaper than uniforms."""
    return {
        "STUDIO_SH": ", ".join(map(_vec3, Environment.studio().irradiance)),
        "STUDIO_STRENGTH": str(_STRENGTH),
        "KEY_DIRECTION": _vec3(KEY_DIRECTION),
        "KEY_COLOR": _vec3(_KEY_COLOR),
    }


def _vec3(values: Iterable[float]) -> str:
    return "vec3({:.7f}, {:.7f}, {:.7f})".format(*values)
