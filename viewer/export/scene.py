"""Nodes and skins. The model's nodes keep their indices, and those that glTF makes necessary come after them."""

from collections import defaultdict
from functools import cache

import numpy as np

from viewer.export import optics
from viewer.export.document import Document, Json
from viewer.export.materials import Materials
from viewer.export.meshes import VARIANTS, Meshes
from viewer.export.scaling import Scaling
from viewer.maths import Floats, quaternions, transforms
from viewer.model import IDENTITY_JOINT, Node, Placement, RenderModel, Skin

VISIBILITY = "KHR_node_visibility"


class Scene:
    """Writes the scene, and keeps where each thing went for the clips."""

    def __init__(self, document: Document, model: RenderModel) -> None:
        self._document, self._model = document, model
        self.metres = float(model.space.metres_per_unit or 1.0)
        self.materials = Materials(document, model)
        self.scaling = Scaling(model)
        self.offsets: dict[int, int] = {}  # the extra parent of each node in `scaling.undone`
        self.wearers: dict[int, list[int]] = defaultdict(list)  # the glTF nodes that hold a node's mesh
        self.switches: dict[int, list[int]] = defaultdict(list)  # those that show and hide with a node
        self._meshes = Meshes(document, model, self.materials)
        self._skin = cache(self._write_skin)

        tracks = [t for clip in model.clips for t in clip.tracks if (t.owner, t.name) == ("node", "visible")]
        self._shown = model.rest.visible.astype(bool)
        self._switched = {t.item for t in tracks if ((t.key_values > 0.5) != self._shown[t.item]).any()}
        self._nodes: list[Json] = [{"name": node.name} for node in model.nodes]
        self.root = len(self._nodes)
        upright = model.space.upright() @ np.diag([*[self.metres] * 3, 1])
        self._nodes.append({"name": f"{model.name} root", **_transform(*transforms.decompose(upright))})
        document.json |= {"scene": 0, "scenes": [{"name": model.name, "nodes": [self.root]}], "nodes": self._nodes}

        for node in model.nodes:
            self._hang(node)
        self._place_meshes()
        self._place_optics()

    def _child(self, parent: int, written: Json) -> int:
        self._nodes.append(written)
        self._nodes[parent].setdefault("children", []).append(len(self._nodes) - 1)
        return len(self._nodes) - 1

    def _hang(self, node: Node) -> None:
        rest, index = self._model.rest, node.index
        parent = self.root if node.parent is None else node.parent.index
        translation, scale = rest.translations[index], self.scaling.invertible(index, rest.scales[index])
        if index in self.scaling.undone:
            undo = 1 / self.scaling.product(parent, rest.scales.__getitem__)
            offset = {"name": f"{node.name} offset", **_transform(translation, np.array(quaternions.IDENTITY), undo)}
            parent = self.offsets[index] = self._child(parent, offset)
            translation, scale = np.zeros(3), self.scaling.product(index, rest.scales.__getitem__)
            self._document.report.info("export-scale-baked", node.name, "has a new parent that undoes inherited scale")
        self._nodes[index] |= _transform(translation, rest.rotations[index], scale)
        self._nodes[parent].setdefault("children", []).append(index)

    def _holder(self, node: Node, key: str, matrix: "Floats | None" = None) -> int:
        """The glTF node for something that a node carries: itself if it can be, else a new child."""
        hides = node.index in self._switched or not self._shown[node.index]
        moved = {} if matrix is None else _transform(*transforms.decompose(matrix))
        holder = node.index
        # glTF hides a node's children with it, and rigscope does not.
        if moved or hides or key in self._nodes[holder]:
            holder = self._child(holder, {"name": f"{node.name} {key}", **moved})
        if hides:
            self._document.extension(self._nodes[holder], VISIBILITY)["visible"] = bool(self._shown[node.index])
            self.switches[node.index].append(holder)
        return holder

    def _place_meshes(self) -> None:
        model, report = self._model, self._document.report
        absent = set(model.absent_nodes(None))
        for placement in model.placements:
            node = model.nodes[placement.node]
            if node.index in absent:
                report.info("export-mesh-omitted", node.name, "belongs to another variant or detail level")
            elif not self._shown[node.index] and node.index not in self._switched:
                report.info("export-mesh-omitted", node.name, "is never shown" + (node.role and f" ({node.role})"))
            else:
                self._place(node, placement, skinned=True)
                self._place(node, placement, skinned=False)
        if model.variants:
            names = [{"name": variant.name} for variant in model.variants]
            self._document.extension(self._document.json, VARIANTS)["variants"] = names

    def _place(self, node: Node, placement: Placement, *, skinned: bool) -> None:
        """A glTF mesh is skinned throughout or not at all."""
        mesh, skin = placement.mesh, placement.skin
        parts = tuple(part for part in mesh.parts if part.count and bool(skin and part.block.influences) == skinned)
        if not parts:
            return
        self.wearers[node.index].append(holder := self._holder(node, "mesh"))
        written = self._nodes[holder]
        written["mesh"] = self._meshes.index(mesh, parts, skinned)
        if mesh.channels:
            written["weights"] = mesh.target_weights(self._model.rest.weights[placement.weight_rows]).tolist()
        if skin and skinned:
            written["skin"] = self._skin(skin)
        elif placement.copies is not None:
            streams = zip(("TRANSLATION", "ROTATION", "SCALE"), transforms.decompose(placement.copies), strict=True)
            attributes = {name: self._document.accessor(rows) for name, rows in streams}
            self._document.extension(written, "EXT_mesh_gpu_instancing")["attributes"] = attributes

    def _write_skin(self, skin: Skin) -> int:
        joints: dict[int, None] = {}
        for joint in skin.joints.tolist():
            if joint == IDENTITY_JOINT:
                joint = self._child(self.root, {"name": f"{skin.name} fixed"})
            elif joint in joints:  # a glTF skin names a node only once
                joint = self._child(joint, {"name": f"{self._nodes[joint]['name']} again"})
            joints[joint] = None
        binds = skin.inverse_binds.copy()
        binds[:, :, 3] = 0, 0, 0, 1
        written = {"name": skin.name, "joints": list(joints), "inverseBindMatrices": self._document.accessor(binds)}
        return self._document.add("skins", written)

    def _place_optics(self) -> None:
        model, document = self._model, self._document
        for lens in model.cameras:
            document.add("cameras", optics.camera(lens, self.metres))
        if model.lights:
            lights = [optics.light(lamp, self.metres) for lamp in model.lights]
            document.extension(document.json, optics.LIGHTS)["lights"] = lights
        for node in model.nodes:
            if node.camera is not None:
                aim = optics.aim(model.cameras[node.camera].forward, model.space.left_handed)
                self._nodes[self._holder(node, "camera", aim)]["camera"] = node.camera
            if node.light is not None:
                holder = self._holder(node, "light", optics.aim(model.lights[node.light].forward, mirrored=False))
                document.extension(self._nodes[holder], optics.LIGHTS)["light"] = node.light
            if node.emitter is not None:
                document.report.warn("export-feature-lost", node.name, "no longer emits particles")


def _transform(translation: Floats, rotation: Floats, scale: Floats) -> Json:
    """Without the values that are glTF's defaults."""
    values = {"translation": translation, "rotation": quaternions.normalize(rotation).clip(-1, 1), "scale": scale}
    defaults = ([0, 0, 0], [0, 0, 0, 1], [1, 1, 1])
    return {
        key: row.tolist() for (key, row), same in zip(values.items(), defaults, strict=True) if row.tolist() != same
    }
