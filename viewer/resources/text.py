"""Turning a file's bytes into text, whichever editor saved it."""

import codecs

# UTF-32's little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def decode_text(data: bytes | memoryview) -> str:
    """By the byte order mark, else as UTF-8, else as Windows-1252. Never fails, and keeps line ends."""
    if encoding := _evident_encoding(bytes(data[:4])):
        return str(data, encoding, "replace")
    try:
        return str(data, "utf-8")
    except UnicodeDecodeError:
        return str(data, "cp1252", "replace")


def _evident_encoding(start: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero byte beside each ASCII character.
    zeros = tuple(byte == 0 for byte in start)
    if zeros == (False, True, False, True):
        return "utf-16-le"
    return "utf-16-be" if zeros == (True, False, True, False) else None
