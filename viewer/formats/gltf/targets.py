"""Animation channel targets: a node's property, or whatever a JSON pointer names."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from viewer.formats.fields import Fields
from viewer.formats.gltf import extensions, materials, visibility
from viewer.formats.gltf.document import Document, Table
from viewer.model import ModelError, Track
from viewer.model.clips import Owner


class Property(NamedTuple):
    name: str  # the model's
    kind: str  # the accessor type of its values
    first_channel: int = 0


class Driven(NamedTuple):
    owner: Owner
    item: int  # the builder's index
    property: Property


_KINDS = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4"}
_NODE = {
    "translation": Property("translation", "VEC3"),
    "rotation": Property("rotation", "VEC4"),
    "scale": Property("scale", "VEC3"),
    "weights": Property("weights", "SCALAR"),
    f"extensions/{extensions.VISIBILITY}/visible": Property("visible", "SCALAR"),
}
_CAMERA = {"perspective/yfov": Property("fov", "SCALAR"), "orthographic/ymag": Property("half_height", "SCALAR")}
_LIGHT = {
    "color": Property("color", "VEC3"),
    "intensity": Property("intensity", "SCALAR"),
    "range": Property("range", "SCALAR"),
    "spot/innerConeAngle": Property("inner_cone", "SCALAR"),
    "spot/outerConeAngle": Property("outer_cone", "SCALAR"),
}
_TRANSFORM = {"offset": "VEC2", "rotation": "SCALAR", "scale": "VEC2"}

# No meshes: Khronos has withdrawn the pointers to their weights from the Object Model.
_LISTS: dict[str, tuple[Table, Owner]] = {
    "nodes": ("nodes", "node"),
    "materials": ("materials", "material"),
    "cameras": ("cameras", "camera"),
    f"extensions/{extensions.LIGHTS}/lights": ("lights", "light"),
}
_POINTER = re.compile(rf"/({'|'.join(_LISTS)})/([0-9]{{1,15}})/(.+)")
_ONE_WEIGHT = re.compile(r"weights/([0-9]{1,9})")


def describe(target: Fields) -> str:
    pointer = target.extension(extensions.POINTER)
    return pointer.text("pointer") if pointer else target.text("path")


class Targets:
    """`added` gives, for each kind of owner, the builder's index for every one that the scene uses."""

    def __init__(self, document: Document, added: Mapping[Owner, Mapping[int, int]]) -> None:
        self._document = document
        self._added = added

    def resolve(self, target: Fields) -> list[Driven] | None:
        """None if the model has no such property, and nothing if its owner is outside the scene."""
        path = target.text("path")
        if "node" in target and path in _NODE:
            return self._driven("node", self._document.index(target, "node", "nodes"), [_NODE[path]])
        found = _POINTER.fullmatch(describe(target))
        if not found:
            return None
        (table, owner), index = _LISTS[found[1]], int(found[2])
        sources = self._document.table(table)
        if index >= len(sources):
            raise target.error(f"points at {table}[{index}], but the file has {len(sources)}")
        properties = _properties(table, sources[index], found[3])
        if not properties:
            return None
        return self._driven(owner, index, properties)

    def with_inherited(self, tracks: Sequence[Track | ModelError]) -> list[Track | ModelError]:
        """A clip's tracks, and those that they imply for the nodes below."""
        return visibility.inherited(self._document, self._added["node"], tracks)

    def _driven(self, owner: Owner, index: int, properties: list[Property]) -> list[Driven]:
        added = self._added[owner]
        return [Driven(owner, added[index], each) for each in properties if index in added]


def _properties(table: Table, source: Fields, path: str) -> list[Property]:
    if table == "materials":
        return _material_properties(source, path)
    if table == "nodes" and (weight := _ONE_WEIGHT.fullmatch(path)):
        return [Property("weights", "SCALAR", int(weight[1]))]
    known = {"nodes": _NODE, "cameras": _CAMERA, "lights": _LIGHT}[table]
    return [known[path]] if path in known else []


def _material_properties(material: Fields, path: str) -> list[Property]:
    factors, slots = materials.layout(material)
    if path in factors:
        name, default = factors[path]
        return [Property(name, _KINDS[len(default) if isinstance(default, tuple) else 1])]
    texture, _, field = path.partition(f"/extensions/{extensions.TEXTURE_TRANSFORM}/")
    if texture not in slots or field not in _TRANSFORM:
        return []
    # Roughness that was worked out from a glossiness texture has to move with it.
    derived = ["metallic_roughness"] if texture.endswith("specularGlossinessTexture") else []
    return [Property(f"{slot}.{field}", _TRANSFORM[field]) for slot in (slots[texture], *derived)]
