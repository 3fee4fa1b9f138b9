"""Stage models taken apart into posed pieces, and sorted into one surface for each material."""

import hashlib
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache

import numpy as np

from viewer.animation import ModelInstance
from viewer.animation.deform import posed_vertices, vertex_matrices
from viewer.maths import Bools, Floats, Ints, surfaces
from viewer.model import Geometry, Image, Material, Part, Placement, Space
from viewer.model.scene_graph import SHADOW_ROLE


@dataclass(frozen=True, eq=False)
class Piece:
    """Triangles of one stage, in stage 0's axes and unit."""

    stage: int
    material: Material
    streams: dict[str, Floats]  # named as in `Vertices`; positions and colors are always there
    triangles: Ints  # (n, 3)
    drawn: bool
    casts: bool


def pieces_of(instance: ModelInstance, stage: int, space: Space) -> Iterator[Piece]:
    """Every triangle part that is drawn or casts, as the instance poses it."""
    model, convert = instance.model, instance.space.conversion_to(space)[:3, :3]
    absent = set(model.absent_nodes(instance.variant, instance.level))
    level_casts = not len(model.levels) or model.levels[instance.level].casts_shadow
    for placement in model.placements:
        drawn = bool(instance.pose.visible[placement.node])
        if placement.node in absent or not (drawn or model.nodes[placement.node].role == SHADOW_ROLE):
            continue
        for part in placement.mesh.parts:
            if part.triangle_count and placement.copy_count:
                material = instance.material(part.material_in(instance.variant))
                streams, triangles = _posed_part(instance, placement, part, convert)
                if not material.vertex_colors or "colors" not in streams:
                    streams["colors"] = np.ones((len(streams["positions"]), 4))
                yield Piece(stage, material, streams, triangles, drawn, level_casts and _casts(material))


def _casts(material: Material) -> bool:
    solid = material.alpha_mode != "blend" or material.blend == "normal"
    return material.casts_shadow and solid and not material.transmission


def _posed_part(
    instance: ModelInstance, placement: Placement, part: Part, convert: Floats
) -> tuple[dict[str, Floats], Ints]:
    model, pose, block = instance.model, instance.pose, part.block
    names = block.streams & {"normals", "tangents", "uv0", "uv1", "colors"}
    stored = {name: getattr(model.vertices, name)[block.rows].astype(np.float64) for name in names}
    weights = placement.mesh.target_weights(pose.weights[placement.weight_rows])
    for target, weight in zip(block.morphs, weights, strict=False):
        for name, offsets in (("normals", target.normals), ("tangents", target.tangents), ("uv0", target.uvs)):
            if weight and offsets is not None and name in stored:
                stored[name][target.vertices, :3] += weight * offsets

    used, corners = np.unique(model.indices[part.rows].astype(np.intp) - block.start, return_inverse=True)
    positions = posed_vertices(model, pose, placement, block)[:, used] @ convert
    linear = _linear_parts(instance, placement, part, used) @ convert
    streams = transformed({name: stream[used] for name, stream in stored.items()}, linear)
    mirrored = np.linalg.det(linear[:, 0]) < 0
    triangles = repeated(corners.reshape(-1, 3), len(used), mirrored)
    return streams | {"positions": positions.reshape(-1, 3)}, triangles


def _linear_parts(instance: ModelInstance, placement: Placement, part: Part, used: Ints) -> Floats:
    """(copies, vertices or 1, 3, 3)."""
    pose = instance.pose
    if placement.skin is None or not part.block.influences:
        world = pose.world[placement.node]
        return np.asarray(world[None] if placement.copies is None else placement.copies @ world)[:, None, :3, :3]
    return vertex_matrices(instance.model, pose, placement, part.block, used + part.block.start)[None, :, :3]


def transformed(streams: dict[str, Floats], linear: Floats) -> dict[str, Floats]:
    """Streams other than positions, copy after copy, through (copies, vertices or 1, 3, 3) matrices."""
    result: dict[str, Floats] = {}
    mirror = np.where(np.linalg.det(linear) < 0, -1.0, 1.0)[..., None]
    for name, stream in streams.items():
        if name == "normals":
            # Cofactors point as the inverse transpose does, and exist for a flattened copy too.
            cofactors = np.cross(linear[..., [1, 2, 0], :], linear[..., [2, 0, 1], :])
            result[name] = surfaces.unit(((stream[:, None] @ cofactors)[..., 0, :] * mirror).reshape(-1, 3))
        elif name == "tangents":
            along = surfaces.unit((stream[:, None, :3] @ linear).reshape(-1, 3))
            result[name] = np.column_stack([along, (stream[:, 3:] * mirror).ravel()])
        else:
            result[name] = np.tile(stream, (len(linear), 1))
    return result


def repeated(triangles: Ints, vertex_count: int, mirrored: Bools) -> Ints:
    """Triangles rebased for each copy of their vertices; a mirrored copy's are turned to face outwards again."""
    wound = np.where(mirrored[:, None, None], triangles[:, ::-1], triangles)
    return np.asarray(wound + np.arange(len(mirrored))[:, None, None] * vertex_count).reshape(-1, 3)


def by_material(pieces: Sequence[Piece]) -> list[tuple[Material, list[Piece]]]:
    """Drawn pieces under the shadowless variants of their materials. Names do not tell materials apart."""
    content = cache(_image_content)
    groups: dict[Hashable, tuple[Material, list[Piece]]] = {}
    for piece in pieces:
        if piece.drawn:
            variant = replace(piece.material, casts_shadow=False, vertex_colors=True)
            groups.setdefault(_material_value(variant, content), (variant, []))[1].append(piece)
    return list(groups.values())


def _material_value(material: Material, content: Callable[[Image], Hashable]) -> Hashable:
    numbers = [getattr(material, one.name) for one in fields(material) if one.name not in ("name", "textures")]
    textures = [
        (slot, content(texture.image), [getattr(texture, one.name) for one in fields(texture) if one.name != "image"])
        for slot, texture in sorted(material.textures.items())
    ]
    return repr(textures), *(tuple(value) if np.ndim(value) else value for value in numbers)


def _image_content(image: Image) -> Hashable:
    if (pixels := image.pixels()) is None:
        return image.name.casefold()
    return pixels.shape, hashlib.sha256(np.ascontiguousarray(pixels).data).hexdigest()


def shadow_pieces(pieces: Sequence[Piece]) -> list[Piece]:
    """Stage 0's shadow mesh, or failing that its drawn casters, with positions alone."""
    casters = [piece for piece in pieces if piece.stage == 0 and piece.casts]
    chosen = [piece for piece in casters if not piece.drawn] or casters
    return [replace(piece, streams={"positions": piece.streams["positions"]}) for piece in chosen]


def joined(pieces: Sequence[Piece]) -> tuple[dict[str, Floats], Ints, Ints]:
    """One set of streams, the triangles rebased into it, and each triangle's stage."""
    if any("normals" in piece.streams for piece in pieces):
        pieces = [piece if "normals" in piece.streams else _faceted(piece) for piece in pieces]
    counts = [len(piece.streams["positions"]) for piece in pieces]
    widths = {name: stream.shape[1] for piece in pieces for name, stream in piece.streams.items()}
    if not all("tangents" in piece.streams for piece in pieces):
        widths.pop("tangents", None)  # the builder makes them if they are needed
    streams = {
        name: np.concatenate([p.streams.get(name, np.zeros((n, width))) for p, n in zip(pieces, counts, strict=True)])
        for name, width in widths.items()
    }
    starts = np.cumsum([0, *counts[:-1]])
    triangles = np.concatenate([piece.triangles + start for piece, start in zip(pieces, starts, strict=True)])
    return streams, triangles, np.repeat([p.stage for p in pieces], [len(p.triangles) for p in pieces])


def _faceted(piece: Piece) -> Piece:
    corners = piece.triangles.ravel()
    streams = {name: stream[corners] for name, stream in piece.streams.items()}
    streams["normals"] = surfaces.unit(surfaces.face_normals(piece.streams["positions"], piece.triangles)).repeat(3, 0)
    return replace(piece, streams=streams, triangles=np.arange(len(corners)).reshape(-1, 3))


def as_geometry(streams: dict[str, Floats]) -> Geometry:
    uvs = [streams[name] for name in ("uv0", "uv1") if name in streams]
    return Geometry(streams["positions"], streams.get("normals"), streams.get("tangents"), uvs, streams.get("colors"))
