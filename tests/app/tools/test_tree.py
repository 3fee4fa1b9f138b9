import random

import numpy as np

from viewer.app.tools.skeleton.tree import Indentation, Tree, guides
from viewer.maths.hierarchy import Hierarchy

# Listed breadth first, so the rows' order is not the nodes' order.
NAMES = ["rig:Hips", "rig:Spine", "rig:Leg", "rig:Arm", "rig:Foot", "rig:Hand"]
PARENTS = [-1, 0, 0, 1, 2, 3]


def make(parents=PARENTS, names=NAMES, members=None):
    return Tree(Hierarchy(np.array(parents)), names, np.array(members or range(len(parents))))


def rows(tree):
    return tree.rows(range(tree.row_count))


def outline(tree):
    return [" " * row.depth + (f"({row.label})" if row.dimmed else row.label) for row in rows(tree)]


def test_rows_are_depth_first_without_the_shared_prefix():
    assert outline(make()) == ["Hips", " Spine", "  Arm", "   Hand", " Leg", "  Foot"]


def test_a_node_left_out_hands_its_children_up():
    assert outline(make(members=[0, 3, 4])) == ["Hips", " Arm", " Foot"]


def test_a_filter_keeps_ancestors_dimmed_and_then_gives_the_folds_back():
    tree = make()
    tree.toggle(1)
    tree.filter("HAND")
    assert outline(tree) == ["(Hips)", " (Spine)", "  (Arm)", "   Hand"]
    assert tree.match_count == 1
    tree.filter("")
    assert outline(tree) == ["Hips", " Spine", " Leg", "  Foot"]


def test_a_full_name_matches_but_the_hidden_prefix_alone_does_not():
    tree = make()
    tree.filter("rig:Leg")
    assert outline(tree) == ["(Hips)", " Leg"]
    tree.filter("ri")
    assert outline(tree) == []


def test_reveal_unfolds_only_the_way_down():
    tree = make()
    tree.toggle(0, whole_branch=True)
    assert tree.reveal(4) == 3
    assert outline(tree) == ["Hips", " Spine", " Leg", "  Foot"]


def test_reveal_drops_a_filter_only_if_it_hides_the_node():
    tree = make()
    tree.filter("foot")
    assert (tree.reveal(2), tree.query) == (1, "foot")
    assert (tree.reveal(5), tree.query) == (3, "")


def test_random_folds_show_what_a_recursive_walk_does():
    generator = random.Random(2)
    parents = [generator.randrange(-1, node) for node in range(200)]
    tree, folded = make(parents, ["n"] * 200), set()

    def walk(parent, depth):
        for node in (node for node in range(200) if parents[node] == parent):
            yield node, depth
            if node not in folded:
                yield from walk(node, depth + 1)

    for node in generator.choices(range(40), k=20):
        tree.toggle(node)
        folded ^= {node}
        assert [(row.node, row.depth) for row in rows(tree)] == list(walk(-1, 0))


def test_a_chain_deeper_than_the_recursion_limit():
    tree = make(list(range(-1, 4999)), [""] * 5000)
    assert tree.reveal(4999) == 4999
    assert tree.rows(range(4999, 5000))[0][:3] == (4999, "node 4999", 4999)


def test_indentation_is_plain_while_it_fits_and_never_leaves_its_room():
    assert [Indentation.fitting([3, 9], 120).offset(depth) for depth in (3, 9)] == [30, 90]
    for depths in (list(range(1970, 2000)), [1998, 1999, 0, 1]):
        offsets = [Indentation.fitting(depths, 120).offset(depth) for depth in sorted(depths)]
        assert offsets == sorted(offsets)
        assert 0 == offsets[0] < 100 < offsets[-1] <= 120


def test_guides_run_beside_descendants():
    assert sorted(guides([0, 1, 2, 1, 2, 0], 0)) == [(0, 1, 5), (1, 2, 3), (1, 4, 5)]
    assert sorted(guides([7, 6], 5)) == [(5, 0, 2), (6, 0, 1)]
