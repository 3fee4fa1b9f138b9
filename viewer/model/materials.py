"""One material model for every format: metallic-roughness, unlit or toon. Colours are linear."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Literal

from viewer.maths import Pixels
from viewer.maths.arrays import frozen
from viewer.model.errors import NO_MEMORY, ModelError
from viewer.model.lean_dataclass import dataclass
from viewer.model.report import Report

Wrap = Literal["repeat", "clamp", "mirror"]
Shading = Literal["pbr", "unlit", "toon"]
OutlineMode = Literal["none", "world", "screen"]  # its width is in metres, or a share of the picture's height
AlphaMode = Literal["opaque", "mask", "blend"]
# How a part in alpha mode "blend", of colour S and alpha a, meets the colour D behind it.
Blend = Literal[
    "normal",  # S a + D (1 - a)
    "add",  # S a + D
    "darken",  # S D + D (1 - a)
    "subtract",  # S - D a
    "reverse_subtract",  # D - S a
    "multiply",  # D S
    "exclusion",  # S (1 - D) + D (1 - S)
    "inverse_multiply",  # D (1 - S)
]
# Channels mean what they do in glTF. "shine" is a sphere map: it is looked up by the normal, not by UVs.
Slot = Literal[
    "base_color",
    "metallic_roughness",
    "normal",
    "occlusion",
    "emissive",
    "specular",
    "specular_color",
    "transmission",
    "shine",
    "diffuse_transmission",
    "diffuse_transmission_color",
    "thickness",
    "clearcoat",
    "clearcoat_roughness",
    "clearcoat_normal",
    "sheen_color",
    "sheen_roughness",
    "iridescence",
    "iridescence_thickness",
    "anisotropy",
    "shade",
    "shading_shift",
    "matcap",
    "rim",
    "outline_width",
    "uv_animation_mask",
]


class Image:
    """A picture that is decoded when first wanted, and again if wanted after `forget`.

    `source` is (height, width, 4) uint8 with the top row first, or a function that returns such an array or
    raises `ModelError`, or None for a file that was not found. `origin` says where the picture came from, and
    `sought` where it was looked for. `original` reads the file that it was made from, or raises `ModelError`; an
    export holds that file as it is if it decodes to these very pixels.
    """

    def __init__(
        self,
        name: str,
        source: "Pixels | Callable[[], Pixels] | None",
        *,
        origin: str = "",
        sought: tuple[str, ...] = (),
        original: Callable[[], bytes | memoryview] | None = None,
    ) -> None:
        self.name = name
        self.origin = origin
        self.sought = sought
        self.original = original
        self.missing = source is None
        self._decode = source if callable(source) else None
        self._pixels = None if callable(source) else source
        self._failure = ""
        self._size: tuple[int, int] | None = None
        self._lock = threading.Lock()

    def pixels(self, report: Report | None = None) -> "Pixels | None":
        """The read-only pixels, or None if the image is missing or unreadable; the latter goes in `report`."""
        with self._lock:
            if self._pixels is None and self._decode is not None:
                try:
                    self._pixels = self._decode()
                except ModelError as error:
                    self._decode, self._failure = None, str(error)
                except MemoryError:
                    self._decode, self._failure = None, NO_MEMORY
            pixels = self._pixels
        if self._failure and report is not None:
            report.add("texture-unreadable", self.name, self._failure)
        if pixels is None:
            return None
        self._size = pixels.shape[1], pixels.shape[0]
        return frozen(pixels.view())

    @property
    def size(self) -> tuple[int, int] | None:
        """Width and height, or None if it is missing or unreadable. Decodes it, unless it has been before."""
        if self._size is None:
            self.pixels()
        return self._size

    def forget(self) -> None:
        """Let go of the pixels, if they can be decoded again. A model's upload to the GPU does this."""
        if self._decode is not None:
            self._pixels = None

    def __repr__(self) -> str:
        return f"<Image {self.name!r}>"


@dataclass(frozen=True)
class Texture:
    """How a material samples an image. UV (0, 0) is the image's top left."""

    image: Image
    uv_set: int = 0
    wrap: tuple[Wrap, Wrap] = ("repeat", "repeat")
    smooth: bool = True  # False magnifies to the nearest texel
    mipmaps: bool = True
    # UVs are scaled, then rotated (radians, counter-clockwise in UV space), then offset.
    offset: tuple[float, float] = (0.0, 0.0)
    rotation: float = 0.0
    scale: tuple[float, float] = (1.0, 1.0)


@dataclass(frozen=True, eq=False)
class Material:
    """Each number has a row in `material_parameters`, and means what it does in glTF."""

    name: str = ""
    unlit: bool = False
    base_color: tuple[float, float, float, float] = (1.0, 1.0, 1.0, 1.0)
    metallic: float = 0.0
    roughness: float = 0.6
    emissive: tuple[float, float, float] = (0.0, 0.0, 0.0)
    emissive_strength: float = 1.0
    specular: float = 1.0
    specular_color: tuple[float, float, float] = (1.0, 1.0, 1.0)
    ior: float = 1.5  # 0 makes `specular_color` the reflectance itself, as in specular-glossiness
    transmission: float = 0.0
    normal_scale: float = 1.0
    occlusion_strength: float = 1.0
    alpha_mode: AlphaMode = "opaque"
    blend: Blend = "normal"
    alpha_cutoff: float = 0.5
    double_sided: bool = False
    vertex_colors: bool = True  # False ignores those that a part has
    writes_depth: bool = True  # False hides nothing drawn after it, in any alpha mode
    casts_shadow: bool = True
    # An unlit layer over the surface, from the "shine" texture; nothing without one.
    shine_strength: float = 1.0
    shine_color: tuple[float, float, float] = (1.0, 1.0, 1.0)
    shine_added: bool = False  # added to the surface, or else mixed with it
    shine_mirrors: bool = False  # the colour texture's alpha is then no opacity: the layer shows by 1 - alpha
    textures: Mapping[Slot, Texture] = field(default_factory=dict)
    diffuse_transmission: float = 0.0
    diffuse_transmission_color: tuple[float, float, float] = (1.0, 1.0, 1.0)
    thickness: float = 0.0  # in the mesh's space; 0 is a thin wall
    attenuation_distance: float = 0.0  # in world space; 0 absorbs nothing
    attenuation_color: tuple[float, float, float] = (1.0, 1.0, 1.0)
    dispersion: float = 0.0  # 20 / the Abbe number
    clearcoat: float = 0.0
    clearcoat_roughness: float = 0.0
    clearcoat_normal_scale: float = 1.0
    sheen_color: tuple[float, float, float] = (0.0, 0.0, 0.0)
    sheen_roughness: float = 0.0
    iridescence: float = 0.0
    iridescence_ior: float = 1.3
    iridescence_thickness_min: float = 100.0  # nanometres, where the thickness texture is 0
    iridescence_thickness_max: float = 400.0
    anisotropy: float = 0.0
    anisotropy_rotation: float = 0.0  # radians, counter-clockwise from the tangent
    toon: bool = False  # `unlit` then says what a reader without toon shading falls back on
    # The rest is MToon's, and counts only with `toon`.
    shade_color: tuple[float, float, float] = (0.0, 0.0, 0.0)
    shading_shift: float = 0.0
    shading_shift_scale: float = 1.0  # of its texture
    shading_toony: float = 0.9  # the ramp's hardness
    gi_equalization: float = 0.9  # how evenly the environment lights it
    matcap_color: tuple[float, float, float] = (1.0, 1.0, 1.0)
    rim_color: tuple[float, float, float] = (0.0, 0.0, 0.0)
    rim_power: float = 5.0
    rim_lift: float = 0.0
    rim_lighting: float = 1.0
    outline_mode: OutlineMode = "none"
    outline_width: float = 0.0
    outline_color: tuple[float, float, float] = (0.0, 0.0, 0.0)
    outline_lighting: float = 1.0
    scroll_u: float = 0.0  # a second
    scroll_v: float = 0.0
    uv_spin: float = 0.0  # radians a second, about the middle
    blends_with_depth: bool = False  # in alpha mode "blend", it writes depth and is drawn before those that do not
    render_queue: int = 0  # among those that blend alike, the higher is drawn later

    @property
    def shading(self) -> Shading:
        return "toon" if self.toon else "unlit" if self.unlit else "pbr"


# For parts that name no material: #B4B8BF.
DEFAULT_MATERIAL = Material(name="default", base_color=(0.456, 0.479, 0.521, 1.0))


def phong_roughness(exponent: float) -> float:
    """The roughness whose microfacet lobe is as wide as a Blinn-Phong highlight. `exponent` is 0 or more."""
    return float((2 / (exponent + 2)) ** 0.25)
