"""What the viewport's picture shows."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from viewer.animation import ModelInstance, Pose
from viewer.app.viewport.orbit import Orbit
from viewer.gpu.camera import Camera, View
from viewer.gpu.look import Look
from viewer.gpu.overlays import Bones
from viewer.gpu.passes.drawable import Drawable
from viewer.gpu.passes.overlay import Overlay
from viewer.gpu.renderer import scene_bounds


@dataclass(frozen=True)
class Shot:
    """All that decides the picture: equal shots look the same."""

    instance: ModelInstance
    pose: Pose
    thing: Drawable  # what is drawn: the instance, or many like it
    revision: int  # of the many
    props: tuple[tuple[ModelInstance, Hashable], ...]  # attached models, and what tells when one has moved
    orbit: Orbit
    through: int | None  # the node of a camera that takes the orbit's place
    orthographic: bool
    size: tuple[int, int]  # real pixels
    mesh: bool
    look: Look
    scenery: tuple[Overlay, ...]
    bones: Bones

    @property
    def things(self) -> list[Drawable]:
        return ([self.thing] if self.mesh else []) + [prop for prop, _ in self.props]

    @property
    def marks(self) -> list[Bones]:
        """The selected and hovered bones alone, to go over the picture of `unmarked`."""
        return [] if self.bones == self.unmarked().bones else [replace(self.bones, opacity=0, axes=False)]

    def unmarked(self) -> "Shot":
        """With no bone selected or hovered."""
        return replace(self, bones=replace(self.bones, selected=None, hovered=None, others=()))

    def view(self) -> View:
        space = self.instance.model.space
        if self.through is None:
            camera = self.orbit.camera(space, orthographic=self.orthographic)
        else:
            camera = Camera.from_node(self.instance, self.through)
        return camera.resolve(self.size, space, scene_bounds([self.thing, *(prop for prop, _ in self.props)]))
