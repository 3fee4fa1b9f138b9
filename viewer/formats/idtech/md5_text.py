"""Parsing `.md5mesh` and `.md5anim` files into plain records."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from viewer.formats.idtech.tokens import Tokens
from viewer.maths import Floats, Ints, quaternions
from viewer.model import ModelError, limits
from viewer.resources.locations import fold

VERSION = 10
_COMMENT_OR_STRING = re.compile(r'"[^"\r\n]*"?|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)


@dataclass(frozen=True)
class Skeleton:
    names: tuple[str, ...]
    parents: tuple[int, ...]  # -1 for a root; parents come first

    def folded(self) -> "Skeleton":
        """Equal for those that match."""
        return Skeleton(tuple(map(fold, self.names)), self.parents)

    def matches(self, other: "Skeleton") -> bool:
        return self.folded() == other.folded()

    def difference(self, other: "Skeleton") -> str:
        """Why an animation of `other` does not fit this one."""
        for name, parent, its_name, its_parent in zip(
            self.names, self.parents, other.names, other.parents, strict=False
        ):
            if fold(name) != fold(its_name):
                return f"it has joint {its_name!r} where the mesh has {name!r}"
            if parent != its_parent:
                return f"its joint {name!r} has another parent than the mesh's"
        return f"it has {len(other.names)} joints, and the mesh has {len(self.names)}"


@dataclass(frozen=True, eq=False)
class Mesh:
    shader: str
    uvs: Floats  # (vertices, 2)
    spans: Ints  # (vertices, 2): the first of its weights, and how many
    triangles: Ints  # clockwise
    joints: Ints  # (weights,)
    biases: Floats  # (weights,)
    offsets: Floats  # (weights, 3), in the joint's space


@dataclass(frozen=True, eq=False)
class MeshFile:
    skeleton: Skeleton
    positions: Floats  # (joints, 3), in model space
    rotations: Floats  # (joints, 4)
    meshes: list[Mesh | ModelError]


@dataclass(frozen=True, eq=False)
class AnimHeader:
    skeleton: Skeleton
    frames: int
    fps: float
    components: int  # the numbers in each frame
    flags: list[int]  # by joint: which of its six values are animated
    firsts: list[int]  # by joint: where those start in a frame

    @property
    def duration(self) -> float:
        return (self.frames - 1) / self.fps


def is_animation(text: str) -> bool:
    return "numframes" in _preamble(Tokens(text))


def parse_mesh(text: str) -> MeshFile:
    tokens = Tokens(text)
    counts = _preamble(tokens)
    parents: list[int] = []
    names, values = [], []
    for row in _rows_of(tokens, "joints"):
        names.append(row.take())
        parents.append(_parent(row, len(parents)))
        values.append((*row.vector(), *row.vector()))
    if not names:
        raise tokens.error("there are no joints")
    meshes: list[Mesh | ModelError] = []
    while tokens.accept("mesh"):
        body = tokens.block()
        try:
            meshes.append(_mesh(body, len(names)))
        except ModelError as error:
            meshes.append(tokens.error(error.message))
    if tokens or len(meshes) < counts.get("nummeshes", 0):
        tokens.expect("mesh")
    table = np.array(values)
    return MeshFile(Skeleton(tuple(names), tuple(parents)), table[:, :3], rotations_of(table[:, 3:]), meshes)


def parse_header(tokens: Tokens) -> AnimHeader:
    """An animation's start, as far as the end of its hierarchy."""
    counts = _preamble(tokens)
    frames, fps, components = (counts.get(key, 0) for key in ("numframes", "framerate", "numanimatedcomponents"))
    if not (1 <= frames < 1e9 and 0 < fps < 1e9 and 0 <= components < 1e9):
        raise tokens.error("numFrames and frameRate must be above 0, and numAnimatedComponents not below it")
    parents: list[int] = []
    names, flags, firsts = [], [], []
    for row in _rows_of(tokens, "hierarchy"):
        names.append(row.take())
        parents.append(_parent(row, len(parents)))
        flags.append(row.integer() & 63)
        firsts.append(row.integer())
        if flags[-1] and not 0 <= firsts[-1] <= components - flags[-1].bit_count():
            raise row.error(f"joint {names[-1]!r} reads past the {components:g} animated components")
    if not names:
        raise tokens.error("there are no joints")
    limits.check("keys", int(frames) * len(names) * 2)
    return AnimHeader(Skeleton(tuple(names), tuple(parents)), int(frames), fps, int(components), flags, firsts)


def parse_frames(tokens: Tokens, header: AnimHeader) -> Floats:
    """What follows the header, as (frames, joints, 6): position and quaternion xyz, relative to the parent."""
    if tokens.accept("bounds"):
        tokens.block()
    tokens.expect("baseframe")
    base = _block_of_numbers(tokens, len(header.flags) * 6)
    frames = []
    for _ in range(header.frames):
        tokens.expect("frame")
        tokens.integer()
        frames.append(_block_of_numbers(tokens, header.components))
    animated = (np.array(header.flags)[:, None] >> np.arange(6)) & 1 == 1
    columns = np.array(header.firsts)[:, None] + animated.cumsum(axis=1) - 1
    values = np.tile(base.reshape(-1, 6), (header.frames, 1, 1))
    values[:, animated] = np.stack(frames)[:, columns[animated]]
    return values


def rotations_of(xyz: Floats) -> Floats:
    """Quaternions from their stored parts. The w that is left out is never positive."""
    w = -np.sqrt(np.maximum(0, 1 - np.vecdot(xyz, xyz)))
    return quaternions.normalize(np.concatenate([xyz, w[..., None]], axis=-1))


def _preamble(tokens: Tokens) -> dict[str, float]:
    tokens.expect("MD5Version")
    if (version := tokens.integer()) != VERSION:
        raise tokens.error(f"MD5 version {version} is not read; export it as version {VERSION}")
    counts = {}
    while (key := (tokens.peek() or "").lower()).startswith(("num", "framerate", "commandline")):
        tokens.take()
        if key == "commandline":
            tokens.take()
            while tokens.on_same_line() and not (tokens.peek() or "").lower().startswith("num"):
                tokens.take()  # some exporters leave quotes inside it
        else:
            counts[key] = tokens.number()
    return counts


def _rows_of(tokens: Tokens, keyword: str) -> Iterator[Tokens]:
    tokens.expect(keyword)
    tokens.expect("{")
    while not tokens.accept("}"):
        yield tokens


def _parent(tokens: Tokens, joint: int) -> int:
    parent = tokens.integer()
    if parent >= joint:
        raise tokens.error(f"joint {joint} has parent {parent}, but parents must come first")
    return max(parent, -1)


def _mesh(body: str, joint_count: int) -> Mesh:
    start, shader = Tokens(body), ""
    while start and not (word := start.take().lower()).startswith("num"):
        if word == "shader" and (start.peek() or "").lower() != "numverts":
            shader = start.take()
    text = _bare(body).lower()
    vertices, triangles, weights = _table(text, "vert", 4), _table(text, "tri", 3), _table(text, "weight", 5)
    spans = _indices(vertices[:, 2:], len(weights) + 1, "a vertex's weights")
    _indices(spans.sum(axis=1), len(weights) + 1, "a vertex's weights")
    corners = _indices(triangles, len(vertices), "a triangle's vertices")
    joints = _indices(weights[:, 0], joint_count, "a weight's joint")
    return Mesh(shader, vertices[:, :2], spans, corners, joints, weights[:, 1], weights[:, 2:])


def _table(text: str, keyword: str, width: int) -> Floats:
    """The rows `keyword index value...`, in the order of their indices."""
    words = " ".join(re.findall(rf"\b{keyword}\s([-+.0-9e\s]*)", text)).split()
    if len(words) % (width + 1):
        raise ModelError(f"each {keyword} needs {width + 1} numbers")
    rows = _numbers(words).reshape(-1, width + 1)
    return rows[np.argsort(rows[:, 0], kind="stable"), 1:]


def _indices(values: "Floats | Ints", count: int, what: str) -> Ints:
    if not ((values >= 0) & (values < count)).all():
        raise ModelError(f"{what} must be among those listed")
    return values.astype(np.int64)


def _block_of_numbers(tokens: Tokens, count: int) -> Floats:
    words = _bare(tokens.block()).split()
    if len(words) != count:
        raise tokens.error(f"expected {count} numbers, not {len(words)}")
    try:
        return _numbers(words)
    except ModelError as error:
        raise tokens.error(error.message) from None


def _bare(text: str) -> str:
    return " " + _COMMENT_OR_STRING.sub(" ", text).replace("(", " ").replace(")", " ")


def _numbers(words: list[str]) -> Floats:
    try:
        return np.array(words, dtype=np.float64)
    except ValueError as error:
        raise ModelError(f"expected a number, not {str(error).partition(': ')[2][:40]}") from None
