"""Humanoid rigs of many conventions, built from a table of joint places so that the right answers are known.

    rig = humanoid(pose="A", twist=True, axes="random", names="none", up="+z", unit=100)
    rig.model, rig.bones["leftHand"], rig.points["leftHand"]
    rig = rig.with_clip("wave", [0, 1], {"leftUpperArm": [q0, q1]}, travel=[(0, 0, 0), (0, 0, 1)])

Places, turns and travel are upright and in metres: Y up, facing +Z, the left at +X. The hips are at 0.95.
"""

from dataclasses import dataclass, replace

import numpy as np

from viewer.maths import quaternions
from viewer.model import Geometry, ModelBuilder, Primitive, Space, Track
from viewer.model.humanoid import BONES
from viewer.model.rebuilding import reopened

FINGERS = {"Index": 0.03, "Middle": 0.01, "Ring": -0.01, "Little": -0.03}
# As Mixamo calls them, where VRM differs.
_MIXAMO = {"UpperArm": "Arm", "LowerArm": "ForeArm", "UpperLeg": "UpLeg", "LowerLeg": "Leg", "Toes": "ToeBase"}


@dataclass(frozen=True)
class Rig:
    model: object
    nodes: dict  # every node's index, twist bones ("leftLowerArmTwist") and end sites ("headEnd") included
    bones: dict  # what `model.humanoid` should be
    points: dict  # each node's place at rest, upright and in metres
    to_file: np.ndarray  # (3, 3): upright metres @ to_file are the file's numbers
    frames: dict  # each node's (3, 3) axes at rest, in the file's space

    def upright(self, points):
        return np.asarray(points) @ np.linalg.inv(self.to_file)

    def with_clip(self, name, times, turns=None, travel=None):
        """`turns` has a quaternion per key, about the upright axes as they lie at rest; children follow."""
        builder, tracks = reopened(self.model), []
        axes, keys = self.to_file / np.linalg.norm(self.to_file[0]), {i: key for key, i in self.nodes.items()}

        def above(bone):
            return self.frames[keys[self.model.nodes[self.nodes[bone]].parent.index]]

        for bone, values in (turns or {}).items():
            local = self.frames[bone] @ axes.T @ quaternions.to_matrices(np.array(values, float)) @ axes @ above(bone).T
            tracks.append(Track(self.nodes[bone], "rotation", times, quaternions.from_matrices(local)))
        if travel is not None:
            moved = self.model.rest.translations[self.nodes["hips"]] + travel @ self.to_file @ above("hips").T
            tracks.append(Track(self.nodes["hips"], "translation", times, moved))
        builder.add_clip(name, tracks)
        return replace(self, model=builder.build())


def joints(*, pose="T", spine=3, twist=False, fingers=False, neck=True, shoulders=True, toes=True, legs=1.0, arms=1.0):
    """By name, (parent, place), parents first. `legs` and `arms` scale their lengths."""
    table = {"root": (None, np.zeros(3))}

    def add(name, parent, *offset):
        table[name] = parent, table[parent][1] + offset
        return name

    def limb_bone(name, parent, offset):
        if twist:
            parent, offset = add(parent + "Twist", parent, *offset / 2), offset / 2
        return add(name, parent, *offset)

    top = add("hips", "root", 0, 0.13 + 0.82 * legs, 0)
    names = ["spine", "chest", "upperChest"][:spine] if spine <= 3 else [f"spine{n}" for n in range(spine)]
    if spine > 3:
        names[0], names[(spine - 1) // 2], names[-1] = "spine", "chest", "upperChest"
    for name in names:
        top = add(name, top, 0, 0.36 / spine, 0)
    head = add("head", add("neck", top, 0, 0.16, 0), 0, 0.1, 0.01) if neck else add("head", top, 0, 0.2, 0)
    add("headEnd", head, 0, 0.18, 0)
    for side, x in (("left", 1), ("right", -1)):
        drop = np.radians({"T": 0, "A": 45, "down": 85}[pose])
        out, forward = np.array([x * np.cos(drop), -np.sin(drop), 0]), np.array([0, 0, 1.0])
        if shoulders:
            arm = add(side + "UpperArm", add(side + "Shoulder", top, 0.04 * x, 0.1, 0), 0.13 * x, 0, 0)
        else:
            arm = add(side + "UpperArm", top, 0.17 * x, 0.1, 0)
        hand = limb_bone(side + "Hand", limb_bone(side + "LowerArm", arm, 0.28 * arms * out), 0.26 * arms * out)
        if fingers:
            bone = hand
            for part in ("Metacarpal", "Proximal", "Distal"):
                bone = add(side + "Thumb" + part, bone, *(0.025 * out + 0.022 * forward))
            for finger, across in FINGERS.items():
                bone = add(side + finger + "Proximal", hand, *(0.09 * out + across * forward))
                add(side + finger + "Distal", add(side + finger + "Intermediate", bone, *0.035 * out), *0.025 * out)
        else:
            add(side + "HandEnd", hand, *0.16 * out)
        leg, down = add(side + "UpperLeg", "hips", 0.09 * x, -0.05, 0), np.array([0, -legs, 0.0])
        foot = limb_bone(side + "Foot", limb_bone(side + "LowerLeg", leg, 0.42 * down), 0.4 * down)
        ball = add(side + ("Toes" if toes else "FootEnd"), foot, 0, -0.06, 0.13)
        if toes:
            add(side + "ToesEnd", ball, 0, 0, 0.06)
    return table


def humanoid(*, axes="world", names="vrm", up="+y", unit=1.0, mesh=True, seed=0, table=False, change=None, **body):
    """`body` goes to `joints`, and `change` may edit the table that it gives.

    axes: "world" or "random". names: "vrm", "mixamo", "none" or "scrambled". unit: file units in a metre.
    mesh: a skinned box along each bone. A `seed` other than 0 also shuffles each node's children.
    table: whether the model states its humanoid, as a VRM does.
    """
    rng, places = np.random.default_rng(seed), joints(**body)
    if change:
        change(places)
    space = replace(Space().with_up(up), metres_per_unit=1 / unit)
    builder, to_file = ModelBuilder("humanoid", space=space), space.upright()[:3, :3].T * unit
    order = [key for key, (parent, _) in places.items() if parent is None]
    for key in order:
        children = [child for child, (parent, _) in places.items() if parent == key]
        order += rng.permutation(children).tolist() if seed else children
    labels = {"vrm": order, "mixamo": map(_mixamo, order), "none": [f"node {n}" for n in range(len(order))]}
    nodes, frames = {}, {None: np.eye(3)}
    for key, label in zip(order, labels.get(names) or rng.permutation(order).tolist(), strict=True):
        parent, place = places[key]
        frames[key] = quaternions.to_matrices(quaternions.normalize(rng.normal(size=4) * (axes == "random")))
        offset = (place - (places[parent][1] if parent else 0)) @ to_file @ frames[parent].T
        rotation = quaternions.from_matrices(frames[key] @ frames[parent].T)
        nodes[key] = builder.add_node(label, nodes.get(parent), translation=offset, rotation=rotation)
    skinned = [key for key in order if not key.endswith("End")]
    skin = builder.add_skin("skin", [nodes[key] for key in skinned])
    if mesh:
        builder.add_node("body", mesh=builder.add_mesh("body", [_boxes(places, skinned, to_file)]), skin=skin)
    bones = {name: nodes[name] for name in BONES if name in nodes}
    builder.humanoid = bones if table else {}
    return Rig(builder.build(), nodes, bones, {key: place for key, (_, place) in places.items()}, to_file, frames)


def _mixamo(key):
    for ours, theirs in _MIXAMO.items():
        key = key.replace(ours, theirs)
    return "mixamorig:" + {"chest": "Spine1", "upperChest": "Spine2"}.get(key, key[0].upper() + key[1:])


def _boxes(places, skinned, to_file):
    """A box from each joint to its first child, wholly on that joint."""
    faces = np.array(
        [0, 1, 3, 0, 3, 2, 4, 7, 5, 4, 6, 7, 0, 5, 1, 0, 4, 5, 2, 3, 7, 2, 7, 6, 0, 2, 6, 0, 6, 4, 1, 7, 3, 1, 5, 7]
    )
    corners, owners = [], []
    for row, key in enumerate(skinned):
        if key == "root" or "Ctrl" in key:
            continue
        start = places[key][1]
        along = next((place - start for parent, place in places.values() if parent == key), np.zeros(3))
        along = along if along.any() else np.array([0, 0.01, 0])
        u = np.cross(along, (0.01, 0.02, 1))
        u *= min(0.04, np.linalg.norm(along) / 3) / np.linalg.norm(u)
        v = np.cross(along / np.linalg.norm(along), u)
        corners += [start + a * along + b * u + c * v for a in (0, 1) for b in (-1, 1) for c in (-1, 1)]
        owners += [[row]] * 8
    geometry = Geometry(np.array(corners) @ to_file, joints=owners, weights=np.ones((len(owners), 1)))
    return Primitive(geometry, (faces + 8 * np.arange(len(owners) // 8)[:, None]).ravel())
