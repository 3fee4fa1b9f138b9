"""Export clips: the ticked clips of the model that the timeline plays, in one file or in a file for each."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from viewer.app.shell.commands import has_clips
from viewer.app.shell.jobs import Cancelled, Progress
from viewer.app.state.banner import Banner
from viewer.app.state.requests import FileDialog
from viewer.app.state.state import State
from viewer.app.tools.export import exporter
from viewer.app.tools.export.exporter import Exporter
from viewer.app.ui import forms, theme, widgets
from viewer.app.ui.sheet import sheet
from viewer.model import Finding, RenderModel
from viewer.model.name_matching import labels
from viewer.scene.description import Offset
from viewer.words import counted

_WIDTH = 380.0
_MOST_ROWS = 9
_BUTTON = (120.0, 30.0)
_MOST_NAMED = 3  # of the files that were not written


@dataclass
class ClipChoice:
    shown: bool = False
    unticked: set[str] = field(default_factory=set)  # by label, so that it outlasts a reload
    owner: str = ""  # the object whose clips those are
    filter: str = ""
    separate: bool = False  # a file for each
    mesh: bool = True


def show(state: State) -> None:
    choice = state.of(ClipChoice)
    if choice.owner != state.performing.name:
        choice.unticked.clear()
    choice.shown, choice.owner, choice.filter = True, state.performing.name, ""


def forget(state: State) -> None:
    choice = state.of(ClipChoice)
    choice.shown, choice.unticked = False, set()


def draw(state: State) -> None:
    choice = state.of(ClipChoice)
    if state.performer is None or not has_clips(state):
        choice.shown = False
        return
    clips = state.performer.model.clips
    names = [labels(clips)[index] for index in range(len(clips))]
    with sheet("export_clips", "Export clips", _WIDTH) as stays:
        _draw_list(choice, names)
        ticked = [index for index, name in enumerate(names) if name not in choice.unticked]
        imgui.spacing()
        choice.separate = forms.checkbox("export_clips:separate", "A file for each clip", choice.separate)
        choice.mesh = forms.checkbox("export_clips:mesh", "With the mesh", choice.mesh)
        widgets.tooltip("Without it, a file has only the skeleton and the clips")
        imgui.spacing()
        imgui.begin_disabled(not ticked or bool(state.editing))
        if widgets.main_button("Export…", _BUTTON):
            stays = False
            _ask(state, ticked)
        widgets.mark("export_clips:export")
        imgui.end_disabled()
        _, top, right, bottom = widgets.rectangles["export_clips:export"]
        files = counted(len(ticked) if choice.separate else 1, "file")
        summary = f"{len(ticked):,} of {counted(len(names), 'clip')}, in {files}" if ticked else "Tick a clip"
        widgets.paint_text(right + theme.PADDING, (top + bottom - theme.FONT_SIZE) / 2, summary, theme.DIM)
    choice.shown = stays


def _draw_list(choice: ClipChoice, names: Sequence[str]) -> None:
    """All and None act on the rows that the filter leaves."""
    rows = [name for name in names if choice.filter.casefold() in name.casefold()]
    for label, change in (("All", choice.unticked.difference_update), ("None", choice.unticked.update)):
        if imgui.button(label, (56, 0)):
            change(rows)
        widgets.mark(f"export_clips:{label.lower()}")
        imgui.same_line()
    choice.filter = widgets.filter_field("export_clips:filter", choice.filter, imgui.get_content_region_avail().x)
    step = imgui.get_frame_height_with_spacing()
    imgui.begin_child("clips", (_WIDTH, min(len(names), _MOST_ROWS) * step))
    clipper = imgui.ListClipper()
    clipper.begin(len(rows), step)
    while clipper.step():
        for row in range(clipper.display_start, clipper.display_end):
            _draw_row(choice, row, rows[row])
    imgui.end_child()
    imgui.separator()


def _draw_row(choice: ClipChoice, row: int, name: str) -> None:
    """The name is no label of the box, where ImGui would read `##` in it."""
    ticked = name not in choice.unticked
    flipped = forms.checkbox(f"export_clips:clip:{name}", f"##{row}", ticked) != ticked
    imgui.same_line()
    widgets.text(name, width=imgui.get_content_region_avail().x)
    if flipped or imgui.is_item_clicked():
        choice.unticked ^= {name}


def _ask(state: State, clips: Sequence[int]) -> None:
    """What is exported is fixed now: the model may be read again while the dialog is open."""
    assert state.performer is not None
    choice, document = state.of(ClipChoice), state.performer
    source = _source(state) if choice.mesh else lambda: document.model
    target = exporter.suggested_path(document, "" if choice.mesh else "-clips")
    if choice.separate:
        from viewer.batch.names import clip_file_names

        (stem,) = clip_file_names([exporter.stem_of(document)])
        every = clip_file_names(clip.name for clip in document.model.clips)
        then = partial(_start_each, source, {clip: f"{stem}-{every[clip]}.glb" for clip in clips}, choice.mesh)
        dialog = FileDialog("Export a file for each clip", then, "folder", folder=target.parent)
    else:
        then = partial(_start_one, source, clips, choice.mesh)
        dialog = FileDialog("Export clips as GLB", then, "save", exporter.GLB, target.parent, target.name)
    state.window_requests.append(dialog)


def _source(state: State) -> Callable[[], RenderModel]:
    """The performer at the origin, with what it carries and wears. It is first, so its clips keep their indices."""
    first = replace(state.performing, parent=None, bone=None, offset=Offset(), visible=True)
    kept = {first.name: first}
    for one in state.description.objects:
        if one.parent in kept:
            kept[one.name] = one
    models = {name: document.model for name, document in state.documents.items()}
    described = replace(state.description, objects=tuple(kept.values()), subject=first.name)
    return partial(exporter.still_scene, described, models, False)


def _start_one(
    source: Callable[[], RenderModel], clips: Sequence[int], mesh: bool, state: State, paths: Sequence[Path]
) -> None:
    path, remark = paths[0].absolute(), f", with {counted(len(clips), 'clip')}"
    if exporter.is_read(state, path):
        state.announce(exporter.failure(path, exporter.IS_READ))
    else:
        state.of(Exporter).run(state, path.name, partial(exporter.write, source, path, remark, clips=clips, mesh=mesh))


def _start_each(
    source: Callable[[], RenderModel], names: Mapping[int, str], mesh: bool, state: State, paths: Sequence[Path]
) -> None:
    work = partial(_write_each, source, paths[0].absolute(), names, mesh, exporter.reading_test(state))
    state.of(Exporter).run(state, counted(len(names), "clip"), work)


def _write_each(
    source: Callable[[], RenderModel],
    folder: Path,
    names: Mapping[int, str],
    mesh: bool,
    is_read: Callable[[Path], bool],
    progress: Progress,
) -> Banner:
    """These names are not the user's choice, so only a file that rigscope wrote and no open model reads is replaced."""
    from viewer.export import export_glb
    from viewer.resources.marks import is_marked

    model = None
    losses: list[Finding] = []
    refusals: list[str] = []
    written, remark = 0, ""
    for clip, name in names.items():
        path = folder / name
        try:
            progress((written + len(refusals)) / len(names))
            if os.path.lexists(path) and is_read(path):
                refusals.append(f"{name} is kept, because an open model is read from it")
            elif os.path.lexists(path) and not is_marked(path):
                refusals.append(f"{name} is kept, because rigscope did not write it")
            else:
                model = model or source()
                losses += [loss for loss in export_glb(model, path, clips=[clip], mesh=mesh) if loss not in losses]
                written += 1
        except Cancelled:
            remark = f", and cancelled the other {len(names) - written - len(refusals):,}"
            break
        except Exception as error:
            refusals.append(exporter.failure(path, exporter.cause_of(error, path)).text)
    done = exporter.success(f"{counted(written, 'clip')} to {folder}{remark}", losses)
    if not refusals:
        return done
    more = [f"and {len(refusals) - _MOST_NAMED:,} more"] if len(refusals) > _MOST_NAMED else []
    return Banner("error", f"{'; '.join(refusals[:_MOST_NAMED] + more)}. {done.text}")
