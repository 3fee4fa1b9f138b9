import json
import struct

import numpy as np
import pytest

from tests.support.gltf import encoded
from viewer.formats.xna import textures
from viewer.formats.xna.container import Container
from viewer.formats.xna.stream import Stream
from viewer.model import ModelError, Report
from viewer.resources.locations import Folder
from viewer.resources.resolver import Resolver

RED, GREEN, BLUE = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]


def texture(data, surface=0):
    return struct.pack("<iIIII", surface, 1, 1, 1, len(data)) + bytes(data)


def asset(data, surface=0, reader=b"Microsoft.Xna.Framework.Content.Texture2DReader, Graphics, Version=4.0"):
    body = bytes([1, len(reader)]) + reader + bytes(4) + b"\0\1" + texture(data, surface)
    return b"XNBw\5\0" + struct.pack("<I", 10 + len(body)) + body


def picture(*pixels, kind="PNG"):
    return encoded(np.array([pixels], np.uint8), kind)


def read(folder, name):
    report = Report()
    resolver = Resolver([Folder(folder)], report)
    resolver.allow([folder.parent])  # as the content root
    pixels = textures.external(resolver, name, "effect").pixels(report)
    return None if pixels is None else pixels[0].tolist(), tuple(report.findings)


@pytest.mark.parametrize(
    ("version", "xbox", "surface", "data", "expected"),
    [
        (5, False, 0, [1, 2, 3, 255], [1, 2, 3, 255]),
        (5, True, 0, [255, 3, 2, 1], [1, 2, 3, 255]),
        (4, False, 1, [3, 2, 1, 128], [1, 2, 3, 128]),
        (4, False, 2, [3, 2, 1, 0], [1, 2, 3, 255]),
        (5, False, 0, [51, 20, 0, 51], [255, 100, 0, 51]),  # premultiplied
        (5, False, 0, [200, 20, 0, 51], [200, 20, 0, 51]),  # cannot have been
        (5, False, 1, b"\0\xf8", RED),
        (5, False, 2, b"\xe0\x83", GREEN),
        (5, False, 3, b"\x0f\xf0", BLUE),
        (5, False, 4, b"\0\xf8" + bytes(6), RED),
        (5, True, 4, b"\xf8\0" + bytes(6), RED),
        (4, False, 30, b"\x88" * 8 + b"\0\xf8" + bytes(6), [255, 0, 0, 136]),
        (5, False, 7, [127, 129], [255, 0, 128, 255]),
        (5, False, 9, struct.pack("<I", 0xC00003FF), RED),
        (5, False, 11, struct.pack("<4H", 0, 65535, 0, 65535), GREEN),
        (5, False, 12, [7], [255, 255, 255, 7]),
        (5, False, 15, struct.pack("<4f", 9, -1, float("nan"), 1), RED),
        (5, False, 18, struct.pack("<4e", 0, 0, 1, 1), BLUE),
    ],
)
def test_surface_formats(version, xbox, surface, data, expected):
    stored = texture(data, surface)
    stream = Stream(Container(version, xbox, bytes(2) + stored + b"cd"), {})
    assert (textures.embedded(stream, None).pixels().tolist(), stream.left) == ([[expected]], 2)


def test_embedded_texture_cut_short():
    with pytest.raises(ModelError, match="cut short"):
        textures.embedded(Stream(Container(5, False, bytes(2) + texture(RED)[:-1]), {}), None)


def test_name_climbs_in_any_case_and_prefers_xnb(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "skin.v2.xnb").write_bytes(asset(RED))
    (tmp_path / "skin.v2.png").write_bytes(picture(GREEN))
    assert read(tmp_path / "models", "..\\Skin.V2") == ([RED], ())
    (tmp_path / "skin.v2.xnb").unlink()
    assert read(tmp_path / "models", "..\\Skin.V2") == ([GREEN], ())


@pytest.mark.parametrize("kind", ["TIFF", "QOI"])
def test_rarer_pictures(tmp_path, kind):
    (tmp_path / f"skin.{kind}").write_bytes(picture(RED, BLUE, kind=kind))
    assert read(tmp_path, "skin") == ([RED, BLUE], ())


def test_colour_key(tmp_path):
    (tmp_path / "sheet.png").write_bytes(picture(RED, GREEN))
    document = {"cnjVersion": 1, "type": "Texture2D", "sourceFile": "sheet.png", "colorKey": GREEN[:3]}
    (tmp_path / "skin.cnj").write_text(json.dumps(document))
    assert read(tmp_path, "skin") == ([RED, [0, 0, 0, 0]], ())


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (None, "was not found"),
        (asset(RED, 50), "surface format 50"),
        (asset(RED[:3]), "take 4 bytes"),
        (asset(RED, reader=b"Content.TextureCubeReader"), "holds a TextureCube"),
    ],
)
def test_bad_texture_is_one_finding(tmp_path, data, cause):
    if data:
        (tmp_path / "skin.xnb").write_bytes(data)
    pixels, (finding,) = read(tmp_path, "skin")
    assert pixels is None
    assert cause in finding.message
