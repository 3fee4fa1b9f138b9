"""A skinned square whose weights and motion can be worked out by hand."""

import numpy as np

from tests.support.gltf import Gltf
from tests.support.scenes import CORNERS, INDICES

WEIGHTS = np.array([(1, 0, 0, 0), (0.75, 0.25, 0, 0), (0, 1, 0, 0), (0.5, 0.3, 0.2, 0)])  # of a, b and c


def banner(folder):
    """Its mesh node is "cloth". The clip starts with b 0.4 along Z; a and c stay at the origin."""
    gltf = Gltf()
    bones = [gltf.add("nodes", name=name) for name in "abc"]
    attributes = {"JOINTS_0": gltf.accessor([(0, 1, 2, 0)] * 4, "u1"), "WEIGHTS_0": gltf.accessor(WEIGHTS)}
    mesh = gltf.mesh(CORNERS, attributes, indices=gltf.accessor(INDICES, "u2"))
    gltf.add("nodes", name="cloth", mesh=mesh, skin=gltf.add("skins", joints=bones))
    gltf.clip("lift", bones[1], "translation", [0, 1], [[0, 0, 0.4], [0, 0, 0.5]])
    return gltf.write(folder / "banner.glb")
