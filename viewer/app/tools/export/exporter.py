"""Writes what is on show as a GLB, off the UI thread, and words the outcome."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

from viewer.app.shell.errors import describe
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.state import State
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

    def __init__(self, wake: Callable[[], None]) -> None:
        self._wake: Callable[[], None] | None = wake
        self._worker = ThreadPoolExecutor(1, "exporter")
        self._running: list[tuple[Banner, Future[Banner]]] = []

    def start(self, state: State, field: Combiner | None, path: Path) -> None:
        """`field` is the scatter that takes the model's place, if one does."""
        if (document := state.document) is None:
            return
        if any(dependencies.includes(path) for dependencies in (document.dependencies, state.many.dependencies)):
            state.announce(_failure(path, "the open model is read from that file; choose another name"))
            return
        source: Callable[[], RenderModel | Combiner] = lambda: document.model  # noqa: E731
        if field is not None and state.many.stages is not None:
            source = partial(_still_field, state.many.scatter, state.many.stages, field.stages)
        notice, outcome = Banner("info", f"Exporting {path.name}…"), self._worker.submit(_export, source, path)
        self._running.append((notice, outcome))
        outcome.add_done_callback(lambda _: self._wake and self._wake())
        state.announce(notice)

    def collect(self, state: State) -> bool:
        """Announces those that have ended, and returns whether there were any."""
        ended = [job for job in self._running if job[1].done()]
        for notice, outcome in ended:
            self._running.remove((notice, outcome))
            state.banners = [banner for banner in state.banners if banner != notice]
            state.announce(outcome.result())
        return bool(ended)

    def close(self) -> None:
        self._wake = None
        self._worker.shutdown(wait=False)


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
