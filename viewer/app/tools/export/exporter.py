"""Writes GLB files off the UI thread, and says how it went."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

from viewer.animation import ModelInstance
from viewer.app.shell.errors import describe
from viewer.app.shell.jobs import Cancelled, Job, Jobs, Progress
from viewer.app.state.banner import Banner
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.app.tools.instancing.state import Many
from viewer.compose.combiner import Combiner
from viewer.compose.levels import Stages
from viewer.compose.scatter import Scatter
from viewer.maths import Ints
from viewer.model import Finding, ModelError, RenderModel
from viewer.resources.dependencies import FileDependencies
from viewer.resources.output import drafting, free_path
from viewer.scene.description import SceneDescription
from viewer.scene.evaluation import apply
from viewer.scene.scene import Scene

POSE_CLIP = "pose"
GLB = ("Binary glTF", "*.glb")
_MOST_NAMED = 3  # losses of one code, in the banner
IS_READ = "an open model is read from that file; choose another name"


@dataclass
class ExportOptions:
    export_pose: bool = True  # as one more clip, when bones are posed by hand


def stem_of(document: Document) -> str:
    return Path(document.model.entry).stem if document.source.entry and document.model.entry else document.path.stem


def suggested_path(document: Document, ending: str = "") -> Path:
    """Beside the model and named after it, but never a file that is there."""
    return free_path(document.path.absolute().parent, stem_of(document) + ending, ".glb")


class Exporter:
    """Exports run in turn, and quitting waits for them."""

    def __init__(self) -> None:
        self._worker = ThreadPoolExecutor(1, "exporter")

    def start(self, state: State, field: Combiner | None, path: Path) -> None:
        """`field` is the scatter that takes the model's place, if one does."""
        if is_read(state, path):
            state.announce(failure(path, IS_READ))
            return
        many, posed = state.of(Many), field is None and is_posed(state) and state.of(ExportOptions).export_pose
        models = {name: document.model for name, document in state.documents.items()}
        described = replace(state.description, time=state.playback.time)
        source: Callable[[], RenderModel | Combiner] = partial(still_scene, described, models, posed)
        if field is not None and many.stages is not None:
            source = partial(_still_field, many.scatter, many.stages, field.stages)
        self.run(state, path.name, partial(write, source, path, ", with the pose as its last clip" if posed else ""))

    def run(self, state: State, what: str, work: Callable[[Progress], Banner]) -> None:
        """`work` must not raise, nor touch the state."""
        if state.editing:
            state.announce(
                Banner("error", "Nothing was exported: an edit is still being applied; try again in a moment")
            )
            return
        cancelled = Event()

        def progress(share: float) -> None:
            if cancelled.is_set():
                raise Cancelled
            job.share = share or None

        def cancel() -> None:
            cancelled.set()
            job.label = f"Cancelling the export of {what}"

        job = Job(f"Exporting {what}", lambda: future.result() if future.done() else None, cancel)
        future = self._worker.submit(work, progress)
        state.of(Jobs).running.append(job)


def is_read(state: State, path: Path) -> bool:
    """By any object, even one that failed to load, or by the ghost, or as the environment."""
    return reading_test(state)(path)


def reading_test(state: State) -> Callable[[Path], bool]:
    """`is_read`, for another thread."""
    documents = [*state.documents.values(), *filter(None, [state.ghost])]
    known: list[FileDependencies] = [state.of(Many).dependencies, *(document.dependencies for document in documents)]
    named = {one.source.path.resolve() for one in state.description.objects}
    if state.environment is not None:
        named.add(state.environment.path.resolve())
    return lambda path: path.resolve() in named or any(dependencies.includes(path) for dependencies in known)


def is_posed(state: State) -> bool:
    return any(one.bones for one in state.description.objects)


def still_scene(description: SceneDescription, models: Mapping[str, RenderModel], posed: bool) -> RenderModel:
    """From a twin of the scene on show, which goes on playing."""
    scene = Scene()
    apply(scene, description, {name: ModelInstance(model) for name, model in models.items()})
    return scene.to_model(pose_clip=POSE_CLIP if posed else None)


def _still_field(scatter: Scatter, stages: Stages, shown: Ints) -> Combiner:
    """A twin of the field on show, which goes on changing as the camera moves."""
    field = scatter.combined(stages)
    field.set_stages(shown)
    return field


def write(
    source: Callable[[], RenderModel | Combiner], path: Path, remark: str, progress: Progress, **choices: Any
) -> Banner:
    """`choices` are those of `export_glb`."""
    try:
        from viewer.export import export_glb

        if isinstance(model := source(), RenderModel):
            clips = choices.get("clips", range(len(model.clips)))
            for done, clip in enumerate(clips):
                progress(done / len(clips))
                _ = model.clips[clip].tracks  # reading and retargeting take most of the time
        with drafting(path) as draft:
            losses = export_glb(model, draft, **choices)
            progress(1.0)
    except Cancelled:
        return Banner("info", f"Cancelled: {path.name} was not exported")
    except Exception as error:
        return failure(path, cause_of(error, path))
    return success(f"{path.name if losses else path}{remark}", losses)


def cause_of(error: Exception, path: Path) -> str:
    if isinstance(error, OSError):
        return "its folder does not exist" if not path.parent.is_dir() else str(error.strerror).lower()
    return str(error) if isinstance(error, ModelError) else describe(error)


def success(what: str, losses: Sequence[Finding]) -> Banner:
    """A warning stays until it is closed, so the list can be read."""
    if not losses:
        return Banner("info", f"Exported {what}")
    codes = dict.fromkeys(loss.code for loss in losses)  # a file for each clip gives a finding for each
    listed = "; ".join(_in_words([loss for loss in losses if loss.code == code]) for code in codes)
    return Banner("warning", f"Exported {what}. Changed for glTF: {listed}")


def _in_words(losses: Sequence[Finding]) -> str:
    """Those of one code. It may stand for unlike things, such as particles and sway, so the first few are named."""
    places = dict.fromkeys((place.where, place.message) for loss in losses for place in loss.places)
    firsts: dict[str, str] = {}
    for where, message in places:
        firsts.setdefault(message, ": ".join(filter(None, (where, message))))
    named = [*firsts.values()][:_MOST_NAMED]
    more = len(places) - len(named) + sum(loss.count - len(loss.places) for loss in losses)
    return "; ".join(named) + (f" (and {more:,} more)" if more else "")


def failure(path: Path, cause: str) -> Banner:
    return Banner("error", f"{path.name} was not exported: {cause}")
