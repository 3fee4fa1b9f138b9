"""Draws ImGui's output with moderngl. moderngl-window's own renderer predates ImGui's font textures.

The window's pixels are kept between frames, and only the damage is drawn again: where triangles have changed.
"""

import ctypes
import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import moderngl
import numpy as np
from imgui_bundle import imgui

from viewer.app.tools.outliner import thumbnails
from viewer.app.ui import theme
from viewer.app.ui.draw_cache import INDEX, point
from viewer.gpu.device.blit import Blitter, Box, ColourBuffer
from viewer.gpu.device.context import is_software
from viewer.gpu.device.programs import Programs

_GL_FRAMEBUFFER_SRGB = 0x8DB9
_VERTEX_FLOATS = imgui.VERTEX_SIZE // 4  # the position comes first
_RUN_GAP = 32  # triangles: changed ones that are closer than this in their list share a box
_MOST_RUNS = 4  # each draws its whole list again, clipped, so more would cost more than they save
_EVERYWHERE = (0, 0, 1 << 30, 1 << 30)
_MARGIN = 0.25  # real pixels, for an edge that passes through a pixel's centre


class _Blit(NamedTuple):
    source: moderngl.Framebuffer
    box: Box


_blits: dict[int, _Blit] = {}  # by texture: the pictures of this frame that can be copied, which is quicker


def draw_texture(texture: moderngl.Texture, box: Box, scale: float, opaque: moderngl.Framebuffer | None = None) -> None:
    """Once a frame, in the current window. If it hides all behind it, give its framebuffer as `opaque`."""
    left, top, right, bottom = box
    corners = point(left / scale, top / scale), point(right / scale, bottom / scale)
    imgui.get_window_draw_list().add_image(imgui.ImTextureRef(texture.glo), *corners)
    if opaque is not None and texture.size == (right - left, bottom - top):
        _blits[texture.glo] = _Blit(opaque, box)


class _Command(NamedTuple):
    box: Box  # its clip rectangle, cut down to what its list's vertices span
    texture: int
    indices: int
    first: int


_Content = tuple[bytes, bytes, list[tuple[float, float, float, float, int, int, int]]]


def _content(draw_list: imgui.ImDrawList) -> _Content:
    """Its vertices, indices and commands. Two lists that have the same look the same, if their textures do."""
    vertices, indices, commands = draw_list.vtx_buffer, draw_list.idx_buffer, []
    for command in draw_list.cmd_buffer:
        if count := command.elem_count:
            clip = command.clip_rect
            commands.append((clip.x, clip.y, clip.z, clip.w, command.get_tex_id(), count, command.idx_offset))
    return (
        ctypes.string_at(vertices.data_address(), vertices.size() * imgui.VERTEX_SIZE),
        ctypes.string_at(indices.data_address(), indices.size() * imgui.INDEX_SIZE),
        commands,
    )


class _DrawList:
    """A copy of one of ImGui's, with the boxes that it may touch."""

    def __init__(self) -> None:
        self.content: _Content = (b"", b"", [])
        self.textures: set[int] = set()
        self.commands: list[_Command] = []
        self.bounds: Box | None = None
        self._spanned: Box = (0, 0, 0, 0)  # at least what its vertices span

    def take(self, content: _Content, scale: float, steady: set[int]) -> list[Box | None]:
        """Returns where it may now look different. A texture that is not `steady` may have been drawn into."""
        old, before = self.content, self.bounds
        if old == content:
            return [] if self.textures <= steady else [before]
        self.content = content
        runs = _changed_runs(old, content, scale) if self.textures <= steady else None
        if before and runs and _around([*runs, self._spanned]) == self._spanned:
            return [_overlap(run, before) for run in runs]
        self._measure(scale)
        return [before, self.bounds]

    def _measure(self, scale: float) -> None:
        vertices, _, commands = self.content
        self.textures, self.commands = {command[4] for command in commands}, []
        self._spanned = _spanned(vertices, scale) if commands else (0, 0, 0, 0)
        for left, top, right, bottom, texture, count, first in commands:
            clip = round(left * scale), round(top * scale), round(right * scale), round(bottom * scale)
            if box := _overlap(clip, self._spanned):
                self.commands.append(_Command(box, texture, count, first))
        self.bounds = _around([command.box for command in self.commands]) if self.commands else None


def _changed_runs(old: _Content, new: _Content, scale: float) -> list[Box] | None:
    """A box for each run of triangles that have changed, if only a few have: a playhead's, say, and some digits'."""
    before, after = old[0], new[0]
    if len(before) != len(after) or old[1:] != new[1:]:
        return None
    differs = np.frombuffer(before, np.uint32) != np.frombuffer(after, np.uint32)
    changed = np.zeros(len(differs) // _VERTEX_FLOATS, bool)
    changed[differs.nonzero()[0] // _VERTEX_FLOATS] = True
    indices = np.frombuffer(new[1], INDEX)
    triangles = changed.take(indices).nonzero()[0] // 3
    starts = ((triangles[1:] - triangles[:-1] > _RUN_GAP).nonzero()[0] + 1).tolist()
    if len(starts) >= _MOST_RUNS or not len(triangles):
        return None
    boxes = []
    for start, end in pairwise([0, *starts, len(triangles)]):
        corners = indices[3 * triangles.item(start) : 3 * triangles.item(end - 1) + 3]
        first, last = corners.item(corners.argmin()), corners.item(corners.argmax())
        run = slice(first * imgui.VERTEX_SIZE, (last + 1) * imgui.VERTEX_SIZE)
        boxes.append(_spanned(before[run] + after[run], scale))
    return boxes


def _spanned(vertices: bytes, scale: float) -> Box:
    floats = np.frombuffer(vertices, np.float32)
    xs, ys = floats[::_VERTEX_FLOATS], floats[1::_VERTEX_FLOATS]
    edges = xs[xs.argmin()].item(), ys[ys.argmin()].item(), xs[xs.argmax()].item(), ys[ys.argmax()].item()
    if not math.isfinite(sum(edges)):  # what follows a point in the scene may be put anywhere
        return _EVERYWHERE
    left, top, right, bottom = (edge * scale for edge in edges)
    return round(left - _MARGIN), round(top - _MARGIN), round(right + _MARGIN), round(bottom + _MARGIN)


class UiRenderer:
    """Any texture of the context can be shown, by `draw_texture`, and so can a thumbnail."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx, self._blitter = ctx, Blitter(ctx)
        self._programs = programs = Programs(ctx)
        self._program = programs.get("ui.vert", "ui.frag")
        # A card's driver may be set to force multisampling on windows, and GL then refuses a blit from another format.
        self._cover = None if is_software(ctx) else ctx.vertex_array(programs.get("present.vert", "present.frag"), [])
        self._vertices = ctx.buffer(reserve=imgui.VERTEX_SIZE, dynamic=True)
        self._indices = ctx.buffer(reserve=imgui.INDEX_SIZE, dynamic=True)
        layout = [(self._vertices, "2f 2f 4f1", "position", "uv", "colour")]
        self._array = ctx.vertex_array(self._program, layout, self._indices, imgui.INDEX_SIZE)
        self._atlases: dict[int, moderngl.Texture] = {}
        self._thumbnails: dict[int, moderngl.Texture] = {}
        # moderngl never frees such a handle, so one for each frame would add up. It is only bound: its size is moot.
        self._borrowed = lru_cache(8)(lambda name: ctx.external_texture(name, (1, 1), 4, 0, "f1"))
        self._kept = ColourBuffer(ctx, self._blitter, (1, 1))
        self._scale = 0.0
        self._shown: list[_DrawList] = []  # what `_kept` holds
        self._uploaded: _Content | None = None
        self.damage: list[Box] = []  # what the latest frame drew again
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures

    def draw(self, data: imgui.ImDrawData, screen: moderngl.Framebuffer, size: tuple[int, int]) -> None:
        """Fill the `screen`, whose `size` is in real pixels."""
        ctx, whole, scale = self._ctx, (0, 0, *size), data.framebuffer_scale.x
        stale = self._update_atlases()
        if (size, scale) != (self._kept.size, self._scale):
            self._kept.release()
            self._kept, self._scale, self._shown, stale = ColourBuffer(ctx, self._blitter, size), scale, [], True
            self._program["display_size"] = size[0] / scale, size[1] / scale
        damage = self._take(data.cmd_lists, scale)
        self.damage = [whole] if stale else _fewest(damage, whole)

        self._kept.framebuffer.use()
        ctx.enable_only(moderngl.BLEND)
        ctx.disable_direct(_GL_FRAMEBUFFER_SRGB)
        ctx.blend_equation = moderngl.FUNC_ADD  # type: ignore[assignment]
        # Alpha stays 1: a Wayland compositor may show the desktop through anything less.
        ctx.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE  # type: ignore[assignment]
        for box in reversed(self.damage):  # the picture is last, since to blit it is to wait for its pixels
            self._repair(box)
        self._present(screen)
        _blits.clear()
        for name in [name for name in self._thumbnails if name not in thumbnails.living]:
            self._thumbnails.pop(name).release()

    def release(self) -> None:
        for owned in (self._array, self._cover, self._programs, self._vertices, self._indices, self._kept):
            if owned is not None:
                owned.release()
        for texture in (*self._atlases.values(), *self._thumbnails.values()):
            texture.release()

    def _present(self, screen: moderngl.Framebuffer) -> None:
        width, height = self._kept.size
        self._ctx.enable_only(moderngl.NOTHING)
        screen.use()
        screen.viewport = screen.scissor = (0, 0, width, height)
        if self._cover is None:
            self._blitter.blit(self._kept.framebuffer, to=(0, height, width, 0))  # a window's bottom row comes first
        else:
            self._kept.texture.use(0)
            self._cover.render(moderngl.TRIANGLES, 3)

    def _take(self, draw_lists: Iterable[imgui.ImDrawList], scale: float) -> list[Box]:
        """Make them those on show, and return where they may look unlike the last."""
        damage: list[Box | None] = []
        before, self._shown = iter(self._shown), []
        steady = {*self._atlases, *self._thumbnails}
        for content in map(_content, draw_lists):
            self._shown.append(next(before, None) or _DrawList())
            damage += self._shown[-1].take(content, scale, steady)
        return [box for box in (*damage, *(gone.bounds for gone in before)) if box]

    def _repair(self, damage: Box) -> None:
        kept = self._kept.framebuffer
        parts = [
            (part, draw_list, command)
            for draw_list in self._shown
            if draw_list.bounds and _overlap(draw_list.bounds, damage)
            for command in draw_list.commands
            if (part := _overlap(command.box, damage))
        ]
        for index, (part, _, command) in enumerate(parts):
            if command.texture in _blits and _overlap(_blits[command.texture].box, part) == damage:
                del parts[:index]  # all that is hidden
                break
        else:
            # Panels have no fill of their own: on software GL a clear costs far less than drawing one.
            ground, kept.scissor = theme.vec4(theme.PANEL), _as_scissor(damage)
            kept.clear(ground.x, ground.y, ground.z, 1.0)
        for part, draw_list, command in parts:
            kept.scissor = _as_scissor(part)
            if (blit := _blits.get(command.texture)) is None:
                self._draw(draw_list, command)
            elif to := _overlap(blit.box, part):
                left, top = blit.box[:2]
                self._blitter.blit(blit.source, (to[0] - left, to[1] - top, to[2] - left, to[3] - top), to)

    def _draw(self, draw_list: _DrawList, command: _Command) -> None:
        if draw_list.content is not self._uploaded:
            vertices, indices, _ = self._uploaded = draw_list.content
            for buffer, data in ((self._vertices, vertices), (self._indices, indices)):
                buffer.orphan(len(data))
                buffer.write(data)
        self._texture(command.texture).use(0)
        self._array.render(moderngl.TRIANGLES, command.indices, command.first)

    def _texture(self, name: int) -> moderngl.Texture:
        if name in self._atlases:
            return self._atlases[name]
        if name not in self._thumbnails and (thumbnail := thumbnails.living.get(name)):
            texture = self._thumbnails[name] = self._ctx.texture(thumbnail.size, 4, thumbnail.rgba)
            texture.repeat_x = texture.repeat_y = False
            if not thumbnail.smooth:
                texture.build_mipmaps()
                texture.filter = moderngl.LINEAR_MIPMAP_LINEAR, moderngl.NEAREST
        if name in self._thumbnails:
            return self._thumbnails[name]
        return self._borrowed(name)

    def _update_atlases(self) -> bool:
        """Returns whether one has changed, since the same vertices may then show other glyphs."""
        changed = False
        for atlas in imgui.get_platform_io().textures:
            if atlas.status == imgui.ImTextureStatus.ok:
                continue
            changed = True
            if atlas.status == imgui.ImTextureStatus.want_create:
                texture = self._ctx.texture((atlas.width, atlas.height), 4, atlas.get_pixels_array())
                self._atlases[texture.glo] = texture
                atlas.set_tex_id(texture.glo)
                atlas.set_status(imgui.ImTextureStatus.ok)
            elif atlas.status == imgui.ImTextureStatus.want_updates:
                self._atlases[atlas.get_tex_id()].write(atlas.get_pixels_array())
                atlas.set_status(imgui.ImTextureStatus.ok)
            elif atlas.status == imgui.ImTextureStatus.want_destroy and atlas.unused_frames > 0:
                self._atlases.pop(atlas.get_tex_id()).release()
                atlas.set_tex_id(0)
                atlas.set_status(imgui.ImTextureStatus.destroyed)
        return changed


def _overlap(a: Box, b: Box) -> Box | None:
    if a[0] >= b[2] or b[0] >= a[2] or a[1] >= b[3] or b[1] >= a[3]:
        return None
    left, top, right, bottom = max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])
    return (left, top, right, bottom) if left < right and top < bottom else None


def _around(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _area(box: Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def _fewest(boxes: Iterable[Box], whole: Box) -> list[Box]:
    """Boxes within the `whole` that cover these, and together are no larger than it."""
    kept: list[Box] = []
    for box in sorted(filter(None, [_overlap(box, whole) for box in set(boxes)]), key=_area, reverse=True):
        if box not in [_overlap(box, larger) for larger in kept]:
            kept.append(box)
    return kept if sum(map(_area, kept)) < _area(whole) else [whole]


def _as_scissor(box: Box) -> tuple[int, int, int, int]:
    return box[0], box[1], box[2] - box[0], box[3] - box[1]
