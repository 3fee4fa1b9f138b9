"""What a comparison says of morph targets."""

import numpy as np
import pytest

import viewer
from tests.support.rigs import turn
from viewer import Geometry, ModelBuilder, MorphChannel, MorphTarget, Primitive, Space, Track

# Two triangles that touch at one corner, as closed lips do.
POINTS = np.array([[0, 0, 0], [1, 1, 0], [-1, 1, 0], [0, 0, 0], [-1, -1, 0], [1, -1, 0]], float)
Z_UP_IN_CM = {"space": Space("+z", "-y", metres_per_unit=0.01), "to": [[100, 0, 0], [0, 0, 100], [0, -100, 0]]}
REVERSED = {"order": slice(None, None, -1)}


def mouth(*, drop=0.5, wide=0.25, names=("open", "wide"), rests=0.0, skinned=False, tilt=0, size=1, **more):
    to, order = np.array(more.get("to", np.eye(3))), more.get("order", slice(None))
    shapes = {"open": np.zeros((6, 3)), "wide": POINTS * (wide, 0, 0), "pout": POINTS * (0, 0.1, 0)}
    shapes["open"][0, 1], shapes["open"][3, 1] = 0.1, -drop
    builder = ModelBuilder("mouth", space=more.get("space", Space(metres_per_unit=1.0)))
    builder.add_node("jaw", rotation=turn((0, 0, 1), tilt), scale=(size,) * 3)
    skinning = {"joints": [[0]] * 6, "weights": [[1]] * 6} if skinned else {}
    geometry = Geometry((POINTS @ to)[order], morphs=[MorphTarget((shapes[n] @ to)[order]) for n in names], **skinning)
    channels = [MorphChannel(name, rests * (name == "wide"), frame=more.get("frames", False)) for name in names]
    mesh = builder.add_mesh("lips", [Primitive(geometry, np.arange(6)[order])], channels)
    builder.add_node("lips", 0, mesh=mesh, skin=builder.add_skin("skin", [0], [np.eye(4)]) if skinned else None)
    opening = Track(1, "weights", [0, 1], [[0], [more.get("peak", 1)]], first_channel=names.index("open"))
    builder.add_clip("talk", [opening])
    return builder.build()


def details(a, b, **options):
    return [change.detail for change in viewer.diff(a, b, **options).changes]


WAYS = pytest.mark.parametrize(
    "way", [{}, REVERSED, Z_UP_IN_CM, {"names": ("wide", "open")}], ids=["alike", "reordered", "converted", "swapped"]
)


@WAYS
@pytest.mark.parametrize("skinned", [False, True])
def test_the_same_shapes_stored_another_way_are_no_change(way, skinned):
    assert details(mouth(skinned=skinned), mouth(skinned=skinned, **way)) == []


@WAYS
def test_a_resculpted_shape_is_measured(way):
    (change,) = viewer.diff(mouth(), mouth(wide=0.75, **way)).changes
    assert (change.kind, change.name) == ("mesh-changed", "lips")
    assert (change.detail, change.value) == ("morph wide changed: 4 vertices, by up to 0.5 m", pytest.approx(0.5))


@pytest.mark.parametrize("skinned", [False, True])
def test_the_distance_is_in_the_models_space(skinned):
    found = details(mouth(size=2, skinned=skinned), mouth(size=2, skinned=skinned, drop=0.75))
    assert found == ["morph open changed: 1 vertex, by up to 0.5 m"]


def test_the_worst_shape_comes_first_and_the_tolerance_applies():
    edited = mouth(drop=0.6, wide=0.75)
    assert details(mouth(), edited) == ["morph wide changed: 4 vertices, by up to 0.5 m; also open"]
    assert details(mouth(), edited, tolerance=0.2) == ["morph wide changed: 4 vertices, by up to 0.5 m"]


def test_a_turned_bone_is_no_new_shape():
    assert not [detail for detail in details(mouth(skinned=True), mouth(skinned=True, tilt=40)) if "morph" in detail]


def test_a_weight_at_rest_is_no_change_to_the_clips():
    assert details(mouth(), mouth(rests=0.5)) == ["morph wide rested at 0, now 0.5"]


def test_a_new_morph_does_not_hide_a_change_to_a_clip():
    found = details(mouth(), mouth(names=("pout", "open", "wide"), peak=0.5))
    assert found == ["morphs added: pout", "morph weights of lips changed"]


def test_the_frames_of_a_vertex_animation_are_compared_too():
    assert details(mouth(frames=True), mouth()) == []
    assert details(mouth(frames=True), mouth(frames=True, drop=1)) == ["morph open changed: 1 vertex, by up to 0.5 m"]
