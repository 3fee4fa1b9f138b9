"""MD2, DMD and MD3 files, built byte by byte. Each holds one triangle that rises a unit with every frame."""

import struct

from PIL import Image

# Clockwise seen from +Z, so that is the side it shows.
CORNERS = ((0, 0, 0), (0, 4, 0), (4, 0, 0))
_TEXCOORDS = struct.pack("<6h", 0, 0, 0, 7, 7, 0)
_TRIANGLE = struct.pack("<6H", 0, 1, 2, 0, 1, 2)


def _frames(names, normal):
    points = b"".join(bytes(corner) + normal for corner in CORNERS)
    return b"".join(struct.pack("<6f16s", 1, 1, 1, 0, 0, k, name.encode()) + points for k, name in enumerate(names))


def _skins(names):
    return b"".join(struct.pack("64s", name.encode() + b"\0junk") for name in names)


def md2(frames=("stand1",), skins=()):
    at = 68 + 64 * len(skins)
    counts = (8, 8, 8, 52, len(skins), 3, 3, 1, 0, len(frames))
    header = struct.pack("<4s16i", b"IDP2", *counts, 68, at, at + 12, at + 24, 0, 0)
    return header + _skins(skins) + _TEXCOORDS + _TRIANGLE + _frames(frames, b"\0")


def dmd(frames=("stand1",), levels=(2, 1)):
    """A level is how many times it repeats the triangle. Every normal points up."""
    start = 12 + 12 + 60 + 8
    triangles_at = start + 12 + 16 * len(levels)
    frames_at = triangles_at + 12 * max(levels)
    info = (8, 8, 55, 0, 3, 3, len(frames), len(levels), 0, start, frames_at, start + 12, 0)
    header = struct.pack("<4s2i3i15i2i", b"DMDM", 1, 0, 99, 4, 0, 1, 52, *info, 0, 0)
    table = b"".join(struct.pack("<4i", count, 0, triangles_at, 0) for count in levels)
    return header + _TEXCOORDS + table + _TRIANGLE * max(levels) + _frames(frames, struct.pack("<H", 127 << 9))


def md3(frames=1, tags=(), surface="body", shader="", triangles=1):
    """A tag is 10 + frame above the origin, turned a quarter about Z, with axes 3 long."""
    axes = (0, 3, 0, -3, 0, 0, 0, 0, 3)
    tagged = b"".join(struct.pack("<64s12f", tag.encode(), 0, 0, 10 + k, *axes) for k in range(frames) for tag in tags)
    vertices = b"".join(struct.pack("<3hH", x * 64, y * 64, k * 64, 0) for k in range(frames) for x, y, _ in CORNERS)
    body = struct.pack("<64si6f", shader.encode(), 0, 0, 0, 0, 1, 1, 0) + struct.pack("<3i", 0, 1, 2) * triangles
    at = 108 + len(body)
    fields = (0, frames, 1, 3, triangles, 200, 108, 176, at, at + len(vertices))
    mesh = struct.pack("<4s64s10i", b"IDP3", surface.encode(), *fields) + body + vertices
    tags_at = 108 + 56 * frames
    counts = (0, frames, len(tags), 1, 0, 108, tags_at, tags_at + len(tagged), 0)
    return struct.pack("<4si64s9i", b"IDP3", 15, b"", *counts) + bytes(56 * frames) + tagged + mesh


def write(folder, files):
    """A file is bytes, text, or a colour for a picture. Returns the first one's path."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, tuple):
            picture = Image.new("P", (4, 4))
            picture.putpalette(content * 256)
            (picture if path.suffix == ".pcx" else picture.convert("RGB")).save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / next(iter(files))


def colour(material):
    return tuple(material.textures["base_color"].image.pixels()[0, 0, :3])
