from itertools import pairwise

import numpy as np
import pytest

from tests.support.scenes import CORNERS, square
from tests.support.swaying import hanging, play
from viewer import ModelInstance
from viewer.animation import VertexSpringSolver
from viewer.model import Sway

CLOTH = Sway([0, 20, 128, 255], displacement=0.05, tightness=4, period=6)
SLIDE = ("translation", [0, 0.5, 1], [(0, 0, 0), (0.4, 0.1, 0), (0, 0, 0.2)])
TURN = ("rotation", [0, 1], [(0, 0, 0, 1), (0.1, 0.2, 0.3, 0.927)])
GROW = ("scale", [0, 1], [(1, 1, 1), (1.2, 1.2, 1.2)])


def played(sway, *tracks, frames, seconds=1 / 60):
    swayer = VertexSpringSolver(ModelInstance(hanging(sway, *tracks)))
    play(swayer, frames, seconds)
    return swayer


def offsets(swayer):
    (only,) = swayer.instance.sway_offsets.values()
    return only


def one_vertex(rest, held, sway, matrices, substeps):
    """The spring's definition, an axis at a time."""
    if held <= 0:
        return [0, 0, 0]
    limit, h = sway.displacement * (1 - held / 255), 1 / 60 / substeps
    p, v = list(rest), [0.0, 0.0, 0.0]
    for before, after in pairwise(matrices):
        p = list(np.linalg.solve(after.T, before.T @ [*p, 1])[:3])
        v = list(np.linalg.solve(after.T, before.T @ [*v, 0])[:3])
        for axis in [0, 1, 2] * substeps:
            v[axis] += (0.5 * held * sway.tightness * (rest[axis] - p[axis]) - 1.5 * sway.period * v[axis]) * h
            p[axis] = min(max(p[axis] + v[axis] * h, rest[axis] - limit), rest[axis] + limit)
    return np.subtract(p, rest)


@pytest.mark.parametrize("frames", [1, 7, 40, 80])
@pytest.mark.parametrize(("sway", "substeps"), [(CLOTH, 1), (Sway([0, 20, 128, 250], 0.5, 100, 1), 2)])
def test_the_motion_follows_the_formula(sway, substeps, frames):
    swayer = played(sway, SLIDE, TURN, GROW, frames=frames)
    probe, matrices = ModelInstance(swayer.instance.model), []
    for frame in range(frames + 1):
        probe.seek("move", frame / 60)
        matrices.append(probe.world_matrices()[1])
    expected = [one_vertex(*pair, sway, matrices, substeps) for pair in zip(CORNERS, sway.constraints, strict=True)]
    assert np.abs(expected).max() > 1e-4
    np.testing.assert_allclose(offsets(swayer), expected, atol=1e-6)


@pytest.mark.parametrize("rate", [20, 30, 50, 240])
def test_the_frame_rate_does_not_change_the_motion(rate):
    sway = Sway([0, 20, 128, 255], 1.0, 4, 6)
    other = played(sway, SLIDE, frames=round(0.4 * rate), seconds=1 / rate)
    np.testing.assert_allclose(offsets(other), offsets(played(sway, SLIDE, frames=24)), atol=1e-6)


def test_it_is_for_display_only_and_rests_when_told():
    swayer = played(CLOTH, SLIDE, frames=10)
    instance, still = swayer.instance, ModelInstance(swayer.instance.model)
    still.seek("move", instance.time)
    assert offsets(swayer).any()
    np.testing.assert_array_equal(instance.triangles(), still.triangles())

    instance.seek("move", 1.5)
    swayer.rest()
    assert not instance.sway_offsets
    play(swayer, 2)
    np.testing.assert_allclose(offsets(swayer), 0, atol=1e-9)


def test_the_revision_is_new_exactly_when_the_picture_is():
    swayer = played(CLOTH, SLIDE, frames=3)
    swinging = swayer.instance.revision
    swayer.advance(1 / 60)
    swung = swayer.instance.revision
    swayer.rest()
    rested = swayer.instance.revision
    swayer.rest()
    assert swinging != swung != rested == swayer.instance.revision


def test_a_jump_of_over_a_metre_is_not_motion():
    def after_jump(metres):
        return offsets(played(CLOTH, ("translation", [0, 0.01], [(0, 0, 0), (metres, 0, 0)]), frames=1))

    assert after_jump(0.9).any()
    assert not after_jump(1.1).any()


@pytest.mark.parametrize("sway", [CLOTH, Sway([1, 20, 128, 255], 0.05, 1e30, 1e30)])
def test_offsets_stay_in_reach_through_zero_scale_and_stalls(sway):
    swayer = played(sway, SLIDE, ("scale", [0, 0.1, 0.2, 0.3], [(1,) * 3, (0,) * 3, (0,) * 3, (1,) * 3]), frames=1)
    for seconds in [1 / 60] * 25 + [1e9]:
        play(swayer, 1, seconds)
        assert (np.abs(offsets(swayer)) <= 0.05).all()


def test_a_model_without_springs_is_left_alone():
    instance = square()
    assert VertexSpringSolver.wanted(hanging(CLOTH, SLIDE))
    assert not VertexSpringSolver.wanted(instance.model)
    pose, swayer = instance.pose, VertexSpringSolver(instance)
    swayer.advance(0.1)
    swayer.advance(0.1)
    assert instance.pose is pose
