"""Cameras and lights. glTF does not scale their lengths with their nodes, so those are converted here."""

import math

import numpy as np

from viewer.export.document import Json
from viewer.maths import Floats
from viewer.model import Lens, Light
from viewer.model.scene_graph import Axis, axis_vector

LIGHTS = "KHR_lights_punctual"
_TINY = 1e-4


def camera(lens: Lens, metres: float) -> Json:
    near, far = max(float(lens.near), 0.0) * metres, float(lens.far) * metres
    if lens.orthographic:
        half = max(float(lens.half_height) * metres, _TINY)
        across = half * float(lens.aspect) if lens.aspect > 0 else half
        view = {"xmag": across, "ymag": half, "znear": near, "zfar": far if far > near else near + 1000 * half}
        return {"name": lens.name, "type": "orthographic", "orthographic": view}
    view = {"yfov": max(float(lens.fov), _TINY), "znear": near or 0.01}
    view |= {"zfar": far} if far > view["znear"] else {}
    view |= {"aspectRatio": float(lens.aspect)} if lens.aspect > 0 else {}
    return {"name": lens.name, "type": "perspective", "perspective": view}


def light(lamp: Light, metres: float) -> Json:
    peak = _peak(lamp)
    written: Json = {"name": lamp.name, "type": lamp.kind, "color": (np.clip(lamp.color, 0, None) / peak).tolist()}
    written["intensity"] = max(float(lamp.intensity), 0.0) * peak * _brightness(lamp, metres)
    if lamp.range > 0 and lamp.kind != "directional":
        written["range"] = float(lamp.range) * metres
    if lamp.kind == "spot":
        outer = float(np.clip(lamp.outer_cone, 2 * _TINY, math.pi / 2))
        inner = float(np.clip(lamp.inner_cone, 0, outer - _TINY))
        written["spot"] = {"innerConeAngle": inner, "outerConeAngle": outer}
    return written


def animated(record: Lens | Light, metres: float) -> dict[str, tuple[str, float]]:
    """For each property that glTF can animate: its pointer within the record, and a factor for its values."""
    if isinstance(record, Lens):
        return (
            {"half_height": ("orthographic/ymag", metres)} if record.orthographic else {"fov": ("perspective/yfov", 1)}
        )
    peak = _peak(record)
    paths = {"color": ("color", 1 / peak), "intensity": ("intensity", peak * _brightness(record, metres))}
    if record.range > 0 and record.kind != "directional":
        paths["range"] = ("range", metres)
    if record.kind == "spot":
        paths |= {"inner_cone": ("spot/innerConeAngle", 1), "outer_cone": ("spot/outerConeAngle", 1)}
    return paths


def aim(forward: Axis, mirrored: bool) -> Floats:
    """The (4, 4) matrix that points glTF's -Z along `forward`, keeping +Y up if it can."""
    back, up = -axis_vector(forward), axis_vector("+z" if forward[1] == "y" else "+y")
    matrix = np.eye(4)
    matrix[:3, :3] = np.cross(up, back) * (-1 if mirrored else 1), up, back
    return matrix


def _peak(lamp: Light) -> float:
    """glTF's colours stop at 1, so this much of a brighter one moves into the intensity."""
    return float(max(*lamp.color, 1.0))


def _brightness(lamp: Light, metres: float) -> float:
    return 1.0 if lamp.kind == "directional" else metres**2
