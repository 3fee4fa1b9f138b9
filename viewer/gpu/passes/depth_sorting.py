"""Depth sorting: blended parts back to front, with the pieces of static batches among them in as few runs as may be."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from viewer.gpu.resources.draw_list import DrawList
from viewer.gpu.resources.draws import Draw
from viewer.gpu.shading import toon
from viewer.maths import Bools, Floats, Ints

MOST_COPIES = 8  # of the picture, for glass to look through; each costs about a full-screen draw
_CELLS = 128  # along each side of the grid in which overlaps are looked for
_MARGIN = 2  # pixels that a point or a line may light beyond its ends
_PIECES_PER_DRAW = 10  # regrouping so many takes as long as one draw


class Blended(NamedTuple):
    draw_list: DrawList
    draw: Draw
    glass: bool  # it writes depth, so it goes by its near side: after whatever it may hold
    sorts_triangles: bool = False  # if it is a run; other draws are captured and sorted by the caller


def back_to_front(blended: Sequence[Blended], projection: Floats, size: tuple[int, int]) -> list[tuple[int, Draw]]:
    """The draws to make, by render queue and then farthest first, each with the index of one that it is drawn like."""
    queues = [toon.render_queue(one.draw_list.material(one.draw)) for one in blended]
    if not any(one.draw.run for one in blended):
        ranked = sorted(range(len(blended)), key=lambda index: (queues[index], _depth(blended[index])))
        return [(index, blended[index].draw) for index in ranked]

    # From here on there is a row for each piece and each loose draw.
    depths, places, pieces = (np.concatenate(column) for column in zip(*map(_rows, blended), strict=True))
    owners = np.arange(len(blended)).repeat([len(one.draw.run.pieces) if one.draw.run else 1 for one in blended])
    lists = {one: number for number, one in enumerate(dict.fromkeys(one.draw_list for one in blended))}
    in_list = np.array([lists[one.draw_list] for one in blended])[owners]
    order = np.lexsort((places, in_list, depths, np.array(queues)[owners]))

    firsts: dict[object, int] = {}
    states = np.array([firsts.setdefault(_state(one), index) for index, one in enumerate(blended)])[owners]
    alone = np.array([one.draw.run is None or _outlined(one) for one in blended])[owners]
    glass = order[np.array([one.glass for one in blended])[owners[order]]]
    alone[glass[:1]] = alone[glass[1 - MOST_COPIES :]] = True  # the picture is copied just before each of these
    states[alone] = len(blended) + np.flatnonzero(alone)
    if (np.count_nonzero(np.diff(states[order])) - np.count_nonzero(alone)) * _PIECES_PER_DRAW > len(order):
        order = order[_regrouped(states[order], _cells(blended, alone, projection, size)[order])]

    cuts = [0, *(np.flatnonzero(np.diff(states[order])) + 1).tolist(), len(order)]
    pieces = pieces[order]
    return _drawn(blended, owners[order[cuts[:-1]]].tolist(), [pieces[start:end] for start, end in pairwise(cuts)])


def _depth(one: Blended) -> float:
    depth = one.draw_list.depth(one.draw)
    return depth + one.draw.gpu_part.radius * one.draw_list.scales(one.draw)[0] if one.glass else depth


def _rows(one: Blended) -> tuple[Floats, Ints, Ints]:
    """Depths, places in the plan, which settle ties, and pieces."""
    posed, run = one.draw_list.batch, one.draw.run
    if posed and run:
        return posed.depths(run.pieces, near_side=one.glass), posed.shared.places[run.pieces], run.pieces
    return np.array([_depth(one)]), np.array([posed.shared.loose_places[one.draw] if posed else 0]), np.array([-1])


def _state(one: Blended) -> object:
    posed, run = one.draw_list.batch, one.draw.run
    return (posed, posed.states.item(run.pieces[0])) if posed and run else one


def _outlined(one: Blended) -> bool:
    return toon.has_outline(one.draw.gpu_part.part, one.draw_list.material(one.draw))


def _corners(one: Blended) -> Floats:
    posed, run = one.draw_list.batch, one.draw.run
    return posed.corners(run.pieces) if posed and run else np.zeros((1, 8, 3))


def _cells(blended: Sequence[Blended], alone: Bools, projection: Floats, size: tuple[int, int]) -> Ints:
    """(rows, 4): the left, top, right and bottom of the cells that each may touch. One that is `alone` has them all."""
    corners = [_corners(one) for one in blended]
    margins = np.repeat(
        [_MARGIN * (one.draw.gpu_part.part.mode != "triangles") for one in blended], [*map(len, corners)]
    )
    x, y, _, w = np.ascontiguousarray((np.concatenate(corners) @ projection[:3] + projection[3]).T)
    with np.errstate(all="ignore"):
        seen, margins = np.stack([x / w, y / w]), 2 * margins / np.array(size)[:, None]
        sides = (np.concatenate([seen.min(axis=1) - margins, seen.max(axis=1) + margins]).T + 1) * (_CELLS / 2)
    sides[alone | (w <= 0).any(axis=0) | np.isnan(sides).any(axis=1)] = 0, 0, _CELLS, _CELLS
    cells: Ints = sides.clip(0, _CELLS - 1).astype(np.intp) + np.array([0, 0, 1, 1])
    return cells


def _regrouped(states: Ints, cells: Ints) -> Ints:
    """An order with longer runs of one state, in which whatever overlaps in the picture keeps its order.

    The states take turns, round and round. Each row gets its state's first turn that is no earlier than any beneath it.
    """
    kinds, numbers = np.unique(states, return_inverse=True)
    latest, count, turns = np.zeros((_CELLS, _CELLS), np.int64), len(kinds), []
    for number, (left, top, right, bottom) in zip(numbers.tolist(), cells.tolist(), strict=True):
        beneath = latest[top:bottom, left:right]
        turn = beneath.item(beneath.argmax())  # a third of the time of `max` on so few
        turn += (number - turn) % count
        beneath.fill(turn)
        turns.append(turn)
    return np.argsort(turns, kind="stable")


def _drawn(blended: Sequence[Blended], owners: list[int], runs: list[Ints]) -> list[tuple[int, Draw]]:
    """Each owner with its own draw if that is loose, or else with a draw of its run of pieces."""
    by_list: dict[DrawList, list[int]] = defaultdict(list)
    for turn, owner in enumerate(owners):
        if blended[owner].draw.run:
            by_list[blended[owner].draw_list].append(turn)
    draws = [blended[owner].draw for owner in owners]
    for draw_list, turns in by_list.items():
        assert draw_list.batch is not None
        if unsorted := [runs[turn] for turn in turns if blended[owners[turn]].sorts_triangles]:
            draw_list.batch.shared.sort_triangles(np.concatenate(unsorted), draw_list.batch.matrices)
        for turn, draw in zip(turns, draw_list.batch.by_depth([runs[turn] for turn in turns]), strict=True):
            draws[turn] = draw
    return list(zip(owners, draws, strict=True))
