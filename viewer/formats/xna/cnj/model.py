"""Lowering a CNJ Model document, with its bones, meshes, skins and lights, or a skinned model."""

import math
from dataclasses import dataclass, field

import numpy as np

from viewer.formats.fields import Fields
from viewer.formats.xna.cnj.buffers import Buffers, is_drawn
from viewer.formats.xna.cnj.clips import add_clips, weight_track
from viewer.formats.xna.cnj.documents import Sidecar
from viewer.formats.xna.cnj.materials import Materials
from viewer.formats.xna.cnj.skeleton import Bone, Skeleton, add_nodes, append
from viewer.model import Light, ModelBuilder, ModelError, MorphChannel, Primitive, Report, Track
from viewer.resources.resolver import Resolver

_IDENTITY = tuple(np.eye(4).ravel().tolist())
_LIGHTS_USED = 3


@dataclass
class Group:
    """Parts that one node can place: they share a mesh, their variants and their morph weights."""

    head: Fields  # the entry that gives the mesh its name and bone
    first: Fields
    only_in: list[int | None] | None
    primitives: list[Primitive] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.head.name("mesh")

    @property
    def skinned(self) -> bool:
        return any(primitive.geometry.weights is not None for primitive in self.primitives)

    @property
    def channels(self) -> list[MorphChannel]:
        count = len(self.primitives[0].geometry.morphs)
        weights = self.first.numbers("morphWeights", (0.0,) * count) if count and self.first.raw("morphWeights") else ()
        return [MorphChannel(f"morph {number}", weights[number] if weights else 0.0) for number in range(count)]


def read_groups(entries: list[Fields], variant_count: int, buffers: Buffers, materials: Materials) -> list[Group]:
    drawn = {index: entry for index, entry in enumerate(entries) if is_drawn(entry)}
    heads: dict[int, int] = {}
    shown_in: dict[int, list[int | None]] = {}
    previous = None
    for index, entry in drawn.items():
        if entry.number("variantOf", -1) >= 0:
            base, variant = entry.integer("variantOf"), entry.integer("materialVariant")
            if base not in heads or drawn[base].number("variantOf", -1) >= 0:
                raise entry.error(f"entry {base} is not an earlier part", "variantOf")
            left = shown_in.setdefault(base, [None, *range(variant_count)])
            if variant not in left:
                raise entry.error(f"variant {variant} is unknown, or given twice", "materialVariant")
            left.remove(variant)
            heads[index], shown_in[index] = heads[base], [variant]
            continue
        mesh = entry.number("partOfMesh", -1)
        if previous is not None and mesh >= 0 and mesh == drawn[previous].number("partOfMesh", -1):
            heads[index] = heads[previous]
        else:
            heads[index] = index
        previous = index

    groups: dict[object, Group] = {}
    for index, entry in drawn.items():
        primitive = buffers.primitive(entry, materials.add(entry))
        morphs = (len(primitive.geometry.morphs), entry.raw("morphWeights"), entry.raw("morphWeightTrack"))
        only_in = shown_in.get(index)
        key = (heads[index], repr(only_in), repr(morphs), primitive.geometry.weights is None)
        groups.setdefault(key, Group(drawn[heads[index]], entry, only_in)).primitives.append(primitive)
    return list(groups.values())


def add_model(root: Fields, resolver: Resolver, builder: ModelBuilder) -> None:
    bones = _bones(root)
    bone_count = len(bones)
    skeleton = Skeleton(Sidecar(resolver, root, "skeleton")) if root.text("skeleton", "") else None
    variants = [builder.add_variant(name) for name in root.texts("materialVariantNames")]
    buffers = Buffers(resolver, 16, skinned=skeleton is not None, wide_indices=True)
    groups = read_groups(root.children("meshes"), len(variants), buffers, Materials(resolver, builder))
    homes = [_home(group.head, bone_count) for group in groups]
    rigs = _rigs(skeleton, bones, groups, homes) if skeleton else {}
    skins = {
        home: builder.add_skin("skeleton", joints, skeleton.inverse_binds) for home, joints in rigs.items() if skeleton
    }

    weights: list[Track | ModelError] = []
    for group, home in zip(groups, homes, strict=True):
        node = home if home and bones[home].mesh is None else append(bones, Bone(group.name, home))
        channels = group.channels
        bones[node].mesh = builder.add_mesh(group.name, group.primitives, channels)
        bones[node].skin = skins[home] if group.skinned else None
        bones[node].only_in = group.only_in
        if channels and group.first.child("morphWeightTrack").raw("keys"):
            try:
                weights.append(weight_track(group.first.child("morphWeightTrack"), node, len(channels)))
            except ModelError as error:
                weights.append(error)
    _add_lights(root, bones, builder)
    add_nodes(bones, builder)
    add_clips(root, resolver, builder, list(rigs.values()), bone_count)
    if weights:
        builder.add_clip("Morph weights", weights)
    _report_import(root.child("gltfImportReport"), builder.report)


def _bones(root: Fields) -> list[Bone]:
    entries = root.children("bones")
    bones = [Bone(entries[0].name("Root") if entries else "Root", None)]
    for index, entry in enumerate(entries[1:], 1):
        parent = entry.integer("parent", 0)
        if parent >= index:
            raise entry.error(f"it is bone {parent}, but parents must come first", "parent")
        matrix = np.array(entry.numbers("transform", _IDENTITY)).reshape(4, 4)
        append(bones, Bone(entry.name(f"Node{index}"), parent, matrix))
    return bones


def _home(entry: Fields, bone_count: int) -> int:
    bone = entry.integer("parentBone", 0) if bone_count > 1 else 0
    if bone >= bone_count:
        raise entry.error(f"refers to bone {bone}, but the file has {bone_count}", "parentBone")
    return bone


def _rigs(skeleton: Skeleton, bones: list[Bone], groups: list[Group], homes: list[int]) -> dict[int, list[int]]:
    """A skinned vertex goes through its mesh's bone after the palette, so each such bone carries the joints."""
    if not any(homes) and (joints := skeleton.adopt(bones)):
        return {0: joints}
    carriers = {home for group, home in zip(groups, homes, strict=True) if group.skinned}
    return {home: skeleton.hang(bones, home) for home in sorted(carriers) or [0]}


def _add_lights(root: Fields, bones: list[Bone], builder: ModelBuilder) -> None:
    for number, entry in enumerate(root.children("lights")[:_LIGHTS_USED]):
        name = f"light {number}"
        direction = entry.numbers("direction", (0.0, -1.0, 0.0))
        length = math.hypot(*direction)
        if not 1e-20 < length < math.inf:
            builder.report.add("light-dropped", name, "it has no direction")
            continue
        back = np.array(direction) / -length
        right = np.cross((0, 1, 0) if abs(back[1]) < 0.9 else (1, 0, 0), back)
        right /= np.linalg.norm(right)
        matrix = np.eye(4)
        matrix[:3, :3] = right, np.cross(back, right), back
        red, green, blue = entry.numbers("diffuseColor", (1.0, 1.0, 1.0))
        # Pi lux makes a facing surface show its own colour, as XNA's lights do.
        light = builder.add_light(Light(name, "directional", (red, green, blue), math.pi))
        append(bones, Bone(name, 0, matrix, light=light))


def _report_import(stored: Fields, report: Report) -> None:
    """What the converter noted. Its codes are its own, so they go in the message."""
    for note in stored.children("diagnostics"):
        message = f"{note.text('code', 'note')}: {note.text('message', '')}"
        where = note.text("subject", "") or "the glTF source"
        if note.text("severity", "") == "Information":
            report.add("conversion-note", where, message)
        else:
            report.add("conversion-loss", where, message)


def add_skinned_model(root: Fields, resolver: Resolver, builder: ModelBuilder) -> None:
    """`.skinnedmodel.json`: a skeleton, parts and clips, with no bone graph."""
    skeleton = Skeleton(Sidecar(resolver, root, "skeleton"))
    bones = [Bone("Root", None)]
    joints = skeleton.hang(bones, 0)
    skin = builder.add_skin("skeleton", joints, skeleton.inverse_binds)
    buffers = Buffers(resolver, 52, skinned=True, wide_indices=False)
    materials = Materials(resolver, builder)
    for part in filter(is_drawn, root.children("parts")):
        name = part.name("mesh")
        mesh = builder.add_mesh(name, [buffers.primitive(part, materials.add(part))])
        append(bones, Bone(name, 0, mesh=mesh, skin=skin))
    add_nodes(bones, builder)
    add_clips(root, resolver, builder, [joints], 0)
