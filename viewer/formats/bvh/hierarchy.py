"""The HIERARCHY section. Blocks are followed with a stack, so a chain may be any depth."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from viewer.formats.contract import REMEDY
from viewer.model import ModelError, limits
from viewer.resources.number_text import parse_numbers

_STATEMENT = re.compile(
    r"""\s*+(?:
        HIERARCHY\b
        | (?:ROOT|JOINT)\b (?P<name>[^\r\n{]*+) \s*+\{
        | (?P<end>End\s+Site)\b [^\r\n{]*+ \s*+\{
        | OFFSET (?P<offset>(?:\s+[^\s{}]+){3})
        | CHANNELS\s+(?P<count>\d{1,3})\b (?P<channels>(?:\s+[XYZ](?:position|rotation|scale)\b)*+)
        | (?P<close>\})
        | (?P<done>(?:MOTION\s*+)?\Z)
    )""",
    re.IGNORECASE | re.VERBOSE,
)


class Channel(NamedTuple):
    kind: str  # "position", "rotation" or "scale"
    axis: int


@dataclass
class Joint:
    name: str
    parent: int | None
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    channels: list[Channel] = field(default_factory=list)


def read_joints(text: str) -> list[Joint]:
    """In the file's order, which is that of the motion's columns. An end site is a joint without channels."""
    joints: list[Joint] = []
    inside: list[int] = []
    position = 0
    while (match := _STATEMENT.match(text, position)) and match["done"] is None:
        if match["name"] is not None:
            joints.append(Joint(match["name"].strip() or f"joint {len(joints)}", inside[-1] if inside else None))
            inside.append(len(joints) - 1)
        elif match.lastgroup and not inside:
            raise _error(text, position, "this lies outside any joint")
        elif match["end"]:
            joints.append(Joint(f"{joints[inside[-1]].name}_End", inside[-1]))
            inside.append(len(joints) - 1)
        elif match["offset"]:
            joint = joints[inside[-1]]
            joint.offset = _offset(match["offset"], joint.name)
        elif match["count"]:
            words = match["channels"].lower().split()
            if len(words) != int(match["count"]):
                raise _error(text, position, f"{match['count']} channels are promised, but {len(words)} are named")
            joints[inside[-1]].channels = [Channel(word[1:], "xyz".index(word[0])) for word in words]
        elif match["close"]:
            inside.pop()
        position = match.end()
        limits.check("nodes", len(joints))
    if not match:
        raise _error(text, position, f"{text[position:].split(None, 1)[0][:24]!r} starts no whole statement")
    if inside or not joints:
        raise _error(text, position, f"joint {joints[inside[-1]].name!r} is not closed" if inside else "no ROOT")
    return joints


def _offset(words: str, joint: str) -> tuple[float, ...]:
    where = f"the offset of {joint!r}"
    offset = tuple(parse_numbers(words.encode(), where).tolist())
    if len(offset) != 3:
        raise ModelError(f"expected three numbers; {REMEDY}", where=where)
    return offset


def _error(text: str, position: int, message: str) -> ModelError:
    start = len(text) - len(text[position:].lstrip())
    line = len(re.findall(r"\r\n?|\n", text[:start])) + 1
    return ModelError(f"{message}; {REMEDY}", where=f"line {line}")
