"""Controllers, the animatable properties: their binary ids, their widths, and their keys as tracks."""

from collections.abc import Mapping

import numpy as np

from viewer.formats.nwn.records import MESH_KINDS, Controller
from viewer.model import Track

_CURVE_STEPS = 16

TRANSFORM = {8: "position", 20: "orientation", 36: "scale"}
SHADING = {100: "selfillumcolor", 128: "alpha"}
MESH = TRANSFORM | SHADING
LIGHT = TRANSFORM | {76: "color", 88: "radius", 96: "shadowradius", 100: "verticaldisplacement", 140: "multiplier"}
EMITTER = TRANSFORM | {
    80: "alphaend", 84: "alphastart", 88: "birthrate", 92: "bounce_co", 96: "colorend", 108: "colorstart",
    120: "combinetime", 124: "drag", 128: "fps", 132: "frameend", 136: "framestart", 140: "grav", 144: "lifeexp",
    148: "mass", 152: "p2p_bezier2", 156: "p2p_bezier3", 160: "particlerot", 164: "randvel", 168: "sizestart",
    172: "sizeend", 176: "sizestart_y", 180: "sizeend_y", 184: "spread", 188: "threshold", 192: "velocity",
    196: "xsize", 200: "ysize", 204: "blurlength", 208: "lightningdelay", 212: "lightningradius",
    216: "lightningscale", 228: "detonate",
}  # fmt: skip

# The game's compiler and nwnmdlcomp number these differently, and both use 464 and 468.
_STOPS = ("alphamid", "colormid", "percentstart", "percentmid", "percentend", "sizemid", "sizemid_y")
_GAME_EMITTER = EMITTER | dict(zip((448, 452, 464, 465, 466, 468, 472), _STOPS, strict=True))
_TOOL_EMITTER = EMITTER | dict(zip((464, 468, 480, 481, 482, 484, 488), _STOPS, strict=True))
_GAME_ONLY = _GAME_EMITTER.keys() - _TOOL_EMITTER.keys()

WIDTHS = (
    dict.fromkeys([*MESH.values(), *LIGHT.values(), *_GAME_EMITTER.values()], 1)
    | dict.fromkeys(("position", "selfillumcolor", "color", "colorstart", "colormid", "colorend"), 3)
    | {"orientation": 4, "detonate": 0}
)


def names_by_id(kind: str, columns: Mapping[int, int]) -> Mapping[int, str]:
    """What ids mean on a node of this kind. `columns` holds the node's own ids, which betray its compiler."""
    if kind == "emitter":
        return _GAME_EMITTER if columns.keys() & _GAME_ONLY or columns.get(468) == 1 else _TOOL_EMITTER
    return MESH if kind in MESH_KINDS else LIGHT if kind == "light" else TRANSFORM


def track(item: int, name: str, keys: Controller, factor: "float | np.ndarray" = 1.0) -> Track:
    """A node's keys times `factor`, which may also widen them. Bezier handles become tangents."""
    values = keys.values * factor
    if keys.handles is None:
        return Track(item, name, keys.times, values)
    gaps = np.diff(keys.times.astype(float))
    rates = np.divide(3, gaps, out=np.zeros_like(gaps), where=gaps > 0)
    arriving = -keys.handles[:, 0] * factor * np.append(0, rates)[:, None]
    leaving = keys.handles[:, 1] * factor * np.append(rates, 0)[:, None]
    return Track(item, name, keys.times, np.stack([arriving, values, leaving], axis=1), "cubic")


def straightened(keys: Controller) -> Controller:
    """Bezier keys as many linear ones, for values that are converted on a curve of their own, as colours are."""
    if keys.handles is None or len(keys.times) < 2:
        return keys
    t = np.linspace(0, 1, _CURVE_STEPS, endpoint=False)
    blend = np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], axis=1)
    starts, ends = keys.values[:-1], keys.values[1:]
    values = blend @ np.stack([starts, starts + keys.handles[:-1, 1], ends + keys.handles[1:, 0], ends], axis=1)
    times = keys.times[:-1, None] + np.diff(keys.times)[:, None] * t
    return Controller(np.append(times, keys.times[-1]), np.vstack([*values, ends[-1]]))
