import numpy as np
import pytest

from viewer.maths.corners import weld


@pytest.mark.parametrize("seams", [0, 1])
@pytest.mark.parametrize("spacing", [1, 3, 1000])
def test_sets_are_the_distinct_rows_in_order(seams, spacing):
    random = np.random.default_rng(0)
    index = random.integers(-5, 20, 200) * spacing
    other = np.stack([index % 7, seams * random.integers(0, 2, 200)], axis=1)
    _, first, inverse = np.unique(np.column_stack([index, other]), axis=0, return_index=True, return_inverse=True)
    assert [found.tolist() for found in weld(index, other)] == [first.tolist(), inverse.ravel().tolist()]
