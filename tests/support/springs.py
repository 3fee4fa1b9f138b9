"""A body with hanging chains of VRM spring bones."""

import numpy as np

from tests.support.gltf import triangle

BONE = 0.1  # each joint hangs this far below the last


def hairy(chains=1, links=4, *, seconds=2.0, colliders=(), center=None, **settings):
    """Node 1 is the body, which `shake` moves along X. Each chain has `links` joints and a tip."""
    gltf = triangle()
    body = gltf.add("nodes", name="body", translation=[0, 1, 0], children=[])
    springs = []
    for chain in range(chains):
        parent, joints = body, []
        for link in range(links + 1):
            place = [0, -BONE, 0] if link else [0, 0, 0.02 * chain]
            node = gltf.add("nodes", name=f"hair {chain}.{link}", translation=place)
            gltf.json["nodes"][parent].setdefault("children", []).append(node)
            joints.append({"node": (parent := node), **settings})
        springs.append({"joints": joints, "colliderGroups": [0], "center": center})
    times = np.linspace(0, seconds, round(seconds * 60) + 1)
    gltf.clip("shake", body, "translation", times, [body_at(time) for time in times])
    block = {
        "specVersion": "1.0",
        "springs": [{key: value for key, value in spring.items() if value is not None} for spring in springs],
        "colliders": [{"node": body, **collider} for collider in colliders],
        "colliderGroups": [{"colliders": list(range(len(colliders)))}],
    }
    gltf.json.update(extensionsUsed=["VRMC_springBone"], extensions={"VRMC_springBone": block})
    return gltf


def body_at(time):
    return np.array([0.3 * np.sin(5 * time), 1, 0])


def sphere(offset, radius):
    return {"shape": {"sphere": {"offset": offset, "radius": radius}}}
