"""What starts folded in the bone tree."""

from itertools import count

import pytest

from tests.support.humanoids import humanoid
from tests.support.window import ROOT
from viewer import ModelBuilder, load
from viewer.app.tools.skeleton.folding import folded_at_first


def test_a_humanoids_hands_fold_if_they_have_fingers():
    model = humanoid(names="anonymous", fingers=True, mesh=False).model
    assert set(folded_at_first(model)) == {model.humanoid["leftHand"], model.humanoid["rightHand"]}
    assert folded_at_first(humanoid(mesh=False).model) == []


@pytest.mark.parametrize("height", [1, 50])
def test_a_creatures_claws_and_face_fold_but_not_its_body_however_high_it_flies(height):
    builder, nodes, numbers = ModelBuilder(), {None: None}, count()

    def add(name, parent, *offset):
        above, nodes[name] = nodes[parent], next(numbers)
        builder.add_node(f"bone {nodes[name]}", above, translation=offset)

    add("root", None, 0, 0, 0)
    add("body", "root", 0, height, 0)
    for end, reach in {"left claw": (1, 0, 0), "right claw": (-1, 0, 0), "face": (0, 0, 1)}.items():
        add("limb", "body", *reach)
        add(end, "limb", *reach)
        for way in (-1, 0, 1):
            add("digit", end, 0, 0.1 * way, 0.1)
    builder.add_skin("skin", range(next(numbers)))
    assert folded_at_first(builder.build()) == [nodes["left claw"], nodes["right claw"], nodes["face"]]


def test_selecting_or_filtering_reveals_a_finger(panels):
    panels.io.display_size = (1280, 1600)
    panels.show(model := load(ROOT / "assets" / "sample.glb"))
    body = {name: str(node) for name, node in model.humanoid.items()}
    fingers = {body["leftIndexProximal"], body["rightIndexProximal"]}
    assert body["leftHand"] in panels.shown("bone:") and not fingers & {*panels.shown("bone:")}
    panels.state.select(model.humanoid["leftIndexProximal"])
    panels.draw()
    assert fingers & {*panels.shown("bone:")} == {body["leftIndexProximal"]}
    panels.type("skeleton:filter", model.nodes[model.humanoid["rightIndexProximal"]].name)
    assert body["rightIndexProximal"] in panels.shown("bone:")
