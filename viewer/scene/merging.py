"""A scene as one model, for export: what is shown, and nothing that is hidden."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from viewer.animation import ModelInstance
from viewer.animation.assembly.joining import Member, assemble
from viewer.animation.instance import held_expressions, overrides_of, pose_without_springs
from viewer.animation.modifiers.expressions import face_of
from viewer.maths import Floats
from viewer.model import Image, ModelBuilder, ModelError, Primitive, RenderModel, Skin, Target, Track
from viewer.model.dyes import DyedImage
from viewer.model.geometry import CORNERS
from viewer.model.properties import with_values
from viewer.model.rebuilding import edit_tracks, empty_meshes, keep_level, make_default, reopened, replace_primitives
from viewer.scene.scene import Scene, SceneObject


def merged(scene: Scene, *, pose_clip: str | None = None) -> RenderModel:
    """With `pose_clip`, the present pose is one more clip of that name. Held bones are in no other clip."""
    if not scene.objects:
        raise ModelError("there is nothing to export: the scene is empty")
    # A hidden object stays, as a bare skeleton, while it gives the scene its axes or is worn on.
    needed: set[SceneObject | None] = {scene.objects[0]}
    for one in reversed(scene.objects):
        if one.shown or one in needed:
            needed |= {one, one.parent}
    kept = {one: number for number, one in enumerate(filter(needed.__contains__, scene.objects))}
    members = [
        Member(
            one.model,
            one.name,
            parent=None if one.parent is None else kept[one.parent],
            bone=one.bone,
            worn=one.fit is not None,
            offset=one.offset,
            clip=one.instance.clip,
            pose=None if pose_clip is None else pose_without_springs(one.instance),
            edited=_as_shown(one),
        )
        for one in kept
    ]
    untouched = len(members) == 1 and members[0].edited is None and np.array_equal(members[0].offset, np.eye(4))
    return members[0].model if untouched and pose_clip is None else assemble(members, pose_clip=pose_clip)


def _as_shown(one: SceneObject) -> ModelBuilder | None:
    """Its model with its instance's choices made the model's own; None if it has made none."""
    instance, model = one.instance, one.model
    overrides = overrides_of(instance)
    visibility = overrides.visibility() if one.shown else dict.fromkeys(range(len(model.nodes)), False)
    modes = {
        row: mode
        for row, own in enumerate(model.materials)
        if (mode := instance.material(row).alpha_mode) != own.alpha_mode
    }
    weights, materials = _expressed(instance)
    weights |= overrides.weights()
    choices = (visibility, modes, weights, materials, instance.hidden_bones, instance.dyes, instance.level)
    if instance.variant is None and not any(choices):
        return None
    builder = reopened(model)
    if instance.variant is not None:
        make_default(builder, instance.variant)
    if instance.level:
        keep_level(builder, instance.level)
    for row, mode in modes.items():
        builder.materials[row] = replace(builder.materials[row], alpha_mode=mode)
    _dye(builder, model, instance.dyes)
    for (_, row, name), value in materials.items():
        builder.materials[row] = with_values(builder.materials[row], {name: value})
    if materials:
        edit_tracks(builder, lambda track: None if track.target in materials else track)
    _hold_morphs(builder, model, weights)
    _hide_bones(builder, instance)
    _hold_visibility(builder, visibility)
    return builder


def _expressed(instance: ModelInstance) -> tuple[dict[int, float], dict[Target, Floats]]:
    """What held expressions give now: morph weights by place in `pose.weights`, and material values."""
    if not (held := held_expressions(instance)):
        return {}, {}
    pose, bound = instance.pose, face_of(instance.model).bound_by(held)
    channels = ((p, number) for p in instance.model.placements for number in range(len(p.mesh.channels)))
    rows = [placed.first_weight + number for placed, number in channels if (placed.node, number) in bound]
    return {row: float(pose.weights[row]) for row in rows}, {t: v for t, v in pose.properties.items() if t in bound}


def _dye(builder: ModelBuilder, model: RenderModel, choices: Mapping[str, int]) -> None:
    dyed: dict[Image, Image] = {
        image: Image(image.name, partial(image.dyed, choices), origin=image.origin)
        for image in model.images
        if isinstance(image, DyedImage) and any(dye.name in choices for dye in image.dyes)
    }
    for row, material in enumerate(builder.materials):
        textures = {slot: replace(use, image=dyed.get(use.image, use.image)) for slot, use in material.textures.items()}
        builder.materials[row] = replace(material, textures=textures)


def _hold_morphs(builder: ModelBuilder, model: RenderModel, held: Mapping[int, float]) -> None:
    """`held` is by place in `pose.weights`. They are held at rest, and in every clip."""
    every = np.full(len(model.rest.weights), np.nan)
    every[list(held)] = list(held.values())
    by_node = {placed.node: every[placed.weight_rows] for placed in model.placements}
    for node, weights in by_node.items():
        builder.nodes[node].weights = np.where(np.isnan(weights), np.asarray(builder.nodes[node].weights), weights)

    def holding(track: Track) -> Track:
        if (track.owner, track.name) != ("node", "weights"):
            return track
        weights = by_node[track.item][track.first_channel :][: track.values.shape[-1]]
        keys = np.outer([0, 1, 0], weights) if track.interpolation == "cubic" else weights  # with flat tangents
        return replace(track, values=np.where(np.isnan(weights), track.values, keys))

    edit_tracks(builder, holding)


def _hold_visibility(builder: ModelBuilder, held: Mapping[int, bool]) -> None:
    """A hidden mesh is left out: most importers ignore glTF's visibility."""
    empty_meshes(builder, [node for node, shown in held.items() if not shown])
    for index, shown in held.items():
        node = builder.nodes[index]
        node.visible = True
        if not shown:
            node.light = node.emitter = None
    edit_tracks(
        builder, lambda track: None if track.target[::2] == ("node", "visible") and track.item in held else track
    )


def _hide_bones(builder: ModelBuilder, instance: ModelInstance) -> None:
    hidden = instance.hidden_bones

    def remains(primitive: Primitive, node: int, skin: Skin | None) -> Primitive:
        geometry, corners = primitive.geometry, np.reshape(np.asarray(primitive.indices), (-1, CORNERS[primitive.mode]))
        if skin is None or geometry.weights is None:
            return replace(primitive, indices=corners[:0].ravel()) if node in hidden else primitive
        gone = np.isin(skin.joints, list(hidden)).take(np.asarray(geometry.joints), mode="clip")
        shares = np.average(gone, axis=1, weights=geometry.weights + 1e-20)
        return replace(primitive, indices=corners[shares[corners].mean(axis=1) <= 0.5].ravel())

    left = {
        placed.node: [remains(each, placed.node, placed.skin) for each in builder.meshes[mesh].primitives]
        for placed in instance.model.placements
        if hidden and (placed.skin or placed.node in hidden) and (mesh := builder.nodes[placed.node].mesh) is not None
    }
    replace_primitives(builder, left)
