"""Paint the default studio and prefilter it into assets/studio.npy."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from viewer.gpu.shading.environment import MEAN_RADIANCE
from viewer.gpu.shading.prefilter import LEVELS, PANORAMA, TILE, panorama_directions, prefilter
from viewer.maths import Floats

# The file's one record, which `Environment.studio` reads.
STORED = np.dtype([("version", "<u4"), ("irradiance", "<f4", (9, 3)), ("texels", "<f2", (LEVELS * TILE, TILE, 4))])
STORED_VERSION = 1


class SoftBox(NamedTuple):
    azimuth: float  # degrees from the viewer, towards the right
    elevation: float
    width: float  # degrees
    height: float
    radiance: float
    tint: tuple[float, float, float] = (1.0, 1.0, 1.0)


BOXES = (
    SoftBox(-42, 36, 42, 34, 7.0, (1.0, 0.975, 0.94)),  # main
    SoftBox(62, 12, 26, 48, 3.0, (0.93, 0.97, 1.0)),  # fill
    SoftBox(138, 24, 14, 56, 5.0, (0.94, 0.97, 1.0)),  # rims
    SoftBox(-128, 16, 13, 54, 4.0),
    SoftBox(160, 76, 40, 26, 2.2),  # overhead
)
# The room's radiance by the sine of the elevation: a floor that darkens towards the walls, which fade upwards.
ROOM = {-1.0: 0.46, -0.45: 0.42, -0.1: 0.24, -0.02: 0.28, 0.06: 0.60, 0.3: 0.54, 1.0: 0.34}


def soft_box(directions: Floats, box: SoftBox) -> Floats:
    azimuth, elevation, width, height = np.radians(box[:4])
    right = np.array([math.cos(azimuth), 0, -math.sin(azimuth)])
    middle = np.array([-right[2] * math.cos(elevation), math.sin(elevation), right[0] * math.cos(elevation)])
    ahead = (directions @ middle).clip(min=1e-3)
    x = directions @ right / ahead / math.tan(width / 2)
    y = directions @ np.cross(middle, right) / ahead / math.tan(height / 2)
    inside = ((1.12 - (x**8 + y**8) ** (1 / 8)) / 0.24).clip(0, 1)
    glow = inside * inside * (3 - 2 * inside) / (1 + 0.3 * (x * x + y * y))
    return glow[..., None] * box.tint * box.radiance


def studio() -> Floats:
    directions = panorama_directions(*PANORAMA)
    room = np.interp(directions[..., 1], list(ROOM), list(ROOM.values()))
    room *= 1 + 0.5 * directions[..., 2]  # brighter behind the viewer, where metal that faces them looks
    return room[..., None] + sum(soft_box(directions, box) for box in BOXES)


def main() -> None:
    stored = np.array((STORED_VERSION, *prefilter(studio(), MEAN_RADIANCE)), STORED)
    np.save(Path(__file__).resolve().parent.parent / "assets" / "studio.npy", stored)


if __name__ == "__main__":
    main()
