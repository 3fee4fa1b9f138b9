"""Collecting uninterpreted extensions and extras for export, with each index made a `Reference`."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from viewer.formats.fields import Fields, label
from viewer.formats.gltf import extensions, materials, vrm
from viewer.formats.gltf.accessors import Accessors
from viewer.formats.gltf.animations import Unplayed
from viewer.formats.gltf.document import Document
from viewer.formats.gltf.meshes import INTERPRETED_ATTRIBUTES, INTERPRETED_OFFSETS, Meshes
from viewer.formats.gltf.scene import Shown
from viewer.formats.gltf.textures import Textures
from viewer.model import ModelError
from viewer.model.carried import (
    COPYRIGHT,
    ROOT,
    SCENE,
    Attachment,
    Carried,
    Channel,
    Elements,
    Path,
    PerMaterial,
    Reference,
)

Json = dict[str, Any]
# Where the indices are in some JSON, and the table that each points into. "*" is every item of a list or object.
Schema = Mapping[str, "Schema | str"]


def _schema(**paths: str) -> Schema:
    """From each table's paths, parted by spaces."""
    tree: Json = {}
    for table, spelt in paths.items():
        for *way, last in (path.split("/") for path in spelt.split()):
            branch = tree
            for key in way:
                branch = branch.setdefault(key, {})
            branch[last] = table
    return tree


# Besides these, the `index` of any "…Texture" is a texture's. "attributes" are accessors with a row for each vertex.
_RECORDS = {
    "scenes": _schema(nodes="nodes/*"),
    "nodes": _schema(nodes="children/*", meshes="mesh", skins="skin", cameras="camera"),
    "skins": _schema(nodes="joints/* skeleton", accessors="inverseBindMatrices"),
    "meshes": _schema(
        attributes="primitives/*/attributes/* primitives/*/targets/*/*",
        accessors="primitives/*/indices",
        materials="primitives/*/material",
    ),
    "textures": _schema(images="source", samplers="sampler"),
}
_SAMPLER = _schema(accessors="input output")
_WITHOUT_INDICES = (
    *extensions.MATERIALS,
    extensions.TEXTURE_TRANSFORM,
    extensions.VISIBILITY,
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_xmp_json_ld",  # its packets are carried whole, so keep their numbers
    "VRMC_materials_hdr_emissiveMultiplier",
    extensions.VRM_COLLIDER,
    "VRMC_springBone_limit",
)
_EXTENSIONS: dict[str, Schema] = {
    **{name: {} for name in _WITHOUT_INDICES},
    **{name: _schema(images="source") for name in (extensions.BASIS, *extensions.PICTURES)},
    extensions.LIGHTS: _schema(lights="light"),
    extensions.INSTANCING: _schema(accessors="attributes/*"),
    extensions.VARIANTS: _schema(materials="mappings/*/material", variants="mappings/*/variants/*"),
    extensions.VRM_0: _schema(
        nodes="humanoid/humanBones/*/node firstPerson/firstPersonBone secondaryAnimation/colliderGroups/*/node"
        " secondaryAnimation/boneGroups/*/center secondaryAnimation/boneGroups/*/bones/*",
        meshes="firstPerson/meshAnnotations/*/mesh blendShapeMaster/blendShapeGroups/*/binds/*/mesh",
        textures="meta/texture materialProperties/*/textureProperties/*",
    ),
    extensions.VRM_1: _schema(
        nodes="humanoid/humanBones/*/node firstPerson/meshAnnotations/*/node expressions/*/*/morphTargetBinds/*/node",
        materials="expressions/*/*/materialColorBinds/*/material expressions/*/*/textureTransformBinds/*/material",
        images="meta/thumbnailImage",
    ),
    extensions.VRM_SPRINGS: _schema(nodes="colliders/*/node springs/*/center springs/*/joints/*/node"),
    extensions.VRM_CONSTRAINT: _schema(nodes="constraint/*/source"),
    extensions.VRM_ANIMATION: _schema(nodes="humanoid/humanBones/*/node expressions/*/*/node lookAt/node"),
}
# The model has these, and an export writes them from there.
_INTERPRETED = extensions.KNOWN - set(extensions.AVATARS) | {extensions.VRM_MTOON}
# The keys of extras that it has too, by table.
_INTERPRETED_EXTRAS = {"meshes": {"targetNames"}, "nodes": {"rigscope"}, "animations": {"rigscope"}}
_QUANTIZED = ("POSITION", "NORMAL", "TANGENT", "TEXCOORD_")  # written as floats, which need no extension
_POINTER = re.compile(rf"/(?:extensions/{extensions.LIGHTS}/)?(nodes|meshes|materials|cameras|lights)/(\d{{1,9}})/(.+)")
_DEEPEST = 32  # far past any schema; extras are not looked into


class Gatherer:
    """`held` gives, by table, the builder's index for each record that the model has."""

    def __init__(
        self,
        document: Document,
        accessors: Accessors,
        meshes: Meshes,
        textures: Textures,
        held: Mapping[str, Mapping[int, int]],
    ) -> None:
        self._document, self._accessors, self._meshes, self._textures = document, accessors, meshes, textures
        self._held = {Reference(table, item): index for table, items in held.items() for item, index in items.items()}
        self._attachments: list[Attachment] = []
        self._lost: list[tuple[str, str]] = []
        self._elements: dict[tuple[int, bool, bool], Elements] = {}
        self._needs_records = False

    def gather(self, shown: Shown, unplayed: Sequence[Unplayed], *, whole_file: bool) -> Carried:
        """Without `whole_file`, the model's scene is all that is carried."""
        self._gather_root(shown.scene)
        for owner in self._held:
            self._gather_record(owner)
        for each in unplayed:
            if whole_file or not each.elsewhere:
                self._gather_channel(each)
        self._note_storage()
        unplaced = self._unplaced(shown) if whole_file else ()
        if not whole_file and (others := len(self._table("scenes")) - 1):
            self._lost.append(("scenes", f"one scene was picked, so the other {others} are left out"))
        textures = {texture: Reference("textures", item) for texture, item in self._textures.fuller.items()}
        # `_record` keeps the whole file in memory, so only a model that needs it has it.
        record = self._record if self._needs_records or unplaced or textures else Carried().record
        attachments = tuple(self._attachments)
        return Carried(attachments, self._held, record, unplaced, textures, self._lost, vrm.front(self._document))

    def _table(self, table: str) -> list[Any]:
        """Unchecked: damage in what is only carried is no reason to refuse a model."""
        holder: Any = self._document.root.values
        if extension := {"lights": extensions.LIGHTS, "variants": extensions.VARIANTS}.get(table):
            holder = _object(_object(holder.get("extensions")).get(extension))
        return _list(holder.get(table))

    def _gather_root(self, scene: int | None) -> None:
        root = self._document.root.values
        self._walk(ROOT, (), {key: root.get(key) for key in ("asset", "extras", "extensions")}, "the file")
        if isinstance(notice := _object(root["asset"]).get("copyright"), str):
            self._attachments.append(Attachment(ROOT, COPYRIGHT, notice))
        if scene is not None:
            values = self._table("scenes")[scene]
            self._walk(SCENE, (), values, f"scenes[{scene}]")
            if name := label(values.get("name"), ""):
                self._attachments.append(Attachment(SCENE, ("name",), name))

    def _gather_record(self, owner: Reference) -> None:
        values = self._table(owner.table)[owner.item]
        where = label(values.get("name"), f"{owner.table}[{owner.item}]")
        if owner.table == "materials":
            self._gather_material(owner, where)
        if owner.table == "nodes" and "extras" not in values and "extensions" not in values:
            return
        self._walk(owner, (), values, where)
        if owner.table == "nodes":
            instancing = _object(_object(values.get("extensions")).get(extensions.INSTANCING))
            for name, index in _object(instancing.get("attributes")).items():
                if name.startswith("_"):
                    path = ("extensions", extensions.INSTANCING, "attributes", name)
                    self._attach(owner, path, index, "accessors", where)
        elif owner.table == "meshes":
            for number, primitive in enumerate(self._meshes.drawn[owner.item]):
                self._gather_primitive(owner, ("primitives", number), primitive.values, where)

    def _gather_primitive(self, owner: Reference, path: Path, values: Json, where: str) -> None:
        self._walk(owner, path, values, where)
        for name, index in sorted(values["attributes"].items()):
            if not INTERPRETED_ATTRIBUTES.fullmatch(name):
                self._attach(owner, (*path, "attributes", name), index, "attributes", where)
        for number, target in enumerate(_list(values.get("targets"))):
            for name in sorted(target.keys() - INTERPRETED_OFFSETS):
                self._attach(owner, (*path, "targets", number, name), target[name], "attributes", where)

    def _gather_material(self, owner: Reference, where: str) -> None:
        """The textures that are not drawn, and the UV sets of those that are drawn with another."""
        source = self._document.table("materials")[owner.item]
        for pointer, use in materials.texture_uses(source):
            path = tuple(pointer.split("/"))
            if use.where in self._textures.left_out:
                self._attach(owner, path, use.values, {}, where)
            elif use.where in self._textures.later_uv_sets:
                self._attach(owner, (*path, "texCoord"), self._textures.later_uv_sets[use.where], {}, where)

    def _gather_channel(self, unplayed: Unplayed) -> None:
        clip, name, target, sampler, _ = unplayed
        use = _object(_object(target.get("extensions")).get(extensions.POINTER))
        pointer = str(use.get("pointer", ""))
        if found := _POINTER.fullmatch(pointer):
            owner, path = self._reference(found[1], int(found[2])), found[3]
        elif pointer.startswith(("/extensions/", "/extras/")):
            owner, path = ROOT, pointer[1:]
        elif unplayed.elsewhere:
            owner, path = self._reference("nodes", int(target["node"])), target["path"]
        else:
            self._lost.append((name, f"no longer drives {pointer or target.get('path')!r}"))
            return
        channel = Channel(owner, path, bool(pointer), self._lifted(sampler, _SAMPLER, name))
        self._attachments.append(Attachment(Reference("animations", clip), ("channels", path), channel))

    def _values(self, table: str, item: int) -> Json:
        return _object(next(iter(self._table(table)[item : item + 1]), None))

    def _note_storage(self) -> None:
        """These objects are made anew, and not one for one."""
        tables = {table: self._table(table) for table in ("accessors", "bufferViews", "buffers")}
        for key in ("channels", "samplers"):
            tables[f"animation {key}"] = [i for clip in self._table("animations") for i in _list(clip.get(key))]
        for table, items in tables.items():
            rare = [item for item in items if isinstance(item, dict) and ("extras" in item or "extensions" in item)]
            names = {name for item in rare for name in _object(item.get("extensions"))} - _INTERPRETED
            for name in sorted(names | {"extras" for item in rare if item.get("extras")}):
                self._lost.append((table, f"they are written anew, without their {name!r}"))

    def _unplaced(self, shown: Shown) -> tuple[Reference, ...]:
        for node in shown.borrowed:
            values = self._table("nodes")[node]
            parted = any(Reference("nodes", child) not in self._held for child in _list(values.get("children")))
            if parted or "mesh" in values or "camera" in values:
                message = "is another scene's, and serves this one's skin; it is parted from what else it carried"
                self._lost.append((label(values.get("name"), f"node {node}"), message))
        tables = ["scenes", "nodes", "meshes", "materials", "skins", "cameras", "lights"]
        tables = tables[shown.scene is None :]  # its scenes are empty
        every = (Reference(table, item) for table in tables for item in range(len(self._table(table))))
        return tuple(each for each in every if each not in self._held and each != ("scenes", shown.scene))

    def _walk(self, owner: Reference, path: Path, values: Json, where: str) -> None:
        """Attach the extras and the extensions of an object that the model has, and of the objects in it."""
        for key, value in values.items():
            if key == "extras":
                self._attach_extras(owner, path, value)
            elif key == "extensions":
                for name, extension in _object(value).items():
                    if name in _INTERPRETED:
                        self._walk(owner, (*path, key, name), _object(extension), where)
                    elif self._can_carry(name, where):
                        self._attach(owner, (*path, key, name), extension, _EXTENSIONS[name], where)
            elif isinstance(value, dict) and len(path) < _DEEPEST:
                self._walk(owner, (*path, key), value, where)

    def _attach_extras(self, owner: Reference, path: Path, extras: Any) -> None:
        if isinstance(extras, dict) and not path:
            ours = _INTERPRETED_EXTRAS.get(owner.table, set())
            if _object(extras.get("rigscope")).get("events"):
                ours = ours | {"events"}
            extras = {key: value for key, value in extras.items() if key not in ours}
        if extras not in (None, {}):
            self._attachments.append(Attachment(owner, (*path, "extras"), extras))

    def _attach(self, owner: Reference, path: Path, value: Any, schema: Schema | str, where: str) -> None:
        value = self._lifted(value, schema, where, str(path[-1]))
        if path == ("extensions", extensions.VRM_0) and isinstance(_object(value).get("materialProperties"), list):
            listed = enumerate(value["materialProperties"][: len(self._table("materials"))])
            items = {self._reference("materials", item): properties for item, properties in listed}
            value["materialProperties"] = PerMaterial(items, vrm.PLAIN_MATERIAL)
        if value is not None:
            self._attachments.append(Attachment(owner, path, value))

    def _can_carry(self, extension: str, where: str) -> bool:
        if extension not in _EXTENSIONS:
            self._lost.append((where, f"{extension!r} is left out: it is unknown, so its indices cannot be kept true"))
        return extension in _EXTENSIONS

    def _lifted(self, value: Any, schema: Schema | str, where: str, key: str = "", depth: int = 0) -> Any:
        """A copy of the JSON under `key`, with references for its indices and without unknown extensions."""
        if isinstance(schema, str):
            return self._leaf(schema, value, key)
        if key == "extras":
            return value
        if depth > _DEEPEST:
            self._lost.append((where, "what nests too deeply is left out"))
            return None
        if isinstance(value, list):
            return [self._lifted(item, schema.get("*", {}), where, "", depth + 1) for item in value]
        if not isinstance(value, dict):
            return value
        if key == "extensions":
            schema = _EXTENSIONS
            value = {name: item for name, item in value.items() if self._can_carry(name, where)}
        elif key.endswith("Texture"):
            schema = {"index": "textures", **schema}
        return {
            name: self._lifted(item, schema.get(name, schema.get("*", {})), where, name, depth + 1)
            for name, item in value.items()
            if item is not None
        }

    def _leaf(self, table: str, index: Any, key: str) -> Any:
        if type(index) not in (int, float) or index < 0 or index % 1:  # VRM 0.x writes -1 for none
            return index
        if table not in ("accessors", "attributes"):
            return self._reference(table, int(index))
        index, per_vertex = int(index), table == "attributes"
        floats = per_vertex and key.startswith(_QUANTIZED)
        if (index, per_vertex, floats) not in self._elements:
            normalized = not floats and self._values("accessors", index).get("normalized") is True
            read = partial(self._accessors.elements, index, floats=floats)
            self._elements[index, per_vertex, floats] = Elements(read, normalized, per_vertex)
        return self._elements[index, per_vertex, floats]

    def _reference(self, table: str, item: int) -> Reference:
        self._needs_records |= Reference(table, item) not in self._held
        return Reference(table, item)

    def _record(self, reference: Reference) -> Json:
        table, item = reference
        where = f"{table}[{item}]"
        values = next(iter(self._table(table)[item : item + 1]), None)
        if not isinstance(values, dict):
            raise ModelError(f"the file has no {where}")
        if table == "images":
            said = {key: values.get(key) for key in ("extras", "extensions")}
            return {**self._lifted(said, {}, where), "image": self._textures.image(item, where)}
        if table == "meshes":
            values = {**values, "primitives": self._meshes.unpacked(Fields(values, where))}
        record: Json = self._lifted(values, _RECORDS.get(table, {}), where)
        return record


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
