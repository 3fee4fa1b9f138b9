"""The picture in the viewport, as the description that `render` would take."""

from dataclasses import dataclass, replace

from viewer.app.shell.tool import all_tools
from viewer.app.state.state import State
from viewer.gpu.overlays import Bones
from viewer.gpu.overlays.skeleton import is_static
from viewer.gpu.passes.overlay import Overlay, has_background
from viewer.gpu.scene_view import SceneView
from viewer.scene.description import CameraDescription, SceneDescription

_MANY_BONES = 3_000  # from so many, shaped bones take longer on software GL than all the rest


def describe(state: State) -> SceneDescription:
    """The objects that are on show, with the playhead, the camera, and each tool's part of the look."""
    shown = {one.name for one in state.scene.objects}
    objects = tuple(one for one in state.description.objects if one.name in shown)
    description = replace(state.description, objects=objects, time=state.playback.time, camera=state.camera)
    if state.playback.clip is None and state.performing.pose == "clip":  # `render` would look for a clip to play
        description = description.changed(state.performing.name, pose="rest")
    for tool in all_tools():
        description = tool.describe(state, description)
    if not has_bones_to_show(state):
        description = description.with_overlays(bones=False)
    return description


def has_bones_to_show(state: State) -> bool:
    """A static mesh's nodes would only clutter it, until one is selected or the mesh is off."""
    document = state.document
    return (
        document is None or not is_static(document.model) or state.selection.node is not None or not state.display.mesh
    )


@dataclass(frozen=True)
class Picture:
    """All that decides the picture: equal ones look the same."""

    shown: SceneView
    camera: CameraDescription
    size: tuple[int, int]  # real pixels

    @property
    def bones(self) -> Bones:
        return self.shown.bones

    @property
    def opaque(self) -> bool:
        return has_background(self.shown.scenery)

    def with_bones(self, **changes: object) -> "Picture":
        return replace(self, shown=replace(self.shown, bones=replace(self.bones, **changes)))  # type: ignore[arg-type]

    @property
    def has_many_bones(self) -> bool:
        return self.bones.opacity > 0 and len(self.bones.instance.model.bones) > _MANY_BONES

    def unmarked(self) -> "Picture":
        """What no hover or selection changes. That leaves out the bones, which fade away from the selection.

        Thousands are too slow to draw at each hover, so they stay in, and do not fade.
        """
        opacity = self.bones.opacity if self.has_many_bones else 0.0
        return self.with_bones(selected=None, hovered=None, others=(), opacity=opacity)

    @property
    def unmarked_overlays(self) -> list[Overlay]:
        return self.unmarked().shown.overlays if self.has_many_bones else [*self.shown.scenery]

    @property
    def marks(self) -> list[Bones]:
        """The bones that go over the picture of `unmarked`."""
        bones = self.bones
        marked = bones.selected is not None or bones.hovered is not None or bool(bones.others)
        if self.has_many_bones:
            return [replace(bones, opacity=0, axes=False)] if marked else []
        return [bones] if marked or bones.opacity else []
