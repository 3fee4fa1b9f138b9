"""Meshes, their primitives and their morph targets."""

import re
from dataclasses import replace
from itertools import count, filterfalse, takewhile
from typing import Any

import numpy as np

from viewer.formats.fields import Fields, label
from viewer.formats.gltf import draco, extensions, vrm
from viewer.formats.gltf.accessors import Accessors
from viewer.formats.gltf.buffers import Buffers
from viewer.formats.gltf.document import Document
from viewer.formats.gltf.materials import Materials
from viewer.maths import Floats, Ints
from viewer.model import Geometry, ModelBuilder, ModelError, MorphChannel, MorphTarget, Primitive
from viewer.model.geometry import TOPOLOGIES

_MODES = dict(enumerate(TOPOLOGIES.values()))
INTERPRETED_ATTRIBUTES = re.compile(r"POSITION|NORMAL|TANGENT|TEXCOORD_[01]|COLOR_0|(JOINTS|WEIGHTS)_\d+")
INTERPRETED_OFFSETS = frozenset({"POSITION", "NORMAL", "TANGENT", "TEXCOORD_0"})


class Meshes:
    def __init__(
        self, document: Document, buffers: Buffers, accessors: Accessors, materials: Materials, builder: ModelBuilder
    ) -> None:
        self.added: dict[int, int] = {}  # the builder's index for each
        self.drawn: dict[int, list[Fields]] = {}  # by mesh, the primitives that the builder was given
        self._document = document
        self._buffers = buffers
        self._accessors = accessors
        self._materials = materials
        self._builder = builder
        self._geometries: dict[object, Geometry] = {}
        self._unpacked: dict[int, draco.DracoMesh] = {}
        self._drops: list[ModelError] = []
        self.variants = document.extension(extensions.VARIANTS).children("variants")

    def add(self, indices: list[int]) -> None:
        """Add these meshes and their materials.

        A damaged primitive is left out and reported, unless that would leave nothing to draw.
        """
        meshes = {index: self._document.table("meshes")[index] for index in indices}
        parts = {index: self._primitives(index, mesh) for index, mesh in meshes.items()}
        every = [part for its_parts in parts.values() for part in its_parts]
        if self._drops and not every:
            raise self._drops[0]
        used = {index for part in every for index in (part.material, *part.variants.values()) if index is not None}
        self._materials.add(sorted(used))
        for index, variant in enumerate(self.variants):
            self._builder.add_variant(variant.name(f"variant {index}"))
        expressions = vrm.morph_names(self._document)
        for index, mesh in meshes.items():
            targets = max((len(part.geometry.morphs) for part in parts[index]), default=0)
            channels = _channels(mesh, [expressions.get((index, target)) for target in range(targets)])
            dressed = [_renumbered(part, self._materials.added) for part in parts[index]]
            self.added[index] = self._builder.add_mesh(mesh.name(f"mesh {index}"), dressed, channels)

    def unpacked(self, mesh: Fields) -> list[dict[str, Any]]:
        """The JSON of the primitives of a mesh that was not added, as it would be without Draco."""
        primitives = []
        for source in mesh.children("primitives"):
            values = dict(source.values)
            if packing := source.extension(extensions.DRACO):
                indices = self._unpack(packing, source.child("attributes"))
                if indices is not None and "indices" in source:
                    self._accessors.supply(source, "indices", indices[:, None])
                    values["mode"] = 4
                others = {name: each for name, each in values.pop("extensions").items() if name != extensions.DRACO}
                values |= {"extensions": others} if others else {}
            primitives.append(values)
        return primitives

    def _primitives(self, index: int, mesh: Fields) -> list[Primitive]:
        """The primitives that can be drawn, with the file's numbers for their materials."""
        parts, name = [], mesh.name(f"mesh {index}")
        self.drawn[index] = []
        for number, source in enumerate(mesh.children("primitives")):
            try:
                if "POSITION" in source.child("attributes"):
                    parts.append(self._primitive(source))
                    self.drawn[index].append(source)
                else:
                    self._builder.report.add("positions-missing", source.where, "has no positions, so is not drawn")
            except ModelError as error:
                self._builder.report.add("part-dropped", f"{name}, part {number}", str(error))
                self._drops.append(error)
        return parts

    def _primitive(self, source: Fields) -> Primitive:
        attributes = source.child("attributes")
        mode, unroll = source.choice("mode", _MODES, 4)
        packing = source.extension(extensions.DRACO)
        indices = self._unpack(packing, attributes) if packing else None
        geometry = self._shared_geometry(attributes, source.children("targets"), packing)
        if indices is not None and mode == "triangles":
            unroll = None  # Draco gives a list, even for a strip
        elif "indices" in source and not packing:
            indices = self._accessors.integers(source, "indices", "SCALAR", limit="indices")[:, 0]
        if unroll:
            indices = unroll(np.arange(len(geometry.positions)) if indices is None else indices).ravel()
        material = self._document.index(source, "material", "materials") if "material" in source else None
        return Primitive(geometry, indices, material, mode, self._variant_materials(source))

    def _unpack(self, packing: Fields, attributes: Fields) -> "Ints | None":
        """Fill the accessors of a Draco primitive. Returns its indices."""
        view = self._document.index(packing, "bufferView", "bufferViews")
        if view not in self._unpacked:
            unpacked = draco.unpack(packing, self._buffers.view(self._document.table("bufferViews")[view]))
            self._buffers.reserve(unpacked.size, packing)
            self._unpacked[view] = unpacked
        mesh, ids = self._unpacked[view], packing.child("attributes")
        for name in ids.present():
            if name in attributes:
                self._accessors.supply(attributes, name, ids.choice(name, mesh.attributes))
        return mesh.indices

    def _variant_materials(self, source: Fields) -> dict[int, int]:
        return {
            variant: self._document.index(mapping, "material", "materials")
            for mapping in source.child("extensions").child(extensions.VARIANTS).children("mappings")
            for variant in mapping.integers("variants")
            if variant < len(self.variants)
        }

    def _shared_geometry(self, attributes: Fields, targets: list[Fields], packing: Fields | None) -> Geometry:
        """Primitives that name the same accessors get the same `Geometry`, which is then stored once."""
        names = (frozenset((name, each.integer(name)) for name in each.present()) for each in (attributes, *targets))
        key = (packing and packing.integer("bufferView"), *names)
        if key not in self._geometries:
            self._geometries[key] = self._geometry(attributes, targets)
            self._report_omissions(attributes)
        return self._geometries[key]

    def _report_omissions(self, attributes: Fields) -> None:
        report, where = self._builder.report, attributes.where
        for name in filterfalse(INTERPRETED_ATTRIBUTES.fullmatch, attributes.present()):
            if name.startswith("TEXCOORD_"):
                report.add("uv-set-ignored", where, f"{name!r} is not drawn; two UV sets are")
            elif name.startswith("COLOR_"):
                report.add("color-set-ignored", where, f"{name!r} is not drawn; one colour set is")
            else:
                report.add("attribute-ignored", where, f"the custom attribute {name!r} is not drawn")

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
                self._builder.report.add("morph-attribute-ignored", target.where, f"{key} does not morph")
        tangents = self._optional(target, "TANGENT", "VEC3", "VEC4")  # some exporters add a handedness
        return MorphTarget(
            positions=self._optional(target, "POSITION", "VEC3"),
            normals=self._optional(target, "NORMAL", "VEC3"),
            uvs=self._optional(target, "TEXCOORD_0", "VEC2"),
            tangents=None if tangents is None else tangents[:, :3],
        )


def _renumbered(part: Primitive, materials: dict[int, int]) -> Primitive:
    return replace(
        part,
        material=None if part.material is None else materials[part.material],
        variants={variant: materials[index] for variant, index in part.variants.items()},
    )


def _channels(mesh: Fields, expressions: list[str | None]) -> list[MorphChannel]:
    """`expressions` has, for each target, a name to fall back on."""
    names, weights = _target_names(mesh), mesh.numbers("weights")
    return [
        MorphChannel(
            label(names[index] if index < len(names) else None, label(expression, f"morph {index}")),
            weights[index] if index < len(weights) else 0.0,
        )
        for index, expression in enumerate(expressions)
    ]


def _target_names(mesh: Fields) -> list[object]:
    """A convention, not part of the format: most exporters put the names on the mesh, some on a primitive."""
    for owner in (mesh, *mesh.children("primitives")):
        extras = owner.raw("extras")
        if isinstance(extras, dict) and isinstance(names := extras.get("targetNames"), list):
            return names
    return []
