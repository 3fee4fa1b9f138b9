"""The File menu's rows for exporting what is on show: as a GLB, clip by clip, or as the command line that draws it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from imgui_bundle import imgui

from viewer.app.files.opener import is_there
from viewer.app.shell.commands import Command, has_clips, has_model, switch
from viewer.app.shell.jobs import Collecting
from viewer.app.shell.tool import Sheet, Tool
from viewer.app.state.banner import Banner
from viewer.app.state.requests import FileDialog
from viewer.app.state.state import State
from viewer.app.tools.export import clip_sheet
from viewer.app.tools.export.exporter import GLB, Exporter, ExportOptions, is_posed, suggested_path
from viewer.app.tools.instancing.state import Many
from viewer.app.ui import widgets
from viewer.app.viewport import picture
from viewer.compose.combiner import Combiner
from viewer.scene.command_line import command_line


def _ask(state: State) -> None:
    if state.main is not None:
        target = suggested_path(state.main)
        state.window_requests.append(FileDialog("Export as GLB", _chosen, "save", GLB, target.parent, target.name))


def _chosen(state: State, paths: Sequence[Path]) -> None:
    shown = state.of(Many).shown
    state.of(Exporter).start(state, shown if isinstance(shown, Combiner) else None, paths[0].absolute())


def is_scene_shown(state: State) -> bool:
    """A scatter or a crowd has no description."""
    return has_model(state) and state.of(Many).kind == "one"


def _copy_command(state: State) -> None:
    search_paths = (*state.given_search_paths, *filter(is_there, state.search_paths))
    line = command_line(picture.describe(state), state.viewport_size, search_paths)
    imgui.set_clipboard_text(widgets.printable(line))
    state.announce(Banner("info", "Copied the command that renders this view"))


_POSE_SWITCH = switch("export_pose", "Export the pose as a clip", "File/export", part=ExportOptions)

TOOL = Tool(
    commands=(
        Command("export", "Export GLB…", "File/export", ("Ctrl+E",), _ask, has_model),
        Command("export_clips", "Export clips…", "File/export", (), clip_sheet.show, has_clips),
        replace(_POSE_SWITCH, enabled=is_posed),
        Command("copy_command", "Copy as command", "File/export", (), _copy_command, is_scene_shown),
    ),
    submenus={"File/export": "Export"},
    sheets=(Sheet(clip_sheet.ClipChoice, "shown", clip_sheet.draw),),
    file_changed=clip_sheet.forget,
    tasks={"jobs": Collecting},
)
