import codecs
import random
import subprocess
import sys

import pytest

from viewer.resources.text import decode_text, text_encoding


@pytest.mark.parametrize("text", ["bone épaule €\r\n", "é", "€", "“Ü”", "ÀÉÎ±§"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_reads_the_same_in_any_encoding(encoding, text):
    assert decode_text(text.encode(encoding)) == text


def test_any_valid_utf_8_is_read_as_that():
    pick = random.Random(1).choice
    for _ in range(500):
        text = "".join(chr(pick([*range(0x500), *range(0x3040, 0x30FF), 0x982D])) for _ in range(pick([1, 2, 9])))
        assert decode_text(text.encode()) == text


def test_no_two_bytes_become_one_character_whatever_stands_beside_them():
    alone = [decode_text(bytes([byte])) for byte in range(256)]
    assert len(set(alone)) == 256
    assert decode_text(bytes(range(256))) == "".join(alone)


def test_a_stray_byte_does_not_turn_the_mark_into_text():
    assert decode_text(codecs.BOM_UTF8 + b"caf\xe9") == "café"


@pytest.mark.parametrize(
    ("label", "codec", "name"),
    [("Shift_JIS", "cp932", "頭①"), ("gb2312", "gbk", "头頭"), ("windows-1251", "cp1251", "Рё"),
     ("utf-16", "utf-8", "頭"), ("utf-8", "cp1252", "é"), ("nonsense", "utf-8", "頭"), ("hex", "utf-8", "é")],
)  # fmt: skip
def test_an_xml_declaration_is_obeyed_unless_it_cannot_be_true(label, codec, name):
    text = f"<?xml version='1.0' encoding='{label}'?><a name='{name}'/>"
    assert decode_text(text.encode(codec)) == text


def test_a_chosen_encoding_yields_only_to_a_stated_one():
    xml = '<?xml version="1.0" encoding="utf-8"?><头部/>'
    with text_encoding("gbk"):
        assert decode_text("头".encode("gbk")) == "头"  # these bytes are valid UTF-8 as well
        assert decode_text("头部".encode("utf-8-sig")) == decode_text("头部".encode("utf-16")) == "头部"
        assert decode_text("头部".encode(), "utf-8") == "头部"
        assert decode_text(xml.encode()) == xml
    assert decode_text(b"\xe9") == "é"


def test_ascii_and_binary_heads_do_not_import_the_library():
    code = "import sys, viewer.resources.text as t; t.decode_text(b'v 1'); t.keyword_text(bytes([200])); "
    code += "print('charset_normalizer' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
