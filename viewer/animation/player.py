"""Running a clip through time."""

import math

from viewer.animation.instance import ModelInstance
from viewer.animation.rig import ClipKey
from viewer.maths import Floats
from viewer.model import Clip, RenderModel, Skin


class AnimationPlayer:
    """Drives an instance, or a new instance of a model. With no clip, or one of no length, time stays 0."""

    def __init__(self, subject: RenderModel | ModelInstance) -> None:
        self.instance = subject if isinstance(subject, ModelInstance) else ModelInstance(subject)

    @property
    def clip(self) -> Clip | None:
        return self.instance.clip

    @property
    def time(self) -> float:
        return self.instance.time

    def start(self, clip: ClipKey) -> None:
        """Select a clip at time 0, or None for the rest pose."""
        self.instance.seek(clip, 0.0)

    def set_time(self, seconds: float, loop: bool = True) -> None:
        """Looping wraps into [0, duration), negative times too; otherwise time is clamped to [0, duration]."""
        if not math.isfinite(seconds):
            raise ValueError(f"the time must be finite, not {seconds}")
        if loop and self.clip and (duration := self.clip.duration):
            # Twice, because the remainder of a tiny negative time rounds up to the duration itself.
            seconds = seconds % duration % duration
        self.instance.seek(self.clip, seconds)

    def advance(self, seconds: float, loop: bool = True) -> None:
        self.set_time(self.time + seconds, loop)

    def local_matrices(self) -> Floats:
        return self.instance.local_matrices()

    def world_matrices(self) -> Floats:
        return self.instance.world_matrices()

    def skin_matrices(self, skin: Skin | str | int = 0) -> Floats:
        return self.instance.skin_matrices(skin)
