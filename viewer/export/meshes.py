"""Meshes, with the parts that were cut to fit the palette joined again."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import numpy as np

from viewer.export.document import INDICES, VERTICES, Document, Json
from viewer.export.materials import Materials
from viewer.maths import Floats, Ints, surfaces
from viewer.model import Mesh, MorphTarget, Part, RenderModel, VertexBlock
from viewer.model.carried import UNUSED_COLORS
from viewer.model.meshes import by_primitive

VARIANTS = "KHR_materials_variants"
_MODES = {"points": 0, "lines": 1, "triangles": 4}
_WEIGHT_TOLERANCE = 1e-4


class Meshes:
    """Writes each mesh, and each array of a block, when it is first asked for."""

    def __init__(self, document: Document, model: RenderModel, materials: Materials) -> None:
        self._document, self._model, self._materials = document, model, materials
        self.written: dict[int, list[int]] = defaultdict(list)  # by mesh: one that is partly skinned becomes two
        self.primitives: dict[tuple[int, int], list[Json]] = defaultdict(list)  # by mesh and `Part.primitive`
        self.index = cache(self._mesh)
        self._stream = cache(self._write_stream)
        self._skinning = cache(self._write_skinning)
        self._targets = cache(self._write_targets)

    def whole(self, mesh: Mesh) -> int | None:
        """A mesh for what names it without placing it. None if it has nothing to draw."""
        parts = tuple(part for part in mesh.parts if part.count)
        if parts and not self.written[mesh.index]:
            self.index(mesh, parts, all(part.block.influences for part in parts))
        return next(iter(self.written[mesh.index]), None)

    def stand_in(self, mesh: Mesh) -> int:
        """One point, with a target that moves nothing under the name of each of the mesh's channels."""
        point = {"POSITION": self._document.accessor(np.zeros((1, 3)), VERTICES, bounded=True)}
        primitive = {"mode": _MODES["points"], "attributes": point, "targets": [point] * len(mesh.channels)}
        names = {"targetNames": [channel.name for channel in mesh.channels]}
        return self._document.add("meshes", {"name": mesh.name, "primitives": [primitive], "extras": names})

    def _mesh(self, mesh: Mesh, parts: tuple[Part, ...], skinned: bool) -> int:
        primitives = by_primitive(parts)
        written: Json = {"name": mesh.name}
        written["primitives"] = [self._primitive(mesh, shares, skinned) for shares in primitives.values()]
        for number, primitive in zip(primitives, written["primitives"], strict=True):
            self.primitives[mesh.index, number].append(primitive)
        if mesh.channels:
            written["weights"] = mesh.target_weights(np.array([float(c.weight) for c in mesh.channels])).tolist()
            names = [c.name if stop == 1 else f"{c.name} {stop:g}" for c in mesh.channels for stop in c.stops]
            written["extras"] = {"targetNames": names}
        if mesh.channels_with_stops:
            self._document.report.add("export-morphs-split", mesh.name, "each in-between is now a morph of its own")
        if skinned and any("dq_weights" in part.block.streams for part in parts):
            self._document.report.add("export-skinning-linear", mesh.name, "it was skinned by dual quaternions")
        if any(part.block.sway for part in parts):
            self._document.report.add("export-feature-lost", mesh.name, "no longer sways")
        tinted = {
            p.block for p in parts if "colors" in p.block.streams and self._model.materials[p.material].vertex_colors
        }
        if any((np.abs(self._rows(block, "colors") - 0.5) > 0.501).any() for block in tinted):
            self._document.report.add("export-feature-lost", mesh.name, "its vertex colours now lie between 0 and 1")
        self.written[mesh.index].append(index := self._document.add("meshes", written))
        return index

    def _primitive(self, mesh: Mesh, parts: Sequence[Part], skinned: bool) -> Json:
        part, block = parts[0], parts[0].block
        corners = self._model.source_indices(parts)
        packed = corners.astype(np.uint16) if corners.max() < 0xFFFF else corners.astype(np.uint32)
        indices = self._document.accessor(packed, INDICES)
        written: Json = {"mode": _MODES[part.mode], "indices": indices}
        written["material"] = self._materials.index(part.material)
        written["attributes"] = self._attributes(part) | (self._skinning(block, mesh.name) if skinned else {})
        if mesh.channels:
            written["targets"] = self._targets(block, len(mesh.target_channels))
        if part.variants:
            self._document.extension(written, VARIANTS)["mappings"] = [
                {"material": self._materials.index(material), "variants": [int(variant)]}
                for variant, material in part.variants.items()
            ]
        return written

    def _attributes(self, part: Part) -> dict[str, int]:
        streams = part.block.streams
        materials = [self._model.materials[index] for index in (part.material, *part.variants.values())]
        sampled = {texture.uv_set for material in materials for texture in material.textures.values()}
        wanted = {
            ("POSITION", "positions"): True,
            ("NORMAL", "normals"): "normals" in streams,
            ("TANGENT", "tangents"): self._keeps_tangents(part.block),
            ("TEXCOORD_0", "uv0"): bool(sampled or streams & {"uv0", "uv1"}),
            ("TEXCOORD_1", "uv1"): 1 in sampled or "uv1" in streams,
            ("COLOR_0", "colors"): "colors" in streams and materials[0].vertex_colors,
            (UNUSED_COLORS, "colors"): "colors" in streams and not materials[0].vertex_colors,
        }
        return {key: self._stream(part.block, name) for (key, name), present in wanted.items() if present}

    def _keeps_tangents(self, block: VertexBlock) -> bool:
        """Generated ones have two values along a mirrored seam. A reader of glTF generates those again."""
        if "tangents" not in block.streams or self._model.vertices.tangents is None:
            return False
        tangents = self._model.vertices.tangents[block.rows]
        return np.array_equal(tangents[block.source_count :], tangents[block.copied])

    def _rows(self, block: VertexBlock, name: str) -> Floats:
        rows: Floats = getattr(self._model.vertices, name)[block.start : block.start + block.source_count]
        return rows

    def _write_stream(self, block: VertexBlock, name: str) -> int:
        if name.startswith("uv") and name not in block.streams:  # glTF wants UVs wherever a texture is sampled
            return self._document.accessor(np.zeros((block.source_count, 2)), VERTICES)
        rows = self._rows(block, name)
        if name == "normals":
            rows = surfaces.unit(rows)
        elif name == "tangents":
            rows = np.column_stack([surfaces.unit(rows[:, :3]), np.where(rows[:, 3] < 0, -1.0, 1.0)])
        elif name == "colors":
            rows = rows.clip(0, 1)
        return self._document.accessor(rows, VERTICES, bounded=name == "positions")

    def _write_skinning(self, block: VertexBlock, where: str) -> dict[str, int]:
        joints = self._rows(block, "joints")[:, : block.influences].astype(np.int64)
        weights = _merged(joints, self._rows(block, "weights")[:, : block.influences])
        sums = weights.sum(axis=1, keepdims=True)
        if off := np.count_nonzero(np.abs(sums - 1) > _WEIGHT_TOLERANCE):
            self._document.report.add("export-weights-rescaled", where, f"{off:,} vertices' weights now sum to 1")
        weights = weights / np.where(sums > 0, sums, 1)
        weights[:, 0] += 1 - weights.sum(axis=1)
        joints[weights == 0] = 0
        attributes = {}
        for number in range(block.influences // 4):
            lanes = slice(4 * number, 4 * number + 4)
            attributes[f"JOINTS_{number}"] = self._document.accessor(joints[:, lanes].astype(np.uint16), VERTICES)
            attributes[f"WEIGHTS_{number}"] = self._document.accessor(weights[:, lanes], VERTICES)
        return attributes

    def _write_targets(self, block: VertexBlock, count: int) -> list[dict[str, int]]:
        morphs = [*block.morphs, *[MorphTarget()] * (count - len(block.morphs))]
        streams = {"POSITION": ("positions", 3)}
        if "normals" in block.streams and any(morph.normals is not None for morph in morphs):
            streams["NORMAL"] = ("normals", 3)
        if self._keeps_tangents(block) and any(morph.tangents is not None for morph in morphs):
            streams["TANGENT"] = ("tangents", 3)
        if "uv0" in block.streams and any(morph.uvs is not None for morph in morphs):
            streams["TEXCOORD_0"] = ("uvs", 2)
        return [{key: self._offsets(block, morph, *stream) for key, stream in streams.items()} for morph in morphs]

    def _offsets(self, block: VertexBlock, morph: MorphTarget, name: str, width: int) -> int:
        rows = np.zeros((block.count, width), np.float32)
        if (offsets := getattr(morph, name)) is not None:
            rows[morph.vertices] = offsets
        return self._document.sparse_accessor(rows[: block.source_count], bounded=name == "positions")


def _merged(joints: Ints, weights: Floats) -> Floats:
    """The weights, with those of a joint that a vertex names twice added up in its first lane."""
    merged = weights.astype(np.float64)
    for first, later in zip(*np.triu_indices(joints.shape[1], 1), strict=True):
        same = joints[:, first] == joints[:, later]
        merged[same, first] += merged[same, later]
        merged[same, later] = 0
    return merged
