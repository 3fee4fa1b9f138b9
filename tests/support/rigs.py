"""Small procedural rigs, and slow but plain arithmetic to check the library against."""

import numpy as np

import viewer

TRIANGLE = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0]])


def turn(axis, degrees):
    half = np.radians(degrees) / 2
    return np.array([*(np.array(axis) / np.linalg.norm(axis) * np.sin(half)), np.cos(half)])


def rotate(quaternion, vector):
    axis, w = np.asarray(quaternion[:3]), quaternion[3]
    return vector + 2 * np.cross(axis, np.cross(axis, vector) + w * np.asarray(vector))


def codes(model):
    return {finding.code for finding in model.report.findings}


def one_mesh(*primitives, **node):
    """A builder with one node that places the primitives, or a lone triangle."""
    builder = viewer.ModelBuilder()
    mesh = builder.add_mesh("mesh", primitives or [viewer.Primitive(viewer.Geometry(TRIANGLE))])
    builder.add_node("node", mesh=mesh, **node)
    return builder


def scattered_rig(joint_count, influences, seed=0, vertex_count=300):
    """A model whose clip moves every joint at random, its vertices at time 1, and its triangles' indices."""
    rng = np.random.default_rng(seed)
    builder = viewer.ModelBuilder()
    offsets = rng.normal(size=(joint_count, 3))
    turns = [turn(rng.normal(size=3), rng.uniform(0, 170)) for _ in range(joint_count)]
    tracks = []
    for joint in range(joint_count):
        builder.add_node(f"joint {joint}")
        tracks.append(viewer.Track(joint, "translation", [0, 1], [[0, 0, 0], offsets[joint]]))
        tracks.append(viewer.Track(joint, "rotation", [0, 1], [[0, 0, 0, 1], turns[joint]]))
    builder.add_clip("scatter", tracks)

    positions, bulge = rng.normal(size=(2, vertex_count, 3)).astype(np.float32)
    joints = rng.integers(joint_count, size=(vertex_count, influences))
    joints.ravel()[:joint_count] = np.arange(joint_count)
    weights = rng.dirichlet(np.ones(influences), vertex_count)
    triangles = rng.integers(vertex_count - 5, size=(400, 3))
    geometry = viewer.Geometry(positions, joints=joints, weights=weights, morphs=[viewer.MorphTarget(bulge)])
    mesh = builder.add_mesh("cloud", [viewer.Primitive(geometry, triangles)], [viewer.MorphChannel("bulge", 0.5)])
    builder.add_node("cloud", mesh=mesh, skin=builder.add_skin("skin", range(joint_count)), translation=(9, 9, 9))

    expected = [
        sum(w * (rotate(turns[j], point) + offsets[j]) for j, w in zip(its_joints, its_weights, strict=True))
        for point, its_joints, its_weights in zip(positions + 0.5 * bulge, joints, weights, strict=True)
    ]
    return builder.build(), np.array(expected), triangles
