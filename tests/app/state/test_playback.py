import random
from types import SimpleNamespace

import numpy as np
import pytest

from viewer.app.state.playback import SPEEDS, Playback


def playing(duration=2.0, fps=30.0, first_frame=0, **manner):
    playback = Playback(**manner)
    playback.start(SimpleNamespace(index=0, duration=duration, fps=fps, first_frame=first_frame))
    playback.play()
    return playback


@pytest.mark.parametrize(
    ("manner", "seconds", "time", "still_playing"),
    [
        ({}, 0.5, 0.5, True),
        ({}, 4.5, 0.5, True),
        ({"speed": 0.25}, 1.0, 0.25, True),
        ({"reverse": True}, 0.5, 1.5, True),
        ({"reverse": True}, 2.5, 1.5, True),
        ({"loop": False}, 2.5, 2.0, False),
        ({"loop": False, "reverse": True}, 2.5, 0.0, False),
    ],
)
def test_time_passes(manner, seconds, time, still_playing):
    playback = playing(**manner)
    playback.advance(seconds)
    assert (playback.time, playback.playing) == (pytest.approx(time), still_playing)


@pytest.mark.parametrize(("reverse", "start"), [(False, 0.0), (True, 2.0)])
def test_playing_a_finished_clip_starts_it_again(reverse, start):
    playback = playing(loop=False, reverse=reverse)
    playback.advance(5)
    playback.toggle()
    assert (playback.time, playback.playing) == (start, True)


def test_pausing_rests_on_the_frame_shown():
    playback = playing()
    playback.advance(0.42)
    playback.toggle()
    playback.advance(1)
    assert (playback.frame, playback.time) == (12, pytest.approx(0.4))


def test_a_held_playhead_stays_and_playback_goes_on_from_it():
    playback = playing()
    playback.scrub(1.01)
    playback.advance(0.5)
    assert (playback.time, playback.playing) == (1.0, True)
    playback.end_scrub()
    playback.advance(0.5)
    assert playback.time == 1.5


@pytest.mark.parametrize(("asked", "snap", "time"), [(0.51, False, 0.51), (-3, True, 0), (9, True, 2), (9, False, 2)])
def test_scrubbing_stays_in_the_clip(asked, snap, time):
    playback = playing()
    playback.scrub(asked, snap=snap)
    assert playback.time == time


@pytest.mark.parametrize(("loop", "frame"), [(True, 161), (False, 101)])
def test_a_step_pauses_and_wraps_only_when_looping(loop, frame):
    playback = playing(first_frame=101, loop=loop)
    playback.step(-1)
    assert (playback.frame, playback.playing) == (frame, False)


def test_steps_visit_every_frame_of_a_clip_stored_in_single_precision():
    chance = random.Random(1)
    for _ in range(100):
        fps, last = chance.choice([12, 24, 25, 29.97, 30, 60, 120]), chance.randrange(1, 300)
        playback = playing(float(np.float32(last / fps)), fps)
        seen = []
        for _ in range(last + 1):
            playback.step(1)
            seen.append(playback.frame)
        assert seen == [*range(1, last + 1), 0]


def test_a_clip_that_ends_between_frames_can_be_stepped_to_its_end_and_back():
    playback = playing(0.25, 10)
    playback.step(3)
    assert (playback.frame, playback.time) == (3, 0.25)
    playback.step(-1)
    assert (playback.frame, playback.time) == (2, 0.2)


def test_a_still_pose_does_not_keep_the_window_drawing():
    playback = playing(0.0)
    playback.advance(1)
    assert (playback.moving, playback.time, playback.frame) == (False, 0, 0)


def test_speed_stops_at_its_limits():
    playback = Playback()
    playback.change_speed(-1)
    assert playback.speed == 0.5
    playback.change_speed(100)
    assert playback.speed == SPEEDS[-1]
