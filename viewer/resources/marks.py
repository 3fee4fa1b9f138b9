"""The mark inside each file that rigscope writes, by which it later knows what it may replace.

It lies in the field that names a file's last writer, where there is one, so a file saved by an editor loses it.
"""

import json
import struct
from pathlib import Path
from typing import Any, BinaryIO

from PIL import Image
from PIL.ExifTags import Base
from PIL.PngImagePlugin import PngInfo

MARK = "rigscope"
MP4_OPTIONS = f"-metadata encoding_tool={MARK}"  # for ffmpeg
_MP4_TOOL = b"\xa9too" + struct.pack(">I4sII", 16 + len(MARK), b"data", 1, 0) + MARK.encode()
_HTML_GENERATOR = f'<meta name="generator" content="{MARK}">'.encode()
_MOST_BYTES = 1 << 28  # of a header


def save_options(kind: str, series: str = "") -> dict[str, Any]:
    """Arguments for Pillow's `save` that write a marked file in its format `kind`. A PNG may name its `series`."""
    if kind == "PNG":
        text = PngInfo()
        text.add_text("Software", MARK)
        if series:
            text.add_text("Series", series)
        return {"format": kind, "pnginfo": text}
    exif = Image.Exif()
    exif[Base.Software] = MARK
    return {"format": kind, "exif": exif.tobytes()}


def is_marked(path: Path, series: str = "") -> bool:
    """Whether rigscope wrote this file, and as a frame of `series` if one is given."""
    try:
        if not path.is_file():  # reading a pipe may never end
            return False
        with path.open("rb") as file:
            head = file.read(8)
            file.seek(0)
            if head.startswith(b"glTF"):
                return not series and _glb_is_marked(file)
            if head.endswith(b"ftyp"):
                return not series and _mp4_is_marked(file)
            if head == b"<!doctyp":
                return not series and _HTML_GENERATOR in file.read(256)
            return _picture_is_marked(file, series)
    except Exception:  # whatever cannot be read is someone else's
        return False


def _glb_is_marked(file: BinaryIO) -> bool:
    (length,) = struct.unpack("<12xI4x", file.read(20))
    return bool(json.loads(file.read(min(length, _MOST_BYTES)))["asset"]["generator"].startswith(MARK))


def _mp4_is_marked(file: BinaryIO) -> bool:
    """Ours start with the boxes `ftyp` and `moov`."""
    file.seek(int.from_bytes(file.read(4)))
    size, kind = struct.unpack(">I4s", file.read(8))
    return kind == b"moov" and _MP4_TOOL in file.read(min(size, _MOST_BYTES))


def _picture_is_marked(file: BinaryIO, series: str) -> bool:
    with Image.open(file, formats=("PNG", "GIF", "JPEG", "WEBP")) as picture:
        if series and picture.info.get("Series") != series:
            return False
        if picture.format == "PNG":
            return picture.info.get("Software") == MARK
        if picture.format == "GIF":
            return picture.info.get("comment") == MARK.encode()
        return picture.getexif().get(Base.Software) == MARK
