"""Turning a file's bytes into text, whichever editor saved it."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_XML_DECLARATION = re.compile(rb"""\s*<\?xml\s[^>]{0,200}?encoding\s*=\s*["']([\w.-]+)""")
# Windows programs write these names for their own, larger code pages.
_SUPERSETS = {"shift_jis": "cp932", "gb2312": "gbk", "euc_kr": "cp949", "big5": "cp950"}
# As browsers read it: its five unassigned bytes stay Latin-1, so no two bytes give one character.
_WINDOWS_1252 = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))

_chosen: ContextVar[str | None] = ContextVar("encoding", default=None)
_assumed: ContextVar[list[str] | None] = ContextVar("assumed texts", default=None)


def decode_text(data: bytes | memoryview, declared: str | None = None, code_page: str = _WINDOWS_1252) -> str:
    """In the encoding that is declared or chosen, if it fits; else as Unicode, or in `code_page`. Never fails.

    `declared` is what the format prescribes. `code_page` has a character for each byte. Line ends are kept.
    """
    data = bytes(data)
    if data.isascii():  # the same in every encoding, and most files then never import the library
        return data.decode()
    if xml := _XML_DECLARATION.match(data):
        declared = xml[1].decode()
    for encoding in () if data.startswith(_BYTE_ORDER_MARKS) else filter(None, (declared, _chosen.get())):
        with suppress(ValueError):
            return data.decode(codec_name(encoding))

    from charset_normalizer import from_bytes

    # Statistics misname short texts, so it is given one character to judge: the first candidate that fits wins.
    data = data.removeprefix(codecs.BOM_UTF8)
    candidates = ["utf_8", "utf_16", "utf_32", "latin_1"]
    match = from_bytes(data, 1, 1, threshold=1e9, cp_isolation=candidates, preemptive_behaviour=False).best()
    if match and match.encoding != "latin_1":
        return str(match)
    text = codecs.charmap_decode(data, "strict", code_page)[0]
    note_assumed([text])
    return text


def note_assumed(texts: list[str]) -> None:
    if (assumed := _assumed.get()) is not None:
        assumed += texts


def keyword_text(head: bytes) -> str:
    """The start of any file, as text in which to seek ASCII keywords. Other characters may come out wrong."""
    return decode_text(head, "cp437")  # it fits all bytes, so a binary file does not cost the library's import


def codec_name(encoding: str) -> str:
    """Python's name for an encoding that extends ASCII. Raises `ValueError` for any other."""
    with suppress(LookupError, ValueError):
        name = codecs.lookup(encoding).name
        if (plain := b"\\u0041 +-.09AZaz~\n").decode(_SUPERSETS.get(name, name)) == plain.decode():
            return _SUPERSETS.get(name, name)
    raise ValueError(f"expected utf-8 or a code page, such as gbk, shift_jis or cp1251, not {encoding!r}")


def chosen_encoding() -> str | None:
    return _chosen.get()


@contextmanager
def text_encoding(encoding: str | None) -> Iterator[None]:
    """Chooses the encoding of text that this thread reads meanwhile, and that declares none."""
    token = _chosen.set(None if encoding is None else codec_name(encoding))
    try:
        yield
    finally:
        _chosen.reset(token)


@contextmanager
def assumed_texts() -> Iterator[list[str]]:
    """Fills with the texts for which this thread assumes a code page meanwhile."""
    texts: list[str] = []
    token = _assumed.set(texts)
    try:
        yield texts
    finally:
        _assumed.reset(token)
