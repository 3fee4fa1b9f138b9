"""Changes to faces: how they are joined and wound, their materials, and the attributes at their corners.

Corners are compared rather than vertices, so it does not matter how a file splits or orders those.
"""

from collections.abc import Callable, Iterator

import numpy as np

from viewer.analysis.diff.pairing import Pairing
from viewer.analysis.diff.records import Detail, listed
from viewer.analysis.diff.vertices import RestingMesh, VertexPairs, twins, vertex_count
from viewer.maths import Bools, Floats, Ints, surfaces
from viewer.maths.topology import connected_components
from viewer.model import Material
from viewer.model.geometry import CORNERS
from viewer.model.material_parameters import tangent_uv_set
from viewer.words import counted

LEAST_UV = 1e-4
LEAST_TURN = np.radians(1.0)  # just over the step of normals that are stored in bytes
_LEAST_COLOR = 0.004
_MIX = np.array([0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x165667B19E3779F9, 0x27D4EB2F165667C5])
_REVERSED = [0, 2, 1]


class _Faces:
    """One mesh's faces. `corners` are turned to start at the lowest of `places`, so that equal faces read alike."""

    def __init__(self, mesh: RestingMesh, places: Ints, mirrored: "Bools | None") -> None:
        (corners, self.parts), drawn = mesh.faces, mesh.drawn_faces
        self.mesh, self.places = mesh, places
        self.sides = np.array([CORNERS[part.mode] for part in mesh.placed.mesh.parts])[self.parts]
        if mirrored is not None:  # a mirror turns the back of a face to the front
            turned = (mirrored[corners[:, 0]] & (self.sides == 3))[:, None]
            corners, drawn = (np.where(turned, each[:, _REVERSED], each) for each in (corners, drawn))
        first = places[corners].argmin(axis=1)[:, None]
        order = np.where(self.sides[:, None] == 3, (first + np.arange(3)) % 3, first ^ (0, 1, 1))
        self.corners: Ints = np.take_along_axis(corners, order, axis=1)
        self.drawn: Ints = np.take_along_axis(drawn, order, axis=1)

    def keys(self, of_vertices: Ints, reverse: bool = False) -> Ints:
        corners = self.corners[:, _REVERSED] if reverse else self.corners
        return np.asarray(np.column_stack([of_vertices[corners], self.sides]) @ _MIX)

    def extended(self) -> Bools:
        """Those that can be seen: a triangle with two corners in one place cannot."""
        a, b, c = self.places[self.corners].T
        return np.asarray((self.sides < 3) | ((a != b) & (b != c) & (a != c)))

    def materials(self, variant: int | None) -> Ints:
        return np.array([part.material_in(variant) for part in self.mesh.placed.mesh.parts])[self.parts]

    def where(self, test: Callable[[Material], bool]) -> Bools:
        """The faces that have such a material, in any variant."""
        materials, parts = self.mesh.model.materials, self.mesh.placed.mesh.parts
        met = [any(test(materials[row]) for row in (part.material, *part.variants.values())) for part in parts]
        return np.array(met, bool)[self.parts]


class FacePairs:
    """Face `in_old[i]` is `in_new[i]`, and their corners are the vertices `old_corners[i]` and `new_corners[i]`."""

    def __init__(self, pairing: Pairing, vertices: VertexPairs) -> None:
        self.vertices, meshes = vertices, (vertices.old, vertices.new)
        same_faces = not vertices.by_position and np.array_equal(meshes[0].faces[0], meshes[1].faces[0])
        places = (vertices.in_old, vertices.in_new) if same_faces else _welded(vertices, pairing.reach)
        self.old, self.new = old, new = [
            _Faces(mesh, own, None if vertices.stored_alike else mesh.handedness < 0)
            for mesh, own in zip(meshes, places, strict=True)
        ]
        found = np.full(len(old.corners), -1)
        if same_faces:
            kept = (old.corners == new.corners).all(axis=1) & (old.sides == new.sides)
            found[kept] = np.flatnonzero(kept)
        if found.min(initial=0) < 0:
            for before, after in self._keys(pairing):
                _pair_rest(found, before, after, old.extended())
        unflipped = found >= 0
        if not unflipped.all():
            _pair_rest(found, old.keys(old.places), new.keys(new.places, reverse=True), old.extended())
        self.in_old, self.in_new = np.flatnonzero(found >= 0), found[found >= 0]
        self.flipped = ~unflipped[self.in_old]
        self.old_corners, corners = old.corners[self.in_old], new.corners[self.in_new]
        self.new_corners = np.where(self.flipped[:, None], corners[:, _REVERSED], corners)

    def _keys(self, pairing: Pairing) -> Iterator[tuple[Ints, Ints]]:
        """Strictest first, so that of two faces in one place each finds its own."""
        old, new = self.old, self.new
        if not self.vertices.by_position:
            yield old.keys(self.vertices.in_old), new.keys(self.vertices.in_new)
        counterparts = np.array([pairing.materials.pairs.get(row, -1) for row in range(len(pairing.a.materials))])
        plain = old.keys(old.places), new.keys(new.places)
        coated = plain[0] + counterparts[old.materials(None)], plain[1] + new.materials(None)
        uvs = [(side.mesh.stream("uv0", (0, 0)).clip(-1e9, 1e9) * 256).round().astype(np.int64) for side in (old, new)]
        yield coated[0] + old.keys(uvs[0] @ _MIX[:2]), coated[1] + new.keys(uvs[1] @ _MIX[:2])
        yield coated
        yield plain

    def vertex_pairs(self) -> tuple[Ints, Ints]:
        """The vertices that meet at corners, each pair once. Position alone cannot tell apart two in one place."""
        count = len(self.new.places)
        in_old, in_new = np.divmod(np.unique(self.old_corners.astype(np.int64) * count + self.new_corners), count)
        return in_old, in_new

    def unpaired(self) -> tuple[int, int]:
        old, new = self.old.extended(), self.new.extended()
        return int(old.sum() - old[self.in_old].sum()), int(new.sum() - new[self.in_new].sum())


def face_changes(pairing: Pairing, faces: FacePairs) -> Iterator[Detail]:
    if flipped := int(faces.flipped.sum()):
        yield Detail(f"the winding of {counted(flipped, 'triangle')} is flipped")
    yield from _material_changes(pairing, faces)
    for name, least, values in (
        ("UVs", LEAST_UV, lambda side, rows, corners: side.mesh.stream("uv0", (0, 0))[corners]),
        ("second UVs", LEAST_UV, lambda side, rows, corners: side.mesh.stream("uv1", (0, 0))[corners]),
        ("colours", _LEAST_COLOR, _colors),
        ("sway", 1e-3, _sway),
    ):
        before = values(faces.old, faces.in_old, faces.old_corners)
        after = values(faces.new, faces.in_new, faces.new_corners)
        yield from _corner_changes(faces, name, np.abs(before - after).max(axis=-1) > least)
    yield from _corner_changes(faces, "normals", _turned_normals(faces))
    yield from _corner_changes(faces, "tangents", turned_tangents(faces))


def _corner_changes(faces: FacePairs, name: str, changed: Bools) -> Iterator[Detail]:
    if changed.any():
        yield Detail(f"the {name} of {vertex_count(len(np.unique(faces.old_corners[changed])))} changed")


def _material_changes(pairing: Pairing, faces: FacePairs) -> Iterator[Detail]:
    materials, count = pairing.materials, len(pairing.b.materials)
    told: set[tuple[int, int]] = set()
    for first, second in materials.variants.items():
        keys = faces.old.materials(first)[faces.in_old] * count + faces.new.materials(second)[faces.in_new]
        worn = (divmod(key, count) for key in np.unique(keys).tolist())
        if swaps := [pair for pair in worn if pair not in told and not materials.same(*pair)]:
            told.update(swaps)
            before = listed([materials.old.names[old] for old, _ in swaps])
            after = listed([materials.new.names[new] for _, new in swaps])
            variant = "" if first is None else f"in variant {pairing.a.variants[first].name}, "
            yield Detail(f"{variant}used {before}, now {after}")


def _colors(side: _Faces, rows: Ints, corners: Ints) -> Floats:
    """White where the material ignores them, and solid where it ignores alpha."""
    if not side.mesh.has("colors").any():
        return np.ones((1, 1, 4))
    shown = side.where(lambda material: material.vertex_colors)
    clear = side.where(lambda material: material.vertex_colors and material.alpha_mode != "opaque")
    used = np.column_stack([shown, shown, shown, clear])[rows, None]
    return np.where(used, side.mesh.stream("colors", (1, 1, 1, 1))[corners], 1.0)


def _sway(side: _Faces, rows: Ints, corners: Ints) -> Floats:
    if not any(block.sway for block in side.mesh.blocks):
        return np.zeros((1, 1, 4))
    pieces = []
    for block in side.mesh.blocks:
        springs = np.zeros((block.source_count, 4))
        if sway := block.sway:
            springs[:, 0] = sway.constraints[: block.source_count]
            springs[springs[:, 0] > 0, 1:] = sway.displacement, sway.tightness, sway.period
        pieces.append(springs)
    return np.concatenate(pieces)[corners]


def _turned_normals(faces: FacePairs) -> Bools:
    """A face without normals is shaded flat, which is the same as having its own normal at every corner."""
    vertices, corners = faces.vertices, (faces.old_corners, faces.new_corners)
    smooth = [mesh.has("normals")[own] for mesh, own in zip((vertices.old, vertices.new), corners, strict=True)]
    compared: Bools = (smooth[0] | smooth[1]) & faces.old.extended()[faces.in_old, None]
    if not compared.any():
        return compared
    found = []
    for side, rows, own, has in zip((faces.old, faces.new), (faces.in_old, faces.in_new), corners, smooth, strict=True):
        normals = side.mesh.stream("normals", (0, 0, 1))[own]
        if not has.all():
            flat = surfaces.face_normals(side.mesh.stored, side.mesh.faces[0][rows])
            normals = np.where(has[..., None], normals, surfaces.unit(flat)[:, None])
        if not vertices.stored_alike:
            normals = side.mesh.carried_normals(normals.reshape(-1, 3), own.ravel()).reshape(-1, 3, 3)
        found.append(normals)
    return np.asarray(compared & (np.linalg.norm(found[0] - found[1], axis=-1) > LEAST_TURN))


def turned_tangents(faces: FacePairs, targets: tuple[int | None, int | None] = (None, None)) -> Bools:
    """At rest, or under a morph target of each mesh. They matter only under a normal map or anisotropy."""
    found, compared = [], np.ones(faces.old_corners.shape, bool)
    sides = ((faces.old, faces.in_old, faces.old_corners), (faces.new, faces.in_new, faces.new_corners))
    for (side, rows, own), target in zip(sides, targets, strict=True):
        mapped = side.where(lambda material: material.shading != "unlit" and tangent_uv_set(material) is not None)
        compared &= mapped[rows, None] & side.mesh.has("tangents")[own]
        if not compared.any():
            return compared
        drawn = side.drawn[rows]
        if side is faces.new:
            drawn = np.where(faces.flipped[:, None], drawn[:, _REVERSED], drawn)
        tangents = side.mesh.tangents(drawn, target)
        along, sign = tangents[..., :3], np.where(tangents[..., 3] < 0, -1.0, 1.0)
        if not faces.vertices.stored_alike:
            along, sign = np.einsum("fci,fcij->fcj", along, side.mesh.linear[own]), sign * side.mesh.handedness[own]
        found.append(np.dstack([surfaces.unit(along), sign]))
    return np.asarray(compared & (np.linalg.norm(found[0] - found[1], axis=-1) > LEAST_TURN))


def _welded(vertices: VertexPairs, reach: float) -> tuple[Ints, Ints]:
    """A number for each vertex of each mesh, equal for those in one place."""
    old, new = vertices.old.points, vertices.new.points
    own = twins(old, old, reach)
    if not vertices.by_position:
        return own, own
    # Rounding can put twins in different cells, so join all that any search links.
    partners = twins(new, old, reach)
    paired = np.flatnonzero(partners >= 0)
    starts = np.concatenate([np.arange(len(old)), vertices.in_old, partners[paired]])
    ends = np.concatenate([own, len(old) + vertices.in_new, len(old) + paired])
    labels = connected_components(len(old) + len(new), np.append(starts, ends), np.append(ends, starts))
    return labels[: len(old)], labels[len(old) :]


def _pair_rest(found: Ints, old_keys: Ints, new_keys: Ints, wanted: Bools) -> None:
    """Fill `found` for the wanted faces that have no partner yet. Of equal keys, the nth takes the nth."""
    olds = np.flatnonzero((found < 0) & wanted)
    free = np.ones(len(new_keys), bool)
    free[found[found >= 0]] = False
    news = np.flatnonzero(free)
    if not (len(olds) and len(news)):
        return
    olds, news = olds[old_keys[olds].argsort(kind="stable")], news[new_keys[news].argsort(kind="stable")]
    before, after = old_keys[olds], new_keys[news]
    at = np.searchsorted(after, before) + np.arange(len(olds)) - np.searchsorted(before, before)
    met = (at < len(news)) & (after.take(at, mode="clip") == before)
    found[olds[met]] = news[at[met]]
