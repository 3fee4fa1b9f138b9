"""Draws ImGui's output with moderngl. moderngl-window's own renderer predates ImGui's font textures."""

import ctypes
from functools import lru_cache

import moderngl
from imgui_bundle import imgui

from viewer.app.tools.outliner import thumbnails
from viewer.app.ui import theme
from viewer.gpu.device.programs import Programs

_GL_FRAMEBUFFER_SRGB = 0x8DB9


class UiRenderer:
    """Any texture of the context can be shown, as `imgui.ImTextureRef(texture.glo)`, and so can a thumbnail."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self._ctx = ctx
        self._program = Programs(ctx).get("ui.vert", "ui.frag")
        self._vertices = ctx.buffer(reserve=imgui.VERTEX_SIZE, dynamic=True)
        self._indices = ctx.buffer(reserve=imgui.INDEX_SIZE, dynamic=True)
        layout = [(self._vertices, "2f 2f 4f1", "position", "uv", "colour")]
        self._array = ctx.vertex_array(self._program, layout, self._indices, imgui.INDEX_SIZE)
        self._atlases: dict[int, moderngl.Texture] = {}
        self._thumbnails: dict[int, moderngl.Texture] = {}
        # moderngl never frees such a handle, so one for each frame would add up. It is only bound: its size is moot.
        self._borrowed = lru_cache(8)(lambda name: ctx.external_texture(name, (1, 1), 4, 0, "f1"))
        imgui.get_io().backend_flags |= imgui.BackendFlags_.renderer_has_textures

    def draw(self, data: imgui.ImDrawData, size: tuple[int, int]) -> None:
        """Fill the window, whose `size` is in real pixels."""
        self._update_atlases()
        ctx, screen = self._ctx, self._ctx.screen
        screen.use()
        screen.viewport = screen.scissor = (0, 0, *size)
        # Panels have no fill of their own: on software GL a clear costs far less than drawing one.
        ground = theme.vec4(theme.PANEL)
        screen.clear(ground.x, ground.y, ground.z, 1.0)
        ctx.enable_only(moderngl.BLEND)
        ctx.disable_direct(_GL_FRAMEBUFFER_SRGB)
        ctx.blend_equation = moderngl.FUNC_ADD  # type: ignore[assignment]
        # Alpha stays 1: a Wayland compositor may show the desktop through anything less.
        ctx.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA, moderngl.ZERO, moderngl.ONE  # type: ignore[assignment]
        self._program["display_size"] = (data.display_size.x, data.display_size.y)
        for draw_list in data.cmd_lists:
            self._draw_list(draw_list, data.framebuffer_scale.x, size[1])
        screen.scissor = (0, 0, *size)
        ctx.enable_only(moderngl.NOTHING)
        for name in [name for name in self._thumbnails if name not in thumbnails.living]:
            self._thumbnails.pop(name).release()

    def release(self) -> None:
        self._array.release()
        self._program.release()
        self._vertices.release()
        self._indices.release()
        for texture in (*self._atlases.values(), *self._thumbnails.values()):
            texture.release()

    def _draw_list(self, draw_list: imgui.ImDrawList, scale: float, height: int) -> None:
        vertices, indices = draw_list.vtx_buffer, draw_list.idx_buffer
        if not indices.size():
            return
        _fill(self._vertices, vertices.data_address(), vertices.size() * imgui.VERTEX_SIZE)
        _fill(self._indices, indices.data_address(), indices.size() * imgui.INDEX_SIZE)
        for command in draw_list.cmd_buffer:
            clip = command.clip_rect
            left, top, right, bottom = (round(edge * scale) for edge in (clip.x, clip.y, clip.z, clip.w))
            if command.elem_count and right > left and bottom > top:
                self._ctx.screen.scissor = (left, height - bottom, right - left, bottom - top)
                self._texture(command.tex_ref.get_tex_id()).use(0)
                self._array.render(moderngl.TRIANGLES, command.elem_count, command.idx_offset)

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

    def _update_atlases(self) -> None:
        for atlas in imgui.get_platform_io().textures:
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


def _fill(buffer: moderngl.Buffer, address: int, size: int) -> None:
    buffer.orphan(size)
    buffer.write(ctypes.string_at(address, size))
