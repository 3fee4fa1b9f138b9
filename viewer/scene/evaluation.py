"""Making a scene follow its description, for the command line and the window alike."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from viewer.analysis.motion import in_place
from viewer.analysis.phase import mixed
from viewer.animation import ModelInstance
from viewer.animation.blending import Blend, Layer
from viewer.animation.instance import gaze_of, is_adrift
from viewer.animation.rig import ClipKey
from viewer.editing.applying import Edited, apply_edits
from viewer.maths import Floats, quaternions, transforms
from viewer.model import Clip, Collection, ModelError, Node, RenderModel
from viewer.model.errors import UnknownNameError, unknown_name
from viewer.model.name_matching import Labels, labels, morph_channels
from viewer.scene.description import CAMERA, ObjectDescription, Offset, SceneDescription, Source
from viewer.scene.scene import Scene, SceneObject, Unresolved
from viewer.words import spelled_as

Value = TypeVar("Value")
Reader = Callable[[Source], RenderModel]

_SUGGESTED = 5  # of an object's lost names are told with the nearest ones, for which every name has to be compared


def read_source(source: Source, **options: Any) -> RenderModel:
    """`options` are those of `load` that belong to the run: where to search, and what may be read."""
    from viewer.loading import load

    return load(**vars(source), dress=True, **options)


def cached_reader(**options: Any) -> Reader:
    """Reads each source once, with these options of `read_source`."""
    return cache(partial(read_source, **options))


def edited(model: RenderModel, described: ObjectDescription) -> Edited:
    """An object's model, from its source's: stood up, and then edited, since repairs go by which way is up."""
    upright = model if described.up is None else replace(model, space=model.space.with_up(described.up))
    return apply_edits(upright, described.edits)


def realize(description: SceneDescription, read: Reader) -> Scene:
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
            raise one.unresolved[0].error
    return scene


def apply(scene: Scene, description: SceneDescription, instances: Mapping[str, ModelInstance]) -> None:
    """Change what differs. An object is left out if it has no instance yet, or if its parent is left out.

    A name that a model lacks is passed over, and noted in the object's `unresolved`.
    """
    before, scene.objects = scene.objects, []
    known = {one.name: one for one in before}
    joined: dict[str | None, SceneObject] = {}
    for described in description.objects:
        instance, parent = instances.get(described.name), joined.get(described.parent)
        if instance is None or (parent is None and described.parent is not None):
            continue
        one = known.get(described.name)
        if one is None or one.instance is not instance:
            one = SceneObject(described.name, instance, instance.model)
        scene.objects.append(one)
        joined[one.name], one.first = one, scene.objects[0].model
        old, one.described = one.described, described
        rehomed = scene.objects[0] is not next(iter(before), None) or (parent and parent is not known.get(parent.name))
        if old is None or rehomed or _place_of(old) != _place_of(described):
            one.unresolved, old = [], None
            _place(one, described, parent)
        if old is not described and old != described:
            one.unresolved = [each for each in one.unresolved if each.field in ("worn", "bone")]
            _set_up(one, described)
    scene.performer = performer_of(scene, description.subject)
    for one in scene.objects:
        one.loop(one.looping)  # the description rules, whatever posed an instance meanwhile
    seek(scene, description.time)


def followed(described: ObjectDescription, unresolved: Iterable[Unresolved]) -> ObjectDescription:
    """Without the parts that could not be followed."""
    lost: dict[str, set[str | None]] = {}
    for each in unresolved:
        lost.setdefault(each.field, set()).add(each.label)

    def kept(record: Any, field: str, gone: set[str | None]) -> Any:
        name, _, inner = field.partition(".")
        value = getattr(record, name)
        if inner:
            value = kept(value, inner, gone)
        elif isinstance(value, Mapping):
            value = {label: item for label, item in value.items() if label not in gone}
        elif isinstance(value, tuple):
            value = tuple(label for label in value if label not in gone)
        else:
            value = getattr(type(record), name)  # its default
        return replace(record, **{name: value})

    for field, gone in lost.items():
        described = kept(described, field, gone)
    return described


def seek(scene: Scene, time: float) -> None:
    """Move a described scene's playhead."""
    if (performer := scene.performer) is not None and performer.looping is not None:
        performer.instance.play(performer.looping, time)
    scene.update()


def bounds_over(scene: Scene, times: Iterable[float], bounds: Callable[[], Floats]) -> Floats:
    """(2, 3): a box round what `bounds` gives at each time. Moments with only stray particles are passed over."""
    near: list[Floats] = []
    adrift: list[Floats] = []
    for time in times:
        seek(scene, time)
        (adrift if any(map(is_adrift, scene.instances())) else near).extend(bounds())
    corners = near or adrift
    return np.array([np.min(corners, axis=0), np.max(corners, axis=0)])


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
        one.unresolved.append(Unresolved("worn" if described.worn else "bone", None, error))
        bone = None
    return one.place(parent, bone, offset_matrix(described.offset))


class _Resolver:
    """Finds the names in some field of an object's description, and notes those that its model lacks."""

    def __init__(self, one: SceneObject) -> None:
        self._unresolved = one.unresolved

    def index(self, field: str, items: Collection[Any], label: str | None) -> int | None:
        if label is None:
            return None
        if (index := labels(items).find(label)) is None:
            self.lose(field, label, labels(items).kind, labels(items).unknown)
        return index

    def indices(self, field: str, items: Collection[Any], wanted: Iterable[str]) -> list[int]:
        return [index for label in wanted if (index := self.index(field, items, label)) is not None]

    def keyed(self, field: str, items: Collection[Any], values: Mapping[str, Value]) -> Iterator[tuple[int, Value]]:
        found = ((self.index(field, items, label), value) for label, value in values.items())
        return ((index, value) for index, value in found if index is not None)

    def lose(self, field: str, label: str, kind: str, explain: Callable[[str], str]) -> None:
        message = explain(label) if len(self._unresolved) < _SUGGESTED else f"no {kind} is named {label!r}"
        self._unresolved.append(Unresolved(field, label, UnknownNameError(message)))


def _set_up(one: SceneObject, described: ObjectDescription) -> None:
    instance, model, find = one.instance, one.model, _Resolver(one)
    one.visible, one.looping = described.visible, _blend(model, described, find)
    instance.adjustment = in_place if described.in_place else None
    instance.rests_in_bind_pose = described.pose == "bind"
    instance.influence_cap = described.influence_cap
    instance.skinning = described.skinning
    instance.variant = find.index("variant", model.variants, described.variant)
    instance.level = 0 if described.level == "0" else find.index("level", model.levels, described.level) or 0
    marks = dict(find.keyed("branches", model.nodes, described.branches))
    instance.hidden_bones = hidden_nodes(model, marks, isolated=described.isolated) if described.branches else ()

    instance.release()
    for node, held in find.keyed("bones", model.nodes, described.bones):
        instance.override(node, held.get("translation"), held.get("rotation"), held.get("scale"))
    # A worn piece follows its wearer's bones, so hiding its branch is not enough.
    for node in (node for top, shown in marks.items() if not shown for node in model.pieces.get(top, ())):
        if not marks.get(node):
            instance.set_visible(node, False)
    for node, shown in find.keyed("meshes", model.nodes, described.meshes):
        instance.set_visible(node, shown)
    for material, mode in find.keyed("alpha_modes", model.materials, described.alpha_modes):
        instance.set_alpha_mode(material, mode)
    for label, choice in described.dyes.items():
        try:
            if (dye := find.index("dyes", model.dyes, label)) is not None:
                instance.set_dye(dye, choice)
        except ValueError as error:
            one.unresolved.append(Unresolved("dyes", label, UnknownNameError(str(error))))
    for expression, weight in find.keyed("expressions", model.expressions, described.expressions):
        instance.set_expression(expression, weight)
    if described.look_at != CAMERA:
        instance.look_at(described.look_at)
    if described.morphs:
        _hold_morphs(one, described.morphs, find)


def _hold_morphs(one: SceneObject, weights: Mapping[str, float], find: _Resolver) -> None:
    """By label, or else every channel of that name."""
    by_name: dict[str, list[tuple[int, int]]] = {}
    for placed in one.model.placements:
        for number, channel in enumerate(placed.mesh.channels):
            by_name.setdefault(channel.name, []).append((placed.node, number))
    known = by_name | morph_channels(one.model)
    for label, weight in weights.items():
        if (spelled := spelled_as(label, known)) not in known:
            find.lose("morphs", label, "morph", lambda lost: unknown_name("morph", lost, known))
        for node, channel_number in known.get(spelled, ()):
            one.instance.set_morph(node, channel_number, weight)


def _blend(model: RenderModel, described: ObjectDescription, find: _Resolver) -> Blend:
    mix, index = described.mix, find.index("clip", model.clips, described.clip)
    clip: Clip | None = model.default_clip if index is None else model.clips[index]
    if described.pose != "clip" or described.worn:
        clip = None
    weights: dict[ClipKey, float] = {
        other: weight
        for other, weight in find.keyed("mix.weights", model.clips, mix.weights)
        if model.clips[other] is not clip
    }
    tops = find.indices("mix.bones", model.nodes, mix.bones)
    over = tuple(Layer(model.clips[other], loops=True) for other in find.indices("mix.layers", model.clips, mix.layers))
    if clip is None:
        return Blend.of(None)
    layers = mixed(model, clip, weights, in_phase=mix.in_phase)
    return Blend(clip, layers, model.hierarchy.branches(tops) if weights and tops else None, over)
