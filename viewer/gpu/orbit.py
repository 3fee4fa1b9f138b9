"""A turntable camera as a value. It lives in upright space: +Y is up and the model faces +Z."""

import math
from dataclasses import dataclass, replace

import numpy as np

from viewer.gpu.camera import DEFAULT_FILL, DEFAULT_FOV, DEFAULT_PITCH, DEFAULT_YAW, Camera
from viewer.maths import Floats
from viewer.model import Space

_WIDTH_FILL = 0.88  # the share of the width that a wide figure may take
_TAN_HALF = math.tan(math.radians(DEFAULT_FOV / 2))


@dataclass(frozen=True)
class Orbit:
    """Places on the screen are (right, up) from its centre, in view heights."""

    target: tuple[float, ...] = (0.0, 0.0, 0.0)
    distance: float = 1.0
    yaw: float = DEFAULT_YAW  # degrees round from the front, towards +X
    pitch: float = DEFAULT_PITCH  # degrees above the horizon

    @staticmethod
    def like(camera: Camera, space: Space) -> "Orbit":
        """Shows as much of the same target from the same side, though upright and with the usual lens."""
        eye, target = np.array([camera.position, camera.target], float) @ space.upright()[:3, :3]
        x, y, z = eye - target
        distance = math.hypot(x, y, z) * math.tan(math.radians(camera.fov / 2)) / _TAN_HALF
        yaw, pitch = math.atan2(x, z), math.atan2(y, math.hypot(x, z))
        return Orbit(tuple(target.tolist()), distance or 1.0, math.degrees(yaw) % 360, math.degrees(pitch))

    @property
    def axes(self) -> Floats:
        """Rows: the camera's right, up and backward directions. Sound at the poles too."""
        yaw, pitch = math.radians(self.yaw), math.radians(self.pitch)
        sy, cy, sp, cp = math.sin(yaw), math.cos(yaw), math.sin(pitch), math.cos(pitch)
        return np.array([[cy, 0.0, -sy], [-sy * sp, cp, -cy * sp], [sy * cp, sp, cy * cp]])

    @property
    def eye(self) -> Floats:
        eye: Floats = np.array(self.target) + self.axes[2] * self.distance
        return eye

    @property
    def height(self) -> float:
        """How much of the scene the view spans at the target."""
        return 2 * _TAN_HALF * self.distance

    def camera(self, space: Space, *, orthographic: bool = False) -> Camera:
        """The same view in a model's own axes."""
        eye, target, up = np.array([self.eye, self.target, self.axes[1]]) @ space.upright()[:3, :3].T
        return Camera(eye, target, DEFAULT_FOV, up, orthographic)

    def turned(self, yaw: float, pitch: float) -> "Orbit":
        return replace(self, yaw=(self.yaw + yaw) % 360, pitch=min(max(self.pitch + pitch, -90.0), 90.0))

    def moved(self, offset: Floats) -> "Orbit":
        return replace(self, target=tuple((self.target + offset).tolist()))

    def panned(self, right: float, up: float) -> "Orbit":
        """Drag the scene: what lies as deep as the target moves that far across the screen."""
        return self.moved(-self.height * np.array([right, up]) @ self.axes[:2])

    def zoomed(self, factor: float, towards: tuple[float, float] = (0.0, 0.0)) -> "Orbit":
        """Scale the distance, keeping what is under `towards` where it is."""
        shifted = self.panned(towards[0] * (factor - 1), towards[1] * (factor - 1))
        return replace(shifted, distance=self.distance * factor)

    def places(self, points: Floats) -> Floats:
        """Where (n, 3) points fall on the screen in perspective. Those behind the eye fall far outside."""
        local = (points - self.target) @ self.axes.T
        depth = np.maximum(self.distance - local[:, 2:], self.distance * 1e-6)
        places: Floats = local[:, :2] / (depth * 2 * _TAN_HALF)
        return places

    def fitted(self, points: Floats, aspect: float, smallest: float = 0.0) -> "Orbit":
        """From the same angle, centre (n, 3) points and fill the view, as if at least `smallest` high."""
        columns = np.ascontiguousarray(points.T)  # numpy finds the extremes of long rows far sooner
        centre = (columns.min(axis=1) + columns.max(axis=1)) / 2
        slopes = _TAN_HALF * np.array([_WIDTH_FILL * aspect, DEFAULT_FILL])
        local = self.axes @ (columns - centre[:, None])
        # Each point keeps the eye inside a wedge. Where the tightest wedges meet is the nearest place for it.
        lean = local[2] * slopes[:, None]
        high, low = (local[:2] + lean).max(axis=1), (local[:2] - lean).min(axis=1)
        distance = float(((high - low) / (2 * slopes)).max())
        distance = max(distance, smallest / (2 * slopes[1])) or 1.0
        target = centre + (high + low) / 2 @ self.axes[:2]
        return replace(self, target=tuple(target.tolist()), distance=distance)

    def towards(self, goal: "Orbit", share: float) -> "Orbit":
        """Part of the way to `goal`, turning the short way round."""
        turn = (goal.yaw - self.yaw + 180) % 360 - 180
        moved = self.moved((np.array(goal.target) - self.target) * share)
        turned = moved.turned(turn * share, (goal.pitch - self.pitch) * share)
        return turned.zoomed((goal.distance / self.distance) ** share)
