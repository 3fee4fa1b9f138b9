"""Environment maps: a surface shows its colour by alpha and the map by 1 - alpha, and has no holes."""

import numpy as np
import pytest

import viewer
from tests.formats.nwn.test_materials import BLUE, GREEN, RED, SQUARE, codes, pixels, plt, tga
from tests.support.scenes import FRONT, middle
from viewer import Camera, ModelInstance
from viewer.analysis.diff.values import differing, effective_values
from viewer.cli import main
from viewer.formats.nwn.materials import MaterialMaker

MIRRORING = b"decal 1\nenvmaptexture Sky"  # unlit, so that levels are exact


@pytest.fixture
def load(tmp_path):
    def load(statements="", **files):
        for name, content in files.items():
            (tmp_path / ".".join(name.rsplit("_", 1))).write_bytes(content)
        (tmp_path / "m.mdl").write_text(SQUARE.format(statements=statements, nodes="", keys=""))
        return viewer.load(tmp_path / "m.mdl")

    return load


@pytest.fixture
def drawn(renderer):
    return lambda model: list(middle(renderer.render(ModelInstance(model), FRONT)))


@pytest.mark.parametrize("alpha", [0, 10, 100, 255])
@pytest.mark.parametrize("key", ["envmaptexture", "bumpyshinytexture"])
def test_the_map_shows_by_one_minus_alpha(load, drawn, key, alpha):
    txi = f"decal 1\n{key} sky".encode()
    model = load(tex_tga=tga([(200, 40, 0, alpha)]), tex_txi=txi, sky_tga=tga([(0, 100, 250, 7)]))
    share = alpha / 255
    assert drawn(model) == pytest.approx([200 * share, 40 * share + 100 * (1 - share), 250 * (1 - share), 255], abs=1.5)
    assert not codes(model)


def test_a_faint_mesh_still_mirrors(load, drawn):
    model = load("alpha 0.5", tex_tga=tga([(255, 0, 0, 0)]), tex_txi=MIRRORING, sky_tga=tga([BLUE]))
    red, _, blue, alpha = drawn(model)
    assert (red, blue > 120, alpha) == (0, True, pytest.approx(128, abs=1))


@pytest.mark.parametrize(
    ("cell", "txi", "mtr", "expected"),
    [
        ("default", "", "", GREEN),
        ("SKY", "", "", BLUE),
        ("default", "envmaptexture sky", "", BLUE),
        ("", "envmaptexture default", "", GREEN),
        ("****", "", "", None),
        ("sky", "blending punchthrough", "", None),
        ("sky", "", "transparency 1", None),
    ],
)
def test_which_map_is_mirrored(load, drawn, monkeypatch, cell, txi, mtr, expected):
    add = MaterialMaker.add
    monkeypatch.setattr(MaterialMaker, "add", lambda *args, **given: add(*args, **given | {"environment": cell}))
    maps = {"sky_tga": tga([BLUE]), "chrome1_tga": tga([GREEN])}
    shown = drawn(load(tex_tga=tga([(255, 0, 0, 0)]), tex_txi=txi.encode(), tex_mtr=mtr.encode(), **maps))
    assert shown == list(expected) if expected else shown[3] == 0


@pytest.mark.parametrize(("files", "code"), [({}, "texture-missing"), ({"sky_tga": b"junk"}, "texture-unreadable")])
def test_a_grey_sky_stands_in(load, drawn, files, code):
    model = load(tex_tga=tga([(255, 0, 0, 0)]), tex_txi=MIRRORING, **files)
    red, green, blue, alpha = drawn(model)
    assert (red == green == blue > 60, alpha, codes(model)) == (True, 255, {code})
    sky = pixels(model, "shine")[..., 0]
    assert sky[32:60, 64].mean() > 2 * sky[68:96, 64].mean()


def test_a_cube_map_is_seen_in_a_mirror_ball(load):
    faces = {f"sky{face}_tga": tga([(face, 0, 0, 255)]) for face in range(6)}
    ball = pixels(load(tex_tga=tga([RED]), tex_txi=MIRRORING, sky_txi=b"cube 1\nfilerange 6", **faces), "shine")[..., 0]
    # A normal 45 degrees off the line of sight turns the ray by a right angle.
    low, high = 64 - 45, 64 + 45
    assert [ball[64, high], ball[64, low], ball[64, 0], ball[64, 64], ball[low, 64], ball[high, 64]] == [*range(6)]


@pytest.mark.parametrize(("txi", "expected"), [(MIRRORING, [40, 0, 204, 255]), (b"decal 1", [200, 0, 0, 255])])
def test_a_plts_metal_mirrors_by_its_palettes_alpha(load, drawn, txi, expected):
    model = load(tex_plt=plt([(9, 2)]), tex_txi=txi, pal_armor01_tga=tga([(200, 0, 0, 51)]), sky_tga=tga([BLUE]))
    assert drawn(model) == pytest.approx(expected, abs=1.5)


def test_without_palettes_only_metals_mirror(load):
    model = load(tex_plt=plt([(255, layer) for layer in range(10)]), tex_txi=MIRRORING)
    assert np.flatnonzero(pixels(model)[0, :, 3] < 255).tolist() == [2, 3]


@pytest.mark.parametrize(("statements", "alpha"), [("", 255), ("alpha 0.5", 128)])
def test_an_export_has_no_holes_and_tells_of_the_loss(load, renderer, tmp_path, capsys, statements, alpha):
    load(statements, tex_tga=tga([(255, 0, 0, 0)]), tex_txi=MIRRORING, sky_tga=tga([BLUE]))
    main(["export", str(tmp_path / "m.mdl"), "-o", str(tmp_path / "m.glb")])
    assert "has lost its sphere-mapped shine, and the alpha that says where it mirrors" in "".join(capsys.readouterr())
    above = Camera((0, 2, 0), (0, 0, 0), up=(0, 0, 1), fov=90)  # glTF's up is Y
    assert middle(renderer.render(ModelInstance(viewer.load(tmp_path / "m.glb")), above))[3] == pytest.approx(
        alpha, abs=1
    )


def test_diff_sees_how_much_mirrors(load):
    def values(alpha, txi=MIRRORING):
        return effective_values(load(tex_tga=tga([(9, 9, 9, alpha)]), tex_txi=txi, sky_tga=tga([BLUE])).materials[0])

    assert differing(values(0), values(100)) == ["base_color.image"]
    assert "shine_mirrors" in differing(values(0), values(0, b"decal 1"))
