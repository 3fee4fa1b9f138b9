import sys
from copy import copy
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import viewer
from tests.scene.test_scene import glove, hero, sword
from viewer.gpu.camera import world_in
from viewer.gpu.overlays import OnionSkins, Trails
from viewer.gpu.scene_view import view_of
from viewer.model.name_matching import Labels
from viewer.scene.description import Mix, Offset, OverlayDescription, SceneDescription, Source
from viewer.scene.evaluation import apply, realize


def sliders(names=("a", "b")):
    """Clips "x" and "y" take its first node along those axes, and "z" its second. Each keys both nodes."""
    builder = viewer.ModelBuilder()
    nodes = [builder.add_node(name) for name in names]
    for name, moved, end in (("x", 0, (8, 0, 0)), ("y", 0, (0, 4, 0)), ("z", 1, (0, 0, 2))):
        ends = [end if node == moved else (0, 0, 0) for node in nodes]
        builder.add_clip(name, [viewer.Track(n, "translation", [0, 1], [(0, 0, 0), ends[n]]) for n in nodes])
    return builder.build()


MODELS = {"hero": hero, "sword": sword, "glove": glove, "sliders": sliders}


def described(name, **fields):
    return SceneDescription().added(Source(Path(name)), **fields)


def live(description):
    return realize(description, lambda source: MODELS[source.path.name]())


def test_a_description_sets_up_props_worn_parts_and_the_time():
    description = described("hero").added(Source(Path("glove")), parent="hero", worn=True)
    description = description.added(Source(Path("sword")), parent="hero", bone="hand", offset=Offset((0.5, 0, 0)))
    triangles = live(replace(description, time=2)).triangles()
    assert triangles[0, 1] == pytest.approx([1, 1, 0], abs=1e-6)
    assert triangles[1, 0] == pytest.approx([0.2, 0.5, 0], abs=1e-6)
    assert [one.name for one in description.removed("hero").objects] == []


def test_layers_play_at_full_weight_on_what_they_change():
    scene = live(replace(described("sliders", clip="x", mix=Mix(layers=("z",))), time=0.5))
    assert scene.objects[0].instance.node_positions().tolist() == [[4, 0, 0], [0, 0, 1]]


def test_trails_and_onion_skins_follow_the_mix_and_what_is_held():
    mix = Mix({"y": 0.25}, in_phase=False)
    description = described("sliders", clip="x", mix=mix, bones={"b": {"translation": (0, 9, 0)}})
    description = replace(description, time=0.5, overlays=OverlayDescription(trails=("a", "b"), onion=1, onion_step=3))
    overlays = {type(overlay): overlay for overlay in view_of(live(description), description).scenery}
    offsets, points = overlays[Trails].points()
    assert points[0] == pytest.approx(np.outer(offsets + 0.5, (6, 1, 0)))
    assert (points[1] == (0, 9, 0)).all()
    skins = [ghost.instance.node_positions()[0] for ghost in overlays[OnionSkins].ghosts()]
    assert skins == pytest.approx(np.outer((0.4, 0.6), (6, 1, 0)))


def test_a_name_that_is_gone_is_passed_over_and_holds_again_when_it_is_back():
    description = described("sliders", pose="rest", bones={"b": {"translation": (0, 9, 0)}})
    scene = viewer.Scene()
    for names, heights in ((("a", "c"), [0, 0]), (("b", "a"), [9, 0])):
        apply(scene, description, {"sliders": viewer.ModelInstance(sliders(names))})
        assert scene.objects[0].instance.node_positions()[:, 1].tolist() == heights
        assert bool(scene.objects[0].unresolved) == ("b" not in names)
    with pytest.raises(KeyError, match="nearest"):
        live(described("sliders", clip="xx"))


def test_the_same_description_changes_no_revision():
    description = described("hero").added(Source(Path("glove")), parent="hero", worn=True)
    description = replace(description.added(Source(Path("sword")), parent="hero", bone="hand"), time=1)
    scene = live(description)
    before = view_of(scene, description)
    apply(scene, replace(description), {one.name: one.instance for one in scene.objects})
    assert view_of(scene, description) == before
    apply(scene, replace(description, time=1.5), {one.name: one.instance for one in scene.objects})
    assert view_of(scene, description) != before


@pytest.mark.parametrize("seed", range(5))
def test_every_label_finds_its_own_item(seed):
    names = np.random.default_rng(seed).choice(["", "a", "a#2", "#1", "0", "3", "a#2#"], 12).tolist()
    known = Labels("bone", names)
    assert [known.find(known[index]) for index in range(12)] == list(range(12))
    assert all(known[names.index(name)] == name for name in names if name)


def test_onion_skins_take_in_what_is_carried():
    description = described("hero").added(Source(Path("sword")), parent="hero", bone="hand")
    description = replace(description, time=1, overlays=OverlayDescription(onion=1, onion_step=30))
    (skins,) = [one for one in view_of(live(description), description).scenery if isinstance(one, OnionSkins)]
    swords = [ghost.instance for ghost in skins.ghosts() if ghost.instance.model.name == "sword"]
    tips = [(np.array([0, 0, 80, 1]) @ world_in(skins.instance.space, one))[:3] for one in swords]
    assert tips == pytest.approx(np.array([[1, 0.8, 0], [0.2, 0, 0]]), abs=1e-6)


def test_a_prop_whose_bone_has_gone_stays_noted_when_something_else_changes():
    description = described("hero").added(Source(Path("sword")), parent="hero", bone="gone")
    scene, instances = viewer.Scene(), {name: viewer.ModelInstance(MODELS[name]()) for name in ("hero", "sword")}
    for visible in (True, False):
        apply(scene, description.changed("sword", visible=visible), instances)
        assert [each.field for each in scene.get("sword").unresolved] == ["bone"]


def test_objects_may_carry_each_other_deeper_than_python_recurses():
    scene = live(described("sword"))
    chain = [scene.objects[0], *(copy(scene.objects[0]) for _ in range(sys.getrecursionlimit()))]
    for parent, child in pairwise(chain):
        child.parent = parent
    assert chain[-1].shown
    chain[0].visible = False
    assert not chain[-1].shown
