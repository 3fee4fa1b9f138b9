"""The skeleton and clips that the Skinned Model Sample, its forks and Aether.Extras put in a model's tag."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from viewer.formats.xna import objects
from viewer.formats.xna.stream import Reader, Stream, TypeName
from viewer.maths import Floats, Ints
from viewer.model import limits

_TICKS = 1e7  # in a second
_KEY_FIELDS = (("Int32", "<i4"), ("TimeSpan", "<i8"), ("Matrix", "<16f4"))


class Keys(NamedTuple):
    """The keys of all joints, interleaved."""

    joints: Ints
    times: Floats  # seconds
    matrices: Floats


class KeyedClip(NamedTuple):
    duration: float
    keys: Keys


@dataclass
class Skinning:
    clips: dict[str, Any]
    bind_pose: Floats
    inverse_binds: Floats
    parents: list[int]
    names: list[str] = field(default_factory=list)


def _no_keys() -> Keys:
    return Keys(np.empty(0, np.intp), np.empty(0), np.empty((0, 4, 4)))


def _expect(stream: Stream, kind: str) -> TypeName:
    reader = stream.type()
    if reader is None or reader.kind != kind:
        found = reader.kind if reader else "nothing"
        raise stream.error(f"expected a clip's {kind}, but found {found}; the game has its own animation layout")
    return reader


def _keyframes(stream: Stream) -> Keys:
    """Every key is laid out as the first, reader numbers included, so they are read as one array."""
    count = stream.count()
    limits.check("keys", count)
    if not count:
        return _no_keys()
    start = stream.position
    boxed = _expect(stream, "Keyframe").name != "Reflective"
    spans = []
    for kind, layout in _KEY_FIELDS:
        if boxed:
            _expect(stream, kind)
        offset = stream.position - start
        spans.append(slice(offset, offset + len(stream.take(np.dtype(layout).itemsize))))
    size, stream.position = stream.position - start, start
    rows = stream.array("u1", count * size).reshape(count, size)
    numbers = np.delete(rows, np.r_[tuple(spans)], axis=1)
    if (numbers != numbers[0]).any():
        raise stream.error("a clip's keyframes are damaged, or the game has its own animation layout")
    joints, ticks, matrices = (rows[:, span].copy() for span in spans)
    return Keys(joints.view("<i4")[:, 0], ticks.view("<i8")[:, 0] / _TICKS, matrices.view("<f4").reshape(-1, 4, 4))


def _list(stream: Stream, reader: TypeName) -> Any:
    if reader.arguments and reader.arguments[0].name == "Keyframe":
        return _keyframes(stream)
    return objects.READERS["List"](stream, reader)


def _clip(stream: Stream, reader: TypeName) -> KeyedClip:
    if reader.name != "Reflective":
        _expect(stream, "TimeSpan")
    return KeyedClip(stream.value("q") / _TICKS, stream.object(Keys, "a clip's keyframes") or _no_keys())


def _skinning_data(stream: Stream, _: TypeName) -> Skinning:
    """Games add and reorder members, so each is told by its type. A buffer or an effect follows the last."""
    members: dict[tuple[str, ...], list[Any]] = {}
    while stream.left:
        reader = stream.peek_type()
        if reader and reader.kind not in ("List", "Array", "Dictionary"):
            break
        member = stream.object()
        if reader:
            members.setdefault(tuple(argument.name for argument in reader.arguments), []).append(member)
    matrices, parents = members.get(("Matrix",), []), members.get(("Int32",), [])
    if len(matrices) < 2 or not parents:
        raise stream.error("the skinning data lacks a bind pose or a hierarchy; the game has its own layout for it")
    clips = members.get(("String", "AnimationClip"), [{}])[0]
    numbered = members.get(("String", "Int32"), [{}])[0]
    names = members.get(("String",), [sorted(numbered, key=numbered.get)])[0]
    bind_pose, inverse_binds = (rows.reshape(-1, 4, 4) for rows in matrices[:2])
    return _checked(stream, Skinning(clips, bind_pose, inverse_binds, parents[0].tolist(), names))


def _aether_animations(stream: Stream, _: TypeName) -> Skinning:
    clips = {stream.string(): stream.object() for _ in range(stream.count())}
    bind_pose, inverse_binds = stream.matrices(stream.count()), stream.matrices(stream.count())
    parents = stream.array("<i4", stream.count()).tolist()
    names = [stream.string() for _ in range(stream.count())]
    return _checked(stream, Skinning(clips, bind_pose, inverse_binds, parents, names))


def _aether_clip(stream: Stream, _: TypeName) -> KeyedClip:
    duration, count = stream.value("q") / _TICKS, stream.count()
    limits.check("keys", count)
    rows = stream.array([("joint", "<i4"), ("ticks", "<i8"), ("matrix", "<f4", (4, 3))], count)
    matrices = np.tile(np.eye(4), (count, 1, 1))
    matrices[:, :, :3] = rows["matrix"]
    return KeyedClip(duration, Keys(rows["joint"], rows["ticks"] / _TICKS, matrices))


def _checked(stream: Stream, data: Skinning) -> Skinning:
    count = len(data.parents)
    limits.check("nodes", count)
    if not count == len(data.bind_pose) == len(data.inverse_binds):
        sizes = f"{len(data.bind_pose)} bind and {len(data.inverse_binds)} inverse bind matrices"
        raise stream.error(f"the skeleton has {count} joints, but {sizes}")
    for joint, parent in enumerate(data.parents):
        if parent >= joint:
            raise stream.error(f"the parent of joint {joint} is joint {parent}, but parents must come first")
    if len(data.names) != count or not all(isinstance(name, str) for name in data.names):
        data.names = []
    return data


READERS: dict[str, Reader] = {
    "List": _list,
    "Array": _list,
    "SkinningData": _skinning_data,
    "AnimationClip": _clip,
    "Animations": _aether_animations,
    "Clip": _aether_clip,
}
