"""Review notes and verdicts as frozen, plain data, their JSON, and how two sets are merged.

A model goes by its object's name and a clip or bone by its label, so a note outlasts what it is about.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Final, Literal, TypeVar

from viewer.scene.description import LARGEST_NUMBER, CameraDescription

FORMAT: Final = "rigscope-notes"
VERSION: Final = 1
SUFFIX: Final = ".rigscope-notes"
MAX_BYTES: Final = 16 * 2**20
MAX_FRAME: Final = 10**9

Status = Literal["approved", "redo"]
STATUS_NAMES: Final[dict[Status, str]] = {"approved": "approved", "redo": "to redo"}

_Read = TypeVar("_Read")


class NotesError(ValueError):
    """Notes that cannot be read. The message names the place."""


def new_id() -> str:
    return os.urandom(8).hex()


@dataclass(frozen=True)
class Note:
    id: str
    model: str
    clip: str | None  # None is the rest pose
    frame: int  # as the timeline counts them, which may be from below 0
    text: str
    last: int | None = None  # of a range, which includes it
    author: str | None = None
    bone: str | None = None
    camera: CameraDescription | None = None


@dataclass(frozen=True)
class Verdict:
    model: str
    clip: str | None
    status: Status
    author: str | None = None
    id: str | None = None  # new each time that one is given, which tells a second "redo" from the first read again


@dataclass(frozen=True)
class Review:
    notes: tuple[Note, ...] = ()
    verdicts: tuple[Verdict, ...] = ()  # one for a clip at most
    taken: frozenset[str] = frozenset()  # digests of all that was merged in, so that an edit or a deletion stands

    def __bool__(self) -> bool:
        return bool(self.notes or self.verdicts)

    def notes_on(self, model: str, clip: str | None) -> list[Note]:
        """In the order of their frames."""
        return sorted((one for one in self.notes if (one.model, one.clip) == (model, clip)), key=lambda one: one.frame)

    def verdict(self, model: str, clip: str | None) -> Verdict | None:
        return next((one for one in self.verdicts if (one.model, one.clip) == (model, clip)), None)

    def with_note(self, note: Note) -> Review:
        """It takes the place of the note with its id, or else comes last."""
        return replace(self, notes=tuple(({one.id: one for one in self.notes} | {note.id: note}).values()))

    def without_note(self, id: str) -> Review:
        return replace(self, notes=tuple(one for one in self.notes if one.id != id))

    def with_verdict(self, model: str, clip: str | None, status: Status | None) -> Review:
        """None withdraws the clip's verdict."""
        others = tuple(one for one in self.verdicts if (one.model, one.clip) != (model, clip))
        return replace(self, verdicts=(*others, Verdict(model, clip, status, id=new_id())) if status else others)

    def merged(self, other: Review) -> Review:
        """With what is new in `other`. Both versions of a note are kept, and an overruled verdict becomes a note."""
        notes = {one.id: one for one in self.notes}
        verdicts = {(one.model, one.clip): one for one in self.verdicts}
        taken = set(self.taken)
        for note in other.notes:
            if (digest := _digest(note)) not in taken and notes.setdefault(note.id, note) != note:
                notes.setdefault(digest, replace(note, id=digest))
            taken.add(digest)
        for verdict in other.verdicts:
            if (digest := _digest(verdict)) not in taken:
                before = verdicts.get((verdict.model, verdict.clip))
                if before is not None and before.status != verdict.status:
                    text = f"Was marked {STATUS_NAMES[before.status]}, until a review marked it "
                    text += f"{STATUS_NAMES[verdict.status]}."
                    notes.setdefault(digest, Note(digest, before.model, before.clip, 0, text, author=before.author))
                verdicts[verdict.model, verdict.clip] = verdict
            taken.add(digest)
        return Review(tuple(notes.values()), tuple(verdicts.values()), frozenset(taken))


def _digest(record: Note | Verdict) -> str:
    return hashlib.sha256(json.dumps(_stated(record), sort_keys=True).encode()).hexdigest()[:16]


# Writing.


def to_data(review: Review) -> dict[str, Any]:
    """JSON values, with no format or version: a workspace holds them under its own."""
    data: dict[str, Any] = {
        "notes": [_stated(one) for one in review.notes],
        "verdicts": [_stated(one) for one in review.verdicts],
    }
    return data | {"taken": sorted(review.taken)} if review.taken else data


def dumps(review: Review) -> str:
    """The text of a notes file."""
    return json.dumps({"format": FORMAT, "version": VERSION, **to_data(review)}, ensure_ascii=False, indent=2) + "\n"


def _stated(record: Note | Verdict) -> dict[str, Any]:
    def stated(fields: list[tuple[str, Any]]) -> dict[str, Any]:
        return {key: list(value) if isinstance(value, tuple) else value for key, value in fields if value is not None}

    return asdict(record, dict_factory=stated)


# Reading.


def is_notes_file(path: Path) -> bool:
    """A browser may add ".json" to the name that the page gives."""
    return path.name.lower().removesuffix(".json").endswith(SUFFIX)


def read(path: Path) -> Review:
    """A notes file. Raises `NotesError`, which names the file."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise NotesError(f"a notes file is at most {MAX_BYTES >> 20} MB")
        return loads(path.read_bytes())
    except OSError as error:
        raise NotesError(f"{path.name}: {error.strerror}") from error
    except NotesError as error:
        raise NotesError(f"{path.name}: {error}") from error


def loads(text: str | bytes) -> Review:
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise NotesError(f"line {error.lineno}, column {error.colno}: not JSON ({error.msg})") from error
    except (ValueError, RecursionError) as error:
        raise NotesError(f"not JSON ({error})") from error
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise NotesError(f'not a notes file: "format" is not "{FORMAT}"')
    if (version := _whole(1)(data.get("version"), "version")) > VERSION:
        raise NotesError(f"version {version} needs a later rigscope; this one reads version {VERSION}")
    return from_data(data)


def from_data(data: object, place: str = "") -> Review:
    """The inverse of `to_data`. `place` says where `data` lies in its file, for errors."""
    fields = _Fields(data, place)
    notes = fields.optional("notes", _list(_note)) or ()
    verdicts = fields.optional("verdicts", _list(_verdict)) or ()
    taken = frozenset(fields.optional("taken", _list(_text)) or ())
    # Merging parts notes that share an id, as those copied by hand do, and leaves one verdict for a clip.
    return replace(Review().merged(Review(notes, verdicts)), taken=taken)


class _Fields:
    """A JSON object that knows its place in the file."""

    def __init__(self, data: object, place: str) -> None:
        if not isinstance(data, dict):
            raise NotesError(f"{place or 'the notes'} must be an object")
        self._data, self._prefix = data, f"{place}." if place else ""

    def required(self, key: str, parse: Callable[[Any, str], _Read]) -> _Read:
        return parse(self._data.get(key), self._prefix + key)

    def optional(self, key: str, parse: Callable[[Any, str], _Read]) -> _Read | None:
        return None if self._data.get(key) is None else self.required(key, parse)


def _note(data: object, place: str) -> Note:
    fields = _Fields(data, place)
    frame = fields.required("frame", _whole(-MAX_FRAME))
    return Note(
        fields.required("id", _text),
        fields.required("model", _text),
        fields.optional("clip", _text),
        frame,
        fields.required("text", _text),
        fields.optional("last", _whole(frame)),
        fields.optional("author", _text),
        fields.optional("bone", _text),
        fields.optional("camera", _camera),
    )


def _verdict(data: object, place: str) -> Verdict:
    fields = _Fields(data, place)
    return Verdict(
        fields.required("model", _text),
        fields.optional("clip", _text),
        fields.required("status", _status),
        fields.optional("author", _text),
        fields.optional("id", _text),
    )


def _camera(data: object, place: str) -> CameraDescription:
    fields = _Fields(data, place)
    parsers: dict[str, Callable[[Any, str], Any]] = {
        "yaw": _number,
        "pitch": _number,
        "target": _list(_number),
        "distance": _number,
        "orthographic": _flag,
        "through": _text,
    }
    values = {key: fields.optional(key, parse) for key, parse in parsers.items()}
    camera = CameraDescription(**{key: value for key, value in values.items() if value is not None})
    if camera.target is not None and len(camera.target) != 3:
        raise NotesError(f"{place}.target must be three numbers")
    if camera.distance is not None and camera.distance < 1 / LARGEST_NUMBER:
        raise NotesError(f"{place}.distance must be above 0")
    return camera


def _list(parse: Callable[[Any, str], _Read]) -> Callable[[Any, str], tuple[_Read, ...]]:
    def items(value: object, place: str) -> tuple[_Read, ...]:
        if not isinstance(value, list):
            raise NotesError(f"{place} must be a list")
        return tuple(parse(item, f"{place}[{index}]") for index, item in enumerate(value))

    return items


def _whole(least: int) -> Callable[[Any, str], int]:
    def whole(value: object, place: str) -> int:
        if type(value) is not int or not least <= value <= MAX_FRAME:
            raise NotesError(f"{place} must be a whole number from {least} to {MAX_FRAME}")
        return value

    return whole


def _number(value: object, place: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= LARGEST_NUMBER:
        raise NotesError(f"{place} must be a finite number, within ±{LARGEST_NUMBER:g}")
    return float(value)


def _text(value: object, place: str) -> str:
    if not isinstance(value, str):
        raise NotesError(f"{place} must be text")
    return value.encode(errors="replace").decode()  # JSON allows half a surrogate pair; UTF-8 does not


def _flag(value: object, place: str) -> bool:
    if not isinstance(value, bool):
        raise NotesError(f"{place} must be true or false")
    return value


def _status(value: object, place: str) -> Status:
    for status in STATUS_NAMES:
        if value == status:
            return status
    raise NotesError(f'{place} must be "approved" or "redo"')
