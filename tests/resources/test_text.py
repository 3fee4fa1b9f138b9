import pytest

from viewer.resources.text import decode_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_text_reads_the_same_in_any_encoding(encoding):
    assert decode_text("bone épaule €\r\n".encode(encoding)) == "bone épaule €\r\n"
