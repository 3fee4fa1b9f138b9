import random
from itertools import pairwise

import numpy as np
import pytest

from viewer.app.tools.timeline import ticks
from viewer.app.tools.timeline.ticks import Scale


def labels(found):
    return [tick.label for tick in found if tick.label]


def test_labels_are_round_numbers_among_the_authors_frames():
    found = ticks.frame_ticks(Scale(0, 600, 1.0), fps=30, first_frame=-7)
    assert labels(found) == ["-5", "0", "5", "10", "15", "20"]
    assert [tick.time for tick in found] == pytest.approx([frame / 30 for frame in range(31)])


def test_any_ruler_has_steps_of_1_2_or_5_with_room_between():
    generator = random.Random(3)
    for _ in range(200):
        scale = Scale(10, generator.uniform(900, 3000), 10 ** generator.uniform(-1, 6))
        frames = ticks.frame_ticks(scale, generator.choice([24, 29.97, 120]), generator.randint(-50, 2000))
        assert len(frames) <= scale.width / ticks.TICK_GAP + 1
        for found in (frames, ticks.second_ticks(scale)):
            named = [(scale.x(time), float(label.removesuffix(" s"))) for time, label in found if label]
            assert len(named) >= 2
            for (x, value), (next_x, next_value) in pairwise(named):
                assert next_x - x >= 60 - 1e-6
                assert f"{next_value - value:.3e}"[:5] in ("1.000", "2.000", "5.000")


def test_a_still_pose_has_one_frame():
    scale = Scale(10, 600, 0.0)
    assert ticks.frame_ticks(scale, 30, 4) == [(0.0, "4")]
    assert ticks.second_ticks(scale) == []
    assert ticks.key_spans(scale, np.zeros(1), 4) == [(10, 10)]


def test_the_pointer_is_clamped_to_the_clip():
    assert [Scale(100, 200, 4.0).time(x) for x in (0, 150, 999)] == [0, 1, 4]


def test_close_keys_join_and_keys_outside_the_clip_are_left_out():
    times = np.array([-1, 0, 0.5, 0.51, 0.52, 1, 2])
    assert ticks.key_spans(Scale(10, 100, 1.0), times, 4) == [(10, 10), (60, 62), (110, 110)]
    assert ticks.key_spans(Scale(10, 100, 1.0), np.linspace(0, 1, 100_000), 4) == [(10, 110)]
    assert ticks.key_spans(Scale(10, 100, 1.0), np.empty(0), 4) == []


def test_typed_frames():
    assert [ticks.typed_frame(text) for text in ("12", "-3", "7.6", "", "1-", "1e999")] == [
        12,
        -3,
        8,
        *[None] * 3,
    ]
