"""Lowering a parsed XNB model into the builder."""

from functools import partial
from pathlib import PureWindowsPath

import numpy as np

from viewer.formats.contract import Request
from viewer.formats.xna import better_skinned, bind_pose, buffers, effects, joints, textures, xnb
from viewer.formats.xna.better_skinned import ModelExtra
from viewer.formats.xna.buffers import VertexSource
from viewer.formats.xna.effects import Effect
from viewer.formats.xna.objects import External
from viewer.model import Geometry, ModelError, Primitive, limits


def load(request: Request) -> None:
    builder = request.builder
    model = xnb.parse(request.data, builder.report)
    bones = list(model.bones) or [xnb.Bone("Root", np.eye(4))]
    skin = None
    if isinstance(model.skinning, ModelExtra):
        if nodes := model.skinning.joints:
            skin = builder.add_skin("skeleton", nodes, bind_pose.inverse_binds(request, model, nodes))
        better_skinned.add_clips(model.skinning, [bone.name for bone in bones], builder)
    elif model.skinning and model.skinning.parents:
        nodes = joints.place(model.skinning, bones)
        skin = builder.add_skin("skeleton", nodes, model.skinning.inverse_binds)
        joints.add_clips(model.skinning, nodes, builder)

    parts = _Parts(model, request)
    carried: dict[int, tuple[int, int | None]] = {}  # by bone: its mesh and skin
    for number, mesh in enumerate(model.meshes):
        name = mesh.name or f"mesh {number}"
        primitives = parts.primitives(mesh, name)
        bone = model.root if mesh.bone is None else mesh.bone
        if bone in carried:  # a node carries one mesh, so the next gets a child
            bones.append(xnb.Bone(name, np.eye(4), bone))
            bone = len(bones) - 1
        weighted = any(primitive.geometry.weights is not None for primitive in primitives)
        if weighted and skin is None:
            builder.report.add("skeleton-absent", name, "it has weights, but the model has no skinning data")
        carried[bone] = builder.add_mesh(name, primitives), skin if weighted else None

    for index, node in enumerate(bones):
        own_mesh, own_skin = carried.get(index, (None, None))
        builder.add_node(node.name or f"bone {index}", node.parent, matrix=node.matrix, mesh=own_mesh, skin=own_skin)
    builder.root = model.root


def _drawn(mesh: xnb.ModelMesh) -> list[tuple[xnb.MeshPart, Effect]]:
    return [(part, part.effect) for part in mesh.parts if part.effect and part.triangle_count > 0]


class _Parts:
    """Makes primitives, with one geometry for each vertex buffer and one material for each effect."""

    def __init__(self, model: xnb.Model, request: Request) -> None:
        self._builder = request.builder
        self._find = partial(textures.external, request.resolver, asked_by=request.resource.name)
        self._materials: dict[Effect, int] = {}
        self._geometries: dict[VertexSource, Geometry] = {}
        self._index_count = 0
        # In XNA 3.1, what follows a source's own vertices may have another layout.
        self._ends: dict[VertexSource | None, int] = {}
        for mesh in model.meshes:
            for part, _ in _drawn(mesh):
                end = part.base_vertex + part.vertex_count
                self._ends[part.vertices] = max(self._ends.get(part.vertices, 1), end)

    def primitives(self, mesh: xnb.ModelMesh, name: str) -> list[Primitive]:
        try:
            return [self._primitive(part, effect, name) for part, effect in _drawn(mesh)]
        except ModelError as error:
            raise ModelError(error.message, where=f"mesh {name}") from error

    def _primitive(self, part: xnb.MeshPart, effect: Effect, name: str) -> Primitive:
        if part.vertices is None or part.indices is None or not part.vertices.capacity:
            raise ModelError("a part has triangles, but no vertices or no indices")
        stored, first, count = part.indices.indices, part.first_index, 3 * part.triangle_count
        if not 0 <= first <= len(stored) - count:
            raise ModelError(f"a part draws {count} indices from number {first}, but there are {len(stored)}")
        self._index_count += count
        limits.check("indices", self._index_count)
        clockwise = stored[first : first + count].astype(np.int64).reshape(-1, 3) + part.base_vertex
        geometry = self._geometry(part.vertices)
        return Primitive(geometry, clockwise[:, [0, 2, 1]].ravel(), self._material(effect, name))

    def _geometry(self, source: VertexSource) -> Geometry:
        if source not in self._geometries:
            count = source.capacity if source.buffer.declaration else min(source.capacity, self._ends[source])
            self._geometries[source] = buffers.geometry(source, count)
        return self._geometries[source]

    def _material(self, effect: Effect, mesh_name: str) -> int:
        if effect not in self._materials:
            texture = effect.parameters.get("Texture")
            label = PureWindowsPath(texture.name).name if isinstance(texture, External) else ""
            name = f"{label or mesh_name} ({effect.kind})"
            material = effects.material(effect, name, self._find, self._builder.report)
            self._materials[effect] = self._builder.add_material(material)
        return self._materials[effect]
