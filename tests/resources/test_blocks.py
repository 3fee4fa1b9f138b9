import struct

import pytest

from viewer import ModelError
from viewer.resources.blocks import decode_blocks

# Red and blue; the first row is red and the others blue.
COLOURS = struct.pack("<HHI", 0xF800, 0x001F, 0x55555500)


@pytest.mark.parametrize(
    ("kind", "block", "alpha"),
    [("DXT1", COLOURS, 255), ("DXT3", b"\x33" * 8 + COLOURS, 0x33), ("DXT5", b"\x50" + bytes(7) + COLOURS, 0x50)],
)
def test_a_block_is_cropped_and_keeps_its_row_order(kind, block, alpha):
    assert decode_blocks(block + b"mips", 3, 2, kind).tolist() == [[[255, 0, 0, alpha]] * 3, [[0, 0, 255, alpha]] * 3]


def test_too_few_blocks_are_an_error():
    with pytest.raises(ModelError, match="takes 16 bytes, but 8"):
        decode_blocks(COLOURS, 5, 4, "DXT1")
