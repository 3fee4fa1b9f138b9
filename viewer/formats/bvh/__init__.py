"""Biovision Hierarchy: a skeleton and one take of motion capture."""

import re
from typing import get_args

from viewer.formats.bvh.hierarchy import Joint, read_joints
from viewer.formats.bvh.motion import add_motion
from viewer.formats.contract import Request
from viewer.model.authoring import Authoring, RotationOrder
from viewer.resources.text import decode_text


def load(request: Request) -> None:
    request.chosen([], "entry")
    text = decode_text(request.data)
    motion = re.search(r"(?i)(?<=[\s}])MOTION\s+(?=Frames\b)", text)
    joints = read_joints(text[: motion.start()] if motion else text)
    for joint in joints:
        request.builder.add_node(joint.name, joint.parent, translation=joint.offset, authoring=_authoring(joint))
    # No track moves an end site, so only being a joint makes it a bone.
    request.builder.add_skin("skeleton", list(range(len(joints))))
    if motion:
        add_motion(request.builder, joints, text[motion.end() :], listing=request.listing)


def entries(request: Request) -> list[str]:
    return []


def _authoring(joint: Joint) -> Authoring | None:
    """So that the inspector gives the file's own angles. The channel named last turns first."""
    axes = "".join("xyz"[axis] for kind, axis in reversed(joint.channels) if kind == "rotation")
    return next((Authoring(order) for order in get_args(RotationOrder) if order == axes), None)
