"""What is fuzzed beyond reading a model: the files and texts of a user's own work, and work on a damaged model.

Each job changes one file of `tests.support.project`, and must end well or with the error that its callers catch.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.support import project
from viewer import ModelError, ModelInstance, RenderModel, Scene, export_glb, fix, load, load_workspace
from viewer.animation.retarget.bone_map import BoneMap
from viewer.editing.applying import apply_edits
from viewer.editing.spelling import parse_edit, spell
from viewer.loading.external_clips import with_bone_map
from viewer.scene import notes
from viewer.scene.workspace import read_workspace, write_workspace

_unchanged = cache(load)  # for the files beside the one that is changed


def require_finite(numbers: np.ndarray) -> None:
    if not np.isfinite(numbers).all():
        raise ArithmeticError("some numbers are not finite")


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise AssertionError(otherwise)


def _play(model: RenderModel) -> None:
    instance = ModelInstance(model)
    for clip in list(model.clips)[-3:]:
        instance.seek(clip, clip.duration / 2)
        require_finite(instance.triangles())


def _export(scene: Scene, beside: Path) -> None:
    require_finite(scene.triangles())
    export_glb(scene.to_model(pose_clip="pose"), beside.with_name("out.glb"))


def workspace(path: Path) -> None:
    write_workspace(read := read_workspace(path), copy := path.with_name("copy.rigscope"))
    require(read_workspace(copy) == read, "it is not saved as it was read")
    _export(load_workspace(path), path)


def bone_map(path: Path) -> None:
    read = BoneMap.read(path)
    require(BoneMap.from_json(read.to_json()) == read, "it is not saved as it was read")
    _play(with_bone_map(_unchanged(path.with_name("hero.glb"), clips_from=(path.with_name("take.bvh"),)), read))


def notes_file(path: Path) -> None:
    with suppress(notes.NotesError):
        read = notes.read(path)
        require(notes.loads(notes.dumps(read).encode()) == read, "it is not saved as it was read")
        merged = project.REVIEW.merged(read)
        require(merged.merged(read) == merged, "taking it in twice adds more")


def edit_texts(path: Path) -> None:
    """Each line is the value of one `--edit`."""
    edits = []
    for line in path.read_bytes().decode(errors="surrogateescape").splitlines():
        with suppress(ValueError):
            edits.append(parse_edit(line))
    require([parse_edit(spell(edit)) for edit in edits] == edits, "it is not spelled as it was read")
    edited = apply_edits(_unchanged(path.with_name("hero.glb")), edits).model
    _play(edited)
    export_glb(edited, path.with_name("out.glb"))


def retarget_onto(path: Path) -> None:
    _play(load(path, clips_from=[path.with_name("take.bvh")]))


def retarget_from(path: Path) -> None:
    _play(load(path.with_name("coat.glb"), clips_from=[path]))


def fixing(path: Path) -> None:
    fixed, _ = fix(load(path))
    _play(fixed)
    require(not fix(fixed)[1], "fixing again changes more")


def editing(path: Path) -> None:
    model = load(path)
    for edit in project.EDITS:
        _play(apply_edits(model, [edit]).model)


def assembling(path: Path) -> None:
    """As a wearer, worn, as a carrier and carried."""
    changed, sound = load(path), _unchanged(path.with_name("coat.glb"))
    for first, second in ((changed, sound), (sound, changed)):
        scene = Scene()
        host = scene.add(first)
        scene.add(second, parent=host, bone=len(first.nodes) - 1 if first.nodes else None)
        with suppress(ModelError):
            scene.add(second, skeleton=host)
        _export(scene, path)


class Job(NamedTuple):
    run: Callable[[Path], None]
    changed: str


JOBS = {
    "job-workspace": Job(workspace, "hero.rigscope"),
    "job-bone-map": Job(bone_map, "hero.bonemap.json"),
    "job-notes": Job(notes_file, "hero.rigscope-notes"),
    "job-edit-texts": Job(edit_texts, "edits.txt"),
    "job-retarget-onto": Job(retarget_onto, "hero.glb"),
    "job-retarget-from": Job(retarget_from, "hero.glb"),
    "job-retarget-mocap": Job(retarget_from, "take.bvh"),
    "job-fix": Job(fixing, "hero.glb"),
    "job-edits": Job(editing, "hero.glb"),
    "job-assemble": Job(assembling, "hero.glb"),
}


def write_seeds(folder: Path) -> None:
    project.write_project(folder)
    (folder / "edits.txt").write_text("\n".join(map(spell, project.EDITS)))
