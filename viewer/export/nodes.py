"""Nodes and skins. The model's nodes keep their indices, and those that glTF makes necessary come after them."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from viewer.export import notes, optics
from viewer.export.document import Document, Json
from viewer.export.materials import Materials
from viewer.export.meshes import VARIANTS, Meshes
from viewer.export.scaling import Scaling
from viewer.export.visibility import Visibility
from viewer.maths import Floats, quaternions, transforms
from viewer.model import IDENTITY_JOINT, Node, Placement, RenderModel, Skin, Space

VISIBILITY = "KHR_node_visibility"
GLTF_SPACE = Space(metres_per_unit=1.0)
_ROUNDING = 1e-7


class Nodes:
    """Writes the scene, and keeps where each thing went for the clips. `space` is the one that the file is read in."""

    def __init__(self, document: Document, model: RenderModel, space: Space = GLTF_SPACE, *, mesh: bool = True) -> None:
        self._document, self._model, self.has_mesh = document, model, mesh
        self.metres = float(model.space.metres_per_unit or 1.0)
        self.materials = Materials(document, model)
        self.scaling = Scaling(model)
        self.offsets: dict[int, int] = {}  # the extra parent of each node in `scaling.undone`
        self.wearers: dict[int, list[int]] = defaultdict(list)  # the glTF nodes that hold a node's mesh
        self.switches: dict[int, list[int]] = defaultdict(list)  # those that show and hide with a node
        self.meshes = Meshes(document, model, self.materials)
        self._visibility = Visibility(model)

        self._nodes: list[Json] = [{"name": node.name} for node in model.nodes]
        self._root = self._add_root(model.space.conversion_to(space))
        roots = [node.index for node in model.roots] if self._root is None else [self._root]
        document.json |= {"scene": 0, "scenes": [{"name": model.name, "nodes": roots}], "nodes": self._nodes}

        for node in model.nodes:
            self._hang(node)
        self.skins = {skin.index: self._write_skin(skin) for skin in model.skins}
        if mesh:
            self._place_meshes()
        else:
            self._place_stand_ins()
            for index in self.offsets:
                lost = "has a scale rule that glTF lacks, so these clips fit the model's export, not its source"
                document.report.add("export-feature-lost", model.nodes[index].name, lost)
        self._place_optics()

    def _add_root(self, conversion: Floats) -> int | None:
        """Only to change axes or unit, or to give a skin's joints the common root that glTF demands."""
        model = self._model
        if np.allclose(conversion, np.eye(4), rtol=0, atol=_ROUNDING) and not _joints_lie_apart(model):
            return None
        root = {"name": f"{model.name} root", **_transform(*transforms.decompose(conversion))}
        self._nodes.append(notes.synthetic(root | {"children": [node.index for node in model.roots]}))
        return len(self._nodes) - 1

    def _child(self, parent: int, written: Json) -> int:
        self._nodes.append(written)
        self._nodes[parent].setdefault("children", []).append(len(self._nodes) - 1)
        return len(self._nodes) - 1

    def _hang(self, node: Node) -> None:
        rest, index = self._model.rest, node.index
        parent = None if node.parent is None else node.parent.index
        translation, scale = rest.translations[index], self.scaling.invertible(index, rest.scales[index])
        if parent is not None and index in self.scaling.undone:
            undo = 1 / self.scaling.product(parent, rest.scales.__getitem__)
            offset = {"name": f"{node.name} offset", **_transform(translation, np.array(quaternions.IDENTITY), undo)}
            parent = self.offsets[index] = self._child(parent, notes.synthetic(offset))
            translation, scale = np.zeros(3), self.scaling.product(index, rest.scales.__getitem__)
            self._document.report.add("export-scale-baked", node.name, "has a new parent that undoes inherited scale")
        self._nodes[index] |= _transform(translation, rest.rotations[index], scale)
        if parent is not None:
            self._nodes[parent].setdefault("children", []).append(index)
        if node.synthetic:
            notes.synthetic(self._nodes[index])
        elif self._visibility.hides_its_branch(index):
            self._switch(node, index)

    def _switch(self, node: Node, holder: int) -> None:
        self._document.extension(self._nodes[holder], VISIBILITY)["visible"] = self._visibility.shown[node.index]
        self.switches[node.index].append(holder)

    def _holder(self, node: Node, key: str, matrix: "Floats | None" = None) -> int:
        """The glTF node for something that a node carries: itself if it can be, else a new child."""
        hides_alone = self._visibility.ever_hidden(node.index) and not self._visibility.hides_its_branch(node.index)
        moved = {} if matrix is None else _transform(*transforms.decompose(matrix))
        if not (moved or hides_alone or key in self._nodes[node.index]):
            return node.index
        name = f"{node.name} {key}"
        holder = self._child(node.index, {"name": name, **moved})
        held = "rigid parts" if key in self._nodes[node.index] else key
        self._document.report.add("export-node-added", node.name, f"has its {held} on a new child, {name}")
        if hides_alone:
            self._switch(node, holder)
        return holder

    def _place_meshes(self) -> None:
        model, report = self._model, self._document.report
        absent = set(model.absent_nodes(None))
        kept = []
        for placement in model.placements:
            node = model.nodes[placement.node]
            if node.index in absent:
                report.add("export-mesh-omitted", node.name, "belongs to another variant or detail level")
            elif node.role and not self._visibility.ever_shown(node.index):  # most importers would show it
                report.add("export-mesh-omitted", node.name, f"is never shown ({node.role})")
            else:
                kept.append(placement)
        self._write_materials(kept)
        for placement in kept:
            node = model.nodes[placement.node]
            self._place(node, placement, skinned=True)
            self._place(node, placement, skinned=False)
            if node.only_in is not None:
                report.add("export-feature-lost", node.name, "is now shown in every variant")
        if model.levels:
            report.add("export-levels-omitted", model.name, "is at its fullest detail level at any distance")
        if model.variants:
            names = [{"name": variant.name} for variant in model.variants]
            self._document.extension(self._document.json, VARIANTS)["variants"] = names

    def _place_stand_ins(self) -> None:
        """glTF has no morph track without a mesh, so a node whose morphs a clip drives gets one of a single point."""
        tracks = (track for clip in self._model.clips for track in clip.tracks)
        driven = {track.item for track in tracks if (track.owner, track.name) == ("node", "weights")}
        for placed in self._model.placements:
            if placed.node in driven and placed.mesh.channels:
                self.wearers[placed.node].append(placed.node)
                weights = self._model.rest.weights[placed.weight_rows].tolist()
                self._nodes[placed.node] |= {"mesh": self.meshes.stand_in(placed.mesh), "weights": weights}

    def _write_materials(self, placements: Iterable[Placement]) -> None:
        """In the model's order, which tells those of one name apart."""
        written, worn = _materials_of(placements), _materials_of(self._model.placements)
        for index, material in enumerate(self._model.materials):
            if index in written:
                self.materials.index(index)
            elif index not in worn:
                self._document.report.add("export-material-omitted", material.name, "is on no mesh")

    def _place(self, node: Node, placement: Placement, *, skinned: bool) -> None:
        """A glTF mesh is skinned throughout or not at all."""
        mesh, skin = placement.mesh, placement.skin
        parts = tuple(part for part in mesh.parts if part.count and bool(skin and part.block.influences) == skinned)
        if not parts:
            return
        self.wearers[node.index].append(holder := self._holder(node, "mesh"))
        written = self._nodes[holder]
        written["mesh"] = self.meshes.index(mesh, parts, skinned)
        if mesh.channels:
            written["weights"] = mesh.target_weights(self._model.rest.weights[placement.weight_rows]).tolist()
        if skin and skinned:
            written["skin"] = self.skins[skin.index]
        elif placement.copies is not None:
            streams = zip(("TRANSLATION", "ROTATION", "SCALE"), transforms.decompose(placement.copies), strict=True)
            attributes = {name: self._document.accessor(rows) for name, rows in streams}
            self._document.extension(written, "EXT_mesh_gpu_instancing")["attributes"] = attributes

    def _write_skin(self, skin: Skin) -> int:
        joints: dict[int, None] = {}
        for joint in skin.joints.tolist():
            if joint == IDENTITY_JOINT:
                assert self._root is not None
                joint = self._child(self._root, notes.synthetic({"name": f"{skin.name} fixed"}))
            elif joint in joints:  # a glTF skin names a node only once
                joint = self._child(joint, notes.synthetic({"name": f"{self._nodes[joint]['name']} again"}))
            joints[joint] = None
        binds = skin.inverse_binds.copy()
        binds[:, :, 3] = 0, 0, 0, 1
        written = {"name": skin.name, "joints": list(joints), "inverseBindMatrices": self._document.accessor(binds)}
        if skin.root is not None and self._model.hierarchy.branches([skin.root]).issuperset(skin.joints.tolist()):
            written["skeleton"] = int(skin.root)
        return self._document.add("skins", written)

    def _place_optics(self) -> None:
        model, document = self._model, self._document
        for lens in model.cameras:
            document.add("cameras", optics.camera(lens, self.metres))
        if model.lights:
            lights = [optics.light(lamp, self.metres) for lamp in model.lights]
            document.extension(document.json, optics.LIGHTS)["lights"] = lights
        for lamp in model.lights:
            if lamp.core:
                document.report.add("export-feature-lost", lamp.name, "has lost its soft core, so is brighter close up")
        for node in model.nodes:
            if node.camera is not None:
                aim = optics.aim(model.cameras[node.camera].forward, model.space.left_handed)
                self._nodes[self._holder(node, "camera", aim)]["camera"] = node.camera
            if node.light is not None:
                holder = self._holder(node, "light", optics.aim(model.lights[node.light].forward, mirrored=False))
                document.extension(self._nodes[holder], optics.LIGHTS)["light"] = node.light
            if node.emitter is not None:
                document.report.add("export-feature-lost", node.name, "no longer emits particles")


def _materials_of(placements: Iterable[Placement]) -> set[int]:
    parts = (part for mesh in {placed.mesh for placed in placements} for part in mesh.parts if part.count)
    return {index for part in parts for index in (part.material, *part.variants.values())}


def _joints_lie_apart(model: RenderModel) -> bool:
    """Whether a skin has joints under two roots, or one that is tied to no node."""
    tops: list[int] = []
    for node in model.nodes:
        tops.append(node.index if node.parent is None else tops[node.parent.index])
    every = (skin.joints.tolist() for skin in model.skins)
    return any(IDENTITY_JOINT in joints or len({tops[joint] for joint in joints}) > 1 for joints in every)


def _transform(translation: Floats, rotation: Floats, scale: Floats) -> Json:
    """Without the values that are glTF's defaults."""
    values = {"translation": translation, "rotation": quaternions.normalize(rotation).clip(-1, 1), "scale": scale}
    defaults = ([0, 0, 0], [0, 0, 0, 1], [1, 1, 1])
    return {
        key: row.tolist() for (key, row), same in zip(values.items(), defaults, strict=True) if row.tolist() != same
    }
