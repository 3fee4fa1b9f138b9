"""Lowering parsed models into the builder, whichever parser they came from."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from viewer.formats.contract import Request
from viewer.formats.frames import frame_tracks
from viewer.formats.nwn import clips as clip_lists
from viewer.formats.nwn import emitters, lights, materials, meshes, skins
from viewer.formats.nwn.clips import Clip, Handle, Reader, Rig
from viewer.formats.nwn.reading import read as read_model
from viewer.formats.nwn.records import Model, Node
from viewer.maths import Floats, quaternions, transforms
from viewer.maths.hierarchy import Hierarchy
from viewer.model import Material, ModelError, MorphChannel, MorphTarget, Primitive, Space

SPACE = Space(up="+z", front="+y", metres_per_unit=1.0)

_MOST_REFERENCES = 256  # models can refer to each other many times over
_DEEPEST_REFERENCE = 16
_HIDDEN_COLORS = {"walkmesh": (0.15, 0.55, 0.2, 1.0), "render 0": (0.35, 0.4, 0.6, 1.0)}


def import_model(model: Model, request: Request, *, read: Reader = read_model, environment: str = "") -> None:
    """Fill `request.builder`. `read` gives its supermodels, and `environment` is a map that a table names for it."""
    request.builder.space = SPACE
    importer = Importer(request, clip_lists.gather(model, request, read), environment)
    rig = importer.lower(model, request.resource.name)
    clip_lists.add(importer.clips, rig, request.builder)
    importer.maker.flip_books.add_clips(request.builder)


class Importer:
    """One for each load. `clips` are those that will play, since materials and animmeshes are made to suit them."""

    def __init__(self, request: Request, clips: Sequence[Clip], environment: str) -> None:
        self.request = request
        self.clips = clips
        self.environment = environment
        self.maker = materials.MaterialMaker(request)
        self.node_count = 0
        self._hidden_materials: dict[str, int] = {}
        self._references = 0
        self._open_files: list[str] = []

    def lower(self, model: Model, file: str, parent: int | None = None) -> Rig:
        """Add a model's nodes, under one of the builder's if `parent` is given. Reports name it as `file`."""
        lowering = _Lowering(self, model, file, parent)
        self.node_count += len(model.nodes)
        handles = [lowering.add_node(index) for index in range(len(model.nodes))]
        self._open_files.append(file.lower())
        for node, handle in zip(model.nodes, handles, strict=True):
            if node.kind == "reference" and (name := node.word("refmodel")):
                self._attach(name, handle.node, f"{file}, {node.name}")
        self._open_files.pop()
        return {name: handles[index] for name, index in lowering.by_name.items()}

    def hidden_material(self, role: str) -> int:
        """A plain colour. The textures that hidden meshes name are seldom shipped."""
        if role not in self._hidden_materials:
            material = Material(role, base_color=_HIDDEN_COLORS[role], metallic=0.0, double_sided=True)
            self._hidden_materials[role] = self.request.builder.add_material(material)
        return self._hidden_materials[role]

    @cached_property
    def shaded(self) -> set[tuple[str, str]]:
        """Each (lower-case node name, keyword) whose alpha or self-illumination some clip takes off its default."""
        found = set()
        for clip in self.clips:
            try:
                nodes = clip.animation.nodes if clip.animation.may_shade() else []
            except ModelError:
                continue  # reported when the clip is lowered
            for node in nodes:
                for keyword, default in (("alpha", 1), ("selfillumcolor", 0)):
                    if (keys := node.controllers.get(keyword)) and (keys.values != default).any():
                        found.add((node.name.lower(), keyword))
        return found

    def _attach(self, name: str, parent: int, asked_by: str) -> None:
        report = self.request.builder.report
        resource = self.request.resolver.find(name, (".mdl",), asked_by)
        if resource is None:
            report.add("reference-missing", asked_by, f"{name + '.mdl'!r} was not found, so nothing is attached here")
        elif resource.name.lower() in self._open_files:
            report.add("reference-skipped", asked_by, f"{name!r} would contain itself")
        elif self._references >= _MOST_REFERENCES or len(self._open_files) > _DEEPEST_REFERENCE:
            report.add("reference-skipped", asked_by, f"{name!r} is one attached model too many")
        else:
            self._references += 1
            try:
                model = read_model(resource)
            except ModelError as error:
                report.add("reference-skipped", asked_by, f"{resource.where} cannot be read: {error}")
            else:
                self.lower(model, resource.name, parent)


class _Lowering:
    """One model on its way into the builder, where its nodes follow each other from `_first`."""

    def __init__(self, importer: Importer, model: Model, file: str, parent: int | None) -> None:
        self._importer, self._builder = importer, importer.request.builder
        self._nodes, self._file, self._parent = model.nodes, file, parent
        self._first = importer.node_count
        self.by_name: dict[str, int] = {}
        for index, node in enumerate(model.nodes):
            self.by_name.setdefault(node.name.lower(), index)

    def add_node(self, index: int) -> Handle:
        node, builder = self._nodes[index], self._builder
        handle = Handle(self._first + index)
        carried: dict[str, Any] = {}
        if node.mesh:
            carried = self._mesh(index, handle)
        elif node.kind == "light":
            carried["light"] = builder.add_light(lights.light(node))
            handle.drivers.append(lambda keyed: lights.tracks(carried["light"], keyed.controllers))
        elif node.kind == "emitter" and (emitter := emitters.emitter(node, self._importer.maker, builder, self._nodes)):
            carried["emitter"] = builder.add_emitter(emitter)
            handle.drivers.append(lambda keyed: emitters.tracks(carried["emitter"], keyed, node))
        translation, rotation, scale = _rest(node)
        parent = self._parent if node.parent is None else self._first + node.parent
        builder.add_node(node.name, parent, translation=translation, rotation=rotation, scale=scale, **carried)
        return handle

    def _mesh(self, index: int, handle: Handle) -> dict[str, Any]:
        """What the node carries, as arguments of `add_node`."""
        node, builder = self._nodes[index], self._builder
        assert node.mesh
        if (surface := meshes.surface(node.mesh, node.name, builder.report)) is None:
            return {}
        role = "walkmesh" if node.kind == "aabb" else "" if node.number("render", 1) else "render 0"
        binding = skin = None
        if node.kind == "skin":
            try:
                binding = skins.bind(node.mesh, self.by_name, len(self._nodes))
            except skins.RejectedSkinError as error:
                if not role:
                    builder.report.add("skin-skipped", node.name, f"{error}; the mesh is left out")
                    builder.report.count("skipped_skin_mesh_count")
                return {}
            joints = np.where(binding.joints < 0, binding.joints, binding.joints + self._first)
            skin = builder.add_skin(node.name, joints, binding.inverse_binds(self._rest_world, index))

        driven = self.by_name[node.name.lower()] == index
        morphs, channels = self._frames(node, surface, handle) if driven and node.kind == "animmesh" else ([], [])
        material = self._importer.hidden_material(role) if role else self._material(node, handle, driven)
        primitive = Primitive(meshes.geometry(node, surface, binding, morphs), surface.triangles, material)
        mesh = builder.add_mesh(node.name, [primitive], channels)
        return {"mesh": mesh, "skin": skin, "role": role, "visible": not role}

    def _material(self, node: Node, handle: Handle, driven: bool) -> int:
        shaded = self._importer.shaded if driven else set()
        fades, glows = ((node.name.lower(), keyword) in shaded for keyword in ("alpha", "selfillumcolor"))
        index, material = self._importer.maker.add(
            node, f"{self._file}, {node.name}", fades=fades, glows=glows, environment=self._importer.environment
        )
        handle.drivers.append(lambda keyed: materials.tracks(index, material, keyed.controllers))
        return index

    def _frames(
        self, node: Node, surface: meshes.Surface, handle: Handle
    ) -> tuple[list[MorphTarget], list[MorphChannel]]:
        """Every clip's sets as morph targets, end to end. Each clip fades from one of its own to the next."""
        morphs: list[MorphTarget] = []
        channels: list[MorphChannel] = []
        for clip in self._importer.clips:
            twin = next((n for n in clip.nodes_if_readable if n.name.lower() == node.name.lower()), None)
            if twin is None or twin.mesh is None:
                continue
            where = f"{clip.animation.name}, {node.name}"
            if (targets := meshes.frames(surface, twin.mesh)) is None:
                self._builder.report.add("morph-dropped", where, "its samples do not fit the mesh's vertices")
            elif targets:
                period = twin.number("sampleperiod", node.number("sampleperiod"))
                times = np.arange(len(targets)) * period if 0 < period < np.inf else np.zeros(1)
                handle.frames[clip] = frame_tracks(handle.node, range(len(morphs), len(morphs) + len(times)), times)
                morphs += targets[: len(times)]
                channels += [MorphChannel(f"{clip.animation.name} {k}", frame=True) for k in range(len(times))]
        return morphs, channels

    @cached_property
    def _rest_world(self) -> Floats:
        translations, rotations, scales = map(np.array, zip(*map(_rest, self._nodes), strict=True))
        local = transforms.compose(translations, quaternions.normalize(rotations), scales)
        # The builder resets and reports a transform that is not finite; until then it must not spoil the others.
        local[~np.isfinite(local).all(axis=(1, 2))] = np.eye(4)
        parents = np.array([-1 if node.parent is None else node.parent for node in self._nodes])
        return np.nan_to_num(Hierarchy(parents).accumulate(local), posinf=0, neginf=0)


def _rest(node: Node) -> tuple[tuple[float, ...], tuple[float, ...], tuple[float, ...]]:
    position, orientation = node.numbers("position", (0.0,) * 3), node.numbers("orientation", (0.0, 0.0, 0.0, 1.0))
    return position, orientation, node.numbers("scale", (1.0,)) * 3
