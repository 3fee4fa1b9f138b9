import numpy as np
import pytest

import viewer
from tests.support.rigs import turn
from viewer.model import Space

TRIANGLE = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]])


def hero():
    """In metres, under a node that scales it. Its hand is at x = 1, and turns a quarter about Z."""
    builder = viewer.ModelBuilder("hero", space=Space(metres_per_unit=1))
    hand = builder.add_node("hand", builder.add_node("rig", scale=[0.01] * 3), translation=[100, 0, 0])
    builder.add_skin("skin", [0, hand])
    builder.add_clip("swing", [viewer.Track(hand, "rotation", [0, 2], [[0, 0, 0, 1], turn([0, 0, 1], 90)])])
    return builder.build()


def sword(slides=False):
    """In centimetres with Z up; its tip is 80 above its origin."""
    builder = viewer.ModelBuilder("sword", space=Space(metres_per_unit=0.01).with_up("+z"))
    geometry = viewer.Geometry([[0, 0, 80], [0, 0, 0], [1, 0, 0]])
    node = builder.add_node("blade", mesh=builder.add_mesh("blade", [viewer.Primitive(geometry, [[0, 1, 2]])]))
    if slides:
        builder.add_clip("slide", [viewer.Track(node, "translation", [0, 0.5], [[0, 0, 0], [0, 0, 100]])])
    return builder.build()


def glove():
    builder = viewer.ModelBuilder("glove", space=Space(metres_per_unit=1))
    rig = builder.add_node("rig", scale=[0.01] * 3)
    hand = builder.add_node("hand", rig, translation=[100, 0, 0])
    tassel = builder.add_node("tassel", hand, translation=[50, 0, 0])
    geometry = viewer.Geometry([[1, 0, 0], [2, 0, 0], [1.5, 0, 0]], joints=[[0], [0], [1]], weights=[[1]] * 3)
    mesh = builder.add_mesh("glove", [viewer.Primitive(geometry, [[0, 1, 2]])])
    builder.add_node("glove", mesh=mesh, skin=builder.add_skin("skin", [hand, tassel]))
    return builder.build()


def test_a_prop_keeps_its_real_size_and_its_up_and_turns_with_the_bone():
    scene = viewer.Scene()
    host = scene.add(hero())
    prop = scene.add(sword(), parent=host, bone="hand")
    assert scene.triangles()[0, 0] == pytest.approx([1, 0.8, 0], abs=1e-6)
    host.instance.seek("swing", 2)
    assert scene.triangles()[0, 0] == pytest.approx([0.2, 0, 0], abs=1e-6)
    offset = np.eye(4)
    offset[3, 0] = 0.5
    prop.place(host, "hand", offset)
    assert scene.triangles()[0, 0] == pytest.approx([0.2, 0.5, 0], abs=1e-6)


def test_a_worn_part_follows_the_wearer_and_its_own_bones_ride_along():
    scene = viewer.Scene()
    host = scene.add(hero())
    scene.add(glove(), skeleton=host)
    host.instance.seek("swing", 2)
    assert scene.triangles()[0] == pytest.approx(np.array([[1, 0, 0], [1, 1, 0], [1, 0.5, 0]]), abs=1e-6)
    host.instance.override("hand", rotation=turn([0, 0, 1], -90))
    assert scene.triangles()[0, 1] == pytest.approx([1, -1, 0], abs=1e-6)


def test_a_prop_loops_its_own_clip_until_it_is_posed_directly():
    scene = viewer.Scene()
    host = scene.add(hero())
    prop = scene.add(sword(slides=True), parent=host)
    host.instance.seek("swing", 1.25)
    assert scene.triangles()[0, 0] == pytest.approx([0, 1.3, 0], abs=1e-6)
    prop.instance.seek("slide", 0.5)
    host.instance.seek("swing", 0.1)
    assert scene.triangles()[0, 0] == pytest.approx([0, 1.8, 0], abs=1e-6)


def test_hiding_or_removing_an_object_takes_what_it_carries():
    scene = viewer.Scene()
    host = scene.add(hero())
    scene.add(sword(), parent=host, bone="hand")
    scene.add(glove(), skeleton=host)
    beside = scene.add(sword())
    host.visible = False
    assert len(scene.triangles()) == 2
    scene.remove(host)
    assert scene.objects == [beside]
    assert scene.triangles()[0, 0] == pytest.approx([0, 0, 80])


def test_a_refused_object_leaves_the_scene_as_it_was():
    scene = viewer.Scene()
    host = scene.add(hero())
    with pytest.raises(viewer.ModelError, match="cannot be worn"):
        scene.add(sword(), skeleton=host)
    with pytest.raises(KeyError, match="hand"):
        scene.add(sword(), parent=host, bone="hnad")
    with pytest.raises(ValueError, match="parent"):
        scene.add(sword(), bone="hand")
    assert scene.objects == [host]


def test_the_picture_shows_a_prop_where_its_triangles_are(renderer):
    scene = viewer.Scene()
    host = scene.add(hero())
    scene.add(viewer.shapes.box(0.2), parent=host, bone="hand")
    camera = viewer.Camera((0, 0, 2), (0, 0, 0), fov=90, orthographic=True)
    rows, columns = np.nonzero(renderer.render(scene, camera)[..., 3])
    assert (columns.mean(), rows.mean()) == pytest.approx((71.5, 47.5), abs=0.6)  # 24 pixels to a metre
