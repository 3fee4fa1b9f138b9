"""Meshes, their primitives and their morph targets."""

from collections.abc import Callable
from itertools import count, takewhile

import numpy as np

from viewer.formats.gltf.accessors import Accessors
from viewer.formats.gltf.document import Document
from viewer.formats.gltf.fields import Fields, label
from viewer.formats.gltf.materials import Materials
from viewer.maths import Floats, Ints, topology
from viewer.model import Geometry, ModelBuilder, MorphChannel, MorphTarget, Primitive
from viewer.model.geometry import Mode

# How each mode is drawn, and what turns its indices into a plain list.
_MODES: dict[int, tuple[Mode, Callable[[Ints], Ints] | None]] = {
    0: ("points", None),
    1: ("lines", None),
    2: ("lines", topology.line_loop),
    3: ("lines", topology.line_strip),
    4: ("triangles", None),
    5: ("triangles", topology.triangle_strip),
    6: ("triangles", topology.triangle_fan),
}


class Meshes:
    def __init__(self, document: Document, accessors: Accessors, materials: Materials, builder: ModelBuilder) -> None:
        self._document = document
        self._accessors = accessors
        self._materials = materials
        self._builder = builder
        self._geometries: dict[object, Geometry] = {}

    def add(self, indices: list[int]) -> dict[int, int]:
        """Add these meshes and their materials. Returns the builder's index for each."""
        meshes = {index: self._document.table("meshes")[index] for index in indices}
        primitives = {index: self._drawable(mesh) for index, mesh in meshes.items()}
        materials = self._materials.add(
            sorted({self._material(source) for sources in primitives.values() for source in sources} - {-1})
        )
        added = {}
        for index, mesh in meshes.items():
            parts = [self._primitive(source, materials) for source in primitives[index]]
            targets = max((len(part.geometry.morphs) for part in parts), default=0)
            added[index] = self._builder.add_mesh(mesh.name(f"mesh {index}"), parts, _channels(mesh, targets))
        return added

    def _drawable(self, mesh: Fields) -> list[Fields]:
        drawable = []
        for source in mesh.children("primitives"):
            if "POSITION" in source.child("attributes"):
                drawable.append(source)
            else:
                self._builder.report.warn("positions-missing", source.where, "has no positions, so is not drawn")
        return drawable

    def _material(self, source: Fields) -> int:
        return self._document.index(source, "material", "materials") if "material" in source else -1

    def _primitive(self, source: Fields, materials: dict[int, int]) -> Primitive:
        geometry = self._shared_geometry(source.child("attributes"), source.children("targets"))
        mode, unroll = source.choice("mode", _MODES, 4)
        indices = None
        if "indices" in source:
            indices = self._accessors.integers(source, "indices", "SCALAR", limit="indices")[:, 0]
        if unroll:
            indices = unroll(np.arange(len(geometry.positions)) if indices is None else indices).ravel()
        return Primitive(geometry, indices, materials.get(self._material(source)), mode)

    def _shared_geometry(self, attributes: Fields, targets: list[Fields]) -> Geometry:
        """Primitives that name the same accessors get the same `Geometry`, which is then stored once."""
        key = tuple(
            frozenset((name, fields.integer(name)) for name in fields.present()) for fields in (attributes, *targets)
        )
        if key not in self._geometries:
            self._geometries[key] = self._geometry(attributes, targets)
        return self._geometries[key]

    def _geometry(self, attributes: Fields, targets: list[Fields]) -> Geometry:
        normals = self._optional(attributes, "NORMAL", "VEC3")
        joints, weights = self._influences(attributes)
        return Geometry(
            positions=self._accessors.floats(attributes, "POSITION", "VEC3"),
            normals=normals,
            tangents=None if normals is None else self._optional(attributes, "TANGENT", "VEC4"),
            uvs=self._uvs(attributes),
            colors=self._optional(attributes, "COLOR_0", "VEC3", "VEC4", fractions=True),
            joints=joints,
            weights=weights,
            morphs=[self._morph(target) for target in targets],
        )

    def _optional(self, owner: Fields, key: str, *types: str, fractions: bool = False) -> "Floats | None":
        return self._accessors.floats(owner, key, *types, fractions=fractions) if key in owner else None

    def _uvs(self, attributes: Fields) -> list[Floats]:
        first, second = (self._optional(attributes, key, "VEC2") for key in ("TEXCOORD_0", "TEXCOORD_1"))
        if second is None:
            return [] if first is None else [first]
        return [second if first is None else first, second]

    def _influences(self, attributes: Fields) -> "tuple[Ints, Floats] | tuple[None, None]":
        """Every set of four joints and weights, side by side."""
        sets = list(takewhile(lambda n: f"JOINTS_{n}" in attributes and f"WEIGHTS_{n}" in attributes, count()))
        if not sets:
            return None, None
        joints = [self._accessors.integers(attributes, f"JOINTS_{n}", "VEC4") for n in sets]
        weights = [self._accessors.floats(attributes, f"WEIGHTS_{n}", "VEC4", fractions=True) for n in sets]
        if len(sets) == 1:
            return joints[0], weights[0]
        if len({len(array) for array in (*joints, *weights)}) > 1:
            raise attributes.error("the sets of joints and weights differ in length")
        return np.hstack(joints), np.hstack(weights)

    def _morph(self, target: Fields) -> MorphTarget:
        for key in target.present():
            if key.startswith(("COLOR_", "TEXCOORD_")) and key != "TEXCOORD_0":
                self._builder.report.info("morph-attribute-ignored", target.where, f"{key} does not morph")
        return MorphTarget(
            positions=self._optional(target, "POSITION", "VEC3"),
            normals=self._optional(target, "NORMAL", "VEC3"),
            uvs=self._optional(target, "TEXCOORD_0", "VEC2"),
        )


def _channels(mesh: Fields, targets: int) -> list[MorphChannel]:
    names, weights = _target_names(mesh), mesh.numbers("weights")
    return [
        MorphChannel(
            label(names[index] if index < len(names) else None, f"morph {index}"),
            weights[index] if index < len(weights) else 0.0,
        )
        for index in range(targets)
    ]


def _target_names(mesh: Fields) -> list[object]:
    """A convention, not part of the format: most exporters put the names on the mesh, some on a primitive."""
    for owner in (mesh, *mesh.children("primitives")):
        extras = owner.raw("extras")
        if isinstance(extras, dict) and isinstance(names := extras.get("targetNames"), list):
            return names
    return []
