"""Draws ImGui's output with moderngl. moderngl-window's own renderer predates ImGui's font textures.

The window's pixels are kept between frames, and only the damage is drawn again: where a draw list has changed.
"""

import ctypes
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import zip_longest
from typing import NamedTuple

import moderngl
import numpy as np
from imgui_bundle import imgui

from viewer.app.tools.outliner import thumbnails
from viewer.app.ui import theme
from viewer.app.ui.draw_cache import point
from viewer.gpu.device.blit import Blitter, Box, ColourBuffer
from viewer.gpu.device.programs import Programs

_GL_FRAMEBUFFER_SRGB = 0x8DB9
_VERTEX_FLOATS = imgui.VERTEX_SIZE // 4  # the position comes first
_FAR = 1e6  # logical pixels; a label that follows a point in the scene may be placed anywhere, infinity included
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
    clip: tuple[float, float, float, float]  # logical pixels
    texture: int
    indices: int
    first: int


@dataclass(frozen=True)
class _DrawList:
    """A copy of one of ImGui's. Equal ones look the same, if their textures do."""

    vertices: bytes
    indices: bytes
    commands: list[_Command]
    scale: float

    @staticmethod
    def of(draw_list: imgui.ImDrawList, scale: float) -> "_DrawList":
        vertices, indices, commands = draw_list.vtx_buffer, draw_list.idx_buffer, []
        for command in draw_list.cmd_buffer:
            if count := command.elem_count:
                clip, texture = command.clip_rect, command.tex_ref.get_tex_id()
                commands.append(_Command((clip.x, clip.y, clip.z, clip.w), texture, count, command.idx_offset))
        return _DrawList(
            ctypes.string_at(vertices.data_address(), vertices.size() * imgui.VERTEX_SIZE),
            ctypes.string_at(indices.data_address(), indices.size() * imgui.INDEX_SIZE),
            commands,
            scale,
        )

    @cached_property
    def boxes(self) -> list[tuple[Box, _Command]]:
        """Each command that can show, with its clip rectangle cut down to what the list's vertices span."""
        if not self.commands:
            return []
        places = np.frombuffer(self.vertices, np.float32).reshape(-1, _VERTEX_FLOATS).T[:2].copy()
        low, high = np.fmin.reduce(places, axis=1).tolist(), np.fmax.reduce(places, axis=1).tolist()
        spanned = self._pixels(*(max(-_FAR, min(_FAR, edge)) for edge in (*low, *high)), margin=_MARGIN)
        return [(box, command) for command in self.commands if (box := _overlap(self._pixels(*command.clip), spanned))]

    @cached_property
    def bounds(self) -> Box | None:
        if not self.boxes:
            return None
        lefts, tops, rights, bottoms = zip(*(box for box, _ in self.boxes), strict=True)
        return min(lefts), min(tops), max(rights), max(bottoms)

    def _pixels(self, left: float, top: float, right: float, bottom: float, *, margin: float = 0.0) -> Box:
        scale = self.scale
        low = round(left * scale - margin), round(top * scale - margin)
        return *low, round(right * scale + margin), round(bottom * scale + margin)


class UiRenderer:
    """Any texture of the context can be shown, by `draw_texture`, and so can a thumbnail."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx, self._blitter = ctx, Blitter(ctx)
        self._program = Programs(ctx).get("ui.vert", "ui.frag")
        self._vertices = ctx.buffer(reserve=imgui.VERTEX_SIZE, dynamic=True)
        self._indices = ctx.buffer(reserve=imgui.INDEX_SIZE, dynamic=True)
        layout = [(self._vertices, "2f 2f 4f1", "position", "uv", "colour")]
        self._array = ctx.vertex_array(self._program, layout, self._indices, imgui.INDEX_SIZE)
        self._atlases: dict[int, moderngl.Texture] = {}
        self._thumbnails: dict[int, moderngl.Texture] = {}
        # moderngl never frees such a handle, so one for each frame would add up. It is only bound: its size is moot.
        self._borrowed = lru_cache(8)(lambda name: ctx.external_texture(name, (1, 1), 4, 0, "f1"))
        self._kept = ColourBuffer(ctx, self._blitter, (1, 1))
        self._shown: list[_DrawList] = []  # what `_kept` holds
        self._uploaded: _DrawList | None = None
        self.damage: list[Box] = []  # what the latest frame drew again
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures

    def draw(self, data: imgui.ImDrawData, screen: moderngl.Framebuffer, size: tuple[int, int]) -> None:
        """Fill the `screen`, whose `size` is in real pixels."""
        ctx, whole, scale = self._ctx, (0, 0, *size), data.framebuffer_scale.x
        stale = self._update_atlases()
        if size != self._kept.size:
            self._kept.release()
            self._kept, stale = ColourBuffer(ctx, self._blitter, size), True
        damage = self._take([_DrawList.of(draw_list, scale) for draw_list in data.cmd_lists])
        self.damage = [whole] if stale else _fewest(damage, whole)

        self._kept.framebuffer.use()
        ctx.enable_only(moderngl.BLEND)
        ctx.disable_direct(_GL_FRAMEBUFFER_SRGB)
        ctx.blend_equation = moderngl.FUNC_ADD  # type: ignore[assignment]
        # Alpha stays 1: a Wayland compositor may show the desktop through anything less.
        ctx.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE  # type: ignore[assignment]
        self._program["display_size"] = (data.display_size.x, data.display_size.y)
        for box in self.damage:
            self._repair(box)
        ctx.enable_only(moderngl.NOTHING)
        screen.use()
        screen.viewport = screen.scissor = whole
        self._blitter.blit(self._kept.framebuffer, to=(0, size[1], size[0], 0))  # a window's bottom row comes first
        _blits.clear()
        for name in [name for name in self._thumbnails if name not in thumbnails.living]:
            self._thumbnails.pop(name).release()

    def release(self) -> None:
        for owned in (self._array, self._program, self._vertices, self._indices, self._kept):
            owned.release()
        for texture in (*self._atlases.values(), *self._thumbnails.values()):
            texture.release()

    def _take(self, draw_lists: list[_DrawList]) -> list[Box]:
        """Make them those on show, and return where they may look unlike the last."""
        changed: list[_DrawList] = []
        for index, (old, new) in enumerate(zip_longest(self._shown, draw_lists)):
            if old == new:
                new = draw_lists[index] = old  # its boxes are known
                if any(self._may_change(command.texture) for command in new.commands):
                    changed.append(new)
            else:
                changed += filter(None, (old, new))
        self._shown = draw_lists
        return [one.bounds for one in changed if one.bounds]

    def _may_change(self, texture: int) -> bool:
        return texture not in self._atlases and texture not in self._thumbnails

    def _repair(self, damage: Box) -> None:
        kept = self._kept.framebuffer
        parts = [
            (part, draw_list, command)
            for draw_list in self._shown
            if draw_list.bounds and _overlap(draw_list.bounds, damage)
            for box, command in draw_list.boxes
            if (part := _overlap(box, damage))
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
        if draw_list is not self._uploaded:
            self._uploaded = draw_list
            for buffer, data in ((self._vertices, draw_list.vertices), (self._indices, draw_list.indices)):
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


def _area(box: Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def _fewest(boxes: Iterable[Box], whole: Box) -> list[Box]:
    """Boxes within the `whole` that cover these, and together are no larger than it."""
    kept: list[Box] = []
    for box in sorted(filter(None, {_overlap(box, whole) for box in boxes}), key=_area, reverse=True):
        if not any(_overlap(box, larger) == box for larger in kept):
            kept.append(box)
    return kept if sum(map(_area, kept)) < _area(whole) else [whole]


def _as_scissor(box: Box) -> tuple[int, int, int, int]:
    return box[0], box[1], box[2] - box[0], box[3] - box[1]
