"""Fitting a mesh of any number of joints to draws of at most 64."""

from collections.abc import Iterator, Sequence

import numpy as np

from viewer.maths import Ints
from viewer.model.lean_dataclass import dataclass
from viewer.model.meshes import PALETTE_SIZE


@dataclass(frozen=True)
class Draw:
    faces: Ints  # (n, corners); may name copied vertices
    joints: Ints


@dataclass(frozen=True)
class Fit:
    draws: list[list[Draw]]  # for each primitive
    copied: Ints  # the vertex that each copy repeats
    lanes: Ints  # for the vertices and then the copies: positions in their draw's joints


def fit_palettes(joints: Ints, primitives: Sequence[Ints]) -> Fit:
    """`joints` is (vertices, lanes); a primitive is (faces, corners). A vertex in two palettes is copied."""
    used = np.flatnonzero(np.bincount(joints.ravel()))
    if len(used) <= PALETTE_SIZE:
        return Fit([[Draw(faces, used)] for faces in primitives], np.empty(0, np.intp), _lanes(joints, used))

    lanes = [np.zeros(joints.shape, np.uint8)]
    claimed = np.zeros(len(joints), bool)
    copied: list[Ints] = []
    total = len(joints)
    draws: list[list[Draw]] = []
    for faces in primitives:
        draws.append([])
        for run, palette in _runs(joints, faces):
            vertices, corners = np.unique(run, return_inverse=True)
            taken = claimed[vertices]
            own_lanes = _lanes(joints[vertices], palette)
            lanes[0][vertices[~taken]] = own_lanes[~taken]
            lanes.append(own_lanes[taken])
            copied.append(vertices[taken])
            claimed[vertices] = True
            vertices[taken] = total + np.arange(len(copied[-1]))
            total += len(copied[-1])
            draws[-1].append(Draw(vertices[corners].reshape(run.shape), palette))
    return Fit(draws, np.concatenate(copied), np.concatenate(lanes))


def _lanes(joints: Ints, palette: Ints) -> "np.ndarray[tuple[int, ...], np.dtype[np.uint8]]":
    slots = np.zeros(palette[-1] + 1, np.uint8)
    slots[palette] = np.arange(len(palette))
    return slots[joints]


def _runs(joints: Ints, faces: Ints) -> Iterator[tuple[Ints, Ints]]:
    """Runs of faces, each with its sorted joints. A face has at most 48, so every run holds one."""
    # Joints near in number are mostly near on the body, so this order gives long runs.
    faces = faces[np.argsort(joints.min(axis=1)[faces].min(axis=1), kind="stable")]
    start, window = 0, 64
    while start < len(faces):
        wanted = joints[faces[start : start + window]]
        distinct, first_lane = np.unique(wanted, return_index=True)
        if len(distinct) <= PALETTE_SIZE and start + window < len(faces):
            window *= 2
            continue
        first_face = first_lane // wanted[0].size
        length = len(wanted) if len(distinct) <= PALETTE_SIZE else int(np.sort(first_face)[PALETTE_SIZE])
        yield faces[start : start + length], distinct[first_face < length]
        start, window = start + length, 2 * length
