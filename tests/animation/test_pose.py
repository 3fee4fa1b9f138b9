import numpy as np
import pytest

import viewer
from viewer.animation.evaluation import pose_at


@pytest.mark.parametrize("inherits_scale", ["full", "compensated"])
@pytest.mark.parametrize("nodes", [[11], [9, 0, 4], [7, 7]])
def test_some_nodes_alone_have_the_matrices_of_the_whole_pose(nodes, inherits_scale):
    random, builder = np.random.default_rng(0), viewer.ModelBuilder()
    for node, parent in enumerate([None, 0, 0, 1, 2, None, 3, 5, 6, 4, 8, 10]):
        shift, scale = random.uniform(0.5, 2, (2, 3))
        builder.add_node(str(node), parent, translation=shift, scale=scale, inherits_scale=inherits_scale)
    builder.add_clip("turn", [viewer.Track(node, "rotation", [0, 1], random.normal(size=(2, 4))) for node in range(12)])
    model = builder.build()
    some, whole = (pose_at(model, model.clips[0], np.linspace(0, 1, 4)) for _ in range(2))
    np.testing.assert_allclose(some.world_of(nodes), whole.world[:, nodes], atol=1e-12)
