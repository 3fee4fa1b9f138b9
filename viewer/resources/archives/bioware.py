"""BioWare's archives: ERF (also HAK, MOD and NWM), and KEY with the BIF files it indexes."""

import struct
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from viewer.model import ModelError, limits
from viewer.resources.archives.archive import Member, read_rows, read_span, stored
from viewer.resources.locations import Folder, fold
from viewer.resources.naming import shown
from viewer.resources.text import decode_text

ERF_SIGNATURES = (b"ERF ", b"HAK ", b"MOD ", b"NWM ")
KEY_SIGNATURE = b"KEY "

# The resource types of models and blueprints, what they can ask for, and the module's description.
_EXTENSIONS = {
    3: ".tga",
    6: ".plt",
    2002: ".mdl",
    2014: ".ifo",
    2015: ".bic",
    2016: ".wok",
    2017: ".2da",
    2022: ".txi",
    2025: ".uti",
    2027: ".utc",
    2033: ".dds",
    2042: ".utd",
    2044: ".utp",
    2052: ".dwk",
    2053: ".pwk",
    2072: ".mtr",
}


def erf_index(path: Path) -> dict[str, Member]:
    version, count, keys_at, spans_at = next(read_rows(path, 0, 1, "<4x4s8xI4xII", "the header"))
    extended = _is_extended(path, version, b"V1.0", b"E1.0")
    keys = read_rows(path, keys_at, count, "<16s4xH22x" if extended else "<16s4xH2x", "the list of names")
    spans = read_rows(path, spans_at, count, "<4I" if extended else "<2I", "the list of resources")
    members: dict[str, Member] = {}
    for (resref, kind), span in zip(keys, spans, strict=True):
        if name := _name(resref, kind):
            members.setdefault(name, partial(_member, path, name, *span))
    return members


def key_index(path: Path) -> dict[str, Member]:
    version, bif_count, count, bifs_at, keys_at = next(read_rows(path, 0, 1, "<4x4s4I", "the header"))
    extended = _is_extended(path, version, b"V1  ", b"E1  ")
    bifs = list(read_rows(path, bifs_at, bif_count, "<4xIH2x", "the list of BIF files"))
    keys = read_rows(path, keys_at, count, "<16sHI20x" if extended else "<16sHI", "the list of names")
    return {
        name: partial(_bif_member, path, bifs, name, number)
        for resref, kind, number in keys
        if (name := _name(resref, kind))
    }


def _name(resref: bytes, kind: int) -> str:
    stem = decode_text(resref.partition(b"\0")[0])
    return fold(stem) + _EXTENSIONS[kind] if stem and kind in _EXTENSIONS else ""


def _is_extended(path: Path, version: bytes, plain: bytes, extended: bytes) -> bool:
    if version not in (plain, extended):
        found = version.decode("latin-1").strip()
        raise ModelError(f"archive version {found!r} is not one that Neverwinter Nights 1 uses", file=shown(path))
    return version == extended


def _bif_member(key: Path, bifs: list[tuple[int, int]], name: str, number: int) -> tuple[int, Callable[[], bytes]]:
    which, row = number >> 20, number & 0xFFFFF
    if which >= len(bifs):
        raise ModelError(f"{name} is said to be in BIF file {which}, but {len(bifs)} are listed", file=shown(key))
    bif = _find_bif(key, decode_text(read_span(key, *bifs[which], "a BIF file's name").partition(b"\0")[0]))
    signature, version, count, table_at = next(read_rows(bif, 0, 1, "<4s4sI4xI", "the header"))
    if signature != b"BIFF":
        raise ModelError(f"not a BIF file (it starts {signature!r}); repair the install", file=shown(bif))
    layout = "<4xII4xII" if _is_extended(bif, version, b"V1  ", b"E1  ") else "<4xII4x"
    if row >= count:
        raise ModelError(f"{name} is said to be resource {row}, but there are {count}", file=shown(bif))
    return _member(bif, name, *next(read_rows(bif, table_at + row * struct.calcsize(layout), 1, layout, name)))


def _find_bif(key: Path, name: str) -> Path:
    """Names start at the install folder, which holds the key in 1.69 and is above it in the Enhanced Edition."""
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".", "..") and ":" not in part]
    for folder, tried in ((key.parent, parts), (key.parent.parent, parts), (key.parent, parts[-1:])):
        if (found := Folder(folder).any_case(tried)) and found.path:
            return found.path
    raise ModelError(f"lists {name!r}, which is missing; repair the install", file=shown(key))


def _member(
    path: Path, name: str, start: int, size: int, compression: int = 0, full_size: int = 0
) -> tuple[int, Callable[[], bytes]]:
    if not compression:
        return stored(path, start, size, name)
    return full_size, lambda: _unpack(read_span(path, start, size, name), f"{shown(path)}/{name}")


def _unpack(data: bytes, where: str) -> bytes:
    if len(data) < 16 or not data.startswith(b"XRES"):
        raise ModelError("is compressed in an unknown way; pack the archive again without compression", file=where)
    algorithm, size = struct.unpack_from("<II", data, 8)
    limits.check("unpacked_bytes", size, where)
    if algorithm > 1:
        method = "zstd" if algorithm == 2 else f"method {algorithm}"
        raise ModelError(f"is compressed with {method}, which is not read; pack it with zlib or none", file=where)
    try:
        content = zlib.decompressobj().decompress(data[20:], size + 1) if algorithm else data[16:]
    except zlib.error as error:
        raise ModelError(f"cannot be unpacked ({error}); copy the archive again", file=where) from error
    if len(content) != size:
        raise ModelError(f"does not unpack to the {size:,} bytes it declares; copy the archive again", file=where)
    return content
