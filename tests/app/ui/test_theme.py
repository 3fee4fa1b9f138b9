from imgui_bundle import imgui

from tests.app.driver import Panels
from viewer.app.ui import theme


def test_new_glyphs_have_their_own_size_after_the_atlas_has_dropped_one():
    def heights(*wanted):
        imgui.new_frame()
        theme.keep_glyph_sizes()
        glyphs = (theme.fonts.bold.get_font_baked(size).find_glyph(ord(letter)) for size, letter in wanted)
        found = [glyph.y1 - glyph.y0 for glyph in glyphs]
        imgui.render()
        return found

    with Panels() as panels:
        heights((20, "A"), (30, "A"), (12, "A"))
        for _ in range(5):
            heights((30, "A"), (12, "A"))
        before = panels.io.fonts.tex_data.unique_id
        heights((12, "B"), *((30, chr(code)) for code in range(0xC0, 0x17F)))
        assert panels.io.fonts.tex_data.unique_id != before
        new, old = heights((12, "E"), (12, "A"))
        assert new == old
