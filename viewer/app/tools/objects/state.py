"""The models that are attached to bones of the open one."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from viewer.animation import ModelInstance
from viewer.animation.attachment import Attachment
from viewer.app.state.name_matching import namesake
from viewer.maths import quaternions, transforms
from viewer.model import Node


@dataclass(eq=False)
class Prop:
    path: Path
    attachment: Attachment
    translation: tuple[float, ...] = (0.0, 0.0, 0.0)
    rotation: tuple[float, ...] = (0.0, 0.0, 0.0)  # degrees about X, then Y, then Z
    scale: float = 1.0

    def set_offset(self, translation: tuple[float, ...], rotation: tuple[float, ...], scale: float) -> None:
        if not np.isfinite([*translation, *rotation, scale]).all():
            return
        self.translation, self.rotation, self.scale = translation, rotation, scale
        x, y, z = quaternions.to_matrices(quaternions.from_axis_angle(np.eye(3), np.radians(rotation)))
        turn = quaternions.from_matrices(x @ y @ z)
        self.attachment.offset = transforms.compose(np.array(translation), turn, np.full(3, scale))


@dataclass
class Props:
    attached: list[Prop] = field(default_factory=list)
    bone: Node | None = None  # that a file is being chosen or read for
    wanted: Path | None = None  # chosen, and not yet being read

    def follow(self, host: ModelInstance) -> list[ModelInstance]:
        """Each one where its bone is. After a reload, those whose bone has gone are let go."""
        for prop in [prop for prop in self.attached if prop.attachment.host is not host.model]:
            if (bone := namesake(prop.attachment.bone, host.model.nodes)) is None:
                self.attached.remove(prop)
            else:
                prop.attachment.move_to(host.model, bone)
        return [prop.attachment.follow(host) for prop in self.attached]
