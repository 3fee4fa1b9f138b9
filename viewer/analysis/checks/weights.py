"""Faults in skin weights, judged as the file gave them."""

from collections.abc import Iterator
from itertools import groupby, product

import numpy as np

from viewer.analysis.checks.places import Piece, graded, pieces
from viewer.analysis.checks.strays import Skeleton, find_strays
from viewer.analysis.surface import SkinnedSurface
from viewer.analysis.weights import block_rows
from viewer.model import Finding, RenderModel
from viewer.model.meshes import GivenWeights
from viewer.model.report import Place
from viewer.model.validation.weights import SUM_TOLERANCE
from viewer.words import counted


def weight_faults(model: RenderModel, max_joints: int | None, max_influences: int | None) -> Iterator[Finding]:
    skinned = [
        (piece, given) for piece in pieces(model) if piece.placement.skin and (given := piece.block.given_weights)
    ]
    yield from graded("vertex-unweighted", [place for pair in skinned for place in _unweighted(*pair)])
    yield from graded("weights-not-normalized", [place for pair in skinned for place in _unnormalized(*pair)])
    yield from graded("weights-stray", list(_strays(model, [piece for piece, _ in skinned])))
    if max_joints is not None:
        yield from graded("joints-over-budget", [p for piece, _ in skinned for p in _many_joints(piece, max_joints)])
    if max_influences is not None:
        yield from graded("influences-over-budget", [p for pair in skinned for p in _crowded(*pair, max_influences)])


def _unweighted(piece: Piece, given: GivenWeights) -> Iterator[Place]:
    if len(vertices := piece.drawn(given.sums == 0)):
        yield piece.place(f"{_have(len(vertices))} no weight", len(vertices), vertices)


def _unnormalized(piece: Piece, given: GivenWeights) -> Iterator[Place]:
    errors = np.abs(given.sums - 1)
    if len(vertices := piece.drawn((given.sums > 0) & (errors > SUM_TOLERANCE))):
        worst = float(given.sums[vertices[errors[vertices].argmax()]])
        yield piece.place(f"{_have(len(vertices))} weights that do not sum to 1 (worst: {worst:.4g})", worst, vertices)


def _strays(model: RenderModel, skinned: list[Piece]) -> Iterator[Place]:
    skeleton = Skeleton(model)
    for placement, own in groupby(skinned, lambda piece: piece.placement):
        surface, rows = SkinnedSurface(model, placement), dict(block_rows(placement))
        for piece, stray in product(own, find_strays(surface, skeleton)):
            marked = np.zeros(placement.mesh.vertex_count, bool)
            marked[stray.vertices] = True
            if len(vertices := piece.drawn(marked[rows[piece.block]])):
                bone = model.nodes[int(surface.skin.joints[stray.joint])].name
                message = f"{_have(len(vertices))} a weight of up to {stray.weight:.2g} on the far bone {bone!r}"
                yield piece.place(message, stray.weight, vertices)


def _many_joints(piece: Piece, budget: int) -> Iterator[Place]:
    used = len(np.unique(np.concatenate([part.joints for part in piece.parts])))
    if used > budget:
        yield piece.place(f"it uses {counted(used, 'joint', 'joints')}, and the budget is {budget}", used)


def _crowded(piece: Piece, given: GivenWeights, budget: int) -> Iterator[Place]:
    if len(vertices := piece.drawn(given.influences > budget)):
        most = int(given.influences[vertices].max())
        yield piece.place(f"{_have(len(vertices))} up to {most} influences, and the budget is {budget}", most, vertices)


def _have(vertices: int) -> str:
    return counted(vertices, "vertex has", "vertices have")
