"""A file's models as nodes, one each, and the axes that they stand in."""

from dataclasses import replace
from functools import cache
from typing import get_args

import numpy as np

from viewer.formats.contract import Request
from viewer.formats.fbx import materials, optics
from viewer.formats.fbx.document import Document, Object, Properties
from viewer.formats.fbx.levels import Levels
from viewer.formats.fbx.meshes import Meshes, Placed
from viewer.formats.fbx.takes import Slot
from viewer.formats.fbx.targets import Extent, Morph, Target
from viewer.formats.fbx.transforms import Chain, geometric_matrix
from viewer.maths.hierarchy import parents_first
from viewer.model import ModelError, Report, Space, limits
from viewer.model.scene_graph import Axis, axis_vector

_METRES_PER_CENTIMETRE = 0.01
_AXES: dict[tuple[int, bool], Axis] = {(i // 2, i % 2 == 1): axis for i, axis in enumerate(get_args(Axis))}


def space(settings: Properties) -> Space:
    right, up, front = (
        _AXES.get((settings.integer(f"{name}Axis", usual), settings.number(f"{name}AxisSign") < 0), _AXES[usual, False])
        for usual, name in enumerate(("Coord", "Up", "Front"))
    )
    centimetres = settings.number("UnitScaleFactor", 1)
    metres = centimetres * _METRES_PER_CENTIMETRE if centimetres > 0 else None
    if up[1] == front[1]:
        return Space(metres_per_unit=metres).with_up(up)
    left_handed = np.cross(axis_vector(up), axis_vector(front)) @ axis_vector(right) < 0
    return Space(up, front, bool(left_handed), metres)


def add_scene(document: Document, request: Request) -> list[Target]:
    """Add every model, parents first."""
    builder = request.builder
    parents = _parents(document)
    nodes = {model: node for node, model in enumerate(parents)}
    meshes = Meshes(builder, nodes)

    @cache
    def material(obj: Object) -> int:
        return builder.add_material(materials.material(document, obj, request))

    by_model: dict[Object | None, Target] = {}
    for model, parent in parents.items():
        by_model[model] = Target(model, nodes[model], Chain(model.properties), by_model.get(parent))
    targets = list(by_model.values())
    levels = Levels(targets)
    for detail in levels.lowered(Extent(targets)):
        builder.add_level(detail)
    hidden: set[Target | None] = set()

    def add_node(target: Target, placed: Placed | None, level: int | None, *, is_copy: bool = False) -> int:
        translation, rotation, scale = target.chain.at_rest
        return builder.add_node(
            target.model.name,
            target.parent.node if target.parent else None,
            translation=translation,
            rotation=rotation,
            scale=scale,
            mesh=placed.mesh if placed else None,
            skin=placed.skin if placed else None,
            weights=[morph.percent / 100 for morph in target.morphs] or None,
            camera=None if is_copy else optics.add_camera(target.model, builder),
            light=None if is_copy else optics.add_light(target.model, builder),
            level=level if placed else None,
            visible=target not in hidden,
            inherits_scale=target.chain.inherits_scale,
            authoring=target.chain.authoring(),
        )

    placements: dict[Target, Placed] = {}
    for target in targets:
        model = target.model
        if not target.shown or target.hidden_with in hidden or not levels.of(target):
            hidden.add(target)
        worn = [material(obj) for obj in model.sources("Material")]
        if placed := meshes.place(model, geometric_matrix(model.properties), worn):
            target.morphs = [Morph(Slot(one.owner, one.property), one.percent) for one in placed.channels]
            placements[target] = placed
        add_node(target, placed, next(iter(levels.of(target)), None))
    if meshes.first_error and not placements:
        raise meshes.first_error
    # A node belongs to one detail level, so a mesh that serves several has a node for each.
    copies = [
        replace(target, node=add_node(target, placed, level, is_copy=True))
        for target, placed in placements.items()
        for level in levels.of(target)[1:]
    ]
    return targets + copies


def _parents(document: Document) -> dict[Object, Object | None]:
    """Each model's parent, parents first."""
    models = [model for model in document.of_type("Model") if not _is_viewport_camera(model)]
    limits.check("nodes", len(models))
    positions = {model: position for position, model in enumerate(models)}
    parents = [next((positions[up] for up in model.destinations("Model") if up in positions), -1) for model in models]
    order = parents_first(parents)
    if stranded := set(positions.values()) - set(order):
        raise ModelError("its parents form a cycle", where=models[min(stranded)].where)
    return {models[child]: models[parents[child]] if parents[child] >= 0 else None for child in order}


def _is_viewport_camera(model: Object) -> bool:
    """Version 6 lists the exporter's own views among the models, outside the scene."""
    return model.kind in ("Camera", "CameraSwitcher") and not model.outgoing


def report_omissions(document: Document, report: Report) -> None:
    for geometry in document.of_type("Geometry"):
        if geometry.kind not in ("Mesh", "Shape"):
            where = next(iter(geometry.destinations("Model")), geometry).name
            report.add("geometry-unsupported", where, f"{geometry.kind} geometry is not drawn; only polygons are")
    for constraint in document.of_type("Constraint"):
        report.add("constraint-ignored", constraint.name, "this constraint is not applied; bake it into keys")
    for deformer in document.of_type("Deformer", "VertexCacheDeformer"):
        report.add("vertex-cache-ignored", _deformed(deformer), "its vertex cache is not played")
    for model in document.of_type("Model"):
        if len(set(model.destinations("Model"))) > 1:
            report.add("node-shared", model.name, "it has several parents, and stays with the first")


def _deformed(deformer: Object) -> str:
    models = (model for geometry in deformer.destinations("Geometry") for model in geometry.destinations("Model"))
    return next(models, deformer).name
