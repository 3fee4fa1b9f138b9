"""What a comparison says of a mesh, and of what clips drive besides bones."""

import numpy as np
import pytest

import viewer
from tests.support.scenes import CORNERS, INDICES
from viewer import Geometry, Material, ModelBuilder, MorphChannel, MorphTarget, Primitive, Track


def face(*, corners=6, material=0, morph="smile", meshed=True, visible=True, tracks=(), clip="talk"):
    builder = ModelBuilder("face")
    for name in ("skin", "mask"):
        builder.add_material(Material(name))
    points = CORNERS[: 4 if corners == 6 else 3]
    primitive = Primitive(Geometry(points, morphs=[MorphTarget(points)]), INDICES[:corners], material)
    mesh = builder.add_mesh("face", [primitive], [MorphChannel(morph)]) if meshed else None
    builder.add_node("face", mesh=mesh, visible=visible)
    builder.add_clip(clip, [Track(0, "translation", [0, 1], np.zeros((2, 3))), *tracks])
    return builder.build()


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"corners": 3}, ["2 triangles, now 1", "1 vertex only in the old mesh, 0 only in the new"]),
        ({"material": 1}, ["used skin, now mask"]),
        ({"morph": "grin"}, ["morphs removed: smile", "morphs added: grin"]),
        ({"meshed": False}, ["lost its mesh"]),
        ({"visible": False}, ["now hidden"]),
        ({"tracks": [Track(0, "scale", [0, 2], np.ones((2, 3)))]}, ["lasted 1.000 s, now 2.000 s"]),
        ({"tracks": [Track(0, "weights", [0, 1], [[0], [1]])]}, ["morph weights of face changed"]),
        ({"tracks": [Track(0, "visible", [0, 1], [[1], [0]])]}, ["visibility of face changed"]),
        (
            {"tracks": [Track(0, "metallic", [0, 1], [[0], [1]], owner="material")]},
            ["metallic of material skin changed"],
        ),
    ],
)
def test_changes(edit, expected):
    assert [change.detail for change in viewer.diff(face(), face(**edit)).changes] == expected


def test_a_clip_may_be_asked_for_by_its_new_name():
    changes = viewer.diff(face(), face(clip="speak"), clip="speak").changes
    assert [(change.kind, change.name) for change in changes] == [("clip-renamed", "talk")]


def test_a_negative_tolerance_is_refused():
    with pytest.raises(ValueError, match="0 or more"):
        viewer.diff(face(), face(), tolerance=-1)
