"""The system's fonts, for names in scripts that ours lack."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont, ImageFont

_WINDOWS = Path(os.environ.get("WINDIR", "C:/Windows")) / "Fonts"
_LINUX = Path("/usr/share/fonts")

# Of each row, the first that exists is used.
CANDIDATES = (
    (
        _WINDOWS / "msyh.ttc",
        _WINDOWS / "msgothic.ttc",
        Path("/System/Library/Fonts/Supplemental/Arial Unicode.ttf"),
        _LINUX / "opentype/noto/NotoSansCJK-Regular.ttc",
        _LINUX / "noto-cjk/NotoSansCJK-Regular.ttc",
        _LINUX / "google-noto-sans-cjk-fonts/NotoSansCJK-Regular.ttc",
        _LINUX / "truetype/droid/DroidSansFallbackFull.ttf",
    ),
    (_WINDOWS / "malgun.ttf", _LINUX / "truetype/dejavu/DejaVuSans.ttf", _LINUX / "TTF/DejaVuSans.ttf"),
)


def installed() -> list[Path]:
    found = (next((path for path in row if os.access(path, os.R_OK)), None) for row in CANDIDATES)
    return list(filter(None, found))


def font_for(text: str, size: int) -> FreeTypeFont | ImageFont:
    """Pillow's own, unless one of the system's has more of the characters."""
    from PIL.ImageFont import load_default, truetype

    def lacking(font: FreeTypeFont | ImageFont) -> int:
        missing = bytes(font.getmask("\U0010ffff"))
        return sum(bytes(font.getmask(character)) == missing for character in set(text) if not character.isascii())

    return min([load_default(size), *(truetype(path, size) for path in installed() if not text.isascii())], key=lacking)
