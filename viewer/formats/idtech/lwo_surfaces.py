"""The `SURF` and `CLIP` chunks of LWO2."""

from dataclasses import dataclass

from viewer.formats.idtech.lwo_chunks import Chunk
from viewer.formats.idtech.prop_records import Paint
from viewer.maths.colors import srgb_to_linear
from viewer.model import Material, Report

_BOTH_SIDES = 3
_BY_UV = 5


@dataclass
class Surface:
    name: str
    color: tuple[float, ...] = (0.78, 0.78, 0.78)  # sRGB
    diffuse: float = 1.0
    transparency: float = 0.0
    two_sided: bool = False
    smoothing_angle: float = 0.0  # radians
    clip: int | None = None  # of the colour map
    uv_map: str = ""

    def paint(self, clips: dict[int, str]) -> Paint:
        red, green, blue = (srgb_to_linear(self.color) * min(self.diffuse, 1)).tolist()
        plain = Material(
            name=self.name,
            base_color=(red, green, blue, 1 - self.transparency),
            alpha_mode="blend" if self.transparency > 0 else "opaque",
            double_sided=self.two_sided,
        )
        return Paint(self.name, plain, "" if self.clip is None else clips.get(self.clip, ""))


def read_surface(chunk: Chunk, report: Report) -> Surface:
    surface = Surface(chunk.string())
    chunk.string()  # the parent's name, which a common exporter fills with junk
    for part in chunk.chunks():
        match part.kind:
            case "COLR":
                surface.color = part.floats(3)
            case "DIFF":
                (surface.diffuse,) = part.floats(1)
            case "TRAN":
                (surface.transparency,) = part.floats(1)
            case "SMAN":
                (surface.smoothing_angle,) = part.floats(1)
            case "SIDE":
                surface.two_sided = part.integer() == _BOTH_SIDES
            case "BLOK":
                _read_map(part, surface, report)
    return surface


def read_clip(chunk: Chunk) -> tuple[int, str]:
    """Its number, and its picture's path."""
    number = chunk.integer(4)
    return number, next((part.string() for part in chunk.chunks() if part.kind == "STIL"), "")


def _read_map(block: Chunk, surface: Surface, report: Report) -> None:
    parts = {part.kind: part for part in block.chunks()}
    if not {"IMAP", "IMAG"} <= parts.keys():
        return
    parts["IMAP"].string()
    header = {part.kind: part for part in parts["IMAP"].chunks()}
    colors = "CHAN" not in header or header["CHAN"].tag() == "COLR"
    if "ENAB" in header and not header["ENAB"].integer():
        return
    if colors and surface.clip is None and ("PROJ" not in parts or parts["PROJ"].integer() == _BY_UV):
        surface.clip = parts["IMAG"].index()
        surface.uv_map = parts["VMAP"].string() if "VMAP" in parts else ""
    else:
        report.add("image-map-ignored", surface.name, "of its image maps only the first colour map by UV is applied")
