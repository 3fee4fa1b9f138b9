"""The one table of commands. Keys, menus, buttons and the key sheet are all made from it."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

from viewer.app.state import CameraRequest, State, WindowRequest
from viewer.gpu.look import MODES

Action = Callable[[State], None]
Test = Callable[[State], bool]

MENUS = ("File", "View", "Playback", "Tools", "Help")


@dataclass(frozen=True)
class Command:
    name: str
    label: str
    menu: str  # one of MENUS, then optionally "/" and a group; a rule separates groups
    keys: tuple[str, ...]  # chords such as "Ctrl+O"; the first is the one menus show
    action: Action
    enabled: Test = lambda state: True
    checked: Test | None = None
    repeats: bool = False  # again and again while its key is held

    @property
    def shortcut(self) -> str:
        return chord_label(self.keys[0]) if self.keys else ""


def chord_label(chord: str) -> str:
    return chord.replace("Ctrl", "Cmd") if sys.platform == "darwin" else chord


def commands_in(menu: str) -> list[Command]:
    return [command for command in COMMANDS.values() if command.menu.partition("/")[0] == menu]


def issue(state: State, name: str) -> None:
    """Run a command, unless it is disabled."""
    command = COMMANDS[name]
    if command.enabled(state):
        command.action(state)
        state.redraw = True


def _has_model(state: State) -> bool:
    return state.document is not None


def _has_clips(state: State) -> bool:
    return state.document is not None and len(state.document.model.clips) > 0


def _has_motion(state: State) -> bool:
    return state.playback.duration > 0


def _has_files(state: State) -> bool:
    catalogue = state.stepped_catalogue
    return len(state.playlist.paths) > 1 if catalogue is None else bool(catalogue.shown)


def _find_entry(state: State) -> None:
    if state.catalogue is not None:
        state.catalogue.focus_wanted = state.display.side_columns = True


def _has_hidden_meshes(state: State) -> bool:
    return state.document is not None and bool(state.document.hidden_meshes)


def _hidden_meshes_shown(state: State) -> bool:
    document = state.document
    if document is None or not document.hidden_meshes:
        return False
    return bool(document.instance.pose.visible[document.hidden_meshes].all())


def _flip_hidden_meshes(state: State) -> None:
    if (document := state.document) is not None:
        visible = None if _hidden_meshes_shown(state) else True
        for node in document.hidden_meshes:
            document.instance.set_visible(node, visible)


def _window(request: WindowRequest) -> Action:
    return lambda state: state.window_requests.append(request)


def _camera(request: CameraRequest) -> Action:
    return lambda state: state.camera_requests.append(request)


def _step_file(steps: int) -> Action:
    def step(state: State) -> None:
        if (catalogue := state.stepped_catalogue) is not None:
            state.choose_entry(catalogue.neighbour(steps))
        else:
            state.window_requests.append(state.playlist.step(steps))

    return step


def _reload(state: State) -> None:
    if state.document is not None:
        state.window_requests.append(state.document.request)


def _step_mode(steps: int) -> Action:
    def step(state: State) -> None:
        state.display.mode = MODES[(MODES.index(state.display.mode) + steps) % len(MODES)]

    return step


def _dismiss(state: State) -> None:
    """Escape undoes one thing at a time, the most recent kind first."""
    if state.display.key_sheet or state.display.search_sheet:
        state.display.key_sheet = state.display.search_sheet = False
    elif state.awaited is not None:
        state.window_requests.append(WindowRequest.CANCEL_LOAD)
    elif state.selection.node is not None:
        state.select(None)
    else:
        state.banners.clear()


def _switch(name: str, label: str, menu: str, *keys: str, part: str = "display") -> Command:
    """A command that flips the flag of its own name in one part of the state."""

    def is_on(state: State) -> bool:
        return bool(getattr(getattr(state, part), name))

    def flip(state: State) -> None:
        setattr(getattr(state, part), name, not is_on(state))

    return Command(name, label, menu, keys, flip, checked=is_on)


# fmt: off
_TABLE = (
    Command("open", "Open…", "File", ("Ctrl+O",), _window(WindowRequest.CHOOSE_FILE)),
    Command("open_name", "Open by name…", "File", ("Ctrl+L",), _window(WindowRequest.OPEN_BY_NAME)),
    Command("open_folder", "Open folder…", "File", ("Ctrl+Shift+O",), _window(WindowRequest.CHOOSE_FOLDER)),
    Command("reload", "Reload", "File", ("Ctrl+R", "F5"), _reload, _has_model),
    Command("previous_file", "Previous model", "File/step", ("[", "Page Up"), _step_file(-1), _has_files),
    Command("next_file", "Next model", "File/step", ("]", "Page Down"), _step_file(1), _has_files),
    Command("find_entry", "Find a model or scene", "File/step", ("Ctrl+F",),
            _find_entry, lambda s: s.catalogue is not None),
    _switch("search_sheet", "Search paths…", "File/search", "Ctrl+P"),
    Command("quit", "Quit", "File/quit", ("Ctrl+Q",), _window(WindowRequest.QUIT)),

    Command("frame_selection", "Frame the selection", "View", ("F",),
            _camera(CameraRequest.FRAME_SELECTION), _has_model),
    Command("reset_camera", "Reset the camera", "View", ("Enter",), _camera(CameraRequest.RESET), _has_model),
    Command("view_front", "Front", "View/side", ("1",), _camera(CameraRequest.FRONT), _has_model),
    Command("view_right", "Right", "View/side", ("3",), _camera(CameraRequest.RIGHT), _has_model),
    Command("view_top", "Top", "View/side", ("7",), _camera(CameraRequest.TOP), _has_model),
    _switch("orthographic", "Orthographic", "View/camera", "5"),
    _switch("follow", "Follow the figure", "View/camera", "C"),
    _switch("mesh", "Mesh", "View/show", "M"),
    Command("hidden_meshes", "Hidden meshes", "View/show", ("Shift+M",),
            _flip_hidden_meshes, _has_hidden_meshes, _hidden_meshes_shown),
    _switch("bones", "Bones", "View/show", "B"),
    _switch("grid", "Grid", "View/show", "G"),
    _switch("shadow", "Ground shadow", "View/show", "S"),
    _switch("side_columns", "Side columns", "View/show", "Tab"),
    Command("next_mode", "Next shading", "View/shading", ("V",), _step_mode(1)),
    Command("previous_mode", "Previous shading", "View/shading", ("Shift+V",), _step_mode(-1)),

    Command("play", "Play or pause", "Playback", ("Space",), lambda s: s.playback.toggle(), _has_motion),
    Command("previous_frame", "Previous frame", "Playback/frame", ("Left",),
            lambda s: s.playback.step(-1), _has_motion, repeats=True),
    Command("next_frame", "Next frame", "Playback/frame", ("Right",),
            lambda s: s.playback.step(1), _has_motion, repeats=True),
    Command("start", "Go to the start", "Playback/frame", ("Home", "Shift+Left"),
            lambda s: s.playback.seek(0.0), _has_motion),
    Command("end", "Go to the end", "Playback/frame", ("End", "Shift+Right"),
            lambda s: s.playback.seek(s.playback.duration), _has_motion),
    Command("previous_clip", "Previous clip", "Playback/clip", ("Up",),
            lambda s: s.step_clip(-1), _has_clips, repeats=True),
    Command("next_clip", "Next clip", "Playback/clip", ("Down", "W"),
            lambda s: s.step_clip(1), _has_clips, repeats=True),
    _switch("loop", "Loop", "Playback/manner", "L", part="playback"),
    _switch("reverse", "Reverse", "Playback/manner", "R", part="playback"),
    _switch("sway", "Sway", "Playback/manner", "D"),
    Command("slower", "Slower", "Playback/manner", ("-",), lambda s: s.playback.change_speed(-1)),
    Command("faster", "Faster", "Playback/manner", ("=",), lambda s: s.playback.change_speed(1)),

    Command("screenshot", "Save a screenshot", "Tools", ("F12",), _window(WindowRequest.SCREENSHOT)),
    Command("dismiss", "Clear the selection", "Tools", ("Esc",), _dismiss),

    _switch("key_sheet", "Keys", "Help", "H", "F1"),
)
# fmt: on

COMMANDS = {command.name: command for command in _TABLE}
BY_CHORD = {chord: command for command in _TABLE for chord in command.keys}
