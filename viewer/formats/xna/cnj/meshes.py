"""Gathering a CNJ model's part entries into meshes."""

from dataclasses import dataclass, field

from viewer.formats.fields import Fields
from viewer.formats.xna.cnj.buffers import Buffers, is_drawn
from viewer.formats.xna.cnj.materials import Materials
from viewer.model import MorphChannel, Primitive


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
