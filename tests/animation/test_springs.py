"""Spring bones, against the specification's pseudocode run one joint at a time."""

import numpy as np
import pytest

import viewer
from tests.support.springs import BONE, body_at, hairy, sphere
from viewer.animation.instance import catch_up_springs, preview_springs
from viewer.animation.modifiers import springs
from viewer.animation.modifiers.spring_solver import SpringSolver

SETTINGS = {"stiffness": 0.6, "dragForce": 0.3, "gravityPower": 0.4, "gravityDir": [0, -0.6, 0.8], "hitRadius": 0.02}
CAPSULE = {"shape": {"capsule": {"offset": [0.1, -0.3, -0.2], "tail": [0.12, -0.3, 0.3], "radius": 0.05}}}


@pytest.fixture
def load(tmp_path):
    return lambda gltf: viewer.load(gltf.write(tmp_path / "hair.glb"))


@pytest.fixture
def steps(monkeypatch):
    """How many each run of the solver takes."""
    taken, run = [], SpringSolver.run
    monkeypatch.setattr(SpringSolver, "run", lambda *given: taken.append(len(given[1].values)) or run(*given))
    return taken


def extended(**shape):
    return {**sphere([9, 9, 9], 0), "extensions": {"VRMC_springBone_extended_collider": {"shape": shape}}}


def at(subject, time):
    instance = subject if isinstance(subject, viewer.ModelInstance) else viewer.ModelInstance(subject)
    instance.seek("shake", time)
    return instance.node_positions()


def unit(vector):
    return vector / np.linalg.norm(vector)


def arc(a, b):
    """Rodrigues' matrix, for column vectors."""
    cross = np.outer(b, a) - np.outer(a, b)
    return np.eye(3) + cross + cross @ cross / (1 + a @ b)


def pushed(tip, body, collider):
    ((kind, shape),) = next(iter(collider.get("extensions", {"": collider}).values()))["shape"].items()
    away, radius = tip - body - shape["offset"], SETTINGS["hitRadius"]
    if kind == "plane":
        return tip + np.array(shape["normal"]) * max(radius - away @ shape["normal"], 0)
    if kind == "capsule":
        span = np.subtract(shape["tail"], shape["offset"])
        away -= span * np.clip(away @ span / (span @ span), 0, 1)
    if shape.get("inside"):
        return tip - unit(away) * max(np.linalg.norm(away) + radius - shape["radius"], 0)
    return tip + unit(away) * max(shape["radius"] + radius - np.linalg.norm(away), 0)


def reference(count, colliders=(), centered=False):
    down = np.array([0, -1.0, 0])
    gravity = SETTINGS["gravityPower"] * np.array(SETTINGS["gravityDir"])
    current = body_at(0) * (not centered) + np.outer(np.arange(1, 5), down * BONE)
    previous = current.copy()
    for step in range(1, count + 1):
        head = body = body_at(step / 60)
        turn, origin = np.eye(3), body * centered
        for joint in range(4):
            tip = origin + current[joint] + (current[joint] - previous[joint]) * (1 - SETTINGS["dragForce"])
            tip = head + BONE * unit(tip + (turn @ down * SETTINGS["stiffness"] + gravity) / 60 - head)
            for collider in colliders:
                tip = head + BONE * unit(pushed(tip, body, collider) - head)
            previous[joint], current[joint] = current[joint], tip - origin
            turn, head = arc(turn @ down, unit(tip - head)) @ turn, tip
    return current + origin


@pytest.mark.parametrize(
    ("colliders", "center"),
    [
        ([], None),
        ([], 1),
        ([sphere([-0.08, -0.2, 0.05], 0.07), sphere([-0.06, -0.22, 0.1], 0.07), CAPSULE], None),
        ([extended(plane={"offset": [-0.05, 0, 0], "normal": [1, 0, 0]})], None),
        ([extended(sphere={"offset": [0, -0.2, 0], "radius": 0.24, "inside": True})], None),
    ],
)
def test_steps_follow_the_specification(load, colliders, center):
    model = load(hairy(colliders=colliders, center=center, **SETTINGS))
    for count in (1, 20, 30, 47):
        assert at(model, count / 60)[3:] == pytest.approx(reference(count, colliders, bool(center)), abs=2e-5)
    assert not (colliders or center) or not np.allclose(reference(20), at(model, 20 / 60)[3:], atol=1e-3)


def test_vrm_0_swings_the_last_bone_too_and_negates_a_colliders_z(load):
    gltf = hairy(links=3)
    group = {"bones": [2, -1], "center": -1, "stiffiness": 0.5, "colliderGroups": [0]}
    spheres = {"node": 1, "colliders": [{"offset": {"x": 1, "y": 2, "z": 3}, "radius": 0.5}]}
    block = {"secondaryAnimation": {"boneGroups": [group], "colliderGroups": [spheres]}}
    gltf.json.update(extensionsUsed=["VRM"], extensions={"VRM": block})
    dynamics = load(gltf).dynamics
    assert [(each.node, each.tip_node) for each in dynamics.joints] == [(2, 3), (3, 4), (4, 5), (5, 5)]
    assert dynamics.joints[-1].tip == pytest.approx((0, -0.07, 0))
    assert (dynamics.joints[0].stiffness, dynamics.colliders[0].head) == (0.5, (1, 2, -3))


def test_a_pose_depends_on_the_time_alone(load, monkeypatch):
    monkeypatch.setattr(springs, "_KEPT_SPANS", 1)
    model, times = load(hairy(2, **SETTINGS)), np.random.default_rng(0).uniform(0, 2, 6)
    instance = viewer.ModelInstance(model)
    for time, sampled in zip(times, viewer.sample(model, "shake", times), strict=True):
        assert np.array_equal(at(instance, time), at(model, time))
        assert sampled[:, 3, :3] == pytest.approx(at(model, time))


def test_only_a_change_of_motion_runs_the_clip_again(load, steps):
    instance = viewer.ModelInstance(load(hairy()))
    at(instance, 2)
    instance.set_visible(0, False)
    at(instance, 1)
    assert sum(steps) == 120


def test_switched_off_or_held_a_joint_does_not_swing(load):
    instance = viewer.ModelInstance(load(hairy(**SETTINGS)))
    instance.override(2, rotation=[0, 0, 0, 1])
    places = at(instance, 1)
    assert places[3] - places[2] == pytest.approx([0, -BONE, 0]) != places[4] - places[3]
    instance.springs = False
    assert at(instance, 1)[-1] == pytest.approx(body_at(1) - [0, 4 * BONE, 0], abs=1e-6)


def test_checks_diff_and_bounds_run_no_springs(load, steps):
    model = load(hairy())
    viewer.check(model)
    viewer.animation.queries.clip_bounds(model, "shake")
    assert not viewer.diff(model, load(hairy())).changes
    assert not steps
    assert [change.kind for change in viewer.diff(model, load(hairy(stiffness=2))).changes] == ["data-changed"]


def test_a_preview_never_waits_and_then_catches_up(load, steps):
    model = load(hairy(seconds=8, **SETTINGS))
    instance = viewer.ModelInstance(model)
    preview_springs(instance)
    at(instance, 7)
    for turn in range(5):  # a drag
        instance.override(1, rotation=[0, 0, 0.1 * turn, 1])
        instance.node_positions()
        catch_up_springs(instance, 1)
    assert sum(steps) <= 60
    while catch_up_springs(instance, 0):
        instance.node_positions()
    exact = viewer.ModelInstance(model)
    exact.override(1, rotation=[0, 0, 0.4, 1])
    assert np.array_equal(instance.node_positions(), at(exact, 7))


def test_playing_matches_seeking_and_swings_on_where_the_clip_loops(load):
    model = load(hairy(seconds=1, **SETTINGS))
    instance = viewer.ModelInstance(model)
    preview_springs(instance, playing=True)
    for time in np.linspace(0, 1, 24):
        last = at(instance, time)
    assert last == pytest.approx(at(model, 1), abs=1e-5)
    looped = at(instance, 0)
    assert np.linalg.norm((looped[-1] - looped[1]) - (last[-1] - last[1])) < 0.06
    assert np.linalg.norm(looped[-1] - at(model, 0)[-1]) > 0.1


def test_they_survive_assembling_and_export_and_are_not_baked(load, tmp_path):
    model = load(hairy(colliders=[CAPSULE], **SETTINGS))
    scene = viewer.Scene()
    first = scene.add(model)
    scene.add(model, offset=np.diag([2.0, 2, 2, 1]))
    expected = at(first.instance, 1)
    whole = scene.to_model(pose_clip="pose")
    assert viewer.sample(whole, 1, 1)[0, -6:, 3, :3] == pytest.approx(2 * expected[1:], abs=1e-5)
    assert {track.item for track in whole.clips["pose"].tracks} == {1}
    viewer.export_glb(whole, tmp_path / "out.glb")
    assert at(viewer.load(tmp_path / "out.glb"), 1)[:7] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("damage", [{"node": 99}, {"stiffness": "firm"}, {"stiffness": 1e300}])
def test_a_damaged_chain_is_reported_and_the_others_swing(load, damage):
    gltf = hairy(2, 1)
    gltf.json["extensions"]["VRMC_springBone"]["springs"][0]["joints"][0].update(damage)
    model = load(gltf)
    assert [finding.code for finding in model.report.findings] == ["spring-bone-invalid"]
    assert [model.nodes[each.node].name for each in model.dynamics.joints] == ["hair 1.0"]


def test_a_cross_fade_steps_on_from_the_last_frame(load, steps):
    instance = viewer.ModelInstance(load(hairy(seconds=8)))
    preview_springs(instance, playing=True)
    for frame in range(10):
        instance.blend([("shake", 7 + frame / 30, 1), (None, 0, frame / 20)])
        instance.node_positions()
        catch_up_springs(instance, 1)
    assert steps == [60] + [2] * 9


def test_a_turned_and_mirrored_rig_swings_alike(load):
    plain = hairy(stiffness=0.5, colliders=[CAPSULE])
    expected = at(load(plain), 0.7)[1:]
    plain.add("nodes", children=[1], rotation=[0.5, 0.5, 0.5, 0.5], scale=[-1, 1, 1])
    model = load(plain)
    places = at(model, 0.7)[[model.nodes.index(name) for name in ("body", *(f"hair 0.{n}" for n in range(5)))]]
    assert places == pytest.approx((expected * [-1, 1, 1])[:, [2, 0, 1]], abs=1e-5)
