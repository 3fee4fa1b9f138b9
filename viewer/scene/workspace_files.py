"""Opening a workspace: which of its files may be read, and the scene that those make."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from viewer.animation import ModelInstance
from viewer.editing.spelling import spell
from viewer.loading.external_clips import lending_files
from viewer.loading.opening import PathName, unique_paths
from viewer.loading.sources import locate
from viewer.model import Finding, ModelError, Report
from viewer.model.errors import UnknownNameError
from viewer.model.name_matching import labels
from viewer.resources.dependencies import note_file
from viewer.resources.locations import split_member
from viewer.resources.naming import shown
from viewer.scene import evaluation
from viewer.scene.description import ENVIRONMENT, LookDescription, ObjectDescription, SceneDescription, Source
from viewer.scene.evaluation import Reader
from viewer.scene.notes import Review
from viewer.scene.records import with_paths
from viewer.scene.scene import Scene
from viewer.scene.workspace import folder_of, read_workspace


@dataclass(frozen=True)
class OpenedWorkspace:
    description: SceneDescription  # only what can be shown, so never save this one
    review: Review
    findings: list[Finding]  # about what was left out; the first model's report has them too


def load_workspace(
    path: PathName, *, search_paths: Iterable[PathName] = (), allowed_folders: Iterable[PathName] = ()
) -> Scene:
    """The scene of a `.rigscope` file, posed as it was saved. Raises `ModelError`.

    It reads nothing outside its own folder, `search_paths` and `allowed_folders`. A file that is missing or lies
    outside is left out, with a finding in the report of the scene's first model.
    """
    searched, allowed = unique_paths(search_paths), unique_paths(allowed_folders)
    read = evaluation.cached_reader(search_paths=searched, allowed_folders=allowed)
    return evaluation.realize(open_workspace(path, read, searched, allowed).description, read)


def open_workspace(
    path: PathName, read: Reader, search_paths: Sequence[Path] = (), allowed: Sequence[Path] = ()
) -> OpenedWorkspace:
    """As much of a workspace as `realize` can follow. `read` should cache. Raises `ModelError` if no model opens."""
    workspace, report = read_workspace(path), Report()
    description = found_again(workspace.description, path, search_paths, allowed, report)
    blocked = blocked_files(description, path, search_paths, allowed)
    description = without_files(description, blocked)
    if not description.objects:
        raise next(iter(blocked.values()), ModelError("this workspace has no model", file=shown(path)))
    report_blocked(blocked, report)
    description = _without_lost_names(description, read, partial(report.add, "workspace-name-missing"))
    for finding in report.findings:
        read(description.objects[0].source).report.include(finding)
    return OpenedWorkspace(description, workspace.review, report.findings)


def found_again(
    description: SceneDescription, path: PathName, search_paths: Sequence[Path], allowed: Sequence[Path], report: Report
) -> SceneDescription:
    """With each missing file replaced by its namesake beside the workspace or in a search path, as for a texture."""
    for lost, error in blocked_files(description, path, search_paths, allowed).items():
        places = (folder / lost.name for folder in (folder_of(path), *search_paths))
        if error.remedy == "locate" and (found := next(filter(os.path.exists, places), None)):
            description = relocated(description, lost, found.absolute())
            report.add("file-substituted", Path(path).name, f"used {shown(found)} for {lost.name!r}")
    return description


def named_files(record: object) -> list[Path]:
    """Every path in a description or a part of one, each once."""
    found: dict[Path, Path] = {}
    with_paths(record, lambda path: found.setdefault(path, path))
    return list(found)


def blocked_files(
    description: SceneDescription, path: PathName, search_paths: Sequence[Path] = (), allowed: Sequence[Path] = ()
) -> dict[Path, ModelError]:
    """The files that the workspace at `path` names and cannot have, each with an error that has its remedy.

    As for a model, a file must lie in the workspace's folder, in a search path or in `allowed`, once links are
    resolved. `allowed` may hold single files.
    """
    tops = {Path(os.path.realpath(top)) for top in (folder_of(path), *search_paths, *allowed)}
    drives = {top.drive for top in tops} | {top.drive for top in (folder_of(path), *search_paths, *allowed)}
    lenders = {file for one in description.objects for file in one.source.clips_from}
    lenders.update(description.overlays.ghost.clips_from if description.overlays.ghost else ())

    def outside(file: Path, folder: Path) -> ModelError:
        message = f"{file.name!r} lies outside the workspace's folder; to allow it, give --search the folder "
        return ModelError(message + shown(folder), file=shown(path), remedy="allow", folder=folder)

    def refusal(file: Path) -> ModelError | None:
        if file.drive.startswith("\\\\") and file.drive not in drives:
            return outside(file, file.parent)  # even to look at a network share would sign in to it
        file = split_member(file)[0] if (lends := file in lenders) else file
        note_file(file)
        if (found := _found(file, search_paths)) is None:
            message = f"{file.name!r} was not found in {shown(file.parent)}; name its folder with --search"
            return ModelError(message, file=shown(path), remedy="locate")
        for each in [*found, *(lending_files(found, None, Report()) if lends else ())]:
            real = Path(os.path.realpath(each))
            if tops.isdisjoint([real, *real.parents]):
                return outside(each, real if os.path.isdir(real) else real.parent)  # noqa: PTH112
        return None

    return {file: error for file in named_files(description) if (error := refusal(file))}


def _found(file: Path, search_paths: Sequence[Path]) -> list[Path] | None:
    """What reading it would open, for the rule to judge; None if nothing. A game's own install needs no judging."""
    if os.path.exists(file):  # noqa: PTH110 (Path.exists can raise)
        return [file]
    try:
        found = locate(file, None, search_paths, Report()).resource.path
    except (ModelError, OSError):
        return None
    if found is None:
        return []
    return [found] if file.is_absolute() or found.absolute().parent == file.absolute().parent else []


def report_blocked(blocked: Mapping[Path, ModelError], report: Report) -> None:
    for file, error in blocked.items():
        where = Path(error.file).name
        if error.remedy == "allow":
            report.add("file-outside", where, error.message, folder=error.folder)
        else:
            report.add("workspace-file-missing", where, error.message, missing=file.name)


def readable_source(source: Source, blocked: Collection[Path]) -> Source | None:
    """Without its blocked parts and clips. None if the model itself is blocked."""
    if source.path in blocked:
        return None
    parts, clips = (tuple(file for file in files if file not in blocked) for files in (source.parts, source.clips_from))
    return replace(source, parts=parts, clips_from=clips)


def without_files(description: SceneDescription, blocked: Collection[Path]) -> SceneDescription:
    """What can be shown without these files. What a blocked model carries or wears goes with it."""
    kept: dict[str, ObjectDescription] = {}
    for one in description.objects:
        if (source := readable_source(one.source, blocked)) and (one.parent is None or one.parent in kept):
            kept[one.name] = replace(one, source=source)
    subject = description.subject if description.subject in kept else None
    left = replace(description, objects=tuple(kept.values()), subject=subject)
    look, ghost = left.look, left.overlays.ghost
    if look.environment in blocked:
        background = LookDescription.background if look.background == ENVIRONMENT else look.background
        look = replace(look, environment=None, background=background)
    return replace(left, look=look, overlays=replace(left.overlays, ghost=ghost and readable_source(ghost, blocked)))


def relocated(description: SceneDescription, old: Path, new: Path) -> SceneDescription:
    """With `new` wherever it names `old`. Other missing files follow, if they are found to have moved along."""
    if new.name != old.name and new.is_file():  # it may be the archive that held `old`
        old = next((above for above in old.parents if above.name == new.name), old)

    def moved(file: Path) -> Path:
        if file.is_relative_to(old) and (file == old or new.is_file()):
            return new / file.relative_to(old)
        if file.is_relative_to(old.parent) and not os.path.lexists(split_member(file)[0]):
            along = new.parent / file.relative_to(old.parent)
            return along if os.path.lexists(split_member(along)[0]) else file
        return file

    return with_paths(description, moved)


def _without_lost_names(
    description: SceneDescription, read: Reader, note: Callable[[str, str], None]
) -> SceneDescription:
    """Without the clips, bones, edits and so on that its models have no place for, since a file has changed or gone."""
    instances, objects = {}, {}
    for one in description.objects:
        model, changes, misfits = evaluation.edited(read(one.source), one)
        instances[one.name] = ModelInstance(model)
        for misfit in misfits:
            note(one.name, f"the edit {spell(misfit.edit)} no longer fits: {misfit.message}")
        objects[one.name] = replace(one, edits=tuple(change.edit for change in changes)) if misfits else one
    scene = Scene()
    evaluation.apply(scene, description, instances)
    for live in scene.objects:
        for each in live.unresolved:
            note(live.name, str(each.error))
        objects[live.name] = evaluation.followed(objects[live.name], live.unresolved)

    subject, first = evaluation.subject_of(scene, description.subject), scene.objects[0]

    def known(names: Iterable[str], find: Callable[[str], object]) -> Iterator[str]:
        for name in names:
            try:
                find(name)
                yield name
            except UnknownNameError as error:
                note(subject.name, str(error))

    camera, look, overlays, bone = (
        description.camera,
        description.look,
        description.overlays,
        labels(subject.model.nodes),
    )
    cameras = known(filter(None, [camera.through]), partial(evaluation.camera_node, first.model))
    return replace(
        description,
        objects=tuple(objects.values()),
        camera=replace(camera, through=next(cameras, None)),
        look=replace(look, weights=tuple(known(look.weights, bone.index))),
        overlays=replace(overlays, trails=tuple(known(overlays.trails, bone.index))),
    )
