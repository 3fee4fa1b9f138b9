import struct

import numpy as np
import pytest

import viewer
from tests.support.scenes import BACK, FRONT, middle, srgb
from viewer import Camera, ModelInstance

RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
FROM_ABOVE = Camera((0, 0, 2), (0, 0, 0), up=(0, 1, 0), fov=90)

SQUARE = """newmodel m
beginmodelgeom m
node dummy m
parent NULL
endnode
node trimesh square
parent m
bitmap Tex
{statements}
verts 4
-1 -1 0
1 -1 0
1 1 0
-1 1 0
tverts 4
0 0 0
1 0 0
1 1 0
0 1 0
faces 2
0 1 2 1 0 1 2 0
0 2 3 1 0 2 3 0
endnode
{nodes}
endmodelgeom m
newanim go m
length 1
{keys}
doneanim go m
donemodel m
"""


def tga(*rows, top_first=False):
    """`rows` of RGBA, in the order they are stored."""
    header = struct.pack("<2xB9xHHBB", 2, len(rows[0]), len(rows), 32, 0x28 if top_first else 0x08)
    return header + np.array(rows, np.uint8)[..., [2, 1, 0, 3]].tobytes()


def dxt1(rgb565):
    return struct.pack("<HHI", rgb565, 0, 0)


def channel(value):
    return bytes([value, 0]) + bytes(6)


def bioware(width, height, channels, blocks):
    return struct.pack("<IIIIf", width, height, channels, len(blocks), 1.0) + blocks


def dds(width, height, code, blocks):
    return struct.pack("<4sIIII56xII4s40x", b"DDS ", 124, 0x1007, height, width, 32, 4, code) + blocks


def plt(*rows):
    return struct.pack("<8sIIII", b"PLT V1  ", 10, 0, len(rows[0]), len(rows)) + np.array(rows, np.uint8).tobytes()


@pytest.fixture
def load(tmp_path):
    def load(statements="", nodes="", keys="", **files):
        for name, content in files.items():
            (tmp_path / ".".join(name.rsplit("_", 1))).write_bytes(content)
        (tmp_path / "m.mdl").write_text(SQUARE.format(statements=statements, nodes=nodes, keys=keys))
        return viewer.load(tmp_path / "m.mdl")

    return load


def pixels(model, slot="base_color"):
    return model.materials[0].textures[slot].image.pixels(model.report)


def codes(model):
    return {finding.code for finding in model.report.findings}


RED_UNDER_BLUE = {
    "tga": {"tex_tga": tga(*[[RED]] * 4, *[[BLUE]] * 4)},
    "tga, top first": {"TEX_TGA": tga(*[[BLUE]] * 4, *[[RED]] * 4, top_first=True)},
    "bioware dxt1": {"tex_dds": bioware(4, 8, 3, dxt1(0xF800) + dxt1(0x001F))},
    "bioware dxt5": {"tex_dds": bioware(4, 8, 4, channel(255) + dxt1(0xF800) + channel(255) + dxt1(0x001F))},
    "standard dds, before a tga": {"tex_dds": dds(4, 8, b"DXT1", dxt1(0xF800) + dxt1(0x001F)), "tex_tga": tga([GREEN])},
}


@pytest.mark.parametrize("kind", RED_UNDER_BLUE)
def test_every_kind_of_file_is_the_right_way_up(load, renderer, kind):
    picture = renderer.render(ModelInstance(load(tex_txi=b"decal 1", **RED_UNDER_BLUE[kind])), FROM_ABOVE)
    height, width = picture.shape[:2]
    assert tuple(picture[height * 3 // 8, width // 2]) == BLUE
    assert tuple(picture[height * 5 // 8, width // 2]) == RED


def test_three_channels_are_opaque_even_where_a_block_says_clear(load):
    assert (pixels(load(tex_dds=bioware(4, 4, 3, struct.pack("<HHI", 0, 1, 0xFFFFFFFF))))[..., 3] == 255).all()


@pytest.mark.parametrize(
    "files",
    [
        {"tex_dds": b"\4\0"},
        {"tex_dds": bioware(8, 8, 3, dxt1(0))},
        {"tex_dds": bioware(4, 4, 7, dxt1(0))},
        {"tex_dds": bioware(0, 4, 3, dxt1(0))},
        {"tex_dds": bioware(1 << 30, 1 << 30, 4, b"")},
        {"tex_plt": b"PLT V1"},
        {"tex_plt": plt([(0, 0), (0, 0)])[:-1]},
    ],
)
def test_a_damaged_texture_is_a_warning(load, renderer, files):
    model = load(**files)
    assert middle(renderer.render(ModelInstance(model), FRONT))[3] == 255
    assert "texture-unreadable" in codes(model)


def test_a_missing_texture_leaves_the_diffuse_colour(load, renderer):
    model = load("diffuse 0.5 0 0")
    red, green, _, alpha = middle(renderer.render(ModelInstance(model), FRONT))
    assert "texture-missing" in codes(model)
    assert model.materials[0].base_color == pytest.approx((0.21404, 0, 0, 1), abs=1e-4)
    assert (red > 2 * green, alpha) == (True, 255)


@pytest.mark.parametrize(
    ("statements", "txi", "texel", "drawn"),
    [
        ("", "", 160, 255),
        ("", "", 10, 0),
        ("", "envmaptexture sky # shiny", 10, 255),
        ("", "\ufeffBlending PunchThrough\r\n1 2 3\r\n", 100, 0),
        ("alpha 0.5", "", 160, 128),
        ("alpha 0.5", "envmaptexture sky", 10, 128),
    ],
)
def test_texture_alpha_is_not_always_opacity(load, renderer, statements, txi, texel, drawn):
    model = load(statements, tex_tga=tga([(255, 0, 0, texel)]), tex_txi=txi.encode())
    assert middle(renderer.render(ModelInstance(model), FRONT))[3] == pytest.approx(drawn, abs=1)


def test_an_instance_can_override_the_alpha_mode(load, renderer):
    model = load(tex_tga=tga([(255, 0, 0, 20)]))
    instance = ModelInstance(model)
    for mode, alpha in [("opaque", 255), ("blend", 20), (None, 0)]:
        instance.set_alpha_mode(0, mode)
        assert middle(renderer.render(instance, FRONT))[3] == alpha
    assert model.materials[0].alpha_mode == "mask"
    with pytest.raises(ValueError, match="opaque, mask, blend"):
        instance.set_alpha_mode(0, "glass")


def test_a_txi_sets_blending_sampling_and_the_cell(load):
    txi = b"blending additive\nclamp 1\nmipmap 0\nproceduretype cycle\nnumx 4\nnumy 2\nfps nan"
    model = load(tex_tga=tga([RED]), tex_txi=txi)
    material, texture = model.materials[0], model.materials[0].textures["base_color"]
    assert (material.alpha_mode, material.blend) == ("blend", "add")
    assert (texture.wrap, texture.mipmaps) == (("clamp", "repeat"), False)
    assert (texture.scale, texture.offset) == ((0.25, 0.5), (0, 0.5))
    assert "texture-still" in codes(model)


@pytest.mark.parametrize("statements", ["", "selfillumcolor 1 1 1"])
def test_a_flip_book_is_a_clip_that_shows_each_cell_in_turn(load, renderer, statements):
    white = (255,) * 4
    rows = [[left] * 4 + [right] * 4 for left, right in [(RED, GREEN)] * 4 + [(BLUE, white)] * 4]  # bottom first
    model = load(statements, tex_tga=tga(*rows), tex_txi=b"proceduretype cycle\nnumx 2\nnumy 2\nfps 8\nmipmap 0")
    assert (model.default_clip.name, model.default_clip.duration) == ("tex (flip-book)", 0.5)
    assert "texture-still" not in codes(model)
    instance = ModelInstance(model)
    for cell, color in enumerate((RED, GREEN, BLUE, white)):
        instance.seek(model.default_clip, (cell + 0.9) / 8)
        shown = middle(renderer.render(instance, FROM_ABOVE))[:3]
        assert [level > 0.7 * max(shown) for level in shown] == [level > 0 for level in color[:3]]


def test_an_mtr_names_the_maps(load, renderer):
    model = load(
        "materialname fine",
        fine_mtr=b"// mine\r\nTexture0 a\r\ntexture1 n // bumps\ntexture2 s\ntexture3 r\ntexture5 null\n"
        b"twosided 1\ntransparency 1\nparameter float Metallicness 0.25\nparameter float Roughness x",
        tex_mtr=b"texture0 other",
        a_tga=tga([(0, 255, 0, 128)]),
        n_dds=dds(4, 4, b"ATI2", channel(204) + channel(128)),
        s_dds=dds(4, 4, b"ATI1", channel(60)),
        r_dds=dds(4, 4, b"ATI1", channel(90)),
    )
    assert tuple(pixels(model, "normal")[0, 0, :3]) == (204, 128, 229)  # x = 0.6, so z = 0.8
    assert (pixels(model, "specular")[0, 0, 3], pixels(model, "metallic_roughness")[0, 0, 1]) == (60, 90)
    assert model.materials[0].metallic == 0.25
    assert middle(renderer.render(ModelInstance(model), BACK))[3] == 128
    assert "texture-missing" not in codes(model)


def test_a_plt_takes_palette_rows_from_the_top_and_tints_without_one(load):
    skin = tga([(shade, 1, 0, 255) for shade in range(256)], [(shade, 0, 0, 255) for shade in range(256)])
    model = load(tex_plt=plt([(255, 1), (51, 1)], [(70, 0), (0, 255)]), pal_skin01_tga=skin)
    top, bottom = pixels(model)
    assert top.tolist() == [[70, 0, 0, 255], [0, 0, 0, 0]]
    assert bottom[1, :3] == pytest.approx(bottom[0, :3] / 5, abs=0.5)
    assert model.images[0].dyed({"skin": 1})[0, 0].tolist() == [70, 1, 0, 255]
    assert [dye.name for dye in model.images[0].used_dyes()] == ["skin", "hair"]
    assert (len(model.dyes), "palette-missing" in codes(model)) == (10, True)


def test_each_instance_has_its_own_dyes(load, renderer):
    palette = tga(*[[(row * 10, 0, 0, 255)] for row in range(24)], top_first=True)
    model = load(tex_plt=plt([(9, 0)]), tex_txi=b"decal 1", pal_skin01_tga=palette)
    dyed, plain = ModelInstance(model), ModelInstance(model)
    for choice in [*range(24), 1]:  # more than are kept
        dyed.set_dye("skin", choice)
        assert middle(renderer.render(dyed, FRONT))[0] == pytest.approx(choice * 10, abs=1)
    assert middle(renderer.render(plain, FRONT))[0] == 0
    with pytest.raises(ValueError, match="0 to 23"):
        dyed.set_dye("skin", 24)


def test_keyed_self_illumination_multiplies_the_texture(load, renderer):
    keys = "node trimesh square\nparent m\nselfillumcolorkey 2\n0 0 0 0\n1 0.5 0.5 0\nendnode"
    instance = ModelInstance(load("diffuse 0 0 0", keys=keys, tex_tga=tga([(255, 0, 255, 255)])))
    assert middle(renderer.render(instance, FRONT))[:3].max() < 30
    instance.seek("go", 1)
    red, green, blue, _ = middle(renderer.render(instance, FRONT))
    assert red == pytest.approx(srgb(0.214), abs=12)
    assert max(green, blue) < 30


def test_a_light_touching_a_surface_brightens_it_without_burning_it_out(load, renderer):
    lamp = "node light lamp\nparent m\nposition 0 0 0.05\ncolor 1 1 1\nradius 10\nmultiplier 50\nendnode"
    keys = "node light lamp\nparent m\nradiuskey 2\n0 10\n1 0\nendnode"
    instance = ModelInstance(load(nodes=lamp, keys=keys, tex_tga=tga([(128, 128, 128, 255)])))
    lit = middle(renderer.render(instance, FRONT))[0]
    instance.seek("go", 1)
    assert middle(renderer.render(instance, FRONT))[0] + 15 < lit < 200


def test_an_additive_texture_hides_nothing_where_it_is_black(load, renderer):
    for texel, alpha in [((0, 0, 0, 255), 0), (RED, 255)]:
        model = load(tex_tga=tga([texel]), tex_txi=b"blending additive")
        assert middle(renderer.render(ModelInstance(model), FRONT))[3] == alpha
