import numpy as np

from viewer.app.viewport.picking import Picker, bones_near
from viewer.gpu.overlays.skeleton import Skeleton

# 0, 1 and 2 are a chain, and 3 stands alone.
ARM = Skeleton(np.arange(4), heads=np.array([0, 1]), tails=np.array([1, 2]), tethers=np.zeros(2, bool))
PLACES = np.array([[100.0, 100], [200, 100], [200, 200], [400, 400]])


def test_a_link_picks_the_joint_that_swings_it_within_ten_pixels():
    assert bones_near(ARM, PLACES, (150, 109)) == [0]
    assert bones_near(ARM, PLACES, (150, 111)) == []
    assert bones_near(ARM, PLACES, (85, 100)) == []


def test_a_joint_beats_the_link_that_ends_at_it():
    assert bones_near(ARM, PLACES, (200, 198)) == [2, 1]


def test_a_lone_joint_can_be_picked():
    assert bones_near(ARM, PLACES, (405, 405)) == [3]
    assert bones_near(ARM, PLACES, (412, 400)) == []


def test_what_is_behind_the_eye_is_not_picked():
    places = PLACES.copy()
    places[0] = np.nan
    assert bones_near(ARM, places, (150, 100)) == []
    assert bones_near(ARM, places, (200, 150)) == [1]


def test_coincident_joints_are_all_found():
    assert sorted(bones_near(ARM, np.zeros((4, 2)), (1, 1))) == [0, 1, 2, 3]


def test_clicking_again_cycles_and_clicking_elsewhere_starts_over():
    picker, selected, picks = Picker(), None, []
    for pointer in [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0), (8, 0)]:
        picks.append(selected := picker.click([5, 7, 9], pointer, selected))
    assert picks == [5, 7, 9, 5, 7, 5]
    assert picker.click([], (90, 90), selected) is None
