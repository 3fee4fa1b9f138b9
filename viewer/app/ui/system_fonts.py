"""Borrows the system's fonts for names in scripts that ours lack, such as the Japanese of many rigs."""

import re
from pathlib import Path

from imgui_bundle import imgui

from viewer.app.state.document import Document
from viewer.app.ui import draw_cache, theme
from viewer.resources import fonts

_BEYOND_OUR_FONTS = re.compile("[^\x00-\u052f]")  # they reach as far as Cyrillic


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
        for path in fonts.installed():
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
