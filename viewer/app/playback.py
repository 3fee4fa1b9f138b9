"""Where the playhead is and how it moves. No UI and no clock: the caller says how much time has passed."""

import math
from dataclasses import dataclass

SPEEDS = (0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0)

# In frames. Key times are single precision, so frame 29 may be stored as 28.99999.
_FRAME_TOLERANCE = 1e-2


@dataclass
class Playback:
    """Times are seconds from the clip's start; frames are the author's numbers, from `first_frame`."""

    clip: int | None = None  # None is the rest pose
    duration: float = 0.0
    fps: float = 30.0
    first_frame: int = 0
    time: float = 0.0
    playing: bool = False
    loop: bool = True
    reverse: bool = False
    speed: float = 1.0
    scrubbing: bool = False  # the playhead is held; playback goes on from where it is let go

    @property
    def last_frame(self) -> int:
        """A clip that ends between two frames has a short last one."""
        return self.first_frame + max(0, math.ceil(self.duration * self.fps - _FRAME_TOLERANCE))

    @property
    def frame(self) -> int:
        if self.time >= self.duration:
            return self.last_frame
        return self.first_frame + math.floor(self.time * self.fps + _FRAME_TOLERANCE)

    @property
    def moving(self) -> bool:
        """Whether passing time changes the pose."""
        return self.playing and not self.scrubbing and self.duration > 0

    def time_of(self, frame: int) -> float:
        if frame >= self.last_frame:
            return self.duration
        return max(0.0, (frame - self.first_frame) / self.fps)

    def start(self, clip: int | None, duration: float = 0.0, fps: float = 30.0, first_frame: int = 0) -> None:
        """Change clip. Whether it plays, and how, stays as it was."""
        self.clip, self.duration, self.fps, self.first_frame = clip, duration, fps, first_frame
        self.scrubbing = False
        self._rewind()

    def play(self) -> None:
        at_end = self.time <= 0 if self.reverse else self.time >= self.duration
        if at_end:
            self._rewind()
        self.playing = True

    def pause(self) -> None:
        """Stop on a whole frame, so that the values shown belong to the frame number shown."""
        if self.playing:
            self.seek_frame(self.frame)
        self.playing = False

    def toggle(self) -> None:
        if self.playing:
            self.pause()
        else:
            self.play()

    def advance(self, seconds: float) -> None:
        """Move by real time, however many frames that skips."""
        if not self.moving or seconds <= 0:
            return
        time = self.time + seconds * self.speed * (-1 if self.reverse else 1)
        if self.loop:
            self.time = time % self.duration
        else:
            self.seek(time)
            self.playing = 0 < time < self.duration

    def seek(self, time: float) -> None:
        self.time = min(max(time, 0.0), self.duration)

    def seek_frame(self, frame: int) -> None:
        self.time = self.time_of(frame)

    def step(self, frames: int) -> None:
        """Pause and move by whole frames, round the ends when looping."""
        frame = self.frame + frames
        if self.loop:
            count = self.last_frame - self.first_frame + 1
            frame = self.first_frame + (frame - self.first_frame) % count
        self.playing = False
        self.seek_frame(frame)

    def scrub(self, time: float, *, snap: bool = True) -> None:
        """Hold the playhead at a time, or on the frame nearest to it, until `end_scrub`."""
        self.scrubbing = True
        if snap and time < self.duration:
            self.seek_frame(self.first_frame + round(time * self.fps))
        else:
            self.seek(time)

    def end_scrub(self) -> None:
        self.scrubbing = False

    def change_speed(self, steps: int) -> None:
        """Move along `SPEEDS`."""
        nearest = min(range(len(SPEEDS)), key=lambda index: abs(SPEEDS[index] - self.speed))
        self.speed = SPEEDS[min(max(nearest + steps, 0), len(SPEEDS) - 1)]

    def _rewind(self) -> None:
        self.time = self.duration if self.reverse else 0.0
