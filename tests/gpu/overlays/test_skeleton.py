import pytest

from viewer.animation import ModelInstance
from viewer.app.viewport.picking import bones_near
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
        pytest.param((0.04, 1, 0.5, 0.1), [True, False, False], id="root a little off the ground"),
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
            builder.add_node(f"plank{n}", parent=group, translation=(n / 10, -9, 0))
        assert Skeleton.of(builder.build()).tethers.sum() == tethered


def figure():
    """Two units tall. Returns the builder, a function that adds a chain of joints, and the joints by name."""
    builder = ModelBuilder()

    def limb(parent, *steps):
        nodes = [parent]
        for step in steps:
            nodes.append(builder.add_node("joint", nodes[-1], translation=step))
        return nodes[1:]

    hips, chest, head = limb(None, (0, 1, 0), (0, 0.5, 0), (0, 0.5, 0))
    legs = [limb(hips, (side, 0, 0), (0, -0.5, 0), (0, -0.5, 0))[0] for side in (-0.1, 0.1)]
    hand = limb(chest, (0.2, 0, 0), (0.3, 0, 0), (0.35, 0, 0))[-1]
    return builder, limb, {"hips": hips, "chest": chest, "head": head, "legs": legs, "hand": hand}


def linked(builder, node):
    skeleton = Skeleton.of(builder.build())
    return skeleton.tails[skeleton.heads == node].tolist()


@pytest.mark.parametrize("strand", [(), ((0, -0.1, 0), (0, -0.1, 0))], ids=["face", "hair"])
@pytest.mark.parametrize(("count", "links"), [(3, 3), (8, 0), (30, 0)])
def test_a_head_has_no_links_to_many_small_children(strand, count, links):
    builder, limb, at = figure()
    for n in range(count):
        limb(at["head"], (n / 200, 0.05, 0.1), *strand)
    assert len(linked(builder, at["head"])) == links


def test_a_jaw_in_a_face_has_no_fan_of_its_own_and_every_joint_can_be_picked():
    builder, limb, at = figure()
    jaw, *_ = [limb(at["head"], (n / 50, 0, 0.1))[0] for n in range(8)]
    lips = [limb(jaw, (n / 50, -0.05, 0.05))[0] for n in range(4)]
    assert linked(builder, jaw) == []
    model = builder.build()
    places = ModelInstance(model).pose.world[:, 3, :2] * 1000
    assert [bones_near(Skeleton.of(model), places, tuple(places[lip]))[0] for lip in lips] == lips


def test_fingers_legs_and_the_neck_keep_their_links_among_small_things():
    builder, limb, at = figure()
    fingers = [limb(at["hand"], (0.08, 0, n / 50), (0.03, 0, 0), (0.03, 0, 0))[0] for n in range(6)]
    limb(at["hand"], (0.05, -0.02, 0))  # a prop's socket
    limb(at["head"], (0, 0.1, 0))
    for n in range(8):  # a skirt and a cape
        limb(at["hips"], (n / 50, 0, 0.1), (0, -0.2, 0))
        limb(at["chest"], (n / 50, 0, -0.1), (0, -0.2, 0))
    assert linked(builder, at["hand"]) == fingers
    assert linked(builder, at["hips"]) == [at["chest"], *at["legs"]]
    assert at["head"] in linked(builder, at["chest"]) and len(linked(builder, at["chest"])) == 2
