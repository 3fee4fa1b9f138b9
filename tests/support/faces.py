"""Small VRM avatars with a face, and VRM animations for them."""

import numpy as np

from tests.support.gltf import Gltf, data_uri, encoded

HEAD, LEFT_EYE, RIGHT_EYE, FACE = 1, 2, 3, 16
MORPHS = 8
_LIMBS = {"UpperLeg": (0.1, 0, 0), "LowerLeg": (0, -0.5, 0), "Foot": (0, -0.5, 0)}
_LIMBS |= {"UpperArm": (0.2, 0.3, 0), "LowerArm": (0.3, 0, 0), "Hand": (0.3, 0, 0)}


def _skeleton(facing=1):
    """The head is at (0, 1.5, 0)."""
    gltf, bones = Gltf(), {}

    def add(name, parent, offset):
        bones[name] = gltf.add("nodes", name=name, translation=[offset[0] * facing, *offset[1:]])
        if parent:
            gltf.json["nodes"][bones[parent]].setdefault("children", []).append(bones[name])
        return name

    add("hips", None, (0, 1, 0))
    add("head", "hips", (0, 0.5, 0))
    add("leftEye", "head", (0.03, 0.1, 0))
    add("rightEye", "head", (-0.03, 0.1, 0))
    for side, sign in (("left", 1), ("right", -1)):
        parent = "hips"
        for part, (x, y, z) in _LIMBS.items():
            parent = add(side + part, "hips" if part.startswith("Upper") else parent, (x * sign, y, z))
    return gltf, bones


def avatar(*, old=False, **block):
    gltf, bones = _skeleton(-1 if old else 1)
    texture = gltf.add("textures", source=gltf.add("images", uri=data_uri(encoded(np.full((2, 2, 4), 255)))))
    surface = {"baseColorFactor": [0.5, 0.5, 0.5, 1], "baseColorTexture": {"index": texture}}
    skin = gltf.add("materials", name="skin", pbrMetallicRoughness=surface)
    targets = [{"POSITION": gltf.accessor(np.full((3, 3), 0.1))} for _ in range(MORPHS)]
    uvs = {"TEXCOORD_0": gltf.accessor(np.zeros((3, 2)))}
    gltf.add("nodes", name="face", mesh=gltf.mesh(attributes=uvs, targets=targets, material=skin))
    listed = [{"bone": name, "node": node} for name, node in bones.items()]
    table = listed if old else {name: {"node": node} for name, node in bones.items()}
    gltf.json["extensions"] = {"VRM" if old else "VRMC_vrm": {"humanoid": {"humanBones": table}, **block}}
    return gltf


def moving(morph, weight=1, **fields):
    return {"morphTargetBinds": [{"node": FACE, "index": morph, "weight": weight}], **fields}


def animation(gaze):
    """Over a second, "happy" rises from 0 to 1 and "blink" stays at 1. `gaze` is a quaternion."""
    gltf, bones = _skeleton()
    happy, blink, look = (gltf.add("nodes", name=name) for name in ("a", "b", "c"))
    gltf.clip("act", happy, "translation", [0, 1], [[0, 0, 0], [1, 0, 0]])
    gltf.clip("", blink, "translation", [0, 1], [[1, 0, 0]] * 2)
    gltf.clip("", look, "rotation", [0, 1], [gaze] * 2)
    first, *others = gltf.json["animations"]
    for number, other in enumerate(others, 1):
        first["samplers"] += other["samplers"]
        first["channels"].append({**other["channels"][0], "sampler": number})
    gltf.json["animations"] = [first]
    block = {
        "humanoid": {"humanBones": {name: {"node": node} for name, node in bones.items() if "Eye" not in name}},
        "expressions": {"preset": {"happy": {"node": happy}, "blink": {"node": blink}}},
        "lookAt": {"node": look},
    }
    gltf.json["extensions"] = {"VRMC_vrm_animation": block}
    return gltf
