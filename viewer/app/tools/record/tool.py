"""Records the view as a stamped film, which another process draws from the description."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from imgui_bundle import imgui

from viewer.app.files.opener import Places
from viewer.app.shell.commands import Command
from viewer.app.shell.jobs import Jobs
from viewer.app.shell.screenshot import clip_stem
from viewer.app.shell.tool import Sheet, Tool
from viewer.app.state.banner import Banner
from viewer.app.state.requests import FileDialog
from viewer.app.state.state import State
from viewer.app.tools.clip_grid import tool as clip_grid
from viewer.app.tools.compare.state import Comparison
from viewer.app.tools.export.exporter import is_read
from viewer.app.tools.export.tool import is_scene_shown
from viewer.app.ui import theme, widgets
from viewer.app.ui.sheet import sheet
from viewer.app.ui.theme import Icon
from viewer.app.viewport import picture
from viewer.resources.output import free_path
from viewer.scene.workspace_files import without_files

_WIDTH = 400.0
_BUTTON = (84.0, 30.0)
_KINDS = {
    "MP4": "Small, and scrubs in any player",
    "GIF": "Plays by itself in a chat; 255 colours",
    "WebP": "Plays by itself in a browser; full colour",
}


@dataclass
class Recorder:
    choosing: bool = False  # the kind of film


def start(state: State, path: Path) -> None:
    from viewer.filming.recording import Recording

    failed = f"{path.name} was not recorded"
    if is_read(state, path):
        return state.announce(Banner("error", f"{failed}: the scene is read from that file; choose another name"))
    if not path.parent.is_dir():
        return state.announce(Banner("error", f"{failed}: its folder does not exist"))
    described = without_files(picture.describe(state), state.blocked)  # or the job would read what the window may not
    if state.display.follow:  # a film's camera is steady, so it stands back to see the whole motion
        described = replace(described, camera=replace(described.camera, target=None, distance=None))
    recording = Recording(described, vars(Places.of(state)), path, state.viewport_size, state.playback.loop_range)
    done = Banner("info", f"Recorded {path}")
    return state.of(Jobs).start(recording.write, label=f"Recording {path.name}", done=done, failed=failed)


def ask(state: State, kind: str) -> None:
    """For a name. The one suggested is beside the model, and never a file that is there."""
    from viewer.resources import films

    if state.main is None:
        return
    if kind == "MP4" and not films.has_ffmpeg():
        advice = f"MP4 needs an extra. Run {films.MP4_INSTALL} and start again, or record a GIF or a WebP."
        state.announce(Banner("warning", advice))
        return
    folder, stem, suffix = state.main.path.absolute().parent, clip_stem(state), f".{kind.lower()}"
    name = free_path(folder, stem, suffix).name
    state.window_requests.append(FileDialog(f"Record as {kind}", _chosen, "save", (kind, f"*{suffix}"), folder, name))


def _chosen(state: State, paths: Sequence[Path]) -> None:
    if is_scene_shown(state):
        start(state, paths[0].absolute())


def _summary(state: State) -> str:
    playback, size = state.playback, "{} × {}".format(*state.viewport_size)
    if playback.duration <= 0:
        return f"{'One turn round the model' if state.camera.through is None else 'This view'}, at {size}."
    first, last = playback.loop_range or (playback.first_frame, playback.last_frame)
    what = "The loop range" if playback.loop_range else "The whole clip"
    return f"{what}, frames {first} to {last}, at {size}. The clip's name and the frame number are burnt in."


def _left_out(state: State) -> str:
    """A film has one pane."""
    if clip_grid.is_open(state) and state.performer is not None:
        clip = state.playback.clip
        chosen = "the rest pose" if clip is None else f"the chosen clip, {state.performer.model.clips[clip].name}"
        return f"The grid of clips is not recorded. The film shows only {chosen}."
    if state.of(Comparison).side_by_side:
        return "The right side is not recorded. The film shows only the left side."
    return ""


def _draw(state: State) -> None:
    left_out = _left_out(state)
    with sheet("record", "Record one view" if left_out else "Record this view", _WIDTH) as stays:
        if left_out:
            widgets.wrapped(left_out, theme.WARNING, _WIDTH)
        widgets.wrapped(_summary(state), theme.DIM, _WIDTH)
        imgui.spacing()
        for kind, remark in _KINDS.items():
            if imgui.button(kind, _BUTTON):
                stays = False
                ask(state, kind)
            widgets.mark(f"record:{kind.lower()}")
            _, top, right, bottom = widgets.rectangles[f"record:{kind.lower()}"]
            widgets.paint_text(right + theme.PADDING, (top + bottom - theme.FONT_SIZE) / 2, remark)
    state.of(Recorder).choosing = stays


def _choose(state: State) -> None:
    state.of(Recorder).choosing = True


TOOL = Tool(
    commands=(Command("record", "Record…", "Playback/record", (), _choose, is_scene_shown),),
    toolbar={"record": Icon.RECORD},
    sheets=(Sheet(Recorder, "choosing", _draw),),
)
