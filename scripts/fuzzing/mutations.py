"""Changing an input. Whole numbers, words, lines and JSON values get further than libFuzzer's bytes alone."""

import json
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Any

import atheris

NUMBERS = b"0 1 -1 2 3 255 65536 9999999 40000000 4294967296 1e38 -1e308 1e-320 1e-30 nan inf 0.5".split()
NUMBERS += [b"9" * 20, b"9" * 400, b"9" * 5000, "\N{SUPERSCRIPT TWO}".encode()]
FIELDS = (0, 1, 2, 3, 0xFFFF, 10**7, 0x7F7FFFFF, 0x7F800000, 0x7F800001, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF)
REALS = (0, 0, 0, 1, -1, 0.5, 1e-30, 1e-6, 1e6, 1e19, 3e38)
VALUES = (None, True, "", "\0", "\ud800", [], [[]], [None], {}, -1, 0, 1, 2, 3, 0.5, 1e38, -1e308, 1e-320, 2**31, 2**64)
VALUES += (10**400, float("nan"))
GLB_HEADER = struct.Struct("<8sII4s")  # signature and version, the file's length, the JSON's length, "JSON"


def mutate(data: bytes, chance: Random) -> bytes:
    with suppress(ValueError, IndexError, RecursionError, struct.error):
        if data.startswith(b"{") and chance.random() < 0.9:
            return _json(data, chance)
        if data.startswith(b"glTF") and chance.random() < 0.7:
            return _glb(data, chance)
    binary, text = (_bytes, _field, _field, _byte, _byte, _run), (_bytes, _number, _number, _word, _line, _line)
    ways = binary if b"\0" in data else text
    return chance.choice(ways)(data, chance)


def _bytes(data: bytes, _: Random) -> bytes:
    return atheris.Mutate(data, len(data) + 64)


def _byte(data: bytes, chance: Random) -> bytes:
    at = chance.randrange(len(data))
    return data[:at] + bytes([chance.choice((0, 1, 2, 128, 255, data[at] + 1, data[at] - 1)) % 256]) + data[at + 1 :]


def _field(data: bytes, chance: Random) -> bytes:
    at = chance.randrange(len(data)) // (step := chance.choice((1, 4))) * step
    return data[:at] + chance.choice(FIELDS).to_bytes(4, chance.choice(("little", "little", "big"))) + data[at + 4 :]


def _run(data: bytes, chance: Random) -> bytes:
    """Some 32-bit numbers in a row become one number: a flat mesh, a bone without length, a key without a turn."""
    at, count = chance.randrange(len(data)) // 4 * 4, chance.choice((1, 3, 4, 16, 100))
    run = struct.pack("<f", chance.choice(REALS)) * count
    return (data[:at] + run + data[at + len(run) :])[: len(data)]


def _number(data: bytes, chance: Random) -> bytes:
    return _swap(rb"(-?\d[\d.]*)", data, chance, chance.choice(NUMBERS))


def _word(data: bytes, chance: Random) -> bytes:
    return _swap(rb"([A-Za-z_#][\w.-]*)", data, chance)


def _line(data: bytes, chance: Random) -> bytes:
    return _swap(rb"([^\n>]+[\n>])", data, chance)


def _swap(pattern: bytes, data: bytes, chance: Random, new: bytes | None = None) -> bytes:
    """One match gives way to `new`; else it is dropped, or another match is put in its place or before it."""
    pieces = re.split(pattern, data)
    if not (matches := range(1, len(pieces), 2)):
        return _bytes(data, chance)
    at, other = chance.choice(matches), pieces[chance.choice(matches)]
    pieces[at] = new or chance.choice((b"", other, other + pieces[at]))
    return b"".join(pieces)


def _json(data: bytes, chance: Random) -> bytes:
    document = json.loads(data)
    slots = list(_slots(document))
    (holder, key), (other_holder, other_key) = chance.choice(slots), chance.choice(slots)
    way, old = chance.random(), holder[key]
    if type(old) is float and chance.random() < 0.7:
        holder[key] = chance.choice((*REALS, -old, 1e154, 1e300))
    elif isinstance(old, list) and old and all(type(item) is float for item in old) and chance.random() < 0.7:
        holder[key] = [float(chance.choice((*REALS, 1e154, 1e300)))] * len(old)
    elif way < 0.15:
        del holder[key]
    elif way < 0.25 and isinstance(holder, dict):
        holder[str(other_key)] = json.loads(json.dumps(other_holder[other_key]))
    elif way < 0.4:
        holder[key] = json.loads(json.dumps(other_holder[other_key]))
    else:
        holder[key] = chance.choice(VALUES)
    return json.dumps(document, separators=(",", ":")).encode()


def _slots(holder: Any) -> Iterator[tuple[Any, Any]]:
    """Every object with each of its keys, and every array with each of its indices."""
    for key in holder if isinstance(holder, dict) else range(len(holder)) if isinstance(holder, list) else ():
        yield holder, key
        yield from _slots(holder[key])


def _glb(data: bytes, chance: Random) -> bytes:
    start, _, length, kind = GLB_HEADER.unpack_from(data)
    text, rest = _json(data[GLB_HEADER.size :][:length], chance), data[GLB_HEADER.size + length :]
    text += b" " * (-len(text) % 4)
    return GLB_HEADER.pack(start, GLB_HEADER.size + len(text) + len(rest), len(text), kind) + text + rest
