import math

import numpy as np
import pytest

import viewer
from tests.support.rigs import turn

POINTS = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [2, 0, 0], [3, 0, 0], [2, 1, 0]], float)
Z_UP_IN_CM = viewer.Space("+z", "-y", metres_per_unit=0.01)
TO_Z_UP_IN_CM = 100 * np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])


def arm(*, elbow="elbow", tip="tip", tip_parent=1, length=2, bend=90, share=1.0, red=1.0, clip="bend", **more):
    to, order = more.get("to", np.eye(3)), more.get("order", slice(None))
    builder = viewer.ModelBuilder("arm", space=more.get("space", viewer.Space(metres_per_unit=1.0)))
    builder.add_node("shoulder")
    builder.add_node(elbow, 0, translation=np.array([length, 0, 0]) @ to)
    if tip:
        builder.add_node(tip, tip_parent, translation=np.array([1 if tip_parent else 3, 0, 0]) @ to)
    weights = np.array([[1, 0]] * 3 + [[1 - share, share]] + [[0, 1]] * 2)
    geometry = viewer.Geometry((more.get("points", POINTS) @ to)[order], joints=[[0, 1]] * 6, weights=weights[order])
    material = builder.add_material(viewer.Material("skin", base_color=(red, 1.0, 1.0, 1.0)))
    mesh = builder.add_mesh("sleeve", [viewer.Primitive(geometry, np.arange(6)[order], material)])
    builder.add_node("sleeve", mesh=mesh, skin=builder.add_skin("skin", [0, 1]))
    axis = to[2] / np.linalg.norm(to[2])
    if clip:
        builder.add_clip(clip, [viewer.Track(1, "rotation", [0, 1, 2], [turn(axis, a) for a in (0, bend, 0)])])
    return builder.build()


def changes(a, b, **options):
    return [(change.kind, change.name) for change in viewer.diff(a, b, **options).changes]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({}, []),
        ({"order": slice(None, None, -1)}, []),
        ({"to": TO_Z_UP_IN_CM, "space": Z_UP_IN_CM}, []),
        ({"elbow": "forearm"}, [("node-renamed", "elbow")]),
        ({"elbow": "forearm", "tip": "hand"}, [("node-renamed", "elbow"), ("node-renamed", "tip")]),
        ({"tip": None}, [("node-removed", "tip")]),
        ({"tip_parent": 0}, [("node-reparented", "tip"), ("clip-changed", "bend")]),
        ({"length": 2.5}, [("rest-changed", "elbow"), ("clip-changed", "bend")]),
        ({"share": 0.75}, [("weights-changed", "sleeve")]),
        ({"share": 0.75, "order": slice(None, None, -1)}, [("weights-changed", "sleeve")]),
        ({"points": POINTS * (1, 2, 1)}, [("mesh-changed", "sleeve")]),
        ({"red": 0.5}, [("material-changed", "skin")]),
        ({"clip": "flex"}, [("clip-renamed", "bend")]),
        ({"clip": None}, [("clip-removed", "bend")]),
    ],
)
def test_an_edit_is_found_and_nothing_else(edit, expected):
    assert changes(arm(), arm(**edit)) == expected


def test_additions_are_found():
    assert changes(arm(tip=None, clip=None), arm()) == [("node-added", "tip"), ("clip-added", "bend")]


@pytest.mark.parametrize("other", [{}, {"to": TO_Z_UP_IN_CM, "space": Z_UP_IN_CM}])
def test_the_largest_gap_is_the_chord_of_the_turn(other):
    gap = viewer.diff(arm(), arm(bend=60, **other)).largest
    assert (gap.bone, gap.clip, gap.time) == ("tip", "bend", 1)
    assert (gap.distance, gap.degrees) == pytest.approx((2 * math.sin(math.radians(15)), 30), rel=1e-4)


def test_a_last_bone_that_only_turns_is_found():
    gap = viewer.diff(arm(tip=None), arm(tip=None, bend=80)).largest
    assert (gap.bone, gap.distance, gap.degrees) == ("elbow", 0, pytest.approx(10, rel=1e-4))


def test_the_tolerance_is_a_distance():
    assert not changes(arm(), arm(length=2.1), tolerance=0.11)
    assert changes(arm(), arm(length=2.1), tolerance=0.09)


def test_the_root_that_an_export_adds_is_no_change(tmp_path):
    model = arm(to=TO_Z_UP_IN_CM, space=Z_UP_IN_CM)
    viewer.export_glb(model, tmp_path / "arm.glb")
    assert changes(model, viewer.load(tmp_path / "arm.glb")) == []
