import numpy as np
import pytest

from tests.support.scenes import square, unlit
from viewer import Camera, Renderer


@pytest.mark.parametrize("samples", [1, 4])
def test_a_large_picture_keeps_no_colour_or_depth_of_the_last(samples):
    wall = square(unlit(1, 0, 0))
    far, close = Camera((0, 0, 6), (0, 0, 0)), Camera((0, 0, 0.1), (0, 0, 0))
    with Renderer((601, 503), samples) as renderer:
        first = renderer.render(wall, far)
        assert 0 < first[..., 3].mean() < 128
        assert renderer.render(wall, close)[..., 3].all()
        np.testing.assert_array_equal(renderer.render(wall, far), first)
        assert not renderer.render([], far).any()
