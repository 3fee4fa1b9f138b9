"""The Retarget tool: its commands, and the work that it keeps off the UI thread."""

from concurrent.futures import Future
from functools import partial
from pathlib import Path

from viewer.animation.retarget.bone_map import BoneMap
from viewer.app.files.background import in_background
from viewer.app.files.opener import prepare_clips
from viewer.app.shell.commands import Command, has_added_clips, show_tab
from viewer.app.shell.tool import Tool
from viewer.app.state.banner import Banner
from viewer.app.state.state import Baking, State
from viewer.app.tools.retarget import state as edits
from viewer.app.tools.retarget.panel import RetargetPanel
from viewer.app.tools.retarget.state import Retargeting
from viewer.model import ModelError, RenderModel
from viewer.model.clips import ClipOrigin


class Baker:
    """Retargets one clip at a time, so stepping quickly through the list leaves no queue behind."""

    def __init__(self) -> None:
        self._running: tuple[Baking, Future[None]] | None = None

    def before_input(self, state: State, seconds: float) -> None:
        if self._running is None or not self._running[1].done():
            return
        (baking, future), self._running = self._running, None
        if baking is state.baking:
            state.baking = None
            try:
                future.result()
            except ModelError as error:
                state.announce(Banner("error", str(error)))
            else:
                baking.then()

    def after_panels(self, state: State) -> None:
        if self._running is None and state.baking is not None:
            self._running = state.baking, in_background("retargeting", partial(prepare_clips, [state.baking.clip]))
        state.redraw |= self._running is not None


class SourceReader:
    """Fetches the playing clip's own skeleton while the tab is open."""

    def __init__(self) -> None:
        self._origin: ClipOrigin | None = None
        self._reading: Future[tuple[Path, RenderModel]] | None = None

    def before_input(self, state: State, seconds: float) -> None:
        self._follow(state)
        if self._reading is not None and self._reading.done():
            done, self._reading = self._reading, None
            try:
                state.of(Retargeting).source = done.result()
            except ModelError as error:
                state.announce(Banner("error", str(error)))

    def after_panels(self, state: State) -> None:
        self._follow(state)
        state.redraw |= self._reading is not None
        state.working |= state.remapping

    def _follow(self, state: State) -> None:
        played = edits.playing(state) if state.display.tab == "retarget" and state.display.side_columns else None
        origin, before = played[2] if played else None, self._origin
        if origin is None:
            state.on_select = None
        if origin is not before:
            self._origin, self._reading = origin, in_background("source", partial(_read, origin)) if origin else None
            if origin is None:
                state.of(Retargeting).source = None


def _read(origin: ClipOrigin) -> tuple[Path, RenderModel]:
    source = origin.source()
    prepare_clips([source.clips[origin.clip]])
    return origin.path, source


def _escape(state: State) -> bool:
    if waiting := state.on_select is not None:
        edits.choose_slot(state, None)
    return waiting


def _is_corrected(state: State) -> bool:
    return has_added_clips(state) and edits.bone_map(state) != BoneMap()


# fmt: off
_COMMANDS = (
    Command("retarget", "Retarget…", "Tools/retarget", (), lambda s: show_tab(s, "retarget"), has_added_clips),
    Command("load_bone_map", "Load a bone map…", "Tools/retarget", (), edits.ask_to_load, has_added_clips),
    Command("save_bone_map", "Save the bone map…", "Tools/retarget", (), edits.ask_to_save, has_added_clips),
    Command("reset_bone_map", "Reset the bone map", "Tools/retarget", (),
            lambda s: edits.set_bone_map(s, BoneMap()), _is_corrected),
)
# fmt: on


TOOL = Tool(
    submenus={"Tools/retarget": "Retargeting"},
    commands=_COMMANDS,
    tabs={"retarget": RetargetPanel},
    tasks={"retargeting": Baker, "reading a clip's skeleton": SourceReader},
    escape=_escape,
    file_changed=lambda state: state.put(Retargeting()),
)
