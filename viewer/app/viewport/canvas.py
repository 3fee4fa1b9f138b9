"""The viewport's picture, painted again only when what it shows has changed."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import moderngl

from viewer.animation import ModelInstance, Pose
from viewer.app.viewport.orbit import Orbit
from viewer.gpu.camera import Camera, View
from viewer.gpu.look import Look
from viewer.gpu.overlay import Overlay
from viewer.gpu.overlays import Bones
from viewer.gpu.painter import Painter
from viewer.gpu.renderer import scene_bounds
from viewer.gpu.target import RenderTarget
from viewer.gpu.things import Thing

_SAMPLES = 4
_SETTLING_SECONDS = 0.15  # stillness before the slower, finer picture; longer than a pause within a drag


@dataclass(frozen=True)
class Shot:
    """All that decides the picture: equal shots look the same."""

    instance: ModelInstance
    pose: Pose
    thing: Thing  # what is drawn: the instance, or many like it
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

    def view(self) -> View:
        space = self.instance.model.space
        if self.through is None:
            camera = self.orbit.camera(space, orthographic=self.orthographic)
        else:
            camera = Camera.from_node(self.instance, self.through)
        return camera.resolve(self.size, space, scene_bounds([self.thing, *(prop for prop, _ in self.props)]))


class Canvas:
    """A moving picture is painted quickly, and once more, finely, when it has come to rest."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.painter = Painter(ctx)
        self.paint_count = 0
        self.draw_calls = 0
        self.settled = False
        self._fine = RenderTarget(ctx, (1, 1), _SAMPLES)
        self._quick = RenderTarget(ctx, (1, 1)) if self.painter.software else self._fine
        self._texture = self._fine.texture
        self._shot: Shot | None = None
        self._changed_at = 0.0

    def show(self, shot: Shot, view: View, now: float) -> moderngl.Texture:
        """Call on every frame until `settled`."""
        if shot != self._shot:
            # A highlight alone keeps the finish, or edges would flicker as the pointer passes over bones.
            still = self._shot is not None and replace(self._shot, bones=shot.bones) == shot
            self._shot, self._changed_at = shot, now
            self._paint(shot, view, finely=still and self.settled)
        elif not self.settled and now - self._changed_at >= _SETTLING_SECONDS:
            self._paint(shot, view, finely=True)
        return self._texture

    def release(self) -> None:
        for owned in (self._fine, self._quick, self.painter):
            owned.release()

    def _paint(self, shot: Shot, view: View, *, finely: bool) -> None:
        self.settled = True  # a picture that fails is not tried over and over
        target = self._fine if finely else self._quick
        target.resize(shot.size)
        self._texture = target.texture
        overlays: list[Overlay] = [*shot.scenery, shot.bones]
        things: list[Thing] = [shot.thing] if shot.mesh else []
        things += [prop for prop, _ in shot.props]
        stats = self.painter.paint(target.framebuffer, things, view, overlays, look=shot.look, sort_triangles=finely)
        self.draw_calls = stats.draw_calls
        target.resolve()
        self.settled = finely
        self.paint_count += 1
