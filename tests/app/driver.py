"""The real layout and panels under an ImGui context that draws nowhere, so no display is needed."""

import ctypes
import threading
import time
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from imgui_bundle import imgui

from viewer.animation import ModelInstance
from viewer.app.shell.layout import Layout
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.app.tools.edits.tool import Editing
from viewer.app.ui import theme, widgets
from viewer.scene.description import Source

_VERTEX = np.dtype([("position", "f4", 2), ("uv", "f4", 2), ("colour", "u4")])


def vertices():
    """All that the latest frame painted, in order."""
    buffers = [draw_list.vtx_buffer for draw_list in imgui.get_draw_data().cmd_lists]
    data = b"".join(ctypes.string_at(buffer.data_address(), buffer.size() * imgui.VERTEX_SIZE) for buffer in buffers)
    return np.frombuffer(data, _VERTEX)


def wait_for_thumbnails():
    for thread in threading.enumerate():
        if thread.name == "thumbnail":
            thread.join()


def finish_edits(state):
    """What the window's frames do until every edit is on show."""
    task, deadline = state.of(Editing), time.monotonic() + 30
    while task.before_input(state, 0.0) or state.editing:
        assert time.monotonic() < deadline
        task.after_panels(state)
        time.sleep(0.002)
    task.after_panels(state)


def document_of(model, path="model.glb"):
    return Document(Source(Path(path)), ModelInstance(model))


def _top(name):
    return widgets.rectangles[name][1]


class Panels:
    def __init__(self):
        self._context = imgui.create_context()
        self.state = State()
        self.layout = Layout(SimpleNamespace(draw=lambda state: None), lambda name: nullcontext())
        self.clipboard = ""
        self.io = imgui.get_io()
        self.io.set_ini_filename("")
        self.io.display_size = (1280, 720)
        self.io.backend_flags |= imgui.BackendFlags_.renderer_has_textures
        self.io.config_mac_osx_behaviors = False
        imgui.get_platform_io().platform_set_clipboard_text_fn = lambda _, text: setattr(self, "clipboard", text)
        theme.apply()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        imgui.destroy_context(self._context)

    def show(self, model):
        """As a file that has not been shown before."""
        self.state.show(document_of(model, f"folder {self.state.opened}/model.glb"))
        self.draw()

    def reload(self, model):
        """The subject's file, which now holds this."""
        self.state.put_document(self.state.subject.name, document_of(model, self.state.document.path))
        self.draw()

    def add(self, model, name, **fields):
        document = document_of(model, f"{name}.glb")
        self.state.edit(self.state.description.added(document.source, **fields), {name: document})
        self.draw()

    def draw(self, frames=3, **options):
        for _ in range(frames):
            self.io.delta_time = 0.2  # too slow for two clicks to be a double one
            imgui.new_frame()
            self.state.pose()
            self.layout.draw(self.state, **options)
            self.state.selection.end_frame()
            if not (imgui.is_any_mouse_down() or imgui.is_any_item_active()):
                self.state.history.end_step()
            imgui.render()

    def shown(self, prefix):
        """From the top down."""
        names = sorted((name for name in widgets.rectangles if name.startswith(prefix)), key=_top)
        return [name.removeprefix(prefix) for name in names]

    def move(self, name, across=0.5):
        left, top, right, bottom = widgets.rectangles[name]
        self.io.add_mouse_pos_event(left + (right - left) * across, (top + bottom) / 2)
        self.draw()

    def button(self, down):
        self.io.add_mouse_button_event(0, down)
        self.draw()

    def click(self, name, across=0.5):
        self.move(name, across)
        self.button(True)
        self.button(False)

    def key(self, key, down):
        self.io.add_key_event(key, down)
        self.draw()

    def type(self, name, text, end=imgui.Key.enter, across=0.2):
        self.click(name, across)
        self.io.add_input_characters_utf8(text)
        self.draw()
        self.key(end, True)
        self.key(end, False)

    def copied(self, name):
        self.click(name, 0.1)
        return self.clipboard
