import pytest

from viewer.gpu.overlays.skeleton import Skeleton
from viewer.model import ModelBuilder


def chain(*heights):
    builder = ModelBuilder()
    for index, (height, last) in enumerate(zip(heights, (0, *heights), strict=False)):
        builder.add_node(f"joint {index}", index - 1 if index else None, translation=(0, height - last, 0))
    return builder


def test_links_join_bones_and_leave_other_nodes_out():
    builder = chain(0, 1, 2, 3)
    builder.add_skin("skin", [1, 2])
    skeleton = Skeleton.of(builder.build())
    assert (skeleton.joints.tolist(), skeleton.heads.tolist(), skeleton.tails.tolist()) == ([1, 2], [1], [2])


@pytest.mark.parametrize(
    ("heights", "tethers"),
    [
        pytest.param((0, 1, 0.5, 0.05), [True, False, False], id="root, hips, knee and foot"),
        pytest.param((0, 1, 2, 3), [False] * 3, id="tentacle"),
        pytest.param((0, -0.5, -1), [False] * 2, id="hips at the origin"),
    ],
)
def test_only_a_root_under_a_standing_figure_is_tethered(heights, tethers):
    assert Skeleton.of(chain(*heights).build()).tethers.tolist() == tethers


def test_the_links_of_a_large_group_are_tethers():
    for children, tethered in ((5, 0), (40, 40)):
        builder = ModelBuilder()
        group = builder.add_node("group", translation=(0, 9, 0))
        for n in range(children):
            builder.add_node(f"plank{n}", parent=group, translation=(n, -1, 0))
        assert Skeleton.of(builder.build()).tethers.sum() == tethered
