"""Decides when the next frame is due, so that a window in which nothing changes draws nothing."""

import math

# ImGui lays out new things, such as a menu or a tooltip, over a few frames.
SETTLING_FRAMES = 3


class Pacer:
    """Times are seconds on any one clock."""

    def __init__(self, frame_interval: float) -> None:
        # A little short, so that where the display paces frames itself, it is the one that does.
        self._interval = frame_interval * 0.9
        self._owed = SETTLING_FRAMES
        self._last_frame = -math.inf
        self._alarms: dict[str, float] = {}

    @property
    def due(self) -> float:
        """When to draw next; infinite when idle."""
        if self._owed:
            return self._last_frame + self._interval
        return min(self._alarms.values(), default=math.inf)

    def changed(self) -> None:
        self._owed = SETTLING_FRAMES

    def set_alarm(self, name: str, time: float) -> None:
        """Draw again at a time, instead of at that of the last alarm of this name."""
        self._alarms[name] = time

    def restart_clock(self, now: float) -> None:
        """Leave the time that has just passed out of the next frame's share."""
        self._last_frame = now

    def begin_frame(self, now: float) -> float:
        """Returns the time since the frame before."""
        elapsed = now - self._last_frame if math.isfinite(self._last_frame) else 0.0
        self._last_frame = now
        for name in [name for name, time in self._alarms.items() if time <= now]:
            del self._alarms[name]
            self.changed()
        self._owed = max(self._owed - 1, 0)
        return elapsed
