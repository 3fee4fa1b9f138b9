"""Writing what a model carries from its file, once all that it may refer to has its place."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from viewer.export.document import VERTICES, Document, Json
from viewer.export.meshes import VARIANTS
from viewer.export.nodes import Nodes
from viewer.export.optics import LIGHTS
from viewer.model import ModelError, RenderModel
from viewer.model.carried import ROOT, SCENE, UNUSED_COLORS, Attachment, Channel, Elements, Path, PerMaterial, Reference

_IN_EXTENSIONS = {"lights": LIGHTS, "variants": VARIANTS}
_RENUMBERED = ("skins", "animations")
_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"  # written as metallic-roughness
_ESSENTIAL = {"index", "node", "mesh", "material", "source", "light", "POSITION", "attributes", "input", "output"}
_LATER_SET = re.compile(r"(TEXCOORD|COLOR)_([1-9]\d{0,8})")


class _AbsentError(Exception):
    """What a value refers to is not in the export, and the report says so."""


class Carrier:
    """`clips` gives the written animation of each of the model's clips."""

    def __init__(self, document: Document, model: RenderModel, scene: Nodes, clips: Mapping[int, int]) -> None:
        self._document, self._model, self._scene, self._clips = document, model, scene, clips
        self._carried = model.carried
        self._indices: dict[Reference | Elements, int | None] = {}
        self._waiting: list[tuple[Reference, Json, Json]] = []  # records with an index, and as yet no content
        self._per_material: list[tuple[list[Any], dict[int, Any], Json]] = []

    def write(self) -> None:
        attachments = self._carried.attachments
        for reference in self._carried.unplaced:
            self._index(reference)
        self._write_waiting()
        # A channel may drive what another attachment brings.
        for attachment in sorted(attachments, key=lambda each: isinstance(each.value, Channel)):
            try:
                self._attach(attachment)
            except _AbsentError:
                continue
            finally:
                self._write_waiting()
        names = [material.get("name", "") for material in self._document.json.get("materials", ())]
        for written, items, filler in self._per_material:
            written += [items.get(index) or {"name": name, **filler} for index, name in enumerate(names)]
        self._root_other_scenes()
        for where, message in self._carried.lost:
            self._lose(where, message)

    def _lose(self, where: str, message: str) -> None:
        self._document.report.add("export-data-lost", where, message)

    def _table(self, table: str) -> list[Json]:
        document = self._document
        holder = document.extension(document.json, _IN_EXTENSIONS[table]) if table in _IN_EXTENSIONS else document.json
        items: list[Json] = holder.setdefault(table, [])
        return items

    def _attach(self, attachment: Attachment) -> None:
        owner, path, value = attachment
        if owner not in (ROOT, SCENE) and owner not in self._carried.held:
            return  # loading left it out, and said so
        where = "the file" if owner == ROOT else f"{owner.table}[{max(owner.item, 0)}]"
        if isinstance(value, Channel):
            self._add_channel(self._table("animations")[self._clips[self._carried.held[owner]]], value)
            return
        for written, rest in self._owners(owner, path):
            where, key = written.get("name", where), str(rest[-1])
            holder = self._holder(written, rest[:-1], make=owner.table == "materials")
            if holder is None or not self._fits(written, rest, value):
                self._lose(where, f"{'/'.join(map(str, path))} has no place in the export")
            elif key != "extras":
                resolved = self._resolved(value, where, key)
                if rest[-2:-1] == ("extensions",):
                    self._document.use(key)
                holder[key] = resolved
            elif key in holder and not isinstance(value, dict):
                self._lose(where, "its extras are not an object, so give way to those of the export")
            elif self._document.can_hold(value, where, key):
                holder[key] = value | holder.get(key, {}) if isinstance(value, dict) else value

    def _owners(self, owner: Reference, path: Path) -> Iterator[tuple[Json, Path]]:
        """The written objects that stand for `owner`, each with the rest of the path."""
        if owner == ROOT:
            yield self._document.json, path
        elif owner == SCENE:
            yield self._table("scenes")[0], path
        elif owner.table == "meshes":
            mesh, meshes = self._carried.held[owner], self._scene.meshes
            if path[0] == "primitives":
                yield from ((primitive, path[2:]) for primitive in meshes.primitives[mesh, int(path[1])])
            else:
                yield from ((self._table("meshes")[index], path) for index in meshes.written[mesh])
        elif owner.table == "nodes" and "attributes" in path:  # of the copies of its mesh
            yield from ((self._table("nodes")[node], path) for node in self._scene.wearers[self._carried.held[owner]])
        elif (index := self._index(owner)) is not None:
            yield self._table(owner.table)[index], path

    def _holder(self, written: Any, way: Path, *, make: bool = False) -> Any:
        """The object at the end of `way`, or None. `make` adds those of a material that mean nothing while empty."""
        for step, key in enumerate(map(str, way), 1):
            if isinstance(written, list):
                written = written[int(key)] if key.isdecimal() and int(key) < len(written) else None
            elif not isinstance(written, dict):
                return None
            elif (key == "extensions" and (make or step == len(way))) or (make and key == "pbrMetallicRoughness"):
                written = written.setdefault(key, {})
            elif make and key.startswith("KHR_materials_") and key != _GLOSSINESS:
                self._document.use(key)
                written = written.setdefault(key, {})
            else:
                written = written.get(key)
        return written if isinstance(written, dict | list) else None

    def _fits(self, primitive: Json, path: Path, value: Any) -> bool:
        """Whether a primitive can take an attribute: glTF wants a row for each vertex, and no gap in the sets."""
        if not (isinstance(value, Elements) and value.per_vertex):
            return path[0] not in ("attributes", "targets") or path[-1] == "extras"
        attributes, name = primitive["attributes"], str(path[-1])
        later = _LATER_SET.fullmatch(name)
        needed = name if path[0] == "targets" else f"{later[1]}_{int(later[2]) - 1}" if later else "POSITION"
        if name == "COLOR_1" and path[0] == "attributes" and UNUSED_COLORS in attributes and needed not in attributes:
            count = self._table("accessors")[attributes["POSITION"]]["count"]
            attributes[needed] = self._document.accessor(np.ones((count, 3), np.float32), VERTICES)  # fills the gap
        if needed not in attributes or (index := self._index(value)) is None:
            return False
        accessors = self._table("accessors")
        return bool(accessors[index]["count"] == accessors[attributes["POSITION"]]["count"])

    def _add_channel(self, animation: Json, channel: Channel) -> None:
        name, table = animation["name"], channel.owner.table
        written, prefix = self._document.json, ""
        if channel.owner != ROOT:
            index = self._resolved(channel.owner, name)
            self._write_waiting()
            written = self._table(table)[index]
            prefix = f"/extensions/{LIGHTS}/lights/{index}" if table == "lights" else f"/{table}/{index}"
        if not channel.pointer:
            target: Json = {"node": index, "path": channel.path}
        elif self._holder(written, tuple(channel.path.split("/")[:-1])) is None:
            self._lose(name, f"no longer drives {channel.path}")
            return
        else:
            target = {"path": "pointer"}
        animation["samplers"].append(self._resolved(channel.sampler, name))
        if channel.pointer:
            self._document.extension(target, "KHR_animation_pointer")["pointer"] = f"{prefix}/{channel.path}"
        animation["channels"].append({"sampler": len(animation["samplers"]) - 1, "target": target})

    def _resolved(self, value: Any, where: str, key: str = "") -> Any:
        """Plain JSON, with the export's indices. An object goes if it means nothing without what is absent."""
        if isinstance(value, Reference | Elements):
            if (index := self._index(value)) is None:
                raise _AbsentError
            return index
        if isinstance(value, PerMaterial):
            items = dict(self._present(value.items, where))
            placed = {index: item for owner, item in items.items() if (index := self._index(owner)) is not None}
            written: list[Any] = []  # filled last, when no more materials can come
            self._per_material.append((written, placed, value.filler))
            return written
        if key == "extras" or not isinstance(value, dict | list):
            if not self._document.can_hold(value, where, key):
                raise _AbsentError
            return value
        if isinstance(value, list):
            return [item for _, item in self._present(dict(enumerate(value)), where)]
        resolved = dict(self._present(value, where))
        if _ESSENTIAL & (value.keys() - resolved.keys()):
            raise _AbsentError
        for name in resolved if key == "extensions" else ():
            self._document.use(name)
        return resolved

    def _present(self, items: Mapping[Any, Any], where: str) -> Iterator[tuple[Any, Any]]:
        for key, item in items.items():
            try:
                yield key, self._resolved(item, where, str(key))
            except _AbsentError:
                continue

    def _index(self, item: Reference | Elements) -> int | None:
        """Where it is in the export, written if need be. None, and a finding, if it cannot be."""
        if item not in self._indices:
            try:
                self._indices[item] = self._accessor(item) if isinstance(item, Elements) else self._place(item)
            except ModelError as error:
                self._lose(error.where or "the file", f"left out: {error.message}")
                self._indices[item] = None
        return self._indices[item]

    def _accessor(self, elements: Elements) -> int:
        rows = elements.read()
        if not len(rows) or not np.isfinite(rows).all():
            raise ModelError("an accessor is empty, or its numbers are not finite")
        target = VERTICES if elements.per_vertex else None
        return self._document.accessor(rows, target, bounded=True, normalized=elements.normalized)

    def _place(self, reference: Reference) -> int | None:
        scene, table = self._scene, reference.table
        if (held := self._carried.held.get(reference)) is not None:
            if table == "materials":
                return scene.materials.index(held)
            if table == "meshes":
                return scene.meshes.whole(self._model.meshes[held])
            return {"skins": scene.skins, "animations": self._clips}[table][held] if table in _RENUMBERED else held
        if table == "textures":
            return scene.materials.textures.carried(reference)
        if table == "images":
            return scene.materials.textures.carried_image(reference)
        # Its content waits, since nodes may refer to each other in rings, and in chains of any length.
        written: Json = {}
        self._waiting.append((reference, self._carried.record(reference), written))
        self._table(table).append(written)
        return len(self._table(table)) - 1

    def _write_waiting(self) -> None:
        while self._waiting:
            reference, record, written = self._waiting.pop()
            written |= self._present(record, f"{reference.table}[{reference.item}]")

    def _root_other_scenes(self) -> None:
        """A scene lists only nodes without a parent, and the export may have given one to a node that scenes share."""
        scenes, nodes = self._table("scenes")[1:], self._table("nodes")
        parents = {
            child: index for index, node in enumerate(nodes if scenes else ()) for child in node.get("children", ())
        }
        for scene in scenes:
            roots = []
            for node in scene.pop("nodes", ()):
                above = [node]
                while above[-1] in parents and len(above) <= len(nodes):
                    above.append(parents[above[-1]])
                if any(len(nodes[parent]["children"]) > 1 for parent in above[1:]):
                    self._lose(
                        scene.get("name", "a scene"), "now also shows the nodes that share a parent with its own"
                    )
                roots.append(above[-1])
            scene |= {"nodes": list(dict.fromkeys(roots))} if roots else {}
