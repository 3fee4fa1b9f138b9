import numpy as np
import pytest

import viewer
from tests.support.arm import ELBOW, arm
from tests.support.rigs import turn
from viewer.app.tools.posing.manipulator import bone_grip
from viewer.maths import quaternions
from viewer.model import Space


@pytest.mark.parametrize("own", [(1, 1, 1), (1, -1, 1)])
@pytest.mark.parametrize("above", [(2, 2, 2), (-1, 1, 1)])
@pytest.mark.parametrize("left_handed", [False, True])
def test_a_bone_turns_as_the_gizmo_does_through_any_mirror(own, above, left_handed):
    instance = viewer.ModelInstance(arm(scale=above, rotation=turn((1, 2, 3), 50)))
    instance.override(ELBOW, scale=own)
    view = viewer.Camera((3, 4, 20)).resolve((100, 100), Space(left_handed=left_handed), instance.bounds())
    before = (instance.pose.world[ELBOW] @ view.view)[:3, :3]
    grip = bone_grip(instance, view, ELBOW, "rotation")
    drag, dragged = quaternions.to_matrices(turn((3, 1, 2), 70)), grip.start.copy()
    dragged[:3, :3] = dragged[:3, :3] @ drag
    grip.matrix = type(grip.matrix)(dragged.ravel().tolist())
    instance.override(ELBOW, rotation=grip.value())
    assert np.allclose((instance.pose.world[ELBOW] @ view.view)[:3, :3], before @ drag, atol=1e-5)
