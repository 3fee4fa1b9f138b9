"""Retargeting, against answers in closed form. Turns and places are upright, as in `tests.support.humanoids`."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.support.humanoids import humanoid
from tests.support.rigs import TRIANGLE, turn
from viewer import Geometry, ModelBuilder, ModelError, Primitive, Space, Track
from viewer.animation.evaluation import pose_at
from viewer.animation.foot_contacts import contact_spans, foot_contacts
from viewer.animation.modifiers.two_bone_ik import two_bone_ik
from viewer.animation.retarget.body import Body
from viewer.animation.retarget.retargeter import Retargeter
from viewer.maths import quaternions
from viewer.model.geometry import MorphTarget
from viewer.model.meshes import MorphChannel
from viewer.model.rebuilding import reopened

X, Y, Z = np.eye(3)
STILL = quaternions.IDENTITY


def baked(model, retargeter, clip):
    builder = reopened(model)
    builder.add_clip("baked", tracks := retargeter.tracks(clip))
    assert {track.item for track in tracks if track.moves_node} == set(retargeter.moved_nodes(clip))
    return builder.build()


class Played:
    """A source's last clip on a character."""

    def __init__(self, source, rig, times=1.0, **options):
        retargeter = Retargeter(source.model, rig.model, source_bones=source.bones, bones=rig.bones, **options)
        model = baked(rig.model, retargeter, list(source.model.clips)[-1])
        self.rig, self.kind = rig, retargeter.kind
        self.world = pose_at(model, model.clips["baked"], np.array(times)).world

    def at(self, bone):
        return self.rig.upright(self.world[..., self.rig.nodes[bone], 3, :3])

    def turned(self, bone, vector):
        """Where a direction that is fixed to the bone at rest now points."""
        local = vector @ self.rig.to_file @ self.rig.frames[bone].T
        return self.rig.upright(local @ self.world[..., self.rig.nodes[bone], :3, :3])


def moved(rig, travel=None, **turns):
    keys = {bone: [STILL, value] for bone, value in turns.items()}
    return rig.with_clip("move", [0, 1], keys, None if travel is None else np.array([(0, 0, 0), travel], float))


def test_an_a_pose_takes_a_t_pose_and_the_other_way_round():
    played = Played(moved(humanoid(), leftLowerArm=turn(Y, -90)), humanoid(pose="A", axes="random", arms=1.5))
    assert_allclose(played.at("leftLowerArm") - played.at("leftUpperArm"), 0.42 * X, atol=1e-5)
    assert_allclose(played.at("leftHand") - played.at("leftLowerArm"), 0.39 * Z, atol=1e-5)
    played = Played(moved(humanoid(pose="A"), head=STILL), humanoid(axes="random"))
    assert_allclose(played.at("rightHand") - played.at("rightUpperArm"), -0.54 * (X + Y) / 2**0.5, atol=1e-5)


def test_a_wrists_twist_is_shared_with_the_twist_bone():
    played = Played(moved(humanoid(axes="random"), leftHand=turn(X, 80)), humanoid(twist=True, axes="random", seed=3))
    for bone, degrees in {"leftLowerArm": 0, "leftLowerArmTwist": 40, "leftHand": 80}.items():
        angle = np.radians(degrees)
        assert_allclose(played.turned(bone, Y), [0, np.cos(angle), np.sin(angle)], atol=1e-5)


def test_a_bend_is_spread_over_the_spine_that_the_character_has():
    played = Played(moved(humanoid(spine=1), spine=turn(X, 60)), humanoid(spine=3, axes="random"))
    for bone, degrees in {"hips": 0, "spine": 20, "chest": 40, "upperChest": 60, "head": 60}.items():
        assert_allclose(played.turned(bone, Y)[2], np.sin(np.radians(degrees)), atol=1e-5)


def test_fingers_curl_on_a_hand_that_rests_elsewhere():
    source = moved(humanoid(fingers=True), leftIndexProximal=turn(Z, -90))
    played = Played(source, humanoid(fingers=True, pose="down", axes="random"))
    assert_allclose(played.at("leftIndexDistal") - played.at("leftIndexProximal"), -0.06 * Y, atol=1e-5)
    assert_allclose(played.at("leftRingDistal") - played.at("leftRingProximal"), 0.06 * X, atol=1e-5)


@pytest.mark.parametrize("space", [None, Space("+y", "+z"), Space("+z", "+x")], ids=["true", "up", "facing"])
def test_travel_goes_by_leg_length_whatever_the_source_says_of_its_axes(space):
    source = moved(humanoid(up="+z", unit=100, axes="random"), travel=(1, 0, 2))
    source = replace(source, model=replace(source.model, space=space or source.model.space))
    rig = humanoid(legs=0.5)
    played = Played(source, rig, plant_feet=False)
    assert_allclose(played.at("head"), rig.points["head"] + (0.5, 0, 1), atol=1e-5)


def test_a_clip_that_stands_on_another_floor_than_its_rest_pose_is_stood_up():
    source = humanoid(mesh=False).with_clip("up", [0, 1], {"hips": [turn(X, 90)] * 2}, np.array([(0, 3, 0.95)] * 2))
    played = Played(source, rig := humanoid(legs=0.5))
    assert_allclose(played.at("head")[1], rig.points["head"][1], atol=1e-5)


def test_a_left_handed_source_raises_the_same_arm():
    source = humanoid(change=lambda table: table.update({k: (p, at * (-1, 1, 1)) for k, (p, at) in table.items()}))
    source = moved(source, leftUpperArm=turn(Z, -90))
    played = Played(replace(source, model=replace(source.model, space=Space(left_handed=True))), humanoid(legs=0.9))
    assert_allclose(played.at("leftHand") - played.at("leftUpperArm"), 0.54 * Y, atol=1e-5)


def test_mirroring_and_arm_spread():
    source = moved(humanoid(), travel=(1, 0, 0), leftUpperArm=turn(Z, -90))
    played = Played(source, humanoid(), mirror=True, arm_spread=30, plant_feet=False)
    assert_allclose(
        played.at("rightHand") - played.at("rightUpperArm"), 0.54 * np.array([-0.5, -(0.75**0.5), 0]), atol=1e-5
    )
    assert_allclose(played.at("leftHand") - played.at("leftUpperArm"), 0.54 * X, atol=1e-5)
    assert_allclose(played.at("hips"), (-1, 0.95, 0), atol=1e-5)


def test_a_planted_foot_slides_less_than_a_hundredth_of_a_leg():
    times = np.linspace(0, 1, 31)
    bend = np.radians(10 + 50 * times)  # a squat: the thigh swings forward and the shin back, over a still ankle
    turns = {"UpperLeg": -bend, "LowerLeg": 2 * bend, "Foot": -bend}
    keys = {
        s + b: quaternions.from_axis_angle(np.tile(X, (31, 1)), a) for s in ("left", "right") for b, a in turns.items()
    }
    travel = np.stack([0 * bend, 0.82 * (np.cos(bend) - 1), -0.02 * np.sin(bend)], axis=1)
    source = humanoid().with_clip("squat", times, keys, travel)

    def long_thighs(table):
        table.update({s + "LowerLeg": (s + "UpperLeg", table[s + "LowerLeg"][1] - 0.12 * Y) for s in ("left", "right")})

    rig = humanoid(change=long_thighs, axes="random")
    loose, planted = (Played(source, rig, np.linspace(0, 1, 100), plant_feet=on).at("leftFoot") for on in (False, True))
    assert np.ptp(loose, axis=0).max() > 0.1
    assert np.ptp(planted, axis=0).max() < 0.0082
    assert_allclose(planted[:, 1], rig.points["leftFoot"][1], atol=0.002)


def test_a_foot_on_a_control_and_a_scabbard_on_the_root_go_with_the_body():
    def change(table):
        table["leftFoot"] = "root", table["leftFoot"][1]
        table["scabbard"] = "root", np.array([0.2, 0.9, 0])

    source = moved(humanoid(), travel=(0, 0, 3), leftUpperLeg=turn(X, -90))
    played = Played(source, humanoid(change=change))
    assert_allclose(played.at("leftFoot") - played.at("leftUpperLeg"), 0.82 * Z, atol=1e-5)
    assert_allclose(played.at("scabbard") - played.at("hips"), (0.2, -0.05, 0), atol=1e-5)


def test_a_tail_carries_over_by_name():
    def tail(table):
        table.update(tail=("hips", np.array([0, 0.9, -0.1])), tailEnd=("tail", np.array([0, 0.9, -0.5])))

    played = Played(moved(humanoid(change=tail), tail=turn(X, 90)), humanoid(change=tail, axes="random"))
    assert_allclose(played.at("tailEnd") - played.at("tail"), 0.4 * Y, atol=1e-5)


def test_only_the_very_same_skeleton_is_copied():
    source = moved(humanoid(axes="random"), leftHand=turn(X, 80))
    same = Retargeter(source.model, humanoid(axes="random").model, source_bones=source.bones, bones=source.bones)
    [ours], [theirs] = same.tracks(source.model.clips[0]), source.model.clips[0].tracks
    assert same.kind == "copied"
    assert_allclose(ours.values, theirs.values, atol=1e-7)
    assert Played(source, humanoid(axes="random", arms=1.05)).kind == "humanoid"


def test_a_creature_with_other_bone_axes_takes_the_same_shape():
    source = moved(humanoid(axes="random"), travel=(1, 0, 2), spine=turn([1, 2, 3], 50), leftLowerArm=turn(X, 70))
    played = Played(replace(source, bones=None), rig := replace(humanoid(unit=100), bones=None))
    expected = pose_at(source.model, source.model.clips[0], np.array(1.0)).world
    assert played.kind == "creature"
    for bone, node in source.nodes.items():
        assert_allclose(played.at(bone), expected[node, 3, :3], atol=1e-5)
    assert_allclose(
        played.turned("leftHand", Y),
        source.frames["leftHand"].T[1] @ expected[rig.nodes["leftHand"], :3, :3],
        atol=1e-5,
    )


def test_a_creatures_scale_carries_over_once():
    source, builder = humanoid(), reopened(humanoid().model)
    builder.add_clip("grow", [Track(source.nodes["leftUpperArm"], "scale", [0, 1], [[1] * 3, [2] * 3])])
    played = Played(replace(source, model=builder.build(), bones=None), humanoid(axes="random"))
    assert_allclose(played.at("leftHand") - played.at("leftUpperArm"), 1.08 * X, atol=1e-5)


def test_morphs_carry_over_by_name():
    def face(node, *names):
        builder = ModelBuilder()
        geometry = Geometry(TRIANGLE, morphs=[MorphTarget(np.ones((3, 3))) for _ in names])
        builder.add_node(node, mesh=builder.add_mesh(node, [Primitive(geometry)], [MorphChannel(n) for n in names]))
        builder.add_clip("talk", [Track(0, "weights", [0], [np.arange(1, len(names) + 1) / 10])])
        return builder.build()

    source, model = face("Face", "smile", "frown", "blink"), face("Head", "blink", "sneer", "smile")
    model = baked(model, Retargeter(source, model, source_bones=None, bones=None), source.clips[0])
    assert_allclose(pose_at(model, model.clips["baked"], np.array(0.0)).weights, [0.3, 0, 0.1], atol=1e-6)


def test_a_prop_mistaken_for_a_finger_does_not_wring_the_forearm():
    rig = humanoid(
        fingers=True, change=lambda t: t.update(leftLittleProximal=("leftHand", t["leftHand"][1] + 0.1 * (X + Z)))
    )
    assert_allclose(Played(moved(humanoid(), head=STILL), rig).turned("leftLowerArm", Y), Y, atol=1e-5)


def test_a_source_with_no_standing_rest_pose_is_read_from_its_clip():
    def heap(table):  # every limb lies along X, as in files whose bones each point along their own X
        standing = dict(table)
        for key, (parent, place) in standing.items():
            if parent and ("LowerLeg" in key or key.endswith("Foot")):
                table[key] = parent, table[parent][1] + np.linalg.norm(place - standing[parent][1]) * X
            elif parent:
                table[key] = parent, table[parent][1] + place - standing[parent][1]

    down, up = turn(Z, -90), turn(Z, 90)
    keys = {side + "UpperLeg": [down] * 2 for side in ("left", "right")} | {"leftFoot": [up] * 2, "rightFoot": [up] * 2}
    source = humanoid(change=heap, mesh=False).with_clip("stand", [0, 1], keys)
    played = Played(source, rig := humanoid(legs=0.7, axes="random"))
    for bone in ("head", "leftHand", "leftToes", "rightLowerLeg"):
        assert_allclose(played.at(bone), rig.points[bone], atol=1e-4)


def test_strangers_are_refused():
    with pytest.raises(ModelError, match="named like"):
        Retargeter(humanoid(mesh=False).model, humanoid(names="none").model, source_bones=None, bones=None)


def test_two_bone_ik_reaches_every_goal_in_range_and_keeps_the_lengths():
    rng = np.random.default_rng(0)
    root, middle, end, pole, towards = rng.normal(size=(5, 200, 3))
    a, b = np.linalg.norm(middle - root, axis=1), np.linalg.norm(end - middle, axis=1)
    goal = root + towards * (rng.uniform(abs(a - b), a + b) / np.linalg.norm(towards, axis=1))[:, None]
    upper, lower = two_bone_ik(root, middle, end, goal, pole)
    assert_allclose(
        root + quaternions.rotate(upper, middle - root) + quaternions.rotate(lower, end - middle), goal, atol=1e-6
    )
    upper, _ = two_bone_ik(2 * Y, Y, 0 * Y, Y, Z)
    assert_allclose(quaternions.rotate(upper, -Y), (0, -0.5, 0.75**0.5), atol=1e-9)


@pytest.mark.parametrize("ground_speed", [0, -1.5])
def test_contacts_are_found_with_or_without_travel(ground_speed):
    times = np.arange(61) / 30
    swing = np.stack([times.clip(0, 1), (times - 1).clip(0, 1)])
    ankles = np.stack([0 * swing, 0.2 * np.sin(np.pi * swing), 3 * swing + ground_speed * times], axis=-1)
    assert [contact_spans(foot) for foot in foot_contacts(times, ankles, 0.0, 1.0)] == [[(31, 60)], [(0, 29)]]


def test_a_collapsed_pose_is_no_reference():
    """Some mocap rests with every bone along one axis. A clip that grows from nothing is no better a guide."""

    def along_one_axis(places):
        lengths = {key: np.linalg.norm(at - places[parent][1]) for key, (parent, at) in places.items() if parent}
        for key, length in lengths.items():
            places[key] = places[key][0], places[places[key][0]][1] + (0, length, 0)

    rig = humanoid(change=along_one_axis, legs=0.5)
    builder = reopened(rig.model)
    builder.add_clip("appear", [Track(rig.nodes["root"], "scale", [0, 1], [(0, 0, 0), (1, 1, 1)], "step")])
    assert Body(builder.build(), rig.bones).leg_length == pytest.approx(0.41)
