import zipfile

import PIL.Image
import pytest

from viewer.formats.contract import Request
from viewer.formats.idtech.declarations import Declarations, parse_declarations
from viewer.formats.idtech.materials import MaterialLibrary
from viewer.formats.idtech.skins import skins_for
from viewer.model import ModelBuilder
from viewer.model.materials import Material
from viewer.resources.locations import Folder, file_at
from viewer.resources.resolver import Resolver


class Game:
    """A game root with one model, opened with no search path."""

    def __init__(self, root, files):
        for name, content in {"models/props/crate.lwo": "", **files}.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, tuple):
                PIL.Image.new("RGB", (4, 4), content).save(root / name)
            else:
                (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        self.builder = ModelBuilder()
        self.model = file_at(root / "models/props/crate.lwo")
        resolver = Resolver([Folder(root / "models/props")], self.builder.report)
        request = Request(self.model, b"", None, resolver, self.builder)
        self.declarations = Declarations(request)
        self.surface = MaterialLibrary(request, self.declarations).surface

    def material(self, *arguments, **options):
        index = self.surface(*arguments, **options).material
        return self.builder.materials[index]

    def codes(self):
        return [finding.code for finding in self.builder.report.findings]


def texel(material, slot="base_color"):
    return tuple(material.textures[slot].image.pixels()[0, 0, :3])


def test_blocks_are_split_past_comments_strings_and_other_types():
    text = 'table t { { 1, 2 } }a/b// {\n{ description "}" /* } */ }SKIN s\n{ x y }'
    found = [(each.type, each.name, each.line) for each in parse_declarations(text, "f", "material")]
    assert found == [("table", "t", 1), ("material", "a/b", 2), ("skin", "s", 3)]


@pytest.mark.parametrize(
    ("body", "drawn", "casts", "role"),
    [
        ("diffusemap _white", True, True, ""),
        ("noSelfShadow diffusemap _white", True, True, ""),
        ('description "translucent" diffusemap _white', True, True, ""),
        ("noShadows diffusemap _white", True, False, ""),
        ("twoSided diffusemap _white", True, False, ""),
        ("DECAL_MACRO diffusemap _white", True, False, ""),
        ("twoSided forceShadows diffusemap _white", True, True, ""),
        ("{ blend add map _white }", True, False, ""),
        ("{ map _white }", True, True, ""),
        ("qer_editorimage x collision", False, False, "collision"),
        ("forceOpaque", False, True, "shadow"),
        ("forceShadows", False, True, "shadow"),
    ],
)
def test_the_two_tests(tmp_path, body, drawn, casts, role):
    game = Game(tmp_path, {"materials/a.mtr": f"m {{ {body} }}"})
    surface = game.surface("m")
    assert (surface.drawn, surface.casts, surface.role) == (drawn, casts, role)
    assert game.material("m").casts_shadow == casts


def test_common_materials_are_known_without_declarations(tmp_path):
    game = Game(tmp_path, {})
    roles = [game.surface(f"Textures\\Common\\{name}").role for name in ("shadow2", "player_clip", "nodrawsolid")]
    assert roles == ["shadow", "collision", "collision"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_stages_become_textures(tmp_path, encoding):
    text = """Textures/Café {
        { if ( parm11 > 0 ) blend add map t/d rgb 0.15 * parm11 }
        { blend diffusemap map t/d alphaTest 0.25 color 1, 0, sin[time] * 2, 1 }
        bumpmap addnormals( heightmap(t/h, 4), t/n )
    }""".replace("\n", "\r\n")
    files = {"Materials/Deep/A.MTR": text.encode(encoding), "dds/t/d.dds": (9, 8, 7), "t/n.tga": (128, 55, 240)}
    game = Game(tmp_path, {**files, "models/props/d.tga": (1, 1, 1)})
    material = game.material("textures\\café.tga")
    assert set(material.textures) == {"base_color", "normal"}
    assert (texel(material), texel(material, "normal")) == ((9, 8, 7), (128, 200, 240))
    assert (material.alpha_mode, material.alpha_cutoff, material.base_color) == ("mask", 0.25, (1, 0, 1, 1))
    assert game.codes() == []


def test_an_undeclared_name_is_an_image_and_then_the_fallback(tmp_path):
    game = Game(tmp_path, {"t/wood.png": (1, 2, 3)})
    own = Material("own")
    assert texel(game.material("t/wood", fallback=own)) == (1, 2, 3)
    assert game.material("Default", fallback=own) is own
    assert game.codes() == []
    game.surface("t/stone")
    assert game.codes() == ["texture-missing"]


def test_a_skin_swaps_by_its_first_match_and_spares_hidden_surfaces(tmp_path):
    game = Game(tmp_path, {"skins/a.skin": 'skin s { model "models/props/Crate.lwo" a b  a c  * d } other { a c }'})
    assert [game.material(name, "S").name for name in ("A", "x")] == ["b", "d"]
    assert game.surface("textures/common/shadow", "s").role == "shadow"
    assert skins_for(game.model, game.declarations) == ["s"]


def test_declarations_are_found_in_a_pack_in_the_game_root(tmp_path):
    with zipfile.ZipFile(tmp_path / "base.pk4", "w") as archive:
        archive.writestr("def/a.def", 'entityDef atdm:guard { "model" "x" }')
    assert Game(tmp_path, {}).declarations.find("entityDef", "ATDM:guard").words == ["model", "x"]


def test_an_unclosed_block_is_reported_and_earlier_ones_are_kept(tmp_path):
    game = Game(tmp_path, {"materials/a.mtr": "good { forceShadows }\nbad { {"})
    assert game.surface("good").role == "shadow"
    assert game.codes() == ["declaration-unreadable"]
