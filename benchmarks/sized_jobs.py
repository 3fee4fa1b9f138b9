"""Work on models, of any size. Each function sets a job up for a count, and returns the part to measure."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

import viewer
from tests.support import faults, mocap, outfit, project
from tests.support.humanoids import humanoid
from tests.support.walker import turns, walker
from viewer.animation.retarget.bone_map import BoneMap
from viewer.app.state.document import Document
from viewer.app.state.state import State
from viewer.editing import edits
from viewer.editing.applying import apply_edits
from viewer.model.rebuilding import reopened
from viewer.scene import evaluation, notes
from viewer.scene.description import ObjectDescription, Offset, SceneDescription, Source
from viewer.scene.workspace import Workspace, read_workspace, write_workspace

Work = Callable[[], object]
Job = Callable[[int, Path], Work]


# Scenes and workspaces.


def _crowded(count: int, path: Path, *, chain: bool = False, **fields: object) -> SceneDescription:
    """In turn beside the first object, on its hand and worn by it; or each on the hand of the one before."""
    objects = [ObjectDescription("0", Source(path))]
    for number in range(1, count):
        places = [{"offset": Offset((number, 0, 0))}, {"parent": "0", "bone": "hand"}, {"parent": "0", "worn": True}]
        place = {"parent": str(number - 1), "bone": "hand"} if chain else places[number % 3]
        objects.append(ObjectDescription(str(number), Source(path), **place, **fields))
    return SceneDescription(tuple(objects))


def _shown(description: SceneDescription, model: viewer.RenderModel) -> State:
    state = State()
    state.navigate(
        description, {one.name: Document(one.source, viewer.ModelInstance(model)) for one in description.objects}
    )
    return state


def scene(count: int, folder: Path, *, chain: bool = False) -> Work:
    description, model = _crowded(count, folder, chain=chain), outfit.figure()
    return lambda: evaluation.realize(description, lambda _: model).triangles()


def scene_change(count: int, folder: Path) -> Work:
    """As in the window: one object is moved, and the move undone."""
    state = _shown(_crowded(count, folder), outfit.figure())
    return lambda: (state.edit(state.description.changed("3", offset=Offset())), state.undo(), state.unread)


def scene_export(count: int, folder: Path) -> Work:
    model = outfit.figure()
    still = replace(model, clips=type(model.clips)("clip", []))  # every clip would hold every other object's loop
    made = evaluation.realize(_crowded(count, folder), lambda _: still)
    return lambda: viewer.export_glb(made.to_model(), folder / "out.glb")


def undo(count: int, folder: Path) -> Work:
    state = _shown(_crowded(2, folder), outfit.figure())

    def work() -> None:
        for step in range(count):
            state.hold("bones", {"hand": {"translation": (step, 0, 0)}})
            state.history.end_step()
        for move in (state.undo, state.redo):
            for _ in range(count):
                move()

    return work


def _saved_and_opened(description: SceneDescription, folder: Path, model: viewer.RenderModel) -> Work:
    viewer.export_glb(model, folder / "m.glb")
    path = folder / "w.rigscope"
    return lambda: (write_workspace(Workspace(description), path), viewer.load_workspace(path))


def workspace(count: int, folder: Path, **fields: object) -> Work:
    return _saved_and_opened(_crowded(count, folder / "m.glb", **fields), folder, outfit.figure())


def workspace_files(count: int, folder: Path) -> Work:
    """Each object but the first has a file of its own, which has gone."""
    first, *others = _crowded(count, folder / "m.glb").objects
    objects = (first, *(replace(one, source=Source(folder / f"gone/{one.name}.glb")) for one in others))
    return _saved_and_opened(SceneDescription(objects), folder, outfit.figure())


def workspace_bones(count: int, folder: Path, prefix: str = "spine") -> Work:
    held = {f"{prefix}{number}": {"translation": (0.0, 0.1, 0.0)} for number in range(1, count // 2 - 1)}
    description = SceneDescription().added(Source(folder / "m.glb"), bones=held)
    return _saved_and_opened(description, folder, humanoid(spine=count, mesh=False).model)


# Retargeting.


def _retargeted(folder: Path, character: viewer.RenderModel, take: Path, **options: object) -> Work:
    viewer.export_glb(character, folder / "m.glb")
    return lambda: _require(viewer.load(folder / "m.glb", clips_from=[take], **options).clips[0].tracks)


def retarget_frames(count: int, folder: Path) -> Work:
    return _retargeted(folder, humanoid().model, mocap.bvh(folder / "take.bvh", frames=count, fps=30))


def retarget_bones(count: int, folder: Path) -> Work:
    return _retargeted(folder, humanoid(spine=count, mesh=False).model, mocap.bvh(folder / "take.bvh", frames=30))


def retarget_creature(count: int, folder: Path) -> Work:
    def snake(length: float) -> viewer.ModelBuilder:
        builder = viewer.ModelBuilder()
        for bone in range(count):
            builder.add_node(f"b{bone}", bone - 1 if bone else None, translation=(0, length, 1))
        builder.add_skin("skin", range(count))
        return builder

    source, times = snake(2), np.arange(30) / 30
    source.add_clip("coil", [viewer.Track(bone, "rotation", times, turns(times)) for bone in range(count)])
    viewer.export_glb(source.build(), folder / "take.glb")
    return _retargeted(folder, snake(1).build(), folder / "take.glb")


def bone_map(count: int, folder: Path) -> Work:
    rigs = {f"rig {number}": {"head": "Head", "neck": None} for number in range(count)}
    BoneMap(sources=rigs).save(folder / "map.json")
    return _retargeted(folder, humanoid().model, mocap.bvh(folder / "take.bvh"), bone_map=folder / "map.json")


# Edits and repairs.


def _require(result: object) -> None:
    if not result:
        raise ValueError("the job did nothing")


def _edited(model: viewer.RenderModel, *listed: edits.Edit) -> Work:
    return lambda: _require(len(apply_edits(model, listed).changes) == len(listed))


def edit_list(count: int, folder: Path) -> Work:
    """As in the window, which keeps the model before each."""
    names = ["walk", *map(str, range(100, 100 + count))]
    listed = [edits.RenameClip(*pair) for pair in pairwise(names)]
    document = Document(Source(folder), viewer.ModelInstance(project.hero()))
    return lambda: _require(document.edited(listed).model.clips[0].name == names[-1])


def clip_edit(edit: edits.Edit, count: int, folder: Path) -> Work:
    return _edited(project.hero(count + 1), edit)


def stray_keys(count: int, folder: Path) -> Work:
    """One in each second."""
    rig = faults.CleanRig()
    rig.times = np.arange(count + 1) / 30
    rig.rotations = turns(np.where(np.arange(count + 1) % 30 == 15, 70, 0) + 5 * np.sin(2 * np.pi * rig.times))
    return _edited(rig.build(), edits.SmoothJumps("sway"))


def sliding_feet(count: int, folder: Path) -> Work:
    model = walker(left=0.5)
    builder, times = reopened(model), np.arange(count + 1) / 30
    cycles, key = np.divmod(np.arange(count + 1), 30)
    tracks = []
    for track in model.clips[0].tracks:
        values = track.values[key % len(track.values)]
        tracks.append(replace(track, times=times, values=values + np.outer(cycles, track.values[-1] - track.values[0])))
    builder.clips = []
    builder.add_clip("walk", tracks)
    return _edited(builder.build(), edits.PinFeet("walk"))


def fix_clips(count: int, folder: Path) -> Work:
    """Each has a stray key."""
    rig = faults.CleanRig()
    builder, rotations = rig.builder(), np.array(rig.rotations)
    rotations[15] = turns(np.array([90]))
    for number in range(count):
        builder.add_clip(f"c{number}", [viewer.Track(faults.UPPER, "rotation", rig.times, rotations)])
    model = builder.build()
    return lambda: _require(len(viewer.fix(model)[1]) == count)


def _column(count: int) -> faults.CleanRig:
    """With `count` vertices, in rings of 20."""
    rig, rings = faults.CleanRig(), count // 20
    height, angle = np.repeat(np.linspace(0, 2, rings), 20), np.tile(np.arange(20) * np.pi / 10, rings)
    rig.positions = np.column_stack([0.2 * np.cos(angle), height, 0.2 * np.sin(angle)])
    a = np.arange(20 * (rings - 1))
    b = a - a % 20 + (a + 1) % 20
    rig.triangles = np.column_stack([a, b, b + 20, a, b + 20, a + 20]).reshape(-1, 3)
    rig.joints = np.tile([0, 1, 2], (len(height), 1))
    rig.weights = np.column_stack([(1 - height).clip(0), 1 - abs(1 - height), (height - 1).clip(0)])
    return rig


def mesh_repair(edit: edits.Edit, count: int, folder: Path, *, half: bool = False) -> Work:
    """The fault is in a share of the vertices: scattered ones, or the whole upper half."""
    rig = _column(count)
    some = slice(count // 2, None) if half else slice(None, None, 47)
    match edit:
        case edits.FillWeights():
            rig.weights[some] = 0
        case edits.NormalizeWeights():
            rig.weights[some] *= 0.5
        case edits.RemoveDegenerates():
            rig.triangles[some, 1] = rig.triangles[some, 0]
        case edits.ReweightStrays():
            for parent in (faults.ROOT, 5, 6, 7):
                rig.nodes.append({"name": f"tail{parent}", "parent": parent, "translation": (1, 0, 0)})
            rig.skin.append(len(rig.nodes) - 1)
            rig.inverse_binds = None
            rig.joints[some], rig.weights[some] = 3, (1, 0, 0)
            rig.joints[-3:], rig.weights[-3:] = 2, (1, 0, 0)
    return _edited(rig.build(), edit)


def loose_vertices(count: int, folder: Path) -> Work:
    """The upper half has no weights, and no edge to the lower."""
    rig = _column(count)
    rig.weights[count // 2 :] = 0
    rig.triangles = rig.triangles[(rig.triangles < count // 2).sum(axis=1) % 3 == 0]
    return _edited(rig.build(), edits.FillWeights())


def duplicate_names(count: int, folder: Path) -> Work:
    rig = faults.CleanRig()
    rig.nodes += [{"name": "twin", "parent": faults.ROOT}] * count
    return _edited(rig.build(), edits.RenameDuplicates())


# Notes.


def review(count: int, folder: Path) -> Work:
    """Written, taken in over an earlier version, and saved in a workspace."""
    made = tuple(replace(project.REVIEW.notes[0], id=str(number), frame=number, last=None) for number in range(count))
    verdicts = tuple(notes.Verdict("hero", str(number), "redo") for number in range(count))
    earlier = notes.Review(tuple(replace(one, text="old") for one in made[::2]))

    def work() -> None:
        merged = earlier.merged(notes.loads(notes.dumps(notes.Review(made, verdicts))))
        write_workspace(Workspace(review=merged), folder / "w.rigscope")
        _require(read_workspace(folder / "w.rigscope").review == merged)

    return work


# For each: what grows, its smaller count, and the job.
JOBS: dict[str, tuple[str, int, Job]] = {
    "scene": ("objects", 60, scene),
    "scene-chain": ("objects", 60, partial(scene, chain=True)),
    "scene-change": ("objects", 60, scene_change),
    "scene-export": ("objects", 30, scene_export),
    "undo": ("steps", 100, undo),
    "workspace": ("objects", 30, workspace),
    "workspace-lost-files": ("objects", 30, workspace_files),
    "workspace-lost-clips": ("objects", 10, partial(workspace, chain=True, clip="gone")),
    "workspace-bones": ("bones", 100, workspace_bones),
    "workspace-lost-bones": ("bones", 50, partial(workspace_bones, prefix="gone")),
    "retarget": ("frames", 500, retarget_frames),
    "retarget-bones": ("bones", 50, retarget_bones),
    "retarget-creature": ("bones", 50, retarget_creature),
    "bone-map": ("rigs", 1000, bone_map),
    "edit-list": ("edits", 50, edit_list),
    "close-loop": ("frames", 300, partial(clip_edit, edits.CloseLoop("walk"))),
    "smooth-jumps": ("frames", 900, stray_keys),
    "pin-feet": ("frames", 300, sliding_feet),
    "mirror-clip": ("frames", 300, partial(clip_edit, edits.MirrorClip("walk"))),
    "bake-in-place": ("frames", 300, partial(clip_edit, edits.BakeInPlace("walk"))),
    "split-clip": ("frames", 300, partial(clip_edit, edits.SplitClip("walk", 100))),
    "fix": ("clips", 20, fix_clips),
    "reweight-strays": ("vertices", 4000, partial(mesh_repair, edits.ReweightStrays())),
    "fill-weights": ("vertices", 4000, partial(mesh_repair, edits.FillWeights())),
    "fill-half": ("vertices", 4000, partial(mesh_repair, edits.FillWeights(), half=True)),
    "fill-loose": ("vertices", 4000, loose_vertices),
    "normalize-weights": ("vertices", 4000, partial(mesh_repair, edits.NormalizeWeights())),
    "limit-influences": ("vertices", 4000, partial(mesh_repair, edits.LimitInfluences(1))),
    "remove-weight": ("vertices", 4000, partial(mesh_repair, edits.RemoveWeight("body", 50, "upper"))),
    "remove-degenerates": ("vertices", 4000, partial(mesh_repair, edits.RemoveDegenerates())),
    "rename-duplicates": ("nodes", 200, duplicate_names),
    "notes": ("notes", 200, review),
}
