"""The VRM extensions of a skinned glTF model."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from viewer.formats.fields import Fields
from viewer.formats.gltf import extensions
from viewer.formats.gltf.document import Document
from viewer.model import ModelError
from viewer.model.scene_graph import Axis

# What VRM 0.x lists for a material that is drawn as glTF says.
PLAIN_MATERIAL = {
    "shader": "VRM_USE_GLTFSHADER",
    "renderQueue": -1,
    **{key: {} for key in ("floatProperties", "vectorProperties", "textureProperties", "keywordMap", "tagMap")},
}


def front(document: Document) -> Axis:
    """VRM 0.x avatars face away from where glTF's, and VRM 1.0's, do."""
    used = document.root.child("extensions")
    return "-z" if extensions.VRM_0 in used and extensions.VRM_1 not in used else "+z"


def humanoid(document: Document, nodes: Mapping[int, int]) -> dict[str, int]:
    """The file's table by VRM 1.0's names. `nodes` has the builder's index for each of the file's."""
    table: dict[str, int] = {}
    with suppress(ModelError):  # without a table, the skeleton's shape decides
        for extension in (extensions.VRM_1, extensions.VRM_ANIMATION):
            bones = document.extension(extension).child("humanoid").child("humanBones")
            table = table or {name: bones.child(name).integer("node", -1) for name in bones.present()}
        if not table:
            for bone in document.extension(extensions.VRM_0).child("humanoid").children("humanBones"):
                name = bone.text("bone", "").replace("ThumbProximal", "ThumbMetacarpal")
                table[name.replace("ThumbIntermediate", "ThumbProximal")] = bone.integer("node", -1)
    return {name: nodes[node] for name, node in table.items() if node in nodes}


def ignores_vertex_colors(document: Document, index: int) -> bool:
    """Whether a material's shader does: MToon by its specification, and the unlit ones of VRM 0.x."""
    with suppress(ModelError):  # damage here leaves a plain glTF material
        if document.table("materials")[index].extension(extensions.VRM_MTOON):
            return True
        listed = document.extension(extensions.VRM_0).raw("materialProperties")
        entry = listed[index] if isinstance(listed, list) and index < len(listed) else None
        return isinstance(entry, dict) and str(entry.get("shader")).startswith(("VRM/MToon", "VRM/Unlit"))
    return False


def morph_names(document: Document) -> dict[tuple[int, int], str]:
    """By mesh and target, the expression that drives that target and no other of the mesh."""
    names: dict[tuple[int, int], str] = {}
    with suppress(ModelError):  # poor names are no reason to refuse a model
        for name, binds in _expressions(document):
            for mesh, target in binds:
                if sum(other == mesh for other, _ in binds) == 1:
                    names.setdefault((mesh, target), name)
    return names


def named_expressions(block: Fields) -> Iterator[Fields]:
    """Of VRM 1.0 or a VRM animation: presets, then custom ones, each with its key as its name."""
    expressions = block.child("expressions")
    for kind in (expressions.child("preset"), expressions.child("custom")):
        for name in kind.present():
            yield Fields({**kind.child(name).values, "name": name}, kind.child(name).where)


def _expressions(document: Document) -> Iterator[tuple[str, list[tuple[int, int]]]]:
    for group in document.extension(extensions.VRM_0).child("blendShapeMaster").children("blendShapeGroups"):
        yield group.name(""), [(bind.integer("mesh"), bind.integer("index")) for bind in group.children("binds")]
    for expression in named_expressions(document.extension(extensions.VRM_1)):
        binds = expression.children("morphTargetBinds")
        yield (
            expression.name(""),
            [(document.follow(b, "node", "nodes").integer("mesh"), b.integer("index")) for b in binds],
        )
