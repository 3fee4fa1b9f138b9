"""VRM's node constraints, against rotations worked out by hand."""

import numpy as np
import pytest

import viewer
from tests.support.gltf import triangle
from viewer.maths.quaternions import multiply


def turn(axis, degrees):
    half = np.radians(degrees) / 2
    return [*(np.eye(3)["xyz".index(axis)] * np.sin(half)).tolist(), float(np.cos(half))]


@pytest.fixture
def posed(tmp_path):
    def instance_of(rotation, *constraints, rest=(0, 0, 0, 1)):
        """Node 1, at (0, 1, 0), is turned by the clip. Nodes 2 and on have the constraints."""
        gltf = triangle()
        gltf.add("nodes", name="source", translation=[0, 1, 0])
        for each in constraints:
            gltf.add("nodes", rotation=list(rest), extensions={"VRMC_node_constraint": {"constraint": each}})
        gltf.clip("turn", 1, "rotation", [0, 1], [[0, 0, 0, 1], rotation])
        gltf.json["extensionsUsed"] = ["VRMC_node_constraint"]
        instance = viewer.ModelInstance(viewer.load(gltf.write(tmp_path / "model.glb")))
        instance.seek("turn", 1)
        return instance

    return instance_of


def assert_turned(instance, node, expected):
    assert abs(instance.pose.rotations[node] @ expected) == pytest.approx(1, abs=1e-6)


def test_rotation_is_added_to_the_rest_rotation_by_weight(posed):
    instance = posed(turn("z", 80), {"rotation": {"source": 1, "weight": 0.25}}, rest=turn("x", 90))
    assert_turned(instance, 2, multiply(np.array(turn("x", 90)), np.array(turn("z", 20))))


def test_roll_takes_the_twist_about_its_own_axis_and_no_swing(posed):
    twist_then_swing = multiply(np.array(turn("z", 40)), np.array(turn("y", 60)))
    instance = posed(twist_then_swing, {"roll": {"source": 1, "rollAxis": "X", "weight": 0.5}}, rest=turn("z", 90))
    assert_turned(instance, 2, multiply(np.array(turn("z", 90)), np.array(turn("x", 30))))


def test_aim_turns_its_axis_towards_the_source(posed):
    instance = posed(turn("z", 10), {"aim": {"source": 1, "aimAxis": "NegativeX", "weight": 0.5}})
    assert_turned(instance, 2, turn("z", -45))


def test_a_constraint_waits_for_its_source_and_a_loop_is_reported(posed):
    instance = posed(turn("z", 80), *({"rotation": {"source": source, "weight": 0.5}} for source in (3, 1, 5, 4)))
    assert_turned(instance, 2, turn("z", 20))
    assert [each.node for each in instance.model.dynamics.constraints] == [3, 2]
    assert [finding.code for finding in instance.model.report.findings] == ["constraint-ignored"]


def test_a_held_node_is_not_constrained_but_constrains_others(posed):
    instance = posed(turn("z", 80), {"rotation": {"source": 1}}, {"rotation": {"source": 2}})
    instance.override(2, rotation=turn("x", 30))
    assert_turned(instance, 3, turn("x", 30))
