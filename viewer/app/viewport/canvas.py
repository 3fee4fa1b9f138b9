"""The viewport's picture, painted again only when what it shows has changed."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace

import moderngl

from viewer.animation import ModelInstance, Pose
from viewer.app.viewport.orbit import Orbit
from viewer.gpu.camera import Camera, View
from viewer.gpu.look import Look
from viewer.gpu.overlay import Overlay
from viewer.gpu.overlays import Bones
from viewer.gpu.painter import Painter
from viewer.gpu.picture import Picture
from viewer.gpu.renderer import scene_bounds
from viewer.gpu.target import RenderTarget
from viewer.gpu.things import Thing

_SAMPLES = 4
_SETTLING_SECONDS = 0.15  # stillness before the slower, finer picture; longer than a pause within a drag
_STEP_INDICES = 300_000  # of a fine picture in one frame, on software GL: about as long as a sketch takes
_MANY_BONES = 3_000  # from so many, shaped bones take longer on software GL than all the rest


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


class Canvas:
    """A moving picture is painted quickly, and once more, finely, when it has come to rest.

    On software GL the fine one is spread over frames, and a heavy model is sketched until it is done.
    """

    def __init__(self, ctx: moderngl.Context) -> None:
        self.painter = Painter(ctx, interactive=True)
        self.paint_count = 0
        self.draw_calls = 0
        self.settled = False
        self.sketched = False  # whether the picture on show leaves detail out
        self._fine = RenderTarget(ctx, (1, 1), _SAMPLES)
        self._quick = RenderTarget(ctx, (1, 1)) if self.painter.software else self._fine
        self._texture = self._fine.texture
        self._shot: Shot | None = None
        self._changed_at = 0.0
        self._refining: Iterator[None] | None = None
        self._kept_unmarked = False  # whether `_quick`, not being on show, holds the fine picture without highlights

    def show(self, shot: Shot, view: View, now: float) -> moderngl.Texture:
        """Call on every frame until `settled`."""
        before, self._shot = self._shot, shot
        settled, self.settled = self.settled, True  # a picture that fails is not tried over and over
        if shot == before:
            self.settled = settled or (now - self._changed_at >= _SETTLING_SECONDS and self._refine(shot, view))
        elif settled and before is not None and before.unmarked() == shot.unmarked():
            # A highlight alone keeps the finish, or edges would flicker as the pointer passes over bones.
            self.settled = self._mark_again(shot, view)
        else:
            self._changed_at, self._refining, self._kept_unmarked = now, None, False
            self._paint_quickly(shot, view)
            self.settled = False
        return self._texture

    def release(self) -> None:
        for owned in (self._fine, self._quick, self.painter):
            owned.release()

    def _paint_quickly(self, shot: Shot, view: View) -> None:
        as_lines = self.painter.sketching and shot.bones.opacity > 0 and len(shot.instance.model.bones) > _MANY_BONES
        lighter = replace(shot, bones=replace(shot.bones, as_lines=as_lines))
        picture = self._picture(self._quick, lighter, view, moving=True)
        self.draw_calls = picture.paint().draw_calls
        self.sketched = picture.sketched or as_lines
        self._put_on_show(self._quick, shot, view)

    def _refine(self, shot: Shot, view: View) -> bool:
        """Paint the next step of the fine picture, and say whether that was the last."""
        steps, self._refining = self._refining or self._fine_steps(shot, view), None
        for _ in steps:
            self._refining = steps
            return False
        return True

    def _fine_steps(self, shot: Shot, view: View) -> Iterator[None]:
        picture, software = self._picture(self._fine, shot, view, moving=False), self.painter.software
        yield from picture.steps(_STEP_INDICES if software else math.inf)
        self.draw_calls, self.sketched = picture.stats.draw_calls, False
        if software:
            self.painter.ctx.copy_framebuffer(self._quick.framebuffer, self._fine.framebuffer)
            self._kept_unmarked = True
        self._put_on_show(self._fine, shot, view)

    def _mark_again(self, shot: Shot, view: View) -> bool:
        if not self._kept_unmarked:
            return self._refine(shot, view)
        self.painter.ctx.copy_framebuffer(self._fine.framebuffer, self._quick.framebuffer)
        self._put_on_show(self._fine, shot, view)
        return True

    def _picture(self, target: RenderTarget, shot: Shot, view: View, *, moving: bool) -> Picture:
        target.resize(shot.size)
        if target is self._quick:
            self._texture = target.texture  # resizing has released the old one
        things: list[Thing] = [shot.thing] if shot.mesh else []
        things += [prop for prop, _ in shot.props]
        overlays: list[Overlay] = [*shot.scenery, shot.unmarked().bones]
        return Picture(self.painter, target.framebuffer, things, view, overlays, look=shot.look, moving=moving)

    def _put_on_show(self, target: RenderTarget, shot: Shot, view: View) -> None:
        if shot.bones != shot.unmarked().bones:
            target.framebuffer.use()
            self.painter.paint_overlays(target.framebuffer, [replace(shot.bones, opacity=0, axes=False)], "over", view)
        self._texture = target.resolve()
        self.paint_count += 1
