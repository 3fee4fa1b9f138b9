"""`.skinnedmodel.json`: a skeleton, parts and clips, with no bone graph."""

from viewer.formats.fields import Fields
from viewer.formats.xna.cnj.buffers import Buffers, is_drawn
from viewer.formats.xna.cnj.clips import add_clips
from viewer.formats.xna.cnj.documents import Sidecar
from viewer.formats.xna.cnj.materials import Materials
from viewer.formats.xna.cnj.skeleton import Bone, Skeleton, add_nodes, append
from viewer.model import ModelBuilder
from viewer.resources.resolver import Resolver


def add_skinned_model(root: Fields, resolver: Resolver, builder: ModelBuilder) -> None:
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
