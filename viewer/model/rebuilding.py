"""Putting a built model back into a `ModelBuilder`, to change it or to join others to it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from viewer.maths import Floats
from viewer.model.builder import ModelBuilder
from viewer.model.clip_list import draft_of
from viewer.model.clips import Clip, Track
from viewer.model.drafts import ClipDraft, MeshDraft, NodeDraft, SkinDraft
from viewer.model.dyes import Dye, DyedImage
from viewer.model.geometry import Geometry, MorphTarget, Primitive
from viewer.model.materials import Image
from viewer.model.meshes import Mesh, VertexBlock, by_primitive
from viewer.model.render_model import RenderModel
from viewer.model.report import Finding, Report
from viewer.model.scene_graph import Node, Placement, Skin

_RECOUNTED = ("skin_count", "skinned_primitive_count", "deformer_count")  # by every build
_ROUNDING = 1e-4


def reopened(model: RenderModel, builder: ModelBuilder | None = None) -> ModelBuilder:
    """A builder that holds the whole model, each piece at its own index. Its arrays are views of the model's.

    A `builder` that is given must have no pieces yet. It keeps its name, format and entries, and its report grows.
    Clips that are not read yet stay so.
    """
    if builder is None:
        builder = ModelBuilder(model.name)
        builder.format, builder.report = model.format, model.report.copy()
        builder.entries, builder.entry, builder.entry_kind = model.entries, model.entry, model.entry_kind
    else:
        include_report(builder, model.report)
    builder.space, builder.carried = model.space, model.carried
    builder.root, builder.default_clip = model.root.index, model.preferred_clip
    builder.dynamics = model.dynamics
    builder.humanoid = dict(model.humanoid_table)
    builder.avatar = model.avatar
    for counter in _RECOUNTED:
        builder.report.count(counter, -model.report.counters.get(counter, 0))

    geometries = [_geometry(model, block) for block in model.blocks]
    placements = {placed.node: placed for placed in model.placements}
    builder.nodes += [_node(model, node, placements.get(node.index)) for node in model.nodes]
    builder.meshes += [_mesh(model, mesh, geometries) for mesh in model.meshes]
    builder.skins += map(_skin, model.skins)
    builder.clips += [_clip(model, clip) for clip in model.clips]
    builder.materials += model.materials
    builder.variants += model.variants
    builder.levels += model.levels
    builder.cameras += model.cameras
    builder.lights += model.lights
    builder.emitters += model.emitters
    return builder


def include_report(builder: ModelBuilder, report: Report) -> None:
    """Take over what loading another model noticed."""
    for finding in report.findings:
        builder.report.include(finding)
    for counter, amount in report.counters.items():
        builder.report.count(counter, amount)
    builder.report.include_resources(report.resources)


def edit_tracks(builder: ModelBuilder, edit: Callable[[Track], Track | None]) -> None:
    """Pass each track of each clip through `edit`, when the clip is first wanted. None drops the track."""

    def edited(clip: ClipDraft) -> Callable[[], list[Any]]:
        return lambda: [
            kept for item in tracks_of(clip) if (kept := edit(item) if isinstance(item, Track) else item) is not None
        ]

    builder.clips[:] = [replace(clip, tracks=edited(clip)) for clip in builder.clips]


def tracks_of(clip: ClipDraft) -> Sequence[Any]:
    """Its tracks, and any errors and findings among them."""
    return clip.tracks() if callable(clip.tracks) else clip.tracks


def edit_primitives(builder: ModelBuilder, edit: Callable[[Primitive], Primitive]) -> None:
    builder.meshes[:] = [replace(mesh, primitives=[*map(edit, mesh.primitives)]) for mesh in builder.meshes]


def empty_meshes(builder: ModelBuilder, nodes: Iterable[int]) -> None:
    """Take away what these nodes draw. Each keeps an empty mesh, so that no index and no morph track goes astray."""
    replace_primitives(builder, dict.fromkeys(nodes, ()))


def replace_primitives(builder: ModelBuilder, by_node: Mapping[int, Sequence[Primitive]]) -> None:
    """Other nodes that place the same meshes are not affected."""
    taken = {node.mesh for index, node in enumerate(builder.nodes) if index not in by_node}
    for index, primitives in by_node.items():
        node = builder.nodes[index]
        if node.mesh is None:
            continue
        mesh = builder.meshes[node.mesh]
        if node.mesh in taken:
            node.mesh = builder.add_mesh(mesh.name, primitives, mesh.channels)
        else:
            builder.meshes[node.mesh] = replace(mesh, primitives=primitives)
            taken.add(node.mesh)


def edit_dyes(builder: ModelBuilder, edit: Callable[[Dye], Dye]) -> None:
    """Pass each dye of each texture through `edit`, which may rename it or give it another default."""

    @cache
    def edited(image: Image) -> Image:
        return image.with_dyes([*map(edit, image.dyes)]) if isinstance(image, DyedImage) else image

    builder.materials[:] = [
        replace(each, textures={slot: replace(use, image=edited(use.image)) for slot, use in each.textures.items()})
        for each in builder.materials
    ]


def make_default(builder: ModelBuilder, variant: int) -> None:
    """Make a variant the default set. Every variant looks as it did."""

    def chosen(primitive: Primitive) -> Primitive:
        if variant not in primitive.variants or primitive.material is None:
            return primitive
        every = dict.fromkeys(range(len(builder.variants)), primitive.material) | dict(primitive.variants)
        return replace(primitive, material=every[variant], variants=every)

    edit_primitives(builder, chosen)
    for node in builder.nodes:
        if node.only_in is not None:
            node.only_in = {*node.only_in} - {None} | ({None} if variant in node.only_in else set())


def keep_level(builder: ModelBuilder, level: int) -> None:
    """Leave only one detail level, which then shows at any distance."""
    empty_meshes(builder, [index for index, node in enumerate(builder.nodes) if node.level not in (None, level)])
    for node in builder.nodes:
        node.level = None
    builder.levels.clear()


def drop_variants(builder: ModelBuilder) -> None:
    """Leave only the default set."""
    others = [
        index for index, node in enumerate(builder.nodes) if node.only_in is not None and None not in node.only_in
    ]
    empty_meshes(builder, others)
    edit_primitives(builder, lambda primitive: replace(primitive, variants={}))
    for node in builder.nodes:
        node.only_in = None
    builder.variants.clear()


def _node(model: RenderModel, node: Node, placed: Placement | None) -> NodeDraft:
    rest, index = model.rest, node.index
    return NodeDraft(
        node.name,
        node.parent.index if node.parent else None,
        rest.translations[index],
        rest.rotations[index],
        rest.scales[index],
        mesh=node.mesh.index if node.mesh else None,
        skin=node.skin.index if node.skin else None,
        weights=rest.weights[placed.weight_rows] if placed else None,
        copies=placed.copies if placed else None,
        camera=node.camera,
        light=node.light,
        emitter=node.emitter,
        role=node.role,
        only_in=node.only_in,
        level=node.level,
        visible=bool(rest.visible[index]),
        source_index=node.source_index,
        inherits_scale=model.inheritance.modes[index] if model.inheritance else "full",
        authoring=node.authoring,
        synthetic=node.synthetic,
    )


def _geometry(model: RenderModel, block: VertexBlock) -> Geometry:
    """Without the copies that building made."""
    count = block.source_count
    streams = {name: getattr(model.vertices, name)[block.rows] for name in block.streams}
    if "tangents" in streams and not np.array_equal(streams["tangents"][count:], streams["tangents"][block.copied]):
        del streams["tangents"]  # generated, with two values along a mirrored seam; building does that again
    own = {name: rows[:count] for name, rows in streams.items()}
    geometry = Geometry(
        own["positions"],
        own.get("normals"),
        own.get("tangents"),
        [own.get("uv0"), own.get("uv1")],
        own.get("colors"),
        dq_weights=own["dq_weights"][:, 0] if "dq_weights" in own else None,
        morphs=[_morph(target, count) for target in block.morphs],
        sway=block.sway and replace(block.sway, constraints=block.sway.constraints[:count]),
    )
    if block.given_weights is None:
        return geometry
    weights: Floats = own["weights"][:, : block.influences]
    # Weights that were rescaled go back as they were given, so that the rig check still finds them.
    sums = block.given_weights.sums
    rescaled = bool(np.abs(weights.sum(axis=1) - 1).max() < _ROUNDING < np.abs(sums - 1).max())
    given = weights * sums[:, None] if rescaled else weights
    return replace(geometry, joints=own["joints"][:, : block.influences], weights=given, normalize_weights=rescaled)


def _morph(target: MorphTarget, count: int) -> MorphTarget:
    own = slice(np.count_nonzero(np.asarray(target.vertices) < count))  # the copies come last
    return MorphTarget(**{name: rows[own] for name, rows in vars(target).items() if rows is not None})


def _mesh(model: RenderModel, mesh: Mesh, geometries: Sequence[Geometry]) -> MeshDraft:
    """Parts that were cut to fit the palette are joined again. An empty primitive keeps a dropped one's number."""
    primitives: list[Primitive] = []
    for number, parts in by_primitive(mesh.parts).items():
        first, indices = parts[0], model.source_indices(parts)
        whole = Primitive(geometries[first.block.index], indices, first.material, first.mode, first.variants)
        primitives += [replace(whole, indices=indices[:0])] * (number - len(primitives)) + [whole]
    return MeshDraft(mesh.name, primitives, mesh.channels)


def _skin(skin: Skin) -> SkinDraft:
    binds = skin.inverse_binds
    if any(skin.origin):  # building folds it in again
        binds = binds.copy()
        binds[:, 3] -= np.array(skin.origin) @ binds[:, :3]
    return SkinDraft(skin.name, skin.joints, binds, skin.root, skin.origin)


def _clip(model: RenderModel, clip: Clip) -> ClipDraft:
    report = model.report

    def tracks() -> list[Track | Finding]:
        """With whatever reading them for the first time finds."""
        known = report.findings
        return [*clip.tracks, *(finding for finding in report.findings if finding not in known)]

    return draft_of(clip, tracks=tracks, moved_nodes=clip.known_moved_nodes)
