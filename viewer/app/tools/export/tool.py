"""Exports what is on show as a GLB, off the UI thread, and reports the outcome."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from viewer.app.shell.commands import Command, has_model
from viewer.app.shell.errors import describe
from viewer.app.shell.tool import Tool
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.requests import FileDialog
from viewer.app.state.state import State
from viewer.app.tools.instancing.state import Many
from viewer.compose.combiner import Combiner
from viewer.compose.levels import Stages
from viewer.compose.scatter import Scatter
from viewer.maths import Ints
from viewer.model import Finding, ModelError, RenderModel


def suggested_path(document: Document) -> Path:
    """Beside the model and named after it, but never a file that is there."""
    stem = Path(document.model.entry).stem if document.entry and document.model.entry else document.path.stem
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
        if (document := state.document) is None:
            return
        many = state.of(Many)
        if any(dependencies.includes(path) for dependencies in (document.dependencies, many.dependencies)):
            state.announce(_failure(path, "the open model is read from that file; choose another name"))
            return
        source: Callable[[], RenderModel | Combiner] = lambda: document.model  # noqa: E731
        if field is not None and many.stages is not None:
            source = partial(_still_field, many.scatter, many.stages, field.stages)
        notice, outcome = Banner("info", f"Exporting {path.name}…"), self._worker.submit(_export, source, path)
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


def _still_field(scatter: Scatter, stages: Stages, shown: Ints) -> Combiner:
    """A twin of the field on show, which goes on changing as the camera moves."""
    field = scatter.combined(stages)
    field.set_stages(shown)
    return field


def _export(source: Callable[[], RenderModel | Combiner], path: Path) -> Banner:
    try:
        from viewer.export import export_glb

        return _success(path, export_glb(source(), path))
    except OSError as error:
        return _failure(path, "its folder does not exist" if not path.parent.is_dir() else str(error.strerror).lower())
    except Exception as error:
        return _failure(path, str(error) if isinstance(error, ModelError) else describe(error))


def _success(path: Path, losses: Sequence[Finding]) -> Banner:
    """A warning stays until it is closed, so the list can be read."""
    if not losses:
        return Banner("info", f"Exported {path}")
    listed = "; ".join(
        ": ".join(filter(None, (loss.where, loss.message))) + (f" ({loss.count:,} times)" if loss.count > 1 else "")
        for loss in losses
    )
    return Banner("warning", f"Exported {path.name}, with changes for glTF. {listed}")


def _failure(path: Path, cause: str) -> Banner:
    return Banner("error", f"{path.name} was not exported: {cause}")


def _ask(state: State) -> None:
    if state.document is not None:
        target, glb = suggested_path(state.document), ("Binary glTF", "*.glb")
        state.window_requests.append(FileDialog("Export as GLB", _chosen, "save", glb, target.parent, target.name))


def _chosen(state: State, paths: Sequence[Path]) -> None:
    shown = state.of(Many).shown
    state.of(Exporter).start(state, shown if isinstance(shown, Combiner) else None, paths[0].absolute())


TOOL = Tool(
    commands=(Command("export", "Export GLB…", "File/export", ("Ctrl+E",), _ask, has_model),),
    tasks={"export": Exporting},
)
