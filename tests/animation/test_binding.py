import numpy as np
import pytest

import viewer
from tests.support.arm import POSITIONS, TIP, arm
from tests.support.rigs import rotate, turn


@pytest.mark.parametrize(("scale", "degrees"), [(1, 0), (0.01, -90)])
def test_the_bind_pose_leaves_the_mesh_undeformed_where_the_rest_pose_stands(scale, degrees):
    rotation = turn((1, 0, 0), degrees)
    instance = viewer.ModelInstance(arm(scale=[scale] * 3, rotation=rotation))
    bent = instance.vertices("sleeve")
    instance.rests_in_bind_pose = True
    assert instance.vertices("sleeve") == pytest.approx(rotate(rotation, POSITIONS) * scale)
    assert instance.node_positions()[TIP] == pytest.approx([3 * scale, 0, 0])
    instance.seek("lift", 0)
    assert instance.vertices("sleeve") == pytest.approx(bent)


def test_overrides_apply_over_the_bind_pose():
    instance = viewer.ModelInstance(arm())
    instance.rests_in_bind_pose = True
    instance.override("shoulder", rotation=turn((0, 0, 1), 90))
    assert instance.node_positions()[TIP] == pytest.approx(np.array([0, 3, 0]))
