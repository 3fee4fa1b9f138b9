"""Keeps the open model's instance as `state.posing` says."""

from imgui_bundle import imgui

from viewer.app.state.document import Document
from viewer.app.state.name_matching import renumbered
from viewer.app.state.state import State
from viewer.app.tools.posing.state import Edits
from viewer.app.ui import widgets


class Poser:
    def __init__(self) -> None:
        self._document: Document | None = None
        self._applied: Edits = {}

    def before_input(self, state: State, seconds: float) -> None:
        self._apply(state)

    def after_panels(self, state: State) -> None:
        self._apply(state)
        if state.posing.clipboard is not None:
            imgui.set_clipboard_text(widgets.printable(state.posing.clipboard))
            state.posing.clipboard = None

    def _apply(self, state: State) -> None:
        document, posing = state.document, state.posing
        if document is None:
            return
        if document is not self._document:
            self._take_over(state, document)
        instance = document.instance
        posing.bind &= state.playback.clip is None
        if (posing.bind, posing.hidden) != (instance.rests_in_bind_pose, instance.hidden_bones):
            instance.rests_in_bind_pose, instance.hidden_bones, state.redraw = posing.bind, posing.hidden, True
        if posing.edits != self._applied:
            for node in self._applied:
                instance.clear_overrides(node)
            for node, held in posing.edits.items():
                instance.override(node, held.get("translation"), held.get("rotation"), held.get("scale"))
            self._applied, state.redraw = posing.edits, True

    def _take_over(self, state: State, document: Document) -> None:
        """The same file read again keeps what was done to the bones that it still has, by name."""
        old, self._document, self._applied = self._document, document, {}
        if old is None or (old.path, old.entry) != (document.path, document.entry):
            state.posing.move_to({})
            state.posing.bind = False
            return
        touched = (*state.posing.edits, *state.posing.hidden)
        state.posing.move_to(renumbered(touched, old.model.nodes, document.model.nodes))
