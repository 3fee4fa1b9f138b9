"""Tying meshes and skins to the nodes that place them."""

from collections.abc import Mapping, Sequence
from typing import get_args

import numpy as np

from viewer.maths import Floats
from viewer.maths.arrays import frozen
from viewer.model.authoring import Authoring, RotationOrder
from viewer.model.drafts import MeshDraft, NodeDraft
from viewer.model.errors import ModelError
from viewer.model.meshes import Mesh
from viewer.model.report import Report
from viewer.model.scene_graph import DetailLevel, Node, Placement, RestPose, Skin
from viewer.model.validation.arrays import LARGEST, MalformedError, floats, is_index, sound
from viewer.model.validation.nodes import Tree


def with_loose_meshes(nodes: Sequence[NodeDraft], meshes: Sequence[MeshDraft], root: int) -> list[NodeDraft]:
    """The nodes, and a child of the root for each mesh that none of them places."""
    if not nodes:
        return []
    if not is_index(root, len(nodes)):
        raise ModelError(f"the root is node {root!r}, but there are {len(nodes)} nodes")
    placed = {node.mesh for node in nodes}
    loose = [index for index in range(len(meshes)) if index not in placed]
    return [*nodes, *(NodeDraft(meshes[mesh].name, root, mesh=mesh) for mesh in loose)]


def check_levels(levels: Sequence[DetailLevel], report: Report) -> list[DetailLevel]:
    """The levels, none of which starts nearer than the one before it."""
    checked, nearest = [], 0.0
    for level in levels:
        if nearest <= level.distance < LARGEST:
            nearest = float(level.distance)
        else:
            message = f"its distance {level.distance} is out of order or not finite; {nearest:g} is used"
            report.add("level-repaired", level.name, message)
        checked.append(DetailLevel(level.name, nearest, bool(level.casts_shadow)))
    return checked


def joint_counts(drafts: Sequence[NodeDraft], skins: Mapping[int, Skin]) -> dict[int, int]:
    """By mesh, the number of joints in the largest skin it is placed under."""
    counts: dict[int, int] = {}
    for draft in drafts:
        if draft.mesh is not None and draft.skin is not None and draft.skin in skins:
            counts[draft.mesh] = max(counts.get(draft.mesh, 0), len(skins[draft.skin].joints))
    return counts


def place_meshes(
    tree: Tree, meshes: Sequence[Mesh], skins: Mapping[int, Skin], counts: Mapping[str, int], report: Report
) -> tuple[list[Node], list[Placement], RestPose]:
    """`counts` says how many there are of each other kind of thing that a node can carry."""
    counts = {"mesh": len(meshes), **counts}
    parents = tree.hierarchy.parents.tolist()
    children: list[list[int]] = [[] for _ in parents]
    for index, parent in enumerate(parents):
        if parent >= 0:
            children[parent].append(index)

    nodes: list[Node] = []
    placements: list[Placement] = []
    weights: list[float] = []
    for index, (draft, synthetic) in enumerate(zip(tree.drafts, tree.synthetic, strict=True)):
        mesh_index, camera, light, emitter = (
            None if synthetic else _reference(draft, kind, counts[kind], report)
            for kind in ("mesh", "camera", "light", "emitter")
        )
        mesh = None if mesh_index is None else meshes[mesh_index]
        skin = _skin(draft, mesh, skins, report) if mesh else None
        if mesh:
            placements.append(Placement(index, mesh, skin, len(weights), _copies(draft, skin, report)))
            report.count("deformer_count", int(draft.visible and any(block.sway for block in mesh.blocks)))
            weights.extend(_weights(draft, mesh, report))
        name, source = (f"{draft.name} (shear)", None) if synthetic else (draft.name, draft.source_index)
        only_in = None if draft.only_in is None else frozenset(draft.only_in)
        parent = nodes[parents[index]] if parents[index] >= 0 else None
        nodes.append(
            Node(
                name,
                index,
                parent,
                source,
                mesh,
                skin,
                camera,
                light,
                emitter,
                draft.role,
                only_in,
                draft.level,
                tuple(children[index]),
                synthetic or draft.synthetic,
                None if synthetic else _authoring(draft),
            )
        )

    visible = frozen(np.array([draft.visible for draft in tree.drafts], bool))
    rest = RestPose(tree.translations, tree.rotations, tree.scales, visible, frozen(np.array(weights, float)))
    return nodes, placements, rest


def _reference(draft: NodeDraft, kind: str, count: int, report: Report) -> int | None:
    index = getattr(draft, kind)
    if index is None:
        return None
    if is_index(index, count):
        return int(index)
    report.add(f"{kind}-missing", draft.name, f"it places {kind} {index!r}, but there are {count}")
    return None


def _authoring(draft: NodeDraft) -> Authoring | None:
    """Dropped if damaged. It is only for display, and the transform made from the same numbers is reported."""
    if draft.authoring is None:
        return None
    order, *vectors = vars(draft.authoring).values()
    usable = order in get_args(RotationOrder) and all(abs(number) < LARGEST for vector in vectors for number in vector)
    return draft.authoring if usable else None


def _copies(draft: NodeDraft, skin: Skin | None, report: Report) -> "Floats | None":
    if draft.copies is None:
        return None
    try:
        copies = floats(draft.copies, (None, 4, 4), "copies", np.float64)
        if skin:
            raise MalformedError("a skinned mesh follows its joints alone")
        if not len(copies) or not sound(copies):
            raise MalformedError("the matrices of its copies are missing or not finite")
    except MalformedError as error:
        report.add("copies-dropped", draft.name, f"{error}; it is drawn once")
        return None
    copies[:, :, 3] = (0, 0, 0, 1)
    return frozen(copies)


def _skin(draft: NodeDraft, mesh: Mesh, skins: Mapping[int, Skin], report: Report) -> Skin | None:
    if draft.skin is None:
        return None
    skin = skins.get(draft.skin)
    weighted = [part for part in mesh.parts if len(part.joints)]
    if skin is None or any(part.joints[-1] >= len(skin.joints) for part in weighted):
        reason = "is unusable" if skin is None else "has fewer joints than the mesh uses"
        report.add("skin-skipped", draft.name, f"skin {draft.skin!r} {reason}; the mesh is drawn rigid")
        report.count("skipped_skin_mesh_count")
        return None
    if draft.visible:
        report.count("skinned_primitive_count", len({part.primitive for part in weighted}))
    return skin


def _weights(draft: NodeDraft, mesh: Mesh, report: Report) -> "Floats | list[float]":
    if draft.weights is not None:
        try:
            weights = floats(draft.weights, (len(mesh.channels),), "morph weights", np.float64)
            if not sound(weights):
                raise MalformedError("its morph weights are not finite")
        except MalformedError as error:
            report.add("morph-weights-ignored", draft.name, f"{error}; the mesh's own are used")
        else:
            return weights
    return [channel.weight for channel in mesh.channels]
