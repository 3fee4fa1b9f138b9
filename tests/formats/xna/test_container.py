import random
import struct

import brotli
import lz4.block
import pytest

from viewer.formats.xna.container import Container, unpack
from viewer.model import ModelError

BODY = b"the body of an asset" * 2000


def framed(payload, flags=0, version=5, platform=b"w"):
    return b"XNB" + platform + struct.pack("<BBI", version, flags, 10 + len(payload)) + payload


def stored_lzx(body):
    """One stored block, cut into a full frame and a short one."""
    bits = 3 << 28 | len(body) << 4
    first = struct.pack("<HH3I", bits >> 16, bits & 0xFFFF, 1, 1, 1) + body[:32768]
    rest = body[32768:]
    return struct.pack(">H", len(first)) + first + struct.pack(">BHH", 0xFF, len(rest), len(rest)) + rest + bytes(5)


STREAMS = {
    "lzx": (0x80, stored_lzx(BODY)),
    "lz4": (0x40, lz4.block.compress(BODY, store_size=False)),
    "kni-lz4": (0xC0, b"\0\2" + lz4.block.compress(BODY, store_size=False)),
    "kni-brotli": (0xC0, b"\0\3" + brotli.compress(BODY)),
}
each_codec = pytest.mark.parametrize("codec", STREAMS)


def packed(codec, size=None):
    flags, stream = STREAMS[codec]
    return framed(struct.pack("<I", size or len(BODY)) + stream, flags | 1)


def test_plain_body_ends_at_the_declared_size():
    assert unpack(framed(b"abc", 1, 4, b"x") + b"padding") == Container(4, True, b"abc")


@each_codec
def test_compressed_body(codec):
    assert unpack(packed(codec)) == Container(5, False, BODY)


@each_codec
@pytest.mark.parametrize("size", [100, len(BODY) + 1, 1 << 30])
def test_wrong_size_is_refused(codec, size):
    with pytest.raises(ModelError, match="copy the file again"):
        unpack(packed(codec, size))


@each_codec
def test_size_is_checked_against_the_limit(codec, monkeypatch):
    monkeypatch.setenv("RIGSCOPE_MAX_UNPACKED_BYTES", "1000")
    with pytest.raises(ModelError, match="past the limit"):
        unpack(packed(codec))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"XNBw", "cut short"),
        (framed(b"abc")[:-1], "12 of its 13"),
        (framed(b"", version=3), "version 3"),
        (framed(b"a", 0x80), "impossible size"),
        (framed(bytes(4) + b"\0\7", 0xC0), "KNI"),
    ],
)
def test_bad_header(data, cause):
    with pytest.raises(ModelError, match=cause):
        unpack(data)


@each_codec
def test_damage_gives_an_error_or_a_whole_body(codec):
    generator = random.Random(1)
    for _ in range(40):
        data = bytearray(packed(codec))
        data[generator.randrange(14, 44)] = generator.randrange(256)
        try:
            body = unpack(bytes(data)).body
        except ModelError:
            continue
        assert len(body) == len(BODY)


def test_every_corpus_file_unpacks_to_a_reader_table(corpus):
    paths = list((corpus / "xna").rglob("*.xnb"))
    assert paths
    for path in paths:
        assert b"Reader" in unpack(path.read_bytes()).body[:300], path
