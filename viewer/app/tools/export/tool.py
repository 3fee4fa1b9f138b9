"""Exports what is on show: as a GLB, off the UI thread, or as the command line that draws it."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from imgui_bundle import imgui

from viewer.animation import ModelInstance
from viewer.app.files.opener import is_there
from viewer.app.shell.commands import Command, has_model, switch
from viewer.app.shell.errors import describe
from viewer.app.shell.jobs import Collecting
from viewer.app.shell.tool import Tool
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.requests import FileDialog
from viewer.app.state.state import State
from viewer.app.tools.instancing.state import Many
from viewer.app.ui import widgets
from viewer.app.viewport import picture
from viewer.compose.combiner import Combiner
from viewer.compose.levels import Stages
from viewer.compose.scatter import Scatter
from viewer.maths import Ints
from viewer.model import Finding, ModelError, RenderModel
from viewer.resources.dependencies import FileDependencies
from viewer.scene.command_line import command_line
from viewer.scene.description import SceneDescription
from viewer.scene.evaluation import apply
from viewer.scene.scene import Scene

POSE_CLIP = "pose"


@dataclass
class ExportOptions:
    export_pose: bool = True  # as one more clip, when bones are posed by hand


def suggested_path(document: Document) -> Path:
    """Beside the model and named after it, but never a file that is there."""
    stem = Path(document.model.entry).stem if document.source.entry and document.model.entry else document.path.stem
    folder, name, number = document.path.absolute().parent, f"{stem}.glb", 1
    while (folder / name).exists():
        number += 1
        name = f"{stem}-{number}.glb"
    return folder / name


class Exporter:
    """Exports run in turn, and quitting waits for them."""

    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1, "exporter")
        self._running: list[tuple[Banner, Future[Banner]]] = []

    def start(self, state: State, field: Combiner | None, path: Path) -> None:
        """`field` is the scatter that takes the model's place, if one does."""
        if is_read(state, path):
            state.announce(_failure(path, "an open model is read from that file; choose another name"))
            return
        many, posed = state.of(Many), field is None and _is_posed(state) and state.of(ExportOptions).export_pose
        models = {name: document.model for name, document in state.documents.items()}
        described = replace(state.description, time=state.playback.time)
        source: Callable[[], RenderModel | Combiner] = partial(_still_scene, described, models, posed)
        if field is not None and many.stages is not None:
            source = partial(_still_field, many.scatter, many.stages, field.stages)
        notice = Banner("info", f"Exporting {path.name}…")
        outcome = self._worker.submit(_export, source, path, ", with the pose as its last clip" if posed else "")
        self._running.append((notice, outcome))
        state.announce(notice)

    def collect(self, state: State) -> None:
        """Announces those that have ended."""
        ended = [job for job in self._running if job[1].done()]
        for notice, outcome in ended:
            self._running.remove((notice, outcome))
            state.banners = [banner for banner in state.banners if banner != notice]
            state.announce(outcome.result())
        state.redraw |= bool(ended)
        state.working |= bool(self._running)


class Exporting:
    def before_input(self, state: State, seconds: float) -> None:
        state.of(Exporter).collect(state)

    def after_panels(self, state: State) -> None:
        pass


def is_read(state: State, path: Path) -> bool:
    """By any object, even one that failed to load, or by the ghost, or as the environment."""
    documents = [*state.documents.values(), *filter(None, [state.ghost])]
    known: list[FileDependencies] = [state.of(Many).dependencies, *(document.dependencies for document in documents)]
    named = {one.source.path.resolve() for one in state.description.objects}
    if state.environment is not None:
        named.add(state.environment.path.resolve())
    return path.resolve() in named or any(dependencies.includes(path) for dependencies in known)


def _is_posed(state: State) -> bool:
    return any(one.bones for one in state.description.objects)


def _still_scene(description: SceneDescription, models: Mapping[str, RenderModel], posed: bool) -> RenderModel:
    """From a twin of the scene on show, which goes on playing."""
    scene = Scene()
    apply(scene, description, {name: ModelInstance(model) for name, model in models.items()})
    return scene.to_model(pose_clip=POSE_CLIP if posed else None)


def _still_field(scatter: Scatter, stages: Stages, shown: Ints) -> Combiner:
    """A twin of the field on show, which goes on changing as the camera moves."""
    field = scatter.combined(stages)
    field.set_stages(shown)
    return field


def _export(source: Callable[[], RenderModel | Combiner], path: Path, remark: str) -> Banner:
    try:
        from viewer.export import export_glb

        return _success(path, export_glb(source(), path), remark)
    except OSError as error:
        return _failure(path, "its folder does not exist" if not path.parent.is_dir() else str(error.strerror).lower())
    except Exception as error:
        return _failure(path, str(error) if isinstance(error, ModelError) else describe(error))


def _success(path: Path, losses: Sequence[Finding], remark: str) -> Banner:
    """A warning stays until it is closed, so the list can be read."""
    if not losses:
        return Banner("info", f"Exported {path}{remark}")
    listed = "; ".join(
        ": ".join(filter(None, (loss.where, loss.message))) + (f" ({loss.count:,} times)" if loss.count > 1 else "")
        for loss in losses
    )
    return Banner("warning", f"Exported {path.name}{remark}. Changed for glTF: {listed}")


def _failure(path: Path, cause: str) -> Banner:
    return Banner("error", f"{path.name} was not exported: {cause}")


def _ask(state: State) -> None:
    if state.main is not None:
        target, glb = suggested_path(state.main), ("Binary glTF", "*.glb")
        state.window_requests.append(FileDialog("Export as GLB", _chosen, "save", glb, target.parent, target.name))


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
        replace(_POSE_SWITCH, enabled=_is_posed),
        Command("copy_command", "Copy as command", "File/export", (), _copy_command, is_scene_shown),
    ),
    tasks={"export": Exporting, "jobs": Collecting},
)
