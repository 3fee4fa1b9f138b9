"""One scene's nodes and skins."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from viewer.formats.fields import Fields
from viewer.formats.gltf import extensions, notes
from viewer.formats.gltf.accessors import Accessors
from viewer.formats.gltf.document import Document
from viewer.formats.gltf.meshes import Meshes
from viewer.formats.gltf.optics import Optics
from viewer.formats.gltf.visibility import hides
from viewer.maths import Floats, quaternions, transforms
from viewer.model import ModelBuilder, ModelError, Report, limits

_IDENTITY = tuple(np.eye(4).ravel().tolist())
_INSTANCE_DEFAULTS = {"TRANSLATION": (0.0, 0.0, 0.0), "ROTATION": (0.0, 0.0, 0.0, 1.0), "SCALE": (1.0, 1.0, 1.0)}


class Shown(NamedTuple):
    """What of the file the builder was given."""

    scene: int | None  # None if the file's scenes hold nothing
    nodes: dict[int, int]  # the builder's index for each
    skins: dict[int, int]
    borrowed: list[int]  # the nodes from outside the scene that its skins need


def scene_names(document: Document) -> list[str]:
    names = [scene.name(f"scene {index}") for index, scene in enumerate(document.table("scenes"))]
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} ({index})" for index, name in enumerate(names)]


def add_scene(
    document: Document, scene: int | None, accessors: Accessors, meshes: Meshes, optics: Optics, builder: ModelBuilder
) -> Shown:
    """Add a scene, or the default one, with all it uses."""
    sources = document.table("nodes")
    limits.check("nodes", len(sources), "nodes")
    if not sources:
        _place_every_mesh(document, meshes, builder)
        return Shown(None, {}, {}, [])
    children = [document.indices(node, "children", "nodes") for node in sources]
    parents = _parents(document, children, builder.report)
    scenes = [document.indices(source, "nodes", "nodes") for source in document.table("scenes")]
    scene = _default_scene(document, scenes, builder.report) if scene is None else scene
    shown = _reachable(range(len(sources)) if scene is None else scenes[scene], children)
    hidden = _reachable((node for node in shown if hides(sources[node])), children)
    mesh_of = _references(document, shown, "mesh")
    skin_of = _references(document, mesh_of, "skin")
    joints = _skin_joints(document, set(skin_of.values()), shown)

    # A skeleton may lie outside the scene that it deforms.
    needed = shown.union(*joints.values())
    kept = _reachable(needed, [[parents[node]] if node in parents else [] for node in range(len(sources))])
    nodes = {source: index for index, source in enumerate(sorted(kept))}
    meshes.add(sorted(set(mesh_of.values())))
    added_skins = {skin: _add_skin(document, skin, joints[skin], nodes, accessors, builder) for skin in joints}
    for index in nodes:
        source = sources[index]
        matrix = source.numbers("matrix", _IDENTITY)
        builder.add_node(
            source.name(f"node {index}"),
            nodes[parents[index]] if index in parents else None,
            translation=source.numbers("translation", (0.0, 0.0, 0.0)),
            rotation=source.numbers("rotation", (0.0, 0.0, 0.0, 1.0)),
            scale=source.numbers("scale", (1.0, 1.0, 1.0)),
            matrix=None if matrix == _IDENTITY else np.reshape(matrix, (4, 4)),
            mesh=meshes.added[mesh_of[index]] if index in mesh_of else None,
            skin=added_skins[skin_of[index]] if index in skin_of else None,
            weights=source.numbers("weights") or None,
            copies=_copies(source, accessors, builder.report) if index in mesh_of else None,
            camera=optics.camera(source) if index in shown else None,
            light=optics.light(source) if index in shown else None,
            visible=index not in hidden,
            source_index=index,
            synthetic=notes.is_synthetic(source),
        )
    return Shown(scene, nodes, added_skins, sorted(kept - shown))


def _place_every_mesh(document: Document, meshes: Meshes, builder: ModelBuilder) -> None:
    """A file with no nodes is a library of meshes, and they are what there is to see."""
    sources = document.table("meshes")
    meshes.add(list(range(len(sources))))
    for index, mesh in meshes.added.items():
        builder.add_node(sources[index].name(f"mesh {index}"), mesh=mesh)


def _parents(document: Document, children: list[list[int]], report: Report) -> dict[int, int]:
    parents: dict[int, int] = {}
    for parent, its_children in enumerate(children):
        for child in its_children:
            if parents.setdefault(child, parent) != parent:
                message = f"is a child of nodes {parents[child]} and {parent}; it stays with the first"
                report.add("node-shared", document.table("nodes")[child].name(f"node {child}"), message)
    return parents


def _default_scene(document: Document, scenes: list[list[int]], report: Report) -> int | None:
    """None if the file's scenes hold nothing: then every node is shown."""
    if not any(scenes):
        return None
    scene = document.index(document.root, "scene", "scenes") if "scene" in document.root else 0
    if not scenes[scene]:
        scene = next(index for index, roots in enumerate(scenes) if roots)
    if len(scenes) > 1:
        message = f"shown as one of {len(scenes)} scenes; pick another with --entry"
        report.add("other-scenes", scene_names(document)[scene], message)
    return scene


def _reachable(starts: Iterable[int], links: list[list[int]]) -> set[int]:
    reached: set[int] = set()
    pending = list(starts)
    while pending:
        node = pending.pop()
        if node not in reached:
            reached.add(node)
            pending += links[node]
    return reached


def _references(document: Document, nodes: Iterable[int], key: str) -> dict[int, int]:
    """The mesh, or the skin, of each of `nodes` that has one."""
    sources = document.table("nodes")
    return {
        node: document.index(sources[node], key, "meshes" if key == "mesh" else "skins")
        for node in nodes
        if key in sources[node]
    }


def _skin_joints(document: Document, used: set[int], shown: set[int]) -> dict[int, list[int]]:
    """The joints of the skins in use, and of those that only mark out a skeleton in the scene."""
    every = enumerate(document.indices(skin, "joints", "nodes") for skin in document.table("skins"))
    return {skin: joints for skin, joints in every if skin in used or (joints and shown.issuperset(joints))}


def _add_skin(
    document: Document,
    index: int,
    joints: list[int],
    nodes: dict[int, int],
    accessors: Accessors,
    builder: ModelBuilder,
) -> int:
    source = document.table("skins")[index]
    if "inverseBindMatrices" in source:
        # Column-major matrices for column vectors are, in memory, row-major ones for row vectors.
        binds = accessors.floats(source, "inverseBindMatrices", "MAT4", limit="nodes")
        binds = binds[: len(joints)].reshape(-1, 4, 4)
    else:
        binds = np.tile(np.eye(4), (len(joints), 1, 1))
    root = nodes.get(source.integer("skeleton")) if "skeleton" in source else None
    return builder.add_skin(source.name(f"skin {index}"), [nodes[joint] for joint in joints], binds, root=root)


def _copies(node: Fields, accessors: Accessors, report: Report) -> "Floats | None":
    """The matrices of a node's GPU instances."""
    instancing = node.extension(extensions.INSTANCING)
    if instancing is None:
        return None
    try:
        return _instance_matrices(instancing.child("attributes"), accessors, report)
    except ModelError as error:
        report.add("copies-dropped", node.name(node.where), f"it is drawn once: {error}")
        return None


def _instance_matrices(attributes: Fields, accessors: Accessors, report: Report) -> "Floats | None":
    given = {}
    for key in attributes.present():
        if key in _INSTANCE_DEFAULTS:
            kind = f"VEC{len(_INSTANCE_DEFAULTS[key])}"
            given[key] = accessors.floats(attributes, key, kind, limit="nodes", fractions=key == "ROTATION")
        else:
            report.add("attribute-ignored", attributes.where, f"the custom attribute {key!r} is not drawn")
    counts = {len(values) for values in given.values()}
    if not counts:
        return None
    if len(counts) > 1:
        raise attributes.error("the instances' attributes differ in length")
    count = counts.pop()
    translations, rotations, scales = (
        np.broadcast_to(given.get(key, default), (count, len(default))).astype(np.float64)
        for key, default in _INSTANCE_DEFAULTS.items()
    )
    return transforms.compose(translations, quaternions.normalize(rotations), scales)
