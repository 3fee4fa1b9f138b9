"""Everything below the chin: torso, limbs, tail and scarf."""

import numpy as np

from .maths import TAU, Array, ramp, unit
from .paint import COCOA, CREAM, GOLD, INK, ORANGE, PINK, RUST, TEAL, brushed, over, plain, spot, tufts
from .shapes import Part, circle, graded, lengthwise, rigid, sphere, tube
from .skeleton import FINGERS, PHALANX, REST, SCARF, SIDES, TAIL


def _paint_torso(p: Array, u: Array, v: Array) -> Array:
    x, y, z = np.moveaxis(p, -1, 0)
    colour = over(ORANGE, RUST, ramp(z, -0.02, -0.14) * 0.7)
    bib = spot(np.abs(x) - 0.009 * tufts(y * 28), y, (0, 0.47), (0.072, 0.16), 0.03)
    return brushed(over(colour, CREAM, bib * ramp(z, 0, 0.03)), u, v, 48, 9)


def _torso() -> Part:
    profile = [(0, 0.375, 0.005, 0.125), (0, 0.44, 0.008, 0.122), (0, 0.51, 0.004, 0.104), (0, 0.6, 0, 0.074)]
    points = tube(profile, 9, 22, depth=0.9)
    handovers = [("spine", 0.35, 0.46), ("chest", 0.44, 0.54), ("neck", 0.57, 0.65)]
    return Part(points, graded(points[..., 1], "hips", handovers), _paint_torso, 256)


def _paint_limb(p: Array, u: Array, v: Array) -> Array:
    return brushed(over(ORANGE, COCOA, ramp(v + 0.06 * tufts(u * 7), 0.585, 0.6)), u, v, 20, 6)


def _leg(s: str) -> Part:
    x = REST.position(f"thigh_{s}")[0]
    profile = [(x * 0.8, 0.35, 0.004, 0.062), (x, 0.275, 0.006, 0.058), (x, 0.19, 0.012, 0.045)]
    points = tube([*profile, (x, 0.12, 0.004, 0.037), (x, 0.055, 0, 0.036)], 12, 14)
    handovers = [(f"thigh_{s}", 0.39, 0.29), (f"shin_{s}", 0.235, 0.15), (f"foot_{s}", 0.1, 0.045)]
    return Part(points, graded(points[..., 1], "hips", handovers), _paint_limb, 128)


def _foot(s: str) -> Part:
    x, _, ball = REST.position(f"toe_{s}")
    shape = sphere(12, 14)
    shape[..., :2] *= (np.hypot(shape[..., :1], shape[..., 1:2]) + 1e-9) ** -0.3
    shape[..., 0] *= 1 + 0.14 * shape[..., 2]
    points = shape * (0.047, 0.04, 0.083) + (x, 0.029, 0.04)
    points[..., 1] = np.maximum(points[..., 1], 0)

    def paint(p: Array, u: Array, v: Array) -> Array:
        across, y, z = p[..., 0] - x, p[..., 1], p[..., 2]
        creases = ramp(np.abs(np.abs(across) - 0.016), 0.003, 0.001) * ramp(z, 0.08, 0.095)
        pads = spot(across, z, (0, 0.03), (0.02, 0.03), 0.1)
        return over(over(COCOA, INK, creases), PINK, pads * ramp(y, 0.006, 0.002))

    # The toe takes over wholly behind its pivot, so that a lifting heel pushes nothing into the ground.
    return Part(points, graded(points[..., 2], f"foot_{s}", [(f"toe_{s}", ball - 0.04, ball)]), paint, 128)


def _arm(s: str) -> Part:
    profile = [(0, 0, 0, 0.04), (0.07, 0, 0, 0.036), (0.14, 0, 0, 0.031), (0.205, 0, 0, 0.028)]
    local = tube(profile, 11, 12, across=(0, 0, 1))
    handovers = [(f"upper_arm_{s}", -0.05, 0.02), (f"forearm_{s}", 0.07, 0.14), (f"hand_{s}", 0.175, 0.22)]
    points = REST.place(f"upper_arm_{s}", local * (SIDES[s], 1, 1))
    return Part(points, graded(local[..., 0], f"shoulder_{s}", handovers), _paint_limb, 128)


def _paint_palm(p: Array, u: Array, v: Array) -> Array:
    return over(COCOA, PINK, spot(np.minimum(u, 1 - u), v, (-0.01, 0.5), (0.1, 0.16), 0.1))


def _palm(s: str) -> Part:
    points = REST.place(f"hand_{s}", (sphere(9, 12) * (0.042, 0.027, 0.04) + (0.03, 0, 0)) * (SIDES[s], 1, 1))
    return Part(points, rigid(points, f"hand_{s}"), _paint_palm)


def _finger(finger: str, s: str) -> Part:
    knuckle, direction = (np.array(vector) for vector in FINGERS[finger])
    controls = [(*(knuckle + unit(direction) * PHALANX * t), 0.0138) for t in (-0.4, 1.6)]
    local = tube(controls, 3, 7, across=(0, 1, 0))
    handovers = [(f"{finger}_1_{s}", -0.012, 0.006), (f"{finger}_2_{s}", 0.006, 0.026)]
    weights = graded((local - knuckle) @ unit(direction), f"hand_{s}", handovers)
    return Part(REST.place(f"hand_{s}", local * (SIDES[s], 1, 1)), weights, plain(COCOA), 32)


def _paint_tail(p: Array, u: Array, v: Array) -> Array:
    colour = over(RUST, ORANGE, ramp(v, 0.1, 0.45))
    return brushed(over(colour, CREAM, ramp(v + 0.08 * tufts(u * 8), 0.655, 0.665)), u, v, 48, 8)


def _tail() -> Part:
    centres = [REST.position(joint) for joint in TAIL]
    centres += [centres[-1] + (0, 0.075, -0.014), centres[-1] + (0, 0.14, -0.04)]
    points = tube(np.column_stack([centres, [0.03, 0.055, 0.088, 0.105, 0.092, 0.055, 0.005]]), 20, 18)
    along = (lengthwise(points) * 25 - 3) / 19 * 6  # in bones, the end caps' rows aside
    handovers = [(joint, i - 0.7, i + 0.7) for i, joint in enumerate(TAIL)]
    return Part(points, graded(along, "hips", handovers), _paint_tail, 256)


def _knit(stripes: Array, ribs: Array) -> Array:
    return np.asarray(over(TEAL, GOLD, stripes) * (0.96 + 0.05 * np.cos(ribs * TAU))[..., None])


def _collar() -> Part:
    (cos, sin), (out, up) = circle(24), circle(10)
    radius = 0.088 + 0.034 * out[:, None]
    height = 0.603 + 0.034 * up[:, None] - 0.012 * cos + 0.003 * np.sin(3 * np.arctan2(sin, cos))
    points = np.stack([radius * sin, height, radius * cos + 0.004], -1)

    def paint(p: Array, u: Array, v: Array) -> Array:
        return _knit(ramp(np.cos((u * 9 + 0.3 * np.sin(v * TAU)) * TAU), 0.72, 0.85), v * 16)

    return Part(points, graded(points[..., 1], "chest", [("neck", 0.56, 0.66)]), paint, 256)


def _paint_scarf_end(p: Array, u: Array, v: Array) -> Array:
    return _knit(ramp(np.cos((v - 0.54) * 6.5 * TAU), 0.1, 0.4) * (np.abs(v - 0.62) < 0.15), u * 14)


def _scarf_end(splay: float, length: float, forward: float) -> Part:
    top, middle, low = (REST.position(joint) for joint in SCARF)
    centres = np.array([top, middle, low, 2 * low - middle - (0, 0, 0.008)]) - top
    centres = top + centres * (1, length, 1) + np.linspace(0, 1, 4)[:, None] * (splay, 0, forward)
    points = tube(np.column_stack([centres, [0.02, 0.03, 0.034, 0.036]]), 8, 10, depth=0.28)
    handovers = [(SCARF[0], 0.6, 0.56), (SCARF[1], 0.56, 0.5), (SCARF[2], 0.505, 0.445)]
    return Part(points, graded(points[..., 1], "chest", handovers), _paint_scarf_end, 128)


def _knot() -> Part:
    points = REST.position(SCARF[0]) + sphere(8, 12) * (0.033, 0.032, 0.026)
    return Part(points, rigid(points, "chest"), lambda p, u, v: _knit(0 * u, p[..., 0] * 110))


def parts() -> list[Part]:
    limbs = [make(s) for make in (_leg, _foot, _arm, _palm) for s in SIDES]
    fingers = [_finger(finger, s) for finger in FINGERS for s in SIDES]
    scarf = [_collar(), _knot(), _scarf_end(-0.008, 0.95, 0.002), _scarf_end(0.04, 0.66, -0.04)]
    return [_torso(), _tail(), *limbs, *fingers, *scarf]
