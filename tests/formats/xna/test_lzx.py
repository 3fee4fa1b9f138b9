import contextlib
import random
import struct
import zlib

import pytest

from tests.support.lzx import ALIGNED, FRAME, UNCOMPRESSED, VERBATIM, LzxWriter
from viewer.formats.xna.container import unpack
from viewer.formats.xna.lzx import decode_lzx
from viewer.model import ModelError


@pytest.mark.parametrize("seed", range(12))
def test_any_run_of_blocks_decodes(seed):
    chance = random.Random(seed)
    writer = LzxWriter(chance)
    for _ in range(8):
        kind = chance.choice([VERBATIM, ALIGNED, UNCOMPRESSED])
        size = chance.choice([chance.randint(1, 50), chance.randint(1, 40000), FRAME - len(writer.body) % FRAME])
        if kind == UNCOMPRESSED:
            writer.uncompressed(chance.randbytes(size))
        else:
            writer.compressed(kind, size)
    assert decode_lzx(writer.finish(), len(writer.body)) == writer.body


@pytest.mark.parametrize("late_padding", [False, True])
@pytest.mark.parametrize("size", [FRAME - 1, FRAME, FRAME + 1])
def test_an_uncompressed_block_at_the_end_of_a_frame(size, late_padding):
    writer = LzxWriter(random.Random(0))
    writer.compressed(VERBATIM, 1)
    writer.uncompressed(b"x" * size, late_padding)
    writer.compressed(ALIGNED, 500)
    assert decode_lzx(writer.finish(), len(writer.body)) == writer.body


def test_call_targets_become_relative_again_except_in_a_frames_last_ten_bytes():
    def calls(*targets):
        return b"".join(b"\xe8" + struct.pack("<i", target) for target in targets)

    writer = LzxWriter(random.Random(0), translation_size=1000)
    writer.uncompressed(calls(7, 100, -4, 1000, -21, 100, 100))
    assert decode_lzx(writer.finish(), 35) == calls(7, 95, 996, 1000, -21, 100, 100)


def test_damage_gives_an_error_or_a_whole_body():
    chance = random.Random(1)
    writer = LzxWriter(chance)
    writer.compressed(ALIGNED, 3000)
    whole = writer.finish()
    for _ in range(200):
        stream = bytearray(whole)
        stream[chance.randrange(len(stream))] = chance.randrange(256)
        with contextlib.suppress(ModelError):
            assert len(decode_lzx(bytes(stream), 3000)) == 3000


@pytest.mark.parametrize("lost", [2, 4, 100])
def test_a_frame_that_runs_out_of_bits_is_refused(lost):
    writer = LzxWriter(random.Random(2))
    writer.compressed(VERBATIM, 3000)
    packed = writer.finish()[5 : -5 - lost]
    with pytest.raises(ModelError, match="damaged"):
        decode_lzx(struct.pack(">BHH", 0xFF, 3000, len(packed)) + packed, 3000)


@pytest.mark.parametrize(
    ("name", "checksum"),
    [
        ("chicken-xbox/Model/chicken_animv2", 0x02CC9BE0),
        ("dude-aether/dude", 0x3D5EA499),
        ("dude-aether/head_0", 0x420B71B1),
        ("sign-lzx/nuimlogo_0", 0x3D8F3DAE),
        ("wall-xbox/wall", 0x8EED8BF4),
    ],
)
def test_real_files_unpack_as_libmspack_unpacks_them(corpus, name, checksum):
    assert zlib.crc32(unpack((corpus / f"xna/xnb/{name}.xnb").read_bytes()).body) == checksum
