"""The parser of text models."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from viewer.formats.nwn.controllers import TRANSFORM, WIDTHS
from viewer.formats.nwn.records import (
    KINDS,
    MESH_KINDS,
    Animation,
    Controller,
    Mesh,
    Model,
    Node,
    Numbers,
    SkinRows,
    named,
)
from viewer.maths import quaternions
from viewer.model import ModelError
from viewer.resources.text import decode_text

_NUMBER = r"(?:[-+.\d]|(?i:nan|inf)\b)"
# A line, and the rows of numbers under it.
_STATEMENT = re.compile(rf"\s*(\S[^\n]*)((?:\n\s*+{_NUMBER}[^\n]*)*+)")
_OUTLINE = re.compile(
    r"\n[ \t]*+(setsupermodel|setanimationscale|endmodelgeom|newanim|length|event|doneanim|donemodel)(?!\S)([^\n]*)",
    re.IGNORECASE,
)
# Keys, or a value that is not the default. Two patterns that start with a word are far quicker than one.
_SHADING = (re.compile(r"alpha(?![ \t]+1\.?0*\s|start|mid|end)"), re.compile(r"selfillumcolor(?![ \t0.]+[\n\f])"))
_MAX_NAN = re.compile(r"\.#(?<=1\.#)(?:QNAN|SNAN|IND|INF)\w*")  # 3ds Max writes 1.#QNAN, which is no comment
_COMMENT = re.compile(r"#[^\n]*")
_REMARK = "\f"  # white space left for a comment: in a list of text a blank line is a row, but a comment is none

_SYNONYMS = {"texture0": "bitmap", "isdynamic": "ndynamictype"}
_KEY_LISTS = {name + ending: (name, parts) for name in WIDTHS for ending, parts in (("key", 1), ("bezierkey", 3))}
# The columns that are kept, and how many of them a row must have.
_LISTS = {
    "verts": (3, 3), "normals": (3, 3), "colors": (3, 3), "tangents": (4, 4), "tverts": (2, 2), "faces": (7, 3),
    "constraints": (1, 1), "animverts": (3, 3), "animtverts": (2, 2),
}  # fmt: skip
_TEXT_LISTS = ("weights", "multimaterial", "texturenames")
_NODE_BOUNDS = ("node", "endnode")


class _Statement(NamedTuple):
    at: int  # in the text
    key: str  # lower case
    words: list[str]
    rows: str  # each led by a newline


@dataclass
class _Draft:
    node: Node
    parent: str = ""
    lists: dict[str, Numbers] = field(default_factory=dict)
    skin: SkinRows | None = None


def parse(data: bytes) -> Model:
    """Raises `ModelError` with the line of a bad number, or where the file breaks off."""
    return _File(data).model()


class _File:
    def __init__(self, data: bytes) -> None:
        # CRLF written twice through text mode is one ending; as two, it would put blank rows among the weights.
        text = decode_text(data.replace(b"\r\r\n", b"\n"))
        text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\0\x1a \t\n")
        text = re.sub(r"1\.\0", "nan", _MAX_NAN.sub(".\0", text))
        # With a newline in front of every line, counting them gives a line's number.
        self._text = "\n" + _COMMENT.sub(_REMARK, text).replace("\xa0", " ").replace("\0", " ") + "\n"

    def model(self) -> Model:
        outline = [_Statement(m.start(1), m[1].lower(), m[2].split(), "") for m in _OUTLINE.finditer(self._text)]
        starts = [index for index, statement in enumerate(outline) if statement.key == "newanim"]
        bounds = [*(outline[index].at for index in starts), len(self._text)]
        last_block = outline[starts[-1] :] if starts else outline
        if not {"donemodel", "doneanim" if starts else "endmodelgeom"} & {statement.key for statement in last_block}:
            raise self._error(len(self._text) - 1, "the file ends in the middle of the model; copy or export it again")

        nodes = self._nodes(0, bounds[0])
        if not nodes:
            raise self._error(bounds[0] - 1, "the model has no nodes")
        blocks = zip(starts, [*starts[1:], len(outline)], bounds[1:], strict=False)
        clips = [self._animation(outline[first:last], end) for first, last, end in blocks]
        header = {statement.key: statement.words for statement in outline}
        scales = [statement for statement in outline if statement.key == "setanimationscale" and statement.words]
        return Model(
            named(_word(header.get("setsupermodel", [])[1:])),
            self._number(scales[-1].words[-1], scales[-1].at) if scales else 1.0,
            nodes,
            clips,
        )

    def _animation(self, outline: list[_Statement], end: int) -> Animation:
        start = outline[0].at
        header = {statement.key: _word(statement.words) for statement in outline if statement.words}
        events = [(_float(s.words[0]), s.words[1]) for s in outline if s.key == "event" and len(s.words) > 1]
        return Animation(
            header.get("newanim", ""),
            _float(header.get("length", "1")),
            events,
            partial(self._nodes, start, end),
            lambda: any(pattern.search(self._text[start:end].lower()) for pattern in _SHADING),
        )

    def _statements(self, at: int, end: int) -> Iterator[_Statement]:
        while match := _STATEMENT.match(self._text, at, end):
            key, *words = match[1].split()
            key, rows, at = key.lower(), match[2], match.end()
            if key in _TEXT_LISTS and words and words[0].isdecimal():
                at = self._end_of_lines(match.end(1), end, _float(words[0]))
                rows = self._text[match.end(1) : at]
            yield _Statement(match.start(1), _SYNONYMS.get(key, key), words, rows)

    def _end_of_lines(self, at: int, end: int, count: float) -> int:
        """Where a list of text ends: after `count` lines, or with its node."""
        while count > 0 and (stop := self._text.find("\n", at + 1, end)) >= 0:
            if self._text[at:stop].strip().lower() in ("endnode", "endlist"):
                break
            at, count = stop, count - _is_row(self._text[at:stop])
        return at

    def _nodes(self, start: int, end: int) -> list[Node]:
        drafts: list[_Draft] = []
        inside = False
        for statement in self._statements(start, end):
            if statement.key in _NODE_BOUNDS:
                if inside := statement.key == "node":
                    kind = _word(statement.words).lower()
                    drafts.append(_Draft(Node(kind if kind in KINDS else "dummy", _word(statement.words[1:]), None)))
            elif inside:
                self._apply(statement, drafts[-1])
        for draft in drafts:
            if draft.node.kind in MESH_KINDS:
                draft.node.mesh = _mesh(draft)
        _convert_orientations([draft.node for draft in drafts])
        return _depth_first(drafts)

    def _apply(self, statement: _Statement, draft: _Draft) -> None:
        _, key, words, _ = statement
        if key == "parent":
            draft.parent = named(_word(words))
        elif key in _KEY_LISTS:
            name, parts = _KEY_LISTS[key]
            if statement.rows:
                draft.node.controllers[name] = self._keys(statement, name, parts)
        elif key in _LISTS:
            draft.lists[key] = self._list(statement)
        elif key == "weights":
            draft.skin = self._weights(statement)
        elif key in WIDTHS and _word(words).lower() == "undefined":
            pass  # what 3ds Max writes for a value that was never set
        elif key in TRANSFORM.values() or (WIDTHS.get(key) and len(words) >= WIDTHS[key]):
            values = self._row(words, WIDTHS[key], WIDTHS[key], statement.at)
            draft.node.controllers.setdefault(key, Controller(np.zeros(1), np.array([values])))
        else:
            draft.node.statements[key] = tuple(words)

    def _keys(self, statement: _Statement, name: str, parts: int) -> Controller:
        width = WIDTHS[name]
        if parts == 1 or name == "orientation":
            table = self._table(statement, 1 + width, 1 + width)
            return Controller(table[:, 0], table[:, 1:])
        table = self._table(statement, 1 + 3 * width, 1 + 3 * width)
        return Controller(table[:, 0], table[:, 1 : 1 + width], table[:, 1 + width :].reshape(len(table), 2, width))

    def _list(self, statement: _Statement) -> Numbers:
        table = self._table(statement, *_LISTS[statement.key])
        count = _float(_word(statement.words))
        if count > len(table):
            raise self._error(statement.at, f"{statement.key} promises {count:.0f} rows, but has {len(table)}")
        return table[: int(count)] if count >= 0 else table

    def _table(self, statement: _Statement, width: int, least: int) -> Numbers:
        """The first `width` columns of the rows under a statement. Those past `least` default to 0."""
        rows = list(map(str.split, statement.rows.split("\n")))
        try:
            table = np.array(list(filter(None, rows)), float)
            if table.ndim == 2 and table.shape[1] >= width:
                return table[:, :width]
        except ValueError:
            pass  # Rows of several lengths, or a bad word: take them one by one.
        numbers = [self._row(words, width, least, statement.at, line) for line, words in enumerate(rows) if words]
        return np.array(numbers).reshape(-1, width)

    def _row(self, words: list[str], width: int, least: int, at: int, below: int = 0) -> list[float]:
        if len(words) < least:
            raise self._error(at, f"expected {least} numbers, found {' '.join(words)!r}", below)
        return [self._number(word, at, below) for word in words[:width]] + [0.0] * (width - len(words))

    def _weights(self, statement: _Statement) -> SkinRows:
        lines = [(below, line) for below, line in enumerate(statement.rows.split("\n")) if below and _is_row(line)]
        weights, slots = np.zeros((len(lines), 4)), np.full((len(lines), 4), -1)
        table: dict[str, tuple[int, str]] = {}
        for row, (below, line) in enumerate(lines):
            words = line.split()
            for lane, (name, weight) in enumerate(zip(words[0:8:2], words[1:8:2], strict=False)):
                slots[row, lane] = table.setdefault(name.lower(), (len(table), name))[0]
                weights[row, lane] = self._number(weight, statement.at, below)
        return SkinRows(weights, slots, [name for _, name in table.values()])

    def _number(self, word: str, at: int, below: int = 0) -> float:
        try:
            return float(word)
        except ValueError:
            raise self._error(at, f"expected a number, found {word[:40]!r}", below) from None

    def _error(self, at: int, message: str, below: int = 0) -> ModelError:
        line = self._text.count("\n", 0, at) + below
        return ModelError(message, where=f"line {line}")


def _is_row(line: str) -> bool:
    return line.strip(" \t\n") != _REMARK


def _word(words: list[str]) -> str:
    return words[0] if words else ""


def _float(word: str) -> float:
    """NaN if it is no number, which leaves out the one clip or event that holds it."""
    try:
        return float(word)
    except ValueError:
        return float("nan")


def _mesh(draft: _Draft) -> Mesh:
    lists = draft.lists
    faces = np.nan_to_num(lists.get("faces", np.empty((0, 7))), nan=-1).clip(-(2**32), 2**32).astype(np.int64)
    mesh = Mesh(lists.get("verts", np.empty((0, 3))), faces[:, :3], lists.get("tverts"), faces[:, 4:], skin=draft.skin)
    mesh.smoothing = faces[:, 3] & 0xFFFFFFFF
    mesh.normals, mesh.tangents, mesh.colors = lists.get("normals"), lists.get("tangents"), lists.get("colors")
    mesh.constraints = lists["constraints"][:, 0] if "constraints" in lists else None
    mesh.position_sets = _sets(lists.get("animverts"), mesh.positions)
    mesh.uv_sets = _sets(lists.get("animtverts"), mesh.uvs)
    return mesh


def _sets(samples: "Numbers | None", base: "Numbers | None") -> "Numbers | None":
    if samples is None or not len(samples):
        return None
    if base is None or not len(base) or len(samples) % len(base):
        return samples[None]
    return samples.reshape(-1, *base.shape)


def _convert_orientations(nodes: list[Node]) -> None:
    """Axes and angles become quaternions, in place and all in one batch."""
    tables = [node.controllers["orientation"].values for node in nodes if "orientation" in node.controllers]
    if tables:
        rows = np.concatenate(tables)
        rotations = quaternions.from_axis_angle(rows[:, :3], rows[:, 3])
        for table in tables:
            table[:], rotations = rotations[: len(table)], rotations[len(table) :]


def _depth_first(drafts: list[_Draft]) -> list[Node]:
    """A parent is the latest earlier node of that name, else a later one, else the root."""
    root = next((index for index, draft in enumerate(drafts) if not draft.parent), 0)
    holder = {draft.node.name.lower(): index for index, draft in reversed(list(enumerate(drafts)))}
    children: list[list[int]] = [[] for _ in drafts]
    for index, draft in enumerate(drafts):
        if index != root:
            children[holder.get(draft.parent.lower(), root)].append(index)
        holder[draft.node.name.lower()] = index

    nodes: dict[int, Node] = {}
    # A loop of parents is not reached from the root, and is hung on it afterwards.
    waiting: list[tuple[int, int | None]] = [*((index, 0) for index in reversed(range(len(drafts)))), (root, None)]
    while waiting and len(nodes) < len(drafts):
        index, parent = waiting.pop()
        if index not in nodes:
            waiting += [(child, len(nodes)) for child in reversed(children[index])]
            nodes[index] = drafts[index].node
            nodes[index].parent = parent
    return list(nodes.values())
