import numpy as np
import pytest

from viewer.analysis.diff.pairing import gaps


def test_an_axis_that_both_scale_to_nothing_makes_no_gap():
    assert gaps(np.diag([1, 1, 0.0, 1]), np.diag([1, 1, -1e-7, 1])).tolist() == [0, 0, 0]


def test_an_axis_that_only_one_scales_to_nothing_is_a_whole_change_of_scale():
    assert gaps(np.diag([1, 1, 0.0, 1]), np.eye(4))[2] == pytest.approx(1)
