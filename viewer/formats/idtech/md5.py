"""MD5 meshes, with the animations beside them; or an animation alone, on its bones."""

from dataclasses import replace
from itertools import islice
from pathlib import PurePath

import numpy as np

from viewer.formats.contract import REMEDY, Request
from viewer.formats.frames import QUAKE_SPACE
from viewer.formats.idtech.declarations import Declarations
from viewer.formats.idtech.materials import MaterialLibrary
from viewer.formats.idtech.md5_clips import Animation, Rig, add_clip
from viewer.formats.idtech.md5_text import Mesh, MeshFile, Skeleton, is_animation, parse_mesh, rotations_of
from viewer.maths import Floats, Ints, quaternions, surfaces, transforms
from viewer.model import Finding, ModelBuilder, ModelError, limits
from viewer.model.geometry import Geometry, Primitive
from viewer.model.report import PLACES_KEPT, Place
from viewer.model.scene_graph import Space
from viewer.resources.dependencies import note_read
from viewer.resources.locations import Folder, Resource
from viewer.resources.text import decode_text


def load(request: Request) -> None:
    builder, text = request.builder, decode_text(request.data)
    builder.space = QUAKE_SPACE
    if is_animation(text):
        _load_animation(request)
        return
    file = parse_mesh(text)
    if _faces_minus_y(file):
        builder.space = Space(up="+z", front="-y")
    beside = _animations_beside(request, file.skeleton)
    rig = add_bind_pose(builder, file, None)
    add_meshes(builder, file, rig, MaterialLibrary(request, Declarations(request)), None)
    for animation in beside:
        add_clip(builder, PurePath(animation.resource.name).stem, [(animation, rig)])


def add_bind_pose(builder: ModelBuilder, file: MeshFile, parent: int | None) -> Rig:
    parents = np.array(file.skeleton.parents)
    is_root = parents[:, None] < 0
    undo = np.where(is_root, quaternions.IDENTITY, quaternions.conjugate(file.rotations[parents]))
    positions = quaternions.rotate(undo, file.positions - np.where(is_root, 0, file.positions[parents]))
    return _add_joints(builder, file.skeleton, positions, quaternions.multiply(undo, file.rotations), parent)


def add_meshes(
    builder: ModelBuilder,
    file: MeshFile,
    rig: Rig,
    library: MaterialLibrary,
    parent: int | None,
    skin: str | None = None,
    level: int | None = None,
) -> None:
    """A node for each mesh. `rig` may come from another file with the same joints."""
    binds = transforms.compose(file.positions, file.rotations, np.ones(3))
    if not np.isfinite(binds).all():
        raise ModelError(f"a joint's position or rotation is not finite; {REMEDY}")
    joints = builder.add_skin(rig.skeleton.names[0], rig.nodes, transforms.invert(binds))
    for number, mesh in enumerate(file.meshes):
        if isinstance(mesh, ModelError):
            builder.report.add("part-dropped", f"mesh {number}, {mesh.where}", mesh.message)
        elif len(mesh.triangles):
            surface = library.surface(mesh.shader, skin)
            name = f"mesh {number} ({PurePath(mesh.shader).stem})" if mesh.shader else f"mesh {number}"
            triangles = mesh.triangles[:, ::-1]
            index = builder.add_mesh(
                name, [Primitive(_geometry(mesh, file, triangles), triangles.ravel(), surface.material)]
            )
            builder.add_node(
                name, parent, mesh=index, skin=joints, role=surface.role, visible=surface.drawn, level=level
            )


def _geometry(mesh: Mesh, file: MeshFile, triangles: Ints) -> Geometry:
    firsts, counts = mesh.spans.T
    lanes = np.arange(counts.max())
    limits.check("indices", len(firsts) * len(lanes), "weights")
    used = lanes < counts[:, None]
    rows = np.where(used, firsts[:, None] + lanes, 0)
    weights = np.where(used, mesh.biases[rows], 0)
    positions = np.einsum("vw,vwi->vi", weights, _weight_points(mesh, file)[rows])
    # The format doubles a vertex at a texture seam, and the game shades across it.
    places, place_of = np.unique(positions, axis=0, return_inverse=True)
    place_of = place_of.ravel()
    shared = surfaces.smooth_normals(places, place_of[triangles])[place_of]
    own = surfaces.smooth_normals(positions, triangles)
    normals = np.where(np.vecdot(shared, own)[:, None] > 0.3, shared, own)  # the two sides of a sheet stay apart
    if not len(lanes):
        return Geometry(positions, normals, uvs=[mesh.uvs])
    return Geometry(positions, normals, uvs=[mesh.uvs], joints=mesh.joints[rows], weights=weights)


def _weight_points(mesh: Mesh, file: MeshFile) -> Floats:
    return file.positions[mesh.joints] + quaternions.rotate(file.rotations[mesh.joints], mesh.offsets)


def _faces_minus_y(file: MeshFile) -> bool:
    """The game's figures face +X. One that spreads evenly along X has kept its modelling program's -Y."""
    points = np.concatenate([file.positions, *(_weight_points(m, file) for m in file.meshes if isinstance(m, Mesh))])
    low, high = points.min(axis=0), points.max(axis=0)
    width, depth, _ = high - low
    return bool(width > depth and abs(low[0] + high[0]) < 0.1 * width)


def _add_joints(
    builder: ModelBuilder, skeleton: Skeleton, positions: Floats, rotations: Floats, top: int | None
) -> Rig:
    nodes: list[int] = []
    for name, parent, position, rotation in zip(skeleton.names, skeleton.parents, positions, rotations, strict=True):
        nodes.append(
            builder.add_node(name, top if parent < 0 else nodes[parent], translation=position, rotation=rotation)
        )
    return Rig(skeleton, tuple(nodes))


def _load_animation(request: Request) -> None:
    builder, animation = request.builder, Animation.at(request.resource)
    first = animation.frames()[0]
    rig = _add_joints(builder, animation.header.skeleton, first[:, :3], rotations_of(first[:, 3:]), None)
    builder.add_skin(builder.name, rig.nodes)
    add_clip(builder, builder.name, [(animation, rig)])


class _Animations:
    """The headers of those in one folder."""

    def __init__(self, files: dict[str, Resource]) -> None:
        self.all: list[Animation] = []
        self.by_skeleton: dict[Skeleton, list[Animation]] = {}
        self.errors: list[tuple[str, str]] = []
        for resource in files.values():
            try:
                self.all.append(animation := Animation.at(resource))
                self.by_skeleton.setdefault(animation.header.skeleton.folded(), []).append(animation)
            except ModelError as error:
                self.errors.append((resource.name, str(error)))


def _animations_beside(request: Request, skeleton: Skeleton) -> list[Animation]:
    """Those for this skeleton in the mesh's own folder, on disk or in its archive."""
    own, resolver, report = request.resource, request.resolver, request.builder.report
    places = [Folder(own.path.parent)] if own.path else [place for place in resolver.places if place.holds(own)]
    if not places:
        return []
    folder = places[0]  # a member's own folder is the first of its places

    def names() -> list[str]:
        return [name for name in folder.names(end=".md5anim") if "/" not in name]

    beside = resolver.read_together(folder, ".md5anim", names, _Animations)
    for name, message in beside.errors:
        report.add("clip-dropped", name, message)
    fitting = beside.by_skeleton.get(skeleton.folded(), [])
    if count := len(beside.all) - len(fitting):
        others = islice((one for one in beside.all if not one.header.skeleton.matches(skeleton)), PLACES_KEPT)
        why = [Place(one.resource.name, skeleton.difference(one.header.skeleton)) for one in others]
        report.include(replace(Finding.at("clip-other-skeleton", why), count=count))
    for animation in fitting:
        note_read(animation.resource.path)
    return [animation for animation in fitting if resolver.first_allowed([animation.resource], own.name)]
