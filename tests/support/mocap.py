"""Generated motion capture: a figure in a T pose that steps on the spot and raises its left arm."""

import numpy as np

from tests.support.gltf import Gltf
from tests.support.rigs import turn

# Name, parent, offset in centimetres. The figure faces +Z, so its left is +X.
_TRUNK = [
    ("Hips", None, (0, 95, 0)),
    ("Spine", "Hips", (0, 10, 0)),
    ("Chest", "Spine", (0, 20, 0)),
    ("Neck", "Chest", (0, 22, 0)),
    ("Head", "Neck", (0, 10, 0)),
]
_SIDE = [
    ("Shoulder", "Chest", (4, 17, 0)),
    ("UpperArm", "Shoulder", (13, 0, 0)),
    ("LowerArm", "UpperArm", (28, 0, 0)),
    ("Hand", "LowerArm", (25, 0, 0)),
    ("UpperLeg", "Hips", (9, -4, 0)),
    ("LowerLeg", "UpperLeg", (0, -42, 0)),
    ("Foot", "LowerLeg", (0, -41, 0)),
    ("Toes", "Foot", (0, -7, 13)),
]
_FINGERS = [
    (f"{finger}{joint}", f"{finger}{joint - 1}" if joint > 1 else "Hand", (3, 0, 0) if joint > 1 else knuckle)
    for finger, knuckle in {
        "Thumb": (2, -1, 4),
        "Index": (9, 0, 3),
        "Middle": (9, 0, 1),
        "Ring": (9, 0, -1),
        "Little": (8, 0, -3),
    }.items()
    for joint in (1, 2, 3)
]


def joints(fingers=False):
    trunk = {name for name, _, _ in _TRUNK}
    return _TRUNK + [
        (side + name, parent if parent in trunk else side + parent, (sign * x, y, z))
        for side, sign in (("Left", 1), ("Right", -1))
        for name, parent, (x, y, z) in _SIDE + (_FINGERS if fingers else [])
    ]


def bvh(path, frames=11, fps=10, raised=60.0, fingers=False):
    """The left upper arm turns evenly from level to `raised` degrees above it, and the right hangs 70 below."""
    step = np.sin(2 * np.pi * np.arange(frames) / fps)
    angles = {name: np.zeros((frames, 3)) for name, _, _ in joints(fingers)}
    angles["LeftUpperArm"][:, 0] = np.linspace(0, raised, frames)
    angles["RightUpperArm"][:, 0] = 70
    for side, lift in (("Left", step.clip(0)), ("Right", (-step).clip(0))):
        angles[f"{side}UpperLeg"][:, 1], angles[f"{side}LowerLeg"][:, 1] = -60 * lift, 80 * lift
    return write_bvh(path, angles, fps, fingers)


def write_bvh(path, angles, fps, fingers=False):
    """`angles` has a row for each frame of each joint: degrees about Z, X and Y. The hips stay in place."""
    skeleton, order = joints(fingers), []

    def block(name, parent, offset):
        order.append(name)
        channels = "3" if parent else "6 Xposition Yposition Zposition"
        children = [block(*joint) for joint in skeleton if joint[1] == name]
        end = "End Site\n{\nOFFSET " + " ".join(str(0.6 * value) for value in offset) + "\n}\n"
        return (
            f"{'JOINT' if parent else 'ROOT'} {name}\n{{\nOFFSET {' '.join(map(str, offset))}\n"
            f"CHANNELS {channels} Zrotation Xrotation Yrotation\n{''.join(children) or end}}}\n"
        )

    hierarchy, frames = block(*skeleton[0]), len(angles["Hips"])
    rows = np.hstack([np.tile(skeleton[0][2], (frames, 1)), *(angles[name] for name in order)])
    with path.open("w") as file:
        file.write(f"HIERARCHY\n{hierarchy}MOTION\nFrames: {frames}\nFrame Time: {1 / fps:.8f}\n")
        np.savetxt(file, rows, "%.4f")
    return path


def vrma(path, raised=60.0):
    """The arm alone. The nodes have no names, so only the file's table says which is which."""
    gltf, skeleton = Gltf(), joints()
    names = [name for name, _, _ in skeleton]
    for name, _, offset in skeleton:
        children = [index for index, joint in enumerate(skeleton) if joint[1] == name]
        gltf.add("nodes", translation=[value / 100 for value in offset], **({"children": children} if children else {}))
    gltf.clip("", names.index("LeftUpperArm"), "rotation", [0, 1], [[0, 0, 0, 1], turn([0, 0, 1], raised)])
    bones = {name[0].lower() + name[1:]: {"node": index} for index, name in enumerate(names)}
    gltf.json["extensionsUsed"] = ["VRMC_vrm_animation"]
    gltf.json["extensions"] = {"VRMC_vrm_animation": {"specVersion": "1.0", "humanoid": {"humanBones": bones}}}
    return gltf.write(path.with_suffix(".glb")).rename(path)
