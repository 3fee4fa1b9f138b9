"""Faults in triangles and textures."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from viewer.analysis.checks.places import Piece, graded, pieces
from viewer.maths import Bools, Ints
from viewer.model import Finding, Image, RenderModel
from viewer.model.report import Place

_THINNEST = 1e-7  # height over length: about what float32 can tell from a line
_WASTEFUL = 0.02  # of a model's triangles; triangulating leaves a few slivers in most sound models


def surface_faults(model: RenderModel) -> Iterator[Finding]:
    every = list(pieces(model))
    yield from _degenerate(model, [piece for piece in every if piece.parts[0].mode == "triangles"])
    yield from _missing_textures(model, every)


def _degenerate(model: RenderModel, surfaces: list[Piece]) -> Iterator[Finding]:
    places, total = [], 0
    for piece in surfaces:
        triangles = piece.corners().reshape(-1, 3)
        total += len(triangles)
        if len(flat := triangles[without_area(model, piece, triangles)]):
            message = f"no area in {len(flat):,} of its {len(triangles):,} triangles"
            places.append(piece.place(message, len(flat), np.unique(flat)))
    wasteful = sum(place.value or 0 for place in places) > _WASTEFUL * total
    return graded("triangles-degenerate", places if wasteful else [], places)


def without_area(model: RenderModel, piece: Piece, triangles: Ints) -> Bools:
    """Triangles that a morph may open out are not counted."""
    axes = model.vertices.positions[piece.block.rows].T.astype(np.float64, order="C")
    first, second, third = (axes.take(corner, axis=1) for corner in triangles.T)
    u, v = second - first, third - first
    areas = sum((u[i] * v[j] - u[j] * v[i]) ** 2 for i, j in ((0, 1), (1, 2), (2, 0)))
    flat: Bools = np.sqrt(areas) <= _THINNEST * np.maximum((u * u).sum(axis=0), (v * v).sum(axis=0))
    if piece.block.morphs and flat.any():
        moved = np.zeros(piece.block.count, bool)
        for target in piece.block.morphs:
            if target.positions is not None:
                moved[np.asarray(target.vertices)[target.positions.any(axis=1)]] = True
        flat &= ~moved[triangles].any(axis=1) | (triangles == np.roll(triangles, 1, axis=1)).any(axis=1)
    return flat


def _missing_textures(model: RenderModel, every: list[Piece]) -> Iterator[Finding]:
    """The finding that loading made, with the first part that wears each image."""
    known = next((finding for finding in model.report.findings if finding.code == "texture-missing"), None)
    wearers: dict[Image, Piece] = {}
    for piece in every:
        for material in (piece.parts[0].material, *piece.parts[0].variants.values()):
            for texture in model.materials[material].textures.values():
                if texture.image.missing:
                    wearers.setdefault(texture.image, piece)
    if known is None:  # an image that says where it was sought has a finding of another code
        unsought = ((image, piece) for image, piece in wearers.items() if not image.sought)
        places = [piece.place(f"there is no image {image.name!r}") for image, piece in unsought]
        yield from graded("texture-missing", places)
    else:
        yield replace(known, places=tuple(_located(place, wearers) for place in known.places))


def _located(place: Place, wearers: dict[Image, Piece]) -> Place:
    for image, piece in wearers.items():
        if image.name == place.missing:
            return place._replace(node=piece.placement.node, part=piece.parts[0].primitive)
    return place
