"""The head, sculpted as a blend of ellipsoids, and the features that lie on it."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .maths import TAU, Array, euler, ramp, rotate, unit
from .paint import COCOA, CREAM, INK, ORANGE, PINK, RUST, brushed, over, plain, spot, tufts
from .shapes import Part, circle, graded, rigid, sphere, tube
from .skeleton import REST, SIDES

CENTRE = np.array([0, 0.785, 0.01])  # the sculpture's coordinates start here
# (centre, radii): skull, jowls, muzzle, chin.
MASSES = [
    ((0, 0.005, 0), (0.185, 0.165, 0.165)),
    ((0, -0.058, 0.012), (0.205, 0.095, 0.14)),
    ((0, -0.06, 0.13), (0.062, 0.048, 0.1)),
    ((0, -0.098, 0.115), (0.05, 0.032, 0.082)),
]
EYE = (0.085, 0.016)
EYE_RADII = (0.034, 0.044)


def _distance(points: Array) -> Array:
    """Roughly the signed distance to the head's surface."""
    gaps = [(np.linalg.norm((points - c) / r, axis=-1) - 1) * min(r) for c, r in MASSES]
    softness = 0.011
    return np.asarray(-softness * np.logaddexp.reduce(-np.array(gaps) / softness))


def _surface(origins: Array, directions: Array) -> Array:
    """Where rays from inside leave the head, by bisection."""
    length = np.zeros((*np.broadcast_shapes(origins.shape, directions.shape)[:-1], 1))
    for step in 0.2 / 2 ** np.arange(24):
        length += step * (_distance(origins + directions * (length + step)) < 0)[..., None]
    return origins + directions * length


def _on_face(x: ArrayLike, y: ArrayLike, lift: ArrayLike = 0) -> Array:
    """Project a front view's points onto the face, `lift` above the fur, in model space."""
    points = _surface(np.stack(np.broadcast_arrays(x, y, 0.0), -1), np.array([0.0, 0, 1]))
    slope = np.stack([_distance(points + step) - _distance(points - step) for step in np.eye(3) * 1e-3], -1)
    return np.asarray(CENTRE + points + unit(slope) * np.asarray(lift)[..., None])


def _paint_head(p: Array, u: Array, v: Array) -> Array:
    x, y, z = np.moveaxis(p - CENTRE, -1, 0)
    x = np.abs(x)
    colour = over(ORANGE, RUST, ramp(y - 0.6 * z, 0.02, 0.26) * 0.7)
    mask_top = -0.046 + 0.04 * ramp(x, 0.02, 0.15) - 0.17 * ramp(z, 0.04, -0.16)
    colour = over(colour, CREAM, ramp(y - mask_top, 0.002, -0.002))
    front = ramp(z, 0.03, 0.06)
    colour = over(colour, PINK, spot(x, y, (0.128, -0.052), (0.03, 0.018), 0.7) * front * 0.75)
    return brushed(colour, u, v, 90, 12)


def _skull() -> Part:
    origin = np.array([0, -0.06, 0.06])  # on the muzzle's axis, so that the grid's rings circle it
    directions = sphere(30, 40)
    directions[..., 2] -= 0.1
    points = CENTRE + _surface(origin, unit(directions * (1, 1, 1.25)))
    return Part(points, rigid(points, "head"), _paint_head, 512)


def _paint_ear(p: Array, u: Array, v: Array) -> Array:
    colour = over(ORANGE, COCOA, ramp(v + 0.05 * tufts(u * 10), 0.61, 0.63))
    hollow = np.abs(u - 0.5) / 0.17 + ramp(v, 0.45, 0.95)
    colour = over(colour, CREAM, ramp(hollow, 1.03, 0.97))
    return over(colour, PINK, ramp(hollow + 0.2 * tufts(v * 11), 0.7, 0.55) * 0.9)


def _ear(s: str) -> Part:
    outline = [(0, -0.01, 0, 0.06), (0, 0.05, 0, 0.075), (0, 0.11, 0, 0.062), (0, 0.17, 0, 0.036)]
    local = tube([*outline, (0, 0.218, 0, 0.007)], 10, 16, depth=0.55)
    width = np.abs(local[..., 0]).max(axis=1, keepdims=True) + 1e-6
    local[..., 2] -= np.maximum(local[..., 2], 0) * 1.15 * ramp(np.abs(local[..., 0]) / width, 0.85, 0.1)
    weights = graded(local[..., 1], "head", [(f"ear_{s}", -0.01, 0.06), (f"ear_tip_{s}", 0.06, 0.17)])
    points = REST.place(f"ear_{s}", rotate(euler(y=14 * SIDES[s]), local))
    return Part(points, weights, _paint_ear, 256)


def _lock(root: ArrayLike, tip: ArrayLike, radius: float, colour: ArrayLike, sag: float = 0.008) -> Part:
    """A pointed lock of fur whose middle hangs by `sag`."""
    start, end = CENTRE + np.asarray(root), CENTRE + np.asarray(tip)
    middle = (start + end) / 2 - (0, sag, 0)
    points = tube([(*start, radius), (*middle, radius * 0.72), (*end, 0.003)], 5, 8, across=(0, 0, 1))
    return Part(points, rigid(points, "head"), plain(colour), 128)


def fur() -> list[Part]:
    parts = [_skull()]
    for s, side in SIDES.items():
        parts += [
            _ear(s),
            _lock((0.16 * side, -0.052, 0.025), (0.262 * side, -0.04, 0), 0.044, CREAM),
            _lock((0.15 * side, -0.075, 0.025), (0.24 * side, -0.1, 0.005), 0.04, CREAM),
        ]
    parts.append(_lock((-0.012, 0.148, 0.06), (0.05, 0.2, 0.085), 0.028, ORANGE, sag=-0.012))
    parts.append(_lock((-0.028, 0.145, 0.05), (0.002, 0.212, 0.06), 0.023, ORANGE, sag=-0.008))
    return parts


def _disc(rings: int, sides: int) -> tuple[Array, Array, Array]:
    """The x, y and height of a unit dome, centre first."""
    radius = np.sin(np.linspace(0, np.pi / 2, rings))[:, None]
    cos, sin = circle(sides)
    return radius * cos, radius * sin, np.broadcast_to(1 - radius**2, (rings, sides + 1))


def _paint_eye(side: int, p: Array, u: Array, v: Array) -> Array:
    x = (p[..., 0] - EYE[0] * side) / EYE_RADII[0]
    y = (p[..., 1] - CENTRE[1] - EYE[1]) / EYE_RADII[1]
    iris = over((84, 40, 22), (226, 140, 44), ramp(y, 0.1, -0.8))
    colour = over((255, 252, 246), INK, spot(x, y, (-0.17 * side, 0), (0.86, 0.92), 0.03))
    colour = over(colour, iris, spot(x, y, (-0.17 * side, 0), (0.75, 0.82), 0.04))
    colour = over(colour, INK, spot(x, y, (-0.19 * side, 0.08), (0.54, 0.58), 0.05))
    glints = spot(x, y, (-0.17 * side - 0.25, 0.38), (0.27, 0.22), 0.1)
    glints += spot(x, y, (-0.17 * side + 0.3, -0.33), (0.12, 0.1), 0.15)
    return over(colour, (255, 255, 255), glints)


def _shut(x: Array) -> Array:
    """The height of a closed eye's arc, in eye radii."""
    return -0.3 + 0.35 * (1 - x**2)


def _eye(side: int) -> Part:
    x, y, dome = _disc(6, 20)

    def shape(height: Array, lift: Array) -> Array:
        return _on_face(EYE[0] * side + x * EYE_RADII[0], EYE[1] + height * EYE_RADII[1], lift)

    points = shape(y, 0.0015 + 0.006 * dome)
    blink = shape(_shut(x) + 0.02 * y, 0.001 + 0 * dome)  # thin enough to hide under the lash
    return Part(points, rigid(points, "head"), partial(_paint_eye, side), 128, {"blink": blink})


def _stroke(x: Array, y: Array, radii: ArrayLike) -> Array:
    """A line drawn on the face."""
    controls = np.column_stack([_on_face(x, y, 0.0015), np.broadcast_to(radii, x.shape)])
    return tube(controls, len(x), 5, across=(0, 0, 1))


def _lash(side: int) -> Part:
    angle = np.linspace(0, np.pi, 11)
    radii = 0.0028 + 0.002 * np.sin(angle * 0.8 + 0.6)
    x = (EYE[0] + np.cos(angle) * EYE_RADII[0]) * side
    points = _stroke(x, EYE[1] + np.sin(angle) * EYE_RADII[1], radii)
    blink = _stroke(x, EYE[1] + _shut(np.cos(angle)) * EYE_RADII[1], radii + 0.001)
    return Part(points, rigid(points, "head"), plain(INK), 32, {"blink": blink})


def _brow(side: int) -> Part:
    x = np.array([0.058, 0.07, 0.084, 0.098, 0.108]) * side
    y = np.array([0.088, 0.091, 0.09, 0.085, 0.078])
    radii = [0.007, 0.008, 0.007, 0.0055, 0.003]
    points = _stroke(x, y, radii)
    morphs = {"smile": _stroke(x, y + 0.01, radii), "blink": _stroke(x, y - 0.008, radii)}
    return Part(points, rigid(points, "head"), plain(CREAM), 32, morphs)


def _lip_line(across: Array, smile: float) -> tuple[Array, Array]:
    """The upper lip in front view; `across` runs from -1 to 1."""
    out = np.abs(across)
    y = -0.074 - 0.012 * np.sin(out * np.pi * 0.85) + (0.006 + 0.008 * smile) * out**3
    return across * (0.056 + 0.008 * smile), y


def _lip(side: int) -> Part:
    def shape(smile: float) -> Array:
        x, y = _lip_line(np.linspace(0, side, 9), smile)
        return _stroke(np.append(0, x), np.append(-0.062, y), 0.0026)

    points = shape(0)
    return Part(points, rigid(points, "head"), plain(COCOA), 32, {"smile": shape(1)})


def _paint_mouth(p: Array, u: Array, v: Array) -> Array:
    radius = np.sin(v * np.pi / 2)
    tongue = spot(radius * np.cos(u * TAU), radius * np.sin(u * TAU), (0, -0.5), (0.55, 0.42), 0.08)
    return over((104, 34, 42), PINK, tongue)


def _mouth() -> Part:
    across, height, dome = _disc(6, 20)

    def shape(smile: float) -> Array:
        x, lip = _lip_line(across * 0.76, smile)
        half = np.sqrt(np.maximum(1 - across**2, 0))
        chin = lip - 0.001 * half + smile * (-0.082 - 0.028 * half - lip) * ramp(half, 0, 0.4)
        down = (half - height) / np.maximum(2 * half, 1e-6)
        return _on_face(x, lip + (chin - lip) * down, 0.002 + smile * (0.001 + 0.003 * dome))

    points = shape(0)
    return Part(points, rigid(points, "head"), _paint_mouth, 128, {"smile": shape(1)})


def _paint_nose(p: Array, u: Array, v: Array) -> Array:
    return over(INK, (150, 124, 124), spot(u, v, (0.55, 0.3), (0.07, 0.06), 0.6))


def _nose() -> Part:
    ball = sphere(9, 14)
    ball[..., 0] *= 1 + 0.35 * ball[..., 1]
    points = _on_face(0, -0.046) + ball * (0.026, 0.019, 0.018)
    return Part(points, rigid(points, "head"), _paint_nose)


def features() -> list[Part]:
    """The parts that carry the morph targets."""
    paired = [make(side) for make in (_eye, _lash, _brow, _lip) for side in SIDES.values()]
    return [*paired, _mouth(), _nose()]
