from dataclasses import replace

import numpy as np
import pytest

import viewer
from tests.support.faults import CleanRig
from tests.support.walker import HEAD, HIPS, LEFT_FOOT, TIMES, nod, turns, walker
from viewer import Space
from viewer.analysis.checks.clips import clip_findings
from viewer.animation.deform import posed_triangles
from viewer.animation.evaluation import pose_at
from viewer.editing.edits import CloseLoop, PinFeet, SmoothJumps
from viewer.editing.motion_repairs import APPLY
from viewer.maths import quaternions
from viewer.model.clip_list import draft_of, with_clip_replaced
from viewer.model.errors import UnknownNameError

CODES = {CloseLoop: "loop-pop", PinFeet: "foot-slide", SmoothJumps: "rotation-jump"}


def codes(model):
    return [finding.code for finding in clip_findings(model)]


def repaired(model, kind, clip="0"):
    assert CODES[kind] in codes(model)
    mended, _ = APPLY[kind](model, kind(clip))
    assert codes(mended) == []
    assert APPLY[kind](mended, kind(clip))[0] is mended
    return mended


def places(model, clip=0):
    return pose_at(model, model.clips[clip], TIMES * model.clips[clip].duration).world[..., 3, :3]


def mesh_error(model, clean, clip=0):
    """The furthest that a vertex is from the clean model's, as a share of its size."""
    ours, theirs = (
        np.array([posed_triangles(m, pose_at(m, m.clips[clip], t)) for t in TIMES * m.clips[clip].duration])
        for m in (model, clean)
    )
    return np.linalg.norm(ours - theirs, axis=-1).max() / np.linalg.norm(np.ptp(theirs[0], axis=(0, 1)))


def changed(old, new, clip=0):
    before = {track.target: track.values for track in old.clips[clip].tracks}
    return {(t.item, t.name) for t in new.clips[clip].tracks if not np.array_equal(t.values, before.get(t.target))}


def bent(degrees):
    rig = CleanRig()
    rig.rotations = quaternions.multiply(rig.rotations, turns(degrees, axis=2))
    return rig.build()


def kneed(stride=0.6, mirror=1):
    """Legs of two bones 0.55 long, keyed by rotation alone. The hips go 1.2 a second, so a stride of 0.6 is sound."""
    builder = viewer.ModelBuilder("kneed")
    hips = builder.add_node("hips", builder.add_node("stage", scale=(mirror, 1, 1)), translation=(0, 1, 0))
    builder.add_node("head", hips, translation=(0, 0.8, 0))
    tracks = [viewer.Track(hips, "translation", TIMES, np.column_stack([0 * TIMES, 1 + 0 * TIMES, 1.2 * TIMES]))]
    for side, phase in ((0.1, (TIMES + 0.2) % 1), (-0.1, (TIMES + 0.7) % 1)):
        ahead, down = 2 * stride * (abs(phase - 0.5) - 0.25), 1 - 0.15 * np.maximum(-np.sin(2 * np.pi * phase), 0)
        swing, bend = -np.degrees(np.arctan2(ahead, down)), np.degrees(np.arccos(np.hypot(ahead, down) / 1.1))
        thigh = builder.add_node(f"thigh{side}", hips, translation=(side, 0, 0))
        shin = builder.add_node(f"shin{side}", thigh, translation=(0, -0.55, 0))
        foot = builder.add_node(f"foot{side}", shin, translation=(0, -0.55, 0))
        tracks += [viewer.Track(thigh, "rotation", TIMES, turns(swing - bend))]
        tracks += [viewer.Track(shin, "rotation", TIMES, turns(2 * bend))]
        tracks += [viewer.Track(foot, "rotation", TIMES, turns(-swing - bend))]
    builder.add_clip("walk", tracks)
    return builder.build()


@pytest.mark.parametrize("kind", CODES)
def test_a_sound_clip_is_left_alone_and_a_missing_one_is_named(kind):
    model = walker()
    assert APPLY[kind](model, kind("walk"))[0] is model
    with pytest.raises(UnknownNameError, match="run"):
        APPLY[kind](model, kind("run"))


@pytest.mark.parametrize("frames", [[1], [12], [29], [3, 6, 9, 12, 15, 18, 21, 24, 27]])
def test_stray_keys_are_replaced_and_no_others(frames):
    model = bent(60.0 * np.isin(np.arange(31), frames))
    mended = repaired(model, SmoothJumps)
    assert mesh_error(mended, CleanRig().build()) < 0.005
    differs = (mended.clips[0].tracks[0].values != model.clips[0].tracks[0].values).any(axis=1)
    assert np.flatnonzero(differs).tolist() == frames


def test_a_drift_is_spread_over_the_loop():
    swing = 80 * np.sin(np.pi * TIMES) ** 2
    assert mesh_error(repaired(bent(swing + 18 * TIMES), CloseLoop), bent(swing)) < 0.005


@pytest.mark.parametrize("time", [0, 1])
def test_one_wrong_frame_at_the_seam_takes_the_whole_gap(time):
    assert mesh_error(repaired(bent(20.0 * (time == TIMES)), CloseLoop), CleanRig().build()) < 0.005


def test_closing_a_loop_keeps_its_travel_and_says_what_moved():
    model = walker(head=nod() + 15 * TIMES)
    mended, said = APPLY[CloseLoop](model, CloseLoop("walk"))
    assert changed(model, mended) == {(HEAD, "rotation")}
    assert said == "Closed the loop in walk: bones turned by up to 15.0° and moved by up to 0 units."


def test_a_repair_speaks_in_the_unit_that_the_model_states():
    model = replace(walker(left=0.4, scale=100), space=Space(metres_per_unit=0.01))
    assert APPLY[PinFeet](model, PinFeet("walk"))[1].endswith("moved by up to 15 cm.")  # half of the slide


def test_a_root_closes_its_height_and_tilt_but_not_its_travel():
    clean = walker()
    clip = clean.clips[0]
    travel, _, *others = clip.tracks
    rising = replace(travel, values=travel.values + np.outer(TIMES == 1, (0, 0.1, 0)))
    leaning = viewer.Track(HIPS, "rotation", TIMES, turns(10.0 * (TIMES == 1)))
    mended = repaired(with_clip_replaced(clean, clip, draft_of(clip, tracks=[rising, leaning, *others])), CloseLoop)
    assert places(mended) == pytest.approx(places(clean), abs=1e-4)


@pytest.mark.parametrize("scale", [1, 100])
def test_a_free_foot_is_pinned_by_moving_it(scale):
    model = walker(left=0.4, scale=scale)
    mended = repaired(model, PinFeet)
    assert changed(model, mended) == {(LEFT_FOOT, "translation")}
    assert places(mended) == pytest.approx(places(walker(scale=scale)), abs=0.02 * 1.8 * scale)


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("stride", [0.3, 0.85])
def test_a_leg_is_pinned_by_turning_it_and_still_loops(stride, mirror):
    model = kneed(stride, mirror=mirror)
    mended = repaired(model, PinFeet)
    assert {name for _, name in changed(model, mended)} == {"rotation"}
    ours = places(mended)
    assert ours == pytest.approx(places(kneed(mirror=mirror)), abs=0.02 * 1.8)
    assert ours[-1, 1:] - (0, 0, 1.2) == pytest.approx(ours[0, 1:], abs=1e-4)


def test_a_foot_that_slides_nearly_as_far_is_pinned_too():
    mended = repaired(walker(left=0.74, right=0.8), PinFeet)
    assert places(mended) == pytest.approx(places(walker()), abs=0.02)


def test_a_slide_beyond_the_legs_reach_is_refused():
    model = kneed()
    clip = model.clips[0]
    travel, *others = clip.tracks
    racing = draft_of(clip, tracks=[replace(travel, values=travel.values * (1, 1, 8)), *others])
    with pytest.raises(viewer.ModelError, match="reach"):
        APPLY[PinFeet](with_clip_replaced(model, clip, racing), PinFeet("walk"))


def test_the_knights_chop_is_pinned_and_keeps_its_first_and_last_pose(corpus):
    model, name = viewer.load(corpus / "retarget/kaykit_knight.glb"), "Dualwield_Melee_Attack_Chop"
    mended = repaired(model, PinFeet, name)
    before, after = places(model, name), places(mended, name)
    assert after[[0, -1]] == pytest.approx(before[[0, -1]], abs=1e-4)
    assert np.ptp(after[:9, model.nodes.index("toes.l"), ::2], axis=0).max() < 0.005
