"""Talk tables (TLK V3.0), which hold a game's texts by number."""

from pathlib import Path

from viewer.model import ModelError
from viewer.resources.archives.archive import read_rows, read_span
from viewer.resources.naming import shown
from viewer.resources.text import decode_text

_LONGEST = 1 << 12  # bytes read of one text


def talk_text(path: Path, strref: int) -> str:
    """Empty if the table has no such text. Only that one is read. Raises `ModelError`."""
    signature, count, texts_at = next(read_rows(path, 0, 1, "<8s4xII", "the header"))
    if signature != b"TLK V3.0":
        raise ModelError(f"not a TLK V3.0 file (it starts {signature!r})", file=shown(path))
    if strref >= count:
        return ""
    flags, start, size = next(read_rows(path, 20 + 40 * strref, 1, "<I24xII4x", f"line {strref}"))
    return decode_text(read_span(path, texts_at + start, min(size, _LONGEST), f"line {strref}")) if flags & 1 else ""
