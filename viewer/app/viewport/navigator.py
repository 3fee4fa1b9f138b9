"""The viewport's camera over time: framing, following and gliding. No UI and no clock."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from viewer.app.viewport.framing_bounds import FramingBounds
from viewer.gpu.camera import DEFAULT_FILL, Camera
from viewer.gpu.orbit import Orbit
from viewer.maths import Floats
from viewer.model import Clip

GLIDE_SECONDS = 0.22
_SMALLEST_FILL = 1 / 3  # of the view's height; a figure that would be smaller is followed instead
_BONE_SURROUNDINGS = 0.12  # the least that framing a bone shows, in figure sizes
_ZOOM_RANGE = (1e-3, 1e3)  # distances, in figure sizes


class Navigator:
    """`orbit` is what is shown. Dragging changes it at once; framing and side views glide to a goal."""

    def __init__(self, figure: FramingBounds) -> None:
        self.figure = figure
        self.orbit = Orbit()
        self.aspect = 1.0
        self.following = False
        self.through: int | None = None  # a camera's node, which `orbit` keeps up with until the user moves
        self._free = self.orbit  # where the view was before that
        self._goal: Orbit | None = None
        self._glide_left = 0.0
        self._clip: Clip | None = None
        self._anchor = figure.centre()  # where the figure was when the camera last kept up with it
        self._followed_axes = np.ones(3)

    @property
    def gliding(self) -> bool:
        return self._goal is not None

    def reset(self, *, glide: bool = True, others: Sequence[Floats] = ()) -> None:
        """Frame the whole clip and the points of `others` from the usual angle, or follow a figure left too small."""
        self._start_clip()
        self._anchor = self.figure.centre()
        poses = self.figure.measure(self._clip).extremes
        # As a following camera would see them. That is no closer for a thing that grows or comes apart.
        in_place = [points + (self._anchor - centre) * self._followed_axes for points, centre in poses]
        whole = Orbit().fitted(np.concatenate([*(points for points, _ in poses), *others]), self.aspect)
        close = Orbit().fitted(np.concatenate([*in_place, *others]), self.aspect)
        self.following = DEFAULT_FILL * close.distance / whole.distance < _SMALLEST_FILL
        self._glide(close if self.following else whole)
        if not glide:
            self.advance(GLIDE_SECONDS)

    def refit(self, others: Sequence[Floats] = ()) -> None:
        """Frame the clip for a view of another shape, from the present angle. A file's camera is left alone."""
        if self.through is None:
            heading = self._heading
            self.reset(others=others)
            self.look_from(heading.yaw, heading.pitch)

    def take_over(self, other: "Navigator") -> None:
        """Keep the view of an earlier reading of the same model."""
        self._start_clip()
        self.orbit, self.following = other._heading if other.through is None else other._free, other.following

    def frame(self, points: Floats, *, bone: bool = False) -> None:
        """Fill the view with some points. A `bone` is shown with a little of what surrounds it."""
        self._glide(self._heading.fitted(points, self.aspect, self.figure.size * _BONE_SURROUNDINGS * bone))

    def show(self, points: Floats, pitch: float, furthest: float) -> None:
        """Fill the view with other points than the figure's, or look at their middle from `furthest` away."""
        self.following = False
        fitted = replace(self._heading, pitch=pitch).fitted(points, self.aspect)
        nearer = replace(fitted, target=tuple(points.mean(axis=0).tolist()), distance=furthest)
        self._glide(fitted if fitted.distance <= furthest else nearer)

    def fly_to(self, orbit: Orbit) -> None:
        self._set(orbit)

    def look_from(self, yaw: float, pitch: float) -> None:
        self._glide(replace(self._heading, yaw=yaw, pitch=pitch))

    def look_through(self, node: int | None) -> None:
        """None goes back to where the view was."""
        if node == self.through:
            return
        if self.through is None:
            self._free = self._heading
        self._set(self._free)
        self.through = node

    def follow(self, on: bool) -> None:
        """Following begins by bringing the figure to the middle."""
        if on and not self.following:
            self._anchor = self.figure.centre()
            outline = self.figure.outline()
            middle = (outline.min(axis=0) + outline.max(axis=0)) / 2
            self._glide(replace(self._heading, target=tuple(middle.tolist())))
        self.following = on

    def turn(self, yaw: float, pitch: float) -> None:
        self._set(self.orbit.turned(yaw, pitch))

    def pan(self, right: float, up: float) -> None:
        self._set(self.orbit.panned(right, up))

    def zoom(self, factor: float, towards: tuple[float, float] = (0.0, 0.0)) -> None:
        nearest, furthest = (limit * self.figure.size / self.orbit.distance for limit in _ZOOM_RANGE)
        self._set(self.orbit.zoomed(min(max(factor, min(nearest, 1)), max(furthest, 1)), towards))

    def advance(self, seconds: float) -> None:
        """Keep up with the figure as it is now posed, and glide on."""
        if self.figure.instance.clip is not self._clip:
            self._change_clip()
        centre = self.figure.centre()
        if self.following:
            self._carry((centre - self._anchor) * self._followed_axes)
        self._anchor = centre
        if self.through is not None:
            instance = self.figure.instance
            self.orbit = Orbit.like(Camera.from_node(instance, self.through), instance.model.space)
        if self._goal is not None:
            left = self._glide_left - seconds
            if left <= 0:
                self._set(self._goal)
            else:
                self.orbit = self.orbit.towards(self._goal, 1 - (left / self._glide_left) ** 2)
                self._glide_left = left

    @property
    def _heading(self) -> Orbit:
        return self._goal or self.orbit

    def _start_clip(self) -> Floats:
        """Take up the instance's clip, and return its path. A mere bob is not followed up and down."""
        self._clip = self.figure.instance.clip
        path = self.figure.path(self._clip)
        self._followed_axes[1] = np.ptp(path[:, 1]) > self.figure.size / 2
        return path

    def _change_clip(self) -> None:
        """Angle and zoom stay. A figure that is about to travel out of sight is followed."""
        followed_up = self._followed_axes[1]
        path = self._start_clip()
        travels = np.linalg.norm(path - self._anchor, axis=1).max() > self.figure.size / 2
        leaves = (np.abs(self.orbit.places(path)) > (self.aspect / 2, 0.5)).any()
        self.following |= bool(travels and leaves)
        if self.following:
            centre = self.figure.centre()
            jump = centre - self._anchor
            if not followed_up and abs(jump[1]) < self.figure.size / 2:
                jump[1] = 0
            self._carry(jump)
            self._anchor = centre

    def _carry(self, offset: Floats) -> None:
        self.orbit, self._free = self.orbit.moved(offset), self._free.moved(offset)
        self._goal = self._goal and self._goal.moved(offset)

    def _glide(self, goal: Orbit) -> None:
        self._goal, self._glide_left, self.through = goal, GLIDE_SECONDS, None

    def _set(self, orbit: Orbit) -> None:
        self.orbit, self._goal, self.through = orbit, None, None
