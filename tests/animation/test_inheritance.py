import numpy as np
import pytest

from viewer.animation.crowd_pose import CrowdPose
from viewer.animation.pose import Pose, PoseLayout
from viewer.model import ModelBuilder, ModelError

QUARTER_TURN = (0, 0, np.sqrt(0.5), np.sqrt(0.5))


def layout_of(mode, parent_scale):
    builder = ModelBuilder()
    builder.add_node("parent", scale=parent_scale)
    builder.add_node("child", 0, translation=(1, 1, 0), rotation=QUARTER_TURN, scale=(5, 1, 1), inherits_scale=mode)
    builder.add_node("tip", 1, translation=(1, 0, 0))
    return PoseLayout(builder.build())


@pytest.mark.parametrize(
    ("mode", "parent_scale", "tip"),
    [
        ("full", (2, 3, 1), (2, 18, 0)),
        ("aligned", (2, 3, 1), (2, 13, 0)),
        ("compensated", (2, 3, 1), (2, 8, 0)),
        ("compensated", (0, 0, 0), (0, 5, 0)),
    ],
)
def test_a_pose_and_a_crowd_follow_the_mode(mode, parent_scale, tip):
    layout = layout_of(mode, parent_scale)
    world = Pose(layout, layout.rest.copy()).world
    np.testing.assert_allclose(world[2, 3, :3], tip, atol=1e-9)

    crowd = CrowdPose(layout, 2)
    crowd.values[:] = layout.rest[:, None]
    crowd.solve()
    np.testing.assert_allclose(crowd.of(1).world, world, atol=1e-5)


def test_an_unknown_mode_is_named():
    with pytest.raises(ModelError, match="'half'"):
        layout_of("half", (1, 1, 1))
