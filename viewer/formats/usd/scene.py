"""The walk of a stage: a node for each imageable prim, with instances and point instancers unfolded."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pxr import Sdf, Usd, UsdGeom, UsdLux

from viewer.formats.usd import animation, instancers, optics, shapes
from viewer.formats.usd.meshes import Meshes
from viewer.formats.usd.skeletons import Skeletons
from viewer.formats.usd.stage import WRONG_VALUES, Stage
from viewer.maths import Floats
from viewer.model import ModelError, Space, limits
from viewer.model.errors import PastLimit

_DRAWN = ("Mesh", "Points", *shapes.KINDS)
_CHILDREN = Usd.TraverseInstanceProxies(Usd.PrimIsActive & Usd.PrimHasDefiningSpecifier)
# Typed prims that are read for the sake of others, or mean nothing to a picture.
_SERVING = ("Material", "Shader", "NodeGraph", "GeomSubset", "SkelAnimation", "BlendShape")


@dataclass(frozen=True)
class _Context:
    """What a prim takes from those above it."""

    parent: int | None = None
    visible: bool = True
    purpose: str = "default"
    instancers: tuple[Any, ...] = ()  # the paths of those that it is a prototype of
    copies: "Floats | None" = None  # (n, 4, 4), from its parent's space to the parent node's; None for one, unmoved


def add_scene(stage: Stage) -> None:
    for error in stage.usd.GetCompositionErrors():
        stage.report.add("composition-error", str(error.rootSite.path), stage.layers.reworded(str(error)))
    stage.builder.space = _space(stage.usd)
    walk = _Walk(stage)
    walk.run()
    if not stage.builder.nodes:
        raise _nothing(stage)
    skeletons = Skeletons(stage)
    walk.add_meshes(Meshes(stage, skeletons))
    animation.add_clip(stage, skeletons, walk.moving)


def _space(usd: Any) -> Space:
    """A stage that states no unit is in centimetres."""
    axes = Space(up="+z", front="-y") if UsdGeom.GetStageUpAxis(usd) == "Z" else Space()
    metres = UsdGeom.GetStageMetersPerUnit(usd)
    return replace(axes, metres_per_unit=metres if 0 < metres < np.inf else None)


def _nothing(stage: Stage) -> ModelError:
    """Why a stage is empty."""
    for finding in stage.report.findings:
        if finding.code in ("file-outside", "layer-missing", "layer-unreadable"):
            place = finding.places[0]
            return ModelError(place.message, where=place.where, remedy=finding.remedy, folder=place.folder)
    return ModelError("the stage defines nothing to show; open the layer that uses this one")


def _places_nothing(prim: Any) -> bool:
    """Whether it is a mere folder, such as one of materials."""
    return all(each.GetTypeName() in ("", "Scope", *_SERVING) for each in Usd.PrimRange(prim, _CHILDREN))


class _Walk:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._builder, self._report = stage, stage.builder, stage.report
        self._gprims: list[tuple[Any, int]] = []  # with the node of each
        self._count = 0  # of nodes, and of the copies that stand for nodes
        self.moving: list[instancers.Moving] = []

    def run(self) -> None:
        waiting = self._children(self._stage.usd.GetPseudoRoot(), _Context())[::-1]
        while waiting:
            prim, context = waiting.pop()
            with self._guarding(prim):
                waiting += self._place(prim, context)[::-1]

    def add_meshes(self, meshes: Meshes) -> None:
        drawn = 0  # indices
        for prim, index in self._gprims:
            node = self._builder.nodes[index]
            with self._guarding(prim):
                node.mesh, node.skin = meshes.add(prim, index)
            if node.mesh is None:
                node.copies = None
            else:
                indices = sum(np.asarray(each.indices).size for each in self._builder.meshes[node.mesh].primitives)
                drawn += indices * (1 if node.copies is None else len(node.copies))
                limits.check("indices", drawn, str(prim.GetPath()))

    @contextmanager
    def _guarding(self, prim: Any) -> Iterator[None]:
        """A prim that cannot be read is left out, and its siblings stay."""
        try:
            yield
        except PastLimit:
            raise
        except (ModelError, *WRONG_VALUES) as error:
            self._report.add("part-dropped", str(prim.GetPath()), self._stage.layers.reworded(str(error)))

    def _children(self, prim: Any, context: _Context) -> list[tuple[Any, _Context]]:
        children = prim.GetFilteredChildren(_CHILDREN)
        return [(child, context) for child in children if child.GetSpecifier() != Sdf.SpecifierClass]

    def _place(self, prim: Any, above: _Context) -> list[tuple[Any, _Context]]:
        """Add a prim's node, and give the prims that hang on it."""
        stage, kind, path = self._stage, prim.GetTypeName(), prim.GetPath()
        if kind in _SERVING or _places_nothing(prim):
            return []
        if kind and not prim.IsA(UsdGeom.Imageable):
            self._report.add("prim-ignored", str(path), f"{kind} prims are not read")
        context, matrix = self._inherited(prim, above), np.eye(4)
        if xformable := UsdGeom.Xformable(prim):
            matrix = np.array(xformable.GetLocalTransformation(stage.time))
            if xformable.GetResetXformStack() and not above.instancers:
                context = replace(context, parent=None)
        self._grow(1 if above.copies is None else len(above.copies), path)
        shown = context.purpose in ("default", "render")
        node = self._builder.add_node(
            prim.GetName(),
            context.parent,
            matrix=matrix if above.copies is None else None,
            visible=context.visible and shown,
            role="" if shown else context.purpose,
        )
        context = replace(context, parent=node, copies=None if above.copies is None else matrix @ above.copies)
        stage.nodes[path].append(node)
        draft = self._builder.nodes[node]
        if kind in _DRAWN:
            draft.copies = context.copies
            self._gprims.append((prim, node))
        elif prim.IsA(UsdGeom.Gprim):
            self._report.add("geometry-unsupported", str(path), f"{kind} prims are not drawn")
        if prim.IsA(UsdGeom.Camera):
            draft.camera = optics.read_camera(stage, prim)
        if prim.HasAPI(UsdLux.LightAPI) and draft.visible:
            draft.light = optics.read_light(stage, prim)
        if prim.IsA(UsdGeom.PointInstancer):
            return self._instances(prim, context)
        return self._children(prim, context)

    def _inherited(self, prim: Any, above: _Context) -> _Context:
        if not (imageable := UsdGeom.Imageable(prim)):
            return above
        purpose = imageable.GetPurposeAttr()
        return replace(
            above,
            visible=above.visible and imageable.GetVisibilityAttr().Get(self._stage.time) != "invisible",
            purpose=str(purpose.Get()) if purpose.HasAuthoredValue() else above.purpose,
        )

    def _instances(self, prim: Any, context: _Context) -> list[tuple[Any, _Context]]:
        """Instances are copies of their prototype's meshes where that will do, or else each has nodes of its own."""
        if prim.GetPath() in context.instancers:
            raise ModelError("a point instancer is among its own prototypes")
        context = replace(context, instancers=(*context.instancers, prim.GetPath()))
        instancer = instancers.Instancer(self._stage, prim)
        if context.copies is None and instancer.needs_nodes():
            self._grow(len(instancer.shown), prim.GetPath())
            placed, nodes = [], []
            for index in instancer.shown.tolist():
                nodes.append(self._builder.add_node(f"instance {index}", context.parent, matrix=instancer.rest[index]))
                placed.append((instancer.prototypes[instancer.picks[index]], replace(context, parent=nodes[-1])))
            self.moving.append(instancers.Moving(instancer, nodes))
            return placed
        placed = []
        for position, prototype in enumerate(instancer.prototypes):
            copies = instancer.rest[instancer.shown[instancer.picks[instancer.shown] == position]]
            if context.copies is not None:
                limits.check("nodes", self._count + len(copies) * len(context.copies), str(prim.GetPath()))
                copies = (copies[:, None] @ context.copies).reshape(-1, 4, 4)
            if len(copies):
                placed.append((prototype, replace(context, copies=copies)))
        return placed

    def _grow(self, count: int, path: Any) -> None:
        self._count += count
        limits.check("nodes", self._count, str(path))
