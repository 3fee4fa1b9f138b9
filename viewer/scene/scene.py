"""The live scene: instances that stand free, hang on each other's bones or share a skeleton."""

from typing import NamedTuple

import numpy as np

from viewer.animation import ModelInstance, VertexSpringSolver
from viewer.animation.assembly.fitting import Fit, placement, skeleton_fit
from viewer.animation.blending import Blend, NodeKey
from viewer.animation.modifiers.basic import Pin
from viewer.maths import Floats, transforms
from viewer.maths.arrays import box_around, box_corners
from viewer.maths.hierarchy import Hierarchy
from viewer.model import Clip, ModelError, RenderModel, Space
from viewer.model.errors import UnknownNameError
from viewer.scene.description import ObjectDescription

_IDENTITY = np.eye(4)


class Unresolved(NamedTuple):
    """A part of an object's description that its model has no place for."""

    field: str  # such as "clip" or "mix.layers"
    label: str | None  # the entry, if the field has several
    error: UnknownNameError | ModelError


class SceneObject:
    """One model in a scene. Pose it through `instance`, whose `world` the scene sets."""

    def __init__(self, name: str, instance: ModelInstance, first: RenderModel) -> None:
        self.name, self.instance = name, instance
        self.first = first  # the scene's first model, which has its axes and unit
        self.visible = True
        self.parent: SceneObject | None = None
        self.bone: int | None = None  # the parent's node that carries it
        self.fit: Fit | None = None  # how it is worn, if it is
        self.offset: Floats = np.eye(4)  # along the axes of its bone, or else the scene's
        self.matrix: Floats = np.eye(4)  # from its model space to the scene's, as of the last `Scene.update`
        self.looping: Blend | None = None  # what it plays by the scene's time, until its instance is posed directly
        self.springs = VertexSpringSolver(instance) if VertexSpringSolver.wanted(instance.model) else None
        # For a scene that follows a description.
        self.described: ObjectDescription | None = None
        self.unresolved: list[Unresolved] = []
        self._placement: Floats = np.eye(4)
        self._played: tuple[object, float] = (None, 0.0)
        self._pinned_at: int | None = None  # the parent's revision

    @property
    def model(self) -> RenderModel:
        return self.instance.model

    @property
    def shown(self) -> bool:
        """What a hidden object carries is hidden too. What it wears is not, so that a coat can be seen alone."""
        one = self
        while one.visible and one.parent is not None and one.fit is None:
            one = one.parent
        return one.visible

    def place(
        self, parent: "SceneObject | None" = None, bone: NodeKey | None = None, offset: "Floats | None" = None
    ) -> None:
        """Stand it free, or hang it on a `bone` of `parent`; without a bone, on the parent's origin."""
        host = parent.model if parent else self.first
        self.bone = None if bone is None else host.nodes.index(bone)
        self.parent, self.fit, self.offset = parent, None, np.eye(4) if offset is None else np.array(offset, float)
        self._placement = placement(self.model, host, self.bone, self.offset)
        self.instance.pin(None)

    def wear_on(self, wearer: "SceneObject") -> None:
        """Have its skin follow the wearer's bones. Raises `ModelError` if their skeletons do not match."""
        self.fit = skeleton_fit(self.model, wearer.model)
        self.parent, self.bone, self.offset, self._pinned_at = wearer, None, np.eye(4), None
        self._placement, self._from_wearer = self.fit.conversion, transforms.invert(self.fit.conversion)
        parents = self.model.hierarchy.parents.copy()
        parents[self.fit.nodes] = -1
        self._unpinned = Hierarchy(parents)

    def loop(self, blend: Blend | None) -> None:
        self.looping, self._played = blend, (self.instance.clip, self.instance.time)

    def _update(self, time: float, *, leads: bool) -> None:
        instance, parent = self.instance, self.parent
        if self.looping is not None and not leads:
            if (instance.clip, instance.time) != self._played:
                self.looping = None
            else:
                instance.play(self.looping, _looped(self.looping.clip, time))
                self._played = instance.clip, instance.time
        if parent is None:
            self.matrix = self._follow(instance, None, _IDENTITY, pin=False)
        else:
            moved, self._pinned_at = self._pinned_at != parent.instance.revision, parent.instance.revision
            self.matrix = self._follow(instance, parent.instance, parent.matrix, pin=moved)

    def _follow(self, instance: ModelInstance, host: ModelInstance | None, above: Floats, *, pin: bool) -> Floats:
        """Put an instance of its model where the host has it. Returns its matrix in the scene."""
        matrix = self._placement
        if host is not None and self.bone is not None:
            matrix = matrix @ host.pose.world[self.bone]
        elif host is not None and (fit := self.fit) is not None and pin:
            joints = fit.corrections @ host.pose.world[fit.host_nodes] @ self._from_wearer
            instance.pin(Pin(fit.nodes, joints, self._unpinned))
        matrix = matrix @ above
        space = self.first.space  # drawing stands each model upright in it, so `world` starts from there
        instance.world = matrix if instance.space == space else space.axes_to(instance.space) @ matrix
        return matrix


def _looped(clip: Clip | None, time: float) -> float:
    return time % clip.duration if clip and clip.duration else 0.0


class Scene:
    """Models that are drawn and exported together, in the axes and the unit of the first."""

    def __init__(self) -> None:
        self.objects: list[SceneObject] = []  # parents first
        self.performer: SceneObject | None = None  # whose time the looping objects play by; None is the first

    @property
    def space(self) -> Space:
        return self.objects[0].model.space if self.objects else Space()

    def get(self, name: str | None) -> SceneObject | None:
        for one in self.objects:
            if one.name == name:
                return one
        return None

    def add(
        self,
        model: RenderModel,
        *,
        parent: SceneObject | None = None,
        bone: NodeKey | None = None,
        skeleton: SceneObject | None = None,
        offset: "Floats | None" = None,
    ) -> SceneObject:
        """A free object; one that hangs on a `bone` of `parent`; or one whose skin follows the bones of `skeleton`.

        One that hangs loops its default clip by the first object's time, until you pose its instance yourself.
        """
        if skeleton is not None and not (parent is None and bone is None and offset is None):
            raise ValueError("an object that shares a skeleton takes no parent, bone or offset")
        if parent is None and bone is not None:
            raise ValueError("a bone needs the `parent` that has it")
        if (host := parent or skeleton) is not None and host not in self.objects:
            raise ValueError(f"{host.name!r} is not an object of this scene")
        added = SceneObject(model.name, ModelInstance(model), self.objects[0].model if self.objects else model)
        self.objects.append(added)
        try:
            if skeleton is not None:
                added.wear_on(skeleton)
            else:
                added.place(parent, bone, offset)
        except Exception:
            self.objects.pop()
            raise
        if parent is not None:
            added.loop(Blend.of(model.default_clip))
        self.update()
        return added

    def remove(self, removed: SceneObject) -> None:
        """What it carries and wears goes with it."""
        gone = {removed}
        for one in self.objects:
            if one.parent in gone:
                gone.add(one)
        self.objects = [one for one in self.objects if one not in gone]
        self.performer = None if self.performer in gone else self.performer
        for one in self.objects:
            one.first = self.objects[0].model
            if one.parent is None:  # the scene may have other axes now
                one.place(offset=one.offset)

    def update(self) -> None:
        """Bring each object to where its parent now is. All that reads the scene does this first."""
        for one in self.objects:
            performer = self.performer or self.objects[0]
            one._update(performer.instance.time, leads=one is performer)

    def dependents_at(self, twin: ModelInstance) -> list[ModelInstance]:
        """Twins of what the performer carries and wears, where they are while it stands as `twin` does."""
        performer = self.performer or self.objects[0]
        placed = {performer: (twin, performer.matrix)}
        for one in self.objects:
            if one.parent is not None and one.parent in placed:
                own = one.instance
                other = own.at(_looped(own.clip, twin.time) if one.looping else own.time)
                placed[one] = other, one._follow(other, *placed[one.parent], pin=True)
        return [other for one, (other, _) in placed.items() if one.shown and one is not performer]

    def instances(self) -> list[ModelInstance]:
        """Those that are shown, each placed by its `world`."""
        self.update()
        return [one.instance for one in self.objects if one.shown]

    def triangles(self) -> Floats:
        """(n, 3, 3): all that is drawn as triangles, object by object, in the first one's axes and unit."""
        self.update()
        pieces = (
            transforms.transform_points(one.instance.triangles(), one.matrix) for one in self.objects if one.shown
        )
        return np.concatenate([np.empty((0, 3, 3)), *pieces])

    def bounds(self) -> Floats:
        """(2, 3): a box round all that is shown."""
        self.update()
        shown = [one for one in self.objects if one.shown] or self.objects
        corners = [transforms.transform_points(box_corners(one.instance.bounds()), one.matrix) for one in shown]
        return box_around(np.concatenate(corners)) if corners else np.zeros((2, 3))

    def to_model(self, *, pose_clip: str | None = None) -> RenderModel:
        """One model of all that is shown. With `pose_clip`, the present pose is one more clip of that name."""
        from viewer.scene.merging import merged

        self.update()
        return merged(self, pose_clip=pose_clip)
