"""Biovision Hierarchy: a skeleton and one take of motion capture."""

import re

from viewer.formats.bvh.hierarchy import read_joints
from viewer.formats.bvh.motion import add_motion
from viewer.formats.contract import Request
from viewer.resources.text import decode_text


def load(request: Request) -> None:
    text = decode_text(request.data)
    motion = re.search(r"(?i)(?<=[\s}])MOTION\s+(?=Frames\b)", text)
    joints = read_joints(text[: motion.start()] if motion else text)
    for joint in joints:
        request.builder.add_node(joint.name, joint.parent, translation=joint.offset)
    if motion:
        add_motion(request.builder, joints, text[motion.end() :])


def entries(request: Request) -> list[str]:
    return []
