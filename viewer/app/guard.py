"""Keeps the window alive when one part of it fails."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager

from imgui_bundle import imgui

from viewer.app.banner import Banner
from viewer.app.errors import describe
from viewer.app.state import State


class Guard:
    """A part that fails is tried again on every frame, but each fault is told once per model."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._told: set[tuple[str, type]] = set()

    def forget(self) -> None:
        self._told.clear()

    @contextmanager
    def __call__(self, part: str) -> Iterator[None]:
        """Use within a frame: whatever the part began or pushed in ImGui is ended for it."""
        stacks = imgui.internal.ErrorRecoveryState()
        imgui.internal.error_recovery_store_state(stacks)
        try:
            yield
        except Exception as error:
            imgui.internal.error_recovery_try_to_recover_state(stacks)
            if (part, type(error)) not in self._told:
                self._told.add((part, type(error)))
                traceback.print_exception(error)
                self._state.announce(Banner("error", f"The {part} failed. {describe(error)}"))
                self._state.redraw = True
