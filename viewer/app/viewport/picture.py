"""The picture in the viewport, as the description that `render` would take."""

from dataclasses import dataclass, replace

from viewer.app.shell.tool import all_tools
from viewer.app.state.state import State
from viewer.gpu.overlays import Bones
from viewer.gpu.scene_view import SceneView
from viewer.scene.description import CameraDescription, SceneDescription


def describe(state: State) -> SceneDescription:
    """The objects that are on show, with the playhead, the camera, and each tool's part of the look."""
    shown = {one.name for one in state.scene.objects}
    objects = tuple(one for one in state.description.objects if one.name in shown)
    description = replace(state.description, objects=objects, time=state.playback.time, camera=state.camera)
    if state.playback.clip is None and state.performing.pose == "clip":  # `render` would look for a clip to play
        description = description.changed(state.performing.name, pose="rest")
    for tool in all_tools():
        description = tool.describe(state, description)
    return description


@dataclass(frozen=True)
class Picture:
    """All that decides the picture: equal ones look the same."""

    shown: SceneView
    camera: CameraDescription
    size: tuple[int, int]  # real pixels

    @property
    def bones(self) -> Bones:
        return self.shown.bones

    def with_bones(self, **changes: object) -> "Picture":
        return replace(self, shown=replace(self.shown, bones=replace(self.bones, **changes)))  # type: ignore[arg-type]

    def unmarked(self) -> "Picture":
        """With no bone selected or hovered."""
        return self.with_bones(selected=None, hovered=None, others=())

    @property
    def marks(self) -> list[Bones]:
        """The selected and hovered bones alone, to go over the picture of `unmarked`."""
        return [] if self.bones == self.unmarked().bones else [replace(self.bones, opacity=0, axes=False)]
