"""Borrows the system's fonts for names in scripts that ours lack, such as the Japanese of many rigs."""

import os
import re
from pathlib import Path

from imgui_bundle import imgui

from viewer.app.state.document import Document
from viewer.app.ui import draw_cache, theme

_BEYOND_OUR_FONTS = re.compile("[^\x00-\u052f]")  # they reach as far as Cyrillic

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


class SystemFonts:
    """They are large, so they are read only once some text needs them."""

    def __init__(self) -> None:
        self._added = False

    def cover(self, text: str) -> None:
        """Call between frames."""
        if self._added or not _BEYOND_OUR_FONTS.search(text):
            return
        self._added = True
        draw_cache.fonts_changed()
        for row in CANDIDATES:
            if path := next((path for path in row if os.access(path, os.R_OK)), None):
                for font in (theme.fonts.text, theme.fonts.bold):
                    _merge(path, font)


def names_in(document: Document) -> str:
    model = document.model
    groups = (model.nodes, model.clips, model.meshes, model.materials, model.variants)
    return str(document.path) + "".join(thing.name for group in groups for thing in group)


def _merge(path: Path, font: imgui.ImFont) -> None:
    config = imgui.ImFontConfig()
    config.merge_mode = True
    config.dst_font = font
    imgui.get_io().fonts.add_font_from_file_ttf(str(path), theme.FONT_SIZE, config)
