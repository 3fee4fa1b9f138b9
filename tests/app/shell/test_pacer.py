import math
import re
from pathlib import Path

import viewer.app
from viewer.app.shell.pacer import SETTLING_FRAMES, Pacer


def frames_until_idle(pacer, now):
    times = []
    while pacer.due < math.inf:
        now = max(now, pacer.due)
        pacer.begin_frame(now)
        times.append(now)
    return times


def test_a_change_costs_a_few_paced_frames_and_then_none():
    pacer = Pacer(frame_interval=0.1)
    frames_until_idle(pacer, 0)
    pacer.changed()
    times = frames_until_idle(pacer, 10)
    assert len(times) == SETTLING_FRAMES
    assert times[0] == 10
    assert 0.05 < times[1] - times[0] <= 0.1


def test_an_alarm_set_again_rings_once_at_its_new_time():
    pacer = Pacer(frame_interval=0.1)
    frames_until_idle(pacer, 0)
    pacer.set_alarm("tooltip", 5)
    pacer.set_alarm("tooltip", 7)
    times = frames_until_idle(pacer, 1)
    assert (times[0], len(times)) == (7, SETTLING_FRAMES)


def test_the_window_reads_no_clock_that_is_coarse_on_windows():
    """`monotonic` and `time` tick every 15.6 ms there before Python 3.13, which is a whole frame."""
    coarse = re.compile(r"\bmonotonic\b|\btime\.time\(")
    sources = Path(viewer.app.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if coarse.search(path.read_text("utf-8"))] == []
