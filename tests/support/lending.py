"""Files of clips alone, for the arm of `gltf.arm`."""

from tests.support.gltf import Gltf
from tests.support.rigs import turn


def arm_clip(path, degrees=90, length=1, extra_bone=None):
    gltf = Gltf()
    gltf.add("nodes", name="mixamorig:Shoulder", children=[1])
    gltf.add("nodes", name="mixamorig:Elbow", translation=[length, 0, 0], **({"children": [2]} if extra_bone else {}))
    if extra_bone:
        gltf.add("nodes", name=extra_bone)
    gltf.add("skins", joints=list(range(len(gltf.json["nodes"]))))
    gltf.clip("mixamo.com", 1, "rotation", [0, 1], [[0, 0, 0, 1], turn([0, 0, 1], degrees)])
    return gltf.write(path)
