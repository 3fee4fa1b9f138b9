"""Keeps the window alive when one part of it fails."""

import traceback

from imgui_bundle import imgui

from viewer.app.shell.errors import describe
from viewer.app.state.banner import Banner
from viewer.app.state.state import State


class Guard:
    """A part that fails is tried again on every frame, but each fault is told once per model."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._parts: dict[str, _Part] = {}

    def forget(self) -> None:
        self._parts.clear()

    def __call__(self, part: str) -> "_Part":
        """Use with `with`, within a frame: whatever the part began or pushed in ImGui is ended for it."""
        if part not in self._parts:
            self._parts[part] = _Part(part, self._state)
        return self._parts[part]


class _Part:
    def __init__(self, name: str, state: State) -> None:
        self._name, self._state = name, state
        self._stacks = imgui.internal.ErrorRecoveryState()
        self._told: set[type] = set()

    def __enter__(self) -> None:
        imgui.internal.error_recovery_store_state(self._stacks)

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if not isinstance(error, Exception):
            return False
        imgui.internal.error_recovery_try_to_recover_state(self._stacks)
        if type(error) not in self._told:
            self._told.add(type(error))
            traceback.print_exception(error)
            self._state.announce(Banner("error", f"The {self._name} failed. {describe(error)}"))
            self._state.redraw = True
        return True
