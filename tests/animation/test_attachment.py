import numpy as np
import pytest

import viewer
from tests.support.rigs import turn
from viewer.animation.attachment import Attachment
from viewer.gpu.camera import world_in
from viewer.model import Space


def test_a_prop_keeps_its_real_size_and_its_up_and_turns_with_the_bone():
    builder = viewer.ModelBuilder(space=Space(metres_per_unit=1))
    hand = builder.add_node("hand", builder.add_node("rig", scale=[0.01] * 3), translation=[100, 0, 0])
    builder.add_clip("swing", [viewer.Track(hand, "rotation", [0, 1], [[0, 0, 0, 1], turn([0, 0, 1], 90)])])
    host = viewer.ModelInstance(builder.build())
    builder = viewer.ModelBuilder(space=Space(metres_per_unit=0.01).with_up("+z"))
    builder.add_node("sword")
    attachment = Attachment(builder.build(), host.model, "hand")

    def tip():
        return (np.array([0, 0, 80, 1]) @ world_in(host.space, attachment.follow(host)))[:3]

    assert tip() == pytest.approx([1, 0.8, 0], abs=1e-6)
    host.seek("swing", 1)
    assert tip() == pytest.approx([0.2, 0, 0], abs=1e-6)
    attachment.offset[3, 0] = 0.5
    assert tip() == pytest.approx([0.2, 0.5, 0], abs=1e-6)
