"""One model carried by a bone of another."""

import numpy as np

from viewer.animation.instance import ModelInstance
from viewer.animation.rig import pose_at
from viewer.maths import Floats
from viewer.model import Node, RenderModel


class Attachment:
    """Draw `[host, attachment.follow(host)]`: a list stands the carried model upright in the host's axes.

    It keeps its real size, whatever the units of either file and the scale of the bone at rest.
    """

    def __init__(self, model: RenderModel, host: RenderModel, bone: Node | str | int) -> None:
        self.instance = ModelInstance(model)
        self.offset: Floats = np.eye(4)  # along the bone's axes, in the host's units
        self.move_to(host, bone)

    def move_to(self, host: RenderModel, bone: Node | str | int) -> None:
        """Hand it to another bone, or another model. The offset stays."""
        self.host, self.bone = host, host.nodes[host.nodes.index(bone)]
        theirs, ours = self.instance.space.metres_per_unit, host.space.metres_per_unit
        self._units = np.diag([theirs / ours if theirs and ours else 1.0] * 3 + [1.0])
        scales = np.linalg.norm(pose_at(host, None, np.array(0.0)).world[self.bone.index, :3, :3], axis=1)
        self._unscale = np.diag([*(1 / np.where(scales > 0, scales, 1)), 1.0])

    def follow(self, host: ModelInstance) -> ModelInstance:
        """The carried instance, put where the bone is now. Its default clip loops by the host's time."""
        self.instance.world = self._units @ self.offset @ self._unscale @ host.pose.world[self.bone.index] @ host.world
        if (clip := self.instance.model.default_clip) is not None and clip.duration:
            self.instance.seek(clip, host.time % clip.duration)
        return self.instance
