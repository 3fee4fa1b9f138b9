"""Where the playhead is and how it moves. No UI and no clock: the caller says how much time has passed."""

import math
from dataclasses import dataclass

from viewer.maths import Floats
from viewer.model import Clip

SPEEDS = (0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0)

# In frames. Key times are single precision, so frame 29 may be stored as 28.99999.
_FRAME_TOLERANCE = 1e-2
_FEWEST_FRAMES_SHOWN = 4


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
    loop_range: tuple[int, int] | None = None  # the first and last frame that play, if not the whole clip
    zoom: tuple[float, float] | None = None  # the times at the ruler's ends, if not the whole clip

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

    @property
    def played(self) -> tuple[float, float]:
        """The times between which it plays."""
        first, last = self._played_frames
        return (self.time_of(first), self.time_of(last)) if self.loop_range else (0.0, self.duration)

    @property
    def shown(self) -> tuple[float, float]:
        """The times at the ruler's ends."""
        return self.zoom or (0.0, self.duration)

    @property
    def _played_frames(self) -> tuple[int, int]:
        return self.loop_range or (self.first_frame, self.last_frame)

    def nearest_frame(self, time: float) -> int:
        return self.last_frame if time >= self.duration else self.first_frame + round(time * self.fps)

    def time_of(self, frame: int) -> float:
        if frame >= self.last_frame:
            return self.duration
        return max(0.0, (frame - self.first_frame) / self.fps)

    def start(self, clip: Clip | None) -> None:
        """Change clip. Whether it plays, and how, stays as it was."""
        self.clip, self.duration = (clip.index, clip.duration) if clip else (None, 0.0)
        self.fps, self.first_frame = (clip.fps, clip.first_frame) if clip else (30.0, 0)
        self.scrubbing, self.loop_range, self.zoom = False, None, None
        self._rewind()

    def resume(self, left: "Playback", *, ranges: bool = True) -> None:
        """Go to where another playhead was, and with `ranges` take its loop range and its zoom."""
        if ranges and left.loop_range:
            self.set_loop_range(*left.loop_range)
        if ranges and left.zoom:
            self.show_times(left.zoom[0], left.zoom[1] - left.zoom[0])
        self.seek(left.time)

    def play(self) -> None:
        start, end = self.played
        at_end = self.time <= start if self.reverse else self.time >= end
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
        start, end = self.played
        if not start <= self.time <= end:
            self._rewind()
        time = self.time + seconds * self.speed * (-1 if self.reverse else 1)
        if self.loop:
            self.time = start + (time - start) % (end - start)
        else:
            self.seek(min(max(time, start), end))
            self.playing = start < time < end

    def seek(self, time: float) -> None:
        self.time = min(max(time, 0.0), self.duration)

    def seek_frame(self, frame: int) -> None:
        self.time = self.time_of(frame)

    def step(self, frames: int) -> None:
        """Pause and move by whole frames, round the ends when looping."""
        frame = self.frame + frames
        first, last = self._played_frames
        if self.loop and first <= self.frame <= last:
            frame = first + (frame - first) % (last - first + 1)
        self.playing = False
        self.seek_frame(frame)

    def step_key(self, times: Floats, direction: int) -> None:
        """Pause on the next of some rising times (1) or the previous (-1), round the ends when looping."""
        slack = _FRAME_TOLERANCE / self.fps
        keys = times[(times >= -slack) & (times <= self.duration + slack)][::direction]
        ahead = keys[(keys - self.time) * direction > slack]
        self.playing = False
        if len(ahead) or (self.loop and len(keys)):
            self.seek(float(ahead[0] if len(ahead) else keys[0]))

    def set_loop_range(self, first: int, last: int) -> None:
        """A range of one frame, or of the whole clip, is none."""
        first, last = max(first, self.first_frame), min(last, self.last_frame)
        self.loop_range = (first, last) if 0 < last - first < self.last_frame - self.first_frame else None

    def clear_loop_range(self) -> None:
        self.loop_range = None

    def start_range_here(self) -> None:
        last = self._played_frames[1]
        self.set_loop_range(self.frame, last if last > self.frame else self.last_frame)

    def end_range_here(self) -> None:
        first = self._played_frames[0]
        self.set_loop_range(first if first < self.frame else self.first_frame, self.frame)

    def zoom_by(self, factor: float, about: float) -> None:
        """Magnify the ruler, keeping one time where it is."""
        start, end = self.shown
        if end > start:
            span = max((end - start) / factor, _FEWEST_FRAMES_SHOWN / self.fps)
            self.show_times(about - (about - start) * span / (end - start), span)

    def zoom_out(self) -> None:
        self.zoom = None

    def pan(self, seconds: float) -> None:
        start, end = self.shown
        self.show_times(start + seconds, end - start)

    def show_times(self, start: float, span: float) -> None:
        start = min(max(start, 0.0), self.duration - span)
        self.zoom = (start, start + span) if span < self.duration * (1 - 1e-9) else None

    def reveal_playhead(self) -> None:
        start, end = self.shown
        if not start <= self.time <= end:
            self.pan(self.time - (start + end) / 2)

    def scrub(self, time: float, *, snap: bool = True) -> None:
        """Hold the playhead at a time, or on the frame nearest to it, until `end_scrub`."""
        self.scrubbing = True
        if snap:
            self.seek_frame(self.nearest_frame(time))
        else:
            self.seek(time)

    def end_scrub(self) -> None:
        self.scrubbing = False

    def change_speed(self, steps: int) -> None:
        """Move along `SPEEDS`."""
        nearest = min(range(len(SPEEDS)), key=lambda index: abs(SPEEDS[index] - self.speed))
        self.speed = SPEEDS[min(max(nearest + steps, 0), len(SPEEDS) - 1)]

    def _rewind(self) -> None:
        start, end = self.played
        self.time = end if self.reverse else start
