"""A rig whose every name has changed is still the same rig."""

import numpy as np
import pytest

import viewer

# Each bone's parent and offset. The two hip joints and the spine start in one place, as in motion capture.
BONES = {
    "rig": (None, (0, 0, 0)),
    "hips": ("rig", (0, 1, 0)),
    "spine": ("hips", (0, 0, 0)),
    "chest": ("spine", (0, 0.4, 0)),
    "head": ("chest", (0, 0.3, 0.05)),
}
for side, x in (("left", 1), ("right", -1)):
    BONES |= {
        f"{side} hip": ("hips", (0, 0, 0)),
        f"{side} thigh": (f"{side} hip", (0.1 * x, -0.1, 0)),
        f"{side} foot": (f"{side} thigh", (0, -0.8, 0)),
        f"{side} arm": ("chest", (0.2 * x, 0.1, 0)),
        f"{side} hand": (f"{side} arm", (0.5 * x, 0, 0)),
        f"{side} thumb": (f"{side} hand", (0.05 * x, 0, 0.04)),
        f"{side} finger": (f"{side} hand", (0.1 * x, 0, 0)),
    }


def rig(bones=BONES, *, renamed=False, scale=1.0):
    """A renamed rig spells each name backwards, and lists siblings the other way round."""
    builder = viewer.ModelBuilder("rig")

    def add(name, parent):
        index = builder.add_node(
            name[::-1] if renamed else name, parent, translation=np.multiply(bones[name][1], scale)
        )
        for child in [child for child in bones if bones[child][0] == name][:: -1 if renamed else 1]:
            add(child, index)

    add(next(name for name in bones if bones[name][0] is None), None)
    return builder.build()


def compare(bones, **options):
    """The old names of the nodes that were renamed as they should be, and all other changes."""
    changes = viewer.diff(rig(), rig(bones, renamed=True, **options)).changes
    right = [
        change for change in changes if (change.kind, change.detail) == ("node-renamed", f"now {change.name[::-1]}")
    ]
    return {change.name for change in right}, [(change.kind, change.name) for change in changes if change not in right]


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({}, []),
        ({"hips": ("rig", (0, 1.23, 0))}, [("rest-changed", "hips")]),
        ({"left hand": ("left arm", (0.57, 0, 0))}, [("rest-changed", "left hand")]),
        ({"head": ("chest", (0, 0.37, 0))}, [("rest-changed", "head")]),
        ({"top": (None, (0, 0, 0)), "rig": ("top", (0, 0, 0))}, [("node-added", "pot")]),
        ({"neck": ("chest", (0, 0.1, 0)), "head": ("neck", (0, 0.2, 0.05))}, [("node-added", "kcen")]),
        ({"toe": ("left foot", (0, 0, 0.1))}, [("node-added", "eot")]),
        ({"head": ("hips", (0, 0.7, 0.05))}, [("node-reparented", "head")]),
    ],
    ids=["alone", "raised", "longer arm", "moved leaf", "new root", "inserted", "new leaf", "reparented"],
)
def test_every_node_finds_its_own_and_the_edit_shows(edits, expected):
    assert compare(BONES | edits) == (set(BONES), expected)


@pytest.mark.parametrize("scale", [0.01, 1.17, 100])
def test_left_stays_left_at_any_size(scale):
    paired, others = compare(BONES, scale=scale)
    assert paired == set(BONES)
    assert {kind for kind, _ in others} == {"rest-changed"}


def test_left_stays_left_in_a_rig_that_lies_on_its_side():
    paired, _ = compare({name: (parent, (z, -x, -y)) for name, (parent, (x, y, z)) in BONES.items()})
    assert paired == set(BONES)


def test_a_lost_finger_does_not_take_its_neighbour():
    bones = {name: bone for name, bone in BONES.items() if name != "left thumb"} | {"hips": ("rig", (0, 1.23, 0))}
    assert compare(bones) == (set(bones), [("node-removed", "left thumb"), ("rest-changed", "hips")])


def test_nor_when_the_rig_has_grown_too():
    bones = {name: bone for name, bone in BONES.items() if name != "left thumb"}
    paired, others = compare(bones, scale=1.17)
    assert paired == set(bones)
    assert [change for change in others if change[0] != "rest-changed"] == [("node-removed", "left thumb")]


def test_a_leaf_of_another_name_and_place_is_another_node():
    bones = {name: bone for name, bone in BONES.items() if name != "head"} | {"cape": ("chest", (0, 0, -0.2))}
    changes = viewer.diff(rig(), rig(bones)).changes
    assert [(change.kind, change.name) for change in changes] == [("node-removed", "head"), ("node-added", "cape")]


def test_roots_that_an_exporter_gathered_under_one_still_pair():
    def scene(names, holder=None):
        builder = viewer.ModelBuilder("scene")
        top = builder.add_node(holder) if holder else None
        builder.add_node(names[0], top)
        builder.add_node(names[1], top, translation=(0, 1, 0))
        return builder.build()

    loose, gathered = scene("ab"), scene("xy", "all")
    assert [change.detail for change in viewer.diff(loose, gathered).changes] == ["a root", "now x", "now y"]
    assert [change.detail for change in viewer.diff(gathered, loose).changes] == ["was a root", "now a", "now b"]


def test_meshes_in_one_place_pair_by_their_triangles():
    def props(**triangles):
        builder = viewer.ModelBuilder("props")
        for name, count in triangles.items():
            points = np.random.default_rng(count).random((3 * count, 3))
            builder.add_node(name, mesh=builder.add_mesh(name, [viewer.Primitive(viewer.Geometry(points))]))
        return builder.build()

    changes = viewer.diff(props(hat=1, coat=2), props(jacket=2, cap=1)).changes
    assert [(change.name, change.detail) for change in changes] == [("hat", "now cap"), ("coat", "now jacket")]


@pytest.mark.parametrize("scale", [0, 1e-320, 1e-305, 1e-36])
def test_a_rig_of_next_to_no_size_is_the_same_as_itself(scale):
    with np.errstate(over="raise", divide="raise", invalid="raise"):
        assert not viewer.diff(rig(scale=scale), rig(scale=scale)).changes
        assert viewer.diff(rig(scale=scale), rig()).changes
