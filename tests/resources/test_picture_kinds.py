"""DDS, TGA and PNG files as tools write them, built byte by byte."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from tests.support.gltf import encoded
from viewer.model import ModelError
from viewer.resources.images import decode_image

RED_BLOCK = struct.pack("<HHI", 0xF800, 0, 0)


def level_block(level):
    return bytes([level, level]) + bytes(6)


def dds(body, fourcc=b"DX10", flags=4, bits=0, masks=(0, 0, 0, 0)):
    head = struct.pack("<4s7I44x", b"DDS ", 124, 0x1007, 2, 3, 0, 0, 0)
    return head + struct.pack("<II4s5I20x", 32, flags, fourcc, bits, *masks) + body


def dx10(number, body):
    return dds(struct.pack("<5I", number, 3, 0, 1, 0) + body)


SURFACES = {
    "BC1 sRGB": (dx10(72, RED_BLOCK), (255, 0, 0, 255)),
    "BC2 sRGB": (dx10(75, b"\x88" * 8 + RED_BLOCK), (255, 0, 0, 136)),
    "BC3 sRGB": (dx10(78, level_block(9) + RED_BLOCK), (255, 0, 0, 9)),
    "BC4": (dx10(80, level_block(9)), (9, 9, 9, 255)),
    "BC4 signed": (dx10(81, level_block(0xC0)), (64, 64, 64, 255)),
    "BC6H": (dx10(95, bytes(16)), (0, 0, 0, 255)),
    "BC7 sRGB": (dx10(99, b"\xc0" + b"\xff" * 15), (255, 255, 255, 255)),
    "RGBA8": (dx10(29, b"\1\2\3\4" * 6), (1, 2, 3, 4)),
    "BGRA8": (dx10(87, b"\1\2\3\4" * 6), (3, 2, 1, 4)),
    "BGRX8 sRGB": (dx10(93, b"\1\2\3\4" * 6), (3, 2, 1, 255)),
    "R8": (dx10(61, b"\7" * 6), (7, 7, 7, 255)),
    "A8": (dx10(65, b"\7" * 6), (0, 0, 0, 7)),
    "B5G6R5": (dx10(85, b"\xe0\x07" * 6), (0, 255, 0, 255)),
    "RGB10A2": (dx10(24, struct.pack("<I", 1023 << 20 | 1 << 30) * 6), (0, 0, 255, 85)),
    "RGBA16": (dx10(11, b"\0\1\0\2\0\3\0\4" * 6), (1, 2, 3, 4)),
    "half floats": (dx10(10, struct.pack("<4e", 0.2, 7, -1, 1) * 6), (51, 255, 0, 255)),
    "floats by number": (dds(struct.pack("<f", 0.2) * 6, b"r\0\0\0"), (51, 51, 51, 255)),
    "RXGB": (dds(level_block(9) + RED_BLOCK, b"RXGB"), (9, 0, 0, 255)),
    "BGR masks": (dds(b"\1\2\3" * 6, b"", 0x40, 24, (0xFF0000, 0xFF00, 0xFF, 0)), (3, 2, 1, 255)),
    "L16": (dds(b"\x33\x33" * 6, b"", 0x20000, 16, (0xFFFF, 0, 0, 0)), (51, 51, 51, 255)),
    "palette": (dds(b"\0\0\0\0\1\2\3\4".ljust(1024) + b"\1" * 6, b"", 0x20, 8), (1, 2, 3, 4)),
}


@pytest.mark.parametrize("name", SURFACES)
def test_a_dds_format_gives_its_colour(name):
    data, colour = SURFACES[name]
    assert decode_image(data).tolist() == [[list(colour)] * 3] * 2
    with pytest.raises(ModelError, match="damaged DDS"):
        decode_image(data[:-1])


def test_a_dds_format_that_is_not_read_is_named_and_not_called_damaged():
    with pytest.raises(ModelError, match=r"^a DDS image in DXGI format 103"):
        decode_image(dx10(103, bytes(99)))


def tga(kind, depth, body, descriptor=0x20, palette=(0, 0, 0)):
    return struct.pack("<BBBHHB4xHHBB", 2, palette[1] > 0, kind, *palette, 2, 2, depth, descriptor) + b"id" + body


TARGAS = {
    "a run across rows": (tga(10, 24, b"\x83\1\2\3"), (3, 2, 1, 255)),
    "literals across rows": (tga(10, 32, b"\3" + b"\1\2\3\4" * 4), (3, 2, 1, 4)),
    "a grey run across rows": (tga(11, 8, b"\x83\7"), (7, 7, 7, 255)),
    "grey and alpha": (tga(3, 16, b"\7\5" * 4), (7, 7, 7, 5)),
    "15 bits": (tga(2, 15, b"\0\x7c" * 4), (255, 0, 0, 255)),
    "16 bits, opaque": (tga(2, 16, b"\0\xfc" * 4, 0x21), (255, 0, 0, 255)),
    "a palette of 15 bits": (tga(9, 8, b"\0\x7c\x83\5", palette=(5, 1, 15)), (255, 0, 0, 255)),
    "indices of 16 bits": (tga(1, 16, b"\1\2\3" + b"\0\1" * 4, palette=(256, 1, 24)), (3, 2, 1, 255)),
    "an unused palette": (tga(2, 24, bytes(3) + b"\1\2\3" * 4, palette=(0, 1, 24)), (3, 2, 1, 255)),
    "alpha disowned": (
        tga(2, 32, b"\1\2\3\0" * 4) + bytes(495) + struct.pack("<II", 36, 0) + b"TRUEVISION-XFILE.\0",
        (3, 2, 1, 255),
    ),
}


@pytest.mark.parametrize("name", TARGAS)
def test_a_tga_layout_gives_its_colour(name):
    data, colour = TARGAS[name]
    assert decode_image(data).tolist() == [[list(colour)] * 2] * 2


@pytest.mark.parametrize(
    ("origin", "rows"),
    [(0, [[2, 3], [1, 1]]), (0x10, [[3, 2], [1, 1]]), (0x20, [[1, 1], [2, 3]]), (0x30, [[1, 1], [3, 2]])],
)
def test_a_tga_starts_at_any_corner(origin, rows):
    assert decode_image(tga(11, 8, b"\x81\1\1\2\3", origin))[..., 0].tolist() == rows


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
@pytest.mark.parametrize(("kind", "options"), [("TGA", {}), ("TGA", {"rle": True}), ("DDS", {}), ("PNG", {})])
def test_what_pillow_writes_reads_back(mode, kind, options):
    if (kind == "DDS" and mode in "1P") or (options and mode == "1"):
        mode = "L"  # Pillow writes no such file
    noise = np.random.default_rng(1).integers(0, 2, (5, 11, 4), np.uint8) * 200
    picture, file = Image.fromarray(noise if "A" in mode else noise[..., :3]).convert(mode), io.BytesIO()
    picture.save(file, kind, **options)
    np.testing.assert_array_equal(decode_image(file.getvalue()), picture.convert("RGBA"))


def chunk(kind, body, error=0):
    return struct.pack(">I4s", len(body), kind) + body + struct.pack(">I", zlib.crc32(kind + body) ^ error)


LONG = zlib.compress(b"x" * 3_000_000)
METADATA = {
    "XMP": chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + LONG),
    "text": chunk(b"zTXt", b"Raw profile\0\0" + LONG),
    "profile": chunk(b"iCCP", b"icc\0\0" + LONG),
    "a wrong sum": chunk(b"tEXt", b"a\0b", error=1),
}


@pytest.mark.parametrize("name", METADATA)
@pytest.mark.parametrize("at", [33, -12])
def test_a_pngs_metadata_is_no_damage(name, at):
    png = encoded([[[255, 0, 0]]])
    assert decode_image(png[:at] + METADATA[name] + png[at:]).tolist() == [[[255, 0, 0, 255]]]
