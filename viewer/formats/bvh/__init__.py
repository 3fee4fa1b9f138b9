"""Biovision Hierarchy: a skeleton and one take of motion capture."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import chain
from typing import get_args

from viewer.formats.bvh.hierarchy import Joint, read_joints
from viewer.formats.bvh.motion import add_motion
from viewer.formats.contract import Request
from viewer.model import ModelError
from viewer.model.authoring import Authoring, RotationOrder
from viewer.resources.text import decode_text

_BLOCK = 1 << 20  # bytes read at once
_MOTION = re.compile(rb"(?i)(?<=[\s}])MOTION\s+(?=Frames\b)")
_OVERLAP = 256  # bytes searched again, in case the word lies across two blocks


def load(request: Request) -> None:
    with closing(request.resource.blocks(_BLOCK)) as blocks:
        hierarchy, motion = _sections(blocks)
        joints = read_joints(hierarchy)
        for joint in joints:
            request.builder.add_node(joint.name, joint.parent, translation=joint.offset, authoring=_authoring(joint))
        # No track moves an end site, so only being a joint makes it a bone.
        request.builder.add_skin("skeleton", list(range(len(joints))))

        def again() -> Iterator[bytes]:
            skeleton, rows = _sections(request.resource.blocks(_BLOCK))
            if skeleton != hierarchy or rows is None:
                raise ModelError("the file has changed since it was listed; load it again")
            return rows

        if motion:
            add_motion(request.builder, joints, motion, again, listing=request.listing)


def _sections(blocks: Iterator[bytes]) -> tuple[str, Iterator[bytes] | None]:
    """The hierarchy's text, and the blocks from the word Frames on, which are read as they are wanted."""
    head = bytearray()
    for block in blocks:
        head += block
        if motion := _MOTION.search(head, max(len(head) - len(block) - _OVERLAP, 0)):
            first = bytes(head[motion.end() :]) + next(blocks, b"")  # so that it has the section's whole header
            return decode_text(bytes(head[: motion.start()])), chain([first], blocks)
    # It has no motion, or is in an encoding such as UTF-16, whose words show only once it is decoded.
    text = decode_text(bytes(head))
    if motion := _MOTION.search(data := text.encode()):
        starts = range(motion.end(), len(data), _BLOCK)
        return data[: motion.start()].decode(), (data[start : start + _BLOCK] for start in starts)
    return text, None


def _authoring(joint: Joint) -> Authoring | None:
    """So that the inspector gives the file's own angles. The channel named last turns first."""
    axes = "".join("xyz"[axis] for kind, axis in reversed(joint.channels) if kind == "rotation")
    return next((Authoring(order) for order in get_args(RotationOrder) if order == axes), None)
