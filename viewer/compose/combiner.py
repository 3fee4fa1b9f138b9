"""Many placements of a model, each at its own level of detail, as one model."""

from collections.abc import Iterator, Sequence

import numpy as np

from viewer.animation import ModelInstance
from viewer.animation.pose import revisions
from viewer.compose import stages as staging
from viewer.compose.surface import Surface
from viewer.maths import Floats, Ints, transforms
from viewer.maths.arrays import box_around
from viewer.maths.placements import checked_rows, placement_matrices
from viewer.model import Material, ModelBuilder, ModelError, Primitive, RenderModel, limits
from viewer.model.carried import Carried
from viewer.model.geometry import ArrayLike
from viewer.model.scene_graph import SHADOW_ROLE

HIDDEN = -1


class Combiner:
    """One surface, and so one draw, for each material, and one shadow mesh that no update touches.

    `stages` are models, fullest first, whose triangles are taken at rest into stage 0's axes and unit. An instance
    gives its own pose and level, and None stands for stage 0. Stage k + 1 starts beyond `distances[k]`.
    The arrays have a row for each placement: `offsets` (n, 3), `rotations` (n, 4) xyzw, `scales` (n,) or (n, 3),
    `colors` (n, 4), which replace vertex colours, and `shadows` (n,) bool. Every placement starts at stage 0.
    """

    def __init__(
        self,
        stages: Sequence[RenderModel | ModelInstance | None],
        distances: ArrayLike,
        offsets: ArrayLike,
        *,
        rotations: ArrayLike | None = None,
        scales: ArrayLike | None = None,
        colors: ArrayLike | None = None,
        shadows: ArrayLike | None = None,
        hide_distance: float | None = None,
    ) -> None:
        given = [ModelInstance(stage) if isinstance(stage, RenderModel) else stage for stage in stages]
        if not given or (fullest := given[0]) is None:
            raise ValueError("a combiner needs a model for stage 0")
        self.stage_count = len(given)
        self._thresholds = _checked_distances(distances, self.stage_count) ** 2
        if hide_distance is not None and np.isnan(hide_distance):
            raise ValueError("the hide distance is not a number")
        self._hide_beyond = np.float64(hide_distance) ** 2 if hide_distance and hide_distance > 0 else None
        if np.ndim(offsets) != 2:
            raise ValueError(f"offsets must have shape (n, 3), not {np.shape(offsets)}")
        self.count = count = len(offsets)
        self._name, self.space = fullest.model.name, fullest.model.space
        self._carried = Carried.merged(stage.model.carried for stage in given if stage)
        pieces = [p for k, stage in enumerate(given) for p in staging.pieces_of(stage or fullest, k, self.space)]
        _check_size(pieces, count)

        self.matrices = placement_matrices(count, offsets, rotations, scales)  # (n, 4, 4)
        self.colors = None if colors is None else checked_rows("colors", colors, count, (4,))
        self.mirrored: Ints = (np.linalg.det(self.matrices[:, :3, :3]) < 0).astype(np.intp)
        self._origins = np.ascontiguousarray(self.matrices[:, 3, :3].T)
        self.world: Floats = np.eye(4)  # places it in a picture; no other result includes it
        self.tint = False  # whether pictures colour each placement by its stage

        self.surfaces = tuple(Surface(*group, self.stage_count, count) for group in staging.by_material(pieces))
        casts = np.ones(count) if shadows is None else checked_rows("shadows", shadows, count, ())
        self._casters = np.flatnonzero(casts)
        self.shadow = self._build_shadow(staging.shadow_pieces(pieces))
        self.revision = next(revisions)  # its pose, and so its shadow, never changes
        self.model = self._stage_model()
        self._bounds = _bounds(pieces, self.matrices)
        self._stages: Ints = np.full(count, HIDDEN)
        self._restage(np.zeros(count, np.intp))

    @property
    def all_surfaces(self) -> tuple[Surface, ...]:
        """The visible ones, then the shadow if there is one: those of `model.meshes`, in order."""
        return self.surfaces if self.shadow is None else (*self.surfaces, self.shadow)

    def _build_shadow(self, pieces: Sequence[staging.Piece]) -> Surface | None:
        if not pieces or not len(self._casters):
            return None
        shadow = Surface(Material("shadow"), pieces, 1, self.count)
        shadow.restage(self._casters, np.full_like(self._casters, HIDDEN), np.zeros_like(self._casters))
        return shadow

    def _stage_model(self) -> RenderModel:
        """Every stage once, unplaced, with a mesh for each surface. Pictures draw from its vertices."""
        builder = ModelBuilder(self._name, space=self.space)
        for surface in self.all_surfaces:
            self._add(builder, surface, surface.streams, np.concatenate(surface.stage_triangles))
        return builder.build()

    def _add(self, builder: ModelBuilder, surface: Surface, streams: dict[str, Floats], triangles: Ints) -> None:
        name, is_shadow = surface.material.name, surface is self.shadow
        primitive = Primitive(staging.as_geometry(streams), triangles.ravel(), builder.add_material(surface.material))
        mesh = builder.add_mesh(name, [primitive])
        builder.add_node(name, mesh=mesh, visible=not is_shadow, role=SHADOW_ROLE if is_shadow else "")

    @property
    def stages(self) -> Ints:
        """The stage that each placement shows, or -1."""
        return self._stages.copy()

    @property
    def triangle_count(self) -> int:
        """Of those shown now."""
        shown = np.bincount(self._stages + 1, minlength=self.stage_count + 1)[1:]
        return sum(int(shown @ [len(one) for one in surface.stage_triangles]) for surface in self.surfaces)

    def update(self, eye: ArrayLike) -> int:
        """Choose each stage by the distance from `eye` to the placement's origin. Returns how many changed."""
        point = np.asarray(eye, np.float64)
        if point.shape != (3,) or not np.isfinite(point).all():
            raise ValueError(f"the eye is 3 finite numbers, not {eye!r}")
        apart = self._origins - point[:, None]
        squared = np.einsum("ij,ij->j", apart, apart)
        stages = self._thresholds.searchsorted(squared)
        if self._hide_beyond is not None:
            stages[squared > self._hide_beyond] = HIDDEN
        return self._restage(stages)

    def set_stages(self, stages: ArrayLike) -> int:
        """A stage for each placement: negative hides, and past the end is the last. Returns how many changed."""
        numbers = checked_rows("stages", stages, self.count, ())
        if (numbers % 1).any():
            raise ValueError("stages must be whole numbers")
        return self._restage(numbers.clip(HIDDEN, self.stage_count - 1).astype(np.intp))

    def _restage(self, stages: Ints) -> int:
        changed = (stages != self._stages).nonzero()[0]
        if len(changed):
            old, new = self._stages[changed], stages[changed]
            for surface in self.surfaces:
                surface.restage(changed, old, new)
            self._stages = stages
        return len(changed)

    def bounds(self) -> Floats:
        """(2, 3): a box that holds every placement at every stage."""
        return self._bounds.copy()

    def triangles(self) -> Floats:
        """(n, 3, 3): those shown now, surface by surface."""
        runs = (run for surface in self.surfaces for run in self._runs(surface, positions_only=True))
        return np.concatenate([np.empty((0, 3, 3)), *(run.streams["positions"][run.triangles] for run in runs)])

    def to_model(self) -> RenderModel:
        """What is shown now, and the shadow mesh, as an ordinary model. Empty surfaces are left out."""
        builder = ModelBuilder(self._name, space=self.space)
        builder.carried = self._carried
        for surface in self.all_surfaces:
            if runs := list(self._runs(surface)):
                self._add(builder, surface, *staging.joined(runs)[:2])
        return builder.build()

    def _runs(self, surface: Surface, *, positions_only: bool = False) -> Iterator[staging.Piece]:
        """For each stage in use, a surface's vertices through every placement that shows it."""
        is_shadow = surface is self.shadow
        for stage, triangles in enumerate(surface.stage_triangles):
            placements = self._casters if is_shadow else np.flatnonzero(self._stages == stage)
            if not len(placements) or not len(triangles):
                continue
            used, corners = np.unique(triangles, return_inverse=True)
            stored, matrices = {name: one[used] for name, one in surface.streams.items()}, self.matrices[placements]
            positions = transforms.transform_points(stored.pop("positions"), matrices).reshape(-1, 3)
            streams = {} if positions_only else staging.transformed(stored, matrices[:, None, :3, :3])
            if self.colors is not None and "colors" in streams:
                streams["colors"] = self.colors[placements].repeat(len(used), axis=0)
            rebased = staging.repeated(corners.reshape(-1, 3), len(used), self.mirrored[placements] > 0)
            streams["positions"] = positions
            yield staging.Piece(stage, surface.material, streams, rebased, not is_shadow, is_shadow)

    def __repr__(self) -> str:
        return f"<Combiner {self._name!r}: {self.count} placements, {self.stage_count} stages>"


def _checked_distances(distances: ArrayLike, stage_count: int) -> Floats:
    values = np.array(distances, np.float64, ndmin=1)
    if values.shape != (stage_count - 1,):
        raise ValueError(f"{stage_count} stages need {stage_count - 1} distances, not {values.size}")
    if not ((values >= 0).all() and (values[1:] > values[:-1]).all()):
        raise ValueError(f"distances must be 0 or more and in rising order, not {values.tolist()}")
    return values


def _check_size(pieces: Sequence[staging.Piece], count: int) -> None:
    """As if every placement showed the largest stage."""
    if not pieces:
        raise ModelError("the stages have no triangles to combine")
    stages, where = [piece.stage for piece in pieces], f"{count:,} placements"
    vertices = np.bincount(stages, [len(piece.streams["positions"]) for piece in pieces])
    indices = np.bincount(stages, [piece.triangles.size for piece in pieces])
    limits.check("vertices", count * int(vertices.max()), where)
    limits.check("indices", count * int(indices.max()), where)
    if count * int(indices.sum()) >= 2**31:
        raise ModelError("the stages together have more corners than 32-bit indices can number", where=where)


def _bounds(pieces: Sequence[staging.Piece], matrices: Floats) -> Floats:
    if not len(matrices):
        return np.zeros((2, 3))
    points = np.concatenate([piece.streams["positions"] for piece in pieces])
    return transforms.box_around_copies(box_around(points), matrices)
