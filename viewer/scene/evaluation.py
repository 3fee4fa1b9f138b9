"""Making a scene follow its description, for the command line and the window alike."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from viewer.analysis.motion import in_place
from viewer.analysis.phase import mixed
from viewer.animation import ModelInstance
from viewer.animation.blending import Blend, Layer
from viewer.animation.instance import gaze_of
from viewer.animation.rig import ClipKey
from viewer.editing.applying import Edited, apply_edits
from viewer.maths import Floats, quaternions, transforms
from viewer.model import Clip, Collection, ModelError, Node, RenderModel
from viewer.model.errors import UnknownNameError, unknown_name
from viewer.model.name_matching import Labels, labels, morph_channels
from viewer.scene.description import CAMERA, ObjectDescription, Offset, SceneDescription, Source
from viewer.scene.scene import Scene, SceneObject
from viewer.words import spelled_as

Value = TypeVar("Value")


def read_source(source: Source, **options: Any) -> RenderModel:
    """`options` are those of `load` that belong to the run: where to search, and what may be read."""
    from viewer.loading import load

    return load(**vars(source), dress=True, **options)


def edited(model: RenderModel, described: ObjectDescription) -> Edited:
    """An object's model, from its source's: stood up, and then edited, since repairs go by which way is up."""
    upright = model if described.up is None else replace(model, space=model.space.with_up(described.up))
    return apply_edits(upright, described.edits)


def realize(description: SceneDescription, read: Callable[[Source], RenderModel]) -> Scene:
    """A new scene. Raises `ModelError` for a file, part or edit that will not do, and `UnknownNameError` for a name."""
    scene = Scene()
    instances = {}
    for described in description.objects:
        model, _, misfits = edited(read(described.source), described)
        if misfits:
            raise misfits[0].error
        instances[described.name] = ModelInstance(model)
        instances[described.name].springs = description.springs
    apply(scene, description, instances)
    for one in scene.objects:
        if one.unresolved:
            raise one.unresolved[0]
    return scene


def apply(scene: Scene, description: SceneDescription, instances: Mapping[str, ModelInstance]) -> None:
    """Change what differs. An object is left out if it has no instance yet, or if its parent is left out.

    A name that a model lacks is passed over, and noted in the object's `unresolved`.
    """
    before, scene.objects = scene.objects, []
    known, placed = {one.name: one for one in before}, set[SceneObject]()
    for described in description.objects:
        instance, parent = instances.get(described.name), scene.get(described.parent)
        if instance is None or (parent is None and described.parent is not None):
            continue
        one = known.get(described.name)
        if one is None or one.instance is not instance:
            one = SceneObject(described.name, instance, instance.model)
        scene.objects.append(one)
        one.first = scene.objects[0].model
        old, one.described = one.described, described
        rehomed = scene.objects[0] is not next(iter(before), None) or (parent is not None and parent not in before)
        if old is None or rehomed or _place_of(old) != _place_of(described):
            one.unresolved, old = [], None
            _place(one, described, parent)
            placed.add(one)
        if old is not described and old != described:
            one.unresolved = one.unresolved if one in placed else []
            _set_up(one, described)
    scene.performer = performer_of(scene, description.subject)
    for one in scene.objects:
        one.loop(one.looping)  # the description rules, whatever posed an instance meanwhile
    seek(scene, description.time)


def seek(scene: Scene, time: float) -> None:
    """Move a described scene's playhead."""
    if (performer := scene.performer) is not None and performer.looping is not None:
        performer.instance.play(performer.looping, time)
    scene.update()


def subject_of(scene: Scene, name: str | None) -> SceneObject:
    """The scene must not be empty."""
    return scene.get(name) or scene.objects[0]


def performer_of(scene: Scene, subject: str | None) -> SceneObject | None:
    """Whose clips the timeline plays: the subject's, unless it is worn, has none, or is a prop with just one."""
    one = scene.get(subject)
    while one is not None and (one.fit is not None or len(one.model.clips) <= (one.parent is not None)):
        one = one.parent
    animated = (free for free in scene.objects if free.parent is None and len(free.model.clips))
    return one or next(animated, next(iter(scene.objects), None))


def offset_matrix(offset: Offset) -> Floats:
    x, y, z = quaternions.to_matrices(quaternions.from_axis_angle(np.eye(3), np.radians(offset.rotation)))
    turn = quaternions.from_matrices(x @ y @ z)
    return transforms.compose(np.array(offset.translation, float), turn, np.full(3, offset.scale))


def follow_camera(scene: Scene, description: SceneDescription, view: Floats) -> bool:
    """Turn the eyes of those who look at the camera, given its view matrix. Returns whether any had to turn."""
    turned = False
    for described in description.objects:
        if described.look_at == CAMERA and (one := scene.get(described.name)):
            eye, before = transforms.invert((one.matrix @ view)[None])[0, 3, :3], gaze_of(one.instance)
            if before is None or not np.allclose(eye, before, rtol=1e-4, atol=1e-6):
                one.instance.look_at(eye)
                turned |= gaze_of(one.instance) != before
    return turned


def camera_nodes(model: RenderModel) -> list[Node]:
    """The places to look from. Several may share a lens, so these are what a camera's number counts."""
    return [node for node in model.nodes if node.camera is not None]


def camera_labels(model: RenderModel) -> Labels:
    """Of `camera_nodes`: each node's name, or else its lens's."""
    return Labels("camera", (node.name or model.cameras[node.camera or 0].name for node in camera_nodes(model)))


def camera_node(model: RenderModel, label: str) -> Node:
    """Raises `UnknownNameError`."""
    nodes, known = camera_nodes(model), camera_labels(model)
    by_lens = {model.cameras[node.camera or 0].name: node for node in reversed(nodes)}
    if (lens := spelled_as(label, by_lens)) in by_lens and all(node.name != label for node in nodes):
        return by_lens[lens]
    if known.find(label) is None and not label.isdecimal():
        names = [*filter(None, dict.fromkeys([*(node.name for node in nodes), *by_lens]))]
        raise UnknownNameError(unknown_name("camera", label, names or map(str, range(len(nodes)))))
    return nodes[known.index(label)]


def hidden_nodes(model: RenderModel, marks: Mapping[int, bool], *, isolated: bool) -> frozenset[int]:
    """Those whose nearest marked node, itself or an ancestor, is marked as hidden; with none, as `isolated` says."""
    marked, hidden = np.zeros(len(model.nodes), bool), np.full(len(model.nodes) + 1, isolated)
    marked[list(marks)], hidden[list(marks)] = True, [not shown for shown in marks.values()]
    nearest = np.where(marked, np.arange(len(marked)), model.hierarchy.nearest_ancestors(marked))
    return frozenset(np.flatnonzero(hidden[nearest]).tolist())


def _place_of(described: ObjectDescription) -> object:
    return described.parent, described.bone, described.worn, described.offset


def _place(one: SceneObject, described: ObjectDescription, parent: SceneObject | None) -> None:
    """One whose bone has gone, or that no longer fits, waits at its parent's origin."""
    try:
        if described.worn and parent is not None:
            return one.wear_on(parent)
        bone = None if parent is None or described.bone is None else labels(parent.model.nodes).index(described.bone)
    except (UnknownNameError, ModelError) as error:
        one.unresolved.append(error)
        bone = None
    return one.place(parent, bone, offset_matrix(described.offset))


class _Resolver:
    """Finds an object's names in its model, and notes those that are not there."""

    def __init__(self, one: SceneObject) -> None:
        self._unresolved = one.unresolved

    def index(self, items: Collection[Any], label: str | None) -> int | None:
        try:
            return None if label is None else labels(items).index(label)
        except UnknownNameError as error:
            self._unresolved.append(error)
            return None

    def indices(self, items: Collection[Any], wanted: Iterable[str]) -> list[int]:
        return [index for label in wanted if (index := self.index(items, label)) is not None]

    def keyed(self, items: Collection[Any], values: Mapping[str, Value]) -> Iterator[tuple[int, Value]]:
        return ((index, value) for label, value in values.items() if (index := self.index(items, label)) is not None)


def _set_up(one: SceneObject, described: ObjectDescription) -> None:
    instance, model, find = one.instance, one.model, _Resolver(one)
    one.visible, one.looping = described.visible, _blend(model, described, find)
    instance.adjustment = in_place if described.in_place else None
    instance.rests_in_bind_pose = described.pose == "bind"
    instance.influence_cap = described.influence_cap
    instance.skinning = described.skinning
    instance.variant = find.index(model.variants, described.variant)
    instance.level = 0 if described.level == "0" else find.index(model.levels, described.level) or 0
    marks = dict(find.keyed(model.nodes, described.branches))
    instance.hidden_bones = hidden_nodes(model, marks, isolated=described.isolated) if described.branches else ()

    instance.release()
    for node, held in find.keyed(model.nodes, described.bones):
        instance.override(node, held.get("translation"), held.get("rotation"), held.get("scale"))
    # A worn piece follows its wearer's bones, so hiding its branch is not enough.
    for node in (node for top, shown in marks.items() if not shown for node in model.pieces.get(top, ())):
        if not marks.get(node):
            instance.set_visible(node, False)
    for node, shown in find.keyed(model.nodes, described.meshes):
        instance.set_visible(node, shown)
    for material, mode in find.keyed(model.materials, described.alpha_modes):
        instance.set_alpha_mode(material, mode)
    for dye, choice in find.keyed(model.dyes, described.dyes) if described.dyes else ():
        try:
            instance.set_dye(dye, choice)
        except ValueError as error:
            one.unresolved.append(UnknownNameError(str(error)))
    for expression, weight in find.keyed(model.expressions, described.expressions):
        instance.set_expression(expression, weight)
    if described.look_at != CAMERA:
        instance.look_at(described.look_at)
    if described.morphs:
        _hold_morphs(one, described.morphs)


def _hold_morphs(one: SceneObject, weights: Mapping[str, float]) -> None:
    """By label, or else every channel of that name."""
    by_name: dict[str, list[tuple[int, int]]] = {}
    for placed in one.model.placements:
        for number, channel in enumerate(placed.mesh.channels):
            by_name.setdefault(channel.name, []).append((placed.node, number))
    known = by_name | morph_channels(one.model)
    for label, weight in weights.items():
        if (spelled := spelled_as(label, known)) not in known:
            one.unresolved.append(UnknownNameError(unknown_name("morph", label, known)))
        for node, channel_number in known.get(spelled, ()):
            one.instance.set_morph(node, channel_number, weight)


def _blend(model: RenderModel, described: ObjectDescription, find: _Resolver) -> Blend:
    mix, index = described.mix, find.index(model.clips, described.clip)
    clip: Clip | None = model.default_clip if index is None else model.clips[index]
    if described.pose != "clip" or described.worn:
        clip = None
    weights: dict[ClipKey, float] = {
        other: weight for other, weight in find.keyed(model.clips, mix.weights) if model.clips[other] is not clip
    }
    tops = find.indices(model.nodes, mix.bones)
    over = tuple(Layer(model.clips[other], loops=True) for other in find.indices(model.clips, mix.layers))
    if clip is None:
        return Blend.of(None)
    layers = mixed(model, clip, weights, in_phase=mix.in_phase)
    return Blend(clip, layers, model.hierarchy.branches(tops) if weights and tops else None, over)
